"""The ratings that guide a gate: the lexicon's or a user's, on one scale, with a tenth kept out."""

import hashlib
from collections.abc import Container

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.lexicon.table import shipped

LEXICON = "lexicon"
CREDIT = "(the gate's guide) sentrep's model-labelled transparency ratings"
TAUGHT = (
    "The guided gate was taught from model-labelled ratings, so it is no independent evidence "
    "for them."
)
LEAST_WORDS = 20
_RATINGS = ["whole", "c1", "c2"]


def is_kept_out(form: str) -> bool:
    """By the word alone, so that every run keeps out the same ones."""
    return int.from_bytes(hashlib.sha256(f"guide {form}".encode()).digest()[:4]) % 10 == 0


def lexicon_ratings() -> pd.DataFrame:
    """Of the words that were read and labelled. Estimates guide nothing."""
    rated = shipped().query("basis == 'rated'").reset_index()
    names = {"score": "whole", "c1_score": "c1", "c2_score": "c2"}
    return rated[["form", "boundary", *names]].rename(columns=names)


def as_guide(ratings: pd.DataFrame, characters: Container[str], name: str) -> pd.DataFrame:
    """From ratings on any scale. Those of a word and of its parts fill in for each other."""
    is_usable = [all(c in characters for c in form) for form in ratings["form"]]
    guide = ratings[(ratings["boundary"] > 0) & np.array(is_usable, bool)].dropna(
        subset=_RATINGS, how="all"
    )
    guide = guide.groupby(["form", "boundary"], as_index=False).mean().drop_duplicates("form")
    for columns in (["whole"], ["c1", "c2"]):
        low, high = guide[columns].min().min(), guide[columns].max().max()
        guide[columns] = (guide[columns] - low) / (high - low)
    guide["whole"] = guide["whole"].fillna(guide[["c1", "c2"]].mean(axis=1))
    guide = guide.fillna({"c1": guide["whole"], "c2": guide["whole"]}).dropna()
    if len(guide) < LEAST_WORDS:
        raise InputError(
            f"A guide needs {LEAST_WORDS} words of two or more Chinese characters, with ratings "
            f"that differ. {name} has {len(guide)}."
        )
    return guide.assign(is_kept_out=guide["form"].map(is_kept_out)).reset_index(drop=True)

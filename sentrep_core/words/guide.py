"""The ratings that guide a gate: the lexicon's or a user's, on one scale, with a tenth kept out."""

from __future__ import annotations

import hashlib
from collections.abc import Container
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.data.columns import by_heading
from sentrep_core.data.ratings import by_rater, likely_layout
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import spearman
from sentrep_core.words.forms import parse_word
from sentrep_core.words.gate_weights import character_weights, contributions, side_gates
from sentrep_core.words.lexicon import look_up, shipped

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

GUIDE_WORDS = "analyses/guide-words"
GUIDE_REPORT = "analyses/guide"
GUIDED = "guided"
KEPT_OUT = msg("kept out")
UNRATED = msg("no rating")
LEXICON = "lexicon"
CREDIT = msg("(the gate's guide) sentrep's model-labelled transparency ratings")
GUIDED_GATE_CAVEAT = msg(
    "The guided gate was trained on the lexicon's ratings, so it cannot confirm them."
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
    is_usable = [all(character in characters for character in form) for form in ratings["form"]]
    guide = ratings[(ratings["boundary"] > 0) & np.array(is_usable, bool)]
    guide = guide.dropna(subset=_RATINGS, how="all")
    guide = guide.groupby(["form", "boundary"], as_index=False).mean().drop_duplicates("form")
    for columns in (["whole"], ["c1", "c2"]):
        low = guide[columns].min().min()
        high = guide[columns].max().max()
        guide[columns] = (guide[columns] - low) / (high - low)
    guide["whole"] = guide["whole"].fillna(guide[["c1", "c2"]].mean(axis=1))
    guide = guide.fillna({"c1": guide["whole"], "c2": guide["whole"]}).dropna()
    if len(guide) < LEAST_WORDS:
        raise InputError(
            msg(
                "A guide needs {least_words} words of two or more Chinese characters, with "
                "ratings that differ. {name} has {count}.",
                least_words=LEAST_WORDS,
                name=name,
                count=len(guide),
            )
        )
    return guide.assign(is_kept_out=guide["form"].map(is_kept_out)).reset_index(drop=True)


def _given_ratings(given: Input) -> tuple[pd.DataFrame, list[str]]:
    """By the word as it was typed, with the headings of the columns that were used."""
    numeric = given.numeric_columns
    columns = {side: by_heading(numeric, f"{side}_rating") for side in ("c1", "c2")}
    if any(columns.values()):
        columns["whole"] = given.columns.get("rating") or by_heading(numeric, "rating")
        used = {role: column for role, column in columns.items() if column}
        ratings = pd.DataFrame({role: given.numbers(column) for role, column in used.items()})
        ratings.index = pd.Index(given.cells("word"))
        return ratings, list(used.values())
    layout = likely_layout(given)
    if layout.is_time:
        raise InputError(
            msg(
                "{name} holds reaction times, and a guide needs transparency ratings.",
                name=given.table.name,
            )
        )
    return by_rater(given, layout).mean(axis=1).to_frame("whole"), layout.values


def own_guide(given: Input, characters: Container[str]) -> tuple[pd.DataFrame, str]:
    """From ratings of words, of their constituents, or both. With a note on how they were read."""
    ratings, headings = _given_ratings(given)
    words = [parse_word(word) for word in ratings.index.tolist() or [""]]
    forms = [word.form for word in words]
    splits = look_up(forms, [word.boundary for word in words])[["form", "boundary"]]
    ratings = ratings.reindex(columns=_RATINGS).reset_index(drop=True)
    guide = as_guide(splits.join(ratings), characters, given.table.name)
    note = msg(
        "The guide is {headings} of {name}, where higher is more transparent. It has {usable:,} "
        "usable words of {total:,}, and {kept_out:,} are kept out to check the gate on.",
        headings=", ".join(headings),
        name=given.table.name,
        usable=len(guide),
        total=len(set(forms)),
        kept_out=guide["is_kept_out"].sum(),
    )
    return guide, note


def agreement_with(encoder: MixedEncoder, ratings: pd.DataFrame) -> dict[str, float]:
    """Spearman of the gate weights with c1 and c2, and of the contribution ratio with whole."""
    forms = ratings["form"].tolist()
    gates = side_gates(character_weights(encoder, forms), ratings["boundary"].tolist())
    side_ratings = ratings[["c1", "c2"]]
    ratios = contributions(encoder, forms)["contribution_ratio"]
    return {
        "words": len(forms),
        "gate_spearman": spearman(gates.to_numpy().ravel(), side_ratings.to_numpy().ravel()),
        "ratio_spearman": spearman(ratios, ratings["whole"]),
    }


def guide_report(encoder: MixedEncoder, guide: pd.DataFrame) -> pd.DataFrame:
    groups = {GUIDED: guide[~guide["is_kept_out"]], KEPT_OUT: guide[guide["is_kept_out"]]}
    rows = [{"group": name} | agreement_with(encoder, words) for name, words in groups.items()]
    return pd.DataFrame(rows)

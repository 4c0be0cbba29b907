"""What do English glosses say of a word? `sentrep glosses` computes these numbers ahead."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from sentrep_core.metrics import Floats

FOLDER = Path(__file__).with_name("gloss_scores")
ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
MAX_LENGTH = 4
SCALE = 250
"""Cosines are stored as whole numbers."""


@cache
def splits() -> pd.DataFrame:
    """By word and boundary: the agreement of the word's glosses with c1's, c2's and the pair's."""
    return pd.read_parquet(FOLDER / "splits.parquet").set_index(["word", "boundary"]) / SCALE


def gloss_agreement(words: Sequence[str], boundaries: Sequence[int]) -> Floats:
    """[words, 3], NaN where the dictionary lacks a gloss."""
    return (
        splits().reindex(pd.MultiIndex.from_arrays([list(words), list(boundaries)])).to_numpy(float)
    )


@cache
def word_senses() -> dict[str, list[int]]:
    """For each character of a word, the number of the phrase that heads its sense, or -1."""
    table = pd.read_parquet(FOLDER / "senses.parquet")
    return dict(zip(table["word"], table["senses"].map(list), strict=True))

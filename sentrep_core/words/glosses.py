"""What do English glosses say of a word? `sentrep glosses` computes these numbers ahead."""

from collections.abc import Sequence
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.metrics import Floats

FOLDER = Path(__file__).with_name("gloss_scores")
GLOSS_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
MAX_LENGTH = 4
SCALE = 250
"""Cosines are stored as whole numbers."""


@cache
def splits() -> pd.DataFrame:
    """By word and boundary: the agreement of the word's glosses with c1's, c2's and the pair's."""
    return pd.read_parquet(FOLDER / "splits.parquet").set_index(["word", "boundary"]) / SCALE


@cache
def _lookup() -> tuple[dict[str, int], Floats]:
    """The last row is for what is missing."""
    words = splits().index.get_level_values("word").tolist()
    boundaries = splits().index.get_level_values("boundary").tolist()
    keys = map("{}{}".format, words, boundaries)
    rows = dict(zip(keys, count()))
    return rows, np.vstack([splits().to_numpy(float), np.full(3, np.nan)])


def gloss_agreement(words: Sequence[str], boundaries: Sequence[int]) -> Floats:
    """[words, 3], NaN where the dictionary lacks a gloss."""
    rows, values = _lookup()
    keys = (f"{word}{boundary}" for word, boundary in zip(words, boundaries, strict=True))
    return values[[rows.get(key, -1) for key in keys]]


@cache
def word_senses() -> dict[str, Sequence[int]]:
    """For each character of a word, the number of the phrase that heads its sense, or -1."""
    table = pd.read_parquet(FOLDER / "senses.parquet")
    return dict(zip(table["word"].tolist(), table["senses"].tolist(), strict=True))

"""The everyday pairs in `labels/everyday`, as tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.data.datasets import PAIR, open_examples
from sentrep_core.text.segment import normalise

FOLDER = Path(__file__).parent / "labels" / "everyday"
PARTNERS = ("paraphrase", "rewording", "opposite", "lookalike", "related")
_COLUMNS = ["kind", *PAIR, "rating"]


def _lines(name: str) -> list[list[str]]:
    text = (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    return [line.split("|") for line in text.splitlines()]


def _pairs(rows: list[list[str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"rating": float})


def held_out(split: str) -> pd.DataFrame:
    """`valid` or `test`."""
    return _pairs(_lines(split))


def word_pairs(name: str) -> pd.DataFrame:
    """`words` or `expressions`."""
    return _pairs([[name, *fields] for fields in _lines(name)])


def short_pairs() -> pd.DataFrame:
    """Words, and sentences of a few characters."""
    file = FOLDER.with_name("model-labelled-pairs.tsv")
    return open_examples(str(file), "rated").splits["train"]


def groups() -> pd.DataFrame:
    """A row a pair, with the number of its `group`."""
    rows = []
    for sentence, *partners in _lines("groups"):
        for kind, partner, rating in zip(PARTNERS, partners[::2], partners[1::2], strict=True):
            rows.append([kind, sentence, partner, rating])
    return _pairs(rows).assign(group=np.arange(len(rows)) // len(PARTNERS))


def bare(text: str) -> str:
    """What makes two sentences the same: script, punctuation and spaces aside."""
    return "".join(filter(str.isalnum, normalise(text)))

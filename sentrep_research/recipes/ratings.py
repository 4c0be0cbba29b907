"""The model-labelled batches in `labels/`, as docs/rubric.md defines them."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.metrics import spearman
from sentrep_core.words.lexicon import RATINGS, STRUCTURES

LABELS = Path(__file__).parents[1] / "labels"
FOLDER = LABELS / "ratings"
MARKS = {"L": "loanword", "N": "name", "A": "abbreviation", "F": "figurative"}
CLASSES = ["word_structure", "part_of_speech", *MARKS.values()]
_RARER_FROM = "101"
"""Batches from this one on sample rarer words than those before."""
STRUCTURE_CODES = dict(zip("定状联宾补主连缀叠单他", STRUCTURES, strict=True))
PARTS_OF_SPEECH = {
    "n": "noun",
    "v": "verb",
    "a": "adjective",
    "d": "adverb",
    "r": "pronoun",
    "m": "numeral",
    "q": "classifier",
    "f": "function word",
    "i": "idiom",
    "o": "other",
}


def label_lines(folder: str) -> list[str]:
    """The lines of a folder's numbered batches, in order, without the empty ones."""
    lines: list[str] = []
    for file in sorted((LABELS / folder).glob("[0-9]*.txt")):
        lines += filter(None, map(str.strip, file.read_text(encoding="utf-8").splitlines()))
    return lines


def read_labels(second: bool = False, folder: str = "ratings") -> pd.DataFrame:
    """By form: the first labelling, or the second and independent one."""
    rows = []
    for file in sorted((LABELS / folder).glob("again-*.txt" if second else "[0-9]*.txt")):
        for line in filter(str.strip, file.read_text(encoding="utf-8").splitlines()):
            word, digits, structure, kind, *marks = line.split()
            first, last, whole = map(int, digits)
            rows.append(
                (
                    word.replace("|", ""),
                    max(word.find("|"), 1),
                    file.stem,
                    whole,
                    first,
                    last,
                    STRUCTURE_CODES[structure],
                    PARTS_OF_SPEECH[kind],
                    *(mark in "".join(marks) for mark in MARKS),
                )
            )
    columns = ["form", "boundary", "batch", *RATINGS, *CLASSES]
    return pd.DataFrame(rows, columns=columns).set_index("form")


def levelled(labels: pd.DataFrame) -> pd.DataFrame:
    """Without each batch's own strictness. Batches are random samples, so they should look alike.

    A digit becomes the mean of the digits that hold the same ranks in the pool it was drawn from.
    """
    pool = 2 * (labels.index.str.len() > 2) + (labels["batch"] >= _RARER_FROM)
    sample = [labels["batch"], pool]
    columns = {}
    for name in RATINGS:
        digits = labels[name]
        ranks = digits.groupby(sample).rank(method="first")
        shares = (ranks - 0.5) / ranks.groupby(sample).transform("max")
        pooled = shares.groupby(pool).transform(lambda s, d=digits: np.quantile(d[s.index], s))
        columns[name] = pooled.groupby([*sample, digits]).transform("mean")
    return pd.DataFrame(columns)


def agreement(ours: pd.DataFrame, labels: pd.DataFrame) -> dict[str, dict[str, float]]:
    """For each field that both have: Spearman for a digit, and Cohen's kappa for a class."""
    from sklearn.metrics import cohen_kappa_score

    ours = ours.loc[labels.index]
    fields = {}
    for name in ours.columns.intersection([*RATINGS, *CLASSES]):
        own = ours[name]
        labelled = labels[name]
        if name in RATINGS:
            fields[name] = {
                "spearman": spearman(own, labelled),
                "mean_gap": (own - labelled).abs().mean(),
            }
        else:
            fields[name] = {
                "same": (own == labelled).mean(),
                "kappa": cohen_kappa_score(own, labelled),
            }
    return {
        name: {k: round(float(v), 3) for k, v in row.items()} | {"words": len(labels)}
        for name, row in fields.items()
    }

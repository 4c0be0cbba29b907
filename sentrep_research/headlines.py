"""The recent headlines in `labels/headlines`, whose texts are looked up in the data."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.data.catalogue import data_set
from sentrep_core.data.corpus import corpus_files, paragraphs
from sentrep_research.written import key_of

FOLDER = Path(__file__).parent / "labels" / "headlines"
NONE = "none"
_TOPICS = {
    "p": "politics",
    "s": "society",
    "e": "entertainment",
    "t": "sports",
    "f": "finance",
    "k": "stocks",
    "r": "realty",
    "d": "education",
    "c": "science",
    "g": "game",
    "n": NONE,
}
_TEST_ROWS = 2000
_BEFORE_THE_LAST_WEEK = 15_500
"""The Taiwanese headlines have no dates, but are in order."""
_LAST_CLAUSE = re.compile(r"(?<=[！？\s])[^！？\s]{3,10}[！？]?$")
_CHATTY = re.compile("網|笑|曝|驚|嚇|傻眼|爆|哭|超|太|竟|真相|反應|原因|「")


def _taiwanese() -> list[str]:
    return data_set("taiwan-headlines").read("DERIVED_unlabelled.txt").decode().splitlines()[1:]


def by_content(corpus: Path | None) -> pd.DataFrame:
    """`text`, `label`, `region` and `split`. The mainland's are only in the corpus.

    The last week tests the publishers' sections, so its other headlines only validate.
    """
    rows = pd.read_csv(FOLDER / "labels.tsv", sep="\t", dtype=str)
    taiwanese = _taiwanese()
    texts = {key_of(text): text for text in taiwanese}
    wanted = set(rows["key"])
    for line in map(str.strip, paragraphs(corpus_files([corpus] if corpus else []))):
        if key_of(line) in wanted:
            texts[key_of(line)] = line
    rows["text"] = rows["key"].map(texts)
    rows["label"] = rows["topic"].map(_TOPICS)
    is_late = rows["text"].isin(taiwanese[_BEFORE_THE_LAST_WEEK:])
    rows["split"] = np.select([rows.index < _TEST_ROWS, is_late], ["test", "valid"], "train")
    return rows.dropna()[["text", "label", "region", "split"]]


def chatty_endings(texts: Iterable[str]) -> list[str]:
    """The teasers that end some headlines, such as 網全笑翻."""
    clauses = (match[0] for match in map(_LAST_CLAUSE.search, texts) if match)
    return sorted(set(filter(_CHATTY.search, clauses)))

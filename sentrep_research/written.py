"""The rated pairs in `labels/written`, whose sentences are looked up in the corpus."""

import hashlib
import re
from pathlib import Path

import pandas as pd

from sentrep_core.data.corpus import corpus_files, paragraphs
from sentrep_core.data.datasets import PAIR

_RATINGS = Path(__file__).parent / "labels" / "written" / "ratings.tsv"
_SENTENCE = re.compile(r"[^。！？\s]{6,75}[。！？]")


def key_of(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:10]


def written_pairs(corpus: Path) -> pd.DataFrame:
    """Those whose sentences this corpus has."""
    pairs = pd.read_csv(_RATINGS, sep="\t", dtype=dict.fromkeys(PAIR, str))
    wanted = set(pairs[list(PAIR)].to_numpy().ravel())
    found = {}
    for paragraph in paragraphs(corpus_files([corpus])):
        for sentence in _SENTENCE.findall(paragraph):
            if key_of(sentence) in wanted:
                found[key_of(sentence)] = sentence
    return pairs.assign(**{side: pairs[side].map(found) for side in PAIR}).dropna()

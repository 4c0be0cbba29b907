"""How good are the model-labelled senses, by a blind reading and by a second labelling?"""

import hashlib
from collections.abc import Iterator

import numpy as np

from sentrep_core.metrics import share_interval
from sentrep_research.papers.cells import Cell, Options, Result, described
from sentrep_research.recipes.ratings import LABELS
from sentrep_research.recipes.senses import Sense, read_families


def _blind_reading() -> Result:
    """A verdict is a word, and for each character 1 if its gloss is right or else 0."""
    lines = (LABELS / "audit" / "verdicts.txt").read_text(encoding="utf-8").split()
    verdicts = [int(verdict) for line in lines for verdict in line.split("|")[1:]]
    low, high = share_interval(sum(verdicts), len(verdicts))
    return {"constituents": len(verdicts), "value": np.mean(verdicts), "low": low, "high": high}


def _numbered(senses: list[Sense]) -> dict[str, int]:
    return {word: number for number, sense in enumerate(senses) for word in sense.words}


def _second_labelling() -> Result:
    from sklearn.metrics import adjusted_rand_score

    families = read_families()
    scores = []
    sizes = []
    for character, senses in read_families("senses-again").items():
        first = _numbered(families[character])
        again = _numbered(senses)
        words = [word for word in first if word in again]
        groups = [first[word] for word in words]
        if 1 < len(set(groups)) < len(words):
            scores.append(adjusted_rand_score(groups, [again[word] for word in words]))
            sizes.append(len(words))
    return {"constituents": sum(sizes), "value": np.average(scores, weights=sizes)}


def _digest(*folders: str) -> str:
    files = [file for folder in folders for file in sorted((LABELS / folder).glob("*.txt"))]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256(text.encode()).hexdigest()


def _cells(options: Options) -> Iterator[Cell]:
    yield Cell({"check": "blind reading"}, _digest("audit"), _blind_reading)
    yield Cell({"check": "second labelling"}, _digest("senses", "senses-again"), _second_labelling)


SENSE_LABELS = described("sense-labels", _cells)

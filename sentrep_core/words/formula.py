"""`dictionary_transparency`: a formula over vectors and English glosses, which uses no ratings.

Each kind of evidence becomes a standard score among two-character words. Where one kind is missing,
its expected value given the other stands in, so that every word is on one scale.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, pearson
from sentrep_core.text.segment import normalise
from sentrep_core.words.glosses import gloss_agreement, splits
from sentrep_core.words.space import WordSpace

GLOSS_WEIGHT = 0.85
"""The one fitted number. It was chosen on pku-morphology."""
_MIN_REFERENCE = 100
_PARTS = ("", "c1_", "c2_")
_WHOLE = slice(0, 1)
_SIDES = slice(1, 3)
"""The two constituents share one scale, so that they can be compared within a word."""
FULL_EVIDENCE = msg("vectors and glosses")


class _Evidence(NamedTuple):
    """Each is [words, 3], for the whole word, c1 and c2."""

    vector: Floats
    gloss: Floats


def _standard(values: Floats, reference: Floats) -> Floats:
    known = reference[np.isfinite(reference)]
    if len(known) < _MIN_REFERENCE:  # Too small a vocabulary to give a scale.
        return np.full_like(values, np.nan)
    scores: Floats = (values - known.mean()) / known.std()
    return scores


def _evidence(measures: pd.DataFrame) -> _Evidence:
    # The plain cosine rises with a word's frequency, so it serves only to compare its two parts.
    vector = [
        measures["caoss"],
        measures["c1_cosine"] + measures["c1_caoss"],
        measures["c2_cosine"] + measures["c2_caoss"],
    ]
    gloss = measures[["gloss", "c1_gloss", "c2_gloss"]]
    return _Evidence(np.column_stack(vector), gloss.to_numpy())


def _combined(standard: _Evidence, correlation: float) -> Floats:
    """The weighted sum of two standard scores, as a standard score."""
    vector = np.where(np.isnan(standard.vector), correlation * standard.gloss, standard.vector)
    gloss = np.where(np.isnan(standard.gloss), correlation * standard.vector, standard.gloss)
    weight = GLOSS_WEIGHT
    spread = np.sqrt(weight**2 + (1 - weight) ** 2 + 2 * correlation * weight * (1 - weight))
    combined: Floats = (weight * gloss + (1 - weight) * vector) / spread
    return combined


class DictionaryScorer:
    def __init__(self, space: WordSpace) -> None:
        self.space = space
        words = space.compounds
        if len(words) < 10 * _MIN_REFERENCE:
            glossed = [word for word, _ in splits().index if len(word) == 2]
            words = list(dict.fromkeys([*words, *glossed]))
        self.reference = _evidence(self.measures(words, [1] * len(words)))
        self._whole_correlation = self._correlation(_WHOLE)
        self._sides_correlation = self._correlation(_SIDES)

    def _correlation(self, columns: slice) -> float:
        """Between the two kinds of evidence."""
        vector = self.reference.vector[:, columns].ravel()
        gloss = self.reference.gloss[:, columns].ravel()
        return float(np.nan_to_num(pearson(vector, gloss)))

    def measures(self, words: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        forms = list(map(normalise, words)) if self.space.keeps_script else words
        first, second, pair = gloss_agreement(forms, boundaries).T
        whole = (pair + (first + second) / 2) / 2
        return self.space.measures(words, boundaries).assign(
            gloss=whole, c1_gloss=first, c2_gloss=second
        )

    def _standardised(self, evidence: _Evidence, columns: slice) -> _Evidence:
        return _Evidence(
            _standard(evidence.vector[:, columns], self.reference.vector[:, columns]),
            _standard(evidence.gloss[:, columns], self.reference.gloss[:, columns]),
        )

    def scores(self, measures: pd.DataFrame) -> pd.DataFrame:
        """For the word and each constituent, and the evidence for the word's."""
        evidence = _evidence(measures)
        whole = self._standardised(evidence, _WHOLE)
        sides = self._standardised(evidence, _SIDES)
        scores = np.hstack(
            [_combined(whole, self._whole_correlation), _combined(sides, self._sides_correlation)]
        )
        table = pd.DataFrame(scores, columns=[f"{part}dictionary_transparency" for part in _PARTS])
        has_vector = np.isfinite(whole.vector).ravel()
        has_gloss = np.isfinite(whole.gloss).ravel()
        table["evidence"] = np.select(
            [has_vector & has_gloss, has_vector, has_gloss],
            [FULL_EVIDENCE, msg("vectors only"), msg("glosses only")],
            "",
        )
        return table

"""`dictionary_transparency`: a formula over vectors and English glosses, which uses no ratings.

Each kind of evidence becomes a standard score among two-character words. Where one kind is missing,
its expected value given the other stands in, so that every word is on one scale.
"""

from collections.abc import Sequence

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
_GROUPS = (slice(0, 1), slice(1, 3))
"""The two constituents share one scale, so that they can be compared within a word."""


def _standard(values: Floats, reference: Floats) -> Floats:
    known = reference[np.isfinite(reference)]
    if len(known) < _MIN_REFERENCE:  # Too small a vocabulary to give a scale.
        return np.full_like(values, np.nan)
    scores: Floats = (values - known.mean()) / known.std()
    return scores


def _evidence(measures: pd.DataFrame) -> tuple[Floats, Floats]:
    """From vectors and from glosses: [words, 3], for the whole word, c1 and c2."""
    # The plain cosine rises with a word's frequency, so it serves only to compare its two parts.
    vector = [
        measures["caoss"],
        *(measures[f"{c}_cosine"] + measures[f"{c}_caoss"] for c in ("c1", "c2")),
    ]
    return np.column_stack(vector), measures[[f"{part}gloss" for part in _PARTS]].to_numpy()


class DictionaryScorer:
    def __init__(self, space: WordSpace) -> None:
        self.space = space
        reference = space.compounds
        if len(reference) < 10 * _MIN_REFERENCE:
            reference = list(
                dict.fromkeys([*reference, *(w for w, _ in splits().index if len(w) == 2)])
            )
        self.reference = _evidence(self.measures(reference, [1] * len(reference)))
        self._links = [
            np.nan_to_num(pearson(*(kind[:, columns].ravel() for kind in self.reference)))
            for columns in _GROUPS
        ]

    def measures(self, words: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        forms = list(map(normalise, words)) if self.space.keeps_script else words
        first, second, pair = gloss_agreement(forms, boundaries).T
        whole = (pair + (first + second) / 2) / 2
        return self.space.measures(words, boundaries).assign(
            gloss=whole, c1_gloss=first, c2_gloss=second
        )

    def _combined(self, evidence: tuple[Floats, Floats], group: int) -> Floats:
        columns, link, weight = _GROUPS[group], self._links[group], GLOSS_WEIGHT
        vector, gloss = (
            _standard(kind[:, columns], scale[:, columns])
            for kind, scale in zip(evidence, self.reference, strict=True)
        )
        vector, gloss = (
            np.where(np.isnan(vector), link * gloss, vector),
            np.where(np.isnan(gloss), link * vector, gloss),
        )
        spread = np.sqrt(weight**2 + (1 - weight) ** 2 + 2 * link * weight * (1 - weight))
        combined: Floats = (weight * gloss + (1 - weight) * vector) / spread
        return combined

    def scores(self, measures: pd.DataFrame) -> pd.DataFrame:
        """For the word and each constituent, and the evidence for the word's."""
        evidence = _evidence(measures)
        scores = np.hstack([self._combined(evidence, group) for group in range(len(_GROUPS))])
        scored = pd.DataFrame(scores, columns=[f"{part}dictionary_transparency" for part in _PARTS])
        has_vector, has_gloss = (
            np.isfinite(_standard(kind[:, 0], scale[:, 0]))
            for kind, scale in zip(evidence, self.reference, strict=True)
        )
        names = np.array(["", msg("vectors only"), msg("glosses only"), msg("vectors and glosses")])
        return scored.assign(evidence=names[has_vector + 2 * has_gloss])

"""What do the pretrained vectors say of a word and its constituents?

Only the untouched table is used, so that retraining a sentence model moves none of this.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from sentrep_core.data.vectors import WordVectors
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.text.script import is_han
from sentrep_core.text.segment import normalise

_RIDGE = 3.0
_COMMON = 50_000
_AT_ONCE = 2000


class WordSpace:
    def __init__(self, pretrained: WordVectors) -> None:
        self.vocabulary = pretrained.vocabulary
        self._pretrained, self.keeps_script = pretrained, pretrained.keeps_script

    def spelling(self, word: str) -> str:
        """As this space would have it: Simplified, or else as its corpus wrote the word."""
        if not self.keeps_script:
            return normalise(word)
        spellings, form = self.vocabulary.spellings, normalise(word)
        if word in self.vocabulary.rows or (word != form and form not in spellings):
            return word
        return spellings.get(form) or "".join(spellings.get(c, c) for c in form)

    def vectors(self, units: Sequence[str], compose: bool = False) -> Floats:
        """NaN for an unknown unit, unless `compose` lets its characters stand in."""
        known = self.vocabulary.rows
        rows = np.array([known.get(text, -1) for text in units], dtype=int)
        vectors = self._pretrained.centred(rows=rows)
        for at in np.flatnonzero(rows < 0).tolist():
            spelled = [known.get(character, -1) for character in units[at]]
            usable = compose and spelled and min(spelled) >= 0
            parts = self._pretrained.centred(rows=spelled if usable else [])
            vectors[at] = unit(parts.sum(axis=0)) if usable else np.nan
        return vectors

    @cached_property
    def compounds(self) -> list[str]:
        """The two-character words whose characters also have vectors."""
        known = self.vocabulary.rows
        return [
            w
            for w in self.vocabulary.words
            if len(w) == 2 and is_han(w) and w[0] in known and w[1] in known
        ]

    @cached_property
    def caoss(self) -> tuple[Floats, Floats]:
        """M and H, fitted by ridge regression so that word ≈ first·M + second·H."""
        width = self._pretrained.codes.shape[1]
        gram, targets = _RIDGE * np.eye(2 * width), np.zeros((2 * width, width))
        for start in range(0, len(self.compounds), _AT_ONCE):
            words = self.compounds[start : start + _AT_ONCE]
            parts = np.hstack([self.vectors([word[at] for word in words]) for at in (0, 1)])
            gram += parts.T @ parts
            targets += parts.T @ self.vectors(words)
        weights = np.linalg.solve(gram, targets).astype(np.float32)
        return weights[:width], weights[width:]

    def measures(self, words: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        """Cosines of each word's own vector with its constituents', plain and through CAOSS."""
        parts = [slice(at, at + _AT_ONCE) for at in range(0, max(len(words), 1), _AT_ONCE)]
        tables = [self._measures(words[part], boundaries[part]) for part in parts]
        return pd.concat(tables, ignore_index=True)

    def _constituents(self, units: list[str], mapping: Floats) -> tuple[Floats, Floats]:
        """As they are, and in their role. Many words share each."""
        places, distinct = pd.factorize(np.array(units, object))
        vectors = self.vectors(distinct.tolist(), compose=True)
        return vectors[places], (vectors @ mapping)[places]

    def _measures(self, words: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        own, splits = self.vectors(words), list(zip(words, boundaries, strict=True))
        first, as_first = self._constituents([word[:at] for word, at in splits], self.caoss[0])
        second, as_second = self._constituents([word[at:] for word, at in splits], self.caoss[1])
        compared = {
            "cosine": first + second,
            "c1_cosine": first,
            "c2_cosine": second,
            "caoss": as_first + as_second,
            "c1_caoss": as_first,
            "c2_caoss": as_second,
        }
        return pd.DataFrame(
            {name: cosines(own, other) for name, other in compared.items()}, dtype=float
        )

    def neighbours(self, vector: Floats, most: int, without: Sequence[str] = ()) -> pd.DataFrame:
        """The nearest longer words, without the rare ones that lie near everything."""
        scores = (
            pd.Series(self._pretrained.cosines(unit(vector), _COMMON))
            .nlargest(20 * most + 100)
            .dropna()
        )
        near = [
            (self.vocabulary.words[row], score)
            for row, score in zip(scores.index, scores, strict=True)
        ]
        kept = [(word, score) for word, score in near if len(word) > 1 and word not in without]
        return pd.DataFrame(kept[:most], columns=["word", "cosine"])

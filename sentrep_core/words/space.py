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
        self.keeps_script = pretrained.keeps_script
        self._pretrained = pretrained

    def spelling(self, word: str) -> str:
        """As this space would have it: Simplified, or else as its corpus wrote the word."""
        if not self.keeps_script:
            return normalise(word)
        spellings = self.vocabulary.spellings
        form = normalise(word)
        if word in self.vocabulary.rows or (word != form and form not in spellings):
            return word
        return spellings.get(form) or "".join(spellings.get(c, c) for c in form)

    def vectors(self, units: Sequence[str], compose: bool = False) -> Floats:
        """NaN for an unknown unit, unless `compose` lets its characters stand in."""
        known = self.vocabulary.rows
        rows = np.array([known.get(text, -1) for text in units], dtype=int)
        vectors = self._pretrained.centred(rows=rows)
        for place in np.flatnonzero(rows < 0).tolist():
            spelled = [known.get(character, -1) for character in units[place]]
            if compose and spelled and min(spelled) >= 0:
                vectors[place] = unit(self._pretrained.centred(rows=spelled).sum(axis=0))
            else:
                vectors[place] = np.nan
        return vectors

    @cached_property
    def compounds(self) -> list[str]:
        """The two-character words whose characters also have vectors."""
        known = self.vocabulary.rows
        return [
            word
            for word in self.vocabulary.words
            if len(word) == 2 and is_han(word) and word[0] in known and word[1] in known
        ]

    @cached_property
    def caoss(self) -> tuple[Floats, Floats]:
        """M and H, fitted by ridge regression so that word ≈ first·M + second·H."""
        width = self._pretrained.codes.shape[1]
        gram = _RIDGE * np.eye(2 * width)
        targets = np.zeros((2 * width, width))
        for start in range(0, len(self.compounds), _AT_ONCE):
            words = self.compounds[start : start + _AT_ONCE]
            firsts = self.vectors([word[0] for word in words])
            seconds = self.vectors([word[1] for word in words])
            parts = np.hstack([firsts, seconds])
            gram += parts.T @ parts
            targets += parts.T @ self.vectors(words)
        weights = np.linalg.solve(gram, targets).astype(np.float32)
        return weights[:width], weights[width:]

    def measures(self, words: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        """Cosines of each word's own vector with its constituents', plain and through CAOSS."""
        parts = [slice(start, start + _AT_ONCE) for start in range(0, max(len(words), 1), _AT_ONCE)]
        tables = [self._measures(words[part], boundaries[part]) for part in parts]
        return pd.concat(tables, ignore_index=True)

    def _constituents(self, units: list[str], mapping: Floats) -> tuple[Floats, Floats]:
        """As they are, and in their role. Many words share each."""
        places, distinct = pd.factorize(np.array(units, object))
        vectors = self.vectors(distinct.tolist(), compose=True)
        return vectors[places], (vectors @ mapping)[places]

    def _measures(self, words: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        own = self.vectors(words)
        splits = list(zip(words, boundaries, strict=True))
        firsts = [word[:boundary] for word, boundary in splits]
        seconds = [word[boundary:] for word, boundary in splits]
        first_mapping, second_mapping = self.caoss
        first, as_first = self._constituents(firsts, first_mapping)
        second, as_second = self._constituents(seconds, second_mapping)
        compared = {
            "cosine": first + second,
            "c1_cosine": first,
            "c2_cosine": second,
            "caoss": as_first + as_second,
            "c1_caoss": as_first,
            "c2_caoss": as_second,
        }
        return pd.DataFrame(
            {name: cosines(own, vectors) for name, vectors in compared.items()}, dtype=float
        )

    def neighbours(self, vector: Floats, most: int, without: Sequence[str] = ()) -> pd.DataFrame:
        """The nearest longer words, without the rare ones that lie near everything."""
        scores = pd.Series(self._pretrained.cosines(unit(vector), _COMMON))
        scores = scores.nlargest(20 * most + 100).dropna()  # Enough to outlast the filter below.
        near = [
            (self.vocabulary.words[row], score)
            for row, score in zip(scores.index, scores, strict=True)
        ]
        kept = [(word, score) for word, score in near if len(word) > 1 and word not in without]
        return pd.DataFrame(kept[:most], columns=["word", "cosine"])

"""Which words could prime a target, in each of the four conditions?"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.metrics import Floats
from sentrep_core.study.labels import associates, meanings
from sentrep_core.text.dictionary import toneless

Vectors = Callable[[Sequence[str]], Floats]
"""Gives words' vectors, with NaN for one that has none."""
PLAIN_RATING = 6.0
"""From this rating, a reader sees what a character means in its word."""
DISTANT_COSINE = 0.2
"""Over nine in ten random pairs of familiar words are under this."""
UNRELATED_COSINE = -0.015
"""And a quarter are under this."""


class Morpheme(NamedTuple):
    """A character in one word."""

    written: str
    position: int
    reading: str
    meaning: int
    sense: str
    rating: float


class Relations:
    """Among some words, each of which is known by its row."""

    def __init__(self, words: pd.DataFrame, vectors: Vectors) -> None:
        self.forms: list[str] = words["form"].tolist()
        self.rows = {form: row for row, form in enumerate(self.forms)}
        self._words = words
        self._vectors = vectors
        self._syllables = [pinyin.split() for pinyin in words["pinyin"].tolist()]
        self._morphemes: dict[tuple[int, int], Morpheme] = {}
        self._families: dict[tuple[str, int, str], list[int]] = {}
        numbers = meanings()
        for position, side in enumerate(("c1", "c2")):
            # In an opaque word, a character can be rated high and still not be felt as a morpheme.
            ratings = words[[f"{side}_rating", "predictability"]].min(axis=1)
            labelled = words[["form", "word", f"{side}_sense"]].assign(rating=ratings)
            for row, (form, word, sense, rating) in enumerate(labelled.to_numpy().tolist()):
                meaning = numbers.get((form, form[position]))
                if meaning is not None and len(self._syllables[row]) == 2:
                    reading = self._syllables[row][position]
                    morpheme = Morpheme(word[position], position, reading, meaning, sense, rating)
                    self._morphemes[row, position] = morpheme
                    self._families.setdefault(morpheme[:3], []).append(row)

    @cached_property
    def _directions(self) -> Floats:
        vectors = self._vectors(self.forms)
        centred = vectors - np.nanmean(self._vectors(list(associates())), axis=0)
        directions: Floats = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        return directions

    def morpheme(self, row: int, position: int) -> Morpheme | None:
        """None unless the character has another meaning to set against this one."""
        return self._morphemes.get((row, position))

    def _family(self, target: int, position: int) -> dict[int, Morpheme]:
        """The words that share the character, as written and read, and nothing else."""
        shared = self._morphemes[target, position]
        other_character = self.forms[target][1 - position]
        other_sound = toneless(self._syllables[target][1 - position])
        return {
            row: self._morphemes[row, position]
            for row in self._families[shared[:3]]
            if other_character not in self.forms[row]
            and toneless(self._syllables[row][1 - position]) != other_sound
        }

    def same_morpheme(self, target: int, position: int) -> list[int]:
        shared = self._morphemes[target, position]
        return [
            row
            for row, morpheme in self._family(target, position).items()
            if (morpheme.meaning, morpheme.sense) == (shared.meaning, shared.sense)
            and morpheme.rating >= PLAIN_RATING
        ]

    def same_character(self, target: int, position: int) -> list[int]:
        shared = self._morphemes[target, position]
        return [
            row
            for row, morpheme in self._family(target, position).items()
            if morpheme.meaning != shared.meaning
            and morpheme.sense != shared.sense
            and self._directions[row] @ self._directions[target] < DISTANT_COSINE
        ]

    def _has_nothing_of(self, row: int, target: int) -> bool:
        """No character, and no syllable."""
        has_no_character = set(self.forms[row]).isdisjoint(self.forms[target])
        return has_no_character and set(self._syllables[row]).isdisjoint(self._syllables[target])

    def semantic(self, target: int) -> list[int]:
        listed = associates().get(self.forms[target], [])
        rows = [self.rows[form] for form in listed if form in self.rows]
        return [row for row in rows if self._has_nothing_of(row, target)]

    def distant(self, target: int) -> np.ndarray:
        """The rows of the words that are far from the target in meaning."""
        return np.flatnonzero(self._directions @ self._directions[target] < UNRELATED_COSINE)

    def is_unrelated(self, row: int, target: int) -> bool:
        is_far = self._directions[row] @ self._directions[target] < UNRELATED_COSINE
        is_listed = self.forms[row] in associates().get(self.forms[target], [])
        return bool(is_far) and not is_listed and self._has_nothing_of(row, target)

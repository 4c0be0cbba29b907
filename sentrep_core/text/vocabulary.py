"""The words that have a vector. A one-character word's row also serves that character."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sentrep_core.text.dictionary import is_headword
from sentrep_core.text.script import is_han
from sentrep_core.text.segment import normalise


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str]
    counts: list[int] | None = None
    """Occurrences as a whole word in the pretraining corpus. Vector files do not record them."""

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def spellings(self) -> dict[str, str]:
        """For each Simplified form, the commonest word that it stands for."""
        spellings: dict[str, str] = {}
        for word in self.words:
            spellings.setdefault(normalise(word), word)
        return spellings

    @cached_property
    def families(self) -> dict[str, list[str]]:
        """For each character, the longer words that contain it, the most frequent first."""
        families = defaultdict[str, list[str]](list)
        for word in self.words:
            if len(word) > 1:
                for character in word:
                    family = families[character]
                    if not family or family[-1] is not word:
                        family.append(word)
        return dict(families)

    @cached_property
    def rarity(self) -> NDArray[np.float64]:
        """By code point: the log of the inverse frequency, and 0 for punctuation."""
        codes = np.fromiter(map(ord, "".join(self.words)), int)
        counts = np.repeat(self.counts or np.ones(len(self.words)), list(map(len, self.words)))
        totals = np.bincount(codes, counts, 0x110000)
        rarity: NDArray[np.float64] = np.log(1 + totals.sum() / (totals + totals.sum() / 1e5 + 1))
        rarity[[c for c in range(0x10000) if not chr(c).isalnum()]] = 0
        return rarity

    def count(self, word: str) -> float:
        """In the pretraining corpus. NaN is unknown, not zero."""
        row = self.rows.get(word)
        return float("nan") if row is None or self.counts is None else self.counts[row]

    def family_size(self, part: str) -> int:
        """How many longer words contain it."""
        family = min((self.families.get(c, []) for c in part), key=len, default=[])
        return len(family) if len(part) == 1 else sum(part in w and part != w for w in family)


def _worth(word: str, count: int) -> float:
    if any(unicodedata.category(character)[0] in "CMZ" for character in word):
        return 0
    if len(word) == 1:
        return float("inf")
    if is_headword(word):
        return count * 8
    if is_han(word):
        return count
    return count / 4 if word.isalpha() else count / 40


def choose_words(counts: Mapping[str, int], most: int) -> list[str]:
    """Every character, then words by frequency, with dictionary words well ahead of numbers."""
    worth = {word: _worth(word, count) for word, count in counts.items()}
    kept = sorted((word for word in worth if worth[word]), key=lambda word: (-worth[word], word))
    return sorted(kept[:most], key=lambda word: (-counts[word], word))

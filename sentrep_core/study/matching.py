"""Matched sets of words, and mending a set when one of its words has to go."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.study.design import Design

_EXTRA_WEIGHTS = {"zipf": 2.0, "strokes": 2.0}
"""These two move reading times most."""


def in_tolerances(words: pd.DataFrame, design: Design) -> Floats:
    """Scaled so that a set is matched when it spans at most 1 in every column."""
    columns = []
    for name, limit in design.tolerances.items():
        if is_numeric_dtype(words[name]):
            columns.append(words[name].to_numpy(float) / (limit + 1e-9))
        else:
            codes, _categories = words[name].factorize()
            columns.append(2.0 * codes)
    columns.append(np.zeros(len(words)))  # So that there is one even if nothing is matched.
    values = np.column_stack(columns)
    if words.empty:
        return values
    # The first column is the one searched, so it should be the one that narrows a group most.
    return values[:, np.argsort(-values.std(axis=0))]


def as_numbers(values: pd.Series) -> Floats:
    """[words, columns]: a number in standard deviations, or a column for each of a category's."""
    if not is_numeric_dtype(values):
        commonest = values.value_counts().index[:20]
        return pd.get_dummies(values.where(values.isin(commonest))).to_numpy(float)
    standard: pd.Series[float] = (values - values.mean()) / (values.std() or 1)
    return standard.fillna(0).to_frame().to_numpy(float)


def profiles(words: pd.DataFrame, columns: Sequence[str]) -> Floats:
    """The conditions are balanced when these rows have the same sum in each."""
    parts = [as_numbers(words[name]) * _EXTRA_WEIGHTS.get(name, 1) for name in columns]
    return np.hstack([np.zeros((len(words), 0)), *parts])


def _has_any(form: str, items: set[str]) -> bool:
    """Whether the word, or one of its characters, is among them."""
    return form in items or not items.isdisjoint(form)


class Matcher(ABC):
    """`sets` holds `size` words by the set's number. No change moves another set."""

    def __init__(self, design: Design, size: int) -> None:
        self.design = design
        self.size = size
        self.sets: dict[int, list[str]] = {}
        self.locked: set[int] = set()
        self.barred: set[str] = set()
        """Words, and characters."""

    @abstractmethod
    def fill(self, numbers: Sequence[int]) -> None:
        """Draw a set for as many of these numbers as can have one."""

    @abstractmethod
    def alternatives(self, number: int, condition: int) -> Iterator[str]:
        """The words that could stand in one place of a set, with all else as it is."""

    @abstractmethod
    def is_matched(self, words: Sequence[str]) -> bool:
        """Whether each word meets its condition, and all are within the tolerances."""

    def _units(self, form: str) -> set[str]:
        """What a word takes from all the others."""
        return {form} if self.design.repeat_characters else {form, *form}

    def _taken(self) -> set[str]:
        return {
            unit for forms in self.sets.values() for form in forms for unit in self._units(form)
        }

    def _is_free(self, form: str, taken: set[str]) -> bool:
        return not _has_any(form, self.barred) and taken.isdisjoint(self._units(form))

    def _mend(self, number: int, leaving: set[str]) -> None:
        """Replace the words that have any of these, or else their whole set."""
        for condition, word in enumerate(self.sets[number]):
            if not _has_any(word, leaving):
                continue
            alternatives = self.alternatives(number, condition)
            replacement = next((form for form in alternatives if not _has_any(form, leaving)), "")
            if not replacement:
                del self.sets[number]
                self.fill([number])
                return
            self.sets[number][condition] = replacement

    def _can_swap(self, number: int, old: str, new: str) -> bool:
        words = self.sets[number]
        return old in words and new in self.alternatives(number, words.index(old))

    def exclude(self, item: str, replacement: str = "") -> str:
        """Bar a word or a character. Returns a remark if that could not be done as asked."""
        self.barred.add(item)
        remark = ""
        for number, words in list(self.sets.items()):
            if not any(item in (word, *word) for word in words):
                continue
            if number in self.locked:
                remark = msg("Set {number} is locked, so {item} stays.", number=number, item=item)
            elif not replacement:
                self._mend(number, {item})
            elif self._can_swap(number, item, replacement):
                words[words.index(item)] = replacement
            else:
                self._mend(number, {item})
                remark = msg(
                    "{replacement} does not fit set {number}, so another took the place of {item}.",
                    replacement=replacement,
                    number=number,
                    item=item,
                )
        return remark

    def lock(self, number: int, words: list[str]) -> None:
        """Put an approved set in its place. Any set that clashes with it is mended."""
        if len(words) != self.size:
            raise InputError(
                msg(
                    "The locked set {number} has {words} words, and this design has {conditions} "
                    "conditions. Unlock it.",
                    number=number,
                    words=len(words),
                    conditions=self.size,
                )
            )
        is_new = self.sets.get(number) != words
        self.sets[number] = list(words)
        self.locked.add(number)
        if is_new:
            units = {unit for word in words for unit in self._units(word)}
            for unlocked in sorted(self.sets.keys() - self.locked):
                self._mend(unlocked, units)

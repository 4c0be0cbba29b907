"""Matching words into sets, and mending a set when one of its words has to go."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.study.design import Design

_NEAREST_PARTNERS = 8


def _in_tolerances(words: pd.DataFrame, design: Design) -> Floats:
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


def _has_any(form: str, items: set[str]) -> bool:
    """Whether the word, or one of its characters, is among them."""
    return form in items or not items.isdisjoint(form)


class Matcher:
    """`sets` holds a word for each condition, by the set's number. No change moves another set.

    A condition is known by its place in `groups`, which is also its word's place in a set.
    """

    def __init__(self, groups: Sequence[pd.DataFrame], design: Design, attempt: int = 0) -> None:
        self.design = design
        rng = np.random.default_rng([design.seed, attempt])
        words = pd.concat([group.iloc[rng.permutation(len(group))] for group in groups])
        sizes = [len(group) for group in groups]
        self.forms: list[str] = words["form"].tolist()
        self.rows = {form: row for row, form in enumerate(self.forms)}
        self.conditions = np.repeat(np.arange(len(groups)), sizes)
        self.values = _in_tolerances(words, design)
        order = np.argsort(self.values[:, 0], kind="stable")
        self._sorted_rows = [
            order[self.conditions[order] == condition] for condition in range(len(groups))
        ]
        self._search_keys = [self.values[rows, 0] for rows in self._sorted_rows]
        self._scarcest_first: list[int] = np.argsort(sizes, kind="stable").tolist()
        self._is_thrifty = attempt > 1
        self.sets: dict[int, list[str]] = {}
        self.locked: set[int] = set()
        self.barred: set[str] = set()
        """Words, and characters."""

    def _units(self, form: str) -> set[str]:
        """What a word takes from all the others."""
        return {form} if self.design.repeat_characters else {form, *form}

    def _taken(self) -> set[str]:
        return {
            unit for forms in self.sets.values() for form in forms for unit in self._units(form)
        }

    def _is_free(self, form: str, taken: set[str]) -> bool:
        return not _has_any(form, self.barred) and taken.isdisjoint(self._units(form))

    def _partners(self, condition: int, others: Sequence[str], taken: set[str]) -> Iterator[str]:
        """The free words of one condition that fit the others, the nearest first."""
        known = [self.rows[form] for form in others if form in self.rows]
        if not known:
            return
        low = self.values[known].min(axis=0)
        high = self.values[known].max(axis=0)
        reach = [high[0] - 1, np.nextafter(low[0] + 1, np.inf)]
        start, end = self._search_keys[condition].searchsorted(reach)
        rows = self._sorted_rows[condition][start:end]
        spread: Floats = np.maximum(self.values[rows], high) - np.minimum(self.values[rows], low)
        fits = (spread <= 1).all(axis=1)
        distances = np.square(spread[fits]).sum(axis=1)
        for row in rows[fits][np.argsort(distances, kind="stable")]:
            if self._is_free(self.forms[row], taken):
                yield self.forms[row]

    def _set_around(self, anchor: str, taken: set[str], spared: set[str]) -> list[str] | None:
        """A word of the scarcest condition with its partners, which avoid `spared` if they can."""
        scarcest, *other_conditions = self._scarcest_first
        chosen = {scarcest: anchor}
        in_this_set = self._units(anchor)
        for condition in other_conditions:
            fitting = self._partners(condition, list(chosen.values()), taken)
            free = (form for form in fitting if in_this_set.isdisjoint(self._units(form)))
            nearest = list(islice(free, _NEAREST_PARTNERS))
            if not nearest:
                return None
            sparing = [form for form in nearest if spared.isdisjoint(form)]
            chosen[condition] = (sparing or nearest)[0]
            in_this_set |= self._units(chosen[condition])
        return [chosen[condition] for condition in sorted(chosen)]

    def fill(self, numbers: Sequence[int]) -> None:
        """Take the scarcest condition's words in random order, each with its nearest partners."""
        taken = self._taken()
        unfilled = deque(numbers)
        rows = np.flatnonzero(self.conditions == self._scarcest_first[0]).tolist()
        anchors = [self.forms[row] for row in rows]
        uses = Counter(unit for anchor in anchors for unit in self._units(anchor))
        # Where that condition is scarce, partners leave its characters to it.
        spared = set(uses) if len(anchors) < 10 * self.design.sets else set()
        if self._is_thrifty:  # First the words that block fewest others.
            anchors.sort(key=lambda anchor: sum(uses[character] for character in anchor))
        for anchor in anchors:
            if not unfilled:
                break
            if not self._is_free(anchor, taken):
                continue
            if forms := self._set_around(anchor, taken, spared):
                self.sets[unfilled.popleft()] = forms
                taken.update(*map(self._units, forms))

    def alternatives(self, number: int, condition: int) -> Iterator[str]:
        """The words that could stand in one place of a set, with all else as it is."""
        others = list(self.sets[number])
        leaving = others.pop(condition)
        taken = self._taken() - self._units(leaving)
        return self._partners(condition, others, taken | {leaving})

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
        if len(words) != len(self._sorted_rows):
            raise InputError(
                msg(
                    "The locked set {number} has {words} words, and this design has {conditions} "
                    "conditions. Unlock it.",
                    number=number,
                    words=len(words),
                    conditions=len(self._sorted_rows),
                )
            )
        is_new = self.sets.get(number) != words
        self.sets[number] = list(words)
        self.locked.add(number)
        if is_new:
            units = {unit for word in words for unit in self._units(word)}
            for unlocked in sorted(self.sets.keys() - self.locked):
                self._mend(unlocked, units)

    def is_matched(self, words: Sequence[str]) -> bool:
        if any(word not in self.rows for word in words):
            return False
        rows = [self.rows[word] for word in words]
        if self.conditions[rows].tolist() != list(range(len(words))):
            return False
        return bool((np.ptp(self.values[rows], axis=0) <= 1).all())

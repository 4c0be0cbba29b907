"""Matching words into sets, and mending a set when one of its words has to go."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.study.design import Design


class Matcher:
    """`sets` holds a word for each condition, by the set's number. No change moves another set."""

    def __init__(self, groups: Sequence[pd.DataFrame], design: Design, attempt: int = 0) -> None:
        self.design, rng = design, np.random.default_rng([design.seed, attempt])
        words = pd.concat([group.iloc[rng.permutation(len(group))] for group in groups])
        columns = [
            words[name] / (limit + 1e-9)
            if is_numeric_dtype(words[name])
            else 2 * words[name].factorize()[0]
            for name, limit in design.tolerances.items()
        ]
        # In tolerances, so that a set is matched when it spans at most 1 in every column.
        values = np.column_stack([*columns, np.zeros(len(words))]).astype(float)
        self.forms: list[str] = words["form"].tolist()
        self.rows = {form: row for row, form in enumerate(self.forms)}
        self.group = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        # Each group is searched by the column that narrows it down most.
        self.values = values[:, np.argsort(-values.std(axis=0))] if len(words) else values
        order = np.argsort(self.values[:, 0], kind="stable")
        self._sorted = [order[self.group[order] == at] for at in range(len(groups))]
        self._keys = [self.values[rows, 0] for rows in self._sorted]
        self._scarcest = np.argsort(list(map(len, groups)), kind="stable").tolist()
        self._is_thrifty = attempt > 1
        self.sets: dict[int, list[str]] = {}
        self.locked: set[int] = set()
        self.barred: set[str] = set()
        """Words, and characters."""

    def _units(self, form: str) -> set[str]:
        """What a word takes from all the others."""
        return {form} if self.design.repeat_characters else {form, *form}

    def _taken(self) -> set[str]:
        return {unit for words in self.sets.values() for w in words for unit in self._units(w)}

    def _is_free(self, form: str, taken: set[str]) -> bool:
        return self.barred.isdisjoint([form, *form]) and taken.isdisjoint(self._units(form))

    def _partners(self, at: int, others: Sequence[str], taken: set[str]) -> Iterator[str]:
        """The free words of one condition that fit the others, the nearest first."""
        if not (known := [self.rows[form] for form in others if form in self.rows]):
            return
        low, high = self.values[known].min(axis=0), self.values[known].max(axis=0)
        start, end = self._keys[at].searchsorted([high[0] - 1, np.nextafter(low[0] + 1, np.inf)])
        rows = self._sorted[at][start:end]
        spread: Floats = np.maximum(self.values[rows], high) - np.minimum(self.values[rows], low)
        fits = (spread <= 1).all(axis=1)
        for row in rows[fits][np.argsort(np.square(spread[fits]).sum(axis=1), kind="stable")]:
            if self._is_free(self.forms[row], taken):
                yield self.forms[row]

    def fill(self, numbers: Sequence[int]) -> None:
        """Take the scarcest condition's words in random order, each with its nearest partners."""
        (anchor, *others), taken, wanted = self._scarcest, self._taken(), list(numbers)[::-1]
        rows = np.flatnonzero(self.group == anchor).tolist()
        uses = Counter(unit for row in rows for unit in self._units(self.forms[row]))
        # Where that condition is scarce, partners leave its characters to it.
        spared = set(uses) if len(rows) < 10 * self.design.sets else set()
        if self._is_thrifty:  # First the words that block fewest others.
            rows.sort(key=lambda row: sum(map(uses.__getitem__, self.forms[row])))
        for row in rows:
            if not wanted:
                break
            if not self._is_free(self.forms[row], taken):
                continue
            chosen = {anchor: self.forms[row]}
            own = self._units(chosen[anchor])
            for at in others:
                fitting = self._partners(at, list(chosen.values()), taken)
                free = list(islice((w for w in fitting if own.isdisjoint(self._units(w))), 8))
                if not (partner := min(free, key=lambda w: not spared.isdisjoint(w), default="")):
                    break
                chosen[at], own = partner, own | self._units(partner)
            else:
                self.sets[wanted.pop()] = [chosen[at] for at in sorted(chosen)]
                taken |= own

    def alternatives(self, number: int, at: int) -> Iterator[str]:
        """The words that could stand in one place of a set, with all else as it is."""
        *others, word = *self.sets[number][:at], *self.sets[number][at + 1 :], self.sets[number][at]
        return self._partners(at, others, self._taken() - self._units(word) | {word})

    def _mend(self, number: int, leaving: set[str]) -> None:
        """Replace the words that have any of these, or else their whole set."""
        for at, word in enumerate(self.sets[number]):
            if not leaving.isdisjoint([word, *word]):
                found = (w for w in self.alternatives(number, at) if leaving.isdisjoint([w, *w]))
                if not (partner := next(found, "")):
                    del self.sets[number]
                    return self.fill([number])
                self.sets[number][at] = partner
        return None

    def exclude(self, item: str, replacement: str = "") -> str:
        """Says so if it could not be done as asked."""
        self.barred.add(item)
        remark = ""
        for number, words in list(self.sets.items()):
            if not any(item in (word, *word) for word in words):
                continue
            if number in self.locked:
                remark = msg("Set {number} is locked, so {item} stays.", number=number, item=item)
            elif (
                item in words
                and replacement
                and replacement in self.alternatives(number, words.index(item))
            ):
                words[words.index(item)] = replacement
            else:
                self._mend(number, {item})
                remark = msg(
                    "{replacement} does not fit set {number}, so another took the place of {item}.",
                    replacement=replacement,
                    number=number,
                    item=item,
                ) * bool(replacement)
        return remark

    def lock(self, number: int, words: list[str]) -> None:
        """Put an approved set in its place. Any set that clashes with it is mended."""
        if len(words) != len(self._sorted):
            raise InputError(
                msg(
                    "The locked set {number} has {count} words, and this design has {count2} "
                    "conditions. Unlock it.",
                    number=number,
                    count=len(words),
                    count2=len(self._sorted),
                )
            )
        is_new, units = self.sets.get(number) != words, set().union(*map(self._units, words))
        self.sets[number] = list(words)
        self.locked.add(number)
        for other in sorted(self.sets.keys() - self.locked) if is_new else ():
            self._mend(other, units)

    def is_matched(self, words: Sequence[str]) -> bool:
        rows = [self.rows.get(word, -1) for word in words]
        if min(rows) < 0 or self.group[rows].tolist() != list(range(len(words))):
            return False
        return bool((np.ptp(self.values[rows], axis=0) <= 1).all())

"""Sets with a different word for each condition, such as a transparent and an opaque one."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.metrics import Floats
from sentrep_core.study.conditions import Conditions
from sentrep_core.study.design import Design
from sentrep_core.study.matching import Matcher, as_numbers, in_tolerances, profiles

_NEAREST_PARTNERS = 8
_ANCHORS_COMPARED = 8


def _within_levels(words: pd.DataFrame, levels: np.ndarray, design: Design) -> Floats:
    """Each crossed number, less its level's mean. So "high" is as high in every condition."""
    columns: list[Floats] = [np.zeros((len(words), 0))]
    for index, factor in enumerate(design.crossed):
        values = words[factor.column]
        if len(design.crossed) > 1 and is_numeric_dtype(values):
            columns.append(as_numbers(values - values.groupby(levels[:, index]).transform("mean")))
    return np.hstack(columns)


def _shuffled(
    words: pd.DataFrame, levels: Sequence[str], design: Design, rng: np.random.Generator
) -> pd.DataFrame:
    """The most opaque words tend to come first, so that a short list has a clear contrast."""
    order = rng.random(len(words))
    for factor, level in zip(design.crossed, levels, strict=True):
        if factor.is_transparency and level == "opaque":
            order += words[factor.column].rank(pct=True).to_numpy()
    return words.iloc[np.argsort(order, kind="stable")]


class ItemMatcher(Matcher):
    """A condition is known by its place in `groups`, which is also its word's place in a set.

    Of the partners within the tolerances, a word takes the one that best evens out the columns
    in `evened` over all the sets so far.
    """

    def __init__(
        self, groups: Conditions, design: Design, evened: Sequence[str], attempt: int = 0
    ) -> None:
        super().__init__(design, len(groups))
        rng = np.random.default_rng([design.seed, attempt])
        shuffled = [_shuffled(group, levels, design, rng) for levels, group in groups.items()]
        words = pd.concat(shuffled, ignore_index=True)
        sizes = [len(group) for group in shuffled]
        self.forms: list[str] = words["form"].tolist()
        self.rows = {form: row for row, form in enumerate(self.forms)}
        self.conditions = np.repeat(np.arange(len(groups)), sizes)
        self.values = in_tolerances(words, design)
        of_rows = np.array(list(groups))[self.conditions]
        self.profiles = np.hstack([profiles(words, evened), _within_levels(words, of_rows, design)])
        order = np.argsort(self.values[:, 0], kind="stable")
        self._sorted_rows = [
            order[self.conditions[order] == condition] for condition in range(len(groups))
        ]
        self._search_keys = [self.values[rows, 0] for rows in self._sorted_rows]
        self._scarcest_first: list[int] = np.argsort(sizes, kind="stable").tolist()
        self._is_thrifty = attempt > 1

    def _profile(self, forms: Sequence[str]) -> Floats:
        """[words, columns]. A word that was locked from outside the pool counts as average."""
        blank = np.zeros(self.profiles.shape[1])
        return np.array([self.profiles[self.rows[f]] if f in self.rows else blank for f in forms])

    def _partners(
        self, condition: int, others: Sequence[str], taken: set[str], ideal: Floats
    ) -> Iterator[str]:
        """The free words of one condition that fit the others, the nearest to `ideal` first."""
        known = [self.rows[form] for form in others if form in self.rows]
        if not known:
            return
        low = self.values[known].min(axis=0)
        high = self.values[known].max(axis=0)
        reach = [high[0] - 1, np.nextafter(low[0] + 1, np.inf)]
        start, end = self._search_keys[condition].searchsorted(reach)
        rows = self._sorted_rows[condition][start:end]
        spread: Floats = np.maximum(self.values[rows], high) - np.minimum(self.values[rows], low)
        rows = rows[(spread <= 1).all(axis=1)]
        distances = np.square(self.profiles[rows] - ideal).sum(axis=1)
        for row in rows[np.argsort(distances, kind="stable")]:
            if self._is_free(self.forms[row], taken):
                yield self.forms[row]

    def _set_around(
        self, anchor: str, taken: set[str], spared: set[str], totals: Floats
    ) -> list[str] | None:
        """A word of the scarcest condition with its partners, which avoid `spared` if they can."""
        scarcest, *other_conditions = self._scarcest_first
        chosen = {scarcest: anchor}
        in_this_set = self._units(anchor)
        goal = totals[scarcest] + self.profiles[self.rows[anchor]]
        for condition in other_conditions:
            ideal = goal - totals[condition]
            fitting = self._partners(condition, list(chosen.values()), taken, ideal)
            free = (form for form in fitting if in_this_set.isdisjoint(self._units(form)))
            nearest = list(islice(free, _NEAREST_PARTNERS))
            if not nearest:
                return None
            sparing = [form for form in nearest if spared.isdisjoint(form)]
            chosen[condition] = (sparing or nearest)[0]
            in_this_set |= self._units(chosen[condition])
        return [chosen[condition] for condition in sorted(chosen)]

    def fill(self, numbers: Sequence[int]) -> None:
        """Take the scarcest condition's words in random order, each with its partners."""
        taken = self._taken()
        unfilled = deque(numbers)
        totals = np.zeros((self.size, self.profiles.shape[1]))
        for drawn in self.sets.values():
            totals += self._profile(drawn)
        rows = np.flatnonzero(self.conditions == self._scarcest_first[0]).tolist()
        anchors = [self.forms[row] for row in rows]
        uses = Counter(unit for anchor in anchors for unit in self._units(anchor))
        # Where that condition is scarce, partners leave its characters to it.
        spared = set(uses) if len(anchors) < 4 * self.design.sets else set()
        if self._is_thrifty:  # First the words that block fewest others.
            anchors.sort(key=lambda anchor: sum(uses[character] for character in anchor))
        waiting = deque(anchors)
        # With more conditions, several are scarce, and partners alone cannot keep the balance.
        compared = 1 if self.size == 2 or self._is_thrifty else _ANCHORS_COMPARED
        while waiting and unfilled:
            options: list[list[str]] = []
            while waiting and len(options) < compared:
                anchor = waiting.popleft()
                is_free = self._is_free(anchor, taken)
                if is_free and (forms := self._set_around(anchor, taken, spared, totals)):
                    options.append(forms)
            if not options:
                break
            imbalances = [(totals + self._profile(forms)).var(axis=0).sum() for forms in options]
            best = options.pop(int(np.argmin(imbalances)))
            waiting.extend(forms[self._scarcest_first[0]] for forms in options)
            self.sets[unfilled.popleft()] = best
            taken.update(*map(self._units, best))
            totals += self._profile(best)

    def alternatives(self, number: int, condition: int) -> Iterator[str]:
        """Those most like the present word come first, since they disturb the balance least."""
        others = list(self.sets[number])
        leaving = others.pop(condition)
        taken = self._taken() - self._units(leaving)
        return self._partners(condition, others, taken | {leaving}, self._profile([leaving])[0])

    def is_matched(self, words: Sequence[str]) -> bool:
        if any(word not in self.rows for word in words):
            return False
        rows = [self.rows[word] for word in words]
        if self.conditions[rows].tolist() != list(range(len(words))):
            return False
        return bool((np.ptp(self.values[rows], axis=0) <= 1).all())

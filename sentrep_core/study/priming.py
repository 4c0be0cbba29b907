"""Sets of four matched primes and their target."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.metrics import Floats
from sentrep_core.study.conditions import Conditions
from sentrep_core.study.design import PRIME_CONDITIONS, Design
from sentrep_core.study.labels import associates
from sentrep_core.study.matching import Matcher, in_tolerances, profiles
from sentrep_core.study.relations import PLAIN_RATING, Relations, Vectors

TARGET = len(PRIME_CONDITIONS)
"""Its place in a set, after the primes."""
_UNRELATED = TARGET - 1
_TARGETS_COMPARED = 8
_TARGETS_WEIGHT = 0.25
"""Of evening out the levels' targets, beside evening out the primes."""
_THRIFT = 0.01
"""What it costs, beside the imbalance, to take a character that another target could use."""


class _Option(NamedTuple):
    """A target with its three related primes."""

    cost: float
    target: int
    primes: list[int]


def shared_position(words: Sequence[str]) -> int:
    """Of the character that a set's target shares with its first prime."""
    return 0 if words[0][0] == words[TARGET][0] else 1


class PrimeMatcher(Matcher):
    """The sets are divided in order among the conditions of `targets`."""

    def __init__(
        self,
        words: pd.DataFrame,
        targets: Conditions,
        design: Design,
        evened: Sequence[str],
        vectors: Vectors,
        attempt: int = 0,
    ) -> None:
        super().__init__(design, TARGET + 1)
        self.relations = Relations(words, vectors)
        self.forms = self.relations.forms
        self.rows = self.relations.rows
        self.values = in_tolerances(words, design)
        self.profiles = profiles(words, evened)
        self._must_be_plain = not any(factor.is_transparency for factor in design.crossed)
        self._thrift = 0.0 if design.repeat_characters else _THRIFT * 4**attempt
        rng = np.random.default_rng([design.seed, attempt])
        self._targets: list[list[int]] = []
        for group in targets.values():
            rows = [self.rows[form] for form in group["form"].tolist() if form in associates()]
            usable = [row for row in rows if self._positions(row)]
            self._targets.append(rng.permutation(usable).astype(int).tolist())
        self._levels = {row: level for level, rows in enumerate(self._targets) for row in rows}

    def _positions(self, target: int) -> list[int]:
        """Of the characters that its primes could share."""
        morphemes = (self.relations.morpheme(target, position) for position in (0, 1))
        return [
            morpheme.position
            for morpheme in morphemes
            if morpheme and (morpheme.rating >= PLAIN_RATING or not self._must_be_plain)
        ]

    def _related(self, target: int, position: int) -> list[list[int]]:
        """The candidates of the first three conditions."""
        return [
            self.relations.same_morpheme(target, position),
            self.relations.same_character(target, position),
            self.relations.semantic(target),
        ]

    def candidates(self) -> list[int]:
        """How many words could be a prime in each condition."""
        found: list[set[int]] = [set(), set(), set()]
        for target in self._levels:
            for position in self._positions(target):
                for rows, more in zip(found, self._related(target, position), strict=True):
                    rows.update(more)
        return [*map(len, found), len(self.forms)]

    def _are_apart(self, primes: Sequence[int], target: int) -> bool:
        """They share no character but the target's."""
        own = [c for row in primes for c in self.forms[row] if c not in self.forms[target]]
        return len(set(own)) == len(own)

    def _options_of(self, target: int) -> np.ndarray:
        """[options, 3]: every three related primes that are matched."""
        related = (self._related(target, position) for position in self._positions(target))
        rows = np.array([three for lists in related for three in product(*lists)], int)
        rows = rows.reshape(-1, _UNRELATED)
        rows = rows[(np.ptp(self.values[rows], axis=1) <= 1).all(axis=1)]
        are_apart = [self._are_apart(three, target) for three in rows.tolist()]
        options: np.ndarray = rows[np.array(are_apart, bool)]
        return options

    @cached_property
    def _options(self) -> dict[int, np.ndarray]:
        return {target: self._options_of(target) for target in self._levels}

    @cached_property
    def _blocking(self) -> Floats:
        """For each word, how many targets have a use for its characters."""
        uses: Counter[str] = Counter()
        for target, rows in self._options.items():
            if len(rows):
                uses.update({c for row in (target, *np.unique(rows)) for c in self.forms[row]})
        return np.array([sum(uses[c] for c in form) for form in self.forms], float)

    def _best_option(self, target: int, taken: set[str], totals: Floats) -> _Option | None:
        """The free related primes that leave the conditions' `totals` most alike."""
        rows = self._options[target]
        if not len(rows) or not self._is_free(self.forms[target], taken):
            return None
        used = [row for row in np.unique(rows) if not self._is_free(self.forms[row], taken)]
        rows = rows[~np.isin(rows, used).any(axis=1)]
        if not len(rows):
            return None
        costs = (totals + self.profiles[rows]).var(axis=1).sum(axis=1)
        costs += self._thrift * (self._blocking[rows].sum(axis=1) + self._blocking[target])
        return _Option(costs.min(), target, rows[costs.argmin()].tolist())

    def _fitting(
        self, rows: np.ndarray, others: list[int], target: int, taken: set[str], ideal: Floats
    ) -> Iterator[int]:
        """Those that are free and fit the other primes, the nearest to `ideal` first."""
        low = np.minimum(self.values[rows], self.values[others].min(axis=0))
        high = np.maximum(self.values[rows], self.values[others].max(axis=0))
        rows = rows[(high - low <= 1).all(axis=1)]
        distances = np.square(self.profiles[rows] - ideal).sum(axis=1)
        for row in rows[np.argsort(distances, kind="stable")].tolist():
            if self._is_free(self.forms[row], taken) and self._are_apart([*others, row], target):
                yield row

    def _unrelated(
        self, others: list[int], target: int, taken: set[str], ideal: Floats
    ) -> Iterator[int]:
        fitting = self._fitting(self.relations.distant(target), others, target, taken, ideal)
        return (row for row in fitting if self.relations.is_unrelated(row, target))

    def _totals(self, level: int) -> Floats:
        """[places, columns]: the sum of the profiles of this level's sets."""
        totals = np.zeros((self.size, self.profiles.shape[1]))
        for words in self.sets.values():
            rows = self._rows_of(words)
            if rows and self._levels[rows[TARGET]] == level:
                totals += self.profiles[rows]
        return totals

    def _related_sets(
        self, level: int, count: int, taken: set[str], like: Floats | None
    ) -> list[_Option]:
        """Of the next few targets, each time the one that keeps the balance best.

        The targets' mean profile is to be `like` that. It adds their words to `taken`.
        """
        totals = self._totals(level)[:_UNRELATED]
        excess = np.zeros(self.profiles.shape[1])
        waiting = deque(self._targets[level])
        chosen: list[_Option] = []

        def cost(option: _Option) -> float:
            if like is None:
                return option.cost
            gap = excess + self.profiles[option.target] - like
            return option.cost + _TARGETS_WEIGHT * float(np.square(gap).sum())

        while waiting and len(chosen) < count:
            options: list[_Option] = []
            while waiting and len(options) < _TARGETS_COMPARED:
                if option := self._best_option(waiting.popleft(), taken, totals):
                    options.append(option)
            if not options:
                break
            best, *passed_over = sorted(options, key=cost)
            waiting.extend(option.target for option in passed_over)
            chosen.append(best)
            totals += self.profiles[best.primes]
            if like is not None:
                excess += self.profiles[best.target] - like
            taken.update(*(self._units(self.forms[row]) for row in (best.target, *best.primes)))
        return chosen

    def _complete(
        self, level: int, options: Sequence[_Option], numbers: Sequence[int], taken: set[str]
    ) -> None:
        """Give each its unrelated prime and a number."""
        totals = self._totals(level)
        unfilled = deque(numbers)
        for option in options:
            goal = (totals[:_UNRELATED] + self.profiles[option.primes]).mean(axis=0)
            found = self._unrelated(option.primes, option.target, taken, goal - totals[_UNRELATED])
            unrelated = next(found, None)
            if unrelated is not None:
                rows = [*option.primes, unrelated, option.target]
                self.sets[unfilled.popleft()] = [self.forms[row] for row in rows]
                taken.update(self._units(self.forms[unrelated]))
                totals += self.profiles[rows]

    def fill(self, numbers: Sequence[int]) -> None:
        """The scarcest words first: that level's, and the related primes before the unrelated."""
        count = len(self._targets)
        by_level: list[list[int]] = [[] for _ in range(count)]
        for number in numbers:
            by_level[min((number - 1) * count // self.design.sets, count - 1)].append(number)
        taken = self._taken()
        options = {}
        like = None
        for level in sorted(range(count), key=lambda level: len(self._targets[level])):
            options[level] = self._related_sets(level, len(by_level[level]), taken, like)
            if like is None and options[level]:
                like = self.profiles[[option.target for option in options[level]]].mean(axis=0)
        for level, chosen in options.items():
            self._complete(level, chosen, by_level[level], taken)

    def _rows_of(self, words: Sequence[str]) -> list[int] | None:
        """None unless all are in the pool, and the target can be one at the shared character."""
        if len(words) != self.size or any(word not in self.rows for word in words):
            return None
        rows = [self.rows[word] for word in words]
        target = rows[TARGET]
        is_target = target in self._levels and shared_position(words) in self._positions(target)
        return rows if is_target else None

    def alternatives(self, number: int, condition: int) -> Iterator[str]:
        """A target has none, since its primes go with it."""
        words = self.sets[number]
        rows = self._rows_of(words)
        if rows is None or condition == TARGET:
            return iter(())
        *others, target = rows
        ideal = self.profiles[others.pop(condition)]
        taken = self._taken().difference(*map(self._units, words)) | set(words)
        if condition == _UNRELATED:
            found = self._unrelated(others, target, taken, ideal)
        else:
            related = np.array(self._related(target, shared_position(words))[condition], int)
            found = self._fitting(related, others, target, taken, ideal)
        return (self.forms[row] for row in found)

    def is_matched(self, words: Sequence[str]) -> bool:
        rows = self._rows_of(words)
        if rows is None:
            return False
        *primes, target = rows
        related = self._related(target, shared_position(words))
        return (
            all(row in allowed for row, allowed in zip(primes, related, strict=False))
            and self.relations.is_unrelated(primes[_UNRELATED], target)
            and bool((np.ptp(self.values[primes], axis=0) <= 1).all())
        )

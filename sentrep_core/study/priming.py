"""Sets of four matched primes and their target."""

from collections import deque
from collections.abc import Iterator, Sequence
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


class _Option(NamedTuple):
    """A target with its three related primes."""

    imbalance: float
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

    def _best_option(self, target: int, taken: set[str], totals: Floats) -> _Option | None:
        """The related primes that leave the conditions' `totals` most alike."""
        if not self._is_free(self.forms[target], taken):
            return None
        triples: list[tuple[int, ...]] = []
        for position in self._positions(target):
            free = [
                [row for row in rows if self._is_free(self.forms[row], taken)]
                for rows in self._related(target, position)
            ]
            triples += product(*free)
        if not triples:
            return None
        rows = np.array(triples)
        rows = rows[(np.ptp(self.values[rows], axis=1) <= 1).all(axis=1)]
        imbalances = (totals[:_UNRELATED] + self.profiles[rows]).var(axis=1).sum(axis=1)
        for index in np.argsort(imbalances, kind="stable"):
            if self._are_apart(rows[index], target):
                return _Option(imbalances[index], target, rows[index].tolist())
        return None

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

    def _drawn(self, level: int) -> Floats:
        """[sets, places, columns]: the profiles of this level's sets."""
        known = [forms for forms in self.sets.values() if all(f in self.rows for f in forms)]
        rows = [[self.rows[form] for form in forms] for forms in known]
        own = [places for places in rows if self._levels.get(places[TARGET]) == level]
        return self.profiles[np.array(own, int).reshape(-1, self.size)]

    def _next_set(self, level: int, scarcest: int, waiting: deque[int]) -> list[str] | None:
        """Of the next few targets, the one that keeps the balance best. The others wait again."""
        taken = self._taken()
        drawn = self._drawn(level)
        totals = drawn.sum(axis=0)
        model = self._drawn(scarcest)[:, TARGET]

        def cost(option: _Option) -> float:
            """The other levels' targets are to be like those of the scarcest."""
            if level == scarcest or not len(model):
                return option.imbalance
            total = totals[TARGET] + self.profiles[option.target]
            gap = total - (len(drawn) + 1) * model.mean(axis=0)
            return option.imbalance + float(np.square(gap).sum()) / 4

        while waiting:
            options: list[_Option] = []
            while waiting and len(options) < _TARGETS_COMPARED:
                if option := self._best_option(waiting.popleft(), taken, totals):
                    options.append(option)
            if not options:
                break
            best, *passed_over = sorted(options, key=cost)
            waiting.extend(option.target for option in passed_over)
            goal = (totals[:_UNRELATED] + self.profiles[best.primes]).mean(axis=0)
            for row in self._unrelated(best.primes, best.target, taken, goal - totals[_UNRELATED]):
                return [self.forms[place] for place in (*best.primes, row, best.target)]
        return None

    def fill(self, numbers: Sequence[int]) -> None:
        count = len(self._targets)
        scarcest_first = sorted(range(count), key=lambda level: len(self._targets[level]))
        for level in scarcest_first:
            waiting = deque(self._targets[level])
            for number in numbers:
                if min((number - 1) * count // self.design.sets, count - 1) != level:
                    continue
                if forms := self._next_set(level, scarcest_first[0], waiting):
                    self.sets[number] = forms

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

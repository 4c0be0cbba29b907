"""A design set against a pool: the candidates of each condition, and what is to be evened out."""

from dataclasses import dataclass

import pandas as pd

from sentrep_core.study.between_items import ItemMatcher
from sentrep_core.study.conditions import Conditions, conditions, with_bounds
from sentrep_core.study.design import Design
from sentrep_core.study.matching import Matcher
from sentrep_core.study.opposition import opposed_columns, opposition_note
from sentrep_core.study.pool import Pool
from sentrep_core.study.priming import PrimeMatcher
from sentrep_core.study.relations import Vectors

_ATTEMPTS = 4


@dataclass(frozen=True, eq=False)
class Plan:
    design: Design
    """With its bounds, and without the tolerances that were dropped."""
    eligible: pd.DataFrame
    groups: Conditions
    """In a priming design, these are the targets' conditions."""
    evened: list[str]
    vectors: Vectors
    filtered: list[str]
    notes: list[str]

    def matcher(self, attempt: int = 0) -> Matcher:
        if self.design.is_priming:
            return PrimeMatcher(
                self.eligible, self.groups, self.design, self.evened, self.vectors, attempt
            )
        return ItemMatcher(self.groups, self.design, self.evened, attempt)

    def first_draw(self) -> Matcher:
        """Before any vetting. Another random order is tried only where it may be enough."""
        wanted = self.design.sets
        matchers = []
        for attempt in range(_ATTEMPTS):
            matcher = self.matcher(attempt)
            matcher.fill(range(1, wanted + 1))
            matchers.append(matcher)
            is_nearly_full = 0.8 * wanted <= len(matcher.sets) < wanted
            if not is_nearly_full:
                break
        return max(matchers, key=lambda matcher: len(matcher.sets))


def plan_draw(pool: Pool, design: Design, vectors: Vectors) -> Plan:
    eligible, filtered = pool.eligible(design)
    design = with_bounds(eligible, design, pool.origin_size <= len(pool.words))
    groups = conditions(eligible, design)
    to_even = [column for column in design.balanced if column not in design.varied]
    opposed = opposed_columns(groups, design, to_even)
    notes = [
        opposition_note(column, factor, design.drop_opposed)
        for column, factor in opposed.items()
        if column in design.tolerances and not design.saved
    ]
    if design.drop_opposed and not design.saved:
        kept = {name: limit for name, limit in design.tolerances.items() if name not in opposed}
        design = design.model_copy(update={"tolerances": kept})
    evened = [column for column in to_even if column not in opposed]
    return Plan(design, eligible, groups, evened, vectors, filtered, notes)

"""Which words, matched item by item, fill a design? And if too few do, why?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg
from sentrep_core.study.balance import balance_of
from sentrep_core.study.conditions import condition_name
from sentrep_core.study.design import PRIME_CONDITIONS, Design, Lock
from sentrep_core.study.extras import Extra, draw_extras
from sentrep_core.study.item_tables import Measure, Tables
from sentrep_core.study.matching import Matcher
from sentrep_core.study.plan import Plan, plan_draw
from sentrep_core.study.pool import Pool
from sentrep_core.study.priming import PrimeMatcher
from sentrep_core.study.relations import Vectors
from sentrep_core.study.scripts import TRADITIONAL, spelling
from sentrep_core.study.shortfall import sets_without_each_constraint, shortfall_warning
from sentrep_core.study.vetting import vet


@dataclass(frozen=True, eq=False)
class Stimuli:
    design: Design
    """As it was drawn: with its bounds, and without any tolerance that was dropped."""
    pool: Pool
    items: pd.DataFrame
    """`set` and `condition`, then the pool's columns, then each factor's level."""
    extras: pd.DataFrame
    """Fillers and pseudowords, which have no set."""
    practice: pd.DataFrame
    """As `extras`, for the trials before the experiment."""
    targets: pd.DataFrame
    """In a priming design, a row a set: `set`, then the pool's columns for its target."""
    places: list[str]
    """Their forms, with an empty one for each that was not found."""
    unmatched: list[int]
    """The locked or saved sets that do not meet the design."""
    candidates: dict[str, int]
    """How many words each condition could take. A name is a message where its levels are ours."""
    levels: dict[str, set[str]]
    """Of each factor, by its column. Ours are messages."""
    filtered: list[str]
    """Any note on the words that the filters took."""
    notes: list[str]
    """On what is matched, and what is not."""
    warnings: list[str]
    relaxed: pd.DataFrame
    """When sets are lacking: how many there would be without each constraint, the most first."""
    matcher: Matcher
    spellings: dict[str, str]
    """By form, for every word that could be drawn."""

    @property
    def sets(self) -> int:
        return len(self.matcher.sets)

    @property
    def everything(self) -> pd.DataFrame:
        if self.extras.empty:
            return self.items
        return pd.concat([self.items, self.extras], ignore_index=True).astype({"set": "Int64"})

    @property
    def asked_for(self) -> pd.DataFrame:
        """Pseudowords that nobody asked for by number are only in the lists."""
        if self.design.pseudowords is not None:
            return self.everything
        is_made_up = self.extras.get("condition", pd.Series()) == "pseudoword"
        return replace(self, extras=self.extras[~is_made_up]).everything

    @cached_property
    def balance(self) -> pd.DataFrame:
        return balance_of(self.items, self.design.balanced)

    def shown(self, form: str) -> str:
        """A word as participants see it."""
        return self.spellings.get(form) or spelling(form, self.design.script)

    def alternatives(self, form: str, most: int = 8) -> list[str]:
        sets = self.matcher.sets
        number = next(number for number in sets if form in sets[number])
        return list(islice(self.matcher.alternatives(number, sets[number].index(form)), most))


def _check_saved_sets(design: Design, conditions: int) -> None:
    for saved in map(Lock.parse, design.saved):
        if len(saved.forms) != conditions:
            raise InputError(
                msg(
                    "The saved design was edited or damaged: it has {conditions} conditions, and "
                    "set {number} does not have a word for each.",
                    conditions=conditions,
                    number=saved.number,
                )
            )


def _on_missing_extras(extras: Sequence[Extra]) -> list[str]:
    missing = [extra.place for extra in extras if not extra.forms]
    if not missing:
        return []
    if all(place.is_practice for place in missing):
        return [
            msg("No free word was left for {count} of the practice trials.", count=len(missing))
        ]
    kinds = [extra.place.kind for extra in extras if extra.forms and not extra.place.is_practice]
    warning = msg(
        "Only {fillers} fillers and {pseudowords} pseudowords were found. Let characters repeat, "
        "or give more words.",
        fillers=kinds.count("filler"),
        pseudowords=kinds.count("pseudoword"),
    )
    return [warning]


def _unmatched_sets(matcher: Matcher, design: Design) -> list[int]:
    """Only a set that the user chose, or that came from a file, can fail to meet the design."""
    chosen = matcher.sets.keys() if design.saved else matcher.locked & matcher.sets.keys()
    return [number for number in sorted(chosen) if not matcher.is_matched(matcher.sets[number])]


def _on_unmatched(unmatched: Sequence[int], design: Design) -> list[str]:
    if not unmatched:
        return []
    numbers = comma_list(map(str, unmatched))
    if design.saved:
        return [
            msg("The words of these sets no longer meet the design: {numbers}.", numbers=numbers)
        ]
    return [msg("These locked sets no longer meet the design: {numbers}.", numbers=numbers)]


def _on_the_region(design: Design, pool: Pool) -> list[str]:
    own_numbers = pool.words[pool.own].select_dtypes("number").columns
    if design.script not in TRADITIONAL or own_numbers.isin(design.reported).any():
        return []
    return [
        msg(
            "The frequencies are mainly the mainland's. To match on your region's, give them as "
            "norms."
        )
    ]


def _candidates(plan: Plan, matcher: Matcher) -> dict[str, int]:
    if isinstance(matcher, PrimeMatcher):
        return dict(zip(PRIME_CONDITIONS, matcher.candidates(), strict=True))
    groups = plan.groups.items()
    return {condition_name(levels, plan.design): len(words) for levels, words in groups}


def _levels_by_factor(plan: Plan) -> dict[str, set[str]]:
    return {
        factor.column: {levels[index] for levels in plan.groups}
        for index, factor in enumerate(plan.design.crossed)
    }


def build_stimuli(pool: Pool, design: Design, measure: Measure, vectors: Vectors) -> Stimuli:
    plan = plan_draw(pool, design, vectors)
    design = plan.design
    matcher = plan.first_draw()
    _check_saved_sets(design, matcher.size)
    saved_sets = [Lock.parse(text).forms for text in design.saved]
    first_sets = saved_sets or [list(forms) for forms in matcher.sets.values()]

    warnings = vet(matcher, design)
    unmatched = _unmatched_sets(matcher, design)
    warnings += _on_unmatched(unmatched, design)

    extras = []
    if first_sets:
        final = chain(*matcher.sets.values())
        known = set(pool.words["form"].tolist())
        extras = draw_extras(plan.eligible, first_sets, final, matcher.barred, design, known)
    warnings += _on_missing_extras(extras)

    candidates = _candidates(plan, matcher)
    relaxed = pd.DataFrame()
    if len(matcher.sets) < design.sets:
        relaxed = sets_without_each_constraint(pool, design, vectors)
        warnings.insert(0, shortfall_warning(len(matcher.sets), design, candidates, relaxed))

    tables = Tables(plan, pool, measure)
    if design.is_priming:
        targets = tables.targets(matcher.sets)
        items = tables.primes(matcher.sets, targets)
    else:
        targets = pd.DataFrame()
        items = tables.between_items(matcher.sets)
    return Stimuli(
        design=design,
        pool=pool,
        items=items,
        extras=tables.extras([extra for extra in extras if not extra.place.is_practice]),
        practice=tables.extras([extra for extra in extras if extra.place.is_practice]),
        targets=targets,
        places=["+".join(extra.forms) for extra in extras],
        unmatched=unmatched,
        candidates=candidates,
        levels=_levels_by_factor(plan),
        filtered=plan.filtered,
        notes=plan.notes + _on_the_region(design, pool),
        warnings=warnings,
        relaxed=relaxed,
        matcher=matcher,
        spellings=dict(plan.eligible[["form", "word"]].to_numpy().tolist()),
    )

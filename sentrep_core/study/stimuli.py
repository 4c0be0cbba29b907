"""Which words, matched item by item, fill a design? And if too few do, why?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg
from sentrep_core.study.balance import balance_of
from sentrep_core.study.conditions import Conditions, condition_name, conditions
from sentrep_core.study.design import Design, Lock
from sentrep_core.study.extras import Extra, described_pseudowords, draw_extras
from sentrep_core.study.matching import Matcher
from sentrep_core.study.pool import Pool
from sentrep_core.study.shortfall import sets_without_each_constraint, shortfall_warning
from sentrep_core.study.vetting import vet
from sentrep_core.text.script import to_script

_LEADING_COLUMNS = (
    "set",
    "condition",
    "word",
    "pinyin",
    "english",
    "percentile",
    "c1_percentile",
    "c2_percentile",
)
_ATTEMPTS = 4
Measure = Callable[[list[str]], pd.DataFrame]
"""Gives the columns of locked words that the pool lacks."""


@dataclass(frozen=True, eq=False)
class Stimuli:
    design: Design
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
    """The sets that were locked though they do not meet the design."""
    candidates: dict[str, int]
    """How many words each condition could take. A name is a message where its levels are ours."""
    levels: dict[str, set[str]]
    """Of each factor, by its column. Ours are messages."""
    filtered: list[str]
    """Any note on the words that the filters took."""
    warnings: list[str]
    relaxed: pd.DataFrame
    """When sets are lacking: how many there would be without each constraint, the most first."""
    matcher: Matcher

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

    @property
    def balance(self) -> pd.DataFrame:
        return balance_of(self.items, self.design.balanced)

    def shown(self, form: str) -> str:
        """A word as participants see it."""
        return to_script(form, self.design.script)

    def alternatives(self, form: str, most: int = 8) -> list[str]:
        sets = self.matcher.sets
        number = next(number for number in sets if form in sets[number])
        return list(islice(self.matcher.alternatives(number, sets[number].index(form)), most))


def _first_draw(groups: Sequence[pd.DataFrame], design: Design) -> Matcher:
    """Before any vetting. Another random order is tried only where it may be enough."""
    matchers = []
    for attempt in range(_ATTEMPTS):
        matcher = Matcher(groups, design, attempt)
        matcher.fill(range(1, design.sets + 1))
        matchers.append(matcher)
        is_nearly_full = 0.8 * design.sets <= len(matcher.sets) < design.sets
        if not is_nearly_full:
            break
    return max(matchers, key=lambda matcher: len(matcher.sets))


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


def _described(forms: list[str], pool: Pool, measure: Measure) -> pd.DataFrame:
    """The pool's columns for these words, in their order."""
    rows = pool.words[pool.words["form"].isin(forms)]
    if absent := sorted(set(forms) - set(rows["form"])):
        rows = pd.concat([rows, measure(absent)])
    by_form = rows.drop_duplicates("form").set_index("form", drop=False)
    return by_form.loc[forms].astype({"word": "str"}).reset_index(drop=True)


def _item_table(matcher: Matcher, groups: Conditions, pool: Pool, measure: Measure) -> pd.DataFrame:
    design = matcher.design
    numbers = []
    forms = []
    levels_of_items = []
    for number, words in sorted(matcher.sets.items()):
        for levels, form in zip(groups, words, strict=True):
            numbers.append(number)
            forms.append(form)
            levels_of_items.append(levels)
    names = {levels: str(condition_name(levels, design)) for levels in groups}
    items = _described(forms, pool, measure).assign(
        set=numbers, condition=[names[levels] for levels in levels_of_items]
    )
    items = items[list(dict.fromkeys([*_LEADING_COLUMNS, *design.reported, *pool.words.columns]))]
    if design.factors:
        for index, factor in enumerate(design.crossed):
            items[f"{factor.column}_level"] = [str(levels[index]) for levels in levels_of_items]
    return items


def _extras_table(
    extras: Sequence[Extra], pool: Pool, measure: Measure
) -> tuple[pd.DataFrame, list[str]]:
    """With a warning if some were not found."""
    if not extras:
        return pd.DataFrame(), []
    found = [extra for extra in extras if extra.form]
    fillers = [extra.form for extra in found if extra.kind == "filler"]
    pseudowords = [extra.form for extra in found if extra.kind == "pseudoword"]
    filler_rows = _described(fillers, pool, measure).assign(condition="filler")
    table = pd.concat([filler_rows, described_pseudowords(pseudowords)], ignore_index=True)
    if len(found) == len(extras):
        return table, []
    warning = msg(
        "Only {fillers} fillers and {pseudowords} pseudowords were found. Let characters repeat, "
        "or give more words.",
        fillers=len(fillers),
        pseudowords=len(pseudowords),
    )
    return table, [warning]


def _unmatched_sets(matcher: Matcher, design: Design) -> list[int]:
    """Only a set that the user chose can fail to meet the design."""
    chosen = {*matcher.locked, *design.by_hand} & matcher.sets.keys()
    return [number for number in sorted(chosen) if not matcher.is_matched(matcher.sets[number])]


def _levels_by_factor(groups: Conditions, design: Design) -> dict[str, set[str]]:
    return {
        factor.column: {levels[index] for levels in groups}
        for index, factor in enumerate(design.crossed)
    }


def build_stimuli(pool: Pool, design: Design, measure: Measure) -> Stimuli:
    eligible, filtered = pool.eligible(design)
    groups = conditions(eligible, design)
    _check_saved_sets(design, len(groups))
    matcher = _first_draw(list(groups.values()), design)
    first_sets = [Lock.parse(text).forms for text in design.saved] or list(matcher.sets.values())
    before_vetting = eligible[eligible["form"].isin(list(chain(*first_sets)))]

    warnings = vet(matcher, design)
    unmatched = _unmatched_sets(matcher, design)
    if unmatched:
        numbers = comma_list(map(str, unmatched))
        warnings.append(
            msg("These locked sets no longer meet the design: {numbers}.", numbers=numbers)
        )
    items = _item_table(matcher, groups, pool, measure)

    extras = []
    if len(before_vetting) and (design.fillers or design.pseudowords):
        known = set(pool.words["form"].tolist())
        extras = draw_extras(eligible, before_vetting, items["form"], matcher.barred, design, known)
    extras_table, on_the_extras = _extras_table(extras, pool, measure)
    warnings += on_the_extras

    candidates = {condition_name(levels, design): len(words) for levels, words in groups.items()}
    relaxed = pd.DataFrame()
    if len(matcher.sets) < design.sets:
        relaxed = sets_without_each_constraint(pool, design)
        warnings.insert(0, shortfall_warning(len(matcher.sets), design, candidates, relaxed))
    return Stimuli(
        design=design,
        pool=pool,
        items=items,
        extras=extras_table,
        practice=pd.DataFrame(),
        targets=pd.DataFrame(),
        places=[extra.form for extra in extras],
        unmatched=unmatched,
        candidates=candidates,
        levels=_levels_by_factor(groups, design),
        filtered=filtered,
        warnings=warnings,
        relaxed=relaxed,
        matcher=matcher,
    )

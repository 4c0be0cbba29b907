"""Which words, matched item by item, fill a design? And if too few do, why?"""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.study.design import Design, Lock
from sentrep_core.study.extras import described_pseudowords, draw_extras
from sentrep_core.study.matching import Matcher
from sentrep_core.study.pool import Pool, condition_name, conditions
from sentrep_core.words.forms import word_form

_FIRST = "set condition word pinyin english percentile c1_percentile c2_percentile"
_TRIES = 4


@dataclass(frozen=True, eq=False)
class Stimuli:
    design: Design
    pool: Pool
    items: pd.DataFrame
    """`set` and `condition`, then the pool's columns, then each factor's level."""
    extras: pd.DataFrame
    """Fillers and pseudowords, which have no set."""
    places: list[str]
    """Their forms, with an empty one for each that was not found."""
    unmatched: list[int]
    """The sets that were locked though they do not meet the design."""
    candidates: dict[str, int]
    filtered: list[str]
    warnings: list[str]
    relaxed: pd.DataFrame
    """When sets are lacking: how many there would be without each constraint, the most first."""
    matcher: Matcher

    @property
    def sets(self) -> int:
        return len(self.matcher.sets)

    @property
    def everything(self) -> pd.DataFrame:
        both = pd.concat([self.items, self.extras], ignore_index=True)
        return both.astype({"set": "Int64"}) if len(self.extras) else self.items

    def alternatives(self, form: str, most: int = 8) -> list[str]:
        number, words = next((n, words) for n, words in self.matcher.sets.items() if form in words)
        return list(islice(self.matcher.alternatives(number, words.index(form)), most))


def _drawn(groups: Sequence[pd.DataFrame], design: Design, tries: int = _TRIES) -> Matcher:
    """Before any vetting. Another random order is tried only where it may be enough."""
    attempts = []
    for attempt in range(tries):
        attempts.append(matcher := Matcher(groups, design, attempt))
        matcher.fill(range(1, design.sets + 1))
        if not 0.8 * design.sets <= len(matcher.sets) < design.sets:
            break
    return max(attempts, key=lambda matcher: len(matcher.sets))


def _replay(matcher: Matcher, design: Design, locks: Sequence[Lock]) -> Iterator[str]:
    """The user's steps in the order made, so that one more changes only its own set.

    It pauses before each exclusion and at the end, with any remark on the last one.
    """
    saved, remark = list(map(Lock.parse, design.saved)), ""
    for done, item in enumerate([*design.excluded, ""]):
        if saved and saved[0].after == done:  # A saved design has no sets but its own.
            matcher.sets = {one.number: list(one.forms) for one in saved}
        for lock in locks:
            if min(lock.after or 0, len(design.excluded)) == done:
                matcher.lock(lock.number, lock.forms)
        yield remark
        old, _, new = item.partition("=")
        remark = matcher.exclude(word_form(old), word_form(new)) if item else ""


def _vet(matcher: Matcher, design: Design) -> list[str]:
    locks = list(map(Lock.parse, design.locked))
    start = (Lock.parse(design.saved[0]).after or 0) if design.saved else 0
    dated = [one._replace(after=max(one.after, start)) for one in locks if one.after is not None]
    if undated := [lock for lock in locks if lock.after is None]:
        # Each counts from when its set first stood so, since then it changes nothing.
        trial = deepcopy(matcher)
        history = [deepcopy(trial.sets) for _ in _replay(trial, design, dated)]
        for lock in undated:
            seen = (
                at
                for at, sets in enumerate(history)
                if at >= start and sets.get(lock.number) == lock.forms
            )
            dated.append(lock._replace(after=next(seen, start)))
    return list(filter(None, _replay(matcher, design, dated)))


def _relaxations(design: Design) -> dict[str, Design]:
    def without(**changes: object) -> Design:
        return design.model_copy(update=changes)

    looser = {
        msg("matching on {column}", column=term(column)): without(
            tolerances={c: t for c, t in design.tolerances.items() if c != column}
        )
        for column in design.tolerances
    }
    if not design.repeat_characters:
        looser[msg("the ban on repeated characters")] = without(repeat_characters=True)
    if design.excluded:
        looser[msg("your exclusions")] = without(excluded=())
    looser[msg("the filters on flags, structure, part of speech and source")] = without(
        excluded_flags=(), structures=(), parts_of_speech=(), sources=(), both_kinds=False
    )
    middles = [(f, sum(f.cuts) // 2) for f in design.crossed]
    looser[msg("the gap between the two percentiles")] = without(
        factors=tuple(
            f"{f.column}={'|'.join(f.levels)}" if f.levels else f"{f.column}:{at}:{at + 1}"
            for f, at in middles
        )
    )
    return looser


def _relaxed(pool: Pool, design: Design) -> pd.DataFrame:
    counts = {}
    for name, looser in _relaxations(design).items():
        # With room to spare, so that the constraint which binds hardest stands out.
        looser = looser.model_copy(update={"sets": design.sets + min(4 * design.sets, 200)})
        matcher = Matcher(list(conditions(pool.eligible(looser)[0], looser).values()), looser)
        matcher.barred = {word_form(item.partition("=")[0]) for item in looser.excluded}
        matcher.fill(range(looser.sets))
        counts[name] = len(matcher.sets)
    relaxed = pd.Series(counts, name="sets").sort_values(ascending=False, kind="stable")
    return relaxed.rename_axis("without").reset_index()


def _shortfall(sets: int, design: Design, candidates: dict[str, int], relaxed: pd.DataFrame) -> str:
    scarcest, (without, most) = min(candidates, key=candidates.__getitem__), relaxed.iloc[0]
    start = msg("Only {sets} of {sets2} sets could be matched.", sets=sets, sets2=design.sets)
    if candidates[scarcest] < design.sets:
        start += " " + msg(
            "The {scarcest} condition has just {candidates} candidates.",
            scarcest=term(scarcest),
            candidates=candidates[scarcest],
        )
    if most <= sets:
        return msg(
            "{start} No single constraint binds: give more words, or loosen several.",
            start=term(start),
        )
    return msg(
        "{start} What binds most is {without}: without it there are at least {most}.",
        start=term(start),
        without=term(without),
        most=most,
    )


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


def build_stimuli(
    pool: Pool, design: Design, measure: Callable[[list[str]], pd.DataFrame]
) -> Stimuli:
    """`measure` gives the columns of locked words that the pool lacks."""
    eligible, filtered = pool.eligible(design)
    groups = conditions(eligible, design)
    _check_saved_sets(design, len(groups))
    matcher = _drawn(list(groups.values()), design)
    first = [Lock.parse(text).forms for text in design.saved] or list(matcher.sets.values())
    drawn = eligible[eligible["form"].isin([form for forms in first for form in forms])]
    warnings = _vet(matcher, design)
    doubtful = sorted({*matcher.locked, *design.by_hand} & matcher.sets.keys())
    if unmatched := [n for n in doubtful if not matcher.is_matched(matcher.sets[n])]:
        warnings.append(
            msg(
                "These locked sets no longer meet the design: {unmatched}.",
                unmatched=", ".join(map(str, unmatched)),
            )
        )

    def described(forms: list[str]) -> pd.DataFrame:
        rows = pool.words[pool.words["form"].isin(forms)]
        if absent := sorted(set(forms) - set(rows["form"])):
            rows = pd.concat([rows, measure(absent)])
        return (
            rows.drop_duplicates("form")
            .set_index("form", drop=False)
            .loc[forms]
            .astype({"word": "str"})
        )

    places = [
        (n, levels, w)
        for n, ws in sorted(matcher.sets.items())
        for levels, w in zip(groups, ws, strict=True)
    ]
    forms = [form for _, _, form in places]
    items = (
        described(forms)
        .reset_index(drop=True)
        .assign(
            set=[number for number, _, _ in places],
            condition=[condition_name(levels, design) for _, levels, _ in places],
        )
    )
    ahead = list(dict.fromkeys([*_FIRST.split(), *design.reported]))
    rest = pool.words.columns.difference(ahead, sort=False)
    items = items[[*ahead, *rest]]
    for at, factor in enumerate(design.crossed if design.factors else []):
        items[f"{factor.column}_level"] = [levels[at] for _, levels, _ in places]

    extras, found = pd.DataFrame(), list[tuple[str, str]]()
    if len(drawn) and (design.fillers or design.pseudowords):
        known = set(pool.words["form"].tolist())
        found = draw_extras(eligible, drawn, forms, matcher.barred, design, known)
        real, made_up = (
            [f for of, f in found if f and of == kind] for kind in ("filler", "pseudoword")
        )
        extras = pd.concat(
            [described(real).assign(condition="filler"), described_pseudowords(made_up)],
            ignore_index=True,
        )
        if len(extras) < len(found):
            warnings.append(
                msg(
                    "Only {count} fillers and {count2} pseudowords were found. Let characters "
                    "repeat, or give more words.",
                    count=len(real),
                    count2=len(made_up),
                )
            )
    candidates = {condition_name(levels, design): len(words) for levels, words in groups.items()}
    relaxed = _relaxed(pool, design) if len(matcher.sets) < design.sets else pd.DataFrame()
    if len(relaxed):
        warnings.insert(0, _shortfall(len(matcher.sets), design, candidates, relaxed))
    return Stimuli(
        design,
        pool,
        items,
        extras,
        [form for _, form in found],
        unmatched,
        candidates,
        filtered,
        warnings,
        relaxed,
        matcher,
    )

"""Replaying a user's exclusions, swaps and locks, so that one more changes only its own set."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from sentrep_core.study.design import Design, Lock
from sentrep_core.study.matching import Matcher
from sentrep_core.words.forms import word_form


def _replay(matcher: Matcher, design: Design, locks: Sequence[Lock]) -> Iterator[str]:
    """The user's steps, in the order made.

    It pauses before each exclusion and at the end, with any remark on the last exclusion.
    """
    saved_sets = [Lock.parse(text) for text in design.saved]
    remark = ""
    for steps_done, step in enumerate([*design.excluded, ""]):
        if saved_sets and saved_sets[0].after == steps_done:
            # A saved design has no sets but its own.
            matcher.sets = {saved.number: list(saved.forms) for saved in saved_sets}
        for lock in locks:
            if min(lock.after or 0, len(design.excluded)) == steps_done:
                matcher.lock(lock.number, lock.forms)
        yield remark
        old, _, new = step.partition("=")
        remark = matcher.exclude(word_form(old), word_form(new)) if step else ""


def _dated_locks(matcher: Matcher, design: Design) -> list[Lock]:
    """A lock with no date counts from when its set first stood so, where it changes nothing."""
    first_step = 0
    if design.saved:
        first_step = Lock.parse(design.saved[0]).after or 0
    dated = []
    undated = []
    for lock in map(Lock.parse, design.locked):
        if lock.after is None:
            undated.append(lock)
        else:
            dated.append(lock._replace(after=max(lock.after, first_step)))
    if not undated:
        return dated
    rehearsal = deepcopy(matcher)
    history = [deepcopy(rehearsal.sets) for _ in _replay(rehearsal, design, dated)]
    for lock in undated:
        steps = range(first_step, len(history))
        stood_so = [step for step in steps if history[step].get(lock.number) == lock.forms]
        dated.append(lock._replace(after=min(stood_so, default=first_step)))
    return dated


def vet(matcher: Matcher, design: Design) -> list[str]:
    """Changes the matcher's sets. Returns a remark on each step that could not be done as asked."""
    locks = _dated_locks(matcher, design)
    return [remark for remark in _replay(matcher, design, locks) if remark]

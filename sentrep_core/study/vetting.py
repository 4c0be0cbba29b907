"""Replaying a user's exclusions, swaps and locks, so that one more changes only its own set."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

from sentrep_core.errors import InputError
from sentrep_core.study.design import Design, Lock
from sentrep_core.study.matching import Matcher
from sentrep_core.words.forms import word_form


class LockError(InputError):
    """A lock that cannot be applied, so that the way on is to unlock it."""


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
    try:
        locks = _dated_locks(matcher, design)
        return [remark for remark in _replay(matcher, design, locks) if remark]
    except InputError as error:
        raise LockError(error.message) from None


def locks_after_undo(design: Design, draw: Callable[[Design], Matcher]) -> list[str]:
    """The locks once the last exclusion is taken back.

    A set that was locked since stays locked, with the words that it had before that exclusion.
    """
    steps = len(design.excluded) - 1
    locks = [Lock.parse(text) for text in design.locked]
    earlier = [lock for lock in locks if lock.after is not None and lock.after <= steps]
    if len(earlier) == len(locks):
        return list(design.locked)
    with_the_step = design.model_copy(update={"locked": tuple(map(str, earlier))})
    after = draw(with_the_step).sets
    before = draw(with_the_step.model_copy(update={"excluded": design.excluded[:-1]})).sets
    old, _, new = design.excluded[-1].partition("=")
    swapped_back = {word_form(new): word_form(old)}
    restored = []
    for lock in locks:
        if lock in earlier:
            restored.append(lock)
        elif after.get(lock.number) == lock.forms:
            restored.append(Lock(lock.number, before.get(lock.number, lock.forms), steps))
        else:  # It was approved under other settings, so no replay gives its past.
            forms = [swapped_back.get(form, form) for form in lock.forms]
            restored.append(Lock(lock.number, forms, steps))
    return list(map(str, restored))

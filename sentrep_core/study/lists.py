"""The trials that each group of participants gets, in their order."""

from collections import deque
from math import ceil

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.errors import InputError
from sentrep_core.messages import msg, sentences
from sentrep_core.study.stimuli import Stimuli

WORD_KEY = "j"
PSEUDOWORD_KEY = "f"
_MASK = "##"  # As wide as one character. The full-width sign would leave gaps.
_PRACTICE_SHUFFLES = 50


def _possible_run(is_word: NDArray[np.bool_], wanted: int) -> int:
    """The wanted limit on like answers in a row, unless one answer is too rare for it."""
    rarer, commoner = sorted([int(is_word.sum()), int((~is_word).sum())])
    return max(wanted, ceil(commoner / (rarer + 1)))


def shuffled(is_word: NDArray[np.bool_], longest_run: int, rng: np.random.Generator) -> list[int]:
    """A shuffle, with each trial that makes a run too long moved to a random place where it fits.

    That leaves the next answer as hard to guess at the end of a list as at its start.
    """
    shuffle: list[int] = rng.permutation(len(is_word)).tolist()
    if not longest_run:
        return shuffle
    limit = _possible_run(is_word, longest_run)
    order: list[int] = []
    to_move: deque[int] = deque()
    run = 0
    for trial in shuffle:
        run = run + 1 if order and is_word[trial] == is_word[order[-1]] else 1
        if run > limit:
            to_move.append(trial)
        else:
            order.append(trial)
    while to_move:
        trial = to_move.popleft()
        is_unlike = is_word[order] != is_word[trial]
        # The trials with the other answer cut the list into gaps, each of which holds one run.
        gap_of_place = np.concatenate([[0], is_unlike.cumsum()])
        runs = np.bincount(gap_of_place) - 1
        places = np.flatnonzero(runs[gap_of_place] < limit)
        if len(places):
            order.insert(rng.choice(places), trial)
        else:  # There will be room once more of the others are in.
            to_move.append(trial)
    return order


def _is_word(rows: pd.DataFrame) -> NDArray[np.bool_]:
    """A user's own condition may be called pseudoword too, but its words have a set."""
    return ((rows["condition"] != "pseudoword") | rows["set"].notna()).to_numpy(bool)


def _unordered(built: Stimuli, index: int) -> pd.DataFrame:
    """A list's stimuli and all the extras. Lists are counted from 0 here."""
    items = built.items
    if built.design.is_rotated:
        conditions = len(built.candidates)
        set_index = items["set"].rank(method="dense") - 1
        condition_index = np.arange(len(items)) % conditions
        items = items[(set_index + index) % conditions == condition_index]
    return pd.concat([items, built.extras], ignore_index=True)


def _practice(built: Stimuli, before_a_word: bool, rng: np.random.Generator) -> pd.DataFrame:
    """It ends on the other answer, so that no run goes on into the experiment."""
    rows = built.practice.assign(set=np.nan)
    is_word = _is_word(rows)
    for _ in range(_PRACTICE_SHUFFLES):
        order = shuffled(is_word, built.design.longest_run, rng)
        if is_word[order[-1]] != before_a_word:
            break
    return rows.iloc[order]


def _ordered(built: Stimuli, index: int) -> pd.DataFrame:
    design = built.design
    # Where all lists have the same words, every second is the one before it backwards.
    shuffle, is_backwards = (index, 0) if design.is_rotated else divmod(index, 2)
    rng = np.random.default_rng([design.seed, shuffle])
    rows = _unordered(built, index)
    order = shuffled(_is_word(rows), design.longest_run, rng)
    rows = rows.iloc[order[::-1] if is_backwards else order]
    if built.practice.empty or rows.empty:
        return rows
    practice = _practice(built, _is_word(rows)[0], rng).assign(block="practice")
    return pd.concat([practice, rows.assign(block="main")], ignore_index=True)


def _list_table(built: Stimuli, index: int) -> pd.DataFrame:
    """The headings avoid `set` and `list`, which PsychoPy refuses as names."""
    rows = _ordered(built, index)
    is_word = _is_word(rows)
    columns: dict[str, object] = {"list_id": index + 1, "trial_no": np.arange(len(rows)) + 1}
    if "block" in rows:
        columns["block"] = rows["block"]
    if built.design.is_priming:
        # Longer than any prime, so that it gives no hint of one.
        columns["mask"] = _MASK * (max(map(len, rows["word"]), default=0) + 1)
        columns["prime"] = rows["word"]
        columns["target"] = rows["target"]
    else:
        columns["word"] = rows["word"]
    columns["set_id"] = rows["set"].fillna(0).astype(int)
    columns["condition"] = rows["condition"]
    columns["is_word"] = is_word.astype(int)
    columns["correct_key"] = np.where(is_word, WORD_KEY, PSEUDOWORD_KEY)
    return pd.DataFrame(columns)


def _count(built: Stimuli) -> int:
    return built.design.lists or len(built.candidates)


def trial_lists(built: Stimuli) -> pd.DataFrame:
    conditions = len(built.candidates)
    if built.design.is_rotated and _count(built) % conditions:
        raise InputError(
            msg(
                "A Latin square of {conditions} conditions needs a multiple of {conditions} "
                "lists, not {lists}.",
                conditions=conditions,
                lists=_count(built),
            )
        )
    tables = [_list_table(built, index) for index in range(_count(built))]
    return pd.concat(tables, ignore_index=True)


def list_warnings(built: Stimuli) -> list[str]:
    is_word = _is_word(_unordered(built, 0))
    wanted = built.design.longest_run
    if not len(is_word):
        return []
    if is_word.all():
        return [msg("The lists have no pseudowords, so they are not fit for lexical decision.")]
    if not wanted or _possible_run(is_word, wanted) == wanted:
        return []
    return [
        msg(
            "A list has {words} words and {pseudowords} pseudowords, so up to {run} answers in a "
            "row are alike. Make the two numbers closer.",
            words=int(is_word.sum()),
            pseudowords=int((~is_word).sum()),
            run=_possible_run(is_word, wanted),
        )
    ]


def on_the_lists(built: Stimuli) -> str:
    """For the methods paragraph."""
    design = built.design
    is_word = _is_word(_unordered(built, 0))
    if design.is_priming:
        division = msg("In a Latin square, each had every target once, after one of its primes.")
    elif design.is_rotated:
        division = msg("In a Latin square, each had one word of every set.")
    else:
        division = msg("Each had every word, and every second list ran backwards.")
    parts = [
        msg(
            "The lists, {lists} in all, had {trials} trials in random order.",
            lists=_count(built),
            trials=len(is_word),
        ),
        division,
    ]
    if design.longest_run and not is_word.all():
        run = _possible_run(is_word, design.longest_run)
        parts.append(msg("At most {run} trials in a row had the same answer.", run=run))
    if len(built.practice):
        count = len(built.practice)
        parts.append(msg("{count} practice trials with other items came first.", count=count))
    return sentences(parts)

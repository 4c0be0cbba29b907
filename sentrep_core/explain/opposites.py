"""Opposites between two sentences, from the tables in `opposite_tables/`.

A line of a table is `赢 获胜|输 落败`: each entry on the left is an opposite of each on the right.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sentrep_core.explain.sentence import Sentence, Span

_TABLES = Path(__file__).with_name("opposite_tables")
_OF_WORDS = ("words", "converses", "from-groups")
_FURTHEST = 200
# The segmenter joins these to a word, as in 太贵 and 赢了.
_JOINED_BEFORE = re.compile("[太很真挺最更较超偏好变不没别]*")
_JOINED_AFTER = re.compile("[了得的着过点些啦]*")

Table = dict[str, frozenset[str]]


class Opposition(NamedTuple):
    first: Span
    second: Span
    is_converse: bool
    """Whether the two say the same once the parties change places, as 买 and 卖 do."""
    is_in_place: bool
    """Whether the same character stands beside both."""


def lines(name: str) -> list[list[list[str]]]:
    """Each is its two sides."""
    text = (_TABLES / f"{name}.txt").read_text(encoding="utf-8")
    return [[side.split() for side in line.split("|")] for line in text.splitlines()]


@cache
def table(*names: str) -> Table:
    opposites = defaultdict[str, set[str]](set)
    for name in names:
        for left, right in lines(name):
            for entry in left:
                opposites[entry].update(right)
            for entry in right:
                opposites[entry].update(left)
    return {entry: frozenset(others - {entry}) for entry, others in opposites.items()}


def _every_table() -> Table:
    return table(*_OF_WORDS, "morphemes")


@cache
def _beginnings() -> frozenset[str]:
    return frozenset(entry[:end] for entry in _every_table() for end in range(1, len(entry) + 1))


def _own_entries(own: str, theirs: str) -> dict[str, list[Span]]:
    """Where the tables' entries stand in a text, for those that the other text has fewer of."""
    entries = _every_table()
    beginnings = _beginnings()
    found: dict[str, list[Span]] = {}
    for start in range(len(own)):
        end = start + 1
        while end <= len(own) and own[start:end] in beginnings:
            entry = own[start:end]
            if entry in entries and own.count(entry) > theirs.count(entry):
                found.setdefault(entry, []).append(Span(start, end))
            end += 1
    return found


def _surroundings(sentence: Sentence, span: Span) -> tuple[str, str]:
    """The rest of the words that a span lies in."""
    whole = sentence.widened(span)
    return sentence.text[whole.start : span.start], sentence.text[span.end : whole.end]


def _stands_alone(sentence: Sentence, span: Span) -> bool:
    before, after = _surroundings(sentence, span)
    return bool(_JOINED_BEFORE.fullmatch(before) and _JOINED_AFTER.fullmatch(after))


def _fits_into(own: Sentence, span: Span, theirs: Sentence, their_span: Span) -> bool:
    """Whether the rest of this span's word also stands around the other span: 涨价 and 降价."""
    before, after = _surroundings(own, span)
    return theirs.text.endswith(before, 0, their_span.start) and theirs.text.startswith(
        after, their_span.end
    )


def _opposition(one: Sentence, first: Span, other: Sentence, second: Span) -> Opposition | None:
    if other[other.widened(second)] in table("false-friends").get(one[one.widened(first)], ()):
        return None
    same_before = one.text[: first.start][-1:] == other.text[: second.start][-1:]
    same_after = one.text[first.end :][:1] == other.text[second.end :][:1]
    is_in_place = same_before or same_after
    are_words = other[second] in table(*_OF_WORDS).get(one[first], ())
    stand_alone = _stands_alone(one, first) and _stands_alone(other, second)
    fit = _fits_into(one, first, other, second) and _fits_into(other, second, one, first)
    if are_words and (stand_alone or min(len(one[first]), len(other[second])) > 1):
        is_opposite = True
    elif stand_alone:
        # As words, many morphemes mean something else: 就 and 离 are opposites in 就职, 离职.
        is_opposite = same_before and same_after
    else:
        is_opposite = is_in_place and fit
    if not is_opposite:
        return None
    is_converse = other[second] in table("converses").get(one[first], ())
    return Opposition(first, second, is_converse, is_in_place)


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def _precedence(found: Opposition) -> tuple[int, bool, int, int]:
    """The longest first, so that 好吃 and 难吃 hide 好 and 难. The same either way round."""
    first = found.first
    second = found.second
    length = first.end - first.start + second.end - second.start
    distance = abs(first.start - second.start)
    return -length, not found.is_in_place, distance, first.start + second.start


def oppositions(one: Sentence, other: Sentence) -> list[Opposition]:
    """No character is in two of them."""
    first_text = one.text[:_FURTHEST]
    second_text = other.text[:_FURTHEST]
    own = _own_entries(first_text, second_text)
    if not own:
        return []
    theirs = _own_entries(second_text, first_text)
    candidates = []
    for entry, spans in own.items():
        for opposite in sorted(_every_table()[entry].intersection(theirs)):
            for first in spans:
                candidates += [_opposition(one, first, other, span) for span in theirs[opposite]]
    kept: list[Opposition] = []
    for found in sorted(filter(None, candidates), key=_precedence):
        if not any(
            _overlap(found.first, k.first) or _overlap(found.second, k.second) for k in kept
        ):
            kept.append(found)
    return sorted(kept)

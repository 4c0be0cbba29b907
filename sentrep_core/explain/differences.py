"""What a cosine overlooks between two close sentences: a negation, an opposite, a number, an order.

Two reversals may cancel: 不贵 agrees with 便宜, and 我比他高 with 他比我矮.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import rjieba

from sentrep_core.explain.negation import denies_shared, negators, unanswered
from sentrep_core.explain.numerals import different_numbers
from sentrep_core.explain.opposites import Opposition, oppositions
from sentrep_core.explain.order import exchanged, is_mutual, parties_swapped
from sentrep_core.explain.sentence import Sentence, Span, shared_characters
from sentrep_core.messages import msg, term

KINDS = ("negation", "opposite", "number", "order")
CLOSE = 0.5
"""By the cosine, or by the share of characters in common."""
_LITTLE = 3  # Characters.
# What comes and goes with a negator, or only adds stress.
_INCIDENTAL = re.compile(
    "一点儿?[也都]|根本|完全|从来|绝对|丝毫|已经|非常|特别|没有|[不没了过的得很太挺真并还也都]"
)
# What may stand between a negator and the word that it denies.
_WITHIN_REACH = re.compile("[有是要会能算太很怎么那够再用得]{,3}")


class Difference(NamedTuple):
    kind: str
    first: list[str]
    second: list[str]
    """The words concerned in each sentence, in their Simplified forms."""

    def __str__(self) -> str:
        return msg(
            "{kind} ({first} / {second})",
            kind=term(self.kind),
            first=" ".join(self.first) or "–",
            second=" ".join(self.second) or "–",
        )


class Comparison(NamedTuple):
    differences: list[Difference]
    is_reversed: bool = False
    """One says the contrary of the other, and next to nothing else differs."""
    is_restated: bool = False
    """Two reversals cancel, and next to nothing else differs."""
    has_cancelled: bool = False
    has_odd_negator: bool = False
    """Whether named or not: between sentences in other words, a negator need not be a denial."""


class _Side:
    """A sentence, and what is still to be accounted for in it."""

    def __init__(self, words: Sequence[str]) -> None:
        self.sentence = Sentence(words)
        self.negators = negators(self.sentence)
        self.odd: list[int] = []

    def denial_of(self, span: Span) -> list[int]:
        """The place of the negator that denies this span, if one does."""
        text = self.sentence.text
        # 不少 is no denial by itself, but it is one of 少.
        places = self.negators if text[: span.start][-1:] != "不" else [span.start - 1]
        return [
            place
            for place in places
            if place < span.start and _WITHIN_REACH.fullmatch(text, place + 1, span.start)
        ]

    def has_odd_in(self, span: Span) -> bool:
        return any(span.start <= place < span.end for place in self.odd)

    def account_for(self, places: Sequence[int]) -> None:
        self.odd = [place for place in self.odd if place not in places]

    def odd_words(self) -> list[str]:
        return [self.sentence.word_at(place) for place in self.odd]

    def rest(self, spans: Sequence[Span]) -> Counter[str]:
        """The characters outside these spans, but for incidental ones."""
        characters = list(self.sentence.text)
        for span in spans:
            characters[span.start : span.end] = " " * (span.end - span.start)
        return Counter(filter(str.isalnum, _INCIDENTAL.sub("", "".join(characters))))


def _cancels(one: _Side, other: _Side, found: Opposition) -> bool:
    own = one.denial_of(found.first)
    theirs = other.denial_of(found.second)
    if bool(own) != bool(theirs):
        one.account_for(own)
        other.account_for(theirs)
        return True
    is_comparison = "比" in one.sentence.text and "比" in other.sentence.text
    if found.is_converse or is_comparison:
        return parties_swapped(one.sentence, found.first, other.sentence, found.second)
    return False


def _compares_in_reverse(one: _Side, other: _Side) -> bool:
    """我比他高 agrees with 他没有我高."""
    if len(one.odd) != 1 or other.odd or "比" in one.sentence.text:
        return False
    place = one.odd[0]
    than = other.sentence.text.find("比")
    if than < 0 or one.sentence.text[place] != "没":
        return False
    return parties_swapped(
        one.sentence, Span(place, place + 1), other.sentence, Span(than, than + 1)
    )


def _denies_the_contrary(one: _Side, other: _Side, standing: Sequence[Opposition]) -> bool:
    """比我想的难 agrees with 没有我想的简单."""
    if len(standing) != 1 or len(one.odd) + len(other.odd) != 1:
        return False
    denying = one if one.odd else other
    comparing = other if one.odd else one
    return denying.sentence.text[denying.odd[0]] == "没" and "比" in comparing.sentence.text


def _marked(sentence: Sentence, span: Span) -> str:
    """A morpheme is named with its word: 涨价, and not 涨."""
    return sentence[sentence.widened(span)]


def compare(first: Sequence[str], second: Sequence[str], cosine: float) -> Comparison:
    """Of two sentences, as `cut` gives them."""
    one = _Side(first)
    other = _Side(second)
    shares_much = shared_characters(one.sentence, other.sentence) >= CLOSE
    are_words = len(first) == len(second) == 1
    if not (shares_much or cosine >= CLOSE or are_words):
        return Comparison([], has_odd_negator=len(one.negators) != len(other.negators))
    one.odd = unanswered(one.sentence, one.negators, other.sentence, other.negators)
    other.odd = unanswered(other.sentence, other.negators, one.sentence, one.negators)
    if len(one.negators) == len(other.negators) and not (one.odd and other.odd):
        # Only the wording moved it, as in 扫不出来 and 没法扫出来.
        one.odd = []
        other.odd = []

    # A pair such as 买得起 and 买不起 is a negation, and is named once.
    found = [
        opposition
        for opposition in oppositions(one.sentence, other.sentence)
        if not (one.has_odd_in(opposition.first) or other.has_odd_in(opposition.second))
    ]
    standing = [opposition for opposition in found if not _cancels(one, other, opposition)]
    has_cancelled = len(standing) < len(found)
    if _compares_in_reverse(one, other) or _compares_in_reverse(other, one):
        has_cancelled = True
        one.odd = []
        other.odd = []
    elif _denies_the_contrary(one, other, standing):
        has_cancelled = True
        standing = []
        one.odd = []
        other.odd = []
    has_odd_negator = bool(one.odd or other.odd)
    if not shares_much:
        standing = [opposition for opposition in standing if opposition.is_in_place]
        one.odd = [at for at in one.odd if denies_shared(one.sentence, at, other.sentence)]
        other.odd = [at for at in other.odd if denies_shared(other.sentence, at, one.sentence)]

    swapped = [] if has_cancelled else exchanged(one.sentence, other.sentence)
    if swapped and is_mutual(one.sentence, *swapped):
        swapped = []
    named = [
        Difference("negation", one.odd_words(), other.odd_words()),
        Difference(
            "opposite",
            [_marked(one.sentence, opposition.first) for opposition in standing],
            [_marked(other.sentence, opposition.second) for opposition in standing],
        ),
        Difference("number", *different_numbers(one.sentence.text, other.sentence.text)),
        Difference("order", swapped, swapped[::-1]),
    ]
    named = [difference for difference in named if difference.first or difference.second]
    reverses = any(difference.kind != "number" for difference in named)
    little_else = (reverses or has_cancelled) and _little_else_differs(one, other, found)
    if are_words and standing and _is_noun(first[0]) and _is_noun(second[0]):
        # 男人 and 女人 state nothing, so neither contradicts the other.
        reverses = False
    return Comparison(
        named,
        is_reversed=reverses and little_else,
        is_restated=has_cancelled and little_else and not named,
        has_cancelled=has_cancelled,
        has_odd_negator=has_odd_negator,
    )


def _is_noun(word: str) -> bool:
    """By jieba's tags, which set nouns of time and of action apart."""
    return all(tag.startswith(("n", "t", "vn")) for _word, tag in rjieba.tag(word))


def _little_else_differs(one: _Side, other: _Side, found: Sequence[Opposition]) -> bool:
    own = one.rest([opposition.first for opposition in found])
    theirs = other.rest([opposition.second for opposition in found])
    differing = (own - theirs).total() + (theirs - own).total()
    # In a short sentence, three characters are most of what is said.
    return differing <= min(_LITTLE, (own & theirs).total())


def differences_between(
    first: Sequence[str], second: Sequence[str], cosine: float
) -> list[Difference]:
    return compare(first, second, cosine).differences

"""A segmented sentence, for rules that read its characters and mind its word boundaries."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


class Sentence:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.text = "".join(words)
        self.boundaries = [0, *accumulate(map(len, words))]

    def word_span(self, place: int) -> Span:
        """Of the word that holds the character at this place."""
        after = bisect_right(self.boundaries, place)
        return Span(self.boundaries[after - 1], self.boundaries[after])

    def word_at(self, place: int) -> str:
        return self.words[bisect_right(self.boundaries, place) - 1]

    def widened(self, span: Span) -> Span:
        """To whole words."""
        return Span(self.word_span(span.start).start, self.word_span(span.end - 1).end)

    def __getitem__(self, span: Span) -> str:
        return self.text[span.start : span.end]


def shared_characters(one: Sentence, other: Sentence) -> float:
    """From 0 to 1: the share of their distinct characters that both have."""
    own = set(one.text)
    theirs = set(other.text)
    return 2 * len(own & theirs) / max(len(own) + len(theirs), 1)

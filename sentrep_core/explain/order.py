"""Who does what: two parties that have changed places between two sentences."""

import re
from collections.abc import Sequence

from sentrep_core.explain.sentence import Sentence, Span

_FURTHEST = 60
_SYMMETRIC = re.compile("[和与跟同及或并且又是者还以\\W]*")
_MUTUAL = re.compile("离|距离?|挨着|靠近|紧邻|等于|遇[到见]了?|碰[到见]了?")
_RELATES = re.compile("[比给向从跟在是于找]|没有?|不如")
_NO_PARTY = frozenset("的了是在比给把被着过得很都也就还没不有")


def _exchanged(first: Sequence[str], second: Sequence[str]) -> list[str]:
    places = {unit: at for at, unit in enumerate(second)}
    for start, a in enumerate(first[:_FURTHEST]):
        at = places.get(a, 0)
        if at < 2 or start + 2 >= len(first) or first[start + 1] not in places:
            continue
        # The other unit stands as far after this one here as it stands before it there.
        for gap in range(2, min(at + 1, len(first) - start, _FURTHEST)):
            b = first[start + gap]
            if b != second[at - gap]:
                continue
            between = first[start + 1 : start + gap]
            if (
                between == second[at - gap + 1 : at]
                and all(u.isalnum() and first.count(u) == second.count(u) == 1 for u in (a, b))
                and not _SYMMETRIC.fullmatch("".join(between))
            ):
                return [a, b]
    return []


def exchanged(one: Sentence, other: Sentence) -> list[str]:
    """Two units that have changed places around what stands between them."""
    units = _exchanged(one.words, other.words)
    if not units and len(one.text) == len(other.text) and sorted(one.text) == sorted(other.text):
        # 我爱你 is cut as one word.
        units = _exchanged(list(one.text), list(other.text))
    return units


def is_mutual(sentence: Sentence, first: str, second: str) -> bool:
    """Whether what stands between two units holds both ways, as 离 does."""
    start = sentence.text.index(first) + len(first)
    return bool(_MUTUAL.fullmatch(sentence.text[start:].partition(second)[0]))


def _relates(sentence: Sentence, start: int, end: int, relation: Span) -> bool:
    if start < relation.start and relation.end <= end:
        return True
    return bool(_RELATES.search(sentence.text, start + 1, end))


def parties_swapped(one: Sentence, first: Span, other: Sentence, second: Span) -> bool:
    """Whether two parties have changed places around a relation, which each words its own way.

    It goes by characters, since the segmenter cuts 我比他高 and 他比我矮 differently.
    """
    places = [
        (at, other.text.index(character))
        for at, character in enumerate(one.text[:_FURTHEST])
        if character.isalnum()
        and character not in _NO_PARTY
        and one.text.index(character) == at
        and one.text.count(character) == other.text[:_FURTHEST].count(character)
    ]
    for index, (early, late_there) in enumerate(places):
        for late, early_there in places[index + 1 :]:
            if (
                early_there < late_there
                and _relates(one, early, late, first)
                and _relates(other, early_there, late_there, second)
            ):
                return True
    return False

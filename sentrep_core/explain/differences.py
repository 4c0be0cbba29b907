"""What a cosine overlooks between two close sentences: a negation, a number, or who does what."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

KINDS = ("negation", "number", "order")
_FURTHEST = 60
_CLOSE = 0.5
"""By the cosine, or by the share of characters in common."""
# 不 and 没 deny wherever they stand, but in these.
_NO_DENIAL = (
    "不得不|不能不|不错|不仅|不但|不光|不只(?!能)|不止(?=[一是])|不断|不停(?![在止下职火车留])"
    "|不少|不过|不久|不管|不论|不然|不禁"
    "|不时|不如|不妨|不愧|不料|不免|不由|不已|不惜|不朽|不锈|不动产|不列颠|不丹|差不多|了不起|对不起"
    "|不得了|不好意思|怪不得|恨不得|巴不得|[忍禁]不住|说不定|不一会|前不久"
    r"|(?P<asked>\w)[不没](?P=asked)(?![不没])|[淹沉埋吞出覆湮]没|没[收落]"
)
_NEGATOR = re.compile(f"{_NO_DENIAL}|(?P<negator>[不没])")
# The rest deny only as a word, or in these words. So 非常, 无论, 未来 and 特别 do not.
_DENYING_WORD = re.compile(
    "[无未非别勿莫甭]|(毫|并|绝|全|从|尚|还|仍|而)[无未非]|未[能必曾经被有获受知成完予见满]\\w*"
    "|无[法需须力权效关人意罪心害望益用缘从助误知能可家处事话动所条]\\w*|非[法正官营暴]\\w*"
    "|请勿|切勿|别[再去说动]|否认|难[吃喝听看闻用]"
)
# These say no in other words, so one may stand for the other sentence's negator.
_IMPLIED = re.compile("拒绝|[禁防停]止|严禁|反对|失[败去]|[否缺难免]|很少|差异")
_NUMBER = re.compile(
    r"\d{1,20}(?:[,，]\d{3}){,6}(?:\.\d+)?[百千万亿]*"
    "|[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{,20}"
)
_NO_NUMBER = re.compile(
    "[几数][十百千万亿]+|十分(?![钟之])|千万(?=[不别要记])|万一|一[些起样直定般切边会点下旦致共]"
    "|[统唯同之]一|三明治|三角|四[处周]|十字|二手|零[食件售钱]|五颜六色"
)
_MAY_DENY = re.compile("[不没无未非别勿莫甭否难]")
_MAY_COUNT = re.compile(r"[\d零〇一二两三四五六七八九十]")
_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"〇": 0, "两": 2}
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SYMMETRIC = re.compile("[和与跟同及或并且又是者还以\\W]*")


class Difference(NamedTuple):
    kind: str
    first: list[str]
    second: list[str]
    """The words concerned in each sentence, in their Simplified forms."""

    def __str__(self) -> str:
        return f"{self.kind} ({' '.join(self.first) or '–'} / {' '.join(self.second) or '–'})"


@lru_cache(maxsize=50_000)
def _denies(word: str) -> bool:
    return bool(_DENYING_WORD.fullmatch(word))


class _Sentence:
    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.text = words, "".join(words)

    def ends(self) -> Iterator[tuple[str, int]]:
        return zip(self.words, accumulate(map(len, self.words)), strict=True)

    def word_at(self, place: int) -> str:
        return next(word for word, end in self.ends() if end > place)

    def negators(self) -> list[int]:
        if not _MAY_DENY.search(self.text):
            return []
        found = [m.start() for m in _NEGATOR.finditer(self.text) if m["negator"]]
        return found + [end - len(word) for word, end in self.ends() if _denies(word)]

    def numbers(self) -> list[tuple[float, str, str]]:
        """Each one's value, spelling, and the character after it."""
        text = _NO_NUMBER.sub("_", self.text)
        return [
            (number_value(m[0]), m[0], text[m.end() : m.end() + 1]) for m in _NUMBER.finditer(text)
        ]


@lru_cache(maxsize=5000)
def number_value(numeral: str) -> float:
    """Of 2,500, 两千五, 二五〇〇 or 0.25万."""
    total = section = number = 0.0
    unit = 1
    for part in re.findall(r"[\d.]+|\D", re.sub("[,，]", "", numeral)):
        if part not in _UNITS:
            number = 10 * number + _DIGITS[part] if part in _DIGITS else float(part)
            unit = unit if number else 1
        elif (unit := _UNITS[part]) < 10**4:
            section, number = section + (number or 1) * unit, 0
        else:
            total, section, number = total + (section + number) * unit, 0, 0
    return round(total + section + number * max(unit // 10, 1), 6)


def _negation(one: _Sentence, other: _Sentence) -> list[list[str]]:
    places = [one.negators(), other.negators()]
    if not any(places):
        return [[], []]
    fewer = one if len(places[0]) < len(places[1]) else other
    more = other if fewer is one else one
    implied = len(_IMPLIED.findall(fewer.text)) > len(_IMPLIED.findall(more.text))
    named = []
    for own, theirs, found in ((one, other, places[0]), (other, one, places[1])):
        # With as many in each, one may still have moved: the other says its phrase without it.
        dropped = [
            at
            for at in found
            if own.text[max(at - 1, 0) : at + 4] not in theirs.text
            and own.text[max(at - 1, 0) : at] + own.text[at + 1 : at + 4] in theirs.text
        ]
        is_extra = own is more and len(places[0]) != len(places[1]) and not implied
        named.append([own.word_at(at) for at in dropped or found * is_extra])
    return named


def _number(one: _Sentence, other: _Sentence) -> list[list[str]]:
    if not (_MAY_COUNT.search(one.text) and _MAY_COUNT.search(other.text)):
        return [[], []]
    found, named = [one.numbers(), other.numbers()], []
    for own, theirs in (found, found[::-1]):
        values, counted = {n for n, _, _ in theirs}, {after for _, _, after in theirs}
        # 一 is also the article, so it counts only against another number of the same thing.
        named.append(
            [t for n, t, after in own if n not in values and (t != "一" or after in counted)]
        )
    return named if all(named) else [[], []]


def _exchanged(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """Two units that have changed places around what stands between them."""
    places = {unit: at for at, unit in enumerate(second)}
    for start, a in enumerate(first[:_FURTHEST]):
        at = places.get(a, 0)
        if at < 2 or start + 2 >= len(first) or first[start + 1] not in places:
            continue
        # The other unit stands as far after this one here as it stands before it there.
        for gap in range(2, min(at + 1, len(first) - start, _FURTHEST)):
            if (b := first[start + gap]) == second[at - gap]:
                between = first[start + 1 : start + gap]
                if (
                    between == second[at - gap + 1 : at]
                    and all(u.isalnum() and first.count(u) == second.count(u) == 1 for u in (a, b))
                    and not _SYMMETRIC.fullmatch("".join(between))
                ):
                    return [a, b]
    return []


def _order(one: _Sentence, other: _Sentence) -> list[list[str]]:
    units = _exchanged(one.words, other.words)
    if not units and len(one.text) == len(other.text) and sorted(one.text) == sorted(other.text):
        # 我爱你 is cut as one word.
        units = _exchanged(list(one.text), list(other.text))
    return [units, units[::-1]]


def differences(first: Sequence[str], second: Sequence[str], cosine: float) -> list[Difference]:
    """Of two sentences, as `cut` gives them."""
    pair = _Sentence(first), _Sentence(second)
    if not cosine >= _CLOSE:
        one, other = (set(sentence.text) for sentence in pair)
        if 2 * len(one & other) < _CLOSE * max(len(one) + len(other), 1):
            return []
    found = zip(KINDS, (_negation(*pair), _number(*pair), _order(*pair)), strict=True)
    return [Difference(kind, *sides) for kind, sides in found if any(sides)]

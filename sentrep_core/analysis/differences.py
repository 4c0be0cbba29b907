"""What a cosine overlooks between two close sentences: a negation, a number, or who does what."""

import re
from collections import Counter
from itertools import accumulate, combinations
from typing import NamedTuple

from sentrep_core.text.segment import cut, normalise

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


class _Sentence:
    def __init__(self, text: str, as_spaced: bool) -> None:
        self.words = cut(text, as_spaced)
        self.text = "".join(self.words)
        self.starts = [0, *accumulate(map(len, self.words))]

    def word_at(self, place: int) -> str:
        return next(w for w, end in zip(self.words, self.starts[1:], strict=True) if end > place)

    def negators(self) -> list[int]:
        found = [m.start() for m in _NEGATOR.finditer(self.text) if m["negator"]]
        words = zip(self.starts, self.words, strict=False)
        return found + [at for at, word in words if _DENYING_WORD.fullmatch(word)]

    def numbers(self) -> list[tuple[float, str, str]]:
        """Each one's value, spelling, and the character after it."""
        text = _NO_NUMBER.sub("_", self.text)
        return [(value(m[0]), m[0], text[m.end() : m.end() + 1]) for m in _NUMBER.finditer(text)]


def value(numeral: str) -> float:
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
    fewer = one if len(places[0]) < len(places[1]) else other
    more = other if fewer is one else one
    implied = len(_IMPLIED.findall(fewer.text)) > len(_IMPLIED.findall(more.text))
    named = []
    for own, theirs, found in ((one, other, places[0]), (other, one, places[1])):
        # With as many in each, one may still have moved: the other says its phrase without it.
        dropped = [
            at for at in found
            if own.text[max(at - 1, 0) : at + 4] not in theirs.text
            and own.text[max(at - 1, 0) : at] + own.text[at + 1 : at + 4] in theirs.text
        ]  # fmt: skip
        is_extra = own is more and len(places[0]) != len(places[1]) and not implied
        named.append([own.word_at(at) for at in dropped or found * is_extra])
    return named


def _number(one: _Sentence, other: _Sentence) -> list[list[str]]:
    found, named = [one.numbers(), other.numbers()], []
    for own, theirs in (found, found[::-1]):
        values, counted = {n for n, _, _ in theirs}, {after for _, _, after in theirs}
        # 一 is also the article, so it counts only against another number of the same thing.
        named.append(
            [t for n, t, after in own if n not in values and (t != "一" or after in counted)]
        )
    return named if all(named) else [[], []]


def _exchanged(first: list[str], second: list[str]) -> list[str]:
    """Two units that have changed places around what stands between them."""
    counts = Counter(first), Counter(second)
    moved = {w: second.index(w) for w in first if counts[0][w] == counts[1][w] == 1 and w.isalnum()}
    for (a, at), (b, to) in combinations(list(moved.items())[:60], 2):
        if to + 1 < at:
            between = first[first.index(a) + 1 : first.index(b)]
            if between == second[to + 1 : at] and not _SYMMETRIC.fullmatch("".join(between)):
                return [a, b]
    return []


def _order(one: _Sentence, other: _Sentence) -> list[list[str]]:
    units = _exchanged(one.words, other.words)
    if not units and sorted(one.text) == sorted(other.text):  # 我爱你 is cut as one word.
        units = _exchanged(list(one.text), list(other.text))
    return [units, units[::-1]]


def differences(
    first: str, second: str, cosine: float, as_spaced: bool = False
) -> list[Difference]:
    letters = [set(normalise(text)) - {" "} for text in (first, second)]
    shared = 2 * len(letters[0] & letters[1]) / max(sum(map(len, letters)), 1)
    if not (cosine >= _CLOSE or shared >= _CLOSE):
        return []
    pair = _Sentence(first, as_spaced), _Sentence(second, as_spaced)
    checks = {"negation": _negation, "number": _number, "order": _order}
    found = (Difference(kind, *check(*pair)) for kind, check in checks.items())
    return [difference for difference in found if difference.first or difference.second]

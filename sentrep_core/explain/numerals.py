"""The numbers that two sentences disagree on, however each is written."""

import re
from functools import lru_cache
from typing import NamedTuple

_NUMBER = re.compile(
    r"\d{1,20}(?:[,，]\d{3}){,6}(?:\.\d+)?[百千万亿]*"
    "|[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{,20}"
)
_NO_NUMBER = re.compile(
    "[几数][十百千万亿]+|十分(?![钟之])|千万(?=[不别要记])|万一|一[些起样直定般切边会点下旦致共]"
    "|[统唯同之]一|三明治|三角|四[处周]|十字|二手|零[食件售钱]|五颜六色"
)
_MAY_COUNT = re.compile(r"[\d零〇一二两三四五六七八九十]")
_DIGITS = dict(zip("零一二三四五六七八九", range(10), strict=True)) | {"〇": 0, "两": 2}
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}


class _Number(NamedTuple):
    value: float
    spelling: str
    counted: str
    """The character after it."""


@lru_cache(maxsize=5000)
def number_value(numeral: str) -> float:
    """Of 2,500, 两千五, 二五〇〇 or 0.25万."""
    total = 0.0
    section = 0.0
    number = 0.0
    unit = 1
    for part in re.findall(r"[\d.]+|\D", re.sub("[,，]", "", numeral)):
        if part not in _UNITS:
            number = 10 * number + _DIGITS[part] if part in _DIGITS else float(part)
            unit = unit if number else 1
            continue
        unit = _UNITS[part]
        if unit < 10**4:
            section += (number or 1) * unit
        else:
            total += (section + number) * unit
            section = 0
        number = 0
    return round(total + section + number * max(unit // 10, 1), 6)


def _numbers(text: str) -> list[_Number]:
    text = _NO_NUMBER.sub("_", text)
    return [
        _Number(number_value(match[0]), match[0], text[match.end() : match.end() + 1])
        for match in _NUMBER.finditer(text)
    ]


def _unmatched(own: list[_Number], theirs: list[_Number]) -> list[str]:
    values = {number.value for number in theirs}
    counted = {number.counted for number in theirs}
    # 一 is also the article, so it counts only against another number of the same thing.
    return [
        number.spelling
        for number in own
        if number.value not in values and (number.spelling != "一" or number.counted in counted)
    ]


def different_numbers(first: str, second: str) -> tuple[list[str], list[str]]:
    """Nothing, unless each text has a number that the other lacks."""
    if not (_MAY_COUNT.search(first) and _MAY_COUNT.search(second)):
        return [], []
    own = _numbers(first)
    theirs = _numbers(second)
    named = _unmatched(own, theirs), _unmatched(theirs, own)
    return named if all(named) else ([], [])

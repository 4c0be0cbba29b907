"""Simplified and Traditional Chinese. Every conversion keeps the length, so offsets carry over."""

import re
from functools import cache
from typing import Literal

import opencc

Standard = Literal["taiwan", "hong-kong"]

Script = Literal["as-typed", "simplified"] | Standard
SCRIPTS: tuple[Script, ...] = ("simplified", "taiwan", "hong-kong")
_HAN = re.compile("[〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]")
_TO_TRADITIONAL: dict[Standard, str] = {"taiwan": "s2tw", "hong-kong": "s2hk"}


def is_han(text: str) -> bool:
    """Whether the text is Chinese characters and nothing else."""
    return bool(text) and not _HAN.sub("", text)


def has_han(text: str) -> bool:
    return _HAN.search(text) is not None


@cache
def _converter(name: str) -> opencc.OpenCC:
    return opencc.OpenCC(name)


def _convert(text: str, name: str) -> str:
    converter = _converter(name)
    converted: str = converter.convert(text)
    if len(converted) == len(text):
        return converted
    singly = [converter.convert(character) for character in text]
    return "".join(new if len(new) == 1 else old for old, new in zip(text, singly, strict=True))


@cache
def traditional_characters() -> frozenset[str]:
    """Characters that change on the way to Simplified."""
    characters = [chr(code) for code in (*range(0x3400, 0xA000), *range(0xF900, 0xFB00))]
    converted = _converter("t2s").convert("\n".join(characters)).split("\n")
    return frozenset(old for old, new in zip(characters, converted, strict=True) if old != new)


def to_simplified(text: str) -> str:
    if traditional_characters().isdisjoint(text):
        return text
    simplified = _convert(text, "t2s")
    if simplified == text or "著" not in simplified:
        return simplified
    # Taiwan writes 著 for 着. Its other rules would spoil Simplified text (什么 to 什幺).
    taiwan = _convert(_convert(simplified, "s2t"), "tw2s")
    return "".join(b if a == "著" else a for a, b in zip(simplified, taiwan, strict=True))


def to_traditional(text: str, standard: Standard = "taiwan") -> str:
    """Convert a whole sentence: only the context tells 頭髮 from 發展."""
    return _convert(text, _TO_TRADITIONAL[standard])


def to_script(text: str, script: Script) -> str:
    if script == "as-typed":
        return text
    return to_simplified(text) if script == "simplified" else to_traditional(text, script)

"""Many texts as one string, which is far quicker to clean, cut and look up than each by itself."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.text.script import (
    REGIONAL,
    jieba_cut,
    simplified_characters,
    traditional_characters,
)
from sentrep_core.text.segment import INVISIBLE, WIDE, normalise

Indices = NDArray[np.int64]
BREAK = "\x1e"
SKIPPED = -1
ENDS = -2
UNKNOWN = -3
_PERHAPS = 1
_ALWAYS = 2
_CODES = 0x110000
_PACKED = 3  # Code points of 21 bits that fit in one number.
_CUT_AT_ONCE = 4000  # So few texts that their words stay in the processor's cache.


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _needs_cleaning() -> NDArray[np.int8]:
    """By code point: _ALWAYS, _PERHAPS or 0."""
    flags = np.zeros(_CODES, np.int8)
    flags[list(map(ord, REGIONAL))] = _PERHAPS
    plane = "".join(map(chr, range(0x10000)))
    changed = (*INVISIBLE.findall(plane), *WIDE.findall(plane), *traditional_characters())
    flags[list(map(ord, changed))] = _ALWAYS
    return flags


def normalised(texts: Sequence[str]) -> str:
    """Each text as `normalise` gives it, followed by BREAK."""
    joined = BREAK.join([*texts, ""])
    codes = code_points(joined)
    ends = np.flatnonzero(codes == ord(BREAK))
    if len(ends) != len(texts):
        return normalised([text.replace(BREAK, " ") for text in texts])
    flags = _needs_cleaning().take(codes)
    places = np.flatnonzero(flags.astype(bool))
    owners = np.searchsorted(ends, places)
    lacks_simplified = simplified_characters().isdisjoint
    unclean = set(owners[flags[places] == _ALWAYS].tolist())
    doubtful = owners[flags[places] == _PERHAPS].tolist()
    unclean |= {index for index in doubtful if lacks_simplified(texts[index])}
    if not unclean:
        return joined
    cleaned = [*texts, ""]
    for index in unclean:
        cleaned[index] = normalise(cleaned[index])
    return BREAK.join(cleaned)


def cut_all(texts: Sequence[str], as_spaced: bool = False) -> list[list[str]]:
    """Each text as `cut` gives it."""
    joined = normalised(texts)
    spaced = joined if as_spaced else " ".join(jieba_cut(joined))
    return [text.split() for text in spaced.split(BREAK)[:-1]]


def in_parts(words: Sequence[str], characters: int = 8000) -> list[slice]:
    """One part or more, each of about so many characters, since memory goes by those."""
    parts = np.cumsum([len(word) + 1 for word in words]) // characters
    starts = [0, *(np.flatnonzero(np.diff(parts)) + 1).tolist(), len(words)]
    return list(map(slice, starts, starts[1:]))


def _packed(words: Sequence[str]) -> "pd.Index[int]":
    """A number for each short word, and -1 for others. Numbers are quicker to look up than text."""
    codes = code_points("\0".join(words) + "\0" * _PACKED)
    ends = np.flatnonzero(codes == 0)[: len(words)]
    starts = np.append(0, ends[:-1] + 1)
    keys = np.zeros(len(words), np.int64)
    for index in range(_PACKED):
        keys <<= 21
        keys |= codes.take(np.minimum(starts + index, ends))
    keys[ends - starts > _PACKED] = -1
    return pd.Index(keys, copy=False)


class Lookup:
    """Units to rows. Each text's rows are followed by ENDS."""

    def __init__(self, rows: Mapping[str, int]) -> None:
        rows = {**rows, " ": SKIPPED, BREAK: ENDS}
        self._by_code = np.full(_CODES, SKIPPED, np.int32)
        for unit, row in rows.items():
            if len(unit) == 1:
                self._by_code[ord(unit)] = row
        short = [unit for unit in rows if 0 < len(unit) <= _PACKED and "\0" not in unit]
        self._keys = _packed(short)
        self._by_key = np.array([*(rows[unit] for unit in short), UNKNOWN])
        self._long = {unit: row for unit, row in rows.items() if len(unit) > _PACKED}

    def characters(self, texts: Sequence[str]) -> Indices:
        return self._by_code.take(code_points(normalised(texts))).astype(np.int64)

    def words(self, texts: Sequence[str]) -> tuple[Indices, list[str]]:
        """And the words that are marked UNKNOWN, in order."""
        parts = []
        unknown: list[str] = []
        for start in range(0, len(texts), _CUT_AT_ONCE):
            words = jieba_cut(normalised(texts[start : start + _CUT_AT_ONCE]))
            keys = _packed(words)
            rows = self._by_key.take(self._keys.get_indexer(keys))
            long = np.flatnonzero(keys < 0)
            rows[long] = [self._long.get(words[index], UNKNOWN) for index in long.tolist()]
            unknown += [words[index] for index in np.flatnonzero(rows == UNKNOWN).tolist()]
            parts.append(rows)
        return np.concatenate(parts), unknown

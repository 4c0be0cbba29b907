"""Many texts as one string, which is far quicker to clean, cut and look up than each by itself."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import repeat

import numpy as np
import rjieba
from numpy.typing import NDArray

from sentrep_core.text.script import traditional_characters
from sentrep_core.text.segment import INVISIBLE, WIDE, normalise

Indices = NDArray[np.int64]
BREAK = "\x1e"
SKIPPED, ENDS, _UNKNOWN = -1, -2, -3
_CODES = 0x110000


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _needs_cleaning() -> NDArray[np.bool_]:
    flags = np.zeros(_CODES, bool)
    plane = "".join(map(chr, range(0x10000)))
    changed = (*INVISIBLE.findall(plane), *WIDE.findall(plane), *traditional_characters())
    flags[list(map(ord, changed))] = True
    return flags


def normalised(texts: Sequence[str]) -> str:
    """Each text as `normalise` gives it, followed by BREAK."""
    joined = BREAK.join([*texts, ""])
    codes = _code_points(joined)
    ends = np.flatnonzero(codes == ord(BREAK))
    if len(ends) != len(texts):
        return normalised([text.replace(BREAK, " ") for text in texts])
    unclean = np.unique(np.searchsorted(ends, np.flatnonzero(_needs_cleaning().take(codes))))
    if not len(unclean):
        return joined
    cleaned = [*texts, ""]
    for at in unclean.tolist():
        cleaned[at] = normalise(cleaned[at])
    return BREAK.join(cleaned)


class Lookup:
    """Units to rows. Each text's rows are followed by ENDS."""

    def __init__(self, rows: Mapping[str, int]) -> None:
        self._rows = {**rows, " ": SKIPPED, BREAK: ENDS}
        self._by_code = np.full(_CODES, SKIPPED, np.int32)
        for unit, row in self._rows.items():
            if len(unit) == 1:
                self._by_code[ord(unit)] = row

    def characters(self, texts: Sequence[str]) -> Indices:
        return self._by_code.take(_code_points(normalised(texts))).astype(np.int64)

    def words(self, texts: Sequence[str], unknown: Callable[[str], int]) -> Indices:
        words = rjieba.cut(normalised(texts), False)
        rows = np.fromiter(map(self._rows.get, words, repeat(_UNKNOWN)), np.int64, len(words))
        missing = np.flatnonzero(rows == _UNKNOWN)
        rows[missing] = [unknown(words[at]) for at in missing.tolist()]
        return rows

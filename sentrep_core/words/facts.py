"""What a dictionary says of a word: its reading, meaning, spellings, strokes and radicals."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.text import dictionary

FOLDER = Path(__file__).with_name("shipped")
FACTS = ["pinyin", "zhuyin", "english", "part_of_speech", "flags", "traditional", "radicals"]
_LONGEST_PIECE = 4


class _Characters(NamedTuple):
    strokes: np.ndarray
    """By code point."""
    radicals: dict[str, str]


class _Piece(NamedTuple):
    """A listed word inside an unlisted one."""

    pinyin: str
    zhuyin: str
    flags: str


_UNKNOWN_PIECE = _Piece("", "", "")


@cache
def _characters() -> _Characters:
    table = pd.read_parquet(FOLDER / "characters.parquet")
    characters = table["character"].tolist()
    counts = np.full(0x110000, np.nan, np.float32)
    counts[list(map(ord, characters))] = table["strokes"]
    return _Characters(counts, dict(zip(characters, table["radical"].tolist(), strict=True)))


def strokes(texts: "pd.Series[str]") -> "pd.Series[float]":
    """NaN for a text that is empty, or has anything but Chinese characters."""
    codes = np.frombuffer("".join(texts.tolist()).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(texts)), texts.str.len())
    sums = np.bincount(owners, _characters().strokes[codes], len(texts))
    return pd.Series(np.where(sums > 0, sums, np.nan), texts.index)


def radicals(form: str) -> str:
    return " ".join(filter(None, map(_characters().radicals.get, form)))


def _listed(form: str, kind: str) -> tuple[str, ...]:
    spellings = dictionary.traditional_forms(form)
    is_merged = any(len(dictionary.traditional_forms(character)) > 1 for character in form)
    flags = {
        "name": kind == "name",
        "merged form": is_merged,
        "merged word": len(spellings) > 1,
    }
    return (
        dictionary.pinyin(form),
        dictionary.zhuyin(form),
        dictionary.gloss(form),
        kind,
        "; ".join(flag for flag, applies in flags.items() if applies),
        " ".join(spellings),
        radicals(form),
    )


def listed_facts(forms: list[str]) -> pd.DataFrame:
    rows = map(_listed, forms, dictionary.parts_of_speech(forms))
    return pd.DataFrame(rows, pd.Index(forms, name="form"), FACTS)


def _listed_pieces(forms: list[str], listed: pd.DataFrame) -> dict[str, _Piece]:
    spans = {
        form[start : start + size]
        for form in forms
        for start in range(len(form))
        for size in range(1, min(_LONGEST_PIECE, len(form) - start) + 1)
    }
    known = listed.loc[listed.index.intersection(list(spans)), list(_Piece._fields)]
    pieces = map(_Piece._make, known.to_numpy().tolist())
    return dict(zip(known.index.tolist(), pieces, strict=True))


def _in_pieces(form: str, known: dict[str, _Piece]) -> list[_Piece]:
    """From the left, the longest that fits."""
    pieces = []
    rest = form
    while rest:
        size = _LONGEST_PIECE
        while size > 1 and rest[:size] not in known:
            size -= 1
        pieces.append(known.get(rest[:size], _UNKNOWN_PIECE))
        rest = rest[size:]
    return pieces


def unlisted_facts(forms: list[str], listed: pd.DataFrame) -> pd.DataFrame:
    """Each is read as the longest listed words in it are, which spares loading any dictionary."""
    known = _listed_pieces(forms, listed)
    rows = []
    for form, kind in zip(forms, dictionary.tagged(forms), strict=True):
        pieces = _in_pieces(form, known)
        pinyin = " ".join(piece.pinyin for piece in pieces if piece.pinyin)
        zhuyin = " ".join(piece.zhuyin for piece in pieces if piece.zhuyin)
        flags = []
        if kind == "name":
            flags.append("name")
        if any("merged form" in piece.flags for piece in pieces):
            flags.append("merged form")
        part_of_speech = kind if form else ""
        rows.append((pinyin, zhuyin, "", part_of_speech, "; ".join(flags), "", radicals(form)))
    return pd.DataFrame(rows, columns=FACTS)


def characters() -> list[str]:
    return list(_characters().radicals)

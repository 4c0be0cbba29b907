"""What a dictionary says of a word: its reading, meaning, spellings, strokes and radicals."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.text import dictionary

FOLDER = Path(__file__).with_name("shipped")
FACTS = ["pinyin", "zhuyin", "english", "part_of_speech", "flags", "traditional", "radicals"]


@cache
def _characters() -> tuple[np.ndarray, dict[str, str]]:
    """Strokes by code point, and radicals."""
    table = pd.read_parquet(FOLDER / "characters.parquet")
    characters, counts = table["character"].tolist(), np.full(0x110000, np.nan, np.float32)
    counts[list(map(ord, characters))] = table["strokes"]
    return counts, dict(zip(characters, table["radical"].tolist(), strict=True))


def strokes(texts: "pd.Series[str]") -> "pd.Series[float]":
    """NaN for a text that is empty, or has anything but Chinese characters."""
    codes = np.frombuffer("".join(texts.tolist()).encode("utf-32-le"), np.uint32)
    owners = np.repeat(np.arange(len(texts)), texts.str.len())
    sums = np.bincount(owners, _characters()[0][codes], len(texts))
    return pd.Series(np.where(sums > 0, sums, np.nan), texts.index)


def _radicals(form: str) -> str:
    return " ".join(filter(None, map(_characters()[1].get, form)))


def _listed(form: str, kind: str) -> tuple[str, ...]:
    readings = [entry for entry in dictionary.entries(form) if entry.meanings and not entry.is_name]
    spellings = dictionary.traditional_forms(form)
    flags = {
        "name": kind == "name",
        msg("several senses"): len(readings) > 1
        or any(len(entry.meanings) >= 4 for entry in readings),
        msg("merged form"): any(
            len(dictionary.traditional_forms(character)) > 1 for character in form
        ),
        msg("merged word"): len(spellings) > 1,
    }
    return (
        dictionary.pinyin(form),
        dictionary.zhuyin(form),
        dictionary.gloss(form),
        kind,
        "; ".join(flag for flag, applies in flags.items() if applies),
        " ".join(spellings),
        _radicals(form),
    )


def listed_facts(forms: list[str]) -> pd.DataFrame:
    rows = map(_listed, forms, dictionary.parts_of_speech(forms))
    return pd.DataFrame(rows, pd.Index(forms, name="form"), FACTS)


def unlisted_facts(forms: list[str], listed: pd.DataFrame) -> pd.DataFrame:
    """Each is read as the longest listed words in it are, which spares loading any dictionary."""
    spans = {
        f[a:b] for f in forms for a in range(len(f)) for b in range(a + 1, min(a + 5, len(f) + 1))
    }
    known = listed.loc[listed.index.intersection(list(spans)), ["pinyin", "zhuyin", "flags"]]
    pieces, rows = dict(zip(known.index.tolist(), known.to_numpy().tolist(), strict=True)), []
    for form, kind in zip(forms, dictionary.tagged(forms), strict=True):
        read, rest = list[list[str]](), form
        while rest:
            size = next((n for n in (4, 3, 2) if rest[:n] in pieces), 1)
            read, rest = [*read, pieces.get(rest[:size], [""] * 3)], rest[size:]
        pinyin, zhuyin = (" ".join(filter(None, (row[at] for row in read))) for at in (0, 1))
        is_merged = any(msg("merged form") in row[2] for row in read)
        flags = "; ".join(["name"] * (kind == "name") + [msg("merged form")] * is_merged)
        rows.append((pinyin, zhuyin, "", kind * bool(form), flags, "", _radicals(form)))
    return pd.DataFrame(rows, columns=FACTS)


def characters() -> list[str]:
    return list(_characters()[1])

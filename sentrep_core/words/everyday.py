"""How common a word is in everyday Chinese, by the word list of the package wordfreq."""

import gzip
from collections.abc import Sequence
from functools import cache

import msgpack
import numpy as np
import pandas as pd

from sentrep_core.metrics import Floats
from sentrep_core.text.dictionary import package_file


@cache
def _zipf_by_word() -> dict[str, float]:
    # Importing wordfreq takes most of a second, so its list is read directly. After a header,
    # the nth band has the words with a frequency of 10 ** (-n / 100).
    packed = package_file("wordfreq", "data/large_zh.msgpack.gz").read_bytes()
    _header, *bands = msgpack.unpackb(gzip.decompress(packed))
    by_word: dict[str, float] = {}
    for number, words in enumerate(bands):
        by_word |= dict.fromkeys(words, (900 - number) / 100)
    return by_word


def zipf(forms: Sequence[str]) -> Floats:
    """log10 of each form's occurrences in a billion words. NaN for one that the list lacks."""
    by_word = _zipf_by_word()
    return np.array([by_word.get(form.casefold(), np.nan) for form in forms], float)


def _code_points(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)


@cache
def _zipf_by_code_point() -> Floats:
    words = list(_zipf_by_word())
    occurrences = 10 ** np.fromiter(_zipf_by_word().values(), float)
    lengths = np.fromiter(map(len, words), int)
    totals = np.bincount(_code_points(words), np.repeat(occurrences, lengths), 0x110000)
    return np.log10(np.where(totals > 0, totals, np.nan))


def character_zipf(texts: "pd.Series[str]") -> "pd.Series[float]":
    """A character's Zipf frequency, counted in all its words. For a longer text, the mean."""
    lengths = texts.str.len()
    owners = np.repeat(np.arange(len(texts)), lengths)
    sums = np.bincount(owners, _zipf_by_code_point()[_code_points(texts.tolist())], len(texts))
    return (pd.Series(sums, texts.index) / lengths.where(lengths > 0)).round(2)

"""How common a word is in everyday Chinese, by the word list of the package wordfreq."""

import gzip
from collections.abc import Sequence
from functools import cache

import msgpack
import numpy as np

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

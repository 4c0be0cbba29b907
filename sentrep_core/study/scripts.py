"""Stimuli as a reader in one region sees them: spelling, strokes and readings."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.text import dictionary
from sentrep_core.text.script import Script, is_traditional, to_script
from sentrep_core.words.facts import radicals, strokes
from sentrep_core.words.forms import as_written, word_form

SCRIPT_NAMES: dict[Script, str] = {
    "simplified": msg("Simplified"),
    "taiwan": msg("Traditional (Taiwan)"),
    "hong-kong": msg("Traditional (Hong Kong)"),
}
OTHER_REGIONS = {
    "as-typed": (),
    "simplified": ("Taiwan", "Hong Kong"),
    "taiwan": ("mainland", "Hong Kong"),
    "hong-kong": ("mainland", "Taiwan"),
}
"""As flags."""
TRADITIONAL = ("taiwan", "hong-kong")
_SAMPLE = 2000


@lru_cache(maxsize=100_000)
def spelling(form: str, script: Script, typed: str = "") -> str:
    """A user's Traditional spelling stays if it is another word than the conversion would give."""
    if script not in TRADITIONAL:
        return form
    if typed and typed != form:
        written = as_written(typed)
        conversions = [to_script(form, standard) for standard in SCRIPT_NAMES]
        if written not in conversions and is_traditional(written):
            return written
    return to_script(form, script)


@lru_cache(maxsize=100_000)
def is_read_back(form: str, script: Script, typed: str = "") -> bool:
    """Locks and exclusions name a word as it is shown, so that must lead back to its form."""
    return word_form(spelling(form, script, typed)) == form


def has_one_spelling(words: pd.DataFrame, script: Script) -> "pd.Series[bool]":
    """In Traditional: the user typed it so, or the dictionary agrees with the conversion."""
    are_sure = [
        is_read_back(form, script, typed)
        and (typed != form or listed in ("", spelling(form, "taiwan")))
        for form, typed, listed in words[["form", "word", "traditional"]].to_numpy().tolist()
    ]
    return pd.Series(are_sure, words.index, bool)


def script_of(words: Sequence[str], otherwise: Script = "simplified") -> Script:
    """The one in which most of these are written. `otherwise` wins a tie."""
    votes = Counter({otherwise: 0.5})
    for word in words[:: len(words) // _SAMPLE + 1]:
        written = as_written(word)
        form = word_form(word)
        votes.update(script for script in SCRIPT_NAMES if spelling(form, script) == written)
    return votes.most_common(1)[0][0]


def in_script(words: pd.DataFrame, script: Script) -> pd.DataFrame:
    """Of the word table's columns, those that depend on the script are made anew."""
    if script == "as-typed":
        return words
    forms = words["form"].tolist()
    pairs = zip(forms, words["word"].tolist(), strict=True)
    spelled = [spelling(form, script, typed) for form, typed in pairs]
    splits = list(zip(spelled, words["c1"].str.len().tolist(), strict=True))

    def column(cells: list[str]) -> "pd.Series[str]":
        return pd.Series(cells, words.index, dtype="str")

    words = words.assign(
        word=column(spelled),
        strokes=strokes(column(spelled)),
        c1_strokes=strokes(column([word[:boundary] for word, boundary in splits])),
        c2_strokes=strokes(column([word[boundary:] for word, boundary in splits])),
        radicals=column(list(map(radicals, spelled))),
    )
    if script != "taiwan":
        return words
    usual = zip(forms, words["pinyin"].tolist(), strict=True)
    readings = [dictionary.in_taiwan(form, pinyin) for form, pinyin in usual]
    zhuyin = [
        dictionary.as_zhuyin(form, new.split()) if new != old else old_zhuyin
        for form, new, old, old_zhuyin in zip(
            forms, readings, words["pinyin"], words["zhuyin"], strict=True
        )
    ]
    return words.assign(pinyin=column(readings), zhuyin=column(zhuyin))

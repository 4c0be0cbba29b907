"""Strings of real characters that are no word, sound like none, and make no sense."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.study.scripts import in_script
from sentrep_core.text import dictionary
from sentrep_core.text.script import Script
from sentrep_core.words.everyday import character_zipf, zipf
from sentrep_core.words.facts import strokes
from sentrep_core.words.lexicon import sense_inventory, shipped

_MOST_ANALOGIES = 0.004
"""As `_analogies` counts them. Random pairs of characters have about 0.005."""
_FAMILIAR_ZIPF = 3.0


class _Language(NamedTuple):
    sounds: frozenset[str]
    """Of every word with its tones, and of the familiar ones without them too."""
    readings: dict[str, list[str]]
    """Of each character that has one Traditional form."""
    following: dict[str, set[str]]
    """By a character or one of its senses: the senses that follow it in a word."""
    preceding: dict[str, set[str]]


@cache
def _words() -> frozenset[str]:
    return frozenset([*shipped().index.tolist(), *dictionary.jieba_words().tolist()])


@cache
def _language() -> _Language:
    forms = shipped().index.tolist()
    sounds = shipped()["pinyin"].str.lower()
    familiar = sounds[zipf(forms) >= _FAMILIAR_ZIPF].tolist()
    readings = defaultdict(set)
    spellings = defaultdict(set)
    senses = sense_inventory()[["character", "pinyin", "traditional"]]
    for character, reading, traditional in senses.to_numpy().tolist():
        readings[character].add(reading)
        spellings[character].add(traditional)
    following = defaultdict(set)
    preceding = defaultdict(set)
    labelled = shipped().query("c1_sense != '' and c2_sense != ''")
    for first, second in labelled[["c1_sense", "c2_sense"]].to_numpy().tolist():
        following[first].add(second)
        following[first[0]].add(second)
        preceding[second[0]].add(first)
    return _Language(
        frozenset([*sounds.tolist(), *map(dictionary.toneless, familiar)]),
        {c: sorted(readings[c]) for c in readings if len(spellings[c]) == 1},
        dict(following),
        dict(preceding),
    )


def _analogies(first: str, second: str) -> float:
    """How readily the two combine, by their senses in real words.

    红鹅 makes sense because 红 goes before 花, and 白 goes before both 花 and 鹅. This is the
    share of such chains that exist.
    """
    language = _language()
    after_first = language.following.get(first, set())
    before_second = language.preceding.get(second, set())
    chains = sum(len(language.following[sense] & after_first) for sense in before_second)
    return chains / (len(after_first) * len(before_second) + 1)


def is_listed(form: str) -> bool:
    """In the lexicon, which has CC-CEDICT's words, or in jieba's or wordfreq's list."""
    return form in _words() or not np.isnan(zipf([form])[0])


def is_made_up(form: str) -> bool:
    """No two neighbouring characters are a word either way round, sound like one, or combine."""
    language = _language()
    if len(set(form)) < len(form) or not all(map(language.readings.get, form)):
        return False
    pairs = [first + second for first, second in pairwise(form)]
    spellings = [form, *pairs, *(pair[::-1] for pair in pairs)]
    if any(map(is_listed, spellings)):
        return False
    sounds = [" ".join(reading) for reading in product(*map(language.readings.__getitem__, form))]
    if not language.sounds.isdisjoint([*sounds, *map(dictionary.toneless, sounds)]):
        return False
    return all(_analogies(*pair) <= _MOST_ANALOGIES for pair in pairwise(form))


def made_up(donors: Sequence[str], tries: int, rng: np.random.Generator) -> list[str]:
    """Each character comes from the same position in one of these words, all of one length."""
    columns = [rng.choice(characters, tries) for characters in zip(*donors, strict=True)]
    joined = dict.fromkeys(map("".join, zip(*columns, strict=True)))
    return [form for form in joined if is_made_up(form)]


def shapes(words: "pd.Series[str]", forms: "pd.Series[str]") -> pd.DataFrame:
    """What could tell a pseudoword from a word without reading it. `words` are as shown."""
    return pd.DataFrame(
        {
            "length": forms.str.len(),
            "strokes": strokes(words),
            "c1_frequency": character_zipf(forms.str[0]),
            "c2_frequency": character_zipf(forms.str[-1]),
        }
    )


def described_pseudowords(forms: Sequence[str], script: Script) -> pd.DataFrame:
    """Each character has its commonest reading."""
    characters = shipped().reindex(list(set("".join(forms))))
    pinyin = characters["pinyin"].fillna("?").str.lower().to_dict()
    readings = [" ".join(map(pinyin.__getitem__, form)) for form in forms]
    table = pd.DataFrame({"word": forms, "form": forms, "pinyin": readings}, dtype="str")
    table = in_script(table.assign(c1=table["form"].str[:1], zhuyin=""), script)
    return table[["word", "form", "pinyin"]].join(shapes(table["word"], table["form"]))

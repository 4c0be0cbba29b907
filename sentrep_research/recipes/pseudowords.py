"""The pseudowords that are put to a reading: made up by the library, and like no real word."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from sentrep_core.study.pseudowords import made_up
from sentrep_core.study.scripts import spelling
from sentrep_core.text import dictionary
from sentrep_core.text.glyphs import packaged_font
from sentrep_core.text.script import Script, is_han
from sentrep_core.words.everyday import zipf
from sentrep_core.words.lexicon import sense_inventory, shipped

_KNOWN_ZIPF = 2.3
"""A reader could mistake a string for a word that is at least this frequent."""
_FAMILIAR_ZIPF = 3.0
_OFTEN = 12
_LOOKALIKES = 40
_SCRIPTS: tuple[Script, ...] = ("simplified", "taiwan")


@cache
def _neighbours(least_zipf: float) -> dict[tuple[int, str], list[str]]:
    """By a position and its character: the two-character words that have it there."""
    forms = [form for form in shipped().index.tolist() if len(form) == 2 and is_han(form)]
    found = defaultdict(list)
    for form, frequency in zip(forms, zipf(forms), strict=True):
        if frequency >= least_zipf:
            for placed in enumerate(form):
                found[placed].append(form)
    return found


@cache
def _lookalikes(script: Script) -> dict[str, set[str]]:
    """For each character, those whose images are nearest, whole or in one half."""
    characters = sorted(set(sense_inventory()["character"]))
    font = packaged_font()
    images = np.array([font.draw(spelling(c, script), "character") for c in characters], float)
    height, width = images.shape[1:]
    blurred = (
        images + np.roll(images, 1, 1) + np.roll(images, 1, 2) + np.roll(images, (1, 1), (1, 2))
    )
    parts = [blurred, blurred[:, :, 2 * width // 5 :], blurred[:, 2 * height // 5 :]]
    similar: dict[str, set[str]] = defaultdict(set)
    for part in parts:
        flat = part.reshape(len(characters), -1)
        flat = flat - flat.mean(axis=0)
        flat /= np.linalg.norm(flat, axis=1, keepdims=True)
        for character, row in zip(characters, flat @ flat.T, strict=True):
            similar[character].update(characters[i] for i in np.argsort(-row)[:_LOOKALIKES])
    return similar


@cache
def _sounds(character: str) -> set[tuple[str, str]]:
    """The onset and the rhyme of each reading, without the contrasts that many speakers lack."""
    senses = sense_inventory()
    found = set()
    for reading in set(senses.loc[senses["character"] == character, "pinyin"]):
        syllable = dictionary.toneless(reading).replace("ng", "n")
        rhyme = syllable.lstrip("bcdfghjklmnpqrstwxyz")
        found.add((syllable.removesuffix(rhyme)[:1], rhyme))
    return found


class _Slips(NamedTuple):
    """What the other character must not resemble."""

    shapes: set[str]
    sounds: set[tuple[str, str]]
    rhymes: set[str]


@cache
def _slips(position: int, character: str) -> _Slips:
    known = [word[1 - position] for word in _neighbours(_KNOWN_ZIPF)[position, character]]
    familiar = [word[1 - position] for word in _neighbours(_FAMILIAR_ZIPF)[position, character]]
    return _Slips(
        {like for other in known for script in _SCRIPTS for like in _lookalikes(script)[other]},
        {sound for other in known for sound in _sounds(other)},
        {rhyme for other in familiar for _, rhyme in _sounds(other)},
    )


def is_unmistakable(form: str) -> bool:
    """No word differs from it only by a character of like shape or sound."""
    for position in (0, 1):
        slips = _slips(position, form[position])
        other = form[1 - position]
        if other in slips.shapes or not slips.sounds.isdisjoint(_sounds(other)):
            return False
        if any(rhyme in slips.rhymes for _, rhyme in _sounds(other)):
            return False
    return True


class Usage:
    """How often each two characters stand together in some texts, or inside a listed word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.counts: Counter[str] = Counter()
        for text in texts:
            self.counts.update(map(str.__add__, text, text[1:]))
        for word in (*shipped().index.tolist(), *dictionary.jieba_words().tolist()):
            self.counts.update(dict.fromkeys(map(str.__add__, word, word[1:]), _OFTEN))
        self._homophones: dict[tuple[str, str], set[str]] = defaultdict(set)
        for character in set(sense_inventory()["character"]):
            for sound in _sounds(character):
                self._homophones[sound].add(character)

    def is_unheard_of(self, form: str) -> bool:
        """It never occurs, and a homophone for either character gives nothing that often does."""
        first, second = (
            {like for sound in _sounds(character) for like in self._homophones[sound]}
            for character in form
        )
        respelt = [*(like + form[1] for like in first), *(form[0] + like for like in second)]
        return not self.counts[form] and all(self.counts[other] < _OFTEN for other in respelt)


def candidates(donors: Sequence[str], usage: Usage, tries: int, seed: int) -> list[str]:
    """`donors` are words of two characters."""
    forms = made_up(donors, tries, np.random.default_rng(seed))
    return [form for form in forms if is_unmistakable(form) and usage.is_unheard_of(form)]

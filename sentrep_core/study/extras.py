"""Fillers and pseudowords. Each has a place with its own candidates, so vetting moves few."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.study.design import Design
from sentrep_core.text import dictionary
from sentrep_core.words.facts import strokes
from sentrep_core.words.lexicon import shipped

_CANDIDATES_PER_SLOT = 60
_MOST_DONORS = 3000


class Slot(NamedTuple):
    kind: str
    """filler or pseudoword."""
    candidates: Sequence[str]
    """The best first."""


class Extra(NamedTuple):
    kind: str
    form: str
    """Empty if none was found."""


class _Language(NamedTuple):
    words: frozenset[str]
    word_sounds: frozenset[str]
    character_sounds: dict[str, str]


@cache
def _language() -> _Language:
    forms = shipped().index.tolist()
    sounds = shipped()["pinyin"].str.lower().tolist()
    of_characters = {
        form: sound for form, sound in zip(forms, sounds, strict=True) if len(form) == 1
    }
    words = frozenset([*forms, *dictionary.jieba_words().tolist()])
    return _Language(words, frozenset(sounds), of_characters)


def _sound(form: str) -> str:
    sounds = _language().character_sounds
    return " ".join(sounds.get(character, "?") for character in form)


def _is_made_up(form: str, known: set[str]) -> bool:
    """It is no word either way round, sounds like none, and repeats no character."""
    both_ways = (form, form[::-1])
    return (
        _language().words.isdisjoint(both_ways)
        and known.isdisjoint(both_ways)
        and _sound(form) not in _language().word_sounds
        and len(set(form)) == len(form)
    )


def _pseudoword_slots(
    donors: pd.DataFrame, drawn: pd.DataFrame, design: Design, known: set[str]
) -> list[Slot]:
    """One word's start and another's last character, with a stimulus's length and strokes."""
    rng = np.random.default_rng([design.seed, 1])
    shapes = drawn.sample(frac=1, random_state=design.seed)[["length", "strokes"]].to_numpy()
    by_length = {length: rows["form"].to_numpy(object) for length, rows in donors.groupby("length")}
    slots = []
    for length, wanted_strokes in np.resize(shapes, (design.pseudowords or 0, 2)):
        pairs = rng.choice(by_length.get(length, donors["form"]), (_CANDIDATES_PER_SLOT, 2))
        joined = [start[:-1] + end[-1] for start, end in pairs]
        forms = [form for form in joined if _is_made_up(form, known)]
        gaps = np.abs(strokes(pd.Series(forms, dtype="str")).to_numpy() - wanted_strokes) // 2
        nearest_first = [forms[index] for index in np.argsort(gaps, kind="stable")]
        slots.append(Slot("pseudoword", nearest_first))
    return slots


def _slots(words: pd.DataFrame, drawn: pd.DataFrame, design: Design, known: set[str]) -> list[Slot]:
    # In random order, with those as frequent as most of the stimuli first.
    low, high = drawn["log_frequency"].quantile([0.1, 0.9])
    words = words.sample(frac=1, random_state=design.seed)
    words = words.iloc[np.argsort(~words["log_frequency"].between(low, high), kind="stable")]
    forms = words["form"].tolist()
    slots = []
    for place in range(design.fillers):
        its_own = forms[place :: design.fillers][:_CANDIDATES_PER_SLOT]
        slots.append(Slot("filler", its_own + forms[:_MOST_DONORS]))
    return slots + _pseudoword_slots(words.head(_MOST_DONORS), drawn, design, known)


def draw_extras(
    words: pd.DataFrame,
    drawn: pd.DataFrame,
    final: Iterable[str],
    barred: set[str],
    design: Design,
    known: set[str],
) -> list[Extra]:
    """Drawn beside the stimuli as first `drawn`, then mended where the `final` ones clash."""

    def units(forms: Iterable[str]) -> set[str]:
        """What these take from all other items."""
        taken = set(forms)
        if not design.repeat_characters:
            taken |= set("".join(taken))
        return taken

    def take_first_free(slot: Slot, taken: set[str]) -> str:
        form = next((form for form in slot.candidates if taken.isdisjoint([form, *form])), "")
        taken |= units([form])
        return form

    slots = _slots(words, drawn, design, known)
    if design.saved:
        first_choices = list(design.extras)
    else:
        taken = units(drawn["form"])
        first_choices = [take_first_free(slot, taken) for slot in slots]
    taken = barred | units(final)
    staying = {form for form in first_choices if taken.isdisjoint([form, *form])}
    taken |= units(staying)
    extras = []
    for slot, first_choice in zip(slots, first_choices, strict=False):
        form = first_choice if first_choice in staying else take_first_free(slot, taken)
        extras.append(Extra(slot.kind, form))
    return extras


def described_pseudowords(forms: list[str]) -> pd.DataFrame:
    columns = {"word": forms, "form": forms, "pinyin": list(map(_sound, forms))}
    table = pd.DataFrame(columns, dtype="str").assign(condition="pseudoword")
    return table.assign(length=table["form"].str.len(), strokes=strokes(table["form"]))

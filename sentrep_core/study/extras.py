"""Fillers and pseudowords. Each has a place with its own candidates, so vetting moves few."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from sentrep_core.study.design import Design
from sentrep_core.text import dictionary
from sentrep_core.words.facts import strokes
from sentrep_core.words.lexicon import shipped

_DRAWS = 60
Slot = tuple[str, Sequence[str]]
"""The kind of an item, and its candidates in order."""


@cache
def _real() -> tuple[frozenset[str], frozenset[str], dict[str, str]]:
    """Listed words, their sounds, and each character's sound."""
    forms, sounds = shipped().index.tolist(), shipped()["pinyin"].str.lower().tolist()
    readings = {form: sound for form, sound in zip(forms, sounds, strict=True) if len(form) == 1}
    return frozenset([*forms, *dictionary.jieba_words().tolist()]), frozenset(sounds), readings


def _sound(form: str) -> str:
    return " ".join(_real()[2].get(character, "?") for character in form)


def _is_made_up(form: str, known: set[str]) -> bool:
    """It is no word either way round, and sounds like none."""
    (words, sounds, _), both = _real(), (form, form[::-1])
    is_new = words.isdisjoint(both) and known.isdisjoint(both)
    return is_new and _sound(form) not in sounds and len(set(form)) == len(form)


def _made_up(
    donors: pd.DataFrame, drawn: pd.DataFrame, design: Design, known: set[str]
) -> list[Slot]:
    """One word's start and another's last character, with a stimulus's length and strokes."""
    rng, slots = np.random.default_rng([design.seed, 1]), list[Slot]()
    models = drawn.sample(frac=1, random_state=design.seed)[["length", "strokes"]].to_numpy()
    by_length = {size: rows["form"].to_numpy(object) for size, rows in donors.groupby("length")}
    for size, wanted in np.resize(models, (design.pseudowords, 2)):
        pairs = rng.choice(by_length.get(size, donors["form"]), (_DRAWS, 2))
        forms = [form for start, end in pairs if _is_made_up(form := start[:-1] + end[-1], known)]
        gaps = np.abs(strokes(pd.Series(forms, dtype="str")).to_numpy() - wanted) // 2
        slots.append(("pseudoword", [forms[at] for at in np.argsort(gaps, kind="stable")]))
    return slots


def _slots(words: pd.DataFrame, drawn: pd.DataFrame, design: Design, known: set[str]) -> list[Slot]:
    # In random order, with those as frequent as most of the stimuli first.
    low, high = drawn["log_frequency"].quantile([0.1, 0.9])
    words = words.sample(frac=1, random_state=design.seed)
    words = words.iloc[np.argsort(~words["log_frequency"].between(low, high), kind="stable")]
    forms, count = words["form"].tolist(), design.fillers
    fillers: list[Slot] = [
        ("filler", forms[at::count][:_DRAWS] + forms[:3000]) for at in range(count)
    ]
    return fillers + _made_up(words.head(3000), drawn, design, known)


def draw_extras(
    words: pd.DataFrame,
    drawn: pd.DataFrame,
    final: Iterable[str],
    barred: set[str],
    design: Design,
    known: set[str],
) -> list[tuple[str, str]]:
    """Kinds and forms. Drawn beside the first stimuli, then mended where the `final` ones clash."""

    def units(forms: Iterable[str]) -> set[str]:
        return set(chain(*([f] if design.repeat_characters else [f, *f] for f in forms)))

    def first_free(candidates: Sequence[str], taken: set[str]) -> str:
        form = next((form for form in candidates if taken.isdisjoint([form, *form])), "")
        taken |= units([form])
        return form

    slots, taken = _slots(words, drawn, design, known), units(drawn["form"])
    if design.saved:
        slots, chosen = slots[: len(design.extras)], list(design.extras)
    else:
        chosen = [first_free(candidates, taken) for _, candidates in slots]
    taken = barred | units(final)
    stays = [taken.isdisjoint([form, *form]) for form in chosen]
    taken |= units(form for form, does in zip(chosen, stays, strict=True) if does)
    return [
        (kind, form if does else first_free(candidates, taken))
        for (kind, candidates), form, does in zip(slots, chosen, stays, strict=False)
    ]


def described_pseudowords(forms: list[str]) -> pd.DataFrame:
    columns = {"word": forms, "form": forms, "pinyin": list(map(_sound, forms))}
    table = pd.DataFrame(columns, dtype="str").assign(condition="pseudoword")
    return table.assign(length=table["form"].str.len(), strokes=strokes(table["form"]))

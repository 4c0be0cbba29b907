"""Fillers and pseudowords. Each is the first free one of a seeded order, so vetting moves few."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from sentrep_core.lexicon.facts import strokes
from sentrep_core.lexicon.table import shipped
from sentrep_core.study.design import Design
from sentrep_core.text import dictionary

_DRAWS = 60


def _first_free(forms: Iterable[str], count: int, barred: set[str], repeat: bool) -> list[str]:
    taken, chosen = set(barred), list[str]()
    for form in forms:
        if len(chosen) == count:
            break
        if taken.isdisjoint([form, *form]):
            chosen.append(form)
            taken |= {form} if repeat else set(form)
    return chosen


def _like(words: pd.DataFrame, drawn: pd.DataFrame, design: Design) -> pd.DataFrame:
    """In random order, with those as frequent as most of the stimuli first."""
    low, high = drawn["log_frequency"].quantile([0.1, 0.9])
    words = words.sample(frac=1, random_state=design.seed)
    return words.iloc[np.argsort(~words["log_frequency"].between(low, high), kind="stable")]


def fillers(
    words: pd.DataFrame, drawn: pd.DataFrame, design: Design, barred: set[str]
) -> list[str]:
    saved = [item.removeprefix("+") for item in design.extras if item.startswith("+")]
    forms = [*saved, *_like(words, drawn, design)["form"].tolist()]
    return _first_free(forms, design.fillers, barred, design.repeat_characters)


@cache
def _real() -> tuple[frozenset[str], frozenset[str], dict[str, str]]:
    """Listed words, their sounds, and each character's sound."""
    forms, sounds = shipped().index.tolist(), shipped()["pinyin"].str.lower().tolist()
    readings = {form: sound for form, sound in zip(forms, sounds, strict=True) if len(form) == 1}
    return frozenset([*forms, *dictionary.jieba_words().tolist()]), frozenset(sounds), readings


def _sound(form: str) -> str:
    return " ".join(_real()[2].get(character, "?") for character in form)


def _is_made_up(form: str, known: set[str]) -> bool:
    (words, sounds, _), both = _real(), (form, form[::-1])
    is_new = words.isdisjoint(both) and known.isdisjoint(both)
    return is_new and _sound(form) not in sounds and len(set(form)) == len(form)


def pseudowords(
    words: pd.DataFrame, drawn: pd.DataFrame, design: Design, barred: set[str], known: set[str]
) -> pd.DataFrame:
    """One word's start and another's last character, with a stimulus's length and strokes.

    None is in the lexicon, jieba's list or `known`, either way round, or sounds like a listed word.
    """
    if not design.pseudowords:
        return pd.DataFrame()
    rng = np.random.default_rng([design.seed, 1])
    donors = _like(words, drawn, design).head(3000)
    models = drawn.sample(frac=1, random_state=design.seed)[["length", "strokes"]].to_numpy()
    by_length = {size: rows["form"].to_numpy(object) for size, rows in donors.groupby("length")}
    slots = [
        (slot, start[:-1] + end[-1], wanted)
        for slot, (size, wanted) in enumerate(np.resize(models, (design.pseudowords, 2)))
        for start, end in rng.choice(by_length.get(size, donors["form"]), (_DRAWS, 2))
    ]
    made = pd.DataFrame(slots, columns=["slot", "form", "wanted"])
    made["gap"] = (strokes(made["form"]) - made["wanted"]).abs() // 2
    made = made[[_is_made_up(form, known) for form in made["form"].tolist()]]
    saved = [item.removeprefix("-") for item in design.extras if item.startswith("-")]
    repeat = design.repeat_characters
    forms = _first_free(saved, design.pseudowords, barred, repeat)
    taken = barred | set(forms if repeat else "".join(forms))
    for _, rows in (
        made[made["slot"] >= len(forms)].sort_values("gap", kind="stable").groupby("slot")
    ):
        forms += (found := _first_free(rows["form"], 1, taken, repeat))
        taken |= set(found if repeat else "".join(found))
    table = pd.DataFrame(
        {"word": forms, "form": forms, "pinyin": list(map(_sound, forms))}, dtype="str"
    )
    return table.assign(
        condition="pseudoword", length=table["form"].str.len(), strokes=strokes(table["form"])
    )

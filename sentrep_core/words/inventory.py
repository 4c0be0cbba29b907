"""The model-labelled senses of characters, and the second meanings of words."""

from functools import cache

import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.script import is_han
from sentrep_core.words.everyday import zipf
from sentrep_core.words.facts import FOLDER
from sentrep_core.words.forms import as_written, word_form
from sentrep_core.words.lexicon import look_up, sense_inventory, shipped

_EXAMPLES = 6
_OF_THE_WORD = ["pinyin", "english", "zipf", "flags", "score_source", "word_structure"]
_OF_THE_SIDE = ["sense", "meaning", "meaning_zh", "rating", "transparency", "percentile"]


def _one_character(typed: str) -> str:
    character = as_written(typed)
    if f"{character}.1" not in sense_inventory().index:  # 乾 has senses apart from 干's.
        character = word_form(typed)
    if len(character) != 1 or not is_han(character):
        raise InputError(msg("Give one Chinese character, such as 花, not “{text}”.", text=typed))
    return character


def labelled_family(character: str) -> pd.DataFrame:
    """A row for each word in which the character has a labelled sense, the commonest first.

    The rating, transparency and percentile are the character's own in that word. In a word such
    as 妈妈, its position is first.
    """
    prefix = f"{_one_character(character)}."
    is_first = shipped()["c1_sense"].str.startswith(prefix)
    is_second = shipped()["c2_sense"].str.startswith(prefix) & ~is_first
    sides = []
    for side, position, is_there in (("c1", "first", is_first), ("c2", "second", is_second)):
        forms = shipped().index[is_there].tolist()
        rows = look_up(forms, [1] * len(forms)).assign(position=position, zipf=zipf(forms))
        names = {f"{side}_{name}": name for name in _OF_THE_SIDE}
        rows = rows[["form", "position", *names, *_OF_THE_WORD]]
        sides.append(rows.rename(columns=names | {"form": "word"}))
    return pd.concat(sides).sort_values("zipf", ascending=False, kind="stable", ignore_index=True)


def character_senses_table(character: str) -> pd.DataFrame:
    """A row a sense, with its number of words, its mean transparency in them, and the commonest."""
    inventory = sense_inventory()
    own = inventory[inventory["character"] == _one_character(character)]
    by_sense = labelled_family(character).groupby("sense")
    table = own[["pinyin", "traditional", "meaning", "meaning_zh"]].assign(
        words=by_sense.size(),
        transparency=by_sense["transparency"].mean(),
        examples=by_sense["word"].agg(lambda words: " ".join(words.head(_EXAMPLES))),
    )
    return table.loc[own.index].reset_index()


@cache
def _second_meanings() -> pd.DataFrame:
    return pd.read_parquet(FOLDER / "second-meanings.parquet")


def second_meanings(form: str) -> pd.DataFrame:
    """A row for each meaning of the word beside its commonest. Most words have none."""
    table = _second_meanings()
    return table[table["form"] == word_form(form)].drop(columns="form").reset_index(drop=True)

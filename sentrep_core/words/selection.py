"""Choosing rows of the word table, by their flags and their other columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg

FLAGS = (
    "name",
    "several senses",
    "rare",
    "merged form",
    "merged word",
    "loanword",
    "single morpheme",
    "abbreviation",
    "figurative",
    "phrase",
    "function word",
    "coarse",
    "mainland",
    "Taiwan",
    "Hong Kong",
    "dialect",
)
_KIND_FLAGS = ("name", "loanword", "single morpheme", "abbreviation", "figurative")
KINDS = (*_KIND_FLAGS, "plain")


def flagged(table: pd.DataFrame, flags: Sequence[str]) -> "pd.Series[bool]":
    """Whether each word has any of these flags."""
    wanted = [flag for flag in flags if flag]
    for flag in wanted:
        if flag not in FLAGS:
            raise InputError(
                msg(
                    "There is no flag called {unknown}. They are: {flags}.",
                    unknown=flag,
                    flags=", ".join(FLAGS),
                )
            )
    if not wanted:
        return pd.Series(False, table.index)
    return table["flags"].str.contains("|".join(wanted))


def word_kinds(table: pd.DataFrame) -> "pd.Series[str]":
    """The first of `KINDS` that each word is."""
    masks = [flagged(table, [flag]) for flag in _KIND_FLAGS]
    return pd.Series(np.select(masks, _KIND_FLAGS, "plain"), table.index)


def select_words(
    table: pd.DataFrame, names: str = "", latin: str = "", **allowed: Sequence[object]
) -> pd.DataFrame:
    """Each keyword is a column with its allowed values, or none for any.

    `names` and `latin` are left-out or only.
    """
    kept = pd.Series(True, table.index)
    for column, values in allowed.items():
        if values:
            kept &= table[column].isin(values)
    if names in ("left-out", "only"):
        is_name = table["part_of_speech"] == "name"
        kept &= is_name if names == "only" else ~is_name
    if latin in ("left-out", "only"):
        has_latin = table["form"].str.contains("[A-Za-z]")
        kept &= has_latin if latin == "only" else ~has_latin
    return table[kept]

"""Do groups of words differ in a measure? Any column of a word table can make the groups."""

from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.words.table import codes_in

_LISTS_OF_CODES = ("flags", "note")
_MOST_NUMBERS = 12
"""A column with more distinct numbers than this is cut into bands."""
_BANDS = 5


def _as_numbers(cells: "pd.Series[Any]") -> "pd.Series[float] | None":
    """A column from a user's file is text, even where every cell holds a number."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    try:
        return pd.to_numeric(cells.where(cells != "")).astype(float)
    except ValueError:
        return None


def _number_label(number: float) -> str:
    return np.format_float_positional(number, precision=3, trim="-")


def _groups_of_numbers(numbers: "pd.Series[float]") -> "pd.Series[str]":
    """In rising order. A band is named by its lowest and highest values."""
    known = numbers.dropna().sort_values()
    bands = known
    if known.nunique() > _MOST_NUMBERS:
        # By rank, so that a value which most words share is one band and not the only one.
        bands = (known.rank() * _BANDS / len(known)).map(np.ceil)
    labels = {}
    for band, members in known.groupby(bands):
        low = _number_label(members.min())
        high = _number_label(members.max())
        labels[band] = low if low == high else f"{low} – {high}"
    blanks = pd.Series("", numbers.index[numbers.isna()])
    return pd.concat([bands.map(labels), blanks])


def _groups_of_texts(texts: "pd.Series[str]") -> "pd.Series[str]":
    """The largest first."""
    texts = texts.fillna("").astype("str")
    sizes = texts.map(texts.value_counts()).to_numpy()
    return texts.iloc[np.argsort(-sizes, kind="stable")]


def _groups(table: pd.DataFrame, by: str) -> "pd.Series[str]":
    """Each row's group, in the order that the groups are shown in."""
    if by in _LISTS_OF_CODES:
        return _groups_of_texts(table[by].map(codes_in).explode())
    numbers = _as_numbers(table[by])
    if numbers is None:
        return _groups_of_texts(table[by])
    return _groups_of_numbers(numbers)


def compare_groups(table: pd.DataFrame, by: str, measure: str) -> pd.DataFrame:
    """A row a group: its words that have the measure, their mean, and its 95% t interval.

    Words with nothing in the column are the group "". A word with two flags is in both groups.
    """
    from scipy.special import stdtrit

    columns = list(dict.fromkeys([by, measure]))
    measured = table[columns].dropna(subset=measure).reset_index(drop=True)
    if measured.empty:
        raise InputError(msg("None of these words has this measure."))
    groups = _groups(measured, by)
    members = pd.DataFrame({"group": groups.array, "value": measured[measure][groups.index].array})
    values = members.groupby("group", sort=False)["value"]
    summary = pd.DataFrame({"words": values.size(), "mean": values.mean()})
    reach = stdtrit(summary["words"] - 1, 0.975) * values.sem()
    return summary.assign(low=summary["mean"] - reach, high=summary["mean"] + reach).reset_index()

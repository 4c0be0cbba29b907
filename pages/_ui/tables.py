"""Tables on a page."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui.translation import tr, tr_term
from sentrep_core.messages import Message, clauses, term

_COLUMNS_OF_CODES = {
    "word_structure",
    "score_source",
    "flags",
    "part_of_speech",
    "note",
    "evidence",
    "doubt",
    "state",
    "origin",
    "task",
    "score",
    "split",
    "measure",
    "position",
    "verdict",
    "kind",
}


def _translated(cell: object, is_code: bool) -> object:
    if isinstance(cell, Message):
        return tr(cell)
    if isinstance(cell, str) and is_code:
        return tr(clauses(map(term, cell.split("; "))))  # A cell may list several.
    return cell


def _translated_columns(table: pd.DataFrame, coded: set[str]) -> dict[str, Any]:
    """Our codes and messages in the visitor's language. The downloads keep the codes."""
    columns = {}
    for name, cells in table.select_dtypes(["str", "object"]).items():
        is_code = name in coded
        if is_code or cells.dtype == object:
            columns[str(name)] = [_translated(cell, is_code) for cell in cells]
    return columns


def show_table(
    table: pd.DataFrame,
    alt: str,
    decimals: int = 2,
    columns: dict[str, Any] | None = None,
    coded: Iterable[str] = (),
    as_given: Iterable[object] = (),
    **options: Any,
) -> None:
    """A column's fractions all get the same decimals, so that they line up.

    `coded` names more columns of our codes, and `as_given` the user's own, which are left alone.
    A message with arguments is translated only from a column whose dtype is object.
    """
    config = dict(columns or {})
    for name, values in table.select_dtypes(["float32", "float64"]).items():
        if (values.dropna() % 1 != 0).any():
            number = st.column_config.NumberColumn(format=f"%.{decimals}f")
            given = {key: value for key, value in config.get(str(name), {}).items() if value}
            config[str(name)] = number | given
    options.setdefault("hide_index", True)
    options.setdefault("placeholder", "")
    ours = table.drop(columns=list(as_given), errors="ignore")
    table = table.assign(**_translated_columns(ours, {*_COLUMNS_OF_CODES, *coded}))
    for name in map(str, ours):
        given = config.get(name, {})
        meaning = f"`{name}` {tr(given['help'])}" if given.get("help") else None
        config[name] = given | {"label": tr_term(name), "help": meaning}
    st.dataframe(table, column_config=config, alt=tr(alt), **options)

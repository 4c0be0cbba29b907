"""Tables on a page."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui.translation import chosen, name_of, term, tr

_CODED = {
    "word_structure", "score_source", "flags", "part_of_speech", "note", "evidence", "differences",
    "doubt", "state", "origin", "task", "score", "split", "measure", "position", "verdict",
    "constraint", "without", "kind", "condition",
}  # fmt: skip
_NAMED = {"predicted", "label", "variable", "term", "topic"}


def _worded(table: pd.DataFrame, coded: Iterable[str]) -> pd.DataFrame:
    """Our codes and notes in the visitor's language. The downloads keep the codes."""
    shown = table.copy()
    for names, translate in (
        ({*_CODED, *coded, *(n for n in map(str, table) if n.endswith("_level"))}, term),
        (_NAMED, name_of),
    ):
        for name in table.select_dtypes(["str", "object"]).columns.intersection(list(names)):
            words = {cell: translate(cell) for cell in table[name].dropna().unique()}
            shown[name] = table[name].map(words)
    return shown


def show_table(
    table: pd.DataFrame,
    alt: str,
    decimals: int = 2,
    columns: dict[str, Any] | None = None,
    coded: Iterable[str] = (),
    as_given: bool = False,
    **options: Any,
) -> None:
    """A column's fractions all get the same decimals, so that they line up.

    `coded` names more columns of our codes, and `as_given` means that all of it is the user's.
    """
    config = dict(columns or {})
    for name, values in table.select_dtypes(["float32", "float64"]).items():
        if (values.dropna() % 1 != 0).any():
            number = st.column_config.NumberColumn(format=f"%.{decimals}f")
            given = {key: value for key, value in config.get(str(name), {}).items() if value}
            config[str(name)] = number | given
    options.setdefault("hide_index", True)
    options.setdefault("placeholder", "")
    if chosen() != "en" and not as_given:
        table = _worded(table, coded)
        for name in map(str, table):
            given = config.get(name, {})
            meaning = f"`{name}` {tr(given['help'])}" if given.get("help") else None
            config[name] = given | {"label": term(name), "help": meaning}
    st.dataframe(table, column_config=config, alt=tr(alt), **options)

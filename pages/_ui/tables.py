"""Tables on a page."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui.translation import current_language, name_of, term, tr

_CODED = {
    "word_structure",
    "score_source",
    "flags",
    "part_of_speech",
    "note",
    "evidence",
    "differences",
    "doubt",
    "state",
    "origin",
    "task",
    "score",
    "split",
    "measure",
    "position",
    "verdict",
    "constraint",
    "without",
    "kind",
    "condition",
}
_NAMED = {"predicted", "label", "variable", "term", "topic"}


def _worded(table: pd.DataFrame, coded: Iterable[str]) -> dict[str, "pd.Series[str]"]:
    """Our codes and notes in the visitor's language. The downloads keep the codes."""
    coded, columns = {*_CODED, *coded}, {}
    for name, cells in table.select_dtypes(["str", "object"]).items():
        translate = term if name in coded or str(name).endswith("_level") else name_of
        if translate is term or name in _NAMED:
            columns[str(name)] = cells.map({c: translate(c) for c in cells.dropna().unique()})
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

    `coded` names more columns of our codes, and `as_given` the user's own.
    """
    config = dict(columns or {})
    for name, values in table.select_dtypes(["float32", "float64"]).items():
        if (values.dropna() % 1 != 0).any():
            number = st.column_config.NumberColumn(format=f"%.{decimals}f")
            given = {key: value for key, value in config.get(str(name), {}).items() if value}
            config[str(name)] = number | given
    options.setdefault("hide_index", True)
    options.setdefault("placeholder", "")
    if current_language() != "en":
        ours = table.drop(columns=list(as_given), errors="ignore")
        table = table.assign(**_worded(ours, coded))
        for name in map(str, ours):
            given = config.get(name, {})
            meaning = f"`{name}` {tr(given['help'])}" if given.get("help") else None
            config[name] = given | {"label": term(name), "help": meaning}
    st.dataframe(table, column_config=config, alt=tr(alt), **options)

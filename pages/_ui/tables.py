"""Tables on a page."""

from typing import Any

import pandas as pd
import streamlit as st


def show_table(
    table: pd.DataFrame,
    alt: str,
    decimals: int = 2,
    columns: dict[str, Any] | None = None,
    **options: Any,
) -> None:
    """A column's fractions all get the same decimals, so that they line up."""
    config = dict(columns or {})
    for name, values in table.select_dtypes(["float32", "float64"]).items():
        if (values.dropna() % 1 != 0).any():
            number = st.column_config.NumberColumn(format=f"%.{decimals}f")
            given = {key: value for key, value in config.get(str(name), {}).items() if value}
            config[str(name)] = number | given
    options.setdefault("hide_index", True)
    options.setdefault("placeholder", "")
    st.dataframe(table, column_config=config, alt=alt, **options)

"""People's ratings or times: from a public set, or from a file in one of several layouts."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.text import example
from pages._ui.translation import tr
from pages._ui.upload import offer_data_set, only_rows, upload_table
from sentrep_core.data.ratings import RATING_SETS, Layout, by_rater, likely_layout, rating_set
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import msg

LAYOUTS: dict[Any, str] = {
    "means": msg("One value a word"),
    "wide": msg("A column a rater"),
    "long": msg("A row a judgement"),
}
KINDS = (msg("Higher is more transparent"), msg("Reaction times, or higher is more opaque"))


def judgements(upload: Input) -> tuple[pd.DataFrame, bool]:
    table = upload.table
    word = upload.columns["word"]
    numeric = upload.numeric_columns
    try:
        kind, values, rater, is_time = likely_layout(upload)
    except InputError:
        if not numeric:
            raise
        # Several columns fit, so the user chooses below.
        kind, values, rater, is_time = Layout("means", [], None, False)

    def ask(widget: Any, label: str, options: Sequence[str], *start: Any, **looks: Any) -> Any:
        key = f"_{table.sha256[:12]}-{label}-{options}"
        return controls.file_control(widget, label, key, options, *start, **looks)

    kind = ask(
        st.segmented_control,
        msg("Layout"),
        list(LAYOUTS),
        default=kind,
        required=True,
        format_func=lambda code: tr(LAYOUTS[code]),
    )
    with st.container(horizontal=True):
        if kind == "wide":
            values = ask(
                st.multiselect, msg("The raters' columns"), numeric, values if values[1:] else None
            )
        else:
            start = numeric.index(values[0]) if values else None
            chosen = ask(st.selectbox, msg("Column of the values"), numeric, start)
            if chosen is None:
                listed = ", ".join(numeric)
                raise InputError(
                    msg(
                        "Choose the column of people's values. It could be: {listed}.",
                        listed=listed,
                    )
                )
            values = [chosen]
        others = [str(column) for column in table.frame if column not in (word, *values)]
        if kind == "long":
            at = others.index(rater) if rater in others else None
            rater = ask(st.selectbox, msg("Column of the rater"), others, at)
        rising = ask(st.selectbox, msg("What the values mean"), KINDS, int(is_time), tr) == KINDS[0]
    if not values or (kind == "long" and rater is None):
        raise InputError(msg("Choose the raters' column or columns."))
    return by_rater(upload, Layout(kind, values, rater, not rising)), rising


def peoples_values() -> tuple[pd.DataFrame, bool] | None:
    """A column a rater, and whether higher is more transparent."""
    sources = {"file": msg("My own file")} | {
        name: f"{name}: {tr(what)}" for name, what in RATING_SETS.items()
    }
    if (source := controls.select(msg("People's data"), "data", sources, width=520)) != "file":
        return (rating_set(source), source != "meld-sch") if offer_data_set(source) else None
    if upload := upload_table(msg("Words with ratings or reaction times"), "ratings", ["word"]):
        return judgements(only_rows(upload, "ratings"))
    example(
        "word,rating\nword,rater1,rater2,rater3\nword,rater,rating\n序号,1、书店,2、马虎,3、花生,…",
        msg("Any of these layouts will do:"),
    )
    return None

"""People's ratings or times: from a public set, or from a file in one of several layouts."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.text import example
from pages._ui.translation import tr
from pages._ui.upload import offer_data_set, only_rows, upload_table
from sentrep_core.data import RATING_SETS, Input, Layout, by_rater, likely_layout, rating_set
from sentrep_core.errors import InputError
from sentrep_core.messages import msg

LAYOUTS: dict[Any, str] = {
    "means": msg("One value a word"),
    "wide": msg("A column a rater"),
    "long": msg("A row a judgement"),
}
HIGHER_IS_TRANSPARENT = msg("Higher is more transparent")
HIGHER_IS_OPAQUE = msg("Reaction times, or higher is more opaque")


def _first_guess(upload: Input) -> Layout:
    try:
        return likely_layout(upload)
    except InputError:
        if not upload.numeric_columns:
            raise
        return Layout("means", [], None, False)  # Several columns fit, so the user chooses.


def _ask(
    upload: Input, widget: Any, label: str, options: Sequence[str], *start: Any, **looks: Any
) -> Any:
    key = f"_{upload.table.sha256[:12]}-{label}-{options}"
    return controls.file_control(widget, label, key, options, *start, **looks)


def _ask_for_values(upload: Input, kind: str, guessed: list[str]) -> list[str]:
    numeric = upload.numeric_columns
    if kind == "wide":
        raters = guessed if len(guessed) > 1 else None
        return list(_ask(upload, st.multiselect, msg("The raters' columns"), numeric, raters))
    start = numeric.index(guessed[0]) if guessed else None
    chosen = _ask(upload, st.selectbox, msg("Column of the values"), numeric, start)
    if chosen is None:
        raise InputError(
            msg(
                "Choose the column of people's values. It could be: {columns}.",
                columns=", ".join(numeric),
            )
        )
    return [chosen]


def _ask_for_rater(upload: Input, values: list[str], guessed: str | None) -> str | None:
    taken = (upload.columns["word"], *values)
    others = [str(column) for column in upload.table.frame if column not in taken]
    start = others.index(guessed) if guessed in others else None
    rater: str | None = _ask(upload, st.selectbox, msg("Column of the rater"), others, start)
    return rater


def judgements(upload: Input) -> tuple[pd.DataFrame, bool]:
    guess = _first_guess(upload)
    kind = _ask(
        upload,
        st.segmented_control,
        msg("Layout"),
        list(LAYOUTS),
        default=guess.kind,
        required=True,
        format_func=lambda code: tr(LAYOUTS[code]),
    )
    with st.container(horizontal=True):
        values = _ask_for_values(upload, kind, guess.values)
        rater = _ask_for_rater(upload, values, guess.rater) if kind == "long" else guess.rater
        meanings = (HIGHER_IS_TRANSPARENT, HIGHER_IS_OPAQUE)
        meaning = _ask(
            upload,
            st.selectbox,
            msg("What the values mean"),
            meanings,
            index=1 if guess.is_time else 0,
            format_func=tr,
        )
    if not values or (kind == "long" and rater is None):
        raise InputError(msg("Choose the raters' column or columns."))
    rising = meaning == HIGHER_IS_TRANSPARENT
    return by_rater(upload, Layout(kind, values, rater, not rising)), rising


def peoples_values() -> tuple[pd.DataFrame, bool] | None:
    """A column a rater, and whether higher is more transparent."""
    sources: dict[str, str] = {"file": msg("My own file")}
    for name, description in RATING_SETS.items():
        sources[name] = f"{name}: {tr(description)}"
    source = controls.select(msg("People's data"), "data", sources, width=520)
    if source != "file":
        if not offer_data_set(source):
            return None
        is_time = source == "meld-sch"
        return rating_set(source), not is_time
    if upload := upload_table(msg("Words with ratings or reaction times"), "ratings", ["word"]):
        return judgements(only_rows(upload, "ratings"))
    example(
        "word,rating\nword,rater1,rater2,rater3\nword,rater,rating\n序号,1、书店,2、马虎,3、花生,…",
        msg("Any of these layouts will do:"),
    )
    return None

"""A form for a preset's settings, drawn from the config's own fields."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st

from sentrep_core.config import Reading, TrainConfig, preset_config
from sentrep_core.runs.describe import as_typed

COMMON = ("epochs", "batch_size", "learning_rate", "seed")
_CHOSEN_ELSEWHERE = {"model", "task", "data", *Reading.model_fields}


def _field(defaults: TrainConfig, name: str, preset: str) -> Any:
    field, value = type(defaults).model_fields[name], getattr(defaults, name)
    label, key = name.replace("_", " ").capitalize(), f"{preset}.{name}"
    shared: dict[str, Any] = {"key": key, "help": field.description, "bind": "query-params"}
    if isinstance(value, bool):
        return st.checkbox(label, value, **shared)
    if get_origin(field.annotation) is Literal:
        options = get_args(field.annotation)
        return st.selectbox(label, options, options.index(value), **shared)
    if isinstance(value, int):
        return st.number_input(label, value=value, **shared)
    return st.text_input(label, as_typed(value), **shared)  # A number box would round 1e-6 to 0.00.


def settings_form(preset: str) -> dict[str, Any]:
    """Every setting as entered. The config validates them."""
    defaults = preset_config(preset)
    entered = {}
    for column, name in zip(st.columns(len(COMMON)), COMMON, strict=True):
        with column:
            entered[name] = _field(defaults, name, preset)
    shared = [
        name for name in TrainConfig.model_fields if name not in {*COMMON, *_CHOSEN_ELSEWHERE}
    ]
    own = [name for name in type(defaults).model_fields if name not in TrainConfig.model_fields]
    for title, names in (("The model's settings", own), ("More training settings", shared)):
        with st.expander(title):
            for start in range(0, len(names), 4):
                for column, name in zip(
                    st.columns(4, vertical_alignment="bottom"),
                    names[start : start + 4],
                    strict=False,
                ):
                    with column:
                        entered[name] = _field(defaults, name, preset)
    return entered

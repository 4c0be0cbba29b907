"""A form for a preset's settings, drawn from the config's own fields."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from pages._ui import controls
from pages._ui.translation import tr, tr_term
from sentrep_core.config import Reading, Settings, TrainConfig, as_typed, setting_help
from sentrep_core.families.presets import preset_config
from sentrep_core.messages import msg

COMMON = ("epochs", "batch_size", "learning_rate", "seed")
_LABELS = {"as_spaced": msg("Keep my segmentation"), "keep_script": msg("Keep Traditional text")}
_CHOSEN_ELSEWHERE = {"model", "task", "data", "guide", *Reading.model_fields}


def _field(defaults: Settings, name: str, preset: str) -> Any:
    field, value = type(defaults).model_fields[name], getattr(defaults, name)
    label, key = _LABELS.get(name) or name.replace("_", " ").capitalize(), f"{preset}.{name}"
    if tr_term(name) != name and name not in _LABELS:  # Messages and commands use the name.
        label = f"{tr_term(name)} `{name}`"
    if isinstance(value, bool):
        return controls.toggle(label, key, value, help=setting_help(type(defaults), name))
    if get_origin(field.annotation) is Literal:
        return controls.select(
            label,
            key,
            controls.coded(get_args(field.annotation)),
            value,
            help=setting_help(type(defaults), name),
        )
    if isinstance(value, int):
        return controls.number(label, key, value, help=setting_help(type(defaults), name))
    # A number box would round 1e-6 to 0.00.
    return controls.text(label, key, as_typed(value), help=setting_help(type(defaults), name))


def fields(defaults: Settings, names: Sequence[str], preset: str) -> dict[str, Any]:
    entered = {}
    for start in range(0, len(names), 4):
        for column, name in zip(
            st.columns(4, vertical_alignment="bottom"), names[start : start + 4], strict=False
        ):
            with column:
                entered[name] = _field(defaults, name, preset)
    return entered


def settings_form(preset: str) -> dict[str, Any]:
    """Every setting as entered. The config validates them."""
    defaults = preset_config(preset)
    entered = fields(defaults, COMMON, preset)
    shared = [
        name for name in TrainConfig.model_fields if name not in {*COMMON, *_CHOSEN_ELSEWHERE}
    ]
    own = [
        name
        for name in type(defaults).model_fields
        if name not in {*TrainConfig.model_fields, *_CHOSEN_ELSEWHERE}
    ]
    for title, names in (
        (msg("The model's settings"), own),
        (msg("More training settings"), shared),
    ):
        with st.expander(tr(title)):
            entered |= fields(defaults, names, preset)
    return entered

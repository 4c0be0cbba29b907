"""A form for a preset's settings, drawn from the config's own fields."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

import streamlit as st

from pages._ui import controls
from pages._ui.translation import tr, tr_term
from sentrep_core.config import Reading, Settings, TrainConfig, as_typed
from sentrep_core.config_help import setting_help
from sentrep_core.families import preset_config
from sentrep_core.messages import msg

COMMON = ("epochs", "batch_size", "learning_rate", "seed")
_IN_A_ROW = 3
_LABELS = {"as_spaced": msg("Keep my segmentation"), "keep_script": msg("Keep Traditional text")}
_CHOSEN_ELSEWHERE = {"model", "task", "data", "guide", *Reading.model_fields}


def _label(name: str) -> str:
    if name in _LABELS:
        return _LABELS[name]
    words = tr_term(name)
    return words[0].upper() + words[1:]


def _field(defaults: Settings, name: str, preset: str) -> Any:
    annotation = type(defaults).model_fields[name].annotation
    default = getattr(defaults, name)
    label = _label(name)
    key = f"{preset}.{name}"
    # Messages and commands use the code.
    meaning = f"`{name}` {tr(setting_help(type(defaults), name))}"
    if isinstance(default, bool):
        return controls.toggle(label, key, default, help=meaning)
    if get_origin(annotation) is Literal:
        options = controls.coded(get_args(annotation))
        return controls.select(label, key, options, default, help=meaning)
    if isinstance(default, int):
        return controls.number(label, key, default, help=meaning)
    # A number box would round 1e-6 to 0.00.
    return controls.text(label, key, as_typed(default), help=meaning)


def fields(defaults: Settings, names: Sequence[str], preset: str) -> dict[str, Any]:
    entered = {}
    for start in range(0, len(names), _IN_A_ROW):
        columns = st.columns(_IN_A_ROW, vertical_alignment="bottom")
        for column, name in zip(columns, names[start:], strict=False):
            with column:
                entered[name] = _field(defaults, name, preset)
    return entered


def settings_form(preset: str) -> dict[str, Any]:
    """Every setting as entered. The config validates them."""
    defaults = preset_config(preset)
    others = [
        name for name in type(defaults).model_fields if name not in {*COMMON, *_CHOSEN_ELSEWHERE}
    ]
    shared = [name for name in others if name in TrainConfig.model_fields]
    own = [name for name in others if name not in shared]
    with st.expander(tr(msg("The model's settings"))):
        entered = fields(defaults, own, preset)
    with st.expander(tr(msg("Training settings"))):
        entered |= fields(defaults, [*COMMON, *shared], preset)
    return entered

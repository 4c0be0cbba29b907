"""Choosing a model, and keeping models and results between clicks."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

import streamlit as st
import torch
from threadpoolctl import threadpool_limits

from pages._ui import address, controls
from pages._ui.frame import messages, progress
from pages._ui.text import notice, say
from sentrep_core.analysis.gates import require_mixed
from sentrep_core.analysis.predictions import Progress
from sentrep_core.config import MixedConfig
from sentrep_core.errors import InputError
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL, is_classroom
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import Listed, list_runs
from sentrep_core.runs.model import Model, open_model

Need = Literal["any", "words", "both parts", "detectors", "classes"]
T = TypeVar("T")
_KEPT_RESULTS = 6

# Threads that spin while they wait for a core, behind the browser or a job, are slower than fewer.
torch.set_num_threads(max((os.cpu_count() or 1) // 2, 1))
threadpool_limits(torch.get_num_threads(), "blas")


@st.cache_resource(max_entries=6, show_spinner="Loading the model")
def _opened(folder: Path, name: str, stamp: str) -> Model:
    """Every visitor gets this same object, so nothing may change it."""
    return open_model(Run(folder, name), "cpu")


def visible_runs() -> list[Listed]:
    """A classroom is not told of damaged runs, whose messages name this computer's folders."""
    return [item for item in list_runs() if not (item.problem and is_classroom())]


def _unsuitable(item: Listed, need: Need) -> str:
    if item.problem:
        return item.problem
    config, state = item.run.config, item.run.status().state
    if state != "finished":
        return f"{item.name} is {state}, not finished."
    if need == "classes" and item.run.record.task != "classify":
        return f"{item.name} was trained on pairs, so it has no classes for one text."
    if not isinstance(config, MixedConfig):
        if need in ("words", "both parts"):
            return f"{item.name} reads glyph images, so it has no word vectors."
        if need == "detectors" and item.run.record.task != "classify":
            return f"{item.name} was trained on pairs, so it has no topics to explain."
    elif need == "detectors":
        return f"{item.name} reads words, not glyph images, so it has no n-gram detectors."
    elif need == "both parts" and config.word_layer in ("word", "character"):
        return (
            f"{item.name} has the {config.word_layer} layer, which does not mix words with "
            "characters."
        )
    return ""


def _choose(
    need: Need, label: str, key: str, default: str | None, resets: Sequence[str] = ()
) -> Model | None:
    listed = {item.name: item for item in visible_runs()}
    reasons = {name: _unsuitable(item, need) for name, item in listed.items()}
    suited = [name for name, reason in reasons.items() if not reason]
    if not suited:
        raise InputError("No model suits this page. " + " ".join(reasons.values()))
    asked = address.current().values.get(key, [""])[-1]
    start = default if default in (None, *suited) else suited[0]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, width=340):
        name = controls.select(label, key, suited, start, resets, placeholder="None")
        if others := [reason for reason in reasons.values() if reason]:
            with st.popover("Not listed?", type="tertiary"):
                notice("\n".join(others))
    if asked and asked not in suited:
        notice(reasons.get(asked, f"There is no model called {asked} on this computer."), "warning")
    return None if name is None else _opened(listed[name].run.folder, name, listed[name].run.stamp)


def pick_model(
    need: Need = "any",
    label: str = "Model",
    key: str = "model",
    default: str = "",
    resets: Sequence[str] = (),
) -> Model:
    model = _choose(
        need,
        label,
        key,
        default or (GLYPH_MODEL if need in ("detectors", "classes") else MIXED_MODEL),
        resets,
    )
    assert model is not None
    return model


def pick_second_model() -> Model | None:
    return _choose("any", "A second model, side by side", "second", None)


def side_by_side(models: list[Model], show: Callable[[Model, int], None]) -> None:
    """A column a model, numbered from 1. One model's bad input leaves the other's column alone."""
    columns = st.columns(len(models), border=True)
    for side, (column, model) in enumerate(zip(columns, models, strict=True), start=1):
        with column, messages():
            if len(models) > 1:
                say(model.run.name)
            show(model, side)


def pick_mixed(need: Need = "words") -> tuple[Model, MixedEncoder]:
    model = pick_model(need)
    return model, require_mixed(model.network.encoder)


def remembered(key: Hashable, doing: str, compute: Callable[[Progress], T]) -> T:
    """A visitor's last few results. Unlike st.cache_data, this can show a progress bar."""
    kept: OrderedDict[Hashable, T] = st.session_state.setdefault("_results", OrderedDict())
    key = (address.current().page, key)
    if key not in kept:
        with progress(doing) as update:
            kept[key] = compute(update)
    kept.move_to_end(key)
    while len(kept) > _KEPT_RESULTS:
        kept.popitem(last=False)
    return kept[key]

"""Choosing a model, and keeping models and results between clicks."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TypeVar

import streamlit as st

from pages._ui import address, controls
from pages._ui.frame import messages, progress
from pages._ui.text import notice, verbatim
from pages._ui.translation import tr
from sentrep_core import api
from sentrep_core.api import InputError, Model, Run

T = TypeVar("T")
_KEPT_RESULTS = 6

DEVICES = {"auto": "Automatic", "cpu": "CPU", "cuda": "GPU (CUDA)", "mps": "GPU (Apple)"}


@st.cache_resource(max_entries=6, show_spinner=False)
def _opened(folder: Path, name: str, stamp: str, device: str) -> Model:
    """Every visitor gets this same object, so nothing may change it."""
    automatic = os.environ.get(api.DEVICE) or "auto"
    return Model(Run(folder, name), automatic if device == "auto" else device)


def usual_model(name: str) -> Model:
    return _opened((run := api.find_run(name)).folder, name, run.stamp, "auto")


visible_runs = api.list_runs


def _choose(
    need: api.Need, label: str, key: str, default: str | None, resets: Sequence[str] = ()
) -> Model | None:
    listed = {item.name: item for item in api.list_runs()}
    reasons = {name: item.problem or item.run.lack(need) for name, item in listed.items()}
    suited = [name for name, reason in reasons.items() if not reason]
    if not suited:
        raise InputError("No model suits this page. " + " ".join(reasons.values()))
    asked = address.current().values.get(key, [""])[-1]
    start = default if default in (None, *suited) else suited[0]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, width=290):
        name = controls.select(label, key, suited, start, resets, placeholder="None")
        with st.popover(tr("More"), type="tertiary"):
            device = controls.select(
                "Device", f"{key}-device", DEVICES, disabled=api.is_classroom()
            )
            if others := [reason for reason in reasons.values() if reason]:
                notice("\n".join(["Not listed here:", *others]))
    if asked and asked not in suited:
        notice(reasons.get(asked, f"There is no model called {asked} on this computer."), "warning")
    if name is None:
        return None
    run = listed[name].run
    return _opened(run.folder, name, run.stamp, "auto" if api.is_classroom() else device)


def pick_model(
    need: api.Need = "any",
    label: str = "Model",
    key: str = "model",
    default: str = "",
    resets: Sequence[str] = (),
) -> Model:
    model = _choose(
        need,
        label,
        key,
        default or (api.GLYPH_MODEL if need in ("detectors", "classes") else api.MIXED_MODEL),
        resets,
    )
    assert model is not None
    return model


def pick_second_model(need: api.Need = "any", default: str | None = None) -> Model | None:
    return _choose(need, "A second model, side by side", "second", default)


def side_by_side(models: list[Model], show: Callable[[Model, int], None]) -> None:
    """A column a model, numbered from 1. One model's bad input leaves the other's column alone."""
    columns = st.columns(len(models), border=True)
    for side, (column, model) in enumerate(zip(columns, models, strict=True), start=1):
        with column, messages():
            if len(models) > 1:
                verbatim(model.run.name)
            show(model, side)


def remembered(key: Hashable, doing: str, compute: Callable[[api.Progress], T]) -> T:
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

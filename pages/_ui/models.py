"""Choosing a model, and keeping models and results between clicks."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import streamlit as st

from pages._ui import address, controls
from pages._ui.frame import messages, progress
from pages._ui.text import notice, verbatim
from pages._ui.translation import tr
from sentrep_core.errors import InputError
from sentrep_core.messages import lines_of, msg, sentences
from sentrep_core.paths import DEVICE, GLYPH_MODEL, MIXED_MODEL, is_classroom
from sentrep_core.progress import Progress
from sentrep_core.runs import Model, Need, Run, list_runs, open_model

T = TypeVar("T")
_KEPT_RESULTS = 6

DEVICES = {
    "auto": msg("Automatic"),
    "cpu": "CPU",
    "cuda": msg("GPU (CUDA)"),
    "mps": msg("GPU (Apple)"),
}


def usual_model(name: str | Run, device: str = "auto") -> Model:
    """On the device that `sentrep app` was given, unless the visitor chose one."""
    if device == "auto" or is_classroom():
        device = os.environ.get(DEVICE) or "auto"
    return open_model(name, device)


def _choose(
    need: Need, label: str, key: str, default: str | None, resets: Sequence[str] = ()
) -> Model | None:
    listed = {item.name: item for item in list_runs()}
    reasons = {name: item.problem or item.run.why_unsuited(need) for name, item in listed.items()}
    suited = [name for name, reason in reasons.items() if not reason]
    if not suited:
        raise InputError(sentences([msg("No model suits this page."), *reasons.values()]))
    asked = address.current().values.get(key, [""])[-1]
    start = default if default in (None, *suited) else suited[0]
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, width=290):
        name = controls.select(label, key, suited, start, resets, placeholder=msg("None"))
        with st.popover(tr(msg("More")), type="tertiary"):
            device = controls.select(
                msg("Device"), f"{key}-device", DEVICES, disabled=is_classroom()
            )
            if others := [reason for reason in reasons.values() if reason]:
                notice(lines_of([msg("Not listed here:"), *others]))
    if asked and asked not in suited:
        notice(
            reasons.get(
                asked, msg("There is no model called {asked} on this computer.", asked=asked)
            ),
            "warning",
        )
    if name is None:
        return None
    return usual_model(listed[name].run, device)


def pick_model(
    need: Need = "any",
    label: str = msg("Model"),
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


def pick_second_model(need: Need = "any", default: str | None = None) -> Model | None:
    return _choose(need, msg("A second model, side by side"), "second", default)


def side_by_side(models: list[Model], show: Callable[[Model, int], None]) -> None:
    """A column a model, numbered from 1. One model's bad input leaves the other's column alone."""
    columns = st.columns(len(models), border=True)
    for side, (column, model) in enumerate(zip(columns, models, strict=True), start=1):
        with column, messages():
            if len(models) > 1:
                verbatim(model.run.name)
            show(model, side)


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

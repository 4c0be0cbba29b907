"""Choosing a model, and keeping models and results between clicks."""

import os
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from pages._ui import address, controls
from pages._ui.frame import corner, messages, progress
from pages._ui.text import aside, notice, verbatim
from pages._ui.translation import tr
from sentrep_core.errors import InputError
from sentrep_core.messages import lines_of, msg, sentences
from sentrep_core.paths import DEVICE, GLYPH_MODEL, MIXED_MODEL, PAPERS_MODEL, is_classroom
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
_SHIPPED = {
    MIXED_MODEL: msg("The guided gate"),
    PAPERS_MODEL: msg("The paper's gate"),
    GLYPH_MODEL: msg("Old and recent news"),
    "glyph-news": msg("Old news alone"),
    "glyph-news-pixels": msg("Kernels as images"),
    "glyph-news-simplified": msg("Simplified only"),
    "glyph-news-traditional": msg("Traditional only"),
}


def usual_model(name: str | Run, device: str = "auto") -> Model:
    """On the device that `sentrep app` was given, unless the visitor chose one."""
    if device == "auto" or is_classroom():
        device = os.environ.get(DEVICE) or "auto"
    return open_model(name, device)


def model_title(name: str) -> str:
    """A shipped model in words. Its name follows, since commands and the manual use that."""
    if name not in _SHIPPED:
        return name
    return msg("{title} ({name})", title=_SHIPPED[name], name=name)


def _more_about_models(key: str, reasons: Iterable[str]) -> str:
    """Returns the device."""
    device = controls.select(msg("Device"), f"{key}-device", DEVICES, disabled=is_classroom())
    if unsuited := list(filter(None, reasons)):
        with st.expander(tr(msg("Not listed here"))):
            aside(lines_of(unsuited))
    return device


def _choose(
    need: Need, label: str, key: str, default: str | None, resets: Sequence[str], is_folded: bool
) -> Model | None:
    listed = {item.name: item for item in list_runs()}
    reasons = {name: item.problem or item.run.why_unsuited(need) for name, item in listed.items()}
    suited = {name: model_title(name) for name, reason in reasons.items() if not reason}
    if not suited:
        raise InputError(sentences([msg("No model suits this page."), *reasons.values()]))
    asked = address.current().values.get(key, [""])[-1]
    start = default if default in (None, *suited) else next(iter(suited))
    select = partial(controls.select, label, key, suited, start, resets, placeholder=msg("None"))
    if is_folded:
        with corner():
            with st.popover(tr(label), type="tertiary"), st.container(width=420):
                name = select()
                device = _more_about_models(key, reasons.values())
            if name != start:  # Nobody should take another model's answer for the usual one's.
                verbatim(name, "sr-chosen")
    else:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, width=430):
            name = select()
            with st.popover(tr(msg("More")), type="tertiary"):
                device = _more_about_models(key, reasons.values())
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
    is_folded: bool = True,
) -> Model:
    """It folds into the page's corner, unless the page is about comparing models."""
    usual = GLYPH_MODEL if need in ("detectors", "classes") else MIXED_MODEL
    model = _choose(need, label, key, default or usual, resets, is_folded)
    assert model is not None
    return model


def pick_second_model(
    need: Need = "any", default: str | None = None, is_folded: bool = True
) -> Model | None:
    return _choose(need, msg("A second model"), "second", default, (), is_folded)


def side_by_side(models: list[Model], show: Callable[[Model, int], None]) -> None:
    """A column a model, numbered from 1. One model's bad input leaves the other's column alone."""
    columns = st.columns(len(models), border=True)
    for side, (column, model) in enumerate(zip(columns, models, strict=True), start=1):
        with column, messages():
            if len(models) > 1:
                verbatim(tr(model_title(model.run.name)))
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

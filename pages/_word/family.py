"""The Word view: choosing a constituent, and how to show its words."""

from typing import Any

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.text import language, section
from pages._ui.words import COLOURINGS, structure_filter
from pages._word.by_position import family_by_position
from pages._word.by_sense import family_by_sense, labelled_senses
from sentrep_core.messages import msg
from sentrep_core.runs import Model
from sentrep_core.text import is_han
from sentrep_core.words import SenseMethod, constituents, written_form

METHODS: dict[SenseMethod, str] = {
    "labelled": msg("Labels"),
    "translation": msg("The paper's translation method"),
    "cluster": msg("The paper's cluster method"),
}
_COLOURINGS = {code: COLOURINGS[code] for code in ("word_structure", "score_source", "kind")}
_USUAL_CLUSTERS = 3


def _parts(row: "pd.Series[Any]") -> dict[str, str]:
    """The constituents and the characters: each one's form, and how it was typed."""
    parts = {}
    for side, part in zip(("c1", "c2"), constituents(row), strict=False):
        parts[row[side]] = part.text
    return parts | dict(zip(row["form"], written_form(row), strict=True))


def _has_labelled_senses(part: str) -> bool:
    if len(part) > 1 or not is_han(part):
        return False
    senses, _ = labelled_senses(part)
    return not senses.empty


def family(model: Model, row: "pd.Series[Any]") -> None:
    section(msg("A character's family"))
    with st.container(horizontal=True):
        part = controls.select(msg("Constituent"), "character", _parts(row), width=110)
        structures = structure_filter(width=170)
        colour = controls.select(msg("Colour by"), "colour", _COLOURINGS, width=190)
        method = controls.select(msg("Senses by"), "senses", METHODS, width=270)
        clusters = _USUAL_CLUSTERS
        if method == "cluster":
            clusters = controls.number(msg("Clusters"), "clusters", clusters, 2, 8, width=140)
    is_traditional = language(written_form(row)) == "zh-Hant"
    if method == "labelled" and _has_labelled_senses(part):
        family_by_sense(part, row["form"], structures, colour, is_traditional)
    else:
        family_by_position(
            model, part, row["form"], structures, colour, is_traditional, method, clusters
        )

"""Closing or opening one character's gate, to see what it does."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
import streamlit as st

from pages._characters.cards import typed_characters
from pages._ui import controls
from pages._ui.download import download_csv
from pages._ui.tables import show_table
from pages._ui.text import aside, caption
from pages._ui.translation import tr
from sentrep_core import api
from sentrep_core.errors import InputError
from sentrep_core.explain import effect_of_setting_gate
from sentrep_core.messages import msg
from sentrep_core.runs import Model

OPENINGS = {0.0: msg("Closed"), 1.0: msg("Open"), 3.0: msg("Three times open")}
Gate = dict[Hashable, Any]
"""A row of the table of gates."""


def gates_in(model: Model, text: str, as_spaced: bool) -> dict[str, Gate]:
    """By a code for links, such as 马虎-2."""
    places = api.gates([text], model=model, as_spaced=as_spaced).dropna(subset="position")
    places = places[places["form"].str.len() > 1].drop_duplicates(["form", "position"])
    if places.empty:
        raise InputError(msg("Type a text that has a word of two or more characters."))
    places = places.assign(character=typed_characters(places))
    return {f"{gate['form']}-{gate['position']:.0f}": gate for gate in places.to_dict("records")}


def gate_labels(gates: dict[str, Gate]) -> dict[str, str]:
    labels = {
        code: tr(msg("{character} in {word}", character=gate["character"], word=gate["word"]))
        for code, gate in gates.items()
    }
    if len(set(labels.values())) == len(labels):
        return labels
    # Only their positions tell the two gates of 谢谢 apart.
    return {code: f"{labels[code]} ({gate['position']:.0f})" for code, gate in gates.items()}


def gate_switch(model: Model) -> None:
    left, right = st.columns(2)
    with left:
        first = controls.text(msg("A sentence or a word"), "s1", "他很马虎", resets=["gate"])
    with right:
        second = controls.text(msg("Compared with"), "s2", "他像老虎")
    as_spaced = controls.spacing_switch()
    gates = gates_in(model, first, as_spaced)
    narrowest = min(gates, key=lambda code: gates[code]["gate_weight"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        code = controls.select(msg("The gate of"), "gate", gate_labels(gates), narrowest, width=200)
        opening = controls.choice(msg("Set it to"), "opening", OPENINGS, default=3.0)
    chosen = gates[code]
    with st.spinner(tr(msg("Finding the neighbours"))):
        scores, neighbours = effect_of_setting_gate(
            model.mixed, first, second, chosen["form"], int(chosen["position"]), opening, as_spaced
        )
    caption(
        msg(
            "Left is the model as it was trained. Right is the same model with this one gate set "
            "by hand: closed, it takes nothing from the character, and open, all of it."
        )
    )
    titles = (
        msg("As learned: weight {gate_weight:.2f}", gate_weight=chosen["gate_weight"]),
        msg("{setting}: weight {weight:.2f}", setting=OPENINGS[opening], weight=opening),
    )
    learned_score, set_score = scores
    changes = (None, f"{set_score - learned_score:+.3f}")
    tables = []
    for side, column in enumerate(st.columns(2, border=True)):
        with column:
            st.markdown(f"**{tr(titles[side])}**")
            st.metric(tr(msg("The pair's cosine")), f"{scores[side]:.3f}", changes[side])
            aside(msg("Nearest to {word}:", word=chosen["word"]))
            show_table(neighbours[side], msg("The word's neighbours"))
        tables.append(neighbours[side].assign(gate=titles[side], pair_cosine=scores[side]))
    download_csv(pd.concat(tables), "gate-switch")

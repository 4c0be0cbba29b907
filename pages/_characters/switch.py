"""Closing or opening one character's gate, to see what it does."""

import pandas as pd
import streamlit as st

from pages._ui import controls
from pages._ui.download import download_csv
from pages._ui.tables import show_table
from pages._ui.text import aside, caption
from pages._ui.translation import tr
from sentrep_core import api
from sentrep_core.errors import InputError
from sentrep_core.explain.gates import effect_of_setting_gate
from sentrep_core.messages import msg, term
from sentrep_core.runs.model import Model

OPENINGS = {0.0: msg("Closed"), 1.0: msg("Open"), 3.0: msg("Three times open")}


def gate_switch(model: Model) -> None:
    left, right = st.columns(2)
    with left:
        first = controls.text(msg("A sentence or a word"), "s1", "他很马虎", resets=["gate"])
    with right:
        second = controls.text(msg("Compared with"), "s2", "他像老虎")
    places = api.gates([first], model=model).dropna(subset="position")
    places = places[places["form"].str.len() > 1].drop_duplicates(["form", "position"])
    if places.empty:
        raise InputError(msg("Type a text that has a word of two or more characters."))
    gates = {f"{row['form']}-{row['position']:.0f}": row for row in places.to_dict("records")}
    labels = {
        code: msg("{character} in {word}", character=row["character"], word=row["word"])
        for code, row in gates.items()
    }
    if len(set(labels.values())) < len(labels):  # As in 谢谢.
        labels = {
            code: f"{tr(label)} ({code.rpartition('-')[2]})" for code, label in labels.items()
        }
    narrowest = min(gates, key=lambda code: gates[code]["gate_weight"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = gates[controls.select(msg("The gate of"), "gate", labels, narrowest, width=200)]
        opening = controls.choice(msg("Set it to"), "opening", OPENINGS, default=3.0)
    with st.spinner(tr(msg("Finding the neighbours"))):
        scores, neighbours = effect_of_setting_gate(
            model.mixed, first, second, chosen["form"], int(chosen["position"]), opening
        )
    caption(
        msg(
            "Left is the model as it was trained. Right is the same model with this one gate set "
            "by hand: closed, it takes nothing from the character, and open, all of it."
        )
    )
    titles = (
        msg("As learned: weight {gate_weight:.2f}", gate_weight=chosen["gate_weight"]),
        msg("{openings}: weight {opening:.2f}", openings=term(OPENINGS[opening]), opening=opening),
    )
    for at, column in enumerate(st.columns(2, border=True)):
        with column:
            st.markdown(f"**{tr(titles[at])}**")
            change = f"{scores[1] - scores[0]:+.3f}" if at else None
            st.metric(tr(msg("The pair's cosine")), f"{scores[at]:.3f}", change)
            aside(msg("Nearest to {word}:", word=chosen["word"]))
            show_table(neighbours[at], msg("The word's neighbours"))
    rows = (
        near.assign(gate=title, pair_cosine=score)
        for near, title, score in zip(neighbours, titles, scores, strict=True)
    )
    download_csv(pd.concat(rows), "gate-switch")

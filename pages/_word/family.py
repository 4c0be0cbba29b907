"""The Word view: a constituent across its words, and its senses."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, section
from pages._ui.translation import tr_term
from pages._ui.words import COLOURINGS, categories, structure_filter
from sentrep_core.messages import msg, term
from sentrep_core.runs.model import Model
from sentrep_core.words.relatives import family_table
from sentrep_core.words.selection import select_words
from sentrep_core.words.senses import SenseMethod
from sentrep_research.papers.people import SENSES

METHODS: dict[SenseMethod, str] = {"translation": msg("Translation"), "cluster": msg("Cluster")}
HOW = {
    "translation": msg("Each word takes the nearest of the character's English meanings."),
    "cluster": msg("The words' vectors are grouped with k-means."),
}
SHOWN = 24


def _chart(words: pd.DataFrame, title: str, shades: dict[str, str]) -> alt.LayerChart:
    axis = alt.Axis(values=[0, 3, 6, 9])
    x = alt.X("rating:Q", title=tr_term(title), scale=alt.Scale(domain=[0, 15]), axis=axis)
    order = charts.in_order(words["word"])
    y = alt.Y("word:N", scale=order, title=None, axis=charts.label_axis(words["word"]))
    scale = alt.Scale(domain=list(shades), range=list(shades.values()))
    legend = alt.Legend(orient="bottom", title=None, columns=2)
    bars = alt.Chart(mark="bar").encode(
        x=x,
        y=y,
        tooltip=charts.tooltips("word:N", "english:N", "sense:N", "rating:Q"),
        color=alt.Color("category:N", scale=scale, legend=legend),
    )
    text = alt.MarkDef("text", align="left", dx=5, limit=100, color=charts.NEUTRAL)
    labels = alt.Chart(mark=text).encode(x=x, y=y, text="sense:N")
    shown = words[["word", "rating", "english", "sense", "category"]]
    return alt.LayerChart(data=shown, layer=[bars, labels], height=alt.Step(23))


def family(model: Model, row: "pd.Series[Any]") -> None:
    section(msg("A character's family"))
    with st.container(horizontal=True):
        options = list(dict.fromkeys([*filter(None, (row["c1"], row["c2"])), *row["form"]]))
        part = controls.select(msg("Constituent"), "character", options, width=110)
        structures = structure_filter(width=170)
        colour = controls.select(
            msg("Colour by"), "colour", dict(list(COLOURINGS.items())[:3]), width=190
        )
        method = controls.choice(msg("Senses by"), "senses", METHODS)
        count = (
            controls.number(msg("Clusters"), "clusters", 3, 2, 8, width=140)
            if method == "cluster"
            else 3
        )
    words, senses = family_table(model.measures.space, model.measures, part, method, count)
    if (words := select_words(words, word_structure=structures)).empty:
        notice(msg("No such word of the vocabulary has {part} as a constituent.", part=part))
        return
    caption(
        msg(
            "Its commonest words, from where it keeps its meaning (top) to where it loses it. "
            "Beside each bar is the sense that the word is taken to use."
        )
    )
    drawn, (category, shades) = [], categories(words, colour)
    for column, position in zip(st.columns(2), ("first", "second"), strict=True):
        side = words.assign(category=category)[words["position"] == position]
        commonest = side["corpus_count"].fillna(0).rank(ascending=False, method="first") <= SHOWN
        side = side[commonest | (side["word"] == row["form"])]
        if len(side := side.sort_values("rating", ascending=False, kind="stable")):
            drawn.append(
                _chart(
                    side,
                    msg("Rating as the {position} constituent", position=term(position)),
                    shades,
                )
            )
            with column:
                charts.draw(
                    drawn[-1],
                    msg("The family with this constituent {position}", position=term(position)),
                )
    download_table_and_figure(words, lambda: alt.hconcat(*drawn), "family")
    if len(senses):
        caption(msg("Its senses. {how}", how=term(HOW[method])))
        show_table(senses, msg("The character's senses"))
        download_csv(senses, "senses")
        checked = SENSES.stored().set_index("method")
        aside(
            msg(
                "Against Peking University's sense labels for {words:,} words, this method's "
                "adjusted Rand index is {adjusted_rand:.2f}, where 0 is chance and 1 is full "
                "agreement (sentrep reproduce senses).",
                words=checked["words"][method],
                adjusted_rand=checked["adjusted_rand"][method],
            )
        )

"""The Word view: a constituent across its words, and its senses."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, section
from pages._ui.translation import tr
from pages._ui.words import COLOURINGS, categories, structure_filter
from sentrep_core.messages import msg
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
_AXIS_TITLES = {
    "first": msg("Rating as the first constituent"),
    "second": msg("Rating as the second constituent"),
}
_DESCRIPTIONS = {
    "first": msg("The family with this constituent first"),
    "second": msg("The family with this constituent second"),
}
_COLOURINGS = {code: COLOURINGS[code] for code in ("word_structure", "score_source", "kind")}
_USUAL_CLUSTERS = 3
SHOWN = 24


def _chart(words: pd.DataFrame, title: str, shades: dict[str, str]) -> alt.LayerChart:
    axis = alt.Axis(values=[0, 3, 6, 9])
    x = alt.X("rating:Q", title=tr(title), scale=alt.Scale(domain=[0, 15]), axis=axis)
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
    shown = words[["word", "rating", "english", "category"]].assign(sense=words["sense"].map(tr))
    return alt.LayerChart(data=shown, layer=[bars, labels], height=alt.Step(23))


def _commonest(words: pd.DataFrame, form: str) -> pd.DataFrame:
    """With the word in view, however rare it is. The highest rated is first."""
    ranks = words["corpus_count"].fillna(0).rank(ascending=False, method="first")
    shown = words[(ranks <= SHOWN) | (words["word"] == form)]
    return shown.sort_values("rating", ascending=False, kind="stable")


def _charts_by_position(words: pd.DataFrame, form: str, colour: str) -> None:
    category, shades = categories(words, colour)
    coloured = words.assign(category=category)
    drawn = []
    for column, position in zip(st.columns(2), ("first", "second"), strict=True):
        shown = _commonest(coloured[coloured["position"] == position], form)
        if shown.empty:
            continue
        chart = _chart(shown, _AXIS_TITLES[position], shades)
        drawn.append(chart)
        with column:
            charts.draw(chart, _DESCRIPTIONS[position])
    download_table_and_figure(words, lambda: alt.hconcat(*drawn), "family")


def _senses(senses: pd.DataFrame, method: SenseMethod) -> None:
    caption(msg("Its senses. {how}", how=HOW[method]))
    show_table(senses, msg("The character's senses"))
    download_csv(senses, "senses")
    checked = SENSES.stored().set_index("method")
    aside(
        msg(
            "Against Peking University's sense labels for {words:,} words, this method's adjusted "
            "Rand index is {adjusted_rand:.2f}, where 0 is chance and 1 is full agreement "
            "(sentrep reproduce senses).",
            words=checked["words"][method],
            adjusted_rand=checked["adjusted_rand"][method],
        )
    )


def family(model: Model, row: "pd.Series[Any]") -> None:
    section(msg("A character's family"))
    with st.container(horizontal=True):
        constituents = [row["c1"], row["c2"]] if row["c1"] else []
        options = list(dict.fromkeys([*constituents, *row["form"]]))
        part = controls.select(msg("Constituent"), "character", options, width=110)
        structures = structure_filter(width=170)
        colour = controls.select(msg("Colour by"), "colour", _COLOURINGS, width=190)
        method = controls.choice(msg("Senses by"), "senses", METHODS)
        clusters = _USUAL_CLUSTERS
        if method == "cluster":
            clusters = controls.number(msg("Clusters"), "clusters", clusters, 2, 8, width=140)
    words, senses = family_table(model.measures.space, model.measures, part, method, clusters)
    words = select_words(words, word_structure=structures)
    if words.empty:
        notice(msg("No such word of the vocabulary has {part} as a constituent.", part=part))
        return
    caption(
        msg(
            "Its commonest words, from where it keeps its meaning (top) to where it loses it. "
            "Beside each bar is the sense that the word is taken to use."
        )
    )
    _charts_by_position(words, row["form"], colour)
    if not senses.empty:
        _senses(senses, method)

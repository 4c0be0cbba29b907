"""The Check against people page: its figures, each with its table and downloads."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_figure, download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import caption, section
from pages._ui.translation import tr, tr_term
from sentrep_core.messages import msg, sentences
from sentrep_core.words import disagreements

HEADINGS = {
    "spearman": "Spearman",
    "low": "95% from",
    "high": "to",
    "n": "N",
    "partial": "partial Spearman",
    "partial_n": "its N",
}


def _vertical_line(x: float, **looks: Any) -> alt.Chart:
    line = alt.Chart(pd.DataFrame({"x": [x]})).mark_rule(color=charts.NEUTRAL, **looks)
    encoded: alt.Chart = line.encode(x="x:Q")
    return encoded


def _forest_chart(table: pd.DataFrame, ceiling: float | None) -> alt.LayerChart:
    named = table.assign(measure=table["measure"].map(tr_term))
    base = alt.Chart(named.dropna(subset="spearman")).encode(
        y=alt.Y(
            "measure:N",
            scale=charts.in_order(named["measure"]),
            title=None,
            axis=alt.Axis(labelFontSize=13, labelLimit=220),
        )
    )
    intervals = base.mark_rule(strokeWidth=2, color=charts.STRONGEST).encode(
        x=alt.X("low:Q", title=tr(msg("Spearman correlation with people"))), x2="high:Q"
    )
    dots = base.mark_circle(size=110, opacity=1, color=charts.STRONGEST).encode(
        x="spearman:Q", tooltip=charts.tooltips("measure:N", "spearman:Q", "n:Q")
    )
    diamonds = base.mark_point(shape="diamond", size=60, opacity=1, color=charts.NEUTRAL, yOffset=8)
    layers = [intervals, dots, diamonds.encode(x="partial:Q"), _vertical_line(0)]
    if ceiling is not None:
        layers.append(_vertical_line(ceiling, strokeDash=[6, 4]))
    return alt.LayerChart(layer=layers, height=alt.Step(35))


def forest(table: pd.DataFrame, ceiling: float | None = None, remark: str = "") -> None:
    how_to_read = [
        msg(
            "A dot is a measure's Spearman correlation with people, and its line is the 95% "
            "bootstrap interval. A line that crosses zero shows no agreement. The diamond has "
            "frequency, length and family size partialled out."
        )
    ]
    if ceiling is not None:
        how_to_read.append(
            msg(
                "The dashed line is how well one rater agrees with the others, which no measure "
                "can be expected to beat."
            )
        )
    caption(sentences([*how_to_read, remark]))
    chart = _forest_chart(table, ceiling)
    charts.draw(chart, msg("Each measure's agreement with people"))
    show_table(
        table.rename(columns=HEADINGS), msg("The correlations"), height="content", placeholder="–"
    )
    caption(
        msg(
            "Transparency is the recommended score, and predictability is its rating of the whole "
            "word. Gloss agreement compares the English glosses of a word and its parts, and the "
            "cosine compares their vectors. CAOSS compares vectors too, through a learned "
            "composition. Dictionary transparency combines these three. The contribution ratio is "
            "Wang, Zhang and Zong's measure."
        )
    )
    download_table_and_figure(table, lambda: chart, "agreement")


def _scatter(apart: pd.DataFrame, measure: str) -> alt.LayerChart:
    words = apart.rename(columns={measure: "score"})
    base = alt.Chart().encode(
        x=alt.X("people:Q", title=tr(msg("People")), scale=alt.Scale(zero=False)),
        y=alt.Y("score:Q", title=tr_term(measure), scale=alt.Scale(zero=False)),
    )
    sample = words.sample(min(len(words), 3000), random_state=0)
    dots = base.properties(data=sample).mark_circle(color=charts.STRENGTH, opacity=0.5)
    fits = charts.labels_that_fit(words["people"], words["score"], words["word"], 300, 280, 8)
    labels = base.properties(data=words[fits]).mark_text(fontSize=14, dy=-10, color=charts.NEUTRAL)
    layers = [
        dots.encode(tooltip=charts.tooltips("word:N", "english:N")),
        labels.encode(text="word:N"),
    ]
    return alt.LayerChart(layer=layers, height=360)


def word_by_word(
    measured: pd.DataFrame, people: list[float], measures: list[str], rising: bool
) -> None:
    section(msg("The largest disagreements"))
    measure = controls.select(msg("Measure"), "measure", controls.coded(measures), width=260)
    apart = disagreements(measured, people, measure, rising)
    caption(
        msg(
            "Each dot is a word. The gap is in percentile points: above zero, the measure finds "
            "the word more transparent than people do."
        )
    )
    chart = _scatter(apart, measure)
    left, right = st.columns(2)
    with left:
        charts.draw(chart, msg("The measure against people"))
    with right:
        show_table(apart.head(50), msg("The largest disagreements"), height=360)
    with st.container(horizontal=True):
        download_csv(apart, "disagreements")
        download_figure(lambda: chart, "measure-against-people")

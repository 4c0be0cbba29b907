"""The Check against people page: its figures, each with its table and downloads."""

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_figure, download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import caption, section
from pages._ui.translation import tr, tr_term
from sentrep_core.messages import msg
from sentrep_core.words.agreement import disagreements

HEADINGS = {
    "spearman": msg("Spearman"),
    "low": "95% from",
    "high": "to",
    "n": "N",
    "partial": msg("partial Spearman"),
    "partial_n": "its N",
}


def forest(table: pd.DataFrame, ceiling: float | None = None) -> None:
    caption(
        msg(
            "A dot is a measure's Spearman correlation with people, and its line is the 95% "
            "bootstrap interval. A line that crosses zero shows no agreement. The diamond has "
            "frequency, length and family size partialled out. c1 and c2 are the constituents."
        )
        + (
            " "
            + msg(
                "The dashed line is how well one rater agrees with the others, which no measure "
                "can be expected to beat."
            )
        )
        * (ceiling is not None)
    )
    named = table.assign(measure=table["measure"].map(tr_term))
    base = alt.Chart(named.dropna(subset="spearman")).encode(
        y=alt.Y(
            "measure:N",
            scale=charts.in_order(named["measure"]),
            title=None,
            axis=alt.Axis(labelFontSize=13, labelLimit=220),
        )
    )
    layers = [
        base.mark_rule(strokeWidth=2, color=charts.STRONGEST).encode(
            x=alt.X("low:Q", title=tr(msg("Spearman correlation with people"))), x2="high:Q"
        ),
        base.mark_circle(size=110, opacity=1, color=charts.STRONGEST).encode(
            x="spearman:Q", tooltip=charts.tooltips("measure:N", "spearman:Q", "n:Q")
        ),
        base.mark_point(
            shape="diamond", size=60, opacity=1, color=charts.NEUTRAL, yOffset=8
        ).encode(x="partial:Q"),
        alt.Chart(pd.DataFrame({"x": [0]})).mark_rule(color=charts.NEUTRAL).encode(x="x:Q"),
    ]
    if ceiling is not None:
        layers.append(
            alt.Chart(pd.DataFrame({"x": [ceiling]}))
            .mark_rule(color=charts.NEUTRAL, strokeDash=[6, 4])
            .encode(x="x:Q")
        )
    chart = alt.LayerChart(layer=layers, height=alt.Step(35))
    charts.draw(chart, msg("Each measure's agreement with people"))
    show_table(
        table.rename(columns=HEADINGS), msg("The correlations"), height="content", placeholder="–"
    )
    caption(
        msg(
            "transparency is the recommended score, and predictability its rating of the whole "
            "word. gloss compares the English glosses of a word and its constituents, and cosine "
            "their vectors. caoss does the latter through a learned composition, and "
            "dictionary_transparency combines them. contribution_ratio is Wang, Zhang and Zong's "
            "measure."
        )
    )
    download_table_and_figure(table, lambda: chart, "agreement")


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
    dots = apart.rename(columns={measure: "score"})
    base = alt.Chart().encode(
        x=alt.X("people:Q", title=tr(msg("People")), scale=alt.Scale(zero=False)),
        y=alt.Y("score:Q", title=tr_term(measure), scale=alt.Scale(zero=False)),
    )
    chart = alt.LayerChart(
        height=360,
        layer=[
            base.properties(data=dots.sample(min(len(dots), 3000), random_state=0))
            .mark_circle(color=charts.STRENGTH, opacity=0.5)
            .encode(tooltip=charts.tooltips("word:N", "english:N")),
            base.properties(
                data=dots[
                    charts.labels_that_fit(dots["people"], dots["score"], dots["word"], 300, 280, 8)
                ]
            )
            .mark_text(fontSize=14, dy=-10, color=charts.NEUTRAL)
            .encode(text="word:N"),
        ],
    )
    left, right = st.columns(2)
    with left:
        charts.draw(chart, msg("The measure against people"))
    with right:
        show_table(apart.head(50), msg("The largest disagreements"), height=360)
    with st.container(horizontal=True):
        download_csv(apart, "disagreements")
        download_figure(lambda: chart, "measure-against-people")

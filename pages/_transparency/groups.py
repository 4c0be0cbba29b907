"""The Transparency page's comparison of groups of words."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
import streamlit as st

from pages._transparency.figures import MEASURES
from pages._ui import charts, controls
from pages._ui.download import download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import aside, caption
from pages._ui.translation import tr, tr_term
from pages._ui.words import HEAD_LABELS, column_options
from sentrep_core.messages import msg
from sentrep_core.words import compare_groups

_COLUMNS_OF_CODES = (
    "word_structure",
    "part_of_speech",
    "flags",
    "head",
    "link",
    "score_source",
    "evidence",
    "note",
)
_MOST_SHOWN = 25


def _label(group: str, by: str) -> str:
    if not group:
        return tr_term("(none)")
    if by == "head":
        return tr(HEAD_LABELS[group])
    return tr_term(group) if by in _COLUMNS_OF_CODES else group


def _chart(groups: pd.DataFrame, measure: str) -> alt.LayerChart:
    title = tr(MEASURES[measure])
    labels = groups["group"]
    base = alt.Chart(groups).encode(
        y=alt.Y(
            "group:N", scale=charts.in_order(labels), title=None, axis=charts.label_axis(labels)
        ),
        tooltip=charts.tooltips("group:N", "words:Q", "mean:Q", "low:Q", "high:Q"),
    )
    scale = alt.Scale(zero=False, padding=12)
    axis = alt.Axis(tickCount=6)
    intervals = base.mark_rule(color=charts.STRENGTH, strokeWidth=3).encode(
        x=alt.X("low:Q", title=title, scale=scale, axis=axis), x2="high:Q"
    )
    means = base.mark_circle(color=charts.STRONGEST, size=70, opacity=1).encode(
        x=alt.X("mean:Q", title=title, scale=scale, axis=axis)
    )
    return alt.LayerChart(layer=[intervals, means], height=alt.Step(28))


def group_comparison(table: pd.DataFrame, own: Sequence[str] = ()) -> None:
    """`own` are the columns from the user's file."""
    with st.container(horizontal=True):
        columns = column_options(table, _COLUMNS_OF_CODES, own)
        by = controls.select(msg("Group by"), "group", columns, "word_structure", width=260)
        measure = controls.select(msg("Compare"), "compare", MEASURES, width=260)
    groups = compare_groups(table, by, measure)
    caption(
        msg(
            "Each dot is a group's mean, and its line is the 95% interval of that mean. Groups "
            "whose lines lie well apart differ. A column of many numbers is cut into bands, and a "
            "word with two flags counts under both."
        )
    )
    shown = groups.head(_MOST_SHOWN)
    shown = shown.assign(group=[_label(group, by) for group in shown["group"]])
    chart = _chart(shown, measure)
    left, right = st.columns([3, 2])
    with left:
        charts.draw(chart, msg("The groups' means, with intervals"))
    with right:
        show_table(shown, msg("The groups' means, with intervals"), row_height=28, height="content")
    if len(shown) < len(groups):
        aside(
            msg(
                "The largest {shown} groups are shown, and the download has all {count:,}.",
                shown=len(shown),
                count=len(groups),
            )
        )
    download_table_and_figure(groups, lambda: chart, "groups")

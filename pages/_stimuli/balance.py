"""Each variable in each condition, as a figure and as effect sizes."""

import altair as alt
import pandas as pd

from pages._ui import charts, controls
from pages._ui.download import download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import section
from pages._ui.translation import tr, tr_term
from pages._ui.words import COLOURINGS, categories
from sentrep_core.messages import msg
from sentrep_core.study.stimuli import Stimuli


def _dots(items: pd.DataFrame, columns: list[str], colour: str) -> alt.FacetChart:
    category, shades = categories(items, colour)
    long = pd.concat(
        items[["word", "condition"]].assign(
            category=category, variable=tr_term(column), value=items[column]
        )
        for column in columns
        if items[column].nunique() > 1 or column == columns[0]
    ).reset_index(drop=True)
    long["jitter"] = 24 * (long.index * 0.618 % 1 - 0.5)
    base = alt.Chart().encode(
        x=alt.X(
            "condition:N",
            scale=charts.in_order(items["condition"]),
            title=None,
            axis=alt.Axis(labelAngle=0, labelFlush=False),
        ),
        y=alt.Y("value:Q", title=None, scale=alt.Scale(zero=False)),
    )
    scale = alt.Scale(domain=list(shades), range=list(shades.values()))
    legend = alt.Legend(orient="bottom", title=None, columns=5)
    layers = alt.LayerChart(
        data=long,
        width=170,
        height=190,
        layer=[
            base.mark_circle(opacity=0.8, xOffset=alt.ExprRef("datum.jitter")).encode(
                tooltip=charts.tooltips("word:N", "value:Q"),
                color=alt.Color("category:N", scale=scale, legend=legend),
            ),
            base.mark_tick(color=charts.NEUTRAL, thickness=3, size=34).encode(
                y=alt.Y("mean(value):Q", title=None)
            ),
        ],
    )
    chart: alt.FacetChart = layers.facet(
        alt.Facet("variable:N", sort=list(map(tr_term, columns)), title=None), columns=3
    ).resolve_scale(y="independent", x="independent")
    return chart


def _shares(items: pd.DataFrame, columns: list[str]) -> alt.FacetChart:
    long = pd.concat(
        items[["condition"]].assign(variable=tr_term(c), value=items[c].map(tr_term))
        for c in columns
    )
    bars = (
        alt.Chart(long, width=260)
        .mark_bar()
        .encode(
            x=alt.X("count()", title=tr(msg("Words"))),
            y=alt.Y("condition:N", title=None),
            color=alt.Color("value:N", title=None, scale=alt.Scale(range=charts.CATEGORIES)),
        )
    )
    chart: alt.FacetChart = bars.facet(
        alt.Facet("variable:N", title=None), columns=1
    ).resolve_scale(color="independent")
    return chart


def show_balance(built: Stimuli, table: pd.DataFrame) -> None:
    section(
        msg("Balance"),
        msg(
            "Each dot is a word and each bar a mean. The conditions should differ in the factors "
            "and in nothing else. cohens_d is the widest gap between two conditions, in standard "
            "deviations, and under 0.2 is small. For a category, Cramér's V is 0 when the "
            "conditions are alike."
        ),
    )
    items, columns = built.items, built.design.reported
    numeric = [name for name in columns if items[name].dtype.kind in "if"]
    colour = controls.select(msg("Colour by"), "colour", COLOURINGS, width=220)
    named = items.assign(condition=items["condition"].map(tr_term))
    figures = [_dots(named, numeric, colour)] if numeric else []
    if kinds := [name for name in columns if name not in numeric]:
        figures.append(_shares(named, kinds))
    for figure in figures:
        charts.draw(figure, msg("Each variable in each condition"), width="content")
    order = sorted(
        table.columns, key=lambda name: name not in ("variable", "cohens_d", "cramers_v")
    )
    show_table(table, msg("The balance table"), decimals=3, placeholder="–", column_order=order)
    download_table_and_figure(
        table, lambda: alt.vconcat(*figures).resolve_scale(color="independent"), "balance"
    )

"""Each variable in each condition, as a figure and as effect sizes."""

import altair as alt
import pandas as pd

from pages._stimuli.names import column_title, with_conditions_translated
from pages._ui import charts, controls
from pages._ui.download import download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import section
from pages._ui.translation import tr
from pages._ui.words import COLOURINGS, categories
from sentrep_core.messages import msg
from sentrep_core.study import Stimuli, level_label

_ROW_HEIGHT = 34


def _condition_axis(items: pd.DataFrame) -> alt.Y:
    """The names run down the side, where any number of them can be read whole."""
    return alt.Y(
        "condition:N",
        scale=charts.in_order(items["condition"]),
        title=None,
        axis=alt.Axis(labelLimit=0, labelOverlap=False),
    )


def _dots(items: pd.DataFrame, columns: list[str], colour: str) -> alt.FacetChart:
    category, shades = categories(items, colour)
    long = pd.concat(
        items[["word", "condition"]].assign(
            category=category, variable=column_title(column), value=items[column]
        )
        for column in columns
        if items[column].nunique() > 1 or column == columns[0]
    ).reset_index(drop=True)
    # Steps of the golden ratio spread the dots evenly, and the same way each time.
    long["jitter"] = 0.6 * _ROW_HEIGHT * (long.index * 0.618 % 1 - 0.5)
    base = alt.Chart().encode(
        x=alt.X("value:Q", title=None, scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=4)),
        y=_condition_axis(items),
    )
    scale = alt.Scale(domain=list(shades), range=list(shades.values()))
    legend = alt.Legend(orient="bottom", title=None, columns=5)
    layers = alt.LayerChart(
        data=long,
        width=180,
        height=alt.Step(_ROW_HEIGHT),
        layer=[
            base.mark_circle(opacity=0.8, yOffset=alt.ExprRef("datum.jitter")).encode(
                tooltip=charts.tooltips("word:N", "value:Q"),
                color=alt.Color("category:N", scale=scale, legend=legend),
            ),
            base.mark_tick(color=charts.NEUTRAL, thickness=3, size=_ROW_HEIGHT - 6).encode(
                x=alt.X("mean(value):Q", title=None)
            ),
        ],
    )
    chart: alt.FacetChart = layers.facet(
        alt.Facet("variable:N", sort=list(map(column_title, columns)), title=None),
        columns=4,
        spacing=36,
    ).resolve_scale(x="independent")
    return chart


def _shares(items: pd.DataFrame, columns: list[str]) -> alt.FacetChart:
    parts = []
    for column in columns:
        levels = [tr(level_label(column, level)) for level in items[column].fillna("")]
        parts.append(items[["condition"]].assign(variable=column_title(column), value=levels))
    long = pd.concat(parts)
    bars = (
        alt.Chart(long, width=260)
        .mark_bar()
        .encode(
            x=alt.X("count()", title=tr(msg("Words"))),
            y=_condition_axis(items),
            color=alt.Color("value:N", title=None, scale=alt.Scale(range=charts.CATEGORIES)),
        )
    )
    chart: alt.FacetChart = bars.facet(
        alt.Facet("variable:N", title=None), columns=1
    ).resolve_scale(color="independent")
    return chart


def _show_balance_table(built: Stimuli, table: pd.DataFrame) -> None:
    headings = {}
    for condition in built.candidates:
        headings[f"{condition}_mean"] = tr(msg("{condition}: mean", condition=condition))
        headings[f"{condition}_sd"] = tr(msg("{condition}: SD", condition=condition))
    shown = table.assign(variable=table["variable"].map(column_title)).rename(columns=headings)
    first = [name for name in ("variable", "cohens_d", "cramers_v") if name in shown]
    show_table(
        shown,
        msg("The balance table"),
        decimals=3,
        as_given=headings.values(),
        placeholder="–",
        column_order=[*first, *shown.columns.drop(first)],
    )


def show_balance(built: Stimuli, table: pd.DataFrame) -> None:
    section(
        msg("Balance"),
        msg(
            "Each dot is a word and each bar a mean. The conditions should differ in the factors "
            "and in nothing else. Cohen's d is the widest gap between two conditions, in standard "
            "deviations, and under 0.2 is small. For a category, Cramér's V is 0 when the "
            "conditions are alike."
        ),
    )
    items = with_conditions_translated(built)
    columns = built.design.balanced
    numeric = [name for name in columns if items[name].dtype.kind in "if"]
    colour = controls.select(msg("Colour by"), "colour", COLOURINGS, width=220)
    figures = [_dots(items, numeric, colour)] if numeric else []
    if categorical := [name for name in columns if name not in numeric]:
        figures.append(_shares(items, categorical))
    for figure in figures:
        charts.draw(figure, msg("Each variable in each condition"), width="content")
    _show_balance_table(built, table)
    download_table_and_figure(
        table, lambda: alt.vconcat(*figures).resolve_scale(color="independent"), "balance"
    )

"""The Word view: a constituent's rating in each of some words, as bars."""

import altair as alt
import pandas as pd

from pages._ui import charts
from pages._ui.translation import tr


def rating_bars(
    words: pd.DataFrame,
    title: str,
    shades: dict[str, str],
    highest: int = 9,
    has_legend: bool = True,
) -> alt.Chart:
    """A bar has the colour of its word's `category`. Past 9, the axis leaves room for labels."""
    axis = alt.Axis(values=[0, 3, 6, 9])
    order = charts.in_order(words["word"])
    scale = alt.Scale(domain=list(shades), range=list(shades.values()))
    legend = alt.Legend(orient="bottom", title=None, columns=2) if has_legend else None
    bars: alt.Chart = alt.Chart(words, mark="bar", height=alt.Step(23)).encode(
        x=alt.X("rating:Q", title=tr(title), scale=alt.Scale(domain=[0, highest]), axis=axis),
        y=alt.Y("word:N", scale=order, title=None, axis=charts.label_axis(words["word"])),
        tooltip=charts.tooltips("word:N", "english:N", "rating:Q"),
        color=alt.Color("category:N", scale=scale, legend=legend),
    )
    return bars


def commonest(words: pd.DataFrame, frequency: str, most: int, in_view: str) -> pd.DataFrame:
    """With the word in view, however rare it is. The highest rated is first."""
    ranks = words[frequency].fillna(0).rank(ascending=False, method="first")
    shown = words[(ranks <= most) | (words["word"] == in_view)]
    return shown.sort_values("rating", ascending=False, kind="stable")

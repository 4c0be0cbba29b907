"""The Map page's scatter."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pages._ui import charts
from pages._ui.translation import tr
from sentrep_core.messages import msg

HEIGHT = 480
_SPAN = 330  # What the margins and the legend leave of it.
LABELLED = 150
KIND_COLOURS = {
    "atomic": charts.ATOMIC,
    "compositional": charts.COMPOSITIONAL,
    "final": charts.NEUTRAL,
}
_SYMBOLS = ("circle", "diamond", "square")
_PALE = charts.tint(charts.NEUTRAL, 0.3)


class Colouring(NamedTuple):
    """The column that colours the points, and what the legend calls it and its categories."""

    column: str
    title: str
    category_name: Callable[[str], str] = str


def _label(item: str) -> str:
    room = 8 + sum(map(str.isascii, item[:8]))  # Latin letters are half as wide.
    return f"{item[:room]}…" if len(item) > room else item


def _as_quantities(cells: "pd.Series[Any]") -> "pd.Series[float] | None":
    """A user's column stays text, and a code such as 007 or 20240101 is no quantity.

    Nor are a few whole numbers that repeat, such as groups coded 1 and 2.
    """
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    given = cells[~cells.str.casefold().isin(["", "na", "n/a"])]
    numbers = pd.to_numeric(given, errors="coerce")
    is_code = given.str.fullmatch(r"0\d+|\d{8,}").mean() > 0.5
    if given.empty or is_code or numbers.isna().any():
        return None
    are_groups = numbers.nunique() <= len(charts.CATEGORIES) and numbers.duplicated().any()
    if are_groups and (numbers % 1 == 0).all():
        return None
    return numbers.reindex(cells.index)


def _points(table: pd.DataFrame, rows: "pd.Index[int]", name: str, **marker: object) -> go.Scatter:
    items = table["item"][rows]
    return charts.scatter_kind(len(table))(
        x=table["x"][rows],
        y=table["y"][rows],
        customdata=rows.tolist(),
        name=charts.escaped_for_plotly(name),
        showlegend=bool(name),
        mode="markers+text" if len(table) <= LABELLED else "markers",
        textposition="top center",
        text=table["label"][rows].tolist() if len(table) <= LABELLED else None,
        hovertext=[charts.escaped_for_plotly(item[:80]) for item in items],
        hoverinfo="text",
        marker={"size": 10 if len(table) <= 500 else 5, **marker},
        unselected={"marker": {"opacity": 1}},
    )


def _by_number(
    table: pd.DataFrame, values: "pd.Series[float]", colouring: Colouring
) -> list[go.Scatter]:
    known = values.dropna().astype(float)
    scale: object
    if colouring.column == "transparency":
        scale = charts.TRANSPARENCY_SCHEME
        low, high = charts.TRANSPARENCY_RANGE
    else:
        scale = [[0, charts.tint(charts.STRENGTH, 0.2)], [1, charts.STRONGEST]]
        low, high = known.quantile([0.02, 0.98])
    bar = {
        "title": {"text": charts.escaped_for_plotly(colouring.title), "side": "right"},
        "thickness": 12,
    }
    return [
        _points(table, table.index[values.isna()], "", color=_PALE),
        _points(
            table, known.index, "", color=known, colorscale=scale, cmin=low, cmax=high, colorbar=bar
        ),
    ]


def _by_category(
    table: pd.DataFrame, values: "pd.Series[str]", colouring: Colouring, linked: bool
) -> list[go.Scatter]:
    is_blank = values.fillna("") == ""
    counts = values[~is_blank].value_counts()
    leading = counts.index
    if len(leading) > len(charts.CATEGORIES):  # The last colour is then for all the others.
        leading = leading[: len(charts.CATEGORIES) - 1]
    traces = []
    for index, category in enumerate(sorted(leading)):
        shade = KIND_COLOURS[category] if linked else charts.CATEGORIES[index]
        symbol = _SYMBOLS[index % len(_SYMBOLS)]
        rows = table.index[values == category]
        name = colouring.category_name(category)
        traces.append(_points(table, rows, name, color=shade, symbol=symbol))
    others = table.index[~values.isin(leading) & ~is_blank]
    traces.append(_points(table, others, tr(msg("(others)")), color=charts.NEUTRAL))
    blank_name = "" if counts.empty else tr(msg("(blank)"))
    traces.append(_points(table, table.index[is_blank], blank_name, color=_PALE))
    return traces


def _three_stars(table: pd.DataFrame) -> go.Scatter:
    """From the atomic vector, through the final one, to the composed one."""
    # Of the rows of each kind, the first is the word's own vector.
    kinds = ("atomic", "final", "compositional")
    path = pd.concat(table[table["nearest_to"] == kind].head(1) for kind in kinds)
    return go.Scatter(
        x=path["x"],
        y=path["y"],
        customdata=path.index.tolist(),
        mode="lines+markers",
        marker={"size": 20, "symbol": "star", "color": path["nearest_to"].map(KIND_COLOURS)},
        line_color=charts.NEUTRAL,
        hoverinfo="none",
        showlegend=False,
    )


def _traces(table: pd.DataFrame, colouring: Colouring | None, linked: bool) -> list[go.Scatter]:
    labels = table["item"].head(LABELLED).map(_label)
    is_printed = charts.labels_that_fit(
        table["x"][:LABELLED], table["y"][:LABELLED], labels, 280, _SPAN
    )
    printed = labels.where(np.array(is_printed), "").map(charts.escaped_for_plotly)
    points = table[["item", "x", "y"]].assign(label=printed)
    if colouring is None:
        return [_points(points, points.index, "", color=_PALE)]
    values = table[colouring.column]
    quantities = _as_quantities(values)
    if quantities is None:
        return _by_category(points, values, colouring, linked)
    return _by_number(points, quantities, colouring)


def map_figure(
    table: pd.DataFrame, colouring: Colouring | None, hits: list[int], linked: bool, named: int = 1
) -> go.Figure:
    """The rows in `hits` are ringed, and so many of the first are `named`.

    With `linked`, the table is of `three_vectors`.
    """
    figure = go.Figure(_traces(table, colouring, linked))
    if linked:
        figure.add_trace(_three_stars(table))
    found = table.loc[hits]
    ring = {"symbol": "circle-open", "size": 13, "color": charts.STRONGEST}
    figure.add_scatter(
        x=found["x"], y=found["y"], mode="markers", marker=ring, hoverinfo="skip", showlegend=False
    )
    called_out = found["item"].head(named)  # Like words lie together, so all names would pile up.
    charts.call_outs(figure, table["x"], table["y"], called_out.map(_label), _SPAN)
    return figure.update_layout(
        xaxis_visible=False,
        yaxis_visible=False,
        legend={"itemsizing": "constant", "orientation": "h"},
    )

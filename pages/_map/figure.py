"""The Map page's scatter."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pages._ui import charts
from pages._ui.translation import tr_term

LABELLED = 150
KIND_COLOURS = {
    "atomic": charts.ATOMIC,
    "compositional": charts.COMPOSITIONAL,
    "final": charts.NEUTRAL,
}
_SYMBOLS = ("circle", "diamond", "square")


def _label(item: str) -> str:
    room = 8 + sum(map(str.isascii, item[:8]))  # Latin letters are half as wide.
    return item[:room] + "…" * (len(item) > room)


def _as_quantities(cells: "pd.Series[Any]") -> "pd.Series[float] | None":
    """A user's column stays text, and a code such as 007 or 20240101 is no quantity."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    given = cells[~cells.str.casefold().isin(["", "na", "n/a"])]
    numbers = pd.to_numeric(given, errors="coerce")
    is_code = given.str.fullmatch(r"0\d+|\d{8,}").mean() > 0.5
    return None if given.empty or is_code or numbers.isna().any() else numbers.reindex(cells.index)


def _points(table: pd.DataFrame, rows: "pd.Index[int]", name: str, **marker: object) -> go.Scatter:
    items = table["item"][rows]
    return charts.scatter_kind(len(table))(
        x=table["x"][rows],
        y=table["y"][rows],
        customdata=rows.tolist(),
        name=charts.escaped_for_plotly(tr_term(name)),
        showlegend=bool(name),
        mode="markers+text" if len(table) <= LABELLED else "markers",
        textposition="top center",
        text=table["_label"][rows].tolist() if len(table) <= LABELLED else None,
        hovertext=[charts.escaped_for_plotly(item[:80]) for item in items],
        hoverinfo="text",
        marker={"size": 10 if len(table) <= 500 else 5, **marker},
        unselected={"marker": {"opacity": 1}},
    )


def _by_number(table: pd.DataFrame, values: "pd.Series[float]") -> list[go.Scatter]:
    known, column = values.dropna().astype(float), values.name
    low, high = known.quantile([0.02, 0.98])
    scale: object = [[0, charts.tint(charts.STRENGTH, 0.2)], [1, charts.STRONGEST]]
    if column == "transparency":
        scale, (low, high) = charts.TRANSPARENCY_SCHEME, charts.TRANSPARENCY_RANGE
    bar = {
        "title": {"text": charts.escaped_for_plotly(tr_term(column)), "side": "right"},
        "thickness": 12,
    }
    return [
        _points(table, table.index[values.isna()], "", color=charts.tint(charts.NEUTRAL, 0.3)),
        _points(
            table, known.index, "", color=known, colorscale=scale, cmin=low, cmax=high, colorbar=bar
        ),
    ]


def _by_category(table: pd.DataFrame, values: "pd.Series[str]", linked: bool) -> list[go.Scatter]:
    most = len(charts.CATEGORIES)
    is_blank = values.fillna("") == ""
    counts = values[~is_blank].value_counts()
    leading = counts.index[: most - (len(counts) > most)]
    traces = []
    for at, name in enumerate(sorted(leading)):
        shade = KIND_COLOURS[name] if linked else charts.CATEGORIES[at]
        rows = table.index[values == name]
        traces.append(_points(table, rows, name, color=shade, symbol=_SYMBOLS[at % 3]))
    others, pale = table.index[~values.isin(leading) & ~is_blank], charts.tint(charts.NEUTRAL, 0.3)
    traces.append(_points(table, others, "(others)", color=charts.NEUTRAL))
    return [
        *traces,
        _points(table, table.index[is_blank], "(blank)" * bool(traces[1:]), color=pale),
    ]


def _three_stars(table: pd.DataFrame) -> go.Scatter:
    """From the atomic vector, through the final one, to the composed one."""
    path = table.iloc[[0, 2, 1]]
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


def map_figure(table: pd.DataFrame, colour: str | None, hits: list[int], linked: bool) -> go.Figure:
    """`found` rows are called out. With `linked`, the first three rows are one word's vectors."""
    values = table[colour] if colour else pd.Series("", table.index)
    labels = table["item"].head(LABELLED).map(_label)
    is_printed = charts.labels_that_fit(
        table["x"][:LABELLED], table["y"][:LABELLED], labels, 280, 480
    )
    table = table.assign(
        _label=labels.where(np.array(is_printed), "").map(charts.escaped_for_plotly)
    )
    if (quantities := _as_quantities(values)) is not None:
        figure = go.Figure(_by_number(table, quantities))
    else:
        figure = go.Figure(_by_category(table, values, linked))
    if linked:
        figure.add_trace(_three_stars(table))
    charts.call_outs(figure, table["x"], table["y"], table["item"][hits[:20]].map(_label))
    return figure.update_layout(
        xaxis_visible=False,
        yaxis_visible=False,
        legend={"itemsizing": "constant", "orientation": "h"},
    )

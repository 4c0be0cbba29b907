"""The Map page's scatter."""

import pandas as pd
import plotly.graph_objects as go

from pages._ui import charts

LABELLED = 150
KIND_COLOURS = {
    "atomic": charts.ATOMIC,
    "compositional": charts.COMPOSITIONAL,
    "final": charts.NEUTRAL,
}
_SYMBOLS = ("circle", "diamond", "square")


def _label(item: str) -> str:
    room = 14 + sum(map(str.isascii, item[:14]))  # Latin letters are half as wide.
    return charts.plain(item[:room] + "…" * (len(item) > room))


def _points(table: pd.DataFrame, rows: "pd.Index[int]", name: str, **marker: object) -> go.Scatter:
    items = table["item"][rows]
    return charts.scatter_kind(len(table))(
        x=table["x"][rows],
        y=table["y"][rows],
        customdata=rows.tolist(),
        name=charts.plain(name),
        showlegend=bool(name),
        mode="markers+text" if len(table) <= LABELLED else "markers",
        textposition="top center",
        text=[_label(item) for item in items],
        hovertext=[charts.plain(item[:80]) for item in items],
        hoverinfo="text",
        marker={"size": 10 if len(table) <= 500 else 5, **marker},
        unselected={"marker": {"opacity": 1}},
    )


def _by_number(table: pd.DataFrame, column: str) -> list[go.Scatter]:
    known = table[column].dropna().astype(float)
    low, high = known.quantile([0.02, 0.98])
    scale: object = [[0, charts.tint(charts.STRENGTH, 0.2)], [1, charts.STRONGEST]]
    if column == "transparency":
        scale, (low, high) = charts.TRANSPARENCY_SCHEME, charts.TRANSPARENCY_RANGE
    bar = {"title": {"text": charts.plain(column), "side": "right"}, "thickness": 12}
    return [
        _points(
            table, table.index[table[column].isna()], "", color=charts.tint(charts.NEUTRAL, 0.3)
        ),
        _points(
            table, known.index, "", color=known, colorscale=scale, cmin=low, cmax=high, colorbar=bar
        ),
    ]


def _by_category(table: pd.DataFrame, values: "pd.Series[str]", linked: bool) -> list[go.Scatter]:
    most = len(charts.CATEGORIES)
    leading = values.value_counts().index[: most - (values.nunique() > most)]
    traces = []
    for at, name in enumerate(sorted(leading)):
        shade = KIND_COLOURS[name] if linked else charts.CATEGORIES[at]
        rows = table.index[values == name]
        traces.append(_points(table, rows, name, color=shade, symbol=_SYMBOLS[at % 3]))
    others = table.index[~values.isin(leading)]
    return [*traces, _points(table, others, "(others)", color=charts.NEUTRAL)]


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


def map_figure(
    table: pd.DataFrame, colour: str | None, found: list[int], linked: bool
) -> go.Figure:
    """`found` rows are called out. With `linked`, the first three rows are one word's vectors."""
    values = table[colour] if colour else pd.Series("", table.index)
    if colour and pd.api.types.is_numeric_dtype(values):
        figure = go.Figure(_by_number(table, colour))
    else:
        figure = go.Figure(_by_category(table, values, linked))
    if linked:
        figure.add_trace(_three_stars(table))
    for item, x, y in table.loc[found[:20], ["item", "x", "y"]].to_numpy():
        charts.call_out(figure, x, y, _label(item), charts.NEUTRAL)
    return figure.update_layout(
        xaxis_visible=False, yaxis_visible=False, legend_itemsizing="constant"
    )

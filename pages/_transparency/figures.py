"""The Transparency page's measures against frequency: to click on, and to print."""

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pages._ui import charts
from pages._ui.translation import tr, tr_term
from sentrep_core.messages import msg, term

COLOURS = {"atomic_contribution": charts.ATOMIC, "compositional_contribution": charts.COMPOSITIONAL}
COUNTS = {
    "corpus_count": msg("the pretraining corpus"),
    "training_count": msg("the training texts"),
}


def sampled(words: pd.DataFrame, by: str, most: int) -> pd.DataFrame:
    """The rare words are most of the vocabulary, so an even sample would leave the right bare."""
    draws: pd.Series[float] = (
        np.random.default_rng(0).exponential(size=len(words)) / words[by] ** 0.4
    )
    return words.loc[draws.nsmallest(most).index]


def on_screen(
    dots: pd.DataFrame,
    trend: pd.DataFrame,
    marked: pd.DataFrame,
    by: str,
    columns: list[str],
    shades: dict[str, str],
) -> go.Figure:
    """With `shades`, a dot has the colour of its `category`."""
    figure, kind = go.Figure(), charts.scatter_kind(len(dots) * len(columns))
    groups = [
        (dots[dots["category"] == name], columns[0], name, shade) for name, shade in shades.items()
    ]
    for rows, column, name, shade in groups or [
        (dots, c, "", COLOURS.get(c, charts.STRENGTH)) for c in columns
    ]:
        opacity = 0.75 if shades else 0.35
        figure.add_trace(
            kind(
                x=rows[by],
                y=rows[column],
                customdata=rows.index.tolist(),
                name=name,
                text=rows["word"].map(charts.escaped_for_plotly),
                mode="markers",
                showlegend=bool(name),
                marker={"size": 6, "color": shade, "opacity": opacity},
                unselected={"marker": {"opacity": opacity}},
                hovertemplate="%{text}: %{y:.2f}<extra></extra>",
            )
        )
    for column in columns:
        line, colour = trend[trend["measure"] == column], COLOURS.get(column, charts.STRONGEST)
        marker = {"size": 9, "line": {"width": 1.5, "color": "white"}}
        figure.add_trace(
            kind(
                x=line["count"],
                y=line["mean"],
                name=tr(msg("mean {column}", column=term(column))).replace("_", " "),
                mode="lines+markers",
                line={"color": colour, "width": 4},
                marker=marker,
                hoverinfo="y",
            )
        )
    both = pd.concat([marked, dots]).melt(["word", by], columns, ignore_index=False).dropna()
    both = both.reset_index(names="row").drop_duplicates(["row", "variable"])
    named = both[both["row"].isin(marked.index)]
    borders = [COLOURS.get(column, charts.STRONGEST) for column in named["variable"]]
    charts.call_outs(figure, both[by].map(np.log10), both["value"], named["word"], borders)
    return figure.update_xaxes(type="log", dtick=1).update_layout(
        showlegend=True,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        margin={"l": 76, "t": 84 if shades else 40, "b": 66},
    )


def printable(
    dots: pd.DataFrame,
    trend: pd.DataFrame,
    marked: pd.DataFrame,
    by: str,
    columns: list[str],
    title: str,
) -> alt.LayerChart:
    names = {column: tr_term(column) for column in columns}

    def long(rows: pd.DataFrame) -> pd.DataFrame:
        return (
            rows.melt(["word", by], columns, "measure", "mean")
            .rename(columns={by: "count"})
            .dropna()
            .replace({"measure": names})
        )

    scale = alt.Scale(
        domain=list(names.values()),
        range=[COLOURS.get(column, charts.STRONGEST) for column in columns],
    )
    base = alt.Chart().encode(
        x=alt.X(
            "count:Q", title=tr_term(title), scale=alt.Scale(type="log"), axis=alt.Axis(grid=False)
        ),
        y=alt.Y("mean:Q", title=None, scale=alt.Scale(zero=False)),
        color=alt.Color(
            "measure:N", scale=scale, legend=alt.Legend(orient="top", title=None, symbolOpacity=1)
        ),
    )
    return alt.LayerChart(
        layer=[
            base.properties(
                data=long(dots.sample(min(len(dots), 2000), random_state=0))
            ).mark_circle(size=8, opacity=0.25),
            base.properties(data=trend.replace({"measure": names})).mark_line(
                point=True, strokeWidth=2.5
            ),
            base.properties(data=long(marked))
            .mark_text(fontSize=13)
            .encode(text="word:N", color=alt.value("black")),
        ]
    )

"""The Transparency page's measures against frequency: to click on, and to print."""

from typing import NamedTuple

import altair as alt
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from pages._ui import charts
from pages._ui.translation import tr, tr_term
from sentrep_core.messages import msg
from sentrep_core.words import as_written, word_form

COLOURS = {"atomic_contribution": charts.ATOMIC, "compositional_contribution": charts.COMPOSITIONAL}
COUNTS = {
    "corpus_count": msg("the pretraining corpus"),
    "training_count": msg("the training texts"),
}

MEASURES = {
    "transparency": msg("Transparency score"),
    "c1_transparency": msg("The first constituent's"),
    "c2_transparency": msg("The second constituent's"),
    "dictionary_transparency": msg("Dictionary transparency"),
    "gloss": msg("Gloss agreement"),
    "cosine": msg("Cosine with the constituents"),
    "caoss": msg("Learned composition (CAOSS)"),
    "contribution_ratio": msg("The paper's ratio"),
}


class FrequencyPlot(NamedTuple):
    dots: pd.DataFrame
    trend: pd.DataFrame
    marked: pd.DataFrame
    """The words that the visitor searched for."""
    by: str
    """One of COUNTS."""
    columns: list[str]


def spelled_out(column: str) -> str:
    return tr_term(column).replace("_", " ")


def _count_title(by: str) -> str:
    return tr(msg("Occurrences in {texts}", texts=COUNTS[by]))


def sampled(words: pd.DataFrame, by: str, most: int) -> pd.DataFrame:
    """The rare words are most of the vocabulary, so an even sample would leave the right bare."""
    draws: pd.Series[float] = (
        np.random.default_rng(0).exponential(size=len(words)) / words[by] ** 0.4
    )
    return words.loc[draws.nsmallest(most).index]


def marked_words(words: pd.DataFrame, forms: "pd.Series[str]", search: list[str]) -> pd.DataFrame:
    """The rows that were searched for, each in the script that it was typed in."""
    typed = {word_form(word): as_written(word) for word in search}
    is_marked = forms.isin(typed)
    return words[is_marked].assign(word=forms[is_marked].map(typed))


def _add_dots(
    figure: go.Figure, plot: FrequencyPlot, rows: pd.DataFrame, column: str, shade: str, name: str
) -> None:
    """Only dots with a `name` are in the legend."""
    scatter = charts.scatter_kind(len(plot.dots) * len(plot.columns))
    opacity = 0.75 if name else 0.35
    figure.add_trace(
        scatter(
            x=rows[plot.by],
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


def _add_trend(figure: go.Figure, plot: FrequencyPlot, column: str) -> None:
    scatter = charts.scatter_kind(len(plot.dots) * len(plot.columns))
    line = plot.trend[plot.trend["measure"] == column]
    figure.add_trace(
        scatter(
            x=line["count"],
            y=line["mean"],
            name=tr(msg("mean {measure}", measure=spelled_out(column))),
            mode="lines+markers",
            line={"color": COLOURS.get(column, charts.STRONGEST), "width": 4},
            marker={"size": 9, "line": {"width": 1.5, "color": "white"}},
            hoverinfo="y",
        )
    )


def _name_marked_words(figure: go.Figure, plot: FrequencyPlot, height: int) -> None:
    words = pd.concat([plot.marked, plot.dots])
    points = words.melt(["word", plot.by], plot.columns, ignore_index=False).dropna()
    points = points.reset_index(names="row").drop_duplicates(["row", "variable"])
    named = points[points["row"].isin(plot.marked.index)]
    borders = [COLOURS.get(column, charts.STRONGEST) for column in named["variable"]]
    charts.call_outs(
        figure, points[plot.by].map(np.log10), points["value"], named["word"], height, borders
    )


def on_screen(
    plot: FrequencyPlot, shades: dict[str, str] | None = None, height: int = 290
) -> go.Figure:
    """With `shades`, a dot has the colour of its `category`. The dots span `height` pixels."""
    figure = go.Figure()
    for column in plot.columns:
        if shades:
            for name, shade in shades.items():
                rows = plot.dots[plot.dots["category"] == name]
                _add_dots(figure, plot, rows, column, shade, name)
        else:
            _add_dots(figure, plot, plot.dots, column, COLOURS.get(column, charts.STRENGTH), "")
    for column in plot.columns:
        _add_trend(figure, plot, column)
    _name_marked_words(figure, plot, height)
    figure.update_xaxes(type="log", dtick=1, title=_count_title(plot.by))
    return figure.update_layout(
        showlegend=True,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        margin={"l": 76, "t": 84 if shades else 40, "b": 66},
    )


def printable(plot: FrequencyPlot) -> alt.LayerChart:
    names = {column: tr_term(column) for column in plot.columns}

    def like_the_trend(words: pd.DataFrame) -> pd.DataFrame:
        points = words.melt(["word", plot.by], plot.columns, "measure", "mean").dropna()
        return points.rename(columns={plot.by: "count"}).replace({"measure": names})

    colours = [COLOURS.get(column, charts.STRONGEST) for column in plot.columns]
    base = alt.Chart().encode(
        x=alt.X(
            "count:Q",
            title=_count_title(plot.by),
            scale=alt.Scale(type="log"),
            axis=alt.Axis(grid=False),
        ),
        y=alt.Y("mean:Q", title=None, scale=alt.Scale(zero=False)),
        color=alt.Color(
            "measure:N",
            scale=alt.Scale(domain=list(names.values()), range=colours),
            legend=alt.Legend(orient="top", title=None, symbolOpacity=1),
        ),
    )
    sample = plot.dots.sample(min(len(plot.dots), 2000), random_state=0)
    dots = base.properties(data=like_the_trend(sample)).mark_circle(size=8, opacity=0.25)
    trend = base.properties(data=plot.trend.replace({"measure": names}))
    lines = trend.mark_line(point=True, strokeWidth=2.5)
    marked = base.properties(data=like_the_trend(plot.marked))
    labels = marked.mark_text(fontSize=13).encode(text="word:N", color=alt.value("black"))
    return alt.LayerChart(layer=[dots, lines, labels])

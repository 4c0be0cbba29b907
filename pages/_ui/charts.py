"""Colours, each with one meaning on every page, and the charts that several pages draw."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, Final, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages._ui.translation import tr, tr_term
from sentrep_core.metrics import Floats

if TYPE_CHECKING:  # The first page does not wait for Altair to load.
    import altair as alt

# Okabe and Ito's palette, which colour-blind readers can tell apart.
ATOMIC = "#0072B2"
COMPOSITIONAL = "#E69F00"
RAISES = "#009E73"
LOWERS = "#D55E00"
STRENGTH = "#CC79A7"
STRONGEST = "#B5478A"
NEUTRAL = "#8C8C8C"
CATEGORIES = [
    "#56B4E9",
    "#AA4499",
    "#999933",
    "#117733",
    "#882255",
    "#44AA99",
    "#DDCC77",
    "#6655CC",
    "#CC6677",
    "#8C8C8C",
]
TRANSPARENCY_SCHEME: Final = "viridis"
TRANSPARENCY_RANGE = (-3.0, 1.0)
FONT = "Source Sans, sentrep-han, sans-serif"


def tint(colour: str, strength: float) -> str:
    """See-through, so that it suits the light theme and the dark."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{float(np.clip(np.nan_to_num(strength), 0, 1)):.2f})"


def signed_tint(value: float, largest: float) -> str:
    return tint(RAISES if value > 0 else LOWERS, 0.8 * abs(value) / max(largest, 1e-9))


STRENGTH_SCALE = [[0, tint(STRENGTH, 0.03)], [0.6, tint(STRENGTH, 0.75)], [1, STRONGEST]]
SIGNED_SCALE = [[0, LOWERS], [0.5, tint(NEUTRAL, 0.05)], [1, RAISES]]


def escaped_for_plotly(text: object) -> str:
    """For Plotly, which reads tags, templates and TeX in labels."""
    return escape(str(text), quote=False).replace("$", "&#36;").replace("%", "&#37;")


def plot(figure: go.Figure, description: str, height: int = 420, **options: Any) -> Any:
    """A figure whose labels outgrow its margins is drawn twice, so a heavy one sets its own."""
    figure.update_layout(
        height=height,
        margin=dict.fromkeys("lrtb", 10) | figure.layout.margin.to_plotly_json(),
        font_family=FONT,
        hoverlabel_font_family=FONT,
    )
    return st.plotly_chart(figure, alt=tr(description), config={"displaylogo": False}, **options)


def scatter_kind(points: int) -> type[go.Scatter]:
    """WebGL is slow to start, and pays only for many points."""
    kind: type[go.Scatter] = go.Scatter if points <= 3000 else go.Scattergl
    return kind


def _pixels(label: str) -> int:
    return sum(8 if character.isascii() else 15 for character in label)


def _in_pixels(values: "pd.Series[float]", size: int) -> "pd.Series[float]":
    """Where they fall on an axis of this size."""
    spread = float(np.ptp(values)) or 1
    return size * (values - values.min()) / spread


class _Box(NamedTuple):
    """The room that a label takes, in pixels."""

    x: float
    y: float
    half_width: float

    def meets(self, others: "Iterable[_Box]", line_height: int) -> bool:
        return any(
            abs(self.x - other.x) < self.half_width + other.half_width
            and abs(self.y - other.y) < line_height
            for other in others
        )


def labels_that_fit(
    x: "pd.Series[float]",
    y: "pd.Series[float]",
    labels: Iterable[str],
    width: int,
    height: int,
    most: int = 150,
) -> list[bool]:
    """Which labels to print, the earlier first, so that none meet in a plot of this size."""
    boxes: list[_Box] = []
    printed = []
    for across, up, label in zip(_in_pixels(x, width), _in_pixels(y, height), labels, strict=True):
        box = _Box(across, up, _pixels(label) / 2 + 1)
        fits = len(boxes) < most and not box.meets(boxes, line_height=20)
        printed.append(fits)
        if fits:
            boxes.append(box)
    return printed


def call_outs(
    figure: go.Figure,
    x: "pd.Series[float]",
    y: "pd.Series[float]",
    labels: "pd.Series[str]",
    height: int,
    borders: Sequence[str] = (),
) -> None:
    """Boxes with arrows for the points that have a label. A box rises until it is clear.

    `height` is the pixels from the lowest point to the highest.
    """
    across = _in_pixels(x, 300)
    up = _in_pixels(y, height)
    boxes: list[_Box] = []
    for at, (row, label) in enumerate(zip(labels.index, labels, strict=True)):
        direction = 1 if up[row] < 0.66 * height else -1
        box = _Box(across[row], up[row] + 30 * direction, _pixels(label) / 2 + 8)
        while box.meets(boxes, line_height=32):
            box = box._replace(y=box.y + 16 * direction)
        boxes.append(box)
        figure.add_annotation(
            x=x[row],
            y=y[row],
            text=escaped_for_plotly(label),
            ax=0,
            ay=up[row] - box.y,
            arrowhead=6,
            arrowcolor=NEUTRAL,
            bordercolor=borders[at] if borders else NEUTRAL,
            bgcolor="white",
            font={"size": 16, "color": "black"},
        )


def draw(chart: Any, description: str, **options: Any) -> Any:
    from altair.utils.schemapi import disable_debug_mode

    disable_debug_mode()  # A chart is checked when drawn, so its parts need not be.
    options.setdefault("width", "stretch")
    return st.altair_chart(chart, alt=tr(description), **options)


def heatmap(
    values: Floats,
    rows: Sequence[str],
    columns: Sequence[str],
    name: str,
    centre: float | None = None,
    numbers: str = "",
    room: int = 30,
) -> go.Figure:
    """Positions are integers, or Plotly would merge the two cells of 谢谢.

    `room` is for so many columns' labels. Past that, only some are printed.
    """
    ticks = [[escaped_for_plotly(label) for label in labels] for labels in (rows, columns)]
    axes: list[dict[str, Any]] = []
    for labels, most in zip(ticks, (55, room), strict=True):
        step = len(labels) // most + 1
        positions = list(range(0, len(labels), step if step < 4 else 5 * (step // 5 + 1)))
        axes.append(
            {
                "tickvals": positions,
                "ticktext": [labels[at] for at in positions],
                "tickfont": {"size": 14},
                "showgrid": False,
                "zeroline": False,
                "automargin": True,
            }
        )
    return go.Figure(
        go.Heatmap(
            z=values,
            colorscale=STRENGTH_SCALE if centre is None else SIGNED_SCALE,
            zmid=centre,
            showscale=not numbers,
            text=[[f"{row} · {column}" for column in ticks[1]] for row in ticks[0]],
            hovertemplate=f"%{{text}}<br>{tr_term(name)}: %{{z:.3~f}}<extra></extra>",
            texttemplate=f"%{{z:{numbers}}}" if numbers else "",
            textfont={"color": "#EEE" if st.context.theme.type == "dark" else "#111"},
            colorbar={"title": {"text": tr_term(name), "side": "right"}, "thickness": 12},
        ),
        {
            "yaxis": axes[0] | {"autorange": "reversed"},
            "xaxis": axes[1] | {"side": "top", "autotickangles": [0, 90]},
        },
    )


def tooltips(*fields: str, form: str = ".3~f") -> "list[alt.Tooltip]":
    import altair as alt

    tips = []
    for field in fields:
        name, _colon, kind = field.partition(":")
        tips.append(alt.Tooltip(field, title=tr_term(name), format=form if kind == "Q" else ""))
    return tips


def in_order(labels: Iterable[str]) -> "alt.Scale":
    """With sort=None, a chart that is given new data keeps its old order."""
    import altair as alt

    return alt.Scale(domain=list(dict.fromkeys(labels)))


def label_axis(labels: Iterable[str]) -> "alt.Axis":
    """Its width is given, since Vega may measure the labels before the Chinese font has come."""
    import altair as alt

    widest = max(map(_pixels, labels), default=0)
    room = min(widest, 260) + 10
    return alt.Axis(labelFontSize=14, labelLimit=260, labelOverlap=False, minExtent=room)


def bars(
    labels: Sequence[str],
    values: Sequence[float],
    title: str,
    form: str = ".2f",
    colour: str = NEUTRAL,
    domain: tuple[float, float] | None = None,
) -> "alt.LayerChart":
    """Horizontal bars in the order given. The labels must differ."""
    import altair as alt

    title = tr(title)
    frame = pd.DataFrame({"label": labels, "value": values, "end": np.maximum(values, 0)})
    axis = label_axis(labels)
    scale = alt.Scale(domain=domain or (min([0, *values]), 1.15 * max([1e-9, *values])), nice=False)
    base = alt.Chart(frame).encode(
        x=alt.X(
            "value:Q",
            title=title,
            scale=scale,
            axis=alt.Axis(
                format=form, tickCount=4, tickMinStep=int("d" in form), labelSeparation=6
            ),
        ),
        y=alt.Y("label:N", scale=in_order(labels), title=None, axis=axis),
        tooltip=tooltips("label:N", "value:Q", form=form),
    )
    text = base.mark_text(align="left", dx=4, color=NEUTRAL).encode(
        x=alt.X("end:Q", title=title), text=alt.Text("value:Q", format=form)
    )
    return alt.LayerChart(layer=[base.mark_bar(color=colour), text], height=alt.Step(24))

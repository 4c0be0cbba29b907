from contextlib import suppress

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages, views
from pages._ui.models import pick_model, remembered
from pages._ui.text import aside, notice, say
from pages._ui.upload import typed_or_uploaded
from sentrep_core import umap_worker
from sentrep_core.analysis import maps
from sentrep_core.analysis.gates import require_mixed
from sentrep_core.analysis.maps import Points
from sentrep_core.data.columns import is_numeric, numbers
from sentrep_core.data.datasets import sample_table
from sentrep_core.data.export import beside_input
from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats
from sentrep_core.runs.model import Model
from sentrep_core.text import dictionary
from sentrep_core.text.segment import normalise

LABELLED = 150
KIND_COLOURS = {
    "atomic": charts.ATOMIC,
    "compositional": charts.COMPOSITIONAL,
    "final": charts.NEUTRAL,
}


@st.cache_resource(max_entries=4, show_spinner="Encoding the vocabulary")
def vocabulary(_model: Model, stamp: str, size: int) -> Points:
    encoder = _model.network.encoder
    return maps.described(
        _model.network, maps.points_of(encoder, maps.vocabulary_items(encoder, size))
    )


def the_vocabulary(model: Model) -> Points:
    size = st.select_slider(
        "The most frequent",
        [500, 1000, 3000, 10_000, maps.MAX_POINTS],
        1000,
        key="size",
        bind="query-params",
        width=320,
    )
    return vocabulary(model, model.run.stamp, size)


def a_family(model: Model) -> Points:
    encoder = require_mixed(model.network.encoder, model.run.name)
    character = st.text_input("Character", "花", key="character", bind="query-params", width=160)
    return maps.described(
        model.network, maps.points_of(encoder, maps.family_items(encoder, character))
    )


def a_word(model: Model) -> Points:
    encoder = require_mixed(model.network.encoder, model.run.name)
    word = st.text_input("Word", "马虎", key="word", bind="query-params", width=160)
    return maps.three_vectors(encoder, word, vocabulary(model, model.run.stamp, maps.MAX_POINTS))


def my_list(model: Model) -> Points:
    example = "\n".join(sample_table("topics").frame["text"].head(60))
    given = typed_or_uploaded("Words or sentences, one a line", example, "text")
    others = given.table.frame.drop(columns=given.columns["text"])
    for column in others:
        with suppress(InputError):  # A column with words among its numbers stays as categories.
            if is_numeric(given.table, str(column)):
                others[column] = numbers(given.table, str(column))
    ours = pd.DataFrame({"item": given.cells("text")}).reindex(columns=["item", *maps.COLUMNS])
    items = beside_input(others, ours).drop(columns=list(maps.COLUMNS)).reset_index(drop=True)
    points = remembered(
        ("map", given.key, model.run.stamp),
        "Encoding",
        lambda progress: maps.described(
            model.network, maps.points_of(model.network.encoder, items, progress)
        ),
    )
    if unread := items.index.difference(points.items.index).tolist():
        notice(
            f"Left off the map, as unreadable: {len(unread)} of {len(items)}. The first is number "
            f"{unread[0] + 1}.",
            "warning",
        )
    return points


def place(model: Model, points: Points, view: str, method: str) -> tuple[Floats, str]:
    if method == "UMAP" and len(points.items) < maps.MIN_UMAP_POINTS:
        aside(f"UMAP needs {maps.MIN_UMAP_POINTS} points, so this is PCA.")
    elif method == "UMAP":
        found = (
            maps.stored_coordinates(model.run.table("analyses/map"), points)
            if view == "The vocabulary"
            else None
        )
        with messages():
            if found is not None or (found := umap_worker.coordinates(points.vectors)) is not None:
                return found, "UMAP"

            @st.fragment(run_every=2)
            def wait() -> None:
                with messages():
                    if umap_worker.coordinates(points.vectors) is not None:
                        st.rerun()
                    notice(
                        "This is PCA for now. UMAP takes its place when ready, which can take a "
                        "minute the first time."
                    )

            wait()
    return maps.pca(points.vectors), "PCA"


def scatter(table: pd.DataFrame, colour: str | None, found: list[int], linked: bool) -> go.Figure:
    labels = [charts.plain(item[:14] + "…" * (len(item) > 14)) for item in table["item"]]
    kind = charts.scatter_kind(len(table))

    def trace(rows: "pd.Index[int]", name: str, **marker: object) -> go.Scatter:
        return kind(
            x=table["x"][rows],
            y=table["y"][rows],
            customdata=rows.tolist(),
            name=charts.plain(name),
            showlegend=bool(name),
            mode="markers+text" if len(table) <= LABELLED else "markers",
            textposition="top center",
            text=[labels[row] for row in rows],
            hovertext=[charts.plain(item[:80]) for item in table["item"][rows]],
            hoverinfo="text",
            marker={"size": 10 if len(table) <= 500 else 5, **marker},
            unselected={"marker": {"opacity": 1}},
        )

    values, figure = table[colour] if colour else pd.Series("", table.index), go.Figure()
    if pd.api.types.is_numeric_dtype(values):
        known = values.dropna().astype(float)
        low, high = known.quantile([0.02, 0.98])
        scheme = (
            charts.TRANSPARENCY_SCHEME
            if colour == "transparency"
            else [[0, charts.tint(charts.STRENGTH, 0.2)], [1, charts.STRONGEST]]
        )
        figure.add_trace(
            trace(table.index[values.isna()], "", color=charts.tint(charts.NEUTRAL, 0.3))
        )
        bar = {"title": {"text": charts.plain(colour), "side": "right"}, "thickness": 12}
        figure.add_trace(
            trace(
                known.index, "", color=known, colorscale=scheme, cmin=low, cmax=high, colorbar=bar
            )
        )
    else:
        leading = values.value_counts().index[
            : len(charts.CATEGORIES) - (values.nunique() > len(charts.CATEGORIES))
        ]
        for at, name in enumerate(sorted(leading)):
            shade = KIND_COLOURS[name] if linked else charts.CATEGORIES[at]
            figure.add_trace(
                trace(
                    table.index[values == name],
                    name,
                    color=shade,
                    symbol=["circle", "diamond", "square"][at % 3],
                )
            )
        figure.add_trace(
            trace(table.index[~values.isin(leading)], "(others)", color=charts.NEUTRAL)
        )
    if linked:
        path = table.iloc[[0, 2, 1]]
        marker = {"size": 20, "symbol": "star", "color": path["nearest_to"].map(KIND_COLOURS)}
        figure.add_scatter(
            x=path["x"],
            y=path["y"],
            customdata=[0, 2, 1],
            mode="lines+markers",
            marker=marker,
            line_color=charts.NEUTRAL,
            hoverinfo="none",
            showlegend=False,
        )
    for row in found[:20]:
        figure.add_annotation(
            x=table["x"][row],
            y=table["y"][row],
            text=labels[row],
            font={"size": 16, "color": "black"},
            bgcolor="white",
            bordercolor=charts.NEUTRAL,
            arrowcolor=charts.NEUTRAL,
        )
    return (
        figure.update_xaxes(visible=False)
        .update_yaxes(visible=False)
        .update_layout(legend_itemsizing="constant")
    )


def follow_click(table: pd.DataFrame) -> None:
    for point in st.session_state["chart"]["selection"]["points"][:1]:
        st.session_state["search"] = table["item"][int(np.ravel(point["customdata"])[0])]


def neighbours(model: Model, points: Points, search: str, found: list[int]) -> None:
    if not search:
        aside("Click a point, or search, to list its nearest neighbours.")
        return
    name = points.items["item"].iloc[found[0]] if found else search
    vector = (
        points.vectors[found[0]] if found else maps.item_vectors(model.network.encoder, [search])[0]
    )
    if not np.isfinite(vector).all():
        raise InputError(f"{search} is not on the map, and the model cannot read it.")
    say(f"Nearest to {name}" + ("" if found else ", which is not on this map"))
    near = points.neighbours(vector, 13)
    near = near.loc[near["item"] != name, ["item", "cosine"]].head(12)
    near["gloss"] = [dictionary.gloss(normalise(item), 1) for item in near["item"]]
    st.dataframe(near.round(2), hide_index=True, height="content", alt="Nearest neighbours")


VIEWS = {
    "The vocabulary": the_vocabulary,
    "A character's family": a_family,
    "A word's three vectors": a_word,
    "My list": my_list,
}

with frame("map"):
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with left:
        view = views(*VIEWS)
    with right:
        chosen = pick_model()
    mapped = VIEWS[view](chosen)
    is_linked = VIEWS[view] is a_word
    with st.container(horizontal=True):
        colours = [str(column) for column in mapped.items if column != "item"]
        colour_by = (
            st.selectbox("Colour by", colours, key="colour", bind="query-params", width=240)
            if colours
            else None
        )
        wanted = st.text_input("Search", key="search", bind="query-params", width=240).strip()
        method = (
            "PCA"
            if is_linked
            else st.segmented_control(
                "Method",
                ["UMAP", "PCA"],
                default="UMAP",
                required=True,
                key="method",
                bind="query-params",
            )
        )
    coordinates, method = place(chosen, mapped, view, method)
    placed = mapped.items.reset_index(drop=True).assign(x=coordinates[:, 0], y=coordinates[:, 1])
    forms = placed["item"].map(normalise)
    hits = (
        forms[forms.str.contains(normalise(wanted), regex=False)]
        .str.len()
        .sort_values(kind="stable")
        .index.tolist()
        if wanted
        else []
    )
    st.caption(
        "The line joins the word's own vector, through its final one, to the one built from its "
        "characters. Around each star are its nearest words."
        if is_linked
        else (
            f"A {method} map. Points that lie close are alike to the model. The axes, and the "
            "distances between clusters, mean little. A pale grey point has no value to colour by."
        )
    )
    left, right = st.columns([3, 1])
    with left:
        charts.plot(
            scatter(placed, colour_by, hits, is_linked),
            f"{method} map",
            600,
            key="chart",
            on_select=lambda: follow_click(placed),
            selection_mode="points",
        )
    with right, messages():
        neighbours(chosen, mapped, wanted, hits)
    download_csv(placed.assign(method=method), "map", "Coordinates (CSV)")

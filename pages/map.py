import numpy as np
import pandas as pd
import streamlit as st

from pages._map.figure import map_figure
from pages._ui import address, charts, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, say
from pages._ui.translation import tr
from pages._ui.upload import typed_or_uploaded
from sentrep_core.data.datasets import sample_table
from sentrep_core.data.export import beside_input
from sentrep_core.errors import InputError
from sentrep_core.explain.maps import (
    MAP_COLUMNS,
    MAX_POINTS,
    MIN_UMAP_POINTS,
    Points,
    family_map,
    item_vectors,
    list_map,
    pca,
    stored_coordinates,
    three_vectors,
    vocabulary_map,
)
from sentrep_core.explain.umap_layout import umap_coordinates
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.runs.model import Model
from sentrep_core.text import dictionary
from sentrep_core.text.segment import normalise


@st.cache_resource(max_entries=4, show_spinner=False)
def _vocabulary(_model: Model, stamp: str, size: int) -> Points:
    return vocabulary_map(_model.network, size)


def vocabulary(model: Model, size: int) -> Points:
    with st.spinner(tr(msg("Encoding the vocabulary"))):
        return _vocabulary(model, model.run.stamp, size)


def the_vocabulary(model: Model) -> Points:
    size = controls.choice(
        msg("The most frequent"), "size", [500, 1000, 3000, 10_000, MAX_POINTS], default=1000
    )
    return vocabulary(model, size)


def a_family(model: Model) -> Points:
    return family_map(model.network, controls.text(msg("Character"), "character", "花", width=160))


def a_word(model: Model) -> Points:
    model.run.require("words")
    word = controls.text(msg("Word"), "word", "马虎", width=160)
    return three_vectors(model.mixed, word, vocabulary(model, MAX_POINTS))


def my_list(model: Model) -> Points:
    example = "\n".join(sample_table("topics").frame["text"].head(60))
    given = typed_or_uploaded(msg("Words or sentences, one a line"), example, "text", "to-map")
    others = given.table.frame.drop(columns=given.columns["text"])
    ours = pd.DataFrame({"item": given.cells("text")}).reindex(columns=["item", *MAP_COLUMNS])
    items = beside_input(others, ours).drop(columns=list(MAP_COLUMNS)).reset_index(drop=True)
    points = remembered(
        ("map", given.key, model.run.stamp),
        msg("Encoding"),
        lambda progress: list_map(model.network, items, progress),
    )
    if unread := items.index.difference(points.items.index).tolist():
        notice(
            msg(
                "Left off the map, as unreadable: {count} of {count2}. The first is number "
                "{unread}.",
                count=len(unread),
                count2=len(items),
                unread=unread[0] + 1,
            ),
            "warning",
        )
    aside(points.note)
    return points


def place(model: Model, points: Points, view: str, method: str) -> tuple[Floats, str]:
    if method == "umap" and len(points.items) < MIN_UMAP_POINTS:
        aside(
            msg(
                "UMAP needs {min_umap_points} points, so this is PCA.",
                min_umap_points=MIN_UMAP_POINTS,
            )
        )
    elif method == "umap":
        stored = (
            stored_coordinates(model.run.table("analyses/map"), points)
            if view == "vocabulary"
            else None
        )
        with messages():
            if stored is not None or (stored := umap_coordinates(points.vectors)) is not None:
                return stored, "UMAP"

            @st.fragment(run_every=2)
            def wait() -> None:
                with messages():
                    if umap_coordinates(points.vectors) is not None:
                        st.rerun()
                    notice(
                        msg(
                            "This is PCA for now. UMAP takes its place when ready, which can take "
                            "a minute the first time."
                        )
                    )

            wait()
    return pca(points.vectors), "PCA"


def follow_click(table: pd.DataFrame) -> None:
    for point in st.session_state[address.key("chart")]["selection"]["points"][:1]:
        address.put(search=table["item"][int(np.ravel(point["customdata"])[0])])


def neighbours(model: Model, points: Points, search: str, hits: list[int]) -> None:
    if not search:
        aside(msg("Click a point, or search, to list its nearest neighbours."))
        return
    name = points.items["item"].iloc[hits[0]] if hits else search
    vector = (
        points.vectors[hits[0]]
        if hits
        else item_vectors(model.encoder, [search], points.as_words)[0]
    )
    if not np.isfinite(vector).all():
        raise InputError(
            msg("{search} is not on the map, and the model cannot read it.", search=search)
        )
    say(
        msg("Nearest to {name}", name=name)
        if hits
        else msg("Nearest to {name}, which is not on this map", name=name)
    )
    near = points.neighbours(vector, 13)
    near = near.loc[near["item"] != name, ["item", "cosine"]].head(12)
    near["english"] = [dictionary.short_gloss(normalise(item)) for item in near["item"]]
    show_table(near, msg("Nearest neighbours"), height="content")


VIEWS = {
    "vocabulary": msg("The vocabulary"),
    "family": msg("A character's family"),
    "vectors": msg("A word's three vectors"),
    "list": msg("My list"),
}
POINTS = dict(zip(VIEWS, (the_vocabulary, a_family, a_word, my_list), strict=True))

with frame("map"):
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = controls.views(VIEWS, resets=["colour"])
        chosen = pick_model()
    mapped = POINTS[view](chosen)
    is_linked = view == "vectors"
    with st.container(horizontal=True):
        colours = [str(column) for column in mapped.items if column != "item"]
        colour_by = (
            controls.select(msg("Colour by"), "colour", controls.coded(colours), width=240)
            if colours
            else None
        )
        wanted = controls.text(msg("Search"), "search", width=240).strip()
        method = (
            "pca"
            if is_linked
            else controls.choice(msg("Method"), "method", {"umap": "UMAP", "pca": "PCA"})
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
    caption(
        msg(
            "The line joins the word's own vector, through its final one, to the one built from "
            "its characters. Around each star are its nearest words."
        )
        if is_linked
        else (
            msg(
                "A {method} map. Points that lie close are alike to the model. The axes, and the "
                "distances between clusters, mean little. A pale grey point has no value to "
                "colour by. Where labels would collide, point at a dot to read it.",
                method=method,
            )
        )
    )
    left, right = st.columns([2, 1])
    with left:
        charts.plot(
            map_figure(placed, colour_by, hits, is_linked),
            msg("{method} map", method=method),
            600,
            key=address.key("chart"),
            on_select=lambda: follow_click(placed),
            selection_mode="points",
        )
    with right, messages():
        neighbours(chosen, mapped, wanted, hits)
    download_csv(placed.assign(method=method), "map", msg("Coordinates (CSV)"))

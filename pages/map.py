from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from pages._map.figure import HEIGHT, Colouring, map_figure
from pages._map.search import matches, neighbours, searched_items
from pages._ui import address, charts, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages
from pages._ui.models import pick_model, remembered
from pages._ui.text import aside, caption, notice
from pages._ui.topics import shown_topic
from pages._ui.translation import tr, tr_term
from pages._ui.upload import has_upload, typed_or_uploaded
from pages._ui.words import listed_words
from sentrep_core.data import beside_input, open_input, sample_table
from sentrep_core.explain import (
    MAP_COLUMNS,
    MAX_POINTS,
    MIN_UMAP_POINTS,
    Points,
    family_map,
    list_map,
    pca,
    stored_coordinates,
    three_vectors,
    umap_coordinates,
    vocabulary_map,
)
from sentrep_core.messages import msg, term
from sentrep_core.metrics import Floats
from sentrep_core.runs import Model

MOST_GROUPS = 20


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


def typed_items(lines: list[str]) -> list[str]:
    """Commas part words, but stay inside sentences. One line alone can only be a list."""
    pieces = listed_words("\n".join(lines))
    if len(lines) == 1 and len(pieces) == 1:
        return lines[0].split()
    short = sum(len(piece) <= 4 or (piece.isascii() and piece.isalnum()) for piece in pieces)
    has_full_stop = any(line.rstrip().endswith(tuple("。！？")) for line in lines)
    are_words = short > 0.75 * len(pieces) and not has_full_stop
    return pieces if are_words or (len(lines) == 1 and pieces) else lines


def my_list(model: Model) -> Points:
    example = "\n".join(sample_table("topics").frame["text"].head(60))
    given = typed_or_uploaded(
        msg("Sentences, one a line, or words with lines or commas between"),
        example,
        "text",
        "to-map",
    )
    if not has_upload("to-map"):
        given = open_input(typed_items(given.cells("text")), ["text"])
    others = given.table.frame.drop(columns=given.columns["text"])
    # With the map's columns in place, a user's column of the same name is kept under another.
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
                "Left off the map, as unreadable: {count} of {total}. The first is number "
                "{number}.",
                count=len(unread),
                total=len(items),
                number=unread[0] + 1,
            ),
            "warning",
        )
    aside(points.note)
    return points


def wait_for_umap(points: Points) -> None:
    @st.fragment(run_every=2)
    def look_again() -> None:
        with messages():
            if umap_coordinates(points.vectors) is not None:
                st.rerun()
            notice(
                msg(
                    "This is PCA for now. UMAP takes its place when ready, which can take a "
                    "minute the first time."
                )
            )

    look_again()


def umap_if_ready(model: Model, points: Points, view: str) -> Floats | None:
    """Otherwise the page says why there is none."""
    if len(points.items) < MIN_UMAP_POINTS:
        aside(msg("UMAP needs {count} points, so this is PCA.", count=MIN_UMAP_POINTS))
        return None
    coordinates = None
    if view == "vocabulary":
        coordinates = stored_coordinates(model.run.table("analyses/map"), points)
    if coordinates is None:
        with messages():
            coordinates = umap_coordinates(points.vectors)
            if coordinates is None:
                wait_for_umap(points)
    return coordinates


def place(model: Model, points: Points, view: str, method: str) -> tuple[Floats, str]:
    """The coordinates, and the name of the method that gave them."""
    if method == "umap":
        coordinates = umap_if_ready(model, points, view)
        if coordinates is not None:
            return coordinates, "UMAP"
    return pca(points.vectors), "PCA"


def first_colouring(items: pd.DataFrame, columns: list[str], ours: Sequence[str]) -> str | None:
    """The user's first column of groups, or else one of ours. IDs would give each dot a colour."""
    most_groups = min(max(len(items) // 2, 2), MOST_GROUPS)
    groups = [
        name for name in columns if name not in ours and 1 < items[name].nunique() <= most_groups
    ]
    return next(iter([*groups, *(name for name in columns if name in ours)]), None)


def choose_colouring(model: Model, points: Points, view: str) -> Colouring | None:
    """Our columns and their codes are translated. Those of the user's list are left alone."""
    columns = [str(column) for column in points.items if column != "item"]
    if not columns:
        return None
    ours = MAP_COLUMNS if view == "list" else columns
    titles = {column: term(column) if column in ours else column for column in columns}
    first = first_colouring(points.items, columns, ours)
    column: str | None = controls.select(
        msg("Colour by"), "colour", titles, first, placeholder=msg("None"), width=200
    )
    if column is None:
        return None
    if column not in ours:
        return Colouring(column, column)
    if column == "predicted_topic":
        return Colouring(column, tr_term(column), partial(shown_topic, model.run))
    return Colouring(column, tr_term(column), tr_term)


def how_to_read(view: str, method: str) -> str:
    if view == "vectors":
        return msg(
            "The line joins the word's own vector, through its final one, to the one built from "
            "its characters. Around each star are its nearest words."
        )
    return msg(
        "A {method} map. Points that lie close are alike to the model. The axes, and the "
        "distances between clusters, mean little. A pale grey point has no value to colour by. "
        "Where labels would collide, point at a dot to read it.",
        method=method,
    )


def follow_click(table: pd.DataFrame) -> None:
    if clicked := st.session_state[address.key("chart")]["selection"]["points"]:
        row = int(np.ravel(clicked[0]["customdata"])[0])
        address.put(search=table["item"][row])


VIEWS = {
    "vocabulary": msg("The vocabulary"),
    "family": msg("A character's family"),
    "vectors": msg("A word's three vectors"),
    "list": msg("My list"),
}
POINTS = {"vocabulary": the_vocabulary, "family": a_family, "vectors": a_word, "list": my_list}

with frame("map"):
    view = controls.views(VIEWS, resets=["colour"])
    chosen = pick_model()
    above = st.container()
    row = st.container(horizontal=True)
    with above if view == "list" else row:
        mapped = POINTS[view](chosen)
    is_linked = view == "vectors"
    with row:
        colouring = choose_colouring(chosen, mapped, view)
        wanted = controls.text(msg("Search"), "search", resets=["nearest"], width=200).strip()
        method = "pca"
        if not is_linked:
            method = controls.choice(msg("Method"), "method", {"umap": "UMAP", "pca": "PCA"})
    coordinates, method = place(chosen, mapped, view, method)
    placed = mapped.items.reset_index(drop=True).assign(x=coordinates[:, 0], y=coordinates[:, 1])
    searched = searched_items(mapped, wanted)
    hits = matches(mapped, searched)
    caption(how_to_read(view, method))
    left, right = st.columns([2, 1])
    with left:
        charts.plot(
            map_figure(placed, colouring, hits, is_linked, len(searched)),
            msg("{method} map", method=method),
            HEIGHT,
            key=address.key("chart"),
            on_select=lambda: follow_click(placed),
            selection_mode="points",
        )
    with right, messages():
        neighbours(chosen, mapped, searched, hits)
    download_csv(placed.assign(method=method), "map", msg("Coordinates (CSV)"))

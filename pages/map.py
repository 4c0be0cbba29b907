import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import address, charts, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages
from pages._ui.map_figure import map_figure
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, say
from pages._ui.translation import tr
from pages._ui.upload import typed_or_uploaded
from sentrep_core import api
from sentrep_core.api import InputError, Model


@st.cache_resource(max_entries=4, show_spinner=False)
def _vocabulary(_model: Model, stamp: str, size: int) -> api.Points:
    return api.vocabulary_map(_model, size)


def vocabulary(model: Model, size: int) -> api.Points:
    with st.spinner(tr("Encoding the vocabulary")):
        return _vocabulary(model, model.run.stamp, size)


def the_vocabulary(model: Model) -> api.Points:
    size = controls.choice(
        "The most frequent", "size", [500, 1000, 3000, 10_000, api.MAX_POINTS], default=1000
    )
    is_untouched = address.current().values.keys() <= {"lang"}
    if is_untouched and model.run.path("analyses/map.parquet").exists():
        return api.vocabulary_items(model, size)
    return vocabulary(model, size)


def a_family(model: Model) -> api.Points:
    return api.family_map(model, controls.text("Character", "character", "花", width=160))


def a_word(model: Model) -> api.Points:
    model.run.require("words")
    word = controls.text("Word", "word", "马虎", width=160)
    return api.three_vectors(model, word, vocabulary(model, api.MAX_POINTS))


def my_list(model: Model) -> api.Points:
    example = "\n".join(api.sample_table("topics").frame["text"].head(60))
    given = typed_or_uploaded("Words or sentences, one a line", example, "text", "to-map")
    others = given.table.frame.drop(columns=given.columns["text"])
    ours = pd.DataFrame({"item": given.cells("text")}).reindex(columns=["item", *api.MAP_COLUMNS])
    items = (
        api.beside_input(others, ours).drop(columns=list(api.MAP_COLUMNS)).reset_index(drop=True)
    )
    points = remembered(
        ("map", given.key, model.run.stamp),
        "Encoding",
        lambda progress: api.list_map(model, items, progress),
    )
    if unread := items.index.difference(points.items.index).tolist():
        notice(
            f"Left off the map, as unreadable: {len(unread)} of {len(items)}. The first is number "
            f"{unread[0] + 1}.",
            "warning",
        )
    aside(points.note)
    return points


def place(model: Model, points: api.Points, view: str, method: str) -> tuple[api.Floats, str]:
    if method == "umap" and len(points.items) < api.MIN_UMAP_POINTS:
        aside(f"UMAP needs {api.MIN_UMAP_POINTS} points, so this is PCA.")
    elif method == "umap":
        stored = (
            api.stored_coordinates(model.run.table("analyses/map"), points)
            if view == "vocabulary"
            else None
        )
        with messages():
            if stored is not None or (stored := api.umap_coordinates(points.vectors)) is not None:
                return stored, "UMAP"

            @st.fragment(run_every=2)
            def wait() -> None:
                with messages():
                    if api.umap_coordinates(points.vectors) is not None:
                        st.rerun()
                    notice(
                        "This is PCA for now. UMAP takes its place when ready, which can take a "
                        "minute the first time."
                    )

            wait()
    return api.pca(points.vectors), "PCA"


def follow_click(table: pd.DataFrame) -> None:
    for point in st.session_state[address.key("chart")]["selection"]["points"][:1]:
        address.put(search=table["item"][int(np.ravel(point["customdata"])[0])])


def neighbours(model: Model, points: api.Points, search: str, hits: list[int]) -> None:
    if not search:
        aside("Click a point, or search, to list its nearest neighbours.")
        return
    name = points.items["item"].iloc[hits[0]] if hits else search
    vector = (
        points.vectors[hits[0]] if hits else api.item_vectors(model, [search], points.as_words)[0]
    )
    if not np.isfinite(vector).all():
        raise InputError(f"{search} is not on the map, and the model cannot read it.")
    say(f"Nearest to {name}" if hits else f"Nearest to {name}, which is not on this map")
    near = points.neighbours(vector, 13)
    near = near.loc[near["item"] != name, ["item", "cosine"]].head(12)
    near["english"] = [api.dictionary.short_gloss(api.normalise(item)) for item in near["item"]]
    show_table(near, "Nearest neighbours", height="content")


VIEWS = {
    "vocabulary": "The vocabulary",
    "family": "A character's family",
    "vectors": "A word's three vectors",
    "list": "My list",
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
            controls.select("Colour by", "colour", controls.coded(colours), width=240)
            if colours
            else None
        )
        wanted = controls.text("Search", "search", width=240).strip()
        method = (
            "pca"
            if is_linked
            else controls.choice("Method", "method", {"umap": "UMAP", "pca": "PCA"})
        )
    coordinates, method = place(chosen, mapped, view, method)
    placed = mapped.items.reset_index(drop=True).assign(x=coordinates[:, 0], y=coordinates[:, 1])
    forms = placed["item"].map(api.normalise)
    hits = (
        forms[forms.str.contains(api.normalise(wanted), regex=False)]
        .str.len()
        .sort_values(kind="stable")
        .index.tolist()
        if wanted
        else []
    )
    caption(
        "The line joins the word's own vector, through its final one, to the one built from its "
        "characters. Around each star are its nearest words."
        if is_linked
        else (
            f"A {method} map. Points that lie close are alike to the model. The axes, and the "
            "distances between clusters, mean little. A pale grey point has no value to colour by. "
            "Where labels would collide, point at a dot to read it."
        )
    )
    left, right = st.columns([2, 1])
    with left:
        charts.plot(
            map_figure(placed, colour_by, hits, is_linked),
            f"{method} map",
            600,
            key=address.key("chart"),
            on_select=lambda: follow_click(placed),
            selection_mode="points",
        )
    with right, messages():
        neighbours(chosen, mapped, wanted, hits)
    download_csv(placed.assign(method=method), "map", "Coordinates (CSV)")

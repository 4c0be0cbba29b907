"""The Map page's search, and the neighbours of what it names."""

import numpy as np

from pages._ui import controls
from pages._ui.tables import show_table
from pages._ui.text import aside, language, say
from pages._ui.words import listed_words
from sentrep_core.errors import InputError
from sentrep_core.explain import Points, item_vectors
from sentrep_core.messages import msg
from sentrep_core.runs import Model
from sentrep_core.text import dictionary, normalise, to_traditional


def searched_items(points: Points, typed: str) -> list[str]:
    """A sentence on the map may hold commas and spaces of its own."""
    if points.find(typed):
        return [typed]
    items = listed_words(typed)
    if points.as_words:
        items = [word for item in items for word in item.split()]
    return list(dict.fromkeys(items))


def matches(points: Points, searched: list[str]) -> list[int]:
    """The items themselves, and then those that hold one of them."""
    own = [place for place in map(points.place_of, searched) if place is not None]
    holding = [place for item in searched for place in points.find(item)]
    return list(dict.fromkeys([*own, *holding]))


def neighbours(model: Model, points: Points, searched: list[str], hits: list[int]) -> None:
    if not searched:
        aside(msg("Click a point, or search, to list its nearest neighbours."))
        return
    name = searched[0]
    if len(searched) > 1:
        name = controls.select(msg("Nearest neighbours"), "nearest", searched)
    place = points.place_of(name)
    if place is None:
        vector = item_vectors(model.encoder, [name], points.as_words)[0]
        if not np.isfinite(vector).all():
            raise InputError(
                msg("{item} is not on the map, and the model cannot read it.", item=name)
            )
        say(msg("Nearest to {item}, which is not on this map", item=name))
    else:
        name = points.items["item"].iloc[place]
        vector = points.vectors[place]
        say(msg("Nearest to {item}", item=name))
    near = points.neighbours(vector, 13)
    near = near.loc[near["item"] != name, ["item", "cosine"]].head(12)
    near["english"] = [dictionary.short_gloss(normalise(item)) for item in near["item"]]
    if points.as_words and language(searched[0]) == "zh-Hant":
        near["item"] = near["item"].map(to_traditional)
    show_table(near, msg("Nearest neighbours"), height="content")
    if len(hits) > 1:
        aside(
            msg("{count:,} points hold what you searched for. The map rings them.", count=len(hits))
        )

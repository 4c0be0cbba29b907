"""Which words or sentences does a model put close together?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.metrics import Floats, unit
from sentrep_core.models.predictions import classify_texts, summed_notes
from sentrep_core.progress import Progress, chunks, no_progress
from sentrep_core.text.dictionary import character_counts
from sentrep_core.text.script import has_han, to_simplified
from sentrep_core.text.segment import COMPOSED, KNOWN, cut, normalise
from sentrep_core.words.lexicon import look_up, usual_boundaries

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder
    from sentrep_core.models.mixed import MixedEncoder
    from sentrep_core.models.network import Network

MAX_POINTS = 20_000
MIN_UMAP_POINTS = 12
MAP_COLUMNS = ("transparency", "log_frequency", "predicted_topic", "x", "y", "method")
"""The names that a map adds to its items."""
VECTOR_KINDS = {"atomic": "atomic", "composed": "compositional", "final": "final"}


@dataclass(frozen=True, eq=False)
class Points:
    items: pd.DataFrame
    """An `item` column, and whatever else is known of each."""
    vectors: Floats
    """Of length one."""
    as_words: bool = True
    """Whether they are a mixed model's word vectors, or else sentence vectors."""
    note: str = ""

    def neighbours(self, vector: Floats, most: int = 10) -> pd.DataFrame:
        scores = self.vectors @ unit(vector)
        nearest = np.argsort(-scores, kind="stable")[:most]
        return self.items.iloc[nearest].assign(cosine=scores[nearest])


def item_vectors(
    encoder: Encoder, items: Sequence[str], as_words: bool, progress: Progress = no_progress
) -> Floats:
    """An unknown word is composed from its characters."""
    if as_words:
        return unit(encoder.unit_vectors([normalise(item) for item in items]))
    read = (encoder.encode(items[rows]) for rows in chunks(len(items), progress, 1000))
    return unit(np.concatenate([vectors.numpy() for vectors in read]))


def list_map(network: Network, items: pd.DataFrame, progress: Progress = no_progress) -> Points:
    """With what the model can say of each item. The index says which of them it can read."""
    encoder, texts = network.encoder, items["item"].tolist()
    if len(items) > MAX_POINTS:
        raise InputError(
            msg(
                "A map takes up to {max_points:,} items, not {count:,}.",
                max_points=MAX_POINTS,
                count=len(items),
            )
        )
    unknown = [t for t in texts if encoder.has_words and encoder.status(normalise(t)) != KNOWN]
    as_words = encoder.has_words and 2 * sum(len(text) > 4 for text in unknown) < len(texts)
    vectors = item_vectors(encoder, texts or [""], as_words, progress)
    if (readable := np.isfinite(vectors).all(axis=1)).sum() < 3:
        raise InputError(msg("A map needs three or more items that the model can read."))
    notes = [msg("Each point is a {value} vector.", value=term("word" if as_words else "sentence"))]
    if not as_words:
        notes += summed_notes(encoder, texts)
    elif composed := [text for text in unknown if encoder.status(normalise(text)) == COMPOSED]:
        notes.append(
            msg(
                "Unknown, so built from their characters: {shorten}",
                shorten=shorten(" ".join(composed), 80),
            )
        )
    items = items.iloc[np.flatnonzero(readable)].copy()
    texts = items["item"].tolist()
    if as_words:
        forms = [normalise(text) for text in texts]
        rated = look_up(forms, usual_boundaries(forms)).set_axis(items.index)
        items["transparency"] = rated["transparency"]
        items["log_frequency"] = np.log10([network.mixed.vocabulary.count(f) + 1 for f in forms])
    elif all(len(text) == 1 for text in texts):
        counts = character_counts()
        items["log_frequency"] = np.log10([counts[to_simplified(text)] or np.nan for text in texts])
    if network.labels:
        items["predicted_topic"] = classify_texts(network, texts)["predicted"].to_numpy()
    return Points(items.dropna(axis=1, how="all"), vectors[readable], as_words, " ".join(notes))


def vocabulary_map(network: Network, most: int = MAX_POINTS) -> Points:
    units = network.encoder.units()
    return list_map(network, pd.DataFrame({"item": (list(filter(has_han, units)) or units)[:most]}))


def family_map(network: Network, character: str, most: int = 400) -> Points:
    if len(character := normalise(character).strip()) != 1:
        raise InputError(msg("Type one character."))
    if len(family := network.mixed.vocabulary.families.get(character, [])[:most]) < 3:
        raise InputError(
            msg(
                "{character} is in {count} known words, and a map needs three.",
                character=character,
                count=len(family),
            )
        )
    places = [
        "first" if w[0] == character else "last" if w[-1] == character else "inside" for w in family
    ]
    return list_map(network, pd.DataFrame({"item": family, "position": places}))


def three_vectors(encoder: MixedEncoder, word: str, vocabulary: Points, most: int = 15) -> Points:
    """A word's atomic, compositional and final vectors, then the words nearest to each."""
    form = normalise(word).strip()
    if form not in encoder.vocabulary.rows:
        parts = (
            (" " + msg("It reads as {cut}.", cut=" + ".join(cut(form))))
            if len(cut(form)) > 1
            else ""
        )
        raise InputError(
            msg(
                "{word} has no atomic vector in this model.{parts}",
                word=word or "An empty word",
                parts=term(parts),
            )
        )
    own = unit(np.concatenate([encoder.unit_vectors([form], part) for part in VECTOR_KINDS]))
    near = pd.concat(
        vocabulary.neighbours(vector, most + 1).assign(nearest_to=kind)
        for vector, kind in zip(own, VECTOR_KINDS.values(), strict=True)
    )
    near = near[near["item"] != form].sort_values("cosine", ascending=False).drop_duplicates("item")
    kinds = list(VECTOR_KINDS.values())
    heads = pd.DataFrame({"item": [f"{word} ({kind})" for kind in kinds], "nearest_to": kinds})
    items = pd.concat([heads, near[["item", "nearest_to"]]], ignore_index=True)
    rows = vocabulary.items.index.get_indexer(near.index)
    return Points(items, np.concatenate([own, vocabulary.vectors[rows]]))


def pca(vectors: Floats) -> Floats:
    from sklearn.decomposition import PCA

    if vectors.shape[1] < 2 or not np.ptp(vectors, axis=0).any():
        raise InputError(
            msg("The model gives all these items one vector, so there is nothing to map.")
        )
    coordinates: Floats = PCA(2, svd_solver="randomized", random_state=0).fit_transform(vectors)
    return coordinates


def stored_coordinates(stored: pd.DataFrame | None, points: Points) -> Floats | None:
    """The points' places on the run's stored vocabulary map, if they are all on it."""
    if stored is None:
        return None
    coordinates = stored.set_index("item").reindex(points.items["item"])[["x", "y"]].to_numpy()
    return None if np.isnan(coordinates).any() else coordinates

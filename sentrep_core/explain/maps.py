"""Which words or sentences does a model put close together?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg, sentences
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

    def find(self, text: str) -> list[int]:
        """The places of the items that hold the text, in either script. The shortest come first."""
        if not text:
            return []
        wanted = normalise(text)
        forms = [normalise(item) for item in self.items["item"]]
        places = [place for place, form in enumerate(forms) if wanted in form]
        return sorted(places, key=lambda place: len(forms[place]))

    def place_of(self, text: str) -> int | None:
        """Of the item that is the text itself: as typed, or else in the other script."""
        items = self.items["item"].tolist()
        if text in items:
            return items.index(text)
        # Among a word's three vectors, the word itself is the final one.
        wanted = (normalise(text), normalise(f"{text} (final)"))
        return next((place for place, item in enumerate(items) if normalise(item) in wanted), None)


def item_vectors(
    encoder: Encoder, items: Sequence[str], as_words: bool, progress: Progress = no_progress
) -> Floats:
    """An unknown word is composed from its characters."""
    if as_words:
        return unit(encoder.unit_vectors([normalise(item) for item in items]))
    read = (encoder.encode(items[rows]) for rows in chunks(len(items), progress, 1000))
    return unit(np.concatenate([vectors.numpy() for vectors in read]))


def _are_words(encoder: Encoder, texts: list[str]) -> bool:
    """They are taken for sentences if half or more are unknown and longer than four characters."""
    if not encoder.has_words:
        return False
    long_and_unknown = sum(
        len(text) > 4 and encoder.status(normalise(text)) != KNOWN for text in texts
    )
    return 2 * long_and_unknown < len(texts)


def _reading_note(encoder: Encoder, texts: list[str], as_words: bool) -> str:
    if not as_words:
        return sentences([msg("Each point is a sentence vector."), *summed_notes(encoder, texts)])
    notes = [msg("Each point is a word vector.")]
    composed = [text for text in texts if encoder.status(normalise(text)) == COMPOSED]
    if composed:
        words = shorten(" ".join(composed), 80)
        notes.append(msg("Unknown, so built from their characters: {words}", words=words))
    return sentences(notes)


def _described(network: Network, items: pd.DataFrame, as_words: bool) -> pd.DataFrame:
    """The items, with what there is to colour them by."""
    items = items.copy()
    texts = items["item"].tolist()
    if as_words:
        forms = [normalise(text) for text in texts]
        rated = look_up(forms, usual_boundaries(forms)).set_axis(items.index)
        items["transparency"] = rated["transparency"]
        vocabulary = network.mixed.vocabulary
        items["log_frequency"] = np.log10([vocabulary.count(form) + 1 for form in forms])
    elif all(len(text) == 1 for text in texts):
        counts = character_counts()
        items["log_frequency"] = np.log10([counts[to_simplified(text)] or np.nan for text in texts])
    if network.labels:
        items["predicted_topic"] = classify_texts(network, texts)["predicted"].to_numpy()
    return items.dropna(axis=1, how="all")


def list_map(network: Network, items: pd.DataFrame, progress: Progress = no_progress) -> Points:
    """With what the model can say of each item. The index says which of them it can read."""
    encoder = network.encoder
    texts = items["item"].tolist()
    if len(items) > MAX_POINTS:
        raise InputError(
            msg(
                "A map takes up to {max_points:,} items, not {count:,}.",
                max_points=MAX_POINTS,
                count=len(items),
            )
        )
    as_words = _are_words(encoder, texts)
    vectors = item_vectors(encoder, texts or [""], as_words, progress)
    readable = np.flatnonzero(np.isfinite(vectors).all(axis=1))
    if len(readable) < 3:
        raise InputError(msg("A map needs three or more items that the model can read."))
    described = _described(network, items.iloc[readable], as_words)
    return Points(described, vectors[readable], as_words, _reading_note(encoder, texts, as_words))


def vocabulary_map(network: Network, most: int = MAX_POINTS) -> Points:
    units = network.encoder.units()
    chinese = [text for text in units if has_han(text)]
    return list_map(network, pd.DataFrame({"item": (chinese or units)[:most]}))


def _position(character: str, word: str) -> str:
    if word.startswith(character):
        return "first"
    return "last" if word.endswith(character) else "inside"


def family_map(network: Network, character: str, most: int = 400) -> Points:
    character = normalise(character).strip()
    if len(character) != 1:
        raise InputError(msg("Type one character."))
    family = network.mixed.vocabulary.families.get(character, [])[:most]
    if len(family) < 3:
        raise InputError(
            msg(
                "{character} is in {count} known words, and a map needs three.",
                character=character,
                count=len(family),
            )
        )
    positions = [_position(character, word) for word in family]
    return list_map(network, pd.DataFrame({"item": family, "position": positions}))


def _why_no_atomic_vector(word: str, form: str) -> str:
    if not word:
        return msg("An empty word has no atomic vector in this model.")
    said = [msg("{word} has no atomic vector in this model.", word=word)]
    parts = cut(form)
    if len(parts) > 1:
        said.append(msg("It reads as {words}.", words=" + ".join(parts)))
    return sentences(said)


def three_vectors(encoder: MixedEncoder, word: str, vocabulary: Points, most: int = 15) -> Points:
    """A word's atomic, compositional and final vectors, then the words nearest to each."""
    form = normalise(word).strip()
    if form not in encoder.vocabulary.rows:
        raise InputError(_why_no_atomic_vector(word, form))
    vectors = unit(np.concatenate([encoder.unit_vectors([form], part) for part in VECTOR_KINDS]))
    near = pd.concat(
        vocabulary.neighbours(vector, most + 1).assign(nearest_to=kind)
        for vector, kind in zip(vectors, VECTOR_KINDS.values(), strict=True)
    )
    near = near[near["item"] != form].sort_values("cosine", ascending=False).drop_duplicates("item")
    kinds = list(VECTOR_KINDS.values())
    heads = pd.DataFrame({"item": [f"{word} ({kind})" for kind in kinds], "nearest_to": kinds})
    items = pd.concat([heads, near[["item", "nearest_to"]]], ignore_index=True)
    rows = vocabulary.items.index.get_indexer(near.index)
    return Points(items, np.concatenate([vectors, vocabulary.vectors[rows]]))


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

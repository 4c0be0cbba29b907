"""Which words or sentences does a model put close together?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sentrep_core.analysis.predictions import Progress, chunks, classify, no_progress, summed_notes
from sentrep_core.analysis.word_vectors import word_vectors
from sentrep_core.analysis.words import measure_words
from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats, unit
from sentrep_core.models.encoder import Encoder
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.models.network import Network
from sentrep_core.text.dictionary import character_counts
from sentrep_core.text.script import has_han, to_simplified
from sentrep_core.text.segment import cut, normalise

MAX_POINTS = 20_000
MIN_UMAP_POINTS = 12
COLUMNS = ("transparency", "log_frequency", "predicted_topic", "x", "y", "method")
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

    def neighbours(self, vector: Floats, most: int = 10) -> pd.DataFrame:
        scores = self.vectors @ unit(vector)
        nearest = np.argsort(-scores, kind="stable")[:most]
        return self.items.iloc[nearest].assign(cosine=scores[nearest])


def is_word_list(encoder: Encoder, items: Sequence[str]) -> bool:
    """For a mixed model: whether most items are words, known to it or not."""
    if not isinstance(encoder, MixedEncoder):
        return False
    known = encoder.vocabulary.rows
    return 2 * sum(len(item) <= 4 or normalise(item) in known for item in items) > len(items)


def item_vectors(
    encoder: Encoder, items: Sequence[str], as_words: bool, progress: Progress = no_progress
) -> Floats:
    """An unknown word is composed from its characters."""
    if as_words and isinstance(encoder, MixedEncoder):
        return unit(word_vectors(encoder, [normalise(item) for item in items]))
    read = (encoder.encode(items[rows]) for rows in chunks(len(items), progress, 1000))
    return unit(np.concatenate([vectors.numpy() for vectors in read]))


def reading_notes(encoder: Encoder, points: Points) -> list[str]:
    items = points.items["item"].tolist()
    if not (points.as_words and isinstance(encoder, MixedEncoder)):
        return ["Each point is a sentence vector.", *summed_notes(encoder, items)]
    unknown = [item for item in items if normalise(item) not in encoder.vocabulary.rows]
    composed = f"Unknown, so built from their characters: {' '.join(unknown[:10])[:100]}"
    more = f" and {len(unknown) - 10} more" * (len(unknown) > 10)
    return ["Each point is a word vector.", *[composed + more] * bool(unknown)]


def points_of(encoder: Encoder, items: pd.DataFrame, progress: Progress = no_progress) -> Points:
    """Without the items that the model cannot read. The index says which are left."""
    if len(items) > MAX_POINTS:
        raise InputError(f"A map takes up to {MAX_POINTS:,} items, not {len(items):,}.")
    if len(items) >= 3:
        as_words = is_word_list(encoder, texts := items["item"].tolist())
        vectors = item_vectors(encoder, texts, as_words, progress)
        readable = np.isfinite(vectors).all(axis=1)
        if readable.sum() >= 3:
            return Points(items.iloc[np.flatnonzero(readable)], vectors[readable], as_words)
    raise InputError("A map needs three or more items that the model can read.")


def described(network: Network, points: Points) -> Points:
    """With what the model can say of each item, to colour by."""
    encoder, texts = network.encoder, points.items["item"].tolist()
    items = points.items.copy()
    if isinstance(encoder, MixedEncoder) and points.as_words:
        measured = measure_words(encoder, texts).set_axis(items.index)
        items["transparency"] = measured["transparency"]
        items["log_frequency"] = measured["log_frequency"]
    elif all(len(text) == 1 for text in texts):
        counts = character_counts()
        items["log_frequency"] = np.log10([counts[to_simplified(text)] or np.nan for text in texts])
    if network.labels:
        items["predicted_topic"] = classify(network, texts)["predicted"].to_numpy()
    return replace(points, items=items.dropna(axis=1, how="all"))


def vocabulary_items(encoder: Encoder, most: int = MAX_POINTS) -> pd.DataFrame:
    """The most frequent words of a mixed model, or the commonest units of a glyph model."""
    if isinstance(encoder, MixedEncoder):
        known = encoder.vocabulary.words
    else:
        assert isinstance(encoder, GlyphEncoder)
        counts = character_counts()
        known = sorted(
            encoder.fixed.vocab["units"][1:], key=lambda item: -counts[to_simplified(item)]
        )
    return pd.DataFrame({"item": (list(filter(has_han, known)) or known)[:most]})


def family_items(encoder: MixedEncoder, character: str, most: int = 400) -> pd.DataFrame:
    character = normalise(character).strip()
    if len(character) != 1:
        raise InputError("Type one character.")
    family = encoder.vocabulary.families.get(character, [])[:most]
    if len(family) < 3:
        raise InputError(f"{character} is in {len(family)} known words, and a map needs three.")
    places = [
        "first" if w[0] == character else "last" if w[-1] == character else "inside" for w in family
    ]
    return pd.DataFrame({"item": family, "position": places})


def three_vectors(encoder: MixedEncoder, word: str, vocabulary: Points, most: int = 15) -> Points:
    """A word's atomic, compositional and final vectors, then the words nearest to each."""
    form = normalise(word).strip()
    if form not in encoder.vocabulary.rows:
        parts = f" It reads as {' + '.join(cut(form))}." if len(cut(form)) > 1 else ""
        raise InputError(f"{word or 'An empty word'} has no atomic vector in this model.{parts}")
    own = unit(np.concatenate([word_vectors(encoder, [form], part) for part in VECTOR_KINDS]))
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
        raise InputError("The model gives all these items one vector, so there is nothing to map.")
    coordinates: Floats = PCA(2, svd_solver="randomized", random_state=0).fit_transform(vectors)
    return coordinates


def stored_coordinates(stored: pd.DataFrame | None, points: Points) -> Floats | None:
    """The points' places on the run's stored vocabulary map, if they are all on it."""
    if stored is None:
        return None
    found = stored.set_index("item").reindex(points.items["item"])[["x", "y"]].to_numpy()
    return None if np.isnan(found).any() else found

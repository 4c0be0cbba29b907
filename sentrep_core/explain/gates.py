"""The gates in a text, across a character's words, and what closing one does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.explain.alignment import read_words
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.text import dictionary
from sentrep_core.text.script import has_han
from sentrep_core.words.gate_weights import LONGEST_SHOWN, character_weights, contributions

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

_COMMON = 65_000


def gate_values(encoder: MixedEncoder, words: Sequence[str]) -> Floats:
    """[characters, dimensions], in the order of `character_weights`."""
    return encoder.inspect(words).gates.numpy()


def across_words(encoder: MixedEncoder, character: str, most: int = 30) -> pd.DataFrame:
    """One character's weight in the most frequent words that contain it."""
    family = encoder.vocabulary.families.get(character, [])[:most]
    weights = character_weights(encoder, family)
    weights = weights[weights["character"] == character].drop(columns="item")
    weights["training_count"] = [encoder.training_counts.get(word, 0) for word in weights["word"]]
    weights["gloss"] = [dictionary.gloss(word, 2) for word in weights["word"]]
    return weights.sort_values("gate_weight", ascending=False, ignore_index=True)


def gate_table(encoder: MixedEncoder, texts: Sequence[str], as_spaced: bool) -> pd.DataFrame:
    """A word with no character that has a vector keeps one row. `item` numbers the words."""
    by_text = [
        read_words(encoder, text, as_spaced).assign(text=text[:LONGEST_SHOWN])
        for text in texts or [""]
    ]
    words = pd.concat(by_text, ignore_index=True)
    forms = words["form"].tolist()
    table = words.drop(columns="text").join(contributions(encoder, forms))
    table["is_trained"] = [form in encoder.training_counts for form in forms]
    table[["word", "form"]] = table[["word", "form"]].map(lambda word: word[:LONGEST_SHOWN])
    weights = character_weights(encoder, forms).set_index("item").drop(columns="word")
    table = table.join(weights)
    table["item"] = table.index + 1
    return table.join(words["text"]).reset_index(drop=True)


@lru_cache(maxsize=2)
def _common_words(encoder: MixedEncoder) -> tuple[list[str], Floats]:
    common = encoder.vocabulary.words[:_COMMON]
    words = [word for word in common if len(word) > 1 and has_han(word)]
    return words, unit(encoder.word_vectors(words))


def effect_of_setting_gate(
    encoder: MixedEncoder,
    first: str,
    second: str,
    form: str,
    position: int,
    opening: float,
    as_spaced: bool = False,
) -> tuple[list[float], list[pd.DataFrame]]:
    """The pair's cosine and the word's neighbours: as learned, then with one of its gates set."""
    sentences = [[form], encoder.read(first, as_spaced), encoder.read(second, as_spaced)]
    if not all(sentences):
        raise InputError(msg("Both texts need something that this model can read."))
    words, vectors = _common_words(encoder)
    scores = []
    neighbours = []
    for setting in (np.nan, opening):  # NaN leaves the gate as it was learned.
        word, *pair = encoder.embed_with_gate(sentences, form, position, setting)
        scores.append(float(cosines(*pair)))
        nearest = pd.Series(vectors @ unit(word), words).drop(form, errors="ignore").nlargest(10)
        table = nearest.rename_axis("word").reset_index(name="cosine")
        table["english"] = [dictionary.short_gloss(neighbour) for neighbour in nearest.index]
        neighbours.append(table)
    return scores, neighbours

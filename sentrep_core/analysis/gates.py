"""How does the model weigh a word's characters, and its two parts? (Wang et al., section 5.)"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from sentrep_core.analysis.alignment import read_words
from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.models import MixedEncoder
from sentrep_core.text import dictionary
from sentrep_core.text.bulk import in_parts
from sentrep_core.text.script import has_han

_SHOWN = 100  # Characters of a text that each of its rows repeats.
_COMMON = 65_000


def _places(encoder: MixedEncoder, words: Sequence[str]) -> pd.DataFrame:
    rows = encoder.vocabulary.rows
    places = [
        (item, word[:_SHOWN], position, character)
        for item, word in enumerate(words)
        for position, character in enumerate(word, start=1)
        if character in rows and encoder.has_both_parts
    ]
    return pd.DataFrame(places, columns=["item", "word", "position", "character"])


def character_weights(encoder: MixedEncoder, words: Sequence[str]) -> pd.DataFrame:
    """A row for each character with a vector: its gain in length, and its share of its word."""
    lengths, gated = [np.empty(0)], [np.empty(0)]
    for rows in in_parts(words) if words else ():
        parts = encoder.inspect(words[rows])
        lengths.append(parts.characters.norm(dim=1).numpy())
        gated.append((parts.gates * parts.characters).norm(dim=1).numpy())
    places = _places(encoder, words)
    after = pd.Series(np.concatenate(gated))
    places["gate_weight"] = after / np.concatenate(lengths)
    places["share"] = after / after.groupby(places["item"]).transform("sum")
    return places


def gate_values(encoder: MixedEncoder, words: Sequence[str]) -> Floats:
    """[characters, dimensions], in the order of `character_weights`."""
    return encoder.inspect(words).gates.numpy()


def contributions(encoder: MixedEncoder, words: Sequence[str]) -> pd.DataFrame:
    """Each part's cosine with the final vector. Both parts must exist."""
    parts_cosines = np.full((len(words), 2), np.nan)
    for rows in in_parts(words) if words else ():
        parts = encoder.inspect(words[rows])
        for column, part in enumerate((parts.atomic, parts.composed)):
            parts_cosines[rows, column] = cosines(parts.final.numpy(), part.numpy())
    parts_cosines[np.isnan(parts_cosines).any(axis=1)] = np.nan
    floored = parts_cosines.clip(min=0)
    with np.errstate(invalid="ignore"):
        ratio = floored[:, 1] / floored.sum(axis=1)
    table = pd.DataFrame(
        parts_cosines, columns=["atomic_contribution", "compositional_contribution"]
    )
    table.insert(0, "contribution_ratio", ratio)
    return table.assign(training_count=[encoder.training_counts.get(word, 0) for word in words])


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
    words = pd.concat(
        [read_words(encoder, text, as_spaced).assign(text=text[:_SHOWN]) for text in texts or [""]],
        ignore_index=True,
    )
    forms = words["form"].tolist()
    table = words.drop(columns="text").join(contributions(encoder, forms))
    table["is_trained"] = [form in encoder.training_counts for form in forms]
    table[["word", "form"]] = table[["word", "form"]].map(lambda word: word[:_SHOWN])
    weights = character_weights(encoder, forms).set_index("item").drop(columns="word")
    return (
        table.join(weights)
        .assign(item=lambda rows: rows.index + 1)
        .join(words["text"])
        .reset_index(drop=True)
    )


@lru_cache(maxsize=2)
def _common_words(encoder: MixedEncoder) -> tuple[list[str], Floats]:
    words = [w for w in encoder.vocabulary.words[:_COMMON] if len(w) > 1 and has_han(w)]
    return words, unit(encoder.word_vectors(words))


def with_gate(
    encoder: MixedEncoder, first: str, second: str, form: str, position: int, opening: float
) -> tuple[list[float], list[pd.DataFrame]]:
    """The pair's cosine and the word's neighbours: as learned, then with one of its gates set."""
    sentences = [[form], encoder.read(first), encoder.read(second)]
    if not all(sentences):
        raise InputError("Both texts need something that this model can read.")
    (words, table), scores, neighbours = _common_words(encoder), [], []
    for setting in (np.nan, opening):
        word, *pair = encoder.embed_with_gate(sentences, form, position, setting)
        near = pd.Series(table @ unit(word), words).drop(form, errors="ignore").nlargest(10)
        scores.append(float(cosines(*pair)))
        neighbours.append(
            near.rename_axis("word")
            .reset_index(name="cosine")
            .assign(english=[dictionary.short_gloss(other) for other in near.index])
        )
    return scores, neighbours

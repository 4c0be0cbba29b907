"""How a mixed model weighs a word's characters, and its two parts (Wang et al., section 5)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.metrics import cosines
from sentrep_core.text.bulk import in_parts

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

LONGEST_SHOWN = 100
"""Characters of a text or a word that each of its rows repeats."""


def _places(encoder: MixedEncoder, words: Sequence[str]) -> pd.DataFrame:
    rows = encoder.vocabulary.rows
    places = [
        (item, word[:LONGEST_SHOWN], position, character)
        for item, word in enumerate(words)
        for position, character in enumerate(word, start=1)
        if character in rows and encoder.has_both_parts
    ]
    return pd.DataFrame(places, columns=["item", "word", "position", "character"])


def character_weights(encoder: MixedEncoder, words: Sequence[str]) -> pd.DataFrame:
    """A row for each character with a vector: its gain in length, and its share of its word."""
    lengths = [np.empty(0)]
    gated = [np.empty(0)]
    for rows in in_parts(words) if words else ():
        parts = encoder.inspect(words[rows])
        lengths.append(parts.characters.norm(dim=1).numpy())
        gated.append((parts.gates * parts.characters).norm(dim=1).numpy())
    places = _places(encoder, words)
    gated_lengths = pd.Series(np.concatenate(gated))
    places["gate_weight"] = gated_lengths / np.concatenate(lengths)
    places["share"] = gated_lengths / gated_lengths.groupby(places["item"]).transform("sum")
    return places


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


def side_gates(weights: pd.DataFrame, boundaries: Sequence[int]) -> pd.DataFrame:
    """Each constituent's mean gate weight, from a row a character."""
    limits = np.array(boundaries, int)[weights["item"].to_numpy(int)]
    sides = weights.assign(side=np.where(weights["position"] <= limits, "c1_gate", "c2_gate"))
    means = pd.DataFrame(
        sides[limits > 0].groupby(["item", "side"])["gate_weight"].mean().unstack()
    )
    return means.reindex(index=range(len(boundaries)), columns=["c1_gate", "c2_gate"]).astype(float)

"""Why did these two sentences get this score?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.text.segment import SKIPPED

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder

MAX_WORDS = 150


@dataclass(frozen=True)
class PairExplanation:
    similarity: float
    words: pd.DataFrame
    """sentence (1 or 2), word as typed, form, status, and the `effect` of the word on the score.

    Where a sentence is the mean of its words, each sentence's `part`s add up to the score.
    """
    alignment: Floats
    """Cosines of the first sentence's words with the second's, without those left out."""
    notes: list[str]

    def used(self, sentence: int) -> pd.DataFrame:
        return self.words[(self.words["sentence"] == sentence) & (self.words["status"] != SKIPPED)]


def read_words(encoder: Encoder, text: str, as_spaced: bool = False) -> pd.DataFrame:
    """The text's units as typed, each with what the model knows of it."""
    rows = [(t.typed, t.form, encoder.status(t.form)) for t in encoder.tokens(text, as_spaced)]
    return pd.DataFrame(rows, columns=["word", "form", "status"])


def explain_pair(
    encoder: Encoder, first: str, second: str, as_spaced: bool = False
) -> PairExplanation:
    """A word's effect is the score less the score without it. An only word has none."""
    frames = [read_words(encoder, text, as_spaced) for text in (first, second)]
    sides = [frame.loc[frame["status"] != SKIPPED, "form"].tolist() for frame in frames]
    for which, text, side in zip(("first", "second"), (first, second), sides, strict=True):
        if not side:
            cause = msg("has nothing that this model can read") if text.strip() else msg("is empty")
            raise InputError(
                msg("The {which} sentence {cause}.", which=term(which), cause=term(cause))
            )
        if len(side) > MAX_WORDS:
            raise InputError(
                msg(
                    "The {which} sentence has {count} words, and up to {max_words} can be "
                    "explained. Longer texts can be scored in a file of pairs.",
                    which=term(which),
                    count=len(side),
                    max_words=MAX_WORDS,
                )
            )
    vectors = encoder.embed(sides).numpy()
    similarity = float(cosines(vectors[0], vectors[1]))
    for at, (frame, side) in enumerate(zip(frames, sides, strict=True)):
        without = encoder.embed(
            [[*side[:i], *encoder.gap, *side[i + 1 :]] for i in range(len(side))]
        ).numpy()
        frame.insert(0, "sentence", at + 1)
        frame.loc[frame["status"] != SKIPPED, "effect"] = similarity - cosines(
            without, vectors[1 - at]
        )
        words = encoder.embed([[word] for word in side]).numpy() / len(side)
        if encoder.has_words and np.allclose(words.sum(axis=0), vectors[at], atol=1e-4):
            parts = words @ unit(vectors[1 - at]) / np.linalg.norm(vectors[at])
            frame.loc[frame["status"] != SKIPPED, "part"] = parts
    left, right = (unit(encoder.unit_vectors(side)) for side in sides)
    return PairExplanation(
        similarity,
        pd.concat(frames, ignore_index=True),
        left @ right.T,
        [encoder.note(text, as_spaced) for text in (first, second)],
    )


def place_among_rated(reference: pd.DataFrame, similarity: float) -> tuple[float, pd.Series[float]]:
    """The share of rated pairs that scored lower, and the band of pairs that scored alike."""
    edges = [reference["lowest"].iloc[0], *reference["highest"]]
    below = np.append(0, reference["pairs"].cumsum()) / reference["pairs"].sum()
    band = min(int(np.searchsorted(reference["highest"], similarity)), len(reference) - 1)
    return float(np.interp(similarity, edges, below)), reference.iloc[band]

"""Why did these two sentences get this score?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.explain.rating import RatingRegressor, features_of
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, cosines, unit
from sentrep_core.text.segment import SKIPPED

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder
    from sentrep_core.models.network import Network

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
    tokens = encoder.tokens(text, as_spaced)
    rows = [(token.typed, token.form, encoder.status(token.form)) for token in tokens]
    return pd.DataFrame(rows, columns=["word", "form", "status"])


def _usable_forms(words: pd.DataFrame, text: str, sentence: str) -> list[str]:
    """`sentence` is what an error calls the text."""
    if not text.strip():
        raise InputError(msg("{sentence} is empty.", sentence=sentence))
    forms: list[str] = words.loc[words["status"] != SKIPPED, "form"].tolist()
    if not forms:
        raise InputError(msg("{sentence} has nothing that this model can read.", sentence=sentence))
    if len(forms) > MAX_WORDS:
        raise InputError(
            msg(
                "{sentence} has {count} words, and up to {max_words} can be explained. Longer "
                "texts can be scored in a file of pairs.",
                sentence=sentence,
                count=len(forms),
                max_words=MAX_WORDS,
            )
        )
    return forms


def _with_effects(
    encoder: Encoder, words: pd.DataFrame, vector: Floats, partner: Floats, similarity: float
) -> pd.DataFrame:
    """`vector` is that of the sentence of these words, and `partner` the other sentence's."""
    words = words.copy()
    is_used = words["status"] != SKIPPED
    forms = words.loc[is_used, "form"].tolist()
    shortened = [[*forms[:index], *encoder.gap, *forms[index + 1 :]] for index in range(len(forms))]
    words.loc[is_used, "effect"] = similarity - cosines(encoder.embed(shortened).numpy(), partner)
    shares = encoder.embed([[form] for form in forms]).numpy() / len(forms)
    is_mean_of_words = encoder.has_words and np.allclose(shares.sum(axis=0), vector, atol=1e-4)
    if is_mean_of_words:
        words.loc[is_used, "part"] = shares @ unit(partner) / np.linalg.norm(vector)
    return words


def explain_pair(
    encoder: Encoder, first: str, second: str, as_spaced: bool = False
) -> PairExplanation:
    """A word's effect is the score less the score without it. An only word has none."""
    first_words = read_words(encoder, first, as_spaced)
    second_words = read_words(encoder, second, as_spaced)
    first_forms = _usable_forms(first_words, first, msg("The first sentence"))
    second_forms = _usable_forms(second_words, second, msg("The second sentence"))
    first_vector, second_vector = encoder.embed([first_forms, second_forms]).numpy()
    similarity = float(cosines(first_vector, second_vector))
    first_words = _with_effects(encoder, first_words, first_vector, second_vector, similarity)
    second_words = _with_effects(encoder, second_words, second_vector, first_vector, similarity)
    first_words.insert(0, "sentence", 1)
    second_words.insert(0, "sentence", 2)
    first_units = unit(encoder.unit_vectors(first_forms))
    second_units = unit(encoder.unit_vectors(second_forms))
    return PairExplanation(
        similarity,
        pd.concat([first_words, second_words], ignore_index=True),
        first_units @ second_units.T,
        [encoder.note(first, as_spaced), encoder.note(second, as_spaced)],
    )


def rating_effects(
    network: Network, regressor: RatingRegressor, words: pd.DataFrame
) -> pd.Series[float]:
    """For each of an explanation's `words`: the pair's rating, less its rating without that word.

    So a word that costs the pair has an effect below zero. An only word has none, and nor has a
    word that both sentences have: taking it from one would make a new difference.
    """
    by_sentence = [words["form"][words["sentence"] == sentence] for sentence in (1, 2)]
    # The first pair lacks nothing, and each later one lacks one word.
    first, second = (
        [" ".join(forms.drop(dropped, errors="ignore")) for dropped in [-1, *words.index]]
        for forms in by_sentence
    )
    features = features_of(network, first, second, True, regressor.version)
    # A shorter pair would be rated as another kind of text, and every word would seem to cost.
    whole = np.zeros(len(first), int)
    features = features._replace(style=features.style[whole], are_words=features.are_words[whole])
    ratings = regressor.predict(features)
    is_shared = words["form"].isin(by_sentence[0]) & words["form"].isin(by_sentence[1])
    effects = pd.Series(ratings[0] - ratings[1:], words.index)
    return effects.mask(is_shared | (words["status"] == SKIPPED))


def place_among_rated(reference: pd.DataFrame, similarity: float) -> tuple[float, pd.Series[float]]:
    """The share of rated pairs that scored lower, and the band of pairs that scored alike."""
    edges = [reference["lowest"].iloc[0], *reference["highest"]]
    below = np.append(0, reference["pairs"].cumsum()) / reference["pairs"].sum()
    band = min(int(np.searchsorted(reference["highest"], similarity)), len(reference) - 1)
    return float(np.interp(similarity, edges, below)), reference.iloc[band]

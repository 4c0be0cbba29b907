"""What would people rate this pair, from 0 to 5? A weighted sum of a few plain features."""

from __future__ import annotations

import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.explain.differences import Difference, differences
from sentrep_core.metrics import Floats, unit
from sentrep_core.models.predictions import similarities
from sentrep_core.progress import Progress, chunks
from sentrep_core.text.bulk import code_points, cut_all

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder
    from sentrep_core.models.network import Network

RATING_TABLE = "analyses/rating-scale"
TOP_RATING = 5.0
LEAST_PAIRS = 10
_REVERSED = 2.5
"""The most for a sentence and its denial. Rated sets have too few such pairs to learn it from."""
_USUAL_LENGTHS = (10, 30)
_STRESS = re.compile("一点儿?[也都]|根本|完全|从来|绝对|丝毫|已经|非常")
_SHORT = (5, 10)
_ALIGNED_WORDS = 200
_WORDS_AT_ONCE = 1000
Sides = Sequence[Sequence[Sequence[str]]]
"""The first sentences and the second, as words."""


class RatingRegressor(NamedTuple):
    """Fitted to a run's rated validation pairs."""

    weights: pd.Series[float]
    means: pd.Series[float]
    """Each feature's value in a usual pair, and under `start`, that pair's rating."""
    error: float
    """The mean absolute error, by tenfold cross-validation."""
    pairs: int
    sources: str

    def parts(self, features: pd.DataFrame) -> pd.DataFrame:
        """They add up to the rating. The last three are rules, and not fitted."""
        fitted = self.weights.index
        parts = (features[fitted] - self.means[fitted]) * self.weights
        parts = parts.T.groupby(fitted.str.split(":").str[0], sort=False).sum(skipna=False).T
        parts.insert(0, "start", self.means["start"])
        total = parts.sum(axis=1, skipna=False)
        within = total.clip(0, TOP_RATING)
        reversal = (_REVERSED - within).clip(upper=0) * features["reversal"]
        sameness = (TOP_RATING - within) * features["sameness"]
        return parts.assign(limit=within - total, reversal=reversal, sameness=sameness)

    def predict(self, features: pd.DataFrame) -> Floats:
        return self.parts(features).sum(axis=1, skipna=False).clip(0, TOP_RATING).to_numpy()

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"weight": self.weights, "mean": self.means}).loc[self.means.index]
        table = table.reset_index(names="feature")
        return table.assign(error=self.error, pairs=self.pairs, sources=self.sources)

    @classmethod
    def stored(cls, table: pd.DataFrame) -> RatingRegressor:
        rows = table.set_index("feature")
        return cls(
            rows["weight"].drop("start"), rows["mean"], *rows[["error", "pairs", "sources"]].iloc[0]
        )


def _overlap(sides: Sides, rarity: Floats, size: int) -> Floats:
    """The cosine of the two sets of characters, or of their bigrams. Rare ones weigh more."""
    sets, count = [], len(sides[0])
    for side in sides:
        texts = ["".join(words) for words in side]
        codes = code_points("".join(texts)).astype(np.int64)
        owners = np.repeat(np.arange(count), list(map(len, texts)))
        codes, owners = codes[is_kept := rarity[codes] > 0], owners[is_kept]
        keys, weights = owners << 42 | codes, rarity[codes]
        if size == 2:
            inside = owners[1:] == owners[:-1]
            keys, weights = (keys[:-1] | codes[1:] << 21)[inside], weights[1:] + weights[:-1]
            weights = weights[inside]
        keys, firsts = np.unique(keys, return_index=True)
        sets.append((keys, weights[firsts] ** 2))
    shared = np.isin(sets[0][0], sets[1][0], assume_unique=True)
    both, one, other = (
        np.bincount(keys >> 42, squares, count)
        for keys, squares in ((sets[0][0][shared], sets[0][1][shared]), *sets)
    )
    overlaps: Floats = both / np.sqrt(one * other).clip(min=1e-12)
    return overlaps


def _alignment(encoder: MixedEncoder, sides: Sides) -> Floats:
    """The mean cosine of each word with its match in the other sentence, weighted by length."""
    kept = [[words[:_ALIGNED_WORDS] for words in side] for side in sides]
    tokens, distinct = pd.factorize(np.array(list(chain(*kept[0], *kept[1])), object))
    # The last row pads, and stands for a word that the model cannot read.
    vectors = np.nan_to_num(encoder.word_vectors([*distinct, ""]))
    squares, vectors = np.square(vectors).sum(axis=1), np.nan_to_num(unit(vectors))
    sizes = np.array([list(map(len, side)) for side in kept], int).reshape(2, -1)
    starts, tokens = (sizes.cumsum() - sizes.ravel()).reshape(2, -1), np.append(tokens, -1)
    longest, matched = sizes.max(axis=0, initial=1), np.zeros(sizes.shape[1])
    order = np.argsort(-longest)
    while len(order):
        places = np.arange(longest[order[0]])
        pairs, order = np.split(order, [max(_WORDS_AT_ONCE // len(places), 1)])
        at = np.where(places < sizes[:, pairs, None], starts[:, pairs, None] + places, -1)
        rows = tokens[at]  # [2, pairs, places]
        cosines = vectors[rows[0]] @ vectors[rows[1]].transpose(0, 2, 1)
        best, weights = (
            np.stack([cosines.max(axis=2), cosines.max(axis=1)]).clip(min=0),
            squares[rows],
        )
        matched[pairs] = ((best * weights).sum(axis=2) / weights.sum(axis=2).clip(min=1e-12)).mean(
            axis=0
        )
    return matched


def _is_reversed(first: Sequence[str], second: Sequence[str], found: Sequence[Difference]) -> bool:
    """Whether a negation or an order is named, and next to nothing else differs."""
    if all(difference.kind == "number" for difference in found):
        return False
    one, other = (
        Counter(filter(str.isalnum, _STRESS.sub("", "".join(words)))) for words in (first, second)
    )
    return (one - other).total() + (other - one).total() <= 3


def _features(
    encoder: MixedEncoder, sides: Sides, cosines: Floats, found: Sequence[Sequence[Difference]]
) -> pd.DataFrame:
    lengths = np.array([[sum(map(len, words)) for words in side] for side in sides], float)
    size, rarity = lengths.mean(axis=0), encoder.vocabulary.rarity
    numbers = np.array([any(d.kind == "number" for d in named) for named in found], float)
    # Among a few characters, a shared one says little, so there the cosine takes its place.
    short, characters, runs = (
        np.interp(size, _SHORT, (1, 0)),
        *(_overlap(sides, rarity, n) for n in (1, 2)),
    )
    return pd.DataFrame(
        {
            "cosine": cosines,
            "cosine: in short texts": cosines * short,
            "words": _alignment(encoder, sides),
            "characters": characters * (1 - short),
            "characters: runs": runs * (1 - short),
            "length": np.log(size.clip(*_USUAL_LENGTHS)),
            "length: short": short,
            "number": numbers
            * 15
            / size.clip(min=15),  # One number matters less in a long sentence.
            "reversal": np.array(list(map(_is_reversed, *sides, found)), bool),
            "sameness": np.array(list(map(operator.eq, *sides)), bool),
        }
    )


def rating_features(
    network: Network, first: Sequence[str], second: Sequence[str], as_spaced: bool = False
) -> pd.DataFrame:
    cosines = similarities(network, first, second, as_spaced)["similarity"].to_numpy()
    sides = cut_all(first, as_spaced), cut_all(second, as_spaced)
    return _features(network.mixed, sides, cosines, list(map(differences, *sides, cosines)))


def fit_rating(network: Network, rated: Mapping[str, pd.DataFrame]) -> RatingRegressor | None:
    """Each set's ratings are stretched to run from 0 to 5."""
    from sklearn.linear_model import Ridge

    sets = []
    for rows in rated.values():
        table = rating_features(network, rows["sentence1"].tolist(), rows["sentence2"].tolist())
        ratings = rows["rating"].to_numpy(float)
        if np.ptp(ratings) and table["cosine"].count() >= LEAST_PAIRS:
            sets.append(
                table.assign(
                    start=TOP_RATING * (ratings - ratings.min()) / np.ptp(ratings)
                ).dropna()
            )
    if not sets:
        return None
    both = pd.concat(sets, ignore_index=True)
    features = both.drop(columns=["reversal", "sameness", "start"])
    spreads = features.std().where(lambda spread: spread > 1e-9, 1)
    # The square root, so that a small set is heard and a large one is not wasted.
    weights = np.concatenate([np.full(len(rows), (len(both) / len(rows)) ** 0.5) for rows in sets])

    def fitted(rows: NDArray[np.bool_]) -> RatingRegressor:
        ridge = Ridge(5).fit((features / spreads)[rows], both["start"][rows], weights[rows])
        means = both[[*features, "start"]][rows].apply(np.average, weights=weights[rows])
        slopes = ridge.coef_ / spreads
        # So that a pair with no different number gets nothing for it.
        means["start"], means["number"] = means["start"] - slopes["number"] * means["number"], 0
        return RatingRegressor(slopes, means, 0, len(both), ", ".join(rated))

    folds = [np.arange(len(both)) % 10 == fold for fold in range(10)]
    errors = np.concatenate([fitted(~out).predict(both[out]) - both["start"][out] for out in folds])
    return fitted(np.ones(len(both), bool))._replace(error=float(np.abs(errors).mean()))


def scored_pairs(
    network: Network,
    scale: RatingRegressor | None,
    first: Sequence[str],
    second: Sequence[str],
    as_spaced: bool,
    progress: Progress,
) -> pd.DataFrame:
    """The model's own answers, then the rating and the differences."""
    tables = []
    for rows in chunks(len(first) or 1, progress):
        table = similarities(network, first[rows], second[rows], as_spaced)
        cosines = table["similarity"].to_numpy()
        sides = cut_all(first[rows], as_spaced), cut_all(second[rows], as_spaced)
        found = list(map(differences, *sides, cosines.tolist()))
        table["predicted_rating"] = (
            scale.predict(_features(network.mixed, sides, cosines, found)) if scale else np.nan
        )
        tables.append(table.assign(differences=["; ".join(map(str, named)) for named in found]))
    return pd.concat(tables, ignore_index=True)

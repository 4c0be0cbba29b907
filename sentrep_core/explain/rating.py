"""What would a reader rate this pair, from 0 to 5?

Shared characters are a good guide in translated news, and a bad one in speech. So each kind of
text has a regressor of its own, and a pair's rating is their blend, by how like each kind it is.
`rating_fit.py` fits them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from math import comb
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sentrep_core.explain import rating_features
from sentrep_core.explain.differences import Comparison, compare
from sentrep_core.explain.rating_features import Features, Sides, pair_features
from sentrep_core.explain.rating_features_v1 import pair_features_v1
from sentrep_core.messages import clauses
from sentrep_core.metrics import Floats
from sentrep_core.models.predictions import similarities
from sentrep_core.progress import Progress, chunks
from sentrep_core.text.bulk import cut_all

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

RATING_TABLE = "analyses/rating-scale"
TOP = 5.0
WORDS = "words"
WRITTEN = "written"
SENTENCES = "sentences"
"""Some kinds of text. The last is for sentences that were not sorted into kinds."""
_MOST_IF_REVERSED = {1: 2.5, 2: 1.5}  # By version.
_LEAST_IF_RESTATED = 4.0
# A sum is squeezed into the scale at its ends, since cutting it off would tie unlike pairs.
_SUMS = (-5.0, 0.2, 4.8, 10.0)
_LIMITED = (0.0, 0.2, 4.8, TOP)


@dataclass(frozen=True)
class KindRegressor:
    """For one kind of text: a weighted sum of F features, and of H rectified sums of them."""

    kind: str
    features: list[str]
    usual: Floats
    """[F] the features of a usual pair, from which every sum is measured."""
    start: float
    weights: Floats  # [F]
    hidden_weights: Floats = field(default_factory=lambda: np.empty(0))  # [F * H]
    hidden_biases: Floats = field(default_factory=lambda: np.empty(0))  # [H]
    output_weights: Floats = field(default_factory=lambda: np.empty(0))  # [H]
    style_weights: Floats = field(default_factory=lambda: np.empty(0))
    style_bias: float = 0.0
    """These two give the log odds that a pair is of this kind."""
    error: float = 0.0
    """The mean absolute error of the whole rating on pairs of this kind, by cross-validation."""
    pairs: int = 0
    sources: str = ""

    def _sums(self, offsets: Floats) -> Floats:
        layer = self.hidden_weights.reshape(len(self.features), len(self.hidden_biases))
        hidden = (offsets @ layer + self.hidden_biases).clip(min=0)
        sums: Floats = self.start + offsets @ self.weights + hidden @ self.output_weights
        return sums

    def predict(self, table: pd.DataFrame) -> Floats:
        return self._sums(table[self.features].to_numpy(float) - self.usual)

    def parts(self, row: pd.Series[float]) -> pd.Series[float]:
        """A usual pair's rating, and the Shapley value of each group of features.

        That is what the group adds, on average over every order in which the groups could come.
        """
        owners, names = pd.factorize(pd.Index(self.features).str.split(":").str[0])
        count = len(names)
        # Row n is the subset of the groups whose bits are set in n.
        subsets = np.arange(2**count)
        is_in = (subsets[:, None] >> np.arange(count) & 1).astype(bool)
        sums = self._sums((row[self.features].to_numpy(float) - self.usual) * is_in[:, owners])
        chances = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])
        parts = {"start": sums[0]}
        for group, name in enumerate(names):
            without = subsets[~is_in[:, group]]
            gains = sums[without + 2**group] - sums[without]
            parts[name] = gains @ chances[is_in[without].sum(axis=1)]
        return pd.Series(parts)


@dataclass(frozen=True)
class RatingRegressor:
    kinds: list[KindRegressor]
    version: int = rating_features.VERSION
    """Of the features that it was fitted on."""

    def shares(self, features: Features) -> Floats:
        """[pairs, kinds]: how far each pair is taken for each kind. A row adds up to 1."""
        odds = np.zeros((len(features.table), len(self.kinds)))
        for at, regressor in enumerate(self.kinds):
            if len(regressor.style_weights):
                odds[:, at] = features.style @ regressor.style_weights + regressor.style_bias
        is_for_words = np.array([regressor.kind == WORDS for regressor in self.kinds])
        shares: Floats = np.exp(odds) * (features.are_words[:, None] == is_for_words)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def kinds_of(self, features: Features) -> list[KindRegressor]:
        """The regressor that has the most say in each pair."""
        return [self.kinds[at] for at in self.shares(features).argmax(axis=1)]

    def _steps(self, features: Features) -> dict[str, Floats]:
        """The blended sum, and then the rating after each rule."""
        table = features.table
        sums = np.column_stack([regressor.predict(table) for regressor in self.kinds])
        shares = self.shares(features)
        total = (sums * shares).sum(axis=1)
        # Each by itself, since a regressor can be far out on a kind of text that it never met.
        within = sums.clip(0, TOP) if self.version == 1 else np.interp(sums, _SUMS, _LIMITED)
        limited = (within * shares).sum(axis=1)
        most = _MOST_IF_REVERSED[self.version]
        held = np.where(table["reversal"], limited.clip(max=most), limited)
        lifted = np.where(table["restatement"], held.clip(min=_LEAST_IF_RESTATED), held)
        final = np.where(table["sameness"] & ~np.isnan(total), TOP, lifted)
        return {
            "sum": total,
            "limit": limited,
            "reversal": held,
            "restatement": lifted,
            "sameness": final,
        }

    def predict(self, features: Features) -> Floats:
        return self._steps(features)["sameness"]

    def parts(self, features: Features) -> pd.DataFrame:
        """A row a pair, which adds up to its rating. The last four are rules, and not fitted."""
        rows = []
        for (_index, row), shares in zip(
            features.table.iterrows(), self.shares(features), strict=True
        ):
            by_kind = pd.DataFrame([regressor.parts(row) for regressor in self.kinds])
            rows.append(by_kind.mul(shares, axis=0).sum())
        rules = pd.DataFrame(self._steps(features)).diff(axis=1).drop(columns="sum")
        return pd.concat([pd.DataFrame(rows), rules], axis=1)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, self.kinds)).assign(version=self.version)

    @classmethod
    def stored(cls, table: pd.DataFrame) -> RatingRegressor:
        if "version" not in table:
            return cls([_stored_v1(table)], 1)
        version = int(table["version"].iloc[0])
        if version != rating_features.VERSION:
            raise ValueError(f"it was fitted on features of version {version}")
        rows: Any = table.drop(columns="version").to_dict("records")
        kinds = [KindRegressor(**row | {"features": list(row["features"])}) for row in rows]
        return cls(kinds, version)


def _stored_v1(table: pd.DataFrame) -> KindRegressor:
    """That version had a row a feature, and one for the start."""
    rows = table.set_index("feature")
    fitted = rows.drop(index="start")
    return KindRegressor(
        SENTENCES,
        features=fitted.index.tolist(),
        usual=fitted["mean"].to_numpy(),
        start=float(rows["mean"]["start"]),
        weights=fitted["weight"].to_numpy(),
        error=float(rows["error"].iloc[0]),
        pairs=int(rows["pairs"].iloc[0]),
        sources=rows["sources"].iloc[0],
    )


def _features(
    network: Network, sides: Sides, cosines: Floats, comparisons: Sequence[Comparison], version: int
) -> Features:
    if version == 1:
        return pair_features_v1(network.mixed, sides, cosines)
    return pair_features(network.mixed, sides, cosines, comparisons)


def features_of(
    network: Network,
    first: Sequence[str],
    second: Sequence[str],
    as_spaced: bool = False,
    version: int = rating_features.VERSION,
) -> Features:
    cosines = similarities(network, first, second, as_spaced)["similarity"].to_numpy()
    sides = cut_all(first, as_spaced), cut_all(second, as_spaced)
    return _features(network, sides, cosines, list(map(compare, *sides, cosines)), version)


def scored_pairs(
    network: Network,
    regressor: RatingRegressor | None,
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
        comparisons = list(map(compare, *sides, cosines.tolist()))
        table["predicted_rating"] = np.nan
        if regressor:
            features = _features(network, sides, cosines, comparisons, regressor.version)
            table["predicted_rating"] = regressor.predict(features)
        named = [clauses(map(str, comparison.differences)) for comparison in comparisons]
        table["differences"] = pd.Series(named, table.index, dtype=object)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)

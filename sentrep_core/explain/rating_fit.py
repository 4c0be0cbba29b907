"""Fitting the rating of `rating.py` to rated pairs, and measuring its error on each kind."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sentrep_core.explain.differences import KINDS
from sentrep_core.explain.rating import (
    SENTENCES,
    TOP,
    WORDS,
    WRITTEN,
    KindRegressor,
    RatingRegressor,
    features_of,
)
from sentrep_core.explain.rating_features import RULES, Features
from sentrep_core.metrics import Floats

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

LEAST_PAIRS = 10
_FOLDS = 5
_HIDDEN = 24
_HIDDEN_FROM = 2500  # With fewer pairs, a hidden layer predicts worse than a weighted sum.
_NO = 1.0
_YES = 6.0
"""For a set that only answers yes or no. Its "no" is still about the same subject. A fit to such
answers is never sure, so it would never reach the top of the scale if a "yes" were there."""
_BORROWED = 0.15
_BORROWED_LONG = 0.5
"""The weights of other kinds' pairs, where a kind's own say nothing."""
_SHARES = ("unshared: more", "unshared: less")
_WRITTEN_ODDS = 2.2
"""Added to that kind's log odds. Few of its rated pairs are short, but short ones are common."""
_PENALTY = 0.5
_LEAST_SPREAD = 0.1


class _Sample(NamedTuple):
    features: Features
    about: pd.DataFrame
    """A row a pair: `rating`, `is_graded`, `source`, `kind`, `weight` and `fold`."""

    def rows(self, chosen: NDArray[np.bool_]) -> _Sample:
        return _Sample(self.features.rows(chosen), self.about[chosen])


def _on_the_scale(ratings: pd.Series[float]) -> pd.Series[float]:
    shares = (ratings - ratings.min()) / (ratings.max() - ratings.min())
    return TOP * shares if ratings.nunique() > 2 else _NO + (_YES - _NO) * shares


def _sample(
    network: Network, rated: Mapping[str, pd.DataFrame], kinds: Mapping[str, str]
) -> _Sample | None:
    sets = [
        rows.assign(
            rating=_on_the_scale(rows["rating"]),
            is_graded=rows["rating"].nunique() > 2,
            source=source,
            kind=kinds.get(source, SENTENCES),
        )
        for source, rows in rated.items()
        if rows["rating"].nunique() > 1
    ]
    if not sets:
        return None
    about = pd.concat(sets, ignore_index=True)
    features = features_of(network, about["sentence1"].tolist(), about["sentence2"].tolist())
    # Pairs with one first sentence are not independent, so they share a fold.
    about["fold"] = pd.factorize(about["sentence1"])[0] % _FOLDS
    # The square root, so that a small set counts and a large one is not wasted.
    sizes = about.groupby("source")["source"].transform("size")
    about["weight"] = (sizes.groupby(about["kind"]).transform("max") / sizes) ** 0.5
    is_read = features.table["cosine"].notna().to_numpy()
    if is_read.sum() < LEAST_PAIRS or about["fold"][is_read].nunique() < 2:
        return None
    return _Sample(features, about).rows(is_read)


def _fit_sum(kind: str, table: pd.DataFrame, ratings: Floats, weights: Floats) -> KindRegressor:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import Ridge
    from sklearn.neural_network import MLPRegressor

    names = table.columns.tolist()
    usual = np.average(table, axis=0, weights=weights)
    # A usual pair has no named difference, so a pair without one gets nothing for it.
    usual[table.columns.str.startswith(KINDS)] = 0
    spreads = table.std(ddof=0).to_numpy().clip(min=_LEAST_SPREAD)
    inputs = (table.to_numpy() - usual) / spreads
    if len(table) < _HIDDEN_FROM or kind in (WORDS, WRITTEN):
        ridge = Ridge(20 if len(names) > 1 else 0.1).fit(inputs, ratings, weights)
        return KindRegressor(kind, names, usual, ridge.intercept_, ridge.coef_ / spreads)
    layers = MLPRegressor(
        hidden_layer_sizes=(_HIDDEN,),
        alpha=_PENALTY,
        batch_size=256,
        learning_rate_init=0.003,
        max_iter=50,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # It is stopped early on purpose.
        layers.fit(inputs, ratings - TOP / 2, weights)
    return KindRegressor(
        kind,
        names,
        usual,
        start=TOP / 2 + layers.intercepts_[1][0],
        weights=np.zeros(len(names)),
        hidden_weights=(layers.coefs_[0] / spreads[:, None]).ravel(),
        hidden_biases=layers.intercepts_[0],
        output_weights=layers.coefs_[1][:, 0],
    )


def _fit_kind(kind: str, sample: _Sample) -> KindRegressor:
    about = sample.about
    table = sample.features.table.drop(columns=list(RULES))
    weights = about["weight"].where(about["kind"] == kind, 0)
    if kind == WORDS:
        # The cosine orders words best, so their rating only puts it on the scale.
        table = table[["cosine"]]
        are_words = sample.features.are_words & about["is_graded"]
        weights = about["weight"] * (are_words if are_words.sum() >= LEAST_PAIRS else 1)
    elif kind == WRITTEN:
        # In long sentences the rest of these repeat what others say, and carry over worse.
        is_detail = table.columns.str.startswith("unshared") & ~table.columns.isin(_SHARES)
        table = table.loc[:, ~is_detail]
    elif not about["is_graded"][weights > 0].any():
        # Yes and no say nothing of the rest of the scale, so that is learned from the others.
        weights = weights.where(weights > 0, _BORROWED)
    else:
        # A hidden layer goes astray on pairs that are longer than any that it has met.
        is_longer = table["length"] > table["length"][(weights > 0).to_numpy()].quantile(0.99)
        weights = weights.where(weights > 0, _BORROWED_LONG * is_longer.to_numpy())
    used = (weights > 0).to_numpy()
    regressor = _fit_sum(
        kind, table[used], about["rating"].to_numpy()[used], weights.to_numpy()[used]
    )
    sources = ", ".join(about["source"][used].unique())
    return replace(regressor, pairs=int(used.sum()), sources=sources)


def _with_styles(kinds: list[KindRegressor], sample: _Sample) -> list[KindRegressor]:
    """Each with the weights that tell its kind of text from the others'. They are sorted."""
    from sklearn.linear_model import LogisticRegression

    sentences = sample.rows((sample.about["kind"] != WORDS).to_numpy())
    sorter = LogisticRegression(C=20, class_weight="balanced", max_iter=500)
    sorter.fit(sentences.features.style, sentences.about["kind"])
    weights = sorter.coef_
    biases = sorter.intercept_
    if len(kinds) == 2:  # Then it gives the odds of the second alone.
        weights = np.vstack([np.zeros_like(weights), weights])
        biases = np.append(0, biases)
    biases = biases + [_WRITTEN_ODDS if regressor.kind == WRITTEN else 0 for regressor in kinds]
    return [
        replace(regressor, style_weights=own, style_bias=bias)
        for regressor, own, bias in zip(kinds, weights, biases, strict=True)
    ]


def _fit(sample: _Sample) -> RatingRegressor:
    names = sorted(set(sample.about["kind"]) - {WORDS})
    kinds = [_fit_kind(name, sample) for name in names]
    if len(kinds) > 1:
        kinds = _with_styles(kinds, sample)
    return RatingRegressor([*kinds, _fit_kind(WORDS, sample)])


def _cross_validated(sample: _Sample) -> pd.DataFrame:
    """`about`, with each pair's `predicted` rating and the kind that it was `taken_for`."""
    folds = []
    for fold, about in sample.about.groupby("fold"):
        is_out = (sample.about["fold"] == fold).to_numpy()
        regressor = _fit(sample.rows(~is_out))
        held_out = sample.features.rows(is_out)
        taken_for = [kind.kind for kind in regressor.kinds_of(held_out)]
        folds.append(about.assign(predicted=regressor.predict(held_out), taken_for=taken_for))
    return pd.concat(folds)


def fit_rating(
    network: Network, rated: Mapping[str, pd.DataFrame], kinds: Mapping[str, str] | None = None
) -> RatingRegressor | None:
    """`kinds` names the kind of text of each source in `rated`. Without it, they are pooled."""
    sample = _sample(network, rated, kinds or {})
    if sample is None:
        return None
    checked = _cross_validated(sample)
    if checked["is_graded"].any():
        checked = checked[checked["is_graded"]]
    errors = (checked["predicted"] - checked["rating"].clip(upper=TOP)).abs()
    measured = []
    for regressor in _fit(sample).kinds:
        own = errors[checked["taken_for"] == regressor.kind]
        # With too few pairs of a kind, there is no error to state for it.
        error = own.mean() if len(own) >= LEAST_PAIRS else np.nan
        measured.append(replace(regressor, error=float(error)))
    return RatingRegressor(measured)

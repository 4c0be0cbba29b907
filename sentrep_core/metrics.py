"""Correlations, accuracy and intervals. A figure that is undefined is NaN."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]


def unit(vectors: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("...d,...d->...", first, second)
    return products


def cosines(first: Floats, second: Floats) -> Floats:
    """Row by row."""
    product = _dot(first, second)
    first_length = np.sqrt(_dot(first, first))
    second_length = np.sqrt(_dot(second, second))
    with np.errstate(invalid="ignore", divide="ignore"):
        quotients: Floats = np.clip(product / first_length / second_length, -1, 1)
    return quotients


def _complete(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    x = np.asarray(x, dtype=float)
    y = np.asarray(y, dtype=float)
    both = np.isfinite(x) & np.isfinite(y)
    return x[both], y[both]


def ranks(values: ArrayLike) -> Floats:
    return pd.Series(np.asarray(values, dtype=float)).rank().to_numpy()


def pearson(x: ArrayLike, y: ArrayLike) -> float:
    """Over the items that have both values."""
    x, y = _complete(x, y)
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return float("nan")
    return float(np.corrcoef(x, y)[0, 1])


def spearman(x: ArrayLike, y: ArrayLike) -> float:
    x, y = _complete(x, y)
    return pearson(ranks(x), ranks(y))


def by_percentile_gap(rows: pd.DataFrame, ours: ArrayLike, people: ArrayLike) -> pd.DataFrame:
    """The rows that the two order most differently come first."""
    gap = 100 * (ranks(ours) - ranks(people)) / max(len(rows), 1)
    return rows.assign(percentile_gap=gap).iloc[np.argsort(-abs(gap), kind="stable")]


def mean_interval(values: ArrayLike) -> tuple[float, float, float]:
    """The mean, and the ends of its 95% t interval."""
    from scipy.special import stdtrit  # scipy.stats takes a second, and 100 MB.

    values = np.asarray(values, dtype=float)
    if len(values) < 2:
        return float(values.mean()), float("nan"), float("nan")
    reach = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean()), float(values.mean() - reach), float(values.mean() + reach)


def share_interval(hits: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    from scipy.stats import binomtest

    interval = binomtest(hits, total).proportion_ci(method="wilson")
    return float(interval.low), float(interval.high)

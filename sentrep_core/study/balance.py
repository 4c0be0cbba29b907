"""How far do the conditions differ in each variable?"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

_DECIMALS = 12
"""So that equal means give 0, and not the rounding error of their sums."""


def _cohens_d(first: "pd.Series[float]", second: "pd.Series[float]") -> float:
    """Each has a condition's mean, std and count."""
    squares = (first["count"] - 1) * first["std"] ** 2 + (second["count"] - 1) * second["std"] ** 2
    pooled_sd = np.sqrt(squares / (first["count"] + second["count"] - 2))
    return float(np.round((first["mean"] - second["mean"]) / pooled_sd, _DECIMALS)) + 0.0


def _of_numbers(items: pd.DataFrame, column: str) -> dict[str, float]:
    from scipy.special import fdtrc  # scipy.stats would add a second to the page's first opening.

    values = items[column]
    groups = items.groupby("condition", sort=False)[column].agg(["mean", "std", "count"])
    row = {}
    for condition, summary in groups.iterrows():
        row[f"{condition}_mean"] = summary["mean"]
        row[f"{condition}_sd"] = summary["std"]
    by_set = items.groupby("set")[column]
    row["widest_gap"] = (by_set.max() - by_set.min()).max()

    freedom = groups["count"] - 1
    total_squares = values.var() * (values.count() - 1)
    error_squares = (groups["std"] ** 2 * freedom).sum()
    summaries = [summary for _, summary in groups.iterrows()]
    with np.errstate(divide="ignore", invalid="ignore"):
        explained = np.clip(1 - error_squares / total_squares, 0, 1).round(_DECIMALS)
        f_ratio = explained / (1 - explained) * freedom.sum() / (len(groups) - 1)
        gaps = [_cohens_d(first, second) for first, second in combinations(summaries, 2)]
    row["p"] = float(fdtrc(len(groups) - 1, freedom.sum(), f_ratio))
    if values.nunique() == 1:
        return row | {"cohens_d": 0.0, "eta_squared": 0.0}
    row["cohens_d"] = max(gaps, key=abs)
    row["eta_squared"] = explained if freedom.all() else np.nan
    return row


def _of_categories(items: pd.DataFrame, column: str) -> dict[str, float]:
    counts = pd.crosstab(items["condition"], items[column]).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_square = ((counts - expected) ** 2 / expected).sum()
    return {"cramers_v": np.sqrt(chi_square / counts.sum() / max(min(counts.shape) - 1, 1))}


def balance_of(items: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Means and SDs, the widest gap in a set, a one-way ANOVA, and effect sizes.

    Cohen's d is for the two conditions that differ most. A category has Cramér's V alone.
    """
    if items.empty:
        return pd.DataFrame()
    rows = []
    for column in columns:
        if is_numeric_dtype(items[column]):
            figures = _of_numbers(items, column)
        else:
            figures = _of_categories(items, column)
        rows.append({"variable": column, **figures})
    table = pd.DataFrame(rows)
    if "cramers_v" in table:
        table["cramers_v"] = table.pop("cramers_v")  # To the end.
    return table

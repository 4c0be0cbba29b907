"""How far do the conditions differ in each variable?"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype


def _of_numbers(items: pd.DataFrame, column: str) -> dict[str, float]:
    from scipy.special import fdtrc  # scipy.stats would add a second to the page's first opening.

    groups = items.groupby("condition", sort=False)[column].agg(["mean", "std", "count"])
    row = {
        f"{name}_{key}": values[of]
        for name, values in groups.iterrows()
        for key, of in (("mean", "mean"), ("sd", "std"))
    }
    within, freedom = items.groupby("set")[column], groups["count"] - 1
    total = items[column].var() * (items[column].count() - 1)
    error = (groups["std"] ** 2 * freedom).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        explained = np.clip(1 - error / total, 0, 1)
        ratio = explained / (1 - explained) * freedom.sum() / (len(groups) - 1)
        gaps = [
            (m1 - m2) / np.sqrt(((n1 - 1) * s1**2 + (n2 - 1) * s2**2) / (n1 + n2 - 2))
            for (m1, s1, n1), (m2, s2, n2) in combinations(groups.to_numpy(), 2)
        ]
    is_constant = items[column].nunique() == 1
    return row | {
        "widest_gap": (within.max() - within.min()).max(),
        "p": float(fdtrc(len(groups) - 1, freedom.sum(), ratio)),
        "cohens_d": 0.0 if is_constant else max(gaps, key=abs),
        "eta_squared": 0.0 if is_constant else explained if freedom.all() else np.nan,
    }


def _of_categories(items: pd.DataFrame, column: str) -> dict[str, float]:
    counts = pd.crosstab(items["condition"], items[column]).to_numpy()
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_square = ((counts - expected) ** 2 / expected).sum()
    return {"cramers_v": np.sqrt(chi_square / counts.sum() / max(min(counts.shape) - 1, 1))}


def balance(items: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Means and SDs, the widest gap in a set, a one-way ANOVA, and effect sizes.

    Cohen's d is for the two conditions that differ most. A category has Cramér's V alone.
    """
    rows = [
        {"variable": name}
        | (_of_numbers if is_numeric_dtype(items[name]) else _of_categories)(items, name)
        for name in (columns if len(items) else [])
    ]
    table = pd.DataFrame(rows)
    return table[sorted(table.columns, key=lambda name: name == "cramers_v")]

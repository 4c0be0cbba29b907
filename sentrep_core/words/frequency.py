"""How does a measure change with a word's frequency?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.metrics import spearman

_LEAST_IN_A_BIN = 5
_LEAST_RISE = 0.01


class FrequencyFinding(NamedTuple):
    """The mean contribution ratio in the rarest tenth of words, and in the commonest."""

    rare: float
    common: float
    holds: bool


def binned_trend(
    table: pd.DataFrame, by: str, columns: Sequence[str], bins: int = 14
) -> pd.DataFrame:
    """Each column's mean and quartiles, in bins of equal width on the log of a count."""
    headings = ["measure", "count", "words", "mean", "low", "high"]
    counted = table[table[by] > 0]
    if counted.empty:
        return pd.DataFrame(columns=headings)
    logs = np.log10(counted[by].to_numpy(float))
    span = max(np.ptp(logs), 1e-9)
    bin_numbers = np.minimum((logs - logs.min()) * bins // span, bins - 1)
    rows = []
    for _, words in counted.groupby(bin_numbers):
        for column in columns:
            values = words[column].dropna()
            if len(values) >= _LEAST_IN_A_BIN:
                low, high = values.quantile([0.25, 0.75])
                rows.append((column, words[by].median(), len(values), values.mean(), low, high))
    return pd.DataFrame(rows, columns=headings)


def frequency_correlations(
    table: pd.DataFrame, by: str, columns: Sequence[str]
) -> dict[str, float]:
    """Each column's Spearman correlation with the count."""
    return {column: spearman(table[by], table[column]) for column in columns}


def frequency_finding(table: pd.DataFrame, by: str) -> FrequencyFinding:
    """Wang et al., Figure 4: do characters count for more in frequent words?"""
    low, high = table[by].quantile([0.1, 0.9])
    ratios = table["contribution_ratio"]
    rare = ratios[table[by] <= low].mean()
    common = ratios[table[by] >= high].mean()
    return FrequencyFinding(rare, common, holds=bool(common >= rare + _LEAST_RISE))

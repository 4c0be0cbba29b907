"""How well does each measure agree with people's ratings or reaction times?"""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats, by_percentile_gap, pearson, spearman
from sentrep_core.progress import Progress, no_progress

MIN_ITEMS = 10
RESAMPLES = 1000
CONTROLS = ("log_frequency", "length", "family_size")
_LEAST_COVERAGE = 0.25
"""A measure that covers less of the words than this would shrink the shared set too far."""


def rater_agreement(by_rater: pd.DataFrame) -> "pd.Series[float]":
    """Wang et al., Table 1: each rater's Spearman with the mean of the others."""
    total = by_rater.sum(axis=1)
    others = by_rater.count(axis=1) - 1
    correlations = {}
    for rater, own in by_rater.items():
        mean_of_others = (total - own) / others.where(others > 0)
        # Rounded, or the subtraction's last digit would break ties.
        correlations[rater] = spearman(own, mean_of_others.round(10))
    return pd.Series(correlations, dtype=float).dropna()


def raters_ceiling(agreements: "pd.Series[float]", rising: bool) -> float | None:
    """From `rater_agreement`: the correlation that no measure can be expected to beat."""
    if len(agreements) < 2:
        return None
    mean = float(agreements.mean())
    return mean if rising else -mean


def partial_spearman(x: Floats, y: Floats, controls: Floats) -> float:
    """The correlation of what the controls' ranks leave unexplained in the ranks of x and y."""
    table = np.column_stack([x, y, controls])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < table.shape[1] + 3:
        return float("nan")
    ranked = pd.DataFrame(table).rank().to_numpy()
    compared, control_ranks = np.hsplit(ranked, [2])
    design = np.column_stack([np.ones(len(ranked)), control_ranks])
    residuals = compared - design @ np.linalg.lstsq(design, compared)[0]
    if residuals.std(axis=0).min() <= 1e-6:
        return float("nan")
    return pearson(*residuals.T)


def spearman_interval(x: Floats, y: Floats, seed: int = 0) -> tuple[float, float]:
    """The 95% percentile bootstrap over items. Every measure meets the same resamples."""
    from scipy import stats

    def statistic(x: Floats, y: Floats, axis: int) -> Floats:
        x_ranks = stats.rankdata(x, axis=axis)
        y_ranks = stats.rankdata(y, axis=axis)
        correlations: Floats = stats.pearsonr(x_ranks, y_ranks, axis=axis).statistic
        return correlations

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A resample of few items may have one value only.
        resampled = stats.bootstrap(
            (x, y),
            statistic,
            n_resamples=RESAMPLES,
            batch=100,
            paired=True,
            method="percentile",
            rng=seed,
        )
        low, high = np.nanquantile(resampled.bootstrap_distribution, [0.025, 0.975])
    return float(low), float(high)


def agreement_table(
    measured: pd.DataFrame,
    people: Sequence[float],
    measures: Sequence[str],
    same_items: bool = True,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """A row a measure. `coverage` is the share of all the words that the measure can score."""
    values = np.asarray(people, dtype=float)
    scored = measured[list(measures)].notna().mul(np.isfinite(values), axis=0)
    most = int(scored.sum().max())
    if most < MIN_ITEMS:
        raise InputError(
            msg(
                "Only {usable} of the {count:,} words have both a value and a score. A "
                "correlation needs {min_items}.",
                usable=most,
                count=len(measured),
                min_items=MIN_ITEMS,
            )
        )
    if np.nanmin(values) == np.nanmax(values):
        raise InputError(msg("Every word has the same value, so there is nothing to correlate."))
    shared = scored.loc[:, scored.sum() >= _LEAST_COVERAGE * most].all(axis=1)
    if same_items and shared.sum() < MIN_ITEMS:
        raise InputError(
            msg(
                "Only {count} words have every measure. Let each measure use all its own words.",
                count=shared.sum(),
            )
        )
    controls = measured[list(CONTROLS)].dropna(axis=1, how="all")
    rows = []
    for done, measure in enumerate(measures, start=1):
        used = (shared if same_items else scored[measure]).to_numpy()
        row: dict[str, object] = {
            "measure": measure,
            "n": 0,
            "coverage": measured[measure].notna().mean(),
        }
        if used.sum() >= MIN_ITEMS and scored[measure][used].all():
            x = measured[measure].to_numpy(float)[used]
            y = values[used]
            low, high = spearman_interval(x, y)
            row |= {
                "spearman": spearman(x, y),
                "low": low,
                "high": high,
                "n": int(used.sum()),
                "partial": partial_spearman(x, y, controls.to_numpy(float)[used]),
                "partial_n": int(controls[used].notna().all(axis=1).sum()),
            }
        rows.append(row)
        progress(done, len(measures))
    return pd.DataFrame(
        rows,
        columns=["measure", "spearman", "low", "high", "n", "coverage", "partial", "partial_n"],
    )


def disagreements(
    measured: pd.DataFrame, people: Sequence[float], measure: str, rising: bool = True
) -> pd.DataFrame:
    """The words, by the gap between their two percentiles. `rising` is false for reaction times."""
    both = measured[["word", measure, "english", "flags"]].assign(people=people)
    both = both.dropna(subset=[measure, "people"])
    transparency = both["people"] if rising else -both["people"]
    ordered = by_percentile_gap(both, both[measure], transparency)
    return ordered[["word", "people", measure, "percentile_gap", "english", "flags"]]

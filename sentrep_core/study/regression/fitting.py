"""One fit. This is the only module that knows glmm, which never sees a user's heading."""

import itertools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy  # Its parts load when they are first used.

from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.study.regression.terms import Term, column_names

Slopes = Mapping[str, Sequence[Term]]


@dataclass(frozen=True, eq=False)
class Model:
    outcome: "pd.Series[float]"
    is_binary: bool
    terms: Sequence[Term]
    units: pd.DataFrame
    slopes: Slopes
    """Each column of `units` that has random intercepts, with the terms that vary by it too."""

    def effects_by(self, group: str) -> int:
        """How many random effects each subject or word has."""
        return 1 + sum(term.width for term in self.slopes[group])


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    coefficients: pd.DataFrame
    """estimate, se, low, high, statistic, p and df, by column. A z test has no df."""
    tests: pd.DataFrame
    """Of each whole term: Type III F, or Wald's chi-squared for a logistic fit."""
    deviations: pd.DataFrame
    """group, term and sd, for each random effect and the residual."""
    explained: float
    """R², McFadden's for a logistic fit, or the marginal one under random effects."""
    residuals: Floats
    """From the fixed terms alone, on their scale."""
    is_singular: bool


def _step_cost(model: Model, first: str, second: str) -> float:
    """Multiplications in a step of glmm's search. It solves the first grouping unit by unit, and
    the second as one dense matrix. With slopes on the second it goes to a slower, sparse solver."""
    first_width = model.units[first].nunique() * model.effects_by(first)
    second_width = model.units[second].nunique() * model.effects_by(second)
    if not model.slopes[second]:
        return float(first_width * second_width**2 + second_width**3 / 3)
    partners = model.units.groupby(first)[second].nunique() * float(model.effects_by(second))
    return float(15 * model.effects_by(first) * (partners**2).sum() + second_width**3)


def _quickest_order(model: Model) -> tuple[Sequence[str], float]:
    """The order of the groupings changes no result, but can change the time a hundredfold."""
    if len(model.slopes) < 2:
        return list(model.slopes), 0
    costs = {order: _step_cost(model, *order) for order in itertools.permutations(model.slopes)}
    return min(costs.items(), key=lambda item: item[1])


def expected_seconds(model: Model) -> float:
    """Roughly, on one core of a laptop. The constants are from timings of glmm 0.6.2."""
    width = 1 + len(column_names(model.terms))
    searched = 0
    _, step = _quickest_order(model)
    for group in model.slopes:
        effects = model.effects_by(group)
        searched += effects * (effects + 1) // 2
        step += 30 * model.units[group].nunique() * effects * (effects + width) ** 2
    if model.is_binary and model.slopes:
        searched += width
        step = 5 * step + 50 * len(model.outcome) * (width + 5) ** 2
    steps = 40 * searched + 2 * searched**2
    return float(steps * (step + 10 * searched**3) / 1e10)


def _run(model: Model, with_tests: bool) -> tuple[Any, Sequence[str]]:
    """glmm's result, and the order of the groupings in it."""
    import glmm

    data: dict[str, Any] = {"y": model.outcome.to_numpy(float)}
    codes: dict[object, str] = {}
    for term in model.terms:
        for name, values in term.columns.items():
            codes[name] = f"x{len(codes)}"
            data[codes[name]] = values.to_numpy(float)
    parts = ["1", *codes.values()]
    order, _ = _quickest_order(model)
    for group in order:
        data[group] = pd.Categorical(model.units[group].factorize()[0])
        varying = " + ".join(["1", *(codes[name] for name in column_names(model.slopes[group]))])
        parts.append(f"({varying} | {group})")
    formula = f"y ~ {' + '.join(parts)}"
    family = "binomial" if model.is_binary else "gaussian"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", glmm.DiagnosticWarning)  # `_is_sound` reads the same.
        return glmm.fit(data, formula, family, satterthwaite=with_tests), order


def _is_sound(result: Any) -> bool:
    return bool(
        result.converged
        and result.diagnostics["boundary"] in ("interior", "at_boundary")
        and result.df_method != "failed"
        and np.isfinite(result.beta).all()
        and np.isfinite(result.se).all()
    )


def _coefficients(result: Any, names: list[str]) -> pd.DataFrame:
    statistics = result.beta / result.se
    freedom = np.where(np.isnan(result.coef_df), np.inf, result.coef_df)
    reach = scipy.special.stdtrit(freedom, 0.975) * result.se
    columns = {
        "estimate": result.beta,
        "se": result.se,
        "low": result.beta - reach,
        "high": result.beta + reach,
        "statistic": statistics,
        "p": 2 * scipy.special.stdtr(freedom, -np.abs(statistics)),
        "df": result.coef_df,
    }
    return pd.DataFrame(columns, names)


def _tests(result: Any, model: Model, names: list[str]) -> pd.DataFrame:
    rows = []
    for term in model.terms:
        test = result.contrast_test(np.eye(len(names))[np.isin(names, term.columns.columns)])
        if model.is_binary:
            name = "chi-squared"
            statistic = test["Chisq"][0]
            df2 = np.nan
            p = test["Pr(>Chisq)"][0]
        else:
            name = "F"
            statistic = test["F value"][0]
            df2 = test["DenDF"][0]
            p = test["Pr(>F)"][0]
        rows.append([term.name, name, statistic, term.width, df2, p])
    return pd.DataFrame(rows, columns=["term", "test", "statistic", "df1", "df2", "p"])


def _with_intercept(model: Model, terms: Sequence[Term]) -> Floats:
    return np.column_stack([np.ones(len(model.outcome)), *(term.columns for term in terms)])


def _random_part(result: Any, model: Model, order: Sequence[str]) -> tuple[pd.DataFrame, float]:
    """The SDs, and the mean variance that they give a row (Johnson, 2014)."""
    rows = []
    variance = 0.0
    for group, slopes in model.slopes.items():
        deviations, correlations = result.stddev_corr(order.index(group))
        names = [msg("Intercept"), *column_names(slopes)]
        for name, deviation in zip(names, deviations, strict=True):
            rows.append([group, name, deviation])
        scaled = _with_intercept(model, slopes) * deviations
        # An effect with no variance has no correlations.
        variance += ((scaled @ np.nan_to_num(correlations)) * scaled).sum(axis=1).mean()
    if not model.is_binary:
        rows.append(["residual", "", np.sqrt(result.dispersion)])
    return pd.DataFrame(rows, columns=["group", "term", "sd"]), variance


def _explained(result: Any, model: Model, fixed: Floats, random_variance: float) -> float:
    observed = model.outcome.to_numpy()
    if model.slopes:  # Nakagawa and Schielzeth (2013).
        residual_variance = np.pi**2 / 3 if model.is_binary else result.dispersion
        return float(fixed.var() / (fixed.var() + random_variance + residual_variance))
    if model.is_binary:
        share = observed.mean()
        by_chance = -len(observed) * (scipy.special.entr(share) + scipy.special.entr(1 - share))
        return float(1 - result.loglik / by_chance)
    return float(fixed.var() / observed.var())


def _residuals(model: Model, fixed: Floats) -> Floats:
    observed: Floats = model.outcome.to_numpy()
    if not model.is_binary:
        return observed - fixed
    chances: Floats = scipy.special.expit(fixed).clip(1e-6, 1 - 1e-6)
    return (observed - chances) / (chances * (1 - chances))


def fit(model: Model, with_tests: bool = True) -> Fit | None:
    """None if it fails. A singular fit is no failure. Leaving out the tests saves time."""
    result, order = _run(model, with_tests)
    if not _is_sound(result):
        return None
    names = [msg("Intercept"), *column_names(model.terms)]
    fixed = _with_intercept(model, model.terms) @ result.beta
    deviations, random_variance = _random_part(result, model, order)
    return Fit(
        model=model,
        coefficients=_coefficients(result, names),
        tests=_tests(result, model, names) if with_tests else pd.DataFrame(),
        deviations=deviations,
        explained=_explained(result, model, fixed, random_variance),
        residuals=_residuals(model, fixed),
        is_singular=bool(result.singular),
    )


def log_likelihood(model: Model) -> float:
    """At the best point that the search reached, settled or not. NaN if it reached none."""
    result, _ = _run(model, with_tests=False)
    return float(result.loglik)

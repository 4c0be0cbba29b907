"""One regression, by statsmodels. It is given arrays, so no heading is ever read as a formula."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit
from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM
from statsmodels.regression.linear_model import OLS
from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec

from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats

Groups = Mapping[str, Any]
"""For each random intercept, each row's group as a number from 0."""


class Fit(NamedTuple):
    kind: str
    terms: pd.DataFrame
    """estimate, se, low, high, statistic and p, by term."""
    covariance: Floats
    explained: float
    """R², McFadden's for a logistic fit, or the marginal one under random intercepts."""
    residuals: Floats
    """From the fixed terms alone, on their scale."""
    deviations: dict[str, float]
    """The SD of each random intercept."""
    has_converged: bool = True


def _indicators(codes: Any) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _terms(
    x: pd.DataFrame, estimates: Any, covariance: Any, freedom: float = np.inf
) -> pd.DataFrame:
    errors, spread = np.sqrt(np.diag(covariance)), stats.t(freedom)
    reach, statistics = spread.ppf(0.975) * errors, estimates / errors
    columns = {
        "estimate": estimates,
        "se": errors,
        "low": estimates - reach,
        "high": estimates + reach,
        "statistic": statistics,
        "p": 2 * spread.sf(np.abs(statistics)),
    }
    return pd.DataFrame(columns, x.columns)


def _working(y: Floats, logits: Floats) -> Floats:
    chances = expit(logits).clip(1e-6, 1 - 1e-6)
    residuals: Floats = (y - chances) / (chances * (1 - chances))
    return residuals


def _plain(y: Floats, x: pd.DataFrame, is_binary: bool) -> Fit:

    if not is_binary:
        found = OLS(y, x.to_numpy()).fit()
        terms = _terms(x, found.params, found.cov_params(), found.df_resid)
        return Fit("linear", terms, found.cov_params(), found.rsquared, found.resid, {})
    found = Logit(y, x.to_numpy()).fit(disp=False)
    return Fit(
        "logistic",
        _terms(x, found.params, found.cov_params()),
        found.cov_params(),
        found.prsquared,
        _working(y, found.fittedvalues),
        {},
        found.mle_retvals["converged"],
    )


def _marginal(fixed: Floats, variances: float) -> float:
    """Nakagawa and Schielzeth (2013)."""
    return float(fixed.var() / (fixed.var() + variances))


def _mixed(y: Floats, x: pd.DataFrame, groups: Groups) -> Fit:

    if len(groups) == 1:
        found = MixedLM(y, x.to_numpy(), next(iter(groups.values()))).fit()
        variances = np.diag(found.cov_re)
    else:  # Crossed intercepts are variance components of one group that has every row.
        parts = [_indicators(codes) for codes in groups.values()]
        names = [[list(map(str, range(part.shape[1])))] for part in parts]
        crossed = VCSpec(list(groups), names, [[part] for part in parts])
        found = MixedLM(y, x.to_numpy(), np.zeros(len(y)), exog_vc=crossed).fit()
        variances = found.vcomp
    fixed, covariance = (
        x.to_numpy() @ found.fe_params,
        found.cov_params()[: x.shape[1], : x.shape[1]],
    )
    return Fit(
        "linear mixed (REML)",
        _terms(x, found.fe_params, covariance),
        covariance,
        _marginal(fixed, variances.sum() + found.scale),
        y - fixed,
        dict(zip(groups, np.sqrt(variances), strict=True)),
        found.converged,
    )


def _mixed_logistic(y: Floats, x: pd.DataFrame, groups: Groups) -> Fit:

    parts = [_indicators(codes) for codes in groups.values()]
    owners = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    # Its prior is on each coefficient as given, so the columns go in standardised.
    means, spreads = np.append(0, x.mean()[1:]), np.append(1, x.std()[1:])
    back = np.diag(1 / spreads) - np.outer(np.eye(len(means))[0], means / spreads)
    model = BinomialBayesMixedGLM(
        y, x.to_numpy() @ back, sparse.hstack(parts).tocsr(), owners, fe_p=5
    )
    size = len(means) + len(parts) + len(owners)
    found = model.fit_vb(np.zeros(size), np.full(size, 0.3), "L-BFGS-B")
    # Variational SDs ignore that words and their predictors share variance, so they run narrow.
    # The curvature of the same posterior does not.
    both, deviations = sparse.hstack([model.exog, *parts]).tocsr(), np.exp(found.vcp_mean)
    chances = expit(both @ np.append(found.fe_mean, found.vc_mean))
    curvature = (both.T @ both.multiply((chances * (1 - chances))[:, None])).toarray()
    curvature += np.diag(np.append(np.full(len(means), 5.0), deviations[owners]) ** -2)
    covariance = back @ np.linalg.inv(curvature)[: len(means), : len(means)] @ back.T
    fixed = x.to_numpy() @ (estimates := back @ found.fe_mean)
    return Fit(
        "logistic mixed (variational Bayes, Laplace intervals)",
        _terms(x, estimates, covariance),
        covariance,
        _marginal(fixed, np.square(deviations).sum() + np.pi**2 / 3),
        _working(y, fixed),
        dict(zip(groups, deviations, strict=True)),
        found.optim_retvals["success"],
    )


def fit(y: Floats, x: pd.DataFrame, groups: Groups, is_binary: bool) -> Fit:
    """The first column of `x` is the intercept."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # `has_converged` says what matters of them.
            if not groups:
                return _plain(y, x, is_binary)
            return (_mixed_logistic if is_binary else _mixed)(y, x, groups)
    except np.linalg.LinAlgError:
        raise InputError(
            "The model cannot be fitted: a predictor tells the outcome exactly, or the rows are "
            "too few. Take a predictor or a random intercept out."
        ) from None

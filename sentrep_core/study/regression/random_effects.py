"""Which random effects a design calls for, and which of them go if the fit fails."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import scipy  # Its parts load when they are first used.

from sentrep_core import messages
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.regression import fitting
from sentrep_core.study.regression.fitting import Fit, Model, Slopes
from sentrep_core.study.regression.question import Question
from sentrep_core.study.regression.terms import Term
from sentrep_core.study.regression.trials import Trials

KEEP_A_SLOPE_BELOW = 0.2
"""Lenient, because a slope that is wrongly dropped gives false positives."""


def repeated_units(units: pd.DataFrame) -> list[str]:
    return [str(name) for name in units if 1 < units[name].nunique() < len(units) / 1.5]


def _groupings(units: pd.DataFrame, asked: Question) -> list[str]:
    repeated = repeated_units(units)
    if asked.random is None:
        return repeated
    for name in asked.random:
        if name not in [*repeated, "none"]:
            raise InputError(
                msg(
                    "There can be no random intercept by {name}. It must be subject or word, with "
                    "a column of its own and several rows for each.",
                    name=name,
                )
            )
    return [name for name in repeated if name in asked.random]


def _varying_within(trials: Trials, group: str, names: Sequence[str]) -> set[str]:
    """Those that differ within a tenth of its units or more. Fewer may be slips of the pen."""
    counts = trials.predictors[list(names)].groupby(trials.units[group]).nunique()
    return {name for name in names if (counts[name] > 1).sum() >= max(2, len(counts) / 10)}


def maximal_slopes(
    trials: Trials, terms: Sequence[Term], asked: Question
) -> tuple[Slopes, list[str]]:
    """A slope for each tested term by each grouping that it varies within, and any notes."""
    slopes = {}
    notes: list[str] = []
    for group in _groupings(trials.units, asked):
        varying = _varying_within(trials, group, asked.tested) if asked.slopes else set()
        chosen = [term for term in terms if varying.issuperset(term.parts)]
        # With a row for each condition, a slope is the residual by another name.
        rows_each = len(trials.units) / trials.units[group].nunique()
        while chosen and 1 + sum(term.width for term in chosen) >= rows_each:
            name = chosen.pop().name
            notes.append(
                msg(
                    "Each {group} has too few rows for a random slope of {name}.",
                    group=messages.term(group),
                    name=name,
                )
            )
        slopes[group] = chosen
    return slopes, notes


def without_slopes(model: Model) -> Model:
    return replace(model, slopes={group: [] for group in model.slopes})


def _is_needed(model: Model, group: str, term: Term, baseline: float) -> bool:
    """By a likelihood-ratio test of that slope alone. One that cannot be tested is kept."""
    slopes = {name: [term] if name == group else [] for name in model.slopes}
    ratio = 2 * (fitting.log_likelihood(replace(model, slopes=slopes)) - baseline)
    if pd.isna(ratio):
        return True
    parameters = term.width * (term.width + 3) // 2  # Variances and covariances.
    return bool(scipy.special.chdtrc(parameters, max(ratio, 0)) < KEEP_A_SLOPE_BELOW)


def simplified(model: Model) -> Model:
    """With only the slopes that the data give some sign of. Every intercept stays."""
    baseline = fitting.log_likelihood(without_slopes(model))
    slopes = {
        group: [term for term in terms if _is_needed(model, group, term, baseline)]
        for group, terms in model.slopes.items()
    }
    return replace(model, slopes=slopes)


def dropped_slopes(asked: Model, fitted: Model) -> list[tuple[str, Term]]:
    return [
        (group, term)
        for group, terms in asked.slopes.items()
        for term in terms
        if term not in fitted.slopes[group]
    ]


def fit_or_simplify(model: Model, with_tests: bool = True) -> Fit | None:
    """None if it fails even so. A slope that the data need is never given up for an answer."""
    found = fitting.fit(model, with_tests)
    if found is not None or not any(model.slopes.values()):
        return found
    simpler = simplified(model)
    if not dropped_slopes(model, simpler):
        return None
    return fitting.fit(simpler, with_tests)

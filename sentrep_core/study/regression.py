"""Does a measure predict people's responses, beyond the controls?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.analysis.predictions import Progress, no_progress
from sentrep_core.data.columns import by_heading, column_named, is_numeric, is_row_number, numbers
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError

_MOST_CATEGORIES = 30
_MOST_CROSSED_CELLS = 5e7
"""Rows times intercepts. Past that, statsmodels takes many minutes."""
_HIGH_VIF = 5


class Question(NamedTuple):
    outcome: str
    measures: Sequence[str] = ("transparency",)
    controls: Sequence[str] = ()
    interaction: str = ""
    """A column, usually a frequency, by which each measure's effect may vary."""
    logged: Sequence[str] = ()
    random: Sequence[str] | None = None
    """Of subject and word. None is each that has several rows."""


@dataclass(frozen=True, eq=False)
class Regression:
    terms: pd.DataFrame
    partial: pd.DataFrame
    """For each measure and word: the fitted effect, its interval, and that plus the residual."""
    left_out: pd.DataFrame
    described: str
    warnings: list[str]


def _column(name: str, given: Input, measured: pd.DataFrame, ours_first: bool) -> "pd.Series[Any]":
    """A cell that is not a number comes as infinity."""
    table = given.table
    if name in measured and (ours_first or name not in table.frame):
        return measured[name].replace("", np.nan).set_axis(table.frame.index)
    try:
        name = column_named(table, name)
    except InputError as error:
        raise InputError(f"{error} Nor is {name} one of sentrep's measures.") from None
    if is_numeric(table, name):
        return numbers(table, name, strict=False)
    return table.frame[name].where(table.frame[name] != "")


def _variables(given: Input, measured: pd.DataFrame, asked: Question) -> pd.DataFrame:
    names = [asked.outcome, *asked.controls, *asked.measures]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is named twice. Give each column one role.")
    if stray := [name for name in asked.logged if name not in names]:
        raise InputError(f"{stray[0]} is not in the model, so its log cannot be taken.")
    values = pd.DataFrame({n: _column(n, given, measured, n in asked.measures) for n in names})
    truths = values[asked.outcome].map(lambda cell: {"true": 1, "false": 0}.get(str(cell).lower()))
    if truths.count():
        values[asked.outcome] = truths.astype(float)
    for name in filter(None, [asked.outcome, *asked.measures, *asked.logged, asked.interaction]):
        if values[name].dtype.kind not in "if":
            raise InputError(f"{name} must hold numbers.")
    for name in asked.logged:
        if (lowest := values[name].min()) < 0:
            raise InputError(f"{name} has values below zero, so its log cannot be taken.")
        # A count may be 0. A time of 0 is a code for no answer.
        is_count = lowest == 0 and name != asked.outcome
        values[name] = np.log10((values[name] + is_count).replace(0, np.nan))
    return values


def _design(values: pd.DataFrame, asked: Question) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The matrix, and each measure's columns in it."""
    x = pd.DataFrame({"Intercept": 1.0}, values.index)
    for name in [*asked.controls, *asked.measures]:
        if (count := values[name].nunique()) < 2:
            raise InputError(f"{name} is the same in every row that is used. Take it out.")
        if values[name].dtype.kind in "if":
            x[name] = values[name].astype(float)
        elif count > _MOST_CATEGORIES:
            raise InputError(f"{name} has {count:,} categories. The most is {_MOST_CATEGORIES}.")
        else:
            for level in sorted(set(values[name]))[1:]:
                x[f"{name}[{level}]"] = (values[name] == level).astype(float)
    own = {measure: [measure] for measure in asked.measures}
    for measure in asked.measures if asked.interaction else ():
        # Centred, so that each main effect is the one at the other's mean.
        pair = x[[measure, asked.interaction]]
        own[measure].append(name := f"{measure} × {asked.interaction}")
        x[name] = (pair - pair.mean()).prod(axis=1)
    if len(x) < x.shape[1] + 5:
        raise InputError(f"Only {len(x)} rows are left, which is too few for {x.shape[1]} terms.")
    return x, own


def _inflation(x: pd.DataFrame) -> "pd.Series[float]":
    """Each predictor's variance inflation factor."""
    correlations = x.iloc[:, 1:].corr()
    for count, name in enumerate(correlations, start=1):
        if np.linalg.matrix_rank(correlations.iloc[:count, :count].to_numpy(), 1e-10) < count:
            raise InputError(f"{name} follows exactly from the other predictors. Take one out.")
    return pd.Series(np.diag(np.linalg.inv(correlations)), correlations.index)


def _repeated(units: pd.DataFrame) -> list[str]:
    return [str(name) for name in units if 1 < units[name].nunique() < len(units) / 1.5]


def repeated_units(given: Input) -> list[str]:
    """Those that can have random intercepts."""
    return _repeated(pd.DataFrame({role: given.cells(role) for role in sorted(given.columns)}))


def likely_outcome(given: Input) -> str:
    free = [str(name) for name in given.table.frame if name not in given.columns.values()]
    numeric = [name for name in given.numeric_columns if not is_row_number(given.table, name)]
    return by_heading(free, "time") or (numeric or free)[-1]


def _groups(units: pd.DataFrame, asked: Question) -> tuple[dict[str, Any], list[str]]:
    repeated = _repeated(units)
    if lacking := [name for name in asked.random or () if name not in [*repeated, "none"]]:
        raise InputError(
            f"There can be no random intercept by {lacking[0]}. It must be subject or word, with a "
            "column of its own and several rows for each. Name one with --column subject=NAME."
        )
    names = [name for name in repeated if asked.random is None or name in asked.random]
    groups, warnings = {name: units[name].factorize()[0] for name in names}, []
    if len(groups) == 2 and len(units) * units.nunique().sum() > _MOST_CROSSED_CELLS:
        del groups["subject"]
        warnings.append("The table is too large for crossed intercepts, so only words have them.")
    if "word" in repeated and "subject" not in units:
        warnings.append(
            "No column was taken as the subject's. If there is one, choose it: --column "
            "subject=NAME."
        )
    if "word" in repeated and "word" not in groups:
        warnings.append("A word's rows are taken as independent, so the intervals are too narrow.")
    return groups, warnings


def _partial(x: pd.DataFrame, found: Any, measure: str, words: "pd.Series[str]") -> pd.DataFrame:
    slope, offsets = found.terms.loc[measure], x[measure] - x[measure].mean()
    rows = pd.DataFrame({"word": words, "value": x[measure], "effect": slope["estimate"] * offsets})
    ends = np.outer(offsets, slope[["low", "high"]])
    rows = rows.assign(low=ends.min(axis=1), high=ends.max(axis=1))
    rows["partial_residual"] = rows["effect"] + found.residuals
    return rows.groupby("word", as_index=False, sort=False).mean().assign(measure=measure)


def regress(
    given: Input,
    measured: pd.DataFrame,
    asked: Question,
    unselected: int = 0,
    progress: Progress = no_progress,
) -> Regression:
    """`measured` has a row for each of `given`. `unselected` rows were taken out before."""
    from sentrep_core.study.fitting import fit

    if not asked.measures:
        raise InputError("Choose a measure to test.")
    if asked.interaction and asked.interaction not in asked.controls:
        asked = asked._replace(controls=[*asked.controls, asked.interaction])
    values, frame = _variables(given, measured, asked), given.table.frame
    units = pd.DataFrame({"word": measured["form"].to_numpy()}, frame.index)
    if "subject" in given.columns:
        units.insert(0, "subject", frame[given.columns["subject"]])
    reasons = {f"no {name}": units[name] == "" for name in units}
    for name, cells in values.items():
        reasons |= {f"no {name}": cells.isna(), f"{name} is not a number": cells.isin([np.inf])}
    kept, lost = pd.Series(True, frame.index), {"not among the chosen rows": unselected}
    for reason, failing in reasons.items():
        lost[reason], kept = int((kept & failing).sum()), kept & ~failing
    left_out = pd.DataFrame([item for item in lost.items() if item[1]], columns=["reason", "rows"])
    why = ", ".join(f"{count:,} ({reason})" for reason, count in left_out.to_numpy())
    if (y := values[asked.outcome][kept]).nunique() < 2:
        raise InputError(
            f"{asked.outcome} does not vary in the {len(y)} usable rows. Left out: {why or 'none'}."
        )
    (x, own), (groups, warnings) = _design(values[kept], asked), _groups(units[kept], asked)
    inflation, is_binary = _inflation(x), set(y) == {0, 1}

    base = [name for name in x if not any(name in names for names in own.values())]
    models = dict.fromkeys(map(tuple, [list(x), base, *(base + names for names in own.values())]))
    fits = {}
    for done, columns in enumerate(models):
        progress(done, len(models))
        fits[columns] = fit(y.to_numpy(float), x[list(columns)], groups, is_binary)
    whole, controls = fits[tuple(x)], fits[tuple(base)].explained
    added = pd.Series({m: fits[(*base, *names)].explained for m, names in own.items()})
    terms = whole.terms.assign(
        per_sd=whole.terms["estimate"] * x.std().iloc[1:],
        vif=inflation,
        added_r2=added - controls,
        controls_r2=controls,
        model_r2=whole.explained,
        n=len(x),
        model=whole.kind,
        random_intercepts="; ".join(groups),
    )

    if len(high := inflation[inflation > _HIGH_VIF]):
        named = ", ".join(f"{name} ({factor:.1f})" for name, factor in high.items())
        warnings.append(
            f"Collinearity: these predictors have a variance inflation factor over {_HIGH_VIF}, so "
            f"their separate coefficients are unstable: {named}."
        )
    if not is_binary and y.isin([0, 1]).mean() > 0.9:
        warnings.append(
            f"{asked.outcome} is mostly 0 and 1, but has other values too, so the fit is linear. "
            "Empty those for a logistic one."
        )
    if not whole.has_converged:
        warnings.append("The fit did not converge, so do not rely on these figures.")
    if rough := int(measured["note"][kept.to_numpy()].str.contains("not in the lexicon").sum()):
        warnings.append(
            f"{rough:,} rows have a word that the lexicon lacks, so a rough score. Leave out any "
            "pseudowords."
        )
    intercepts = " and ".join(f"{name} (SD {sd:.3g})" for name, sd in whole.deviations.items())
    sentences = [
        f"A {whole.kind} model of {asked.outcome}, on {len(x):,} rows of "
        f"{units['word'][kept].nunique():,} words.",
        f"It has random intercepts by {intercepts} and no random slopes."
        if groups
        else "It has no random effects.",
        f"The log10 was taken of {', '.join(asked.logged)}, after adding 1 to a predictor that has "
        "zeros." * bool(asked.logged),
        f"Rows left out: {why or 'none'}.",
    ]
    described = " ".join(filter(None, sentences))
    partial = pd.concat(
        [_partial(x, whole, m, units["word"][kept]) for m in own], ignore_index=True
    )
    return Regression(terms.reset_index(names="term"), partial, left_out, described, warnings)

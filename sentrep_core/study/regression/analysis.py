"""A regression from end to end: clean the trials, build the model, fit it, and write it up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sentrep_core import messages
from sentrep_core.data.export import csv_bytes
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg, sentences
from sentrep_core.progress import Progress, no_progress
from sentrep_core.study.regression import random_effects, write_up
from sentrep_core.study.regression.fitting import Fit, Model, expected_seconds
from sentrep_core.study.regression.limits import check_time
from sentrep_core.study.regression.question import Question
from sentrep_core.study.regression.r_script import for_r
from sentrep_core.study.regression.terms import Term, fixed_terms, matrix, variance_inflation
from sentrep_core.study.regression.trials import Trials, clean_trials, with_our_names_marked

_HIGH_VIF = 5
_FEW_UNITS = 5
_SEPARATED_SE = 10
"""In log odds for one SD of a predictor. Only an estimate that runs to infinity has more."""
_PARTIAL_COLUMNS = ["word", "value", "effect", "low", "high", "partial_residual", "measure"]


def _label(model: Model, name: str) -> str:
    labels: list[str] = [msg("Intercept")]
    for term in model.terms:
        labels += [term.name, *term.labels]
    return next((label for label in labels if label == name), name)


@dataclass(frozen=True, eq=False)
class Regression:
    model: Model
    """What was fitted, after any simplifying."""
    terms: pd.DataFrame
    tests: pd.DataFrame
    """Of each predictor and interaction as a whole."""
    random: pd.DataFrame
    """The SD of each random effect."""
    means: pd.DataFrame
    """Of the observed outcome, in each condition."""
    partial: pd.DataFrame
    """For each measure and word: the fitted effect, its interval, and that plus the residual."""
    left_out: pd.DataFrame
    trials: pd.DataFrame
    script: str
    formula: str
    method: list[str]
    """Sentences that say what was fitted."""
    findings: list[str]
    warnings: list[str]

    @property
    def paragraph(self) -> str:
        return sentences([*self.method, *self.findings])

    def label(self, name: str) -> str:
        """A name in one of these tables, as a message if it is ours."""
        return _label(self.model, name)

    def files(self) -> dict[str, bytes]:
        """What a reviewer needs to check the result, by file name."""
        return {
            "results.txt": "\n\n".join([self.paragraph, *self.warnings]).encode() + b"\n",
            "analysis.R": self.script.encode(),
            "trials.csv": csv_bytes(self.trials),
            "terms.csv": csv_bytes(self.terms),
            "tests.csv": csv_bytes(self.tests),
            "random.csv": csv_bytes(self.random),
            "means.csv": csv_bytes(self.means),
            "left-out.csv": csv_bytes(self.left_out),
        }


def _with_measures(model: Model, kept: Sequence[str], asked: Question) -> Model:
    """The model without the other measures, their interactions and their slopes."""
    gone = set(asked.measures) - set(kept)

    def remaining(terms: Sequence[Term]) -> list[Term]:
        return [term for term in terms if gone.isdisjoint(term.parts)]

    slopes = {group: remaining(terms) for group, terms in model.slopes.items()}
    return replace(model, terms=remaining(model.terms), slopes=slopes)


def _smaller_models(model: Model, asked: Question) -> dict[str, Model]:
    """For added_r2: the controls alone, under "", and with each measure where there are several."""
    models = {"": _with_measures(model, [], asked)}
    if len(asked.measures) > 1:
        for name in asked.measures:
            models[name] = _with_measures(model, [name], asked)
    return models


def _explained(model: Model) -> float:
    if not model.terms:
        return 0.0
    found = random_effects.fit_or_simplify(model, with_tests=False)
    return np.nan if found is None else found.explained


def _fit_whole(model: Model) -> Fit:
    found = random_effects.fit_or_simplify(model)
    if found is None and model.is_binary:
        raise InputError(
            msg(
                "The model cannot be fitted. Perhaps a predictor tells the right answers from the "
                "wrong ones exactly, or the errors are too few. Take a predictor out."
            )
        )
    if found is None or found.explained > 1 - 1e-12:
        raise InputError(
            msg(
                "The model cannot be fitted. Perhaps the predictors, the subjects or the words "
                "tell the outcome exactly, or the rows are too few. Take a predictor out."
            )
        )
    return found


def _coefficient_table(
    found: Fit, asked: Question, inflation: "pd.Series[float]", explained: dict[str, float]
) -> pd.DataFrame:
    model = found.model
    added = {
        term.labels[0]: explained.get(term.name, found.explained) - explained[""]
        for term in model.terms
        if term.name in asked.measures
    }
    slopes = [f"{term.name} by {group}" for group, terms in model.slopes.items() for term in terms]
    table = found.coefficients.drop(columns="df").assign(
        per_sd=found.coefficients["estimate"] * matrix(model.terms).std(),
        vif=inflation,
        added_r2=pd.Series(added),
        controls_r2=explained[""],
        model_r2=found.explained,
        n=len(model.outcome),
        model=write_up.kind_of(model),
        random_intercepts="; ".join(model.slopes),
        df=found.coefficients["df"],
        random_slopes="; ".join(slopes),
        formula=write_up.formula(model, asked),
    )
    return table.reset_index(names="term")


def _condition_means(trials: Trials, terms: Sequence[Term], asked: Question) -> pd.DataFrame:
    """For each tested category, and for each pair of them that interact."""
    categories = {term.name for term in terms if term.levels and term.name in asked.tested}
    rows = []
    for term in terms:
        if categories.issuperset(term.parts):
            cells = trials.observed.groupby([trials.predictors[name] for name in term.parts])
            for levels, values in cells:
                condition = " × ".join(map(str, levels))
                rows.append([term.name, condition, len(values), values.mean(), values.std()])
    return pd.DataFrame(rows, columns=["term", "condition", "n", "mean", "sd"])


def _partial_effects(found: Fit, asked: Question) -> pd.DataFrame:
    """Of the measures that are numbers."""
    tables = []
    for term in found.model.terms:
        if term.name not in asked.measures or term.levels:
            continue
        values = term.columns[term.name]
        offsets = values - values.mean()
        slope = found.coefficients.to_dict("index")[term.name]
        ends = np.outer(offsets, [slope["low"], slope["high"]])
        rows = pd.DataFrame({"word": found.model.units["word"], "value": values})
        rows["effect"] = slope["estimate"] * offsets
        rows["low"] = ends.min(axis=1)
        rows["high"] = ends.max(axis=1)
        rows["partial_residual"] = rows["effect"] + found.residuals
        by_word = rows.groupby("word", as_index=False, sort=False).mean()
        tables.append(by_word.assign(measure=term.name))
    if not tables:
        return pd.DataFrame(columns=_PARTIAL_COLUMNS)
    return pd.concat(tables, ignore_index=True)


def _design_warnings(model: Model, asked: Question) -> list[str]:
    warnings: list[str] = []
    repeated = random_effects.repeated_units(model.units)
    if "word" in repeated and "subject" not in model.units:
        warnings.append(msg("No column was taken as the subject's. If there is one, choose it."))
    for group in repeated:
        count = model.units[group].nunique()
        if group not in model.slopes:
            warnings.append(
                msg(
                    "A {group}'s rows are taken as independent, so the intervals are too narrow.",
                    group=messages.term(group),
                )
            )
        elif count < _FEW_UNITS:
            warnings.append(
                msg(
                    "The variation by {group} is estimated from only {count} of them, so it is "
                    "rough.",
                    group=messages.term(group),
                    count=count,
                )
            )
    if model.slopes and not asked.slopes:
        warnings.append(
            msg(
                "Without random slopes, p is too small wherever an effect differs between subjects."
            )
        )
    return warnings


def _fit_warnings(
    found: Fit, inflation: "pd.Series[float]", explained: dict[str, float]
) -> list[str]:
    warnings: list[str] = []
    high = inflation[inflation > _HIGH_VIF]
    if len(high):
        named = comma_list(
            msg("{name} ({vif:.1f})", name=_label(found.model, str(name)), vif=factor)
            for name, factor in high.items()
        )
        warnings.append(
            msg(
                "Collinearity: these predictors have a variance inflation factor over {high_vif}, "
                "so their separate coefficients are unstable: {predictors}.",
                high_vif=_HIGH_VIF,
                predictors=named,
            )
        )
    if found.model.is_binary:
        errors = found.coefficients["se"] * matrix(found.model.terms).std()
        for name in errors.index[errors > _SEPARATED_SE]:
            warnings.append(
                msg(
                    "The answers at one end of {name} are all right or all wrong, so its estimate "
                    "and its p mean nothing.",
                    name=_label(found.model, name),
                )
            )
    if np.isnan(list(explained.values())).any():
        warnings.append(
            msg("A smaller model behind the added R² did not converge, so that is left empty.")
        )
    return warnings


def fit_responses(
    given: Input, measured: pd.DataFrame, asked: Question, progress: Progress = no_progress
) -> Regression:
    """`measured` has our measures of the word in each row of `given`."""
    asked = with_our_names_marked(given, measured, asked)
    asked.check()
    trials = clean_trials(given, measured, asked)
    terms = fixed_terms(trials.predictors, asked)
    inflation = variance_inflation(matrix(terms))
    slopes, on_slopes = random_effects.maximal_slopes(trials, terms, asked)
    maximal = Model(trials.outcome, trials.is_binary, terms, trials.units, slopes)
    planned = [maximal, *_smaller_models(maximal, asked).values()]
    check_time(sum(map(expected_seconds, planned)))

    progress(0, len(planned))
    found = _fit_whole(maximal)
    explained = {}
    for done, (name, model) in enumerate(_smaller_models(found.model, asked).items(), start=1):
        progress(done, len(planned))
        explained[name] = _explained(model)

    trial_table, script = for_r(trials, found.model, asked)
    return Regression(
        model=found.model,
        terms=_coefficient_table(found, asked, inflation, explained),
        tests=found.tests,
        random=found.deviations,
        means=_condition_means(trials, terms, asked),
        partial=_partial_effects(found, asked),
        left_out=trials.left_out,
        trials=trial_table,
        script=script,
        formula=write_up.formula(found.model, asked),
        method=write_up.method(found, maximal, asked, [*on_slopes, *trials.notes]),
        findings=write_up.findings(found, asked),
        warnings=[
            *trials.warnings,
            *_design_warnings(found.model, asked),
            *_fit_warnings(found, inflation, explained),
        ],
    )

"""A fit in words and as a formula, for a paper."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from importlib.metadata import version

from sentrep_core import messages
from sentrep_core.messages import comma_list, msg
from sentrep_core.study.regression.fitting import Fit, Model
from sentrep_core.study.regression.question import Question
from sentrep_core.study.regression.random_effects import KEEP_A_SLOPE_BELOW, dropped_slopes
from sentrep_core.study.regression.terms import Term


def format_p(p: float) -> str:
    """As APA style has it: .108, or < .001."""
    if p < 0.001:
        return "< .001"
    if p > 0.999:
        return "> .999"
    return f"{p:.3f}".removeprefix("0")


def _p_clause(p: float) -> str:
    text = format_p(p)
    return f"p = {text}" if text.startswith(".") else f"p {text}"


def _rounded(value: float, error: float) -> str:
    """With as many decimals as give the standard error three digits."""
    decimals = max(0, 2 - math.floor(math.log10(error)))
    return f"{value:z.{decimals}f}"


def kind_of(model: Model) -> str:
    if model.is_binary:
        return msg("logistic mixed (Laplace)") if model.slopes else msg("logistic")
    return msg("linear mixed (REML)") if model.slopes else msg("linear")


def _sum(parts: Iterable[str]) -> str:
    return reduce(lambda left, right: msg("{left} + {right}", left=left, right=right), parts)


def formula(model: Model, asked: Question) -> str:
    """In lme4's notation, with the user's headings.

    It is only ever shown, so it is a message, and names each term as the tables do.
    """

    def variable(name: str) -> str:
        return msg("log10({name})", name=name) if name in asked.logged else name

    def written(term: Term) -> str:
        variables = map(variable, term.parts)
        return reduce(lambda left, right: msg("{left}:{right}", left=left, right=right), variables)

    parts = [written(term) for term in model.terms]
    for group, slopes in model.slopes.items():
        effects = _sum(["1", *map(written, slopes)])
        parts.append(msg("({effects} | {group})", effects=effects, group=messages.term(group)))
    if asked.inverse:
        outcome: str = msg("-1000/{name}", name=asked.outcome)
    else:
        outcome = variable(asked.outcome)
    return msg("{outcome} ~ {terms}", outcome=outcome, terms=_sum(parts))


def _on_the_data(model: Model, outcome: str) -> str:
    kind = kind_of(model)
    rows = len(model.units)
    words = model.units["word"].nunique()
    if "subject" not in model.slopes:
        return msg(
            "A {kind} model of {outcome}, on {rows:,} rows of {words:,} words.",
            kind=kind,
            outcome=outcome,
            rows=rows,
            words=words,
        )
    subjects = model.units["subject"].nunique()
    return msg(
        "A {kind} model of {outcome}, on {rows:,} trials of {words:,} words by {subjects:,} "
        "subjects.",
        kind=kind,
        outcome=outcome,
        rows=rows,
        words=words,
        subjects=subjects,
    )


def _on_random_effects(found: Fit, maximal: Model) -> list[str]:
    model = found.model
    if not model.slopes:
        return [msg("It has no random effects.")]
    sentences: list[str] = []
    for group, slopes in model.slopes.items():
        sd = found.deviations.set_index(["group", "term"])["sd"].to_dict()[group, "Intercept"]
        names = comma_list(term.name for term in slopes)
        if slopes:
            sentences.append(
                msg(
                    "It has random intercepts by {group} (SD {sd:.3g}), with slopes for {names}.",
                    group=messages.term(group),
                    sd=sd,
                    names=names,
                )
            )
        else:
            sentences.append(
                msg(
                    "It has random intercepts by {group} (SD {sd:.3g}).",
                    group=messages.term(group),
                    sd=sd,
                )
            )
    level = KEEP_A_SLOPE_BELOW
    for group, term in dropped_slopes(maximal, model):
        name = term.name
        sentences.append(
            msg(
                "The full model did not converge, so the slope of {name} by {group} was dropped, "
                "which a likelihood-ratio test did not support at the {level:.0%} level.",
                name=name,
                group=messages.term(group),
                level=level,
            )
        )
    if found.is_singular:
        sentences.append(
            msg(
                "The fit is singular, with a variance of 0 or a correlation of ±1, and was kept "
                "as it is, since dropping slopes for that reason can raise the rate of false "
                "positives."
            )
        )
    return sentences


def _on_the_coding(model: Model) -> list[str]:
    sentences: list[str] = []
    if model.is_binary:
        sentences.append(
            msg("Estimates are in log odds of a 1, which also stands for true or correct.")
        )
    for term in model.terms:
        if term.levels:
            name = term.name
            baseline = term.levels[0]
            sentences.append(
                msg(
                    "{name} has simple (centred) contrasts, which compare each level with "
                    "{baseline}.",
                    name=name,
                    baseline=baseline,
                )
            )
    if any(len(term.parts) > 1 for term in model.terms):
        sentences.append(
            msg(
                "Interactions are products of centred predictors, so each main effect is the one "
                "at the other's mean."
            )
        )
    return sentences


def _on_the_tests(model: Model) -> str:
    release = version("glmm")
    if model.is_binary:
        return msg("It was fitted with glmm {release}, and its tests are Wald's.", release=release)
    if model.slopes:
        return msg(
            "It was fitted with glmm {release}, and its degrees of freedom are Satterthwaite's.",
            release=release,
        )
    return msg("It was fitted by least squares, with glmm {release}.", release=release)


def method(found: Fit, maximal: Model, asked: Question, notes: Sequence[str]) -> list[str]:
    """Sentences that say what was fitted. `notes` are those on the rows and the slopes."""
    model = found.model
    return [
        _on_the_data(model, asked.outcome),
        msg("Its formula is {formula}.", formula=formula(model, asked)),
        *_on_random_effects(found, maximal),
        *_on_the_coding(model),
        _on_the_tests(model),
        *notes,
    ]


def _whole_term(found: Fit, term: Term) -> str:
    test = found.tests.set_index("term").to_dict("index")[term.name]
    if found.model.is_binary:
        statistic = f"χ²({term.width}) = {test['statistic']:.2f}"
    else:
        statistic = f"F({term.width}, {round(test['df2'], 1):g}) = {test['statistic']:.2f}"
    return f"{statistic}, {_p_clause(test['p'])}"


def _one_column(found: Fit, name: str) -> str:
    row = found.coefficients.to_dict("index")[name]
    estimate = _rounded(row["estimate"], row["se"])
    error = _rounded(row["se"], row["se"])
    low = _rounded(row["low"], row["se"])
    high = _rounded(row["high"], row["se"])
    test = "z" if found.model.is_binary else f"t({round(row['df'], 1):g})"
    return (
        f"b = {estimate}, SE = {error}, 95% CI [{low}, {high}], {test} = {row['statistic']:z.2f}, "
        f"{_p_clause(row['p'])}"
    )


def _finding(name: str, p: float, figures: str) -> str:
    if p < 0.05:
        return msg("The effect of {name} was significant ({figures}).", name=name, figures=figures)
    return msg("The effect of {name} was not significant ({figures}).", name=name, figures=figures)


def findings(found: Fit, asked: Question) -> list[str]:
    """A sentence for each tested term, and for each of its contrasts."""
    sentences: list[str] = []
    whole_terms = found.tests.set_index("term")["p"]
    for term in found.model.terms:
        if not set(term.parts) <= set(asked.tested):
            continue
        if term.width > 1:
            sentences.append(_finding(term.name, whole_terms[term.name], _whole_term(found, term)))
        for name in term.labels:
            p = found.coefficients["p"][name]
            sentences.append(_finding(name, p, _one_column(found, name)))
    return sentences

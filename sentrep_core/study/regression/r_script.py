"""The cleaned trials, and a script that repeats their fit in R."""

import json
import re
from collections.abc import Collection, Mapping

import pandas as pd

from sentrep_core.study.regression.fitting import Model
from sentrep_core.study.regression.question import Question
from sentrep_core.study.regression.terms import column_names, matrix
from sentrep_core.study.regression.trials import Trials

_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_RESERVED |= {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}


def _plain_name(label: str, fallback: str, taken: Collection[str]) -> str:
    """One that R reads as a name in any locale, so that no heading is ever code."""
    name = re.sub(r"\W+", "_", label.replace("×", "x")).strip("_")
    is_plain = re.fullmatch(r"[A-Za-z]\w{0,60}", name, re.ASCII) and not name.startswith("NA_")
    if not is_plain or name in _RESERVED:
        name = fallback
    while name in taken:
        name += "_"
    return name


def _trial_table(
    trials: Trials, model: Model, asked: Question
) -> tuple[pd.DataFrame, str, dict[str, str]]:
    """The table, its column of the outcome, and its column for each coefficient."""
    table = trials.units.copy()
    table.insert(0, "row", trials.units.index + 1)

    def add(label: str, fallback: str, values: "pd.Series[float]") -> str:
        name = _plain_name(label, fallback, table.columns)
        table[name] = values
        return name

    outcome = add(asked.outcome, "outcome", trials.observed)
    if asked.inverse:
        outcome = add(f"inverse_{outcome}", "inverse", trials.outcome)
    elif asked.outcome in asked.logged:
        outcome = add(f"log10_{outcome}", "log10", trials.outcome)
    for number, term in enumerate(model.terms, start=1):
        if term.levels:
            add(term.name, f"category{number}", trials.predictors[term.name])
    names = {}
    for number, (label, values) in enumerate(matrix(model.terms).items(), start=1):
        shown = f"log10_{label}" if label in asked.logged else str(label)
        names[str(label)] = add(shown, f"x{number}", values)
    return table.reset_index(drop=True), outcome, names


def _script(model: Model, outcome: str, names: Mapping[str, str]) -> str:
    parts = list(names.values())
    for group, slopes in model.slopes.items():
        varying = " + ".join(["1", *(names[label] for label in column_names(slopes))])
        parts.append(f"({varying} | {group})")
    arguments = [f"{outcome} ~ {' + '.join(parts)}", "data = trials"]
    if model.is_binary:
        arguments.append("family = binomial")
    lines = [
        "# Repeats sentrep's fit. Run it in the folder that holds trials.csv.",
        "# The contrasts, logs and products are columns of that file already.",
    ]
    for label, name in names.items():
        if name != label:
            lines.append(f"#   {name} is {json.dumps(label, ensure_ascii=False)}")
    if not model.slopes:
        function = "glm" if model.is_binary else "lm"
    elif model.is_binary:
        function = "glmer"
        arguments.append('control = glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)')
        lines.append("# At its default tolPwrss, glmer stops a little short of the optimum.")
    else:
        function = "lmer"
        arguments.append('control = lmerControl(optimizer = "bobyqa")')
    if model.slopes:
        lines.append('library(lmerTest)  # If it is missing: install.packages("lmerTest")')
    as_text = ", ".join(f'{unit} = "character"' for unit in model.units)
    lines += [
        'trials <- read.csv("trials.csv", encoding = "UTF-8", check.names = FALSE,',
        f'                   na.strings = "", colClasses = c({as_text}))',
        f"model <- {function}(",
        ",\n".join(f"  {argument}" for argument in arguments),
        ")",
        "print(summary(model))",
    ]
    return "\n".join(lines) + "\n"


def for_r(trials: Trials, model: Model, asked: Question) -> tuple[pd.DataFrame, str]:
    table, outcome, names = _trial_table(trials, model, asked)
    return table, _script(model, outcome, names)

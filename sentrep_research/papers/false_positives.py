"""How often `regress` finds an effect in simulated experiments that have none."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import numpy as np
import pandas as pd

from sentrep_core.api import words
from sentrep_core.data.sources import open_input
from sentrep_core.messages import msg
from sentrep_core.study import Question, fit_responses
from sentrep_core.study.regression.fitting import Model, fit
from sentrep_core.study.regression.random_effects import (
    KEEP_A_SLOPE_BELOW,
    simplified,
    without_slopes,
)
from sentrep_research.papers.cells import Cell, Claim, Options, Result, described

SLOPE_SDS = (0, 30, 60)
EXPERIMENTS = 1000
SUBJECTS = 20
WORDS = 40
SUBJECT_SD = 80
WORD_SD = 25
RESIDUAL_SD = 100
MOST_PERCENT = 7


def simulated_trials(slope_sd: float, rng: np.random.Generator) -> pd.DataFrame:
    """Each subject has an effect of the condition, but those average zero in the population."""
    subject = np.repeat(np.arange(SUBJECTS), WORDS)
    word = np.tile(np.arange(WORDS), SUBJECTS)
    contrast = word % 2 - 0.5
    times = 800 + rng.normal(0, SUBJECT_SD, SUBJECTS)[subject]
    times += rng.normal(0, WORD_SD, WORDS)[word]
    times += rng.normal(0, slope_sd, SUBJECTS)[subject] * contrast
    times += rng.normal(0, RESIDUAL_SD, len(times))
    columns = {
        "subject": subject,
        "word": [f"word{number}" for number in word],
        "condition": np.where(contrast > 0, "transparent", "opaque"),
        "rt": times.round(),
    }
    return pd.DataFrame(columns)


def _finds_an_effect(model: Model) -> bool:
    found = fit(model)
    if found is None:
        raise RuntimeError("A simulated experiment could not be fitted.")
    return bool(found.tests["p"].iloc[0] < 0.05)


def false_positives(slope_sd: int, experiments: int) -> Result:
    """In percent of the experiments."""
    rng = np.random.default_rng(slope_sd)
    asked = Question("rt", measures=["condition"])
    measured = None
    counts: Counter[str] = Counter()
    for _ in range(experiments):
        given = open_input(simulated_trials(slope_sd, rng), ["word"], ["subject"])
        if measured is None:  # Every experiment has the same words.
            measured = words(given.cells("word"))
        found = fit_responses(given, measured, asked)
        counts["default"] += bool(found.tests["p"].iloc[0] < 0.05)
        counts["always_simplified"] += _finds_an_effect(simplified(found.model))
        counts["intercepts_alone"] += _finds_an_effect(without_slopes(found.model))
    return {name: 100 * count / experiments for name, count in counts.items()} | {"n": experiments}


def _cells(options: Options) -> Iterator[Cell]:
    design = [EXPERIMENTS, SUBJECTS, WORDS, SUBJECT_SD, WORD_SD, RESIDUAL_SD]
    basis = [design, KEEP_A_SLOPE_BELOW, version("glmm")]
    for slope_sd in SLOPE_SDS:
        yield Cell({"slope_sd": slope_sd}, basis, partial(false_positives, slope_sd, EXPERIMENTS))


def _claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    worst = cells["default"].max()
    alone = cells["intercepts_alone"].max()
    return [
        Claim(
            msg(
                "With no true effect, the default finds one in at most {most_percent}% of "
                "experiments.",
                most_percent=MOST_PERCENT,
            ),
            msg("Yes") if worst <= MOST_PERCENT else msg("No"),
            msg(
                "Its highest rate is {worst:.1f}%, and that of intercepts alone is {alone:.1f}%.",
                worst=worst,
                alone=alone,
            ),
        )
    ]


FALSE_POSITIVES = described("false-positives", _cells, pd.DataFrame.copy, _claims)

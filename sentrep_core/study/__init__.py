"""A psycholinguistic study, from choosing its stimuli to fitting its responses."""

from sentrep_core.study.regression.analysis import Regression, fit_responses
from sentrep_core.study.regression.question import COMPARISONS, KEEPABLE, Filter, Question
from sentrep_core.study.regression.roles import accuracy_columns, likely_outcome
from sentrep_core.study.regression.write_up import format_p

__all__ = [
    "COMPARISONS",
    "KEEPABLE",
    "Filter",
    "Question",
    "Regression",
    "accuracy_columns",
    "fit_responses",
    "format_p",
    "likely_outcome",
]

"""A psycholinguistic study, from choosing its stimuli to fitting its responses."""

from sentrep_core.study.design import (
    USUAL_CUTS,
    Design,
    Factor,
    Layout,
    Lock,
    column_label,
    level_label,
)
from sentrep_core.study.drawing import draw_stimuli, saved_pool, stimulus_pool
from sentrep_core.study.kept_work import DAYS_IN_A_CLASSROOM, KeptWork, Listed, Upload, Work
from sentrep_core.study.lists import list_warnings, trial_lists
from sentrep_core.study.methods import design_methods
from sentrep_core.study.pool import Pool
from sentrep_core.study.regression.analysis import Regression, fit_responses
from sentrep_core.study.regression.question import COMPARISONS, KEEPABLE, Filter, Question
from sentrep_core.study.regression.roles import likely_outcome
from sentrep_core.study.regression.write_up import format_p
from sentrep_core.study.saved_design import SavedDesign, design_file, read_design
from sentrep_core.study.scripts import SCRIPT_NAMES, script_of
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.study.vetting import LockError, locks_after_undo

__all__ = [
    "COMPARISONS",
    "DAYS_IN_A_CLASSROOM",
    "KEEPABLE",
    "SCRIPT_NAMES",
    "USUAL_CUTS",
    "Design",
    "Factor",
    "Filter",
    "KeptWork",
    "Layout",
    "Listed",
    "Lock",
    "LockError",
    "Pool",
    "Question",
    "Regression",
    "SavedDesign",
    "Stimuli",
    "Upload",
    "Work",
    "column_label",
    "design_file",
    "design_methods",
    "draw_stimuli",
    "fit_responses",
    "format_p",
    "level_label",
    "likely_outcome",
    "list_warnings",
    "locks_after_undo",
    "read_design",
    "saved_pool",
    "script_of",
    "stimulus_pool",
    "trial_lists",
]

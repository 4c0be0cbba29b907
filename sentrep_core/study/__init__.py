"""A psycholinguistic study, from choosing its stimuli to fitting its responses."""

from sentrep_core.study.balance import balance_of
from sentrep_core.study.design import USUAL_CUTS, Design, Factor, Lock, column_label, level_label
from sentrep_core.study.drawing import draw_stimuli, saved_pool, stimulus_pool
from sentrep_core.study.methods import design_methods
from sentrep_core.study.pool import Pool
from sentrep_core.study.regression.analysis import fit_responses
from sentrep_core.study.regression.question import Filter, Question
from sentrep_core.study.regression.write_up import format_p
from sentrep_core.study.saved_design import SavedDesign, design_file, read_design
from sentrep_core.study.stimuli import Stimuli

__all__ = [
    "USUAL_CUTS",
    "Design",
    "Factor",
    "Filter",
    "Lock",
    "Pool",
    "Question",
    "SavedDesign",
    "Stimuli",
    "balance_of",
    "column_label",
    "design_file",
    "design_methods",
    "draw_stimuli",
    "fit_responses",
    "format_p",
    "level_label",
    "read_design",
    "saved_pool",
    "stimulus_pool",
]

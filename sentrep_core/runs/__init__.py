"""A run at rest and at work: its folder, the list of runs, jobs, and the opened model."""

from sentrep_core.runs.analyses import (
    confusion_grid,
    store_map,
    stored_ngrams,
    stored_weights,
    word_vector_file,
)
from sentrep_core.runs.calibration import calibrate
from sentrep_core.runs.card import model_card
from sentrep_core.runs.compare import comparison, comparison_caveats
from sentrep_core.runs.corpus import create_corpus
from sentrep_core.runs.create import create_run
from sentrep_core.runs.describe import (
    repeating_command,
    run_table,
    score_table,
    shell_command,
    status_line,
)
from sentrep_core.runs.folder import Need, Run, Status
from sentrep_core.runs.guide import guide_groups, guide_summary
from sentrep_core.runs.listing import (
    ListedRun,
    delete_run,
    find_listed,
    find_run,
    link_run,
    list_runs,
    rename_run,
)
from sentrep_core.runs.model import Model, open_model
from sentrep_core.runs.preview import Preview, preview_data
from sentrep_core.runs.private import worst_errors_of
from sentrep_core.runs.queue import enqueue, ensure_worker, queued_folders, request_stop

__all__ = [
    "ListedRun",
    "Model",
    "Need",
    "Preview",
    "Run",
    "Status",
    "calibrate",
    "comparison",
    "comparison_caveats",
    "confusion_grid",
    "create_corpus",
    "create_run",
    "delete_run",
    "enqueue",
    "ensure_worker",
    "find_listed",
    "find_run",
    "guide_groups",
    "guide_summary",
    "link_run",
    "list_runs",
    "model_card",
    "open_model",
    "preview_data",
    "queued_folders",
    "rename_run",
    "repeating_command",
    "request_stop",
    "run_table",
    "score_table",
    "shell_command",
    "status_line",
    "store_map",
    "stored_ngrams",
    "stored_weights",
    "word_vector_file",
    "worst_errors_of",
]

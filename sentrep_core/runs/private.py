"""A run's worst errors. They are rows of the user's data, so they stay out of its folder."""

import hashlib
from pathlib import Path

import pandas as pd

from sentrep_core.files import parquet_table, remove, write_whole
from sentrep_core.paths import home
from sentrep_core.runs.folder import Run


def _errors_file(run: Run) -> Path:
    """By what never changes in a run, so that they are found after a move or a new name."""
    record = run.record.model_dump_json(include={"created", "settings", "data_hashes"})
    return home() / "errors" / f"{hashlib.sha256(record.encode()).hexdigest()[:24]}.parquet"


def store_worst_errors(run: Run, errors: pd.DataFrame) -> None:
    file = _errors_file(run)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, errors.to_parquet(index=False))


def worst_errors_of(run: Run) -> pd.DataFrame | None:
    file = _errors_file(run)
    if not file.exists():
        return run.table("analyses/errors")  # Run format 1 also allows them here.
    with run.parsing("its table of errors"):
        return parquet_table(file.read_bytes())


def forget_worst_errors(run: Run) -> None:
    remove(_errors_file(run))

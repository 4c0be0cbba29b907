"""The public function that learns a corpus's vectors."""

import os
import shutil
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sentrep_core.config import PretrainConfig, validated
from sentrep_core.errors import InputError
from sentrep_core.runs.corpus import create_corpus
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.training import train_run
from sentrep_core.runs.words import vectors_in

PathLike = str | os.PathLike[str]


def pretrain(
    corpus: PathLike | Sequence[PathLike] = (),
    *,
    out: PathLike | None = None,
    name: str = "",
    resume: PathLike = "",
    credit: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
    report: Callable[[str], None] = warnings.warn,
    **settings: Any,
) -> pd.DataFrame:
    """Learn word and character vectors from text files or folders, and return each word's count.

    The result's attrs have the run's `name` and `folder`, either of which serves as a `model`.
    `report` takes the notes that the command prints, such as which files were skipped.
    """
    paths = [Path(corpus)] if isinstance(corpus, str | os.PathLike) else list(map(Path, corpus))
    if resume and (paths or out or name or settings):
        raise InputError("A resumed run keeps its settings, so --resume takes nothing else.")
    if resume:
        run = find_run(resume)
        if not run.is_corpus:
            raise InputError(f"{run.name} is no corpus. Resume it with sentrep train.")
    else:
        config = validated(PretrainConfig, settings)
        run = create_corpus(paths, config, name, Path(out) if out else None, credit)
    for note in run.record.notes:
        report(note)
    try:
        status = train_run(run, lambda status: progress(status.step, status.steps))
    except InputError as error:
        if not resume and isinstance(error.__cause__, InputError):  # Nothing is there to keep.
            shutil.rmtree(run.folder)
        raise
    if status.state != "finished":
        raise KeyboardInterrupt(str(run.folder))
    vocabulary = vectors_in(run).vocabulary
    counts = pd.DataFrame({"word": vocabulary.words, "count": vocabulary.counts})
    counts.attrs = {"name": run.name, "folder": str(run.folder)}
    return counts

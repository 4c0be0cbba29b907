"""From settings and data to a run's folder, ready to train. Bad input leaves nothing behind."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import Examples, all_texts, text_columns
from sentrep_core.errors import InputError
from sentrep_core.families.registry import family_named
from sentrep_core.files import new_folder, write_whole
from sentrep_core.messages import msg
from sentrep_core.runs.folder import Record, Run, Status, fingerprint
from sentrep_core.runs.listing import clean_name, free_name, new_entry, reserving_name
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.version import __version__

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder

_LIBRARIES = ("torch", "numpy", "rjieba", "opencc", "pillow")


def new_run(
    name: str, usual_name: str, out: Path | None, fill: Callable[[Run, str], Record]
) -> Run:
    """In the user's list of runs, or else in the folder `out`.

    `fill` gets the draft and the run's name, stores what the run learns from, and describes it.
    """
    began_at = time.monotonic()
    if out:
        folder = out.resolve()
        name = clean_name(name or folder.name)
    else:
        folder = new_entry("runs")
        name = clean_name(name or free_name(usual_name))
    with nullcontext() if out else reserving_name(name), new_folder(folder) as draft_folder:
        draft = Run(draft_folder)
        draft.path("data").mkdir()
        draft.write_record(fill(draft, name))
        write_whole(draft.path("metrics.jsonl"), "")
        draft.write_status(Status(seconds=round(time.monotonic() - began_at, 1)))
    return Run(folder)


def create_run(
    config: TrainConfig, examples: Examples, preset: str, name: str = "", out: Path | None = None
) -> Run:
    """A model's run."""
    from sentrep_core.models.encoder import pick_device  # It loads torch.

    pick_device(config.device)
    family = family_named(config.model)

    def fill(draft: Run, name: str) -> Record:
        prepared = family.prepare(config, examples, draft, starting_vectors)
        prepared.assets.write(draft.folder, family.assets_file)
        encoder = family.encoder(config, prepared.assets)
        splits = dict(examples.splits)
        splits["train"] = _readable_rows(examples, encoder)
        if not config.score_test:
            splits.pop("test", None)
        texts = []
        for split, rows in splits.items():
            draft.write_table(f"data/{split}", rows)
            texts += all_texts(rows)
        notes = [*examples.notes, *prepared.notes, *encoder.cut_note(texts)]
        unread = len(examples.splits["train"]) - len(splits["train"])
        if unread:
            notes.append(f"Left out {unread:,} training rows that the model cannot read.")
        return Record(
            name=name,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            preset=preset,
            settings=config.without_paths().model_dump(mode="json"),
            task=examples.task,
            labels=examples.labels,
            threads=config.threads or _spare_threads(),
            rows={split: len(rows) for split, rows in splits.items()},
            data_hashes=examples.hashes,
            held_out={split: _digest(rows) for split, rows in splits.items() if split != "train"},
            credits=[*examples.credits, *prepared.credits],
            notes=notes,
            versions={"sentrep": __version__} | {name: version(name) for name in _LIBRARIES},
        )

    return new_run(name, f"{preset} on {examples.name}", out, fill)


def _readable_rows(examples: Examples, encoder: Encoder) -> pd.DataFrame:
    rows = examples.splits["train"]
    is_read = rows[text_columns(rows)].map(lambda text: bool(encoder.read(text))).all(axis=1)
    if is_read.sum() < max(2, len(rows) / 10):
        raise InputError(
            msg(
                "The model can read only {readable} of the {rows:,} training rows of {name}. Are "
                "those the text columns, and in the model's language?",
                readable=is_read.sum(),
                rows=len(rows),
                name=examples.name,
            )
        )
    return rows[is_read]


def _digest(rows: pd.DataFrame) -> str:
    _size, sha256 = fingerprint(rows.to_csv(index=False).encode())
    return sha256[:12]


def _spare_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(max((cores or 1) - 1, 1), 8)  # These models are too small to use more.

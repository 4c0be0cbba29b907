"""Runs in words and tables: the command that repeats one, its progress, and its scores."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from typing import Any

import pandas as pd

from sentrep_core.config import PretrainConfig, TrainConfig, as_typed
from sentrep_core.config_help import validated
from sentrep_core.families.presets import all_presets, preset_config
from sentrep_core.families.registry import family_named
from sentrep_core.messages import msg, term
from sentrep_core.runs.folder import Run, Scores, Status
from sentrep_core.runs.listing import ListedRun

_LIST_COLUMNS = "name state model task data score validation test origin created note folder device"


def shell_command(words: Sequence[str]) -> str:
    """For this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def train_command(config: TrainConfig, preset: str) -> str:
    if preset not in family_named(config.model).presets:
        preset = config.model
    if preset not in all_presets():
        return "sentrep reproduce"
    defaults = preset_config(preset).model_dump()
    words = ["sentrep", "train", preset, "--data", config.data]
    for key, value in config.model_dump(exclude={"data"}).items():
        if value != defaults[key]:
            words += ["--set", f"{key}={as_typed(value)}"]
    return shell_command(words)


def repeating_command(run: Run) -> str:
    if run.record.recipe:
        return shell_command(["sentrep", "rebuild", run.record.recipe, "--out", "DIR"])
    if not run.is_corpus:
        return train_command(run.config, run.record.preset)
    changed = validated(PretrainConfig, run.record.corpus or {}).model_dump(exclude_defaults=True)
    words = ["sentrep", "pretrain", "CORPUS", "--out", "DIR"]
    for key, value in changed.items():
        words += ["--set", f"{key}={as_typed(value)}"]
    return shell_command(words)


def status_line(run: Run, status: Status) -> str:
    """What it is doing, or last did. A stored message is translated only if it is a fixed one."""
    if status.message or status.state not in ("running", "interrupted") or not status.step:
        return term(status.message)
    epochs = run.record.corpus["epochs"] if run.record.corpus else run.config.epochs
    epoch = (status.step - 1) * epochs // status.steps + 1
    return msg("Epoch {epoch} of {epochs}", epoch=epoch, epochs=epochs)


def main_metric(scores: Scores) -> str:
    """A split's scores are stored with the one that chooses the best epoch first."""
    return next(iter(scores), "")


def split_name(run: Run, split: str) -> str:
    if split == "also_valid":
        return msg("{data} validation", data=run.config.also_validate)
    return "validation" if split == "valid" else split


def score_table(run: Run, status: Status) -> pd.DataFrame:
    rows = [
        {"split": split_name(run, split), "rows": run.record.rows.get(split), **scores}
        for split, scores in status.scores.items()
    ]
    return _keeping_messages(pd.DataFrame(rows), "split", rows)


def _keeping_messages(table: pd.DataFrame, column: str, rows: list[dict[str, Any]]) -> pd.DataFrame:
    """pandas would store the column as plain text, which a page cannot translate."""
    return table.assign(**{column: pd.Series([row[column] for row in rows], dtype=object)})


def _summary(run: Run) -> dict[str, Any]:
    status = run.status()
    main = {split: scores[main_metric(scores)] for split, scores in status.scores.items()}
    return {
        "state": status.state,
        "model": "corpus" if run.is_corpus else run.config.model,
        "task": "" if run.is_corpus else run.record.task,
        "data": run.config.data,
        "score": main_metric(status.scores.get("valid", {})),
        "validation": main.get("valid"),
        "test": main.get("test"),
        "created": run.record.created,
        "note": status_line(run, status),
        "device": status.device,
    }


def run_table(listed: Sequence[ListedRun]) -> pd.DataFrame:
    rows = []
    for item in listed:
        row: dict[str, Any] = {
            "name": item.name,
            "origin": item.origin,
            "folder": str(item.run.folder),
        }
        if item.problem:
            row |= {"state": "unreadable", "note": item.problem}
        else:
            row |= _summary(item.run)
        rows.append(row)
    return _keeping_messages(pd.DataFrame(rows, columns=_LIST_COLUMNS.split()), "note", rows)

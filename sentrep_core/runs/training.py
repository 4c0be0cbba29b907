"""Training a run: `training/fit.py` is the loop, and this keeps the run's folder around it."""

import json
import math
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import filelock
import pandas as pd
import torch

from sentrep_core.config import PRESETS, GlyphConfig, MixedConfig, preset_config
from sentrep_core.data import datasets
from sentrep_core.data.sources import Source, open_input, table_of
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.files import remove, write_whole
from sentrep_core.models.encoder import pick_device
from sentrep_core.models.network import Network
from sentrep_core.runs.corpus import fit_corpus
from sentrep_core.runs.create import create_run
from sentrep_core.runs.describe import score_table
from sentrep_core.runs.finish import finish, remove_working_files, stored_splits
from sentrep_core.runs.folder import Run, Status
from sentrep_core.runs.guide import GUIDE
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.state import restore_state, save_state, saved_state
from sentrep_core.runs.weights import TEACHER_OUTPUTS, build_network
from sentrep_core.runs.words import vectors_in
from sentrep_core.training import distillation, guidance
from sentrep_core.training.fit import Data, State, fit
from sentrep_core.training.glyph_pretraining import fit_glyph_layers
from sentrep_core.training.objectives import Loss, rating_loss, task_loss

SAVE_EVERY_SECONDS = 30.0
_RESERVE = bytes(64 * 1024)  # Room for the message about a full disk.


def train(
    preset: str = "",
    data: Source | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    name: str = "",
    resume: str | os.PathLike[str] = "",
    guide: Source | None = None,
    set: Mapping[str, Any] | None = None,
    report: Callable[[str], None] = lambda message: None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **settings: Any,
) -> pd.DataFrame:
    """Train a preset, or go on with a run, and return its scores, a row a held-out split.

    `data` may also name a data set. Settings go in as keywords, such as epochs=3, or in `set`.
    `guide` is a table of words with transparency ratings, for the preset mixed-guided.
    The result's attrs have the run's `name` and `folder`, either of which `load` takes.
    """
    settings |= set or {}
    if resume and (preset or data is not None or out or name or settings or guide is not None):
        raise InputError("A resumed run keeps its settings, so --resume takes nothing else.")
    if resume:
        run = find_run(resume)
    elif not preset:
        raise InputError(f"Name a preset ({', '.join(PRESETS)}) or a TOML file, or give --resume.")
    else:
        table = None if data is None or isinstance(data, str | os.PathLike) else table_of(data)
        source = {} if data is None else {"data": table.name if table else str(data)}
        ratings = (
            None
            if guide is None or isinstance(guide, str | os.PathLike)
            else open_input(guide, ["word"])
        )
        source |= {} if guide is None else {"guide": ratings.table.name if ratings else str(guide)}
        config = preset_config(os.fspath(preset), settings | source)
        examples = replace(datasets.load_examples(config, table), guide=ratings)
        preset = preset if preset in PRESETS else config.model
        run = create_run(config, examples, preset, name, Path(out) if out else None)
        rows = ", ".join(f"{count:,} {split}" for split, count in run.record.rows.items())
        for note in [*run.record.notes, f"Rows: {rows}"]:
            report(note)
    epochs_told = run.history()["valid"].count()

    def on_status(status: Status) -> None:
        nonlocal epochs_told
        progress(status.step, status.steps)
        if (
            not run.is_corpus
            and status.steps
            and status.step * run.config.epochs // status.steps > epochs_told
        ):
            epochs_told, last = epochs_told + 1, run.history().iloc[-1]
            report(f"Epoch {epochs_told}: loss {last['loss']:.4f}, validation {last['valid']:.4f}")

    if (status := train_run(run, on_status)).state != "finished":
        raise KeyboardInterrupt(str(run.folder))
    scores = score_table(run, status)
    scores.attrs = {"name": run.name, "folder": str(run.folder)}
    return scores


def _initialise(
    run: Run, network: Network, rows: pd.DataFrame, announce: Callable[[str], None]
) -> None:
    config = run.config
    if network.pairs and not network.pairs.labels:
        network.pairs.span(torch.tensor(rows["rating"].tolist()))
    if isinstance(config, GlyphConfig) and config.whiten:
        network.glyph.fit_whitening()
    if isinstance(config, GlyphConfig) and config.glyph_vectors:
        vectors = vectors_in(Run(run.path("data")))
        if config.made_up and network.labels and not run.path(TEACHER_OUTPUTS).exists():
            announce("Making up texts for a linear teacher to label")
            made_up = distillation.label_made_up_texts(config, rows, vectors)
            write_whole(run.path(TEACHER_OUTPUTS), made_up.as_bytes())
        announce("Fitting the glyph layers to character vectors")
        fit_glyph_layers(network.glyph, vectors)


def _losses(run: Run, network: Network, rows: pd.DataFrame) -> list[Loss]:
    config, losses = run.config, [task_loss(network, rows)]
    if run.path(TEACHER_OUTPUTS).exists():
        teacher = distillation.read_teacher_outputs(run.path(TEACHER_OUTPUTS))
        if isinstance(config, GlyphConfig):
            losses.append(distillation.label_loss(network, teacher, config.made_up))
        elif isinstance(config, MixedConfig):
            losses.append(distillation.cosine_loss(network, teacher, config))
    if isinstance(config, MixedConfig) and (rated := run.table("data/also_train")) is not None:
        is_read = rated[list(datasets.PAIR)].map(lambda text: bool(network.encoder.read(text)))
        if (rated := rated[is_read.all(axis=1)]).empty:
            raise InputError(f"The model can read none of the pairs in {config.also_train}.")
        losses.append(rating_loss(network, rated, config.also_train_weight))
    if isinstance(config, MixedConfig) and config.word_weight:
        losses.append(guidance.word_loss(network.mixed))
    return losses


def _fit_run(run: Run, status: Status, report: Callable[[Status], None], with_ngrams: bool) -> None:
    def announce(message: str) -> None:
        status.message = message
        run.write_status(status)
        report(status)

    write_whole(run.path("reserve"), _RESERVE)
    config, device = run.config, pick_device(run.config.device)
    status.device = device.type
    announce("Reading the data")
    torch.set_num_threads(run.record.threads)
    torch.manual_seed(config.seed)
    network, splits = build_network(run).to(device), stored_splits(run)

    def on_gate_step(step: int, steps: int) -> bool:
        if step % 20 == 1:
            announce(f"Fitting the gate to the ratings: step {step:,} of {steps:,}")
        return not run.path("stop").exists()

    def fit_gate(share: float) -> bool:
        if guide is not None and not guidance.fit_gate(network.mixed, guide, share, on_gate_step):
            status.state = "stopped"
            announce("Stopped on request.")
        return status.state != "stopped"

    guide = run.table(GUIDE)
    if not saved_state(run):
        _initialise(run, network, splits["train"], announce)
        if not fit_gate(guidance.BEFORE):
            return
    data = Data(len(splits["train"]), {s: rows for s, rows in splits.items() if "valid" in s})
    losses, state = _losses(run, network, splits.pop("train")), State.initial(network)
    earlier = restore_state(run, network, state) if saved_state(run) else 0
    steps, first_step = data.steps_an_epoch(config.batch_size), state.step
    status.steps, stop = steps * config.epochs, run.path("stop")
    began = saved = time.monotonic()
    announced = 0.0

    def on_step(state: State) -> bool:
        nonlocal saved, announced
        must_stop, now = stop.exists(), time.monotonic()
        if must_stop or state.step % steps == 0 or now - announced > 0.5:
            pace, announced = max(now - began, 1e-6) / (state.step - first_step), now
            status.step, status.best_epoch = state.step, state.best_epoch
            status.seconds = round(earlier + now - began, 1)
            status.rows_per_second = round(data.rows / steps / pace)
            status.seconds_left = round((status.steps - state.step) * pace)
            points = "".join(json.dumps(point) + "\n" for point in state.history)
            write_whole(run.path("metrics.jsonl"), points)
            announce(f"Epoch {math.ceil(state.step / steps)} of {config.epochs}")
        if must_stop or now - saved > SAVE_EVERY_SECONDS:
            save_state(run, network, state, status.seconds)
            saved = time.monotonic()
        if must_stop:
            status.state = "stopped"
        return not must_stop

    fit(network, data, losses, on_step, state)
    if status.state == "stopped":
        announce("Stopped on request.")
        return
    if guide is not None:
        save_state(run, network, state, status.seconds)
    network.load_state_dict(state.best_weights)
    if fit_gate(guidance.AFTER):
        announce("Scoring the best epoch")
        finish(run, status, network, splits, with_ngrams)


def _end(run: Run, status: Status, error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        status.state, status.message = "stopped", "Stopped from the keyboard."
    else:
        status.state, status.message = "failed", f"Training failed: {type(error).__name__}: {error}"
        if isinstance(error, InputError):
            status.message = str(error)
        elif isinstance(error, OSError):
            status.message = f"{disk_problem(error, run.folder)} Then resume the run."
        elif isinstance(error, MemoryError) or "memory" in str(error).lower():
            status.message = "Training ran out of memory. Lower batch_size or length."
        elif "overflow" in str(error):
            status.message = "A step overflowed to NaN or infinity. Lower the learning rate."
    status.files, status.scores = {}, {}
    with suppress(OSError):
        run.path("reserve").unlink(missing_ok=True)
        run.write_status(status)
    return status.message


def train_run(
    run: Run, report: Callable[[Status], None] = lambda status: None, with_ngrams: bool = True
) -> Status:
    """Train to the end or to a stop. A failure is recorded in the run, then raised."""
    if run.status().state == "finished":
        remove_working_files(run)
        return run.status()
    threads = torch.get_num_threads()
    torch.set_flush_denormal(True)  # Gradients that are all but zero are very slow to multiply.
    try:
        with run.lock(timeout=3):
            if (status := run.status()).state == "finished":
                return status
            if status.state != "queued":  # A queued run may have been asked to stop just now.
                remove(run.path("stop"))
            status.state = "running"
            try:
                if run.is_corpus:
                    fit_corpus(run, status, report)
                else:
                    _fit_run(run, status, report, with_ngrams)
            except (Exception, KeyboardInterrupt) as error:
                message = _end(run, status, error)
                if not isinstance(error, KeyboardInterrupt):
                    raise InputError(message) from error
    except filelock.Timeout:
        raise InputError(f"The run {run.name} is already training in another process.") from None
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
    if status.files:  # Only a finished run has them.
        remove_working_files(run)
    return status

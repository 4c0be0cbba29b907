"""Training a model's run: `training/fit.py` is the loop, and this keeps the folder around it."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import torch

from sentrep_core.files import write_whole
from sentrep_core.messages import msg
from sentrep_core.models import scoring
from sentrep_core.models.encoder import pick_device
from sentrep_core.models.network import Network
from sentrep_core.runs.folder import Run
from sentrep_core.runs.job import Job, Stopped
from sentrep_core.runs.private import store_worst_errors
from sentrep_core.runs.state import restore_state, save_state, saved_state
from sentrep_core.runs.weights import WEIGHTS, build_network, pack_weights, unpack_weights
from sentrep_core.training.fit import TrainingData, TrainingState, fit
from sentrep_core.training.objectives import task_loss


def train_model(job: Job, with_analyses: bool) -> None:
    threads = torch.get_num_threads()
    torch.set_num_threads(job.run.record.threads)
    torch.set_flush_denormal(True)  # Gradients that are all but zero are very slow to multiply.
    try:
        _train(job, with_analyses)
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)


def stored_splits(run: Run) -> dict[str, pd.DataFrame]:
    splits = {}
    for split in run.record.rows:
        rows = run.table(f"data/{split}")
        if rows is None:
            file = f"data/{split}.parquet"
            raise run.damaged(msg("{name} is missing", name=file))
        splits[split] = rows
    return splits


def _train(job: Job, with_analyses: bool) -> None:
    run = job.run
    device = pick_device(run.config.device)
    job.status.device = device.type
    job.announce(msg("Reading the data"))
    torch.manual_seed(run.config.seed)
    network = build_network(run).to(device)
    held_out = stored_splits(run)
    rows = held_out.pop("train")
    if not saved_state(run):
        if network.pairs and not network.pairs.labels:
            network.pairs.span(torch.tensor(rows["rating"].tolist()))
        run.family.before_training(network, rows, run, job.announce)
    state = _fit(job, network, rows, held_out)
    network.load_state_dict(state.best_weights)
    try:
        run.family.after_training(network, run, job.announce)
    except Stopped:
        # Resuming starts again from the best weights, so it does not matter what came since.
        save_state(run, network, state, job.status.seconds)
        raise
    finish_model(job, network, held_out, with_analyses)


def finish_model(
    job: Job, network: Network, held_out: Mapping[str, pd.DataFrame], with_analyses: bool
) -> None:
    """Store its weights, and score them."""
    run = job.run
    job.tell(msg("Scoring the best epoch"))
    _store_weights(run, network)
    answers = {split: scoring.predict(network, rows) for split, rows in held_out.items()}
    job.status.scores = {split: _scores(given) for split, given in answers.items()}
    rated = _store_validation(run, answers)
    if with_analyses:
        run.family.analyse(network, rated, run)
    job.finish(["vocab.json", run.family.assets_file, WEIGHTS])


def _fit(
    job: Job, network: Network, rows: pd.DataFrame, held_out: Mapping[str, pd.DataFrame]
) -> TrainingState:
    run = job.run
    validation = {split: part for split, part in held_out.items() if split != "test"}
    data = TrainingData(len(rows), validation)
    losses = [task_loss(network, rows), *run.family.extra_losses(network, run)]
    state = TrainingState.initial(network)
    if saved_state(run):
        restore_state(run, network, state)
    steps_an_epoch = data.steps_an_epoch(run.config.batch_size)
    job.count_steps(state.step, steps_an_epoch * run.config.epochs)

    def save() -> None:
        save_state(run, network, state, job.status.seconds)

    def on_step(state: TrainingState) -> None:
        if state.history and state.history[-1]["step"] == state.step:
            points = "".join(json.dumps(point) + "\n" for point in state.history)
            write_whole(run.path("metrics.jsonl"), points)
        rows_a_step = data.rows / steps_an_epoch
        job.status.rows_per_second = round(rows_a_step / job.seconds_a_step(state.step))
        job.status.best_epoch = state.best_epoch
        job.after_step(state.step, run.config.epochs, save)

    return fit(network, data, losses, on_step, state)


def _store_weights(run: Run, network: Network) -> None:
    packed = pack_weights(network.state_dict(), run.config.compact, network.encoder.table_bits)
    write_whole(run.path(WEIGHTS), packed)
    network.load_state_dict(unpack_weights(packed))  # Score what was stored, rounding and all.
    network.requires_grad_(False).eval()


def _scores(answers: pd.DataFrame) -> dict[str, float | None]:
    """JSON has no NaN."""
    named = scoring.score_answers(answers)
    return {name: None if math.isnan(value) else value for name, value in named.items()}


def _store_validation(run: Run, answers: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """From validation rows, so that studying a model's errors does not use up its test split.

    Returns any rated validation pairs, by their source.
    """
    config = run.config
    if "label" in answers["valid"]:
        run.write_table("analyses/confusion", scoring.confusion(answers["valid"]))
    if not config.compact:
        store_worst_errors(run, scoring.worst_errors(answers["valid"]))
    rated = {}
    references = []
    for split, source in (("valid", config.data), ("also_valid", config.also_validate)):
        if split in answers and "rating" in answers[split]:
            name = Path(source).name
            rated[name] = answers[split]
            references.append(scoring.rating_reference(answers[split]).assign(source=name))
    if references:
        run.write_table("analyses/rating-reference", pd.concat(references))
    return rated

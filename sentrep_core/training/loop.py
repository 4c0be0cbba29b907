"""The one training loop. It trains a run's folder from wherever it stands."""

import json
import math
import time
from collections.abc import Callable
from contextlib import suppress

import filelock
import numpy as np
import torch

from sentrep_core.analysis.evaluation import predict, scores
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.files import write_whole
from sentrep_core.models.encoder import pick_device
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.runs.folder import Run, Status
from sentrep_core.runs.model import build_network, vectors_in
from sentrep_core.training.extras import extras_of
from sentrep_core.training.finish import finish, remove_working_files, stored_splits
from sentrep_core.training.glyph_fit import fit_glyph_layers
from sentrep_core.training.lessons import write_lessons
from sentrep_core.training.made_up import made_up_lessons
from sentrep_core.training.objectives import read_examples, step_loss, task_part
from sentrep_core.training.optimiser import Optimiser
from sentrep_core.training.state import Progress, State, load_state, save_state

SAVE_EVERY_SECONDS = 30.0
_POINTS_AN_EPOCH = 10
_RESERVE = bytes(64 * 1024)


class Training:
    def __init__(self, run: Run, status: Status, report: Callable[[Status], None]) -> None:
        self.run, self.status, self.report, self.config = run, status, report, run.config
        device = pick_device(self.config.device)
        status.device = device.type
        self.announce("Reading the data")
        torch.set_num_threads(run.record.threads)
        torch.manual_seed(self.config.seed)
        self.network = build_network(run).to(device)
        self.splits = stored_splits(run)
        self.examples = read_examples(self.network, self.splits["train"])
        self.rows = len(self.examples.sides[0])
        self.epoch_steps = max(
            round(self.rows / self.config.batch_size), min(self.rows // 8, 16), 1
        )
        self.epoch_steps = min(self.epoch_steps, self.rows // 2)  # A pair needs a rival.
        status.steps = self.epoch_steps * self.config.epochs
        state = load_state(run)
        if state is None:
            self.initialise()
        del self.splits["train"]
        self.extras = extras_of(run, self.network)
        self.optimiser = Optimiser(self.network, self.config)
        self.progress, self.best = Progress(), dict[str, torch.Tensor]()
        self.losses = torch.zeros(2, device=device)  # Their sum and number since the last point.
        if state is not None:
            with run.parsing("its resume state"):
                self.restore(state)
        self.first_step, self.began = self.progress.step, time.monotonic()
        self.earlier_seconds, self.saved, self.announced = self.progress.seconds, self.began, 0.0

    def initialise(self) -> None:
        encoder, pairs = self.network.encoder, self.network.pairs
        if pairs and not pairs.labels and self.examples.targets is not None:
            pairs.span(self.examples.targets)
        if isinstance(encoder, GlyphEncoder):
            if encoder.config.whiten:
                encoder.fit_whitening()
            if encoder.config.glyph_vectors:
                vectors = vectors_in(Run(self.run.path("data")))
                if encoder.config.made_up and self.network.labels:
                    self.announce("Making up texts for a linear teacher to label")
                    lessons = made_up_lessons(encoder.config, self.splits["train"], vectors)
                    write_lessons(self.run, lessons)
                self.announce("Fitting the glyph layers to character vectors")
                fit_glyph_layers(encoder, vectors)

    def restore(self, state: State) -> None:
        self.progress, self.best = state.progress, state.tensors["best"]
        self.network.load_state_dict(state.tensors["weights"])
        self.optimiser.restore(state.tensors["optimiser"])
        self.losses.copy_(state.tensors["random"]["losses"])
        torch.set_rng_state(state.tensors["random"]["generator"])

    def save(self) -> None:
        self.check_finite()
        tensors = {
            "weights": self.network.state_dict(),
            "best": self.best,
            "optimiser": self.optimiser.tensors(),
            "random": {"generator": torch.get_rng_state(), "losses": self.losses},
        }
        save_state(self.run, State(self.progress, tensors))
        self.saved = time.monotonic()

    def announce(self, message: str) -> None:
        self.status.message = message
        self.run.write_status(self.status)
        self.report(self.status)

    def announce_progress(self) -> None:
        status, progress, self.announced = self.status, self.progress, time.monotonic()
        elapsed, done = self.announced - self.began, max(progress.step - self.first_step, 1)
        status.step, status.best_epoch = progress.step, progress.best_epoch
        status.seconds = progress.seconds = round(self.earlier_seconds + elapsed, 1)
        status.rows_per_second = round(done * self.rows / self.epoch_steps / max(elapsed, 1e-6))
        status.seconds_left = round((status.steps - progress.step) * elapsed / done)
        history = "".join(json.dumps(point) + "\n" for point in progress.history)
        write_whole(self.run.path("metrics.jsonl"), history)
        self.announce(
            f"Epoch {math.ceil(progress.step / self.epoch_steps)} of {self.config.epochs}"
        )

    def check_finite(self, *more: torch.Tensor) -> None:
        if not all(tensor.isfinite().all() for tensor in (self.losses, *more)):
            raise InputError(
                f"The loss turned NaN or infinite by step {self.progress.step}. Lower the "
                f"learning rate (learning_rate is {self.config.learning_rate:g}) and start a new "
                "run."
            )

    def add_point(self) -> None:
        self.check_finite()
        step, loss = self.progress.step, float(self.losses[0] / self.losses[1])
        point = {"step": step, "epoch": round(step / self.epoch_steps, 4), "loss": round(loss, 5)}
        self.progress.history.append(dict(point))
        self.losses.zero_()

    def validate(self, epoch: int) -> None:
        """With a second validation set, the mean of the two main scores decides."""
        self.check_finite(*self.network.parameters())
        self.network.eval()
        point, main = self.progress.history[-1], []
        for split in ("valid", "also_valid"):
            if split in self.splits:
                found = scores(predict(self.network, self.splits[split]))
                point |= {
                    f"{split}_{key}": None if math.isnan(v) else round(v, 5)
                    for key, v in found.items()
                }
                main.append(next(iter(found.values())))
        point["valid"] = score = None if np.isnan(main).any() else round(float(np.mean(main)), 5)
        best = self.progress.best_score
        if best is None or (score is not None and score >= best):
            self.progress.best_score, self.progress.best_epoch = score, epoch
            self.best = {k: v.detach().cpu().clone() for k, v in self.network.state_dict().items()}

    def step(self, rows: list[int]) -> None:
        rng = np.random.default_rng([self.config.seed, self.progress.step, 1])
        parts = [task_part(self.network, self.examples, rows)]
        loss = step_loss(self.network, parts + [draw(rng, len(rows)) for draw in self.extras])
        self.optimiser.step(loss, self.progress.step / self.status.steps)
        self.losses[0] += loss.detach()
        self.losses[1] += 1
        self.progress.step += 1

    def train_epochs(self) -> bool:
        """Whether it reached the end, rather than a request to stop."""
        progress, stop = self.progress, self.run.path("stop")
        point_every = math.ceil(self.epoch_steps / _POINTS_AN_EPOCH)
        for epoch in range(progress.step // self.epoch_steps, self.config.epochs):
            order = np.random.default_rng([self.config.seed, epoch]).permutation(self.rows)
            self.network.train()
            for rows in np.array_split(order, self.epoch_steps)[progress.step % self.epoch_steps :]:
                self.step(rows.tolist())
                within = progress.step % self.epoch_steps
                if within % point_every == 0:
                    self.add_point()
                if within == 0:
                    self.validate(epoch + 1)
                must_stop, now = stop.exists(), time.monotonic()
                if must_stop or within == 0 or now - self.announced > 0.5:
                    self.announce_progress()
                if must_stop or now - self.saved > SAVE_EVERY_SECONDS:
                    self.save()
                if must_stop:
                    return False
        self.announce_progress()
        return True


def _train_locked(
    run: Run, status: Status, report: Callable[[Status], None], with_ngrams: bool
) -> None:
    # Room for the message about a full disk.
    write_whole(run.path("reserve"), _RESERVE)
    training = Training(run, status, report)
    if training.train_epochs():
        training.announce("Scoring the best epoch")
        finish(run, status, training.network, training.best, training.splits, with_ngrams)
    else:
        status.state, status.message = "stopped", "Stopped on request."
        run.write_status(status)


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


def train(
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
                run.path("stop").unlink(missing_ok=True)
            status.state = "running"
            try:
                _train_locked(run, status, report, with_ngrams)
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

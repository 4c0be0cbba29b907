"""A run at work, be it a model's or a corpus's: its progress, its saving, and its end."""

import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import filelock

from sentrep_core.errors import InputError, disk_problem
from sentrep_core.files import remove, write_whole
from sentrep_core.messages import msg, sentences
from sentrep_core.runs.card import model_card
from sentrep_core.runs.folder import Run, State, Status, fingerprint

SAVE_EVERY_SECONDS = 30.0
_TELL_EVERY_SECONDS = 0.5
_RESERVE = bytes(64 * 1024)  # Room for the message about a full disk.
OnStatus = Callable[[Status], None]


class Stopped(Exception):
    """The user asked the run to stop."""


class Job:
    def __init__(self, run: Run, status: Status, on_status: OnStatus) -> None:
        self.run = run
        self.status = status
        self._on_status = on_status
        self._stop_file = run.path("stop")
        self._told_at = 0.0
        self._earlier_seconds = status.seconds
        self._began_at = time.monotonic()
        self.count_steps(status.step, status.steps)

    def update_seconds(self) -> None:
        self.status.seconds = round(self._earlier_seconds + time.monotonic() - self._began_at, 1)

    def tell(self, message: str) -> None:
        self.status.message = message
        self.update_seconds()
        self._told_at = time.monotonic()
        self.run.write_status(self.status)
        self._on_status(self.status)

    def announce(self, message: str) -> None:
        """Tell, at a point where the work can stop with nothing to save."""
        self.tell(message)
        if self._stop_file.exists():
            raise Stopped

    def count_steps(self, done: int, steps: int) -> None:
        """Begin the steps. A resumed run has done some."""
        self.status.steps = steps
        self._first_step = done
        self._steps_began_at = time.monotonic()
        self._saved_at = self._steps_began_at

    def seconds_a_step(self, step: int) -> float:
        return max(time.monotonic() - self._steps_began_at, 1e-6) / (step - self._first_step)

    def after_step(self, step: int, epochs: int, save: Callable[[], None]) -> None:
        """`save` stores all that is needed to go on from this step."""
        now = time.monotonic()
        status = self.status
        status.step = step
        self.update_seconds()
        status.seconds_left = round((status.steps - step) * self.seconds_a_step(step))
        must_stop = self._stop_file.exists()
        steps_an_epoch = status.steps // epochs
        if step % steps_an_epoch == 0 or now - self._told_at > _TELL_EVERY_SECONDS:
            self.tell("")
        if must_stop or now - self._saved_at > SAVE_EVERY_SECONDS:
            save()
            self._saved_at = time.monotonic()
        if must_stop:
            raise Stopped

    def finish(self, model_files: Sequence[str], message: str = "") -> None:
        run = self.run
        status = self.status
        status.files = {name: fingerprint(run.read(name)) for name in model_files}
        status.state = "finished"
        status.message = message
        status.seconds_left = None
        self.update_seconds()
        # From the folder afresh, since the run may have got another name meanwhile.
        write_whole(run.path("README.md"), model_card(Run(run.folder), status))
        run.write_status(status)


def _cause(error: Exception, run: Run) -> str:
    if isinstance(error, InputError):
        return error.message
    if isinstance(error, OSError):
        return sentences([disk_problem(error, run.folder), msg("Then resume the run.")])
    # torch raises a plain RuntimeError for these two, so its wording is all there is to go by.
    if isinstance(error, MemoryError) or "memory" in str(error).lower():
        return msg("Training ran out of memory. Lower batch_size or length.")
    if "overflow" in str(error):
        return msg("A step overflowed to NaN or infinity. Lower the learning rate.")
    return msg("Training failed: {kind}: {error}", kind=type(error).__name__, error=error)


def _record_early_end(job: Job, state: State, message: str) -> None:
    job.status.state = state
    job.status.message = message
    job.status.files = {}
    job.status.scores = {}
    job.update_seconds()
    with suppress(OSError):
        job.run.path("reserve").unlink(missing_ok=True)
        job.run.write_status(job.status)


def _work_under_lock(run: Run, work: Callable[[Job], None], on_status: OnStatus) -> Status:
    status = run.status()
    if status.state == "finished":
        return status
    if status.state != "queued":  # A queued run may have been asked to stop just now.
        remove(run.path("stop"))
    status.state = "running"
    job = Job(run, status, on_status)
    try:
        write_whole(run.path("reserve"), _RESERVE)
        work(job)
    except Stopped:
        _record_early_end(job, "stopped", msg("Stopped on request."))
    except KeyboardInterrupt:
        _record_early_end(job, "stopped", msg("Stopped from the keyboard."))
    except Exception as error:
        cause = _cause(error, run)
        _record_early_end(job, "failed", cause)
        raise InputError(cause) from error
    return status


def _remove_working_files(run: Run) -> None:
    """A finished run keeps neither the user's data nor its resume state."""
    for name in ("data", "state"):
        shutil.rmtree(run.path(name), ignore_errors=True)
    leftovers = [run.path(name) for name in ("stop", "reserve", "lock")]
    for path in [*leftovers, *run.folder.rglob(".*.partial")]:
        with suppress(OSError):
            path.unlink()


def do_job(run: Run, work: Callable[[Job], None], on_status: OnStatus) -> Status:
    """Work to the end or to a stop. A failure is recorded in the run, then raised."""
    status = run.status()
    if status.state != "finished":
        try:
            with run.lock(timeout=3):
                status = _work_under_lock(run, work, on_status)
        except filelock.Timeout:
            raise InputError(
                msg("The run {name} is already training in another process.", name=run.name)
            ) from None
    if status.state == "finished":
        _remove_working_files(run)
    return status

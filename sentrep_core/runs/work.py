"""Doing a run's job in this process."""

from collections.abc import Callable

from sentrep_core.progress import Progress
from sentrep_core.runs.corpus import learn_corpus
from sentrep_core.runs.folder import Run, Status
from sentrep_core.runs.job import Job, OnStatus, do_job


def train_run(
    run: Run, on_status: OnStatus = lambda status: None, with_analyses: bool = True
) -> Status:
    """A model's or a corpus's, new or resumed, to the end or to a stop."""

    def work(job: Job) -> None:
        if run.is_corpus:
            learn_corpus(job)
        else:
            from sentrep_core.runs.training import train_model  # It loads torch.

            train_model(job, with_analyses)

    return do_job(run, work, on_status)


def train_to_the_end(run: Run, report: Callable[[str], None], progress: Progress) -> Status:
    """For a caller who waits. A stop raises KeyboardInterrupt, with the folder to resume."""
    epochs_told = run.history()["valid"].count()
    stages_told = {""}

    def on_status(status: Status) -> None:
        nonlocal epochs_told
        progress(status.step, status.steps)
        # Before the first step the bar stands still, and fitting the glyph layers takes minutes.
        is_preparing = status.state == "running" and not status.step and not run.is_corpus
        if is_preparing and status.message not in stages_told:
            stages_told.add(status.message)
            report(status.message)
        if run.is_corpus or not status.steps:
            return
        if status.step * run.config.epochs // status.steps > epochs_told:
            epochs_told += 1
            last = run.history().iloc[-1]
            report(f"Epoch {epochs_told}: loss {last['loss']:.4f}, validation {last['valid']:.4f}")

    status = train_run(run, on_status)
    if status.state != "finished":
        raise KeyboardInterrupt(str(run.folder))
    return status

"""Background training. The queue is a folder of tickets, and one detached worker empties it."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import filelock

from sentrep_core.errors import InputError, disk_problem
from sentrep_core.files import remove, write_whole
from sentrep_core.messages import msg, term
from sentrep_core.paths import home
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import new_entry
from sentrep_core.runs.work import train_run

_WORKER_LOCK = "worker.lock"
_WORKER = "from sentrep_core.runs.queue import work; work()"
_started: dict[Path, "subprocess.Popen[bytes]"] = {}


def _start_worker() -> "subprocess.Popen[bytes]":
    """A process that outlives the server. What it prints goes to background.log."""
    package_parent = str(Path(__file__).resolve().parents[2])
    search = os.pathsep.join(filter(None, [package_parent, os.environ.get("PYTHONPATH")]))
    # For Windows, which has neither sessions nor nice. DETACHED_PROCESS would not do: a virtual
    # environment's launcher starts a second process, which would then open a console of its own.
    names = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP", "BELOW_NORMAL_PRIORITY_CLASS")
    flags = sum(getattr(subprocess, name, 0) for name in names)
    home().mkdir(parents=True, exist_ok=True)
    with (home() / "background.log").open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
            cwd=Path.home(),  # Windows cannot delete a folder that a process is in.
            env=os.environ | {"SENTREP_HOME": str(home()), "PYTHONPATH": search, "PYTHONUTF8": "1"},
        )
    threading.Thread(target=process.wait, daemon=True).start()  # Or it would stay as a zombie.
    return process


def _tickets() -> list[tuple[Path, Run]]:
    tickets = []
    for ticket in sorted((home() / "queue").glob("[!.]*")):
        with suppress(OSError, UnicodeDecodeError):  # The worker may have just taken it.
            tickets.append((ticket, Run(Path(ticket.read_text(encoding="utf-8")))))
    return tickets


def queued_folders() -> list[Path]:
    return [run.folder for _, run in _tickets()]


def ensure_worker() -> None:
    """Start one if there is work, unless one holds the lock or is about to take it."""
    lock = home() / _WORKER_LOCK
    is_starting = lock in _started and _started[lock].returncode is None
    if is_starting or not _tickets():
        return
    with suppress(filelock.Timeout):
        with filelock.FileLock(lock, timeout=0):
            pass
        _started[lock] = _start_worker()


def enqueue(run: Run) -> None:
    """Queue a new run, or one to resume."""
    run.confirm()
    status = run.status()
    if status.state in ("running", "finished") or run.folder in queued_folders():
        raise InputError(
            msg("The run {name} is already {state}.", name=run.name, state=term(status.state))
        )
    status.state = "queued"
    status.message = ""
    ticket = new_entry("queue")
    try:
        remove(run.path("stop"))
        ticket.parent.mkdir(parents=True, exist_ok=True)
        run.write_status(status)
        write_whole(ticket, str(run.folder))
        ensure_worker()
    except OSError as error:
        raise InputError(disk_problem(error, run.folder)) from None


def request_stop(run: Run) -> None:
    """A running job saves its state after the step that it is in. A queued one leaves the queue."""
    run.confirm()
    state = run.status().state
    if state not in ("queued", "running"):
        raise InputError(
            msg(
                "The run {name} is not training: it is {state}.",
                name=run.name,
                state=term(state),
            )
        )
    run.path("stop").touch()
    with suppress(filelock.Timeout), run.lock(timeout=0):
        status = run.status()
        if status.state == "queued":
            status.state = "stopped"
            status.message = msg("Taken off the queue.")
            run.write_status(status)
            for ticket, queued in _tickets():
                if queued.folder == run.folder:
                    remove(ticket)


def _work_on(ticket: Path, run: Run) -> None:
    try:
        if run.status().state == "queued":
            # The ticket goes once the run is marked as running, so a kill loses neither.
            train_run(run, lambda status: remove(ticket))
    except (InputError, OSError) as error:
        print(f"{run.folder}: {error}", file=sys.stderr)
    finally:
        remove(ticket)


def work() -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # Pages come first.
    # Looking again after the lock is free catches a job that came as this worker was leaving.
    while _tickets():
        try:
            with filelock.FileLock(home() / _WORKER_LOCK, timeout=1):
                while waiting := _tickets():
                    _work_on(*waiting[0])
        except filelock.Timeout:
            return

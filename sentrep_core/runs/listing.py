"""The runs on this computer: shipped, the user's own, and folders that the user has linked."""

import json
import os
import shutil
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import filelock

from sentrep_core.errors import InputError
from sentrep_core.files import retry_if_locked, write_json
from sentrep_core.messages import msg, term
from sentrep_core.paths import app_folder, home, is_classroom, shared_folders
from sentrep_core.runs.folder import Run
from sentrep_core.runs.private import forget_worst_errors
from sentrep_core.text.segment import visible

MAX_NAME = 80


@dataclass(frozen=True)
class ListedRun:
    name: str
    run: Run
    origin: Literal["shipped", "yours", "linked"]
    entry: Path
    """What deleting removes: the folder, or only the link to it."""
    problem: str = ""
    state: str = ""
    """When it was listed."""

    @property
    def is_usable(self) -> bool:
        return self.state == "finished"


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _listed(entry: Path, origin: Literal["shipped", "yours", "linked"]) -> ListedRun:
    run = Run(entry)
    try:
        if origin == "linked":
            with run.parsing(msg("its link")):
                link = json.loads(entry.read_bytes())
                run = Run(Path(link["folder"]), str(link["name"]))
        run.check()
    except InputError as error:
        return ListedRun(run.name_if_damaged, run, origin, entry, error.message)
    return ListedRun(run.name, run, origin, entry, state=run.status().state)


def shipped_runs() -> list[Run]:
    return [Run(folder) for folder in _entries(app_folder() / "checkpoints") if folder.is_dir()]


def _is_shown_to_a_class(item: ListedRun) -> bool:
    return item.is_usable and (item.origin == "shipped" or item.run.folder in shared_folders())


def list_runs() -> list[ListedRun]:
    """Shipped first, then the user's, oldest first. One that cannot open says why."""
    entries = [
        *(_listed(run.folder, "shipped") for run in shipped_runs()),
        *(_listed(entry, "yours") for entry in _entries(home() / "runs") if entry.is_dir()),
        *(_listed(entry, "linked") for entry in _entries(home() / "links")),
    ]
    listed: dict[str, ListedRun] = {}
    for item in entries:
        name = item.name
        while name in listed:  # A folder that was copied in by hand.
            name = f"{name} ({item.entry.name})"
        run = item.run if name == item.name else Run(item.run.folder, name)
        listed[name] = replace(item, name=name, run=run)
    if is_classroom():
        return list(filter(_is_shown_to_a_class, listed.values()))
    return list(listed.values())


def find_listed(name: str) -> ListedRun:
    runs = list_runs()
    for item in runs:
        if item.name == name:
            return item
    raise InputError(
        msg(
            "There is no run called {name}. There are: {runs}.",
            name=name,
            runs=", ".join(item.name for item in runs),
        )
    )


def find_run(model: str | os.PathLike[str]) -> Run:
    """By its name, or else by its folder."""
    runs = list_runs()
    run = next((item.run for item in runs if item.name == model), None)
    if run is None:
        folder = Path(os.path.expanduser(model))
        if not os.path.isdir(folder) or not os.fspath(model):
            names = ", ".join(item.name for item in runs if item.is_usable)
            raise InputError(
                msg(
                    "{model} is neither a model's name nor a folder. The models: {names}.",
                    model=model,
                    names=names,
                )
            )
        if not os.path.lexists(folder / "config.json") and not Run(folder).is_bare:
            raise InputError(
                msg("{model} is not a run's folder: it has no config.json.", model=model)
            )
        run = Run(folder.resolve())
    run.check()
    return run


def clean_name(name: str) -> str:
    name = " ".join(visible(name).split())
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(c) == "Cc" for c in name):
        raise InputError(
            msg("A run's name needs 1 to {max_name} visible characters.", max_name=MAX_NAME)
        )
    return name


def free_name(wanted: str) -> str:
    taken = {item.name for item in list_runs()}
    name = wanted[:MAX_NAME]
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted[: MAX_NAME - 6]} {number}"
    return name


@contextmanager
def reserving_name(name: str) -> Iterator[None]:
    """Keep a free name free while a run takes it."""
    home().mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(home() / "names.lock"):
        if any(item.name == name for item in list_runs()):
            raise InputError(
                msg("There is already a run called {name}. Choose another name.", name=name)
            )
        yield


def new_entry(kind: Literal["runs", "links", "queue"]) -> Path:
    """A run's name is never part of its path."""
    return home() / kind / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}"


def link_run(folder: str) -> str:
    """List a run that lives elsewhere, and return the name that it has here."""
    run = find_run(Path(folder.strip().strip('"')))
    for item in list_runs():
        if item.run.folder.resolve() == run.folder:
            return item.name
    name = free_name(clean_name(run.name))
    entry = new_entry("links")
    with reserving_name(name):
        entry.parent.mkdir(exist_ok=True)
        write_json(entry, {"name": name, "folder": str(run.folder)})
    return name


def _confirm(item: ListedRun) -> None:
    """It must be just as it was listed, since another tab or a terminal may have changed it."""
    if item.origin == "shipped":
        raise InputError(
            msg("{name} comes with sentrep, so it cannot be renamed or deleted.", name=item.name)
        )
    now = next((other for other in list_runs() if other.entry == item.entry), None)
    if now is None:
        raise InputError(msg("The run {name} is gone, so nothing was done.", name=item.name))
    if now != item:
        raise InputError(
            msg("The run {name} has changed meanwhile, so nothing was done.", name=item.name)
        )


def rename_run(item: ListedRun, new_name: str) -> str:
    _confirm(item)
    new_name = clean_name(new_name)
    with reserving_name(new_name):
        if item.origin == "linked":
            write_json(item.entry, {"name": new_name, "folder": str(item.run.folder)})
        elif item.run.is_bare:
            raise InputError(msg("{name} is named by its folder. Rename that.", name=item.name))
        else:
            item.run.write_record(item.run.record.model_copy(update={"name": new_name}))
    return new_name


def delete_run(item: ListedRun) -> None:
    """A linked run is only taken off the list."""
    _confirm(item)
    if item.origin == "linked" or item.entry.is_symlink():
        item.entry.unlink()
        return
    if item.state in ("running", "queued"):
        raise InputError(
            msg("{name} is still {state}. Stop it first.", name=item.name, state=term(item.state))
        )
    if not item.problem:
        forget_worst_errors(item.run)
    retry_if_locked(lambda: shutil.rmtree(item.entry))

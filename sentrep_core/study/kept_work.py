"""Vetting in progress, kept on disk so that it outlasts a visit and a restart.

Each state of the work is a file that is named by its content and never changes, so that two tabs
cannot overwrite each other. A state that a later one carries on stays for a while, for Back.
"""

import hashlib
import os
import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from sentrep_core.errors import InputError
from sentrep_core.files import remove, write_whole
from sentrep_core.messages import msg
from sentrep_core.paths import home, is_classroom

_CURRENT = ".work"
_CARRIED_ON = ".step"
_UPLOAD = ".upload"
_MOST_KEPT = {_CURRENT: 20, _CARRIED_ON: 30}
_MEGABYTE = 2**20
BYTES_FOR_A_VISITOR = 50 * _MEGABYTE
BYTES_FOR_A_CLASS = 500 * _MEGABYTE
DAYS_IN_A_CLASSROOM = 30
_LEAST_BYTES_A_FILE = 2**15  # So that the limits bound the number of files too.
_WRITING = threading.Lock()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


class Upload(BaseModel):
    id: str
    name: str


class Work(BaseModel):
    values: dict[str, list[str]] = {}
    """The page's controls, as its link has them."""
    uploads: dict[str, Upload] = {}
    """By their part in the design."""
    choices: dict[str, int | str | list[str] | None] = {}
    """How the uploads are read."""

    @property
    def name(self) -> str:
        return _digest(self.model_dump_json())


class Listed(NamedTuple):
    work: Work
    changed: datetime


def _parsed(file: Path) -> Work | None:
    with suppress(OSError, ValidationError):
        return Work.model_validate_json(file.read_bytes())
    return None


def _room_taken(folder: Path, pattern: str) -> int:
    return sum(max(file.stat().st_size, _LEAST_BYTES_A_FILE) for file in folder.glob(pattern))


def _remove_abandoned(classroom: Path) -> None:
    oldest = time.time() - DAYS_IN_A_CLASSROOM * 24 * 3600
    for folder in classroom.glob("*"):
        if folder.is_dir() and folder.stat().st_mtime < oldest:
            for file in folder.iterdir():
                remove(file)
            folder.rmdir()


class KeptWork:
    """One person's. In a classroom that is a visitor's, whose secret only their browser has."""

    def __init__(self, visitor: str = "") -> None:
        if is_classroom():
            self.folder = home() / "vetting" / "classroom" / _digest(visitor)
        else:
            self.folder = home() / "vetting" / "own"

    def _newest_first(self, suffix: str) -> list[Path]:
        return sorted(self.folder.glob(f"*{suffix}"), key=os.path.getmtime, reverse=True)

    def _file_of(self, upload: Upload) -> Path:
        return self.folder / f"{_digest(upload.id)}{_UPLOAD}"

    def content(self, upload: Upload) -> bytes:
        return self._file_of(upload).read_bytes()

    def find(self, name: str) -> Work | None:
        """None unless it is here whole."""
        if not re.fullmatch("[0-9a-f]{20}", name):
            return None
        for suffix in _MOST_KEPT:
            work = _parsed(self.folder / f"{name}{suffix}")
            if work and all(self._file_of(upload).exists() for upload in work.uploads.values()):
                return work
        return None

    def latest(self) -> str:
        """The name of the work in hand, or nothing after a fresh start."""
        with suppress(OSError):
            return (self.folder / "latest").read_text("ascii", "replace")
        return ""

    def put_aside(self) -> None:
        remove(self.folder / "latest")

    def listed(self) -> list[Listed]:
        with _WRITING:
            files = self._newest_first(_CURRENT)
            return [
                Listed(work, datetime.fromtimestamp(file.stat().st_mtime))
                for file in files
                if (work := self.find(file.stem))
            ]

    def _check_room(self, new: Mapping[Path, bytes]) -> None:
        """Nobody's work makes way for another's."""
        _remove_abandoned(self.folder.parent)
        needed = sum(max(len(content), _LEAST_BYTES_A_FILE) for content in new.values())
        if needed + _room_taken(self.folder, "*") > BYTES_FOR_A_VISITOR:
            raise InputError(
                msg(
                    "A classroom keeps {most} MB for each visitor. Delete your earlier work, or "
                    "use smaller files.",
                    most=BYTES_FOR_A_VISITOR // _MEGABYTE,
                )
            )
        if needed + _room_taken(self.folder.parent, "*/*") > BYTES_FOR_A_CLASS:
            raise InputError(msg("The room for this class's work is full."))

    def _remove_unused(self) -> None:
        for suffix, most in _MOST_KEPT.items():
            for file in self._newest_first(suffix)[most:]:
                remove(file)
        works = filter(None, map(_parsed, self._newest_first(_CURRENT)))
        used = {self._file_of(upload) for work in works for upload in work.uploads.values()}
        for file in set(self._newest_first(_UPLOAD)) - used:
            remove(file)

    def keep(self, work: Work, contents: Mapping[str, bytes], carries_on: str = "") -> None:
        """`contents` are its uploads'. It takes the place of `carries_on` among those listed."""
        with _WRITING:
            uploads = {self._file_of(work.uploads[part]): contents[part] for part in work.uploads}
            new = {file: content for file, content in uploads.items() if not file.exists()}
            new[self.folder / f"{work.name}{_CURRENT}"] = work.model_dump_json().encode()
            new[self.folder / "latest"] = work.name.encode()
            if is_classroom():
                self._check_room(new)
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for file, content in new.items():
                write_whole(file, content)
            earlier = self.folder / f"{carries_on}{_CURRENT}"
            if carries_on != work.name and earlier.exists():
                earlier.replace(earlier.with_suffix(_CARRIED_ON))
            self._remove_unused()

    def delete_all_but(self, name: str) -> None:
        with _WRITING:
            for suffix in _MOST_KEPT:
                for file in self._newest_first(suffix):
                    if file.stem != name:
                        remove(file)
            self._remove_unused()

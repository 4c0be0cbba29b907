"""Files that a crash leaves whole, old or new, and cached ones that count as absent if damaged."""

import hashlib
import io
import json
import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import pandas as pd

from sentrep_core.errors import InputError, disk_problem
from sentrep_core.messages import msg, term

T = TypeVar("T")
IS_WINDOWS = os.name == "nt"


def retry_if_locked(action: Callable[[], T]) -> T:
    """Windows refuses to read, replace or delete a file for the moment that another has it open."""
    retries = 20 if IS_WINDOWS else 0
    for _ in range(retries):
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


def remove(path: Path) -> None:
    retry_if_locked(lambda: path.unlink(missing_ok=True))


def _beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex[:12]}.partial")


def write_whole(path: Path, content: bytes | str) -> None:
    partial = _beside(path)
    try:
        with partial.open("wb") as file:
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # A private file stays private.
            shutil.copymode(path, partial)
        retry_if_locked(lambda: os.replace(partial, path))
    finally:
        partial.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which cannot be replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_writable(path: Path) -> None:
    """Before the work whose result goes there."""
    try:
        if _is_stream(path):
            return
        if path.exists():
            path.open("r+b").close()  # Fails for a folder, and on Windows if Excel has it open.
        probe = _beside(path.resolve())
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(disk_problem(error, path)) from None


def write_output(path: Path, content: bytes) -> None:
    try:
        if _is_stream(path):
            path.write_bytes(content)
        else:
            write_whole(path.resolve(), content)
    except OSError as error:
        raise InputError(disk_problem(error, path)) from None


def check_new_folder(folder: Path) -> None:
    """Before the work whose result goes there."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            msg(
                "{folder} exists and is not empty. Nothing is overwritten: choose another.",
                folder=folder,
            )
        )
    if folder.exists() and folder.samefile(Path.cwd()):
        raise InputError(
            msg("{folder} is the folder that you are in. Name a new one inside it.", folder=folder)
        )


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Fill a hidden folder, which takes the place of `folder` only when it is whole."""
    check_new_folder(folder)
    draft = _beside(folder)
    try:
        draft.mkdir(parents=True)
        yield draft
        if folder.is_dir():
            folder.rmdir()  # Fails if anything was put there meanwhile.
        retry_if_locked(lambda: draft.rename(folder))
    except OSError as error:
        raise InputError(disk_problem(error, folder)) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    with new_folder(folder.resolve()) as draft:
        for name, content in files.items():
            write_whole(draft / name, content)


def would_replace(output: Path, given: Path) -> bool:
    """Whether writing `output` would replace the file `given`, or a file in that folder."""
    if not output.is_file() or not given.exists():
        return False
    # By identity, since links and letter case give one file several names.
    return any(place.samefile(given) for place in (output, *output.resolve().parents))


def read_input(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        cause = term(error.strerror) if error.strerror else str(error)
        raise InputError(msg("Cannot read {path}: {cause}.", path=path, cause=cause)) from None


def parquet_table(content: bytes) -> pd.DataFrame:
    # A thread of Arrow's that still holds these bytes would abort a command as it exits.
    return pd.read_parquet(io.BytesIO(content), use_threads=False, pre_buffer=False)


def write_json(path: Path, value: object) -> None:
    write_whole(path, json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n")


def read_cached(path: Path) -> bytes | None:
    with suppress(OSError):
        content = path.read_bytes()
        if path.with_suffix(".sha256").read_bytes() == hashlib.sha256(content).digest():
            return content
    return None


def write_cached(path: Path, content: bytes, kept: int) -> None:
    """Only the newest `kept` files of its kind stay."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path.with_suffix(".sha256"), hashlib.sha256(content).digest())
    write_whole(path, content)
    with suppress(OSError):
        newest_first = sorted(
            path.parent.glob(f"*{path.suffix}"), key=os.path.getmtime, reverse=True
        )
        for old in newest_first[kept:]:
            old.unlink()
            old.with_suffix(".sha256").unlink()

"""Files that a crash leaves whole, old or new, and cached ones that count as absent if damaged."""

import hashlib
import json
import os
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sentrep_core.errors import InputError, disk_problem


def write_whole(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode("utf-8") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        for attempts_left in reversed(range(20)):
            try:
                os.replace(partial, path)
                return
            except PermissionError:  # Windows, while a page reads the old file.
                if not attempts_left:
                    raise
                time.sleep(0.05)
    finally:
        partial.unlink(missing_ok=True)


def write_output(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(disk_problem(error, path)) from None


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(disk_problem(error, folder)) from None
    for name, content in files.items():
        write_output(folder / name, content)


def read_input(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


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
        for old in sorted(path.parent.glob(f"*{path.suffix}"), key=lambda p: -p.stat().st_mtime)[
            kept:
        ]:
            old.unlink()
            old.with_suffix(".sha256").unlink()

"""Workbooks and Parquet files, read in a process of their own.

Their libraries build all that a file describes before we can count it. One stray cell, or one
text repeated, makes gigabytes of a few hundred bytes, and a failed allocation ends the process.
So a child does the reading, and is stopped when it takes too much memory or time.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

from sentrep_core.data import unpacker
from sentrep_core.data.formats import OLE, PARQUET
from sentrep_core.data.limits import MB, Limits, too_much_unpacked
from sentrep_core.data.rows import Row
from sentrep_core.errors import InputError
from sentrep_core.messages import msg


class Sheet(NamedTuple):
    name: str
    rows: list[Row]
    error_lines: list[int]
    """Where a cell held an error such as #DIV/0!, and now is empty."""
    all_names: list[str]


def _memory_of(pid: int) -> int:
    """With its own children, since on Windows an environment's python.exe only starts another."""
    import psutil

    with suppress(psutil.Error):
        child = psutil.Process(pid)
        family = [child, *child.children(recursive=True)]
        return sum(process.memory_info().rss for process in family)
    return 0


def _run_unpacker(source: IO[bytes], answers: IO[bytes], sheet: str, limits: Limits) -> bool:
    """Whether it came to its end."""
    most_memory = 350 * MB + 3 * limits.unpacked_bytes
    deadline = time.monotonic() + 20 + limits.unpacked_bytes / MB
    asked = json.dumps({"sheet": sheet, "bytes": limits.unpacked_bytes, "rows": limits.rows})
    command = [sys.executable, "-P", unpacker.__file__, asked]
    with subprocess.Popen(
        command, stdin=source, stdout=answers, stderr=subprocess.DEVNULL
    ) as child:
        try:
            while child.poll() is None:
                if _memory_of(child.pid) > most_memory or time.monotonic() > deadline:
                    return False
                time.sleep(0.01)
            return child.returncode == 0
        finally:
            child.kill()


def _problem(message: dict[str, Any], content: bytes, name: str, limits: Limits) -> InputError:
    if message["problem"] == "size":
        return too_much_unpacked(name, limits.unpacked_bytes)
    if message["problem"] == "rows":
        return limits.too_many_rows(name)
    if message["problem"] == "date":
        line = message["line"]
        return InputError(
            msg(
                "{name}, line {line}: a cell is formatted as a date or a time, but its number is "
                "too large to be one. Format it as a number, or delete it.",
                name=name,
                line=line,
            )
        )
    cause = message["cause"]
    if content.startswith(PARQUET):
        return InputError(
            msg("{name} is not a whole Parquet file ({cause}).", name=name, cause=cause)
        )
    if content.startswith(OLE):
        return InputError(
            msg(
                "{name} is an old Word file, a workbook with a password, or a damaged one "
                "({cause}).",
                name=name,
                cause=cause,
            )
        )
    return InputError(
        msg(
            "{name} is not a whole workbook, or has a stray cell far from its table ({cause}).",
            name=name,
            cause=cause,
        )
    )


def _messages(content: bytes, name: str, sheet: str, limits: Limits) -> Iterator[dict[str, Any]]:
    """A problem is raised in its turn, so a bad sheet does not cost the good ones before it."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as answers:
        source.write(content)
        source.seek(0)
        is_finished = _run_unpacker(source, answers, sheet, limits)
        answers.seek(0)
        for line in answers:
            if not line.endswith(b"\n"):
                break
            message = json.loads(line)
            if "problem" in message:
                raise _problem(message, content, name, limits)
            yield message
    if is_finished:
        return
    if content.startswith(PARQUET):
        raise too_much_unpacked(name, limits.unpacked_bytes)
    raise InputError(
        msg(
            "{name} takes too much memory or time to unpack. The usual cause is a stray cell far "
            "from the table, which Ctrl+End finds. Delete it, or copy the table to a new workbook.",
            name=name,
        )
    )


def sheets(content: bytes, name: str, wanted: str, limits: Limits) -> Iterator[Sheet]:
    """The sheet named, or else each visible one."""
    messages = _messages(content, name, wanted, limits)
    names = next(messages)["names"]
    if wanted and wanted not in names:
        listed = ", ".join(names)
        raise InputError(
            msg(
                "{name} has no sheet {sheet}. It has: {sheets}.",
                name=name,
                sheet=wanted,
                sheets=listed,
            )
        )
    for message in messages:
        rows = list(enumerate(message["rows"], start=1))
        yield Sheet(message["sheet"], rows, message["error_lines"], names)


def parquet_rows(content: bytes, name: str, limits: Limits) -> list[Row]:
    """The columns' names are line 0."""
    [message] = _messages(content, name, "", limits)
    return list(enumerate(message["rows"]))

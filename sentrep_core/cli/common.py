"""What the commands share: options, messages, progress and output."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from sentrep_core.config import Reading, parse_assignments, validated
from sentrep_core.errors import InputError, disk_problem

if TYPE_CHECKING:
    import pandas as pd

    from sentrep_core.data.tables import Table

File = Annotated[Path, typer.Argument(metavar="FILE", help="A table or a list.")]
ModelName = Annotated[str, typer.Option("--model", help="A model's name or a run's folder.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
Out = Annotated[
    Path | None, typer.Option(help="Write a .csv for Excel, or an .xlsx, and print nothing.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
]


def _reading_options(
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=COLUMN", help="Choose a column by heading or number: word=2."),
    ] = None,
    encoding: Annotated[str, typer.Option(help="Such as utf-8, utf-16, gb18030 or big5.")] = "",
    separator: Annotated[str, typer.Option(help="tab, comma, semicolon, bars or none.")] = "",
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row names the columns.")
    ] = None,
    sheet: Annotated[str, typer.Option(help="The sheet of a workbook.")] = "",
    skip_lines: Annotated[int | None, typer.Option(help="Title lines to pass over.")] = None,
) -> Reading:
    given = {"encoding": encoding, "separator": separator, "header": header, "sheet": sheet}
    return validated(
        Reading, given | {"skip_lines": skip_lines, "columns": parse_assignments(column or [])}
    )


def reads_a_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reader's flags, which reach it as its `reading` argument."""
    flags = inspect.signature(_reading_options).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        reading = _reading_options(**{name: arguments.pop(name) for name in flags})
        command(reading=reading, **arguments)

    parameters = [*own, *flags.values()]
    vars(with_flags)["__signature__"] = inspect.Signature(parameters)
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags


def say(message: str) -> None:
    print(message, file=sys.stderr)


def open_table(
    file: Path, reading: Reading, required: Sequence[str], optional: Sequence[str] = ()
) -> tuple["Table", dict[str, str]]:
    from sentrep_core.data.columns import find_columns, with_roles
    from sentrep_core.data.tables import read_table

    table, columns = with_roles(found := read_table(file, reading, required), required, optional)
    is_split = len(table.frame.columns) > len(columns) and not table.reading.header
    if is_split or (not reading.encoding and table.reading.encoding in ("gb18030", "big5")):
        roles = find_columns(found, required, optional)
        taken = "".join(f" {role}: {column}." for role, column in roles.items())
        say(f"Read {file.name} as {table.described}{taken}")
    for note in table.notes:
        say(note)
    return table, columns


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[..., None]]:
    console = Console(stderr=True)
    parts = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)

        def update(done: int, total: int, text: str = description) -> None:
            bar.update(task, completed=done, total=total or None, description=text)

        yield update


def write_file(out: Path, content: bytes) -> None:
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InputError(disk_problem(error, out)) from None


def refuse_overwriting(file: Path | None, out: Path | None) -> None:
    if file and out and file.resolve() == out.resolve():
        raise InputError(f"{out} is the input file. Choose another name for the output.")


def emit(frame: "pd.DataFrame", out: Path | None = None) -> None:
    from sentrep_core.data import export

    if out is None:
        sys.stdout.write(export.csv_text(frame))
        sys.stdout.flush()
    elif out.suffix.lower() == ".xlsx":
        write_file(out, export.xlsx_bytes({"sentrep": frame}))
    else:
        write_file(out, export.csv_bytes(frame))

"""What the commands share: options, messages, progress and output."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import pandas as pd
import typer
from rich.console import Console
from rich.progress import Progress

from sentrep_core.data import csv_text

ModelName = Annotated[str, typer.Option("--model", help="A model's name or a run's folder.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")
]


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)


def emit(frame: pd.DataFrame) -> None:
    sys.stdout.write(csv_text(frame))
    sys.stdout.flush()

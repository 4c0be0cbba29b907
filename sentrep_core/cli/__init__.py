"""The core's commands. Only a command that needs torch loads it."""

import os
import sys
from collections.abc import Callable, Sequence

import typer

from sentrep_core.cli import apply, learn, manage
from sentrep_core.cli.common import say
from sentrep_core.cli.serve import serve
from sentrep_core.errors import InputError, disk_problem


def build_app(*more_commands: Callable[..., None]) -> typer.Typer:
    """One of `more_commands` takes the place of a command with its name."""
    app = typer.Typer(
        help="Train and explain two small Chinese sentence encoders.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.command("app")(serve)
    managing = (manage.lexicon, manage.export, manage.data)
    for command in (*apply.COMMANDS, learn.train, learn.pretrain, *managing, *more_commands):
        app.command()(command)
    app.add_typer(manage.runs, name="runs")
    return app


def run(app: typer.Typer, arguments: Sequence[str]) -> int:
    """The exit status: 2 for bad input, after one line that names the cause."""
    try:
        status = app(list(arguments) or ["--help"], prog_name="sentrep", standalone_mode=False)
    except InputError as error:
        message = error.message
    except typer.TyperException as error:
        message = f"{getattr(error, 'format_message', error.__str__)()} See --help."
    except BrokenPipeError:  # The reader, such as head, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        message = disk_problem(error, error.filename or "the output")
    else:
        return status if isinstance(status, int) else 0
    say(f"sentrep: {' '.join(message.splitlines())}")
    return 2


def main(app: typer.Typer) -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    sys.exit(run(app, sys.argv[1:]))

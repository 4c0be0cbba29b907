"""The `sentrep` command. Only a command that needs torch loads it."""

import os
import sys
from collections.abc import Sequence

import typer

from sentrep_core import api
from sentrep_core.api import InputError
from sentrep_core.cli import apply, learn, manage
from sentrep_core.cli.common import say
from sentrep_core.launch import serve

app = typer.Typer(
    help="Train and explain two small Chinese sentence encoders.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("app")(serve)
_LEARNING = (
    learn.train,
    learn.pretrain,
    learn.teach,
    learn.rebuild,
    learn.reproduce,
    learn.glosses,
)
for command in (*apply.COMMANDS, *_LEARNING, learn.lexicon, manage.export, manage.data):
    app.command()(command)
app.add_typer(manage.runs, name="runs")


def run(arguments: Sequence[str]) -> int:
    """The exit status: 2 for bad input, after one line that names the cause."""
    try:
        status = app(list(arguments) or ["--help"], prog_name="sentrep", standalone_mode=False)
    except InputError as error:
        message = str(error)
    except typer.TyperException as error:
        message = f"{getattr(error, 'format_message', error.__str__)()} See --help."
    except BrokenPipeError:  # The reader, such as head, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        message = api.disk_problem(error, error.filename or "the output")
    else:
        return status if isinstance(status, int) else 0
    say(f"sentrep: {' '.join(message.splitlines())}")
    return 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    sys.exit(run(sys.argv[1:]))

"""Commands for the data sets and the runs."""

import math
import sys
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from sentrep_core import api
from sentrep_core.call import Call
from sentrep_core.cli.common import ModelName, emit, progress_bar, say
from sentrep_core.data import data_set, public_sets
from sentrep_core.errors import InputError
from sentrep_core.files import write_output
from sentrep_core.paths import MIRROR, MIXED_MODEL
from sentrep_core.runs import (
    calibrate,
    comparison,
    comparison_caveats,
    delete_run,
    find_listed,
    find_run,
    link_run,
    list_runs,
    model_card,
    rename_run,
    request_stop,
    run_table,
    store_map,
    word_vector_file,
    worst_errors_of,
)

runs = typer.Typer(help="List, show, compare, rename, link, stop and delete runs.")
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's name or folder.")]


def data(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Sets to download.")
    ] = None,
    mirror: Annotated[
        str, typer.Option(metavar="URL", help=f"In place of GitHub. Default: {MIRROR}.")
    ] = "",
) -> None:
    """List the public data sets and their terms, or download some."""

    chosen = [data_set(name) for name in names or []]
    for source in chosen:
        if not source.is_at_hand:
            say(f"Downloading {source.credit}")
        source.download(mirror)
    rows = []
    for source in chosen or public_sets().values():
        path = source.find(source.files[0])
        rows.append(
            {
                "name": source.name,
                "task": source.task,
                "at_hand": source.is_at_hand,
                "what": source.title,
                "terms": source.terms,
                "citation": source.citation,
                "folder": path.parent if path else "",
            }
        )
    emit(pd.DataFrame(rows))


def lexicon(
    out: Annotated[Path | None, typer.Option(help="Write a .csv for Excel, or an .xlsx.")] = None,
) -> None:
    """Print the whole lexicon of model-labelled and estimated ratings."""
    table = api.whole_lexicon(out=out)
    if not out:
        emit(table)


def export(
    out: Annotated[
        Path, typer.Argument(metavar="FILE", help="Binary if it ends in .bin, or else text.")
    ],
    model: ModelName = MIXED_MODEL,
    part: Annotated[str, typer.Option(help="final, atomic, composed or pretrained.")] = "final",
) -> None:
    """Write a mixed model's word vectors in word2vec format."""

    opened = Call({"out": out, "device": "cpu"}).model(model)
    write_output(out, word_vector_file(opened, part, out.suffix == ".bin"))


@runs.callback(invoke_without_command=True)
def list_all(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        emit(run_table(list_runs()))


@runs.command()
def show(
    name: RunName,
    table: Annotated[str, typer.Option(help="card, history, confusion or errors.")] = "card",
) -> None:
    """Print a run's card, with the command that repeats it, or one of its tables."""

    run = find_run(name)
    if table not in ("card", "history", "confusion", "errors"):
        raise InputError(
            f"There is no table called {table}. Choose card, history, confusion or errors."
        )
    if table == "card":
        print(model_card(run, run.status()), end="")
        return
    if table == "history":
        stored: pd.DataFrame | None = run.history()
    elif table == "errors":
        stored = worst_errors_of(run)
    else:
        stored = run.table("analyses/confusion")
    if stored is None:
        raise InputError(f"The run {run.name} has no {table} table on this computer.")
    emit(stored)


@runs.command()
def compare(names: Annotated[list[str], typer.Argument(metavar="RUN...")]) -> None:
    """Print the scores of several runs, and the settings that differ."""

    chosen = [find_run(name) for name in names]
    for caveat in comparison_caveats(chosen):
        say(caveat)
    emit(comparison(chosen))


@runs.command()
def rename(name: str, new_name: str) -> None:
    """Give a run another name."""

    say(f"{name} is now called {rename_run(find_listed(name), new_name)}.")


@runs.command()
def link(folder: str) -> None:
    """Add a run's folder, such as a colleague's, to the list. It stays where it is."""

    say(f"It is listed as {link_run(folder)}.")


@runs.command("map")
def draw_map(name: RunName) -> None:
    """Store a UMAP of the run's vocabulary in it, so that the Map page opens at once."""

    with progress_bar("UMAP"):
        store_map(api.load(name, "cpu"))


@runs.command("calibrate")
def calibrate_run(
    name: RunName,
    data: Annotated[
        list[str],
        typer.Argument(metavar="NAME_OR_FILE...", help="Rated pairs that it did not train on."),
    ],
) -> None:
    """Fit a mixed run's predicted_rating to files, or to data sets' validation pairs."""

    sentences = calibrate(api.load(name, "cpu"), data).kinds[0]
    say(f"Fitted to {sentences.pairs:,} pairs.")
    if math.isfinite(sentences.error):
        say(f"The usual error on sentences is {sentences.error:.2f}.")


@runs.command()
def stop(name: RunName) -> None:
    """Stop a run that is training or queued. It can be resumed."""

    request_stop(find_run(name))


@runs.command()
def delete(
    name: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Delete a run for good. A linked folder is only taken off the list."""

    item = find_listed(name)
    if not yes and not sys.stdin.isatty():
        raise InputError(f"Deleting {name} cannot be undone. Add --yes to confirm.")
    if yes or input(f"Delete {name}? [y/N] ").lower().startswith("y"):
        delete_run(item)
        say(f"Deleted {name}.")

"""Commands that train."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from sentrep_core import api
from sentrep_core.cli.common import Settings, emit, progress_bar, say
from sentrep_core.config import PretrainConfig, parse_assignments
from sentrep_core.config_help import as_toml, validated
from sentrep_core.errors import InputError
from sentrep_core.families import all_presets, preset_config
from sentrep_core.files import read_input
from sentrep_core.progress import Progress
from sentrep_core.runs import shell_command


@contextmanager
def _resumable(command: str) -> Iterator[Progress]:
    try:
        with progress_bar("Training") as progress:
            yield progress
    except KeyboardInterrupt as stop:
        if stop.args:
            say(f"Stopped. Go on with: sentrep {command} --resume {shell_command([str(stop)])}")
        raise typer.Exit(130) from None


def train(
    preset: Annotated[
        str, typer.Argument(metavar="PRESET", help=f"{', '.join(all_presets())}, or a TOML file.")
    ] = "",
    data: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A data set or a table.")] = "",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder. Default: among your runs.")
    ] = None,
    name: Annotated[str, typer.Option(help="What the run is called.")] = "",
    guide: Annotated[
        str, typer.Option(metavar="FILE", help="Words with transparency ratings, for mixed-guided.")
    ] = "",
    settings: Settings = None,
    resume: Annotated[
        str, typer.Option(metavar="DIR", help="Go on with a run, by folder or name.")
    ] = "",
    show: Annotated[
        bool, typer.Option("--show", help="Print every setting as a TOML file. Trains nothing.")
    ] = False,
) -> None:
    """Train a model, and print its scores."""
    changes = parse_assignments(settings or [])
    if guide:
        changes["guide"] = guide
    if show and preset and not resume:
        if data:
            changes["data"] = data
        print(as_toml(preset_config(preset, changes)), end="")
        return
    if show:
        raise InputError("--show takes a preset or a TOML file, and no --resume.")
    with _resumable("train") as progress:
        scores = api.train(
            preset,
            data or None,
            out=out,
            name=name,
            resume=resume,
            set=changes,
            report=say,
            progress=progress,
        )
    say("The run {name} is finished, in {folder}".format_map(scores.attrs))
    emit(scores)


def pretrain(
    corpus: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH...", help="Texts, treebanks or subtitles, or folders of them."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder. Default: among your runs.")
    ] = None,
    name: Annotated[str, typer.Option(help="What the run is called.")] = "",
    settings: Settings = None,
    credit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The corpus's sources, a line each, for model cards."),
    ] = None,
    resume: Annotated[
        str, typer.Option(metavar="DIR", help="Go on with a run, by folder or name.")
    ] = "",
    show: Annotated[
        bool, typer.Option("--show", help="Print every setting with its bounds. Trains nothing.")
    ] = False,
) -> None:
    """Learn a corpus's word and character vectors, for --model or for --set vectors=DIR."""
    changes = parse_assignments(settings or [])
    config = validated(PretrainConfig, changes)
    if show:
        print(as_toml(config), end="")
        return
    sources = read_input(credit).decode("utf-8-sig", "replace").strip() if credit else ""
    with _resumable("pretrain") as progress:
        counts = api.pretrain(
            corpus or (),
            out=out,
            name=name,
            resume=resume,
            credit=sources,
            report=say,
            progress=progress,
            **changes,
        )
    say(f"Wrote {len(counts):,} vectors to {counts.attrs['folder']}")

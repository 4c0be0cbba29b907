"""Commands that train, and build what is shipped."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

import sentrep_core
from sentrep_core import api
from sentrep_core.api import InputError
from sentrep_core.cli.common import Settings, emit, progress_bar, say


@contextmanager
def _resumable(command: str) -> Iterator[api.Progress]:
    try:
        with progress_bar("Training") as progress:
            yield progress
    except KeyboardInterrupt as stop:
        if stop.args:
            say(f"Stopped. Go on with: sentrep {command} --resume {api.quoted([str(stop)])}")
        raise typer.Exit(130) from None


def train(
    preset: Annotated[
        str, typer.Argument(metavar="PRESET", help=f"{', '.join(api.PRESETS)}, or a TOML file.")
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
    changes = api.parse_assignments(settings or []) | ({"guide": guide} if guide else {})
    if show and preset and not resume:
        print(
            api.as_toml(api.preset_config(preset, changes | ({"data": data} if data else {}))),
            end="",
        )
        return
    if show:
        raise InputError("--show takes a preset or a TOML file, and no --resume.")
    with _resumable("train") as progress:
        scores = sentrep_core.train(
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
    changes = api.parse_assignments(settings or [])
    config = api.validated(api.PretrainConfig, changes)
    if show:
        print(api.as_toml(config), end="")
        return
    sources = api.read_input(credit).decode("utf-8-sig", "replace").strip() if credit else ""
    with _resumable("pretrain") as progress:
        counts = sentrep_core.pretrain(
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


def teach(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Data sets, text files or folders, mixed models."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file, for --set teacher=FILE.")],
    each: Annotated[int, typer.Option(min=1, help="The most texts from one source.")] = 25_000,
    teacher: Annotated[str, typer.Option(help="Default: multilingual MiniLM.")] = "",
) -> None:
    """Store a large encoder's vectors for unlabelled texts. Needs sentence-transformers."""
    from sentrep_core.recipes import teacher as teaching

    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} exists already, or its folder does not. Choose another.")
    api.check_writable(out)
    name = teacher or teaching.TEACHER
    with progress_bar("Encoding") as progress:
        api.write_output(
            out, teaching.teach(sources, each, name, teaching.sentence_encoder(name, progress))
        )


def rebuild(
    name: Annotated[str, typer.Argument(metavar="MODEL", help=f"Such as {api.MIXED_MODEL}.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    corpus: Annotated[
        Path | None, typer.Option(metavar="PATH", help="More text for the teacher.")
    ] = None,
) -> None:
    """Build a shipped model again. Needs sentence-transformers, and fetches its teachers once."""
    from sentrep_core.recipes import shipped

    with progress_bar("Building") as progress:
        shipped.rebuild(name, out, corpus, say, progress)
    say(f"Wrote {name} to {out}")


def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[EXPERIMENT]...", help="None lists them, and all runs every one."),
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Default: as many as the paper ran.")
    ] = None,
    slow_seeds: Annotated[
        int | None, typer.Option(min=1, help="For the slowest cells. Default: --seeds.")
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="English word vectors, for b-table5."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where the cells are kept. Default: SENTREP_HOME/results."
        ),
    ] = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="Print the shipped results as Markdown. Runs nothing.")
    ] = False,
) -> None:
    """Run the papers' experiments, or check the shipped models. Cells already done are kept."""
    from sentrep_core.papers import report
    from sentrep_core.papers.cells import Options
    from sentrep_core.papers.registry import EXPERIMENTS, experiment

    chosen = [experiment(name) for name in (EXPERIMENTS if names == ["all"] else names or [])]
    if stored:
        sections = [report.section(one, one.stored()) + "\n" for one in chosen]
        print("\n".join(sections) or report.manual_page(), end="")
        return
    if not chosen:
        emit(pd.DataFrame([{"experiment": e.name, "what": e.title} for e in EXPERIMENTS.values()]))
        return
    tables = []
    for one in chosen:
        try:
            one.check_data()
        except InputError as error:
            if names != ["all"]:
                raise
            say(f"Passed over {one.name}. {error}")
            continue
        asked = Options(seeds or one.seeds, slow_seeds or seeds or one.seeds, vectors)
        cells = one.run(out or api.home() / "results", asked, say)
        tables.append(one.summarise(cells).assign(experiment=one.name))
        for claim in one.claims(cells):
            say(f"{claim.claim} {claim.verdict}. {claim.evidence}")
    if not tables:
        raise InputError("No experiment has its data. `sentrep data` lists the sets.")
    emit(pd.concat(tables))


def glosses(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="sentrep reads sentrep_core/lexicon/gloss_scores.")
    ],
) -> None:
    """Recompute the shipped gloss scores. Needs sentence-transformers, and fetches a model."""
    from sentrep_core.recipes.gloss_scores import write_gloss_scores
    from sentrep_core.recipes.teacher import sentence_encoder

    api.check_writable(out / "splits.parquet" if out.is_dir() else out)
    with progress_bar("Encoding the glosses") as progress:
        count = write_gloss_scores(out, sentence_encoder(api.GLOSS_ENCODER, progress))
    say(f"Wrote the scores of {count:,} words to {out}")


def lexicon(
    out: Annotated[Path | None, typer.Option(help="Write a .csv for Excel, or an .xlsx.")] = None,
    rebuild: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Build it again from the labels, with Unicode's data in DIR."
        ),
    ] = None,
) -> None:
    """Print the whole lexicon of model-labelled and estimated ratings."""
    if rebuild:
        from sentrep_core.recipes.lexicon import build

        with progress_bar("Building") as progress:
            say(f"Wrote the scores of {build(rebuild, progress):,} words.")
    elif out:
        api.whole_lexicon(out=out)
    else:
        emit(api.whole_lexicon())

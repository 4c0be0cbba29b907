"""Commands that train and evaluate."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sentrep_core import load
from sentrep_core.cli.common import (
    Device,
    ModelName,
    Settings,
    emit,
    progress_bar,
    reads_a_table,
    say,
    write_file,
)
from sentrep_core.config import (
    PRESETS,
    PretrainConfig,
    Reading,
    as_toml,
    parse_assignments,
    preset_config,
    validated,
)
from sentrep_core.errors import InputError
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL

if TYPE_CHECKING:
    from sentrep_core.runs.folder import Run, Status


def _train_with_progress(run: "Run") -> None:
    from sentrep_core.runs.describe import score_table
    from sentrep_core.training import loop

    epochs_told = len(run.history()["valid"].dropna())
    with progress_bar("Starting") as progress:

        def report(status: "Status") -> None:
            nonlocal epochs_told
            progress(status.step, status.steps, status.message)
            if status.steps and status.step * run.config.epochs // status.steps > epochs_told:
                epochs_told, last = epochs_told + 1, run.history().iloc[-1]
                say(f"Epoch {epochs_told}: loss {last['loss']:.4f}, validation {last['valid']:.4f}")

        status = loop.train(run, report)
    if status.state != "finished":
        say(f"Stopped. Go on with: sentrep train --resume {shlex.quote(str(run.folder))}")
        raise typer.Exit(130)
    say(f"The run {run.name} is finished, in {run.folder}")
    emit(score_table(run, status))


def train(
    preset: Annotated[
        str, typer.Argument(metavar="PRESET", help=f"{', '.join(PRESETS)}, or a TOML file.")
    ] = "",
    data: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A data set or a table.")] = "",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder. Default: among your runs.")
    ] = None,
    name: Annotated[str, typer.Option(help="What the run is called.")] = "",
    settings: Settings = None,
    resume: Annotated[
        str, typer.Option(metavar="DIR", help="Go on with a run, by folder or name.")
    ] = "",
    show: Annotated[
        bool, typer.Option("--show", help="Print every setting as a TOML file. Trains nothing.")
    ] = False,
) -> None:
    """Train a model, and print its scores."""
    if resume:
        if preset or data or out or name or settings or show:
            raise InputError("A resumed run keeps its settings, so --resume takes nothing else.")
        from sentrep_core.runs.listing import find_run

        _train_with_progress(find_run(resume))
        return
    if not preset:
        raise InputError(f"Name a preset ({', '.join(PRESETS)}) or a TOML file, or give --resume.")
    config = preset_config(
        preset, parse_assignments(settings or []) | ({"data": data} if data else {})
    )

    if show:
        print(as_toml(config), end="")
        return
    from sentrep_core.data.datasets import load_examples
    from sentrep_core.training.start import create_run

    run = create_run(
        config, load_examples(config), preset if preset in PRESETS else config.model, name, out
    )
    for note in run.record.notes:
        say(note)
    say("Rows: " + ", ".join(f"{count:,} {split}" for split, count in run.record.rows.items()))
    _train_with_progress(run)


def pretrain(
    corpus: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="UTF-8 text files, compressed or not, or folders of them."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, for --set vectors=DIR.")],
    settings: Settings = None,
    credit: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The corpus's sources, a line each, for model cards."),
    ] = None,
) -> None:
    """Learn word and character vectors together, with skip-gram."""
    config = validated(PretrainConfig, parse_assignments(settings or []))

    from sentrep_core.training.pretrain import pretrain as learn_vectors

    size = learn_vectors(corpus, out, config, credit, say)
    say(f"Wrote {size:,} vectors to {out}")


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
    from sentrep_core.training import teacher as lessons

    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} exists already, or its folder does not. Choose another.")
    name = teacher or lessons.TEACHER
    with progress_bar("Encoding") as progress:
        write_file(
            out, lessons.teach(sources, each, name, lessons.sentence_encoder(name, progress))
        )


@reads_a_table
def evaluate(
    data: Annotated[
        str,
        typer.Argument(
            metavar="NAME_OR_FILE", help="A data set, or a table with ratings or labels."
        ),
    ],
    reading: Reading,
    split: Annotated[str, typer.Option(help="Of a data set: train, valid or test.")] = "test",
    model: ModelName = "",
    remove_spaces: Annotated[
        bool, typer.Option("--remove-spaces", help="Undo the data's own segmentation.")
    ] = False,
    script: Annotated[
        str, typer.Option(help="Convert first: simplified, taiwan or hong-kong.")
    ] = "as-typed",
    device: Device = "auto",
) -> None:
    """Score a model on rated pairs, paraphrases or labelled texts."""
    import pandas as pd

    from sentrep_core.analysis.evaluation import evaluate as score
    from sentrep_core.config import TrainConfig
    from sentrep_core.data.datasets import all_texts, evaluation_rows

    asked = {"model": "", "data": data, "remove_spaces": remove_spaces, "script": script}
    rows, notes = evaluation_rows(validated(TrainConfig, asked | reading.model_dump()), split)
    model = model or (GLYPH_MODEL if "text" in rows else MIXED_MODEL)
    network = load(model, device).network
    found = score(network, rows, model)
    for note in notes + network.encoder.cut_note(all_texts(rows)):
        say(note)
    emit(pd.DataFrame([{"model": model, "data": data} | found]))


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
    import pandas as pd

    from sentrep_core.experiments import report
    from sentrep_core.experiments.cells import Asked
    from sentrep_core.experiments.registry import EXPERIMENTS, experiment
    from sentrep_core.paths import home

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
        asked = Asked(seeds or one.seeds, slow_seeds or seeds or one.seeds, vectors)
        cells = one.run(out or home() / "results", asked, say)
        tables.append(one.summarise(cells).assign(experiment=one.name))
        for claim in one.claims(cells):
            say(f"{claim.claim} {claim.verdict}. {claim.evidence}")
    if not tables:
        raise InputError("No experiment has its data. `sentrep data` lists the sets.")
    emit(pd.concat(tables))


def glosses(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="sentrep reads sentrep_core/analysis/gloss_scores.")
    ],
) -> None:
    """Recompute the shipped gloss scores. Needs sentence-transformers, and fetches a model."""
    from sentrep_core.analysis.glosses import ENCODER
    from sentrep_core.training.gloss_scores import write_gloss_scores
    from sentrep_core.training.teacher import sentence_encoder

    with progress_bar("Encoding the glosses") as progress:
        count = write_gloss_scores(out, sentence_encoder(ENCODER, progress))
    say(f"Wrote the scores of {count:,} words to {out}")

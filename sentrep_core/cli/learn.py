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
)
from sentrep_core.config import (
    PRESETS,
    PretrainConfig,
    Reading,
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
) -> None:
    """Train a model, and print its scores."""
    if resume:
        if preset or data or out or name or settings:
            raise InputError("A resumed run keeps its settings, so --resume takes nothing else.")
        from sentrep_core.runs.listing import find_run

        _train_with_progress(find_run(resume))
        return
    if not preset:
        raise InputError(f"Name a preset ({', '.join(PRESETS)}) or a TOML file, or give --resume.")
    config = preset_config(
        preset, parse_assignments(settings or []) | ({"data": data} if data else {})
    )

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
    from sentrep_core.data.datasets import evaluation_rows

    asked = {"model": "", "data": data, "remove_spaces": remove_spaces, "script": script}
    rows, notes = evaluation_rows(validated(TrainConfig, asked | reading.model_dump()), split)
    model = model or (GLYPH_MODEL if "label" in rows else MIXED_MODEL)
    found = score(load(model, device).network, rows, model)
    for note in notes:
        say(note)
    emit(pd.DataFrame([{"model": model, "data": data} | found]))


def reproduce(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[EXPERIMENT]...", help="None lists them.")
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, help="Default: as many as the paper ran.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Where the cells are kept. Default: SENTREP_HOME/results."
        ),
    ] = None,
) -> None:
    """Rerun the experiments whose results the app shows. Cells already done are kept."""
    import pandas as pd

    from sentrep_core.experiments.registry import EXPERIMENTS, experiment
    from sentrep_core.paths import home

    if not names:
        emit(pd.DataFrame([{"experiment": e.name, "what": e.title} for e in EXPERIMENTS.values()]))
    for chosen in [experiment(name) for name in names or []]:
        emit(chosen.summarise(chosen.run(out or home() / "results", seeds, say)))


def glosses(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="sentrep reads sentrep_core/analysis/gloss_scores.")
    ],
) -> None:
    """Recompute the shipped gloss scores. Needs sentence-transformers, and fetches a model."""
    from sentrep_core.training.gloss_scores import sentence_encoder, write_gloss_scores

    with progress_bar("Encoding the glosses") as progress:
        count = write_gloss_scores(out, sentence_encoder(progress))
    say(f"Wrote the scores of {count:,} words to {out}")

"""The whole `sentrep` command: the core's, and those for the papers and the shipped models."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from sentrep_core import cli
from sentrep_core.cli import manage
from sentrep_core.cli.common import emit, progress_bar, say
from sentrep_core.errors import InputError, require_gensim
from sentrep_core.files import check_writable, write_output
from sentrep_core.paths import MIXED_MODEL, home
from sentrep_core.words.glosses import GLOSS_ENCODER

_NEED_GENSIM = ("a-table2", "b-table5")
"""The experiments with a baseline that gensim learns or reads."""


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
    from sentrep_research.recipes import teacher as teaching

    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} exists already, or its folder does not. Choose another.")
    check_writable(out)
    name = teacher or teaching.TEACHER
    with progress_bar("Encoding") as progress:
        encode = teaching.sentence_encoder(name, progress)
        write_output(out, teaching.teach(sources, each, name, encode))


def rebuild(
    name: Annotated[str, typer.Argument(metavar="MODEL", help=f"Such as {MIXED_MODEL}.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")],
    corpus: Annotated[
        Path | None, typer.Option(metavar="PATH", help="More text for the teacher.")
    ] = None,
) -> None:
    """Build a shipped model again. The mixed one needs sentence-transformers for its teachers."""
    from sentrep_research.recipes import shipped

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
    corpus: Annotated[
        Path | None, typer.Option(exists=True, help="The corpus, for all of by-content.")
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
    from sentrep_research.papers import report
    from sentrep_research.papers.cells import Options
    from sentrep_research.papers.registry import EXPERIMENTS
    from sentrep_research.papers.registry import experiment as find_experiment

    wants_all = names == ["all"]
    if wants_all:
        chosen = list(EXPERIMENTS.values())
    else:
        chosen = [find_experiment(name) for name in names or []]
    if stored:
        sections = [report.section(experiment, experiment.stored()) + "\n" for experiment in chosen]
        print("\n".join(sections) or report.manual_page(), end="")
        return
    if not chosen:
        rows = [{"experiment": name, "what": known.title} for name, known in EXPERIMENTS.items()]
        emit(pd.DataFrame(rows))
        return
    tables = []
    for experiment in chosen:
        try:
            if experiment.name in _NEED_GENSIM:
                require_gensim()
            experiment.check_data()
        except InputError as error:
            if not wants_all:
                raise
            say(f"Passed over {experiment.name}. {error}")
            continue
        seed_count = seeds or experiment.seeds
        options = Options(seed_count, slow_seeds or seed_count, vectors, corpus)
        cells = experiment.run(out or home() / "results", options, say)
        tables.append(experiment.summarise(cells).assign(experiment=experiment.name))
        for claim in experiment.claims(cells):
            say(f"{claim.claim} {claim.verdict}. {claim.evidence}")
    if not tables:
        raise InputError("No experiment has its data. `sentrep data` lists the sets.")
    emit(pd.concat(tables))


def glosses(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="sentrep reads sentrep_core/words/gloss_scores.")
    ],
) -> None:
    """Recompute the shipped gloss scores. Needs sentence-transformers, and fetches a model."""
    from sentrep_research.recipes.gloss_scores import write_gloss_scores
    from sentrep_research.recipes.teacher import sentence_encoder

    check_writable(out / "splits.parquet" if out.is_dir() else out)
    with progress_bar("Encoding the glosses") as progress:
        count = write_gloss_scores(out, sentence_encoder(GLOSS_ENCODER, progress))
    say(f"Wrote the scores of {count:,} words to {out}")


def lexicon(
    out: Annotated[Path | None, typer.Option(help="Write a .csv for Excel, or an .xlsx.")] = None,
    rebuild: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Build all of it again, with Unicode's data in DIR."),
    ] = None,
    relabel: Annotated[
        bool, typer.Option("--relabel", help="Build it from the labels and the stored estimates.")
    ] = False,
) -> None:
    """Print the whole lexicon of model-labelled and estimated ratings."""
    if not rebuild and not relabel:
        manage.lexicon(out)
        return
    from sentrep_research.recipes.estimates import write_estimates
    from sentrep_research.recipes.lexicon import build, write_characters

    with progress_bar("Building") as progress:
        if rebuild:
            write_characters(rebuild)
            write_estimates(progress)
        say(f"Wrote the scores of {build(progress):,} words.")


app = cli.build_app(teach, rebuild, reproduce, glosses, lexicon)


def main() -> None:
    cli.main(app)

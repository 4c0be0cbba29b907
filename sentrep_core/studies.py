"""The public functions of a study: its stimuli, its regression, and two corpora side by side."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import pandas as pd

from sentrep_core.analysis import corpora
from sentrep_core.analysis.predictions import Progress
from sentrep_core.call import Call, Options
from sentrep_core.config import Reading, validated
from sentrep_core.data.columns import column_named
from sentrep_core.data.sources import Input, Source, open_input
from sentrep_core.errors import InputError
from sentrep_core.files import (
    check_new_folder,
    check_writable,
    read_input,
    write_folder,
    write_output,
)
from sentrep_core.functions import words
from sentrep_core.lexicon.codebook import methods_paragraph
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.runs.model import Model, ModelLike
from sentrep_core.runs.words import measures_of
from sentrep_core.study import materials, saved_design
from sentrep_core.study.design import USUAL_CUTS, USUAL_FLAGS, Design, Layout
from sentrep_core.study.pool import Pool
from sentrep_core.study.stimuli import Stimuli, build_stimuli

PathLike = str | os.PathLike[str]


def _listed(items: str | Sequence[str] | None) -> list[str]:
    return [items] if isinstance(items, str) else list(items or ())


def _chosen_rows(given: Input, where: Mapping[str, str] | None) -> Input:
    for column, value in (where or {}).items():
        given = given.where(column_named(given.table, column), [str(value)])
    return given


def stimulus_pool(
    model: Model, candidates: Input | None, norms: Input | None, progress: Progress
) -> Pool:
    if candidates:
        measured = words(candidates.cells("word"), model=model, progress=progress)
    else:
        measured = measures_of(model).whole_vocabulary(progress)
    origin = candidates.table.name if candidates else f"the vocabulary of {model.run.name}"
    origin += f", with norms from {norms.table.name}" if norms else ""
    return Pool.joining(measured, filter(None, (candidates, norms)), origin, model.run.name)


def saved_pool(model: Model, saved: saved_design.Saved, progress: Progress) -> Pool:
    """Without the design's own files, its columns are known only for the words that it saved."""
    if saved.origin == f"the vocabulary of {model.run.name}" and saved.words.shape[1] == 1:
        return stimulus_pool(model, None, None, progress)
    pool = stimulus_pool(model, open_input(saved.words, ["word"]), None, progress)
    note = f"This design was drawn from {saved.origin}. To change its words, give those files too."
    if saved.model != model.run.name:
        note += f" Choose its model, {saved.model}, or the frequencies are not those it matched on."
    return replace(pool, notes=[note], origin=saved.origin, size=saved.size, model=saved.model)


def draw_stimuli(model: Model, pool: Pool, design: Design) -> Stimuli:
    return build_stimuli(pool, design, lambda forms: words(forms, model=model))


def _check_export(folder: Path, other_outputs: Sequence[PathLike | None]) -> None:
    check_new_folder(folder)
    check_writable(folder / "design.json" if folder.exists() else folder)
    for output in filter(None, other_outputs):
        if Path(output).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{output} is where the export goes. Choose another place for it.")


def stimuli(
    candidates: Source | None = None,
    *,
    sets: int = 40,
    seed: int = 0,
    design: Layout = "two-way",
    cuts: tuple[int, int] | None = None,
    factor: Sequence[str] = (),
    match: Mapping[str, float | None] | None = None,
    length: Sequence[int] = (2,),
    pos: Sequence[str] = (),
    flags: Sequence[str] = USUAL_FLAGS,
    exclude: Sequence[str] = (),
    lock: Sequence[str] = (),
    both: bool = True,
    repeat: bool = False,
    where: Mapping[str, str] | None = None,
    norms: Source | None = None,
    structure: Sequence[str] = (),
    source: Sequence[str] = ("rated",),
    fillers: int = 0,
    pseudowords: int = 0,
    lists: int = 0,
    rotate: bool = True,
    table: materials.Shown = "stimuli",
    save: PathLike | None = None,
    load: PathLike | None = None,
    export: PathLike | None = None,
    model: ModelLike = MIXED_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Words matched item by item across conditions, from the candidates or the vocabulary.

    `match` gives each column's tolerance, or None for the usual one. docs/study.md has the rest.
    """
    call = Call(options)
    if save:
        call.will_write(Path(save))
    if export:
        _check_export(Path(export), [save, call.out])
    call.protect(load)
    model = call.model(model)
    if cuts and factor:
        raise InputError("With factors, give each its own percentiles, as in transparency:8:70.")
    if where and candidates is None:
        raise InputError("where picks rows of your own candidates, so give some.")
    given = None if candidates is None else _chosen_rows(call.read(candidates, ["word"]), where)
    more = None if norms is None else call.read(norms, ["word"], reading=Reading())
    saved = saved_design.read_design(read_input(Path(load)), Path(load).name) if load else None
    if saved and not given and not more:
        pool = saved_pool(model, saved, call.progress)
    else:
        pool = stimulus_pool(model, given, more, call.progress)
    excluded = exclude.split() if isinstance(exclude, str) else list(exclude)
    asked = {
        "sets": sets,
        "seed": seed,
        "layout": design,
        "factors": _listed(factor),
        "cuts": cuts or USUAL_CUTS.get(design, (1, 2)),
        "lengths": length,
        "tolerances": pool.tolerances(match, _listed(factor)),
        "parts_of_speech": _listed(pos),
        "excluded_flags": _listed(flags),
        "excluded": excluded,
        "locked": _listed(lock),
        "both_kinds": both,
        "repeat_characters": repeat,
        "structures": _listed(structure),
        "sources": _listed(source),
        "fillers": fillers,
        "pseudowords": pseudowords,
        "lists": lists,
        "rotate": rotate,
    }
    if saved:
        call.tell(["The saved design's settings are used. Only exclude and lock add to them."])
        asked = saved.vetted(excluded, _listed(lock)).model_dump()
    built = draw_stimuli(model, pool, validated(Design, asked))
    call.tell(pool.notes + built.warnings)
    of_the_scores = methods_paragraph(model.run.name, model.run.stamp)
    shown = materials.table(built, table, of_the_scores)
    if export:
        write_folder(Path(export), materials.files(built, of_the_scores))
    if save:
        write_output(Path(save), saved_design.design_file(built))
    return call.result(shown)


def compare_corpora(
    first: ModelLike,
    *,
    second: ModelLike = PAPERS_MODEL,
    only: Source | None = None,
    measure: corpora.Measure = "caoss",
    least: int = 20,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Word by word: how much more transparent each is by one corpus's vectors than by another's."""
    call = Call(options)
    asked = None if only is None else call.read(only, ["word"]).cells("word")
    spaces = [measures_of(call.model(model)).space for model in (first, second)]
    return call.result(corpora.compare(spaces, asked, measure, least))

"""The public functions. A list, a DataFrame or a path goes in, and a command's table comes out."""

import os
import shutil
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

import pandas as pd

from sentrep_core.call import Call, Options
from sentrep_core.config import PretrainConfig, Reading, TrainConfig
from sentrep_core.config_help import validated
from sentrep_core.data import datasets, ratings, sources
from sentrep_core.data.columns import column_named
from sentrep_core.data.norms import NORM_SETS, norm_set
from sentrep_core.data.sources import Input, Source
from sentrep_core.errors import InputError
from sentrep_core.explain import ngrams as counting
from sentrep_core.explain.gates import gate_table
from sentrep_core.explain.rating import scored_pairs
from sentrep_core.families.presets import all_presets, preset_config
from sentrep_core.files import (
    read_input,
    write_folder,
    write_output,
)
from sentrep_core.messages import msg
from sentrep_core.models import predictions, scoring
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL, PAPERS_MODEL
from sentrep_core.progress import Progress, no_progress
from sentrep_core.runs.analyses import stored_ngrams
from sentrep_core.runs.corpus import create_corpus
from sentrep_core.runs.create import create_run
from sentrep_core.runs.describe import score_table
from sentrep_core.runs.folder import Run
from sentrep_core.runs.guide import guide_groups
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import Model, ModelLike, open_model
from sentrep_core.runs.vectors import vectors_in
from sentrep_core.runs.work import train_to_the_end
from sentrep_core.study import Filter, Question, fit_responses, materials, saved_design
from sentrep_core.study.design import (
    CONTENT_WORDS,
    USUAL_CUTS,
    USUAL_FLAGS,
    USUAL_LEAST_ZIPF,
    Design,
    Layout,
)
from sentrep_core.study.drawing import draw_stimuli, saved_pool, stimulus_pool
from sentrep_core.study.lists import list_warnings
from sentrep_core.study.scripts import script_of
from sentrep_core.words import corpora
from sentrep_core.words.agreement import agreement_table as correlations
from sentrep_core.words.codebook import CODEBOOK, MEASURES, SIDE_MEASURES, methods_paragraph
from sentrep_core.words.inventory import character_senses_table
from sentrep_core.words.lexicon import look_up, shipped
from sentrep_core.words.table import measure_words

PathLike = str | os.PathLike[str]
RegressionTable = Literal["terms", "tests", "random", "means", "partial", "left-out", "trials"]


def load(model: str | os.PathLike[str], device: str = "auto") -> Model:
    """Open a shipped model or one of your runs by its name, or any run by its folder."""
    opened = open_model(model, device)
    opened.network  # noqa: B018  Now, so that damage shows here and not at the first use.
    return opened


def read_table(path: Source, **options: Unpack[Options]) -> pd.DataFrame:
    """A file's table as every function reads it. Each cell stays text, so 007 stays 007."""
    call = Call(options)
    return call.result(call.read(path, []).given)


def words(
    words: Source, *, model: ModelLike = MIXED_MODEL, **options: Unpack[Options]
) -> pd.DataFrame:
    """The transparency of each word (column word). Write 出租|车 to set its boundary."""
    call = Call(options)
    measures = call.model(model).measures
    given = call.read(words, ["word"])
    measured = measure_words(given.cells("word"), measures, call.progress)
    if given.columns["word"] == "word" or not given.table.reading.header:
        measured = measured.drop(columns="word")  # The input has that column already.
    return call.result(given.beside(measured))


def senses(character: str, **options: Unpack[Options]) -> pd.DataFrame:
    """A character's model-labelled senses, each with its reading, glosses and commonest words."""
    call = Call(options)
    table = character_senses_table(character)
    if table.empty:
        call.tell([msg("No labelled word has {character}.", character=character)])
    return call.result(table)


def whole_lexicon(**options: Unpack[Options]) -> pd.DataFrame:
    """The whole lexicon: every word with a model-labelled or estimated score."""
    call = Call(options)
    scored = shipped().query("basis != ''").sort_values("count", ascending=False, kind="stable")
    rows = look_up(scored.index.tolist(), scored["boundary"].tolist())
    rows = rows.rename(columns={"form": "word"})
    return call.result(rows[[name for name in CODEBOOK if name in rows]])


def similarity(
    pairs: Source,
    *,
    model: ModelLike = MIXED_MODEL,
    as_spaced: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Each pair's cosine and predicted rating, and what they overlook (sentence1, sentence2)."""
    call = Call(options)
    model = call.model(model)
    given = call.read(pairs, datasets.PAIR)
    first = given.cells("sentence1")
    second = given.cells("sentence2")
    scores = scored_pairs(
        model.network, model.rating_regressor(), first, second, as_spaced, call.progress
    )
    return call.result(given.beside(scores))


def classify(
    texts: Source, *, model: ModelLike = GLYPH_MODEL, **options: Unpack[Options]
) -> pd.DataFrame:
    """Each text's likeliest class, and its probability (column text)."""
    call = Call(options)
    network = call.network(model, "classes")
    given = call.read(texts, ["text"])
    classes = predictions.classify_texts(network, given.cells("text"), call.progress)
    return call.result(given.beside(classes))


def ngrams(
    texts: Source | None = None,
    *,
    n: int = 2,
    top: int = 5,
    by: counting.Ranking = "count",
    raw: bool = False,
    model: ModelLike = GLYPH_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Each topic's top n-grams, in these texts or else in the model's training texts."""
    call = Call(options)
    if texts is None and top > counting.STORED_TOP:
        raise InputError(
            msg(
                "A model stores its top {count}. Give a file of texts for more.",
                count=counting.STORED_TOP,
            )
        )
    model = call.model(model)
    model.run.require("detectors")
    if texts is None:
        tables = stored_ngrams(model.run)
    else:
        given = call.read(texts, ["text"], ["label"])
        tables = counting.count_ngrams_in(model.network, given, call.progress, top)
    call.tell(tables.notes)
    return call.result(counting.top_ngrams(tables.by_topic, n, top, by, raw))


def gates(
    texts: Source,
    *,
    model: ModelLike = MIXED_MODEL,
    as_spaced: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A row for each character of each word of the texts: its gate weight, and its word's parts."""
    call = Call(options)
    model = call.model(model)
    model.run.require("both parts")
    cells = call.read(texts, ["text"]).cells("text")
    table = gate_table(model.mixed, cells, as_spaced)
    return call.result(table.assign(guide=guide_groups(model.run, table["form"].tolist())))


def agreement(
    judgements: Source,
    *,
    model: ModelLike = MIXED_MODEL,
    same: bool = True,
    sides: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Each measure's Spearman correlation with people's ratings or times, or with a named set's.

    With `same`, every measure has the same words. `sides` adds the constituents' measures.
    """
    call = Call(options)
    model = call.model(model)
    if isinstance(judgements, str) and judgements in ratings.RATING_SETS:
        call.protect(judgements)
        people = ratings.rating_set(judgements)
    else:
        chosen = [role for role in ("rating", "rater") if role in call.reading.columns]
        given = call.read(judgements, ["word"], chosen)
        layout = ratings.likely_layout(given)
        if len(given.numeric_columns) > 1:
            listed = ", ".join(layout.values)
            call.tell([msg("Took people's values from {columns}.", columns=listed)])
        people = ratings.by_rater(given, layout)
    measured = words(people.index.tolist(), model=model, progress=call.progress)
    values = people.mean(axis=1).tolist()
    measures = [*MEASURES, *SIDE_MEASURES] if sides else list(MEASURES)
    return call.result(correlations(measured, values, measures, same, call.progress))


def evaluate(
    data: Source,
    *,
    split: str = "test",
    model: ModelLike = "",
    remove_spaces: bool = False,
    script: str = "as-typed",
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A model's scores on a data set's split, or on rated pairs, paraphrases or labelled texts."""
    call = Call(options)
    call.protect(data)
    table = None if isinstance(data, str | os.PathLike) else sources.table_of(data, call.reading)
    name = table.name if table else str(data)
    asked = {"model": "", "data": name, "remove_spaces": remove_spaces, "script": script}
    settings = validated(TrainConfig, asked | call.reading.model_dump())
    rows, notes = datasets.evaluation_rows(settings, split, table)
    model = model or (GLYPH_MODEL if "text" in rows else MIXED_MODEL)
    network = call.network(model, "classes" if "text" in rows else "any")
    label = model.run.name if isinstance(model, Model) else str(model)
    scores = scoring.evaluate(network, rows, label)
    call.tell(notes + network.encoder.cut_note(datasets.all_texts(rows)))
    return call.result(pd.DataFrame([{"model": label, "data": name} | scores]))


def _listed(items: str | Sequence[str] | None) -> list[str]:
    return [items] if isinstance(items, str) else list(items or ())


def _chosen_rows(given: Input, where: Mapping[str, str] | None) -> Input:
    for column, value in (where or {}).items():
        given = given.where(column_named(given.table, column), [str(value)])
    return given


def _norms(call: Call, norms: Source | None) -> Input | None:
    if isinstance(norms, str) and norms in NORM_SETS and not os.path.isfile(norms):
        call.protect(norms)
        return norm_set(norms)
    if isinstance(norms, str) and not sources.is_path(norms):
        raise InputError(
            msg(
                "There is no file or set of norms called {name}. The sets are: {sets}.",
                name=norms,
                sets=", ".join(NORM_SETS),
            )
        )
    return None if norms is None else call.read(norms, ["word"], reading=Reading())


def stimuli(
    candidates: Source | None = None,
    *,
    sets: int = 40,
    seed: int = 0,
    design: Layout = "two-way",
    script: Literal["simplified", "taiwan", "hong-kong"] | None = None,
    cuts: tuple[int, int] | None = None,
    factor: Sequence[str] = (),
    match: Mapping[str, float | None] | None = None,
    length: Sequence[int] = (2,),
    pos: Sequence[str] = CONTENT_WORDS,
    min_zipf: float = USUAL_LEAST_ZIPF,
    screen: bool = True,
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
    pseudowords: int | None = None,
    practice: int = 10,
    lists: int = 0,
    rotate: bool = False,
    table: materials.Shown = "stimuli",
    save: PathLike | None = None,
    load: PathLike | None = None,
    export: PathLike | None = None,
    model: ModelLike = MIXED_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Words matched item by item across conditions, from the candidates or the vocabulary.

    `match` gives each column's tolerance, or None for the usual one. docs/stimuli.md has the rest.
    """
    call = Call(options)
    if save:
        call.will_write(Path(save))
    if export:
        call.will_export(Path(export))
    call.protect(load)
    model = call.model(model)
    if cuts and (factor or design == "priming"):
        raise InputError(
            msg("With factors, give each its own percentiles, as in transparency:2:60.")
        )
    if where and candidates is None:
        raise InputError(msg("where picks rows of your own candidates, so give some."))
    given = None if candidates is None else _chosen_rows(call.read(candidates, ["word"]), where)
    more = _norms(call, norms)
    saved = saved_design.read_design(read_input(Path(load)), Path(load).name) if load else None
    if saved and not given and not more:
        pool = saved_pool(model.measures, saved, call.progress)
    else:
        pool = stimulus_pool(model.measures, given, more, call.progress)
    excluded = exclude.split() if isinstance(exclude, str) else list(exclude)
    asked = {
        "sets": sets,
        "seed": seed,
        "layout": design,
        "factors": _listed(factor),
        "cuts": cuts or USUAL_CUTS.get(design, (1, 2)),
        "lengths": length,
        "script": script or script_of(given.cells("word") if given else []),
        "tolerances": pool.tolerances(match, _listed(factor), design),
        "drop_opposed": match is None,
        "parts_of_speech": list(filter(None, _listed(pos))),
        "least_zipf": min_zipf,
        "screened": screen,
        "excluded_flags": _listed(flags),
        "excluded": excluded,
        "locked": _listed(lock),
        "both_kinds": both,
        "repeat_characters": repeat,
        "structures": _listed(structure),
        "sources": _listed(source),
        "fillers": fillers,
        "pseudowords": pseudowords,
        "practice": practice,
        "lists": lists,
        "rotate": rotate,
    }
    if saved:
        call.tell([msg("The saved design's settings are used. Only exclude and lock add to them.")])
        asked = saved.vetted(excluded, _listed(lock)).model_dump()
    built = draw_stimuli(model.measures, pool, validated(Design, asked))
    call.tell(pool.notes + built.warnings + built.notes)
    if given:
        call.tell(built.filtered)
    if export or table == "lists":
        call.tell(list_warnings(built))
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
    spaces = [call.model(model).measures.space for model in (first, second)]
    return call.result(corpora.compare_spaces(spaces, asked, measure, least))


def _filters(where: Mapping[str, str] | Sequence[str] | None) -> list[Filter]:
    if isinstance(where, Mapping):
        return [Filter(column, "=", [str(value)]) for column, value in where.items()]
    return [Filter.parse(text) for text in _listed(where)]


def regress(
    responses: Source,
    *,
    outcome: str,
    control: Sequence[str] = (),
    measure: Sequence[str] = ("transparency",),
    interaction: str = "",
    baseline: Mapping[str, str] | None = None,
    log: Sequence[str] = (),
    inverse: bool = False,
    random: Sequence[str] | None = None,
    slopes: bool = True,
    where: Mapping[str, str] | Sequence[str] | None = None,
    keep: Sequence[str] = (),
    accuracy: str = "",
    trim: tuple[float, float] | None = None,
    trim_sd: float | None = None,
    table: RegressionTable = "terms",
    export: str | os.PathLike[str] | None = None,
    model: ModelLike = MIXED_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Regress times or accuracy on measures or conditions (column word, and perhaps subject)."""
    call = Call(options)
    if table not in get_args(RegressionTable):
        choices = ", ".join(get_args(RegressionTable))
        raise InputError(
            msg(
                "There is no table called {table}. Choose one of {choices}.",
                table=table,
                choices=choices,
            )
        )
    if export:
        call.will_export(Path(export))
    asked = Question(
        outcome=outcome,
        measures=_listed(measure),
        controls=_listed(control),
        interaction=interaction,
        baselines={name: str(level) for name, level in (baseline or {}).items()},
        logged=_listed(log),
        inverse=inverse,
        random=_listed(random) or None,
        slopes=slopes,
        filters=_filters(where),
        keep=_listed(keep),
        accuracy=accuracy,
        bounds=trim,
        trim_sd=trim_sd,
    )
    model = call.model(model)
    given = call.read(responses, ["word"], ["subject"])
    places, distinct = pd.Series(given.cells("word")).factorize()
    measured = words(distinct.tolist(), model=model).iloc[places]
    found = fit_responses(given, measured, asked, call.progress)
    call.tell([found.paragraph, *found.warnings])
    if export:
        write_folder(Path(export), found.files())
    return call.result(getattr(found, table.replace("-", "_")))


def train(
    preset: str = "",
    data: Source | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    name: str = "",
    resume: str | os.PathLike[str] = "",
    guide: Source | None = None,
    set: Mapping[str, Any] | None = None,
    report: Callable[[str], None] = lambda message: None,
    progress: Progress = no_progress,
    **settings: Any,
) -> pd.DataFrame:
    """Train a preset, or go on with a run, and return its scores, a row a held-out split.

    `data` may also name a data set. Settings go in as keywords, such as epochs=3, or in `set`.
    `guide` is a table of words with transparency ratings, for the preset mixed-guided.
    The result's attrs have the run's `name` and `folder`, either of which `load` takes.
    """
    settings |= set or {}
    if resume and (preset or data is not None or out or name or settings or guide is not None):
        raise InputError(msg("A resumed run keeps its settings, so --resume takes nothing else."))
    if resume:
        run = find_run(resume)
    elif not preset:
        names = ", ".join(all_presets())
        raise InputError(
            msg("Name a preset ({presets}) or a TOML file, or give --resume.", presets=names)
        )
    else:
        run = _new_run(os.fspath(preset), settings, data, guide, name, Path(out) if out else None)
        rows = ", ".join(f"{count:,} {split}" for split, count in run.record.rows.items())
        for note in [*run.record.notes, f"Rows: {rows}"]:
            report(note)
    scores = score_table(run, train_to_the_end(run, report, progress))
    scores.attrs = {"name": run.name, "folder": str(run.folder)}
    return scores


def _new_run(
    preset: str,
    settings: dict[str, Any],
    data: Source | None,
    guide: Source | None,
    name: str,
    out: Path | None,
) -> Run:
    """`data` and `guide` are names or paths, which become settings, or else tables in memory."""
    table = None
    if isinstance(data, str | os.PathLike):
        settings["data"] = str(data)
    elif data is not None:
        table = sources.table_of(data)
        settings["data"] = table.name
    guide_table = None
    if isinstance(guide, str | os.PathLike):
        settings["guide"] = str(guide)
    elif guide is not None:
        guide_table = sources.open_input(guide, ["word"])
        settings["guide"] = guide_table.table.name
    config = preset_config(preset, settings)
    examples = replace(datasets.load_examples(config, table), guide=guide_table)
    if preset not in all_presets():
        preset = config.model
    return create_run(config, examples, preset, name, out)


def pretrain(
    corpus: PathLike | Sequence[PathLike] = (),
    *,
    out: PathLike | None = None,
    name: str = "",
    resume: PathLike = "",
    credit: str = "",
    progress: Progress = no_progress,
    report: Callable[[str], None] = warnings.warn,
    **settings: Any,
) -> pd.DataFrame:
    """Learn word and character vectors from text files or folders, and return each word's count.

    The result's attrs have the run's `name` and `folder`, either of which serves as a `model`.
    `report` takes the notes that the command prints, such as which files were skipped.
    """
    paths = [Path(corpus)] if isinstance(corpus, str | os.PathLike) else list(map(Path, corpus))
    if resume and (paths or out or name or settings):
        raise InputError(msg("A resumed run keeps its settings, so --resume takes nothing else."))
    if resume:
        run = find_run(resume)
        if not run.is_corpus:
            raise InputError(
                msg("{name} is no corpus. Resume it with sentrep train.", name=run.name)
            )
    else:
        config = validated(PretrainConfig, settings)
        run = create_corpus(paths, config, name, Path(out) if out else None, credit)
    for note in run.record.notes:
        report(note)
    try:
        train_to_the_end(run, report, progress)
    except InputError as error:
        if not resume and isinstance(error.__cause__, InputError):  # Nothing is there to keep.
            shutil.rmtree(run.folder)
        raise
    vocabulary = vectors_in(run).vocabulary
    counts = pd.DataFrame({"word": vocabulary.words, "count": vocabulary.counts})
    counts.attrs = {"name": run.name, "folder": str(run.folder)}
    return counts

"""The public functions. A list, a DataFrame or a path goes in, and a command's table comes out."""

import os
from typing import Unpack

import pandas as pd

from sentrep_core import config
from sentrep_core.analysis import evaluation, predictions
from sentrep_core.analysis import ngrams as counting
from sentrep_core.analysis.agreement import agreement as correlations
from sentrep_core.analysis.gates import gate_table
from sentrep_core.analysis.rating import scored_pairs
from sentrep_core.analysis.words import measure_words
from sentrep_core.call import Call, Options
from sentrep_core.data import datasets, ratings, sources
from sentrep_core.data.sources import Input, Source
from sentrep_core.errors import InputError
from sentrep_core.lexicon.codebook import CODEBOOK, MEASURES, SIDE_MEASURES
from sentrep_core.lexicon.table import look_up, shipped
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.runs.guide import guide_groups
from sentrep_core.runs.listing import find_run
from sentrep_core.runs.model import Model, ModelLike, as_model, network_of
from sentrep_core.runs.scale import scale_of
from sentrep_core.runs.words import measures_of


def load(model: str | os.PathLike[str], device: str = "auto") -> Model:
    """Open a shipped model or one of your runs by its name, or any run by its folder."""
    network_of(opened := Model(find_run(model), device))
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
    measures, given = measures_of(as_model(model, call.device)), call.read(words, ["word"])
    measured = measure_words(given.cells("word"), measures, call.progress)
    is_named = given.columns["word"] == "word" or not given.table.reading.header
    return call.result(given.beside(measured.drop(columns=["word"] * is_named)))


def whole_lexicon(**options: Unpack[Options]) -> pd.DataFrame:
    """The whole lexicon: every word with a model-labelled or estimated score."""
    call = Call(options)
    scored = shipped().query("basis != ''").sort_values("count", ascending=False, kind="stable")
    rows = look_up(scored.index.tolist(), scored["boundary"].tolist()).rename(
        columns={"form": "word"}
    )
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
    model, given = as_model(model, call.device), call.read(pairs, datasets.PAIR)
    first, second = map(given.cells, datasets.PAIR)
    scores = scored_pairs(
        network_of(model), scale_of(model), first, second, as_spaced, call.progress
    )
    return call.result(given.beside(scores))


def classify(
    texts: Source, *, model: ModelLike = GLYPH_MODEL, **options: Unpack[Options]
) -> pd.DataFrame:
    """Each text's likeliest class, and its probability (column text)."""
    call = Call(options)
    network, given = call.network(model, "classes"), call.read(texts, ["text"])
    classes = predictions.classify(network, given.cells("text"), call.progress)
    return call.result(given.beside(classes))


def ngrams(
    texts: Source | None = None,
    *,
    n: int = 2,
    top: int = 5,
    by: counting.Ranking = "count",
    model: ModelLike = GLYPH_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Each topic's top n-grams, in these texts or else in the model's training texts."""
    call = Call(options)
    if texts is None and top > counting.STORED_TOP:
        raise InputError(
            f"A model stores its top {counting.STORED_TOP}. Give a file of texts for more."
        )
    (model := as_model(model, call.device)).run.require("detectors")
    given = None if texts is None else call.read(texts, ["text"], ["label"])
    tables = ngram_tables(model, given, call.progress, top)
    call.tell(tables.notes)
    return call.result(counting.top_ngrams(tables.by_topic, n, top, by))


def gates(
    texts: Source,
    *,
    model: ModelLike = MIXED_MODEL,
    as_spaced: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """A row for each character of each word of the texts: its gate weight, and its word's parts."""
    call = Call(options)
    model, cells = as_model(model, call.device), call.read(texts, ["text"]).cells("text")
    table = gate_table(network_of(model, "both parts").mixed, cells, as_spaced)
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
    if isinstance(judgements, str) and judgements in ratings.RATING_SETS:
        people = ratings.rating_set(judgements)
    else:
        chosen = [role for role in ("rating", "rater") if role in call.reading.columns]
        given = call.read(judgements, ["word"], chosen)
        layout = ratings.likely_layout(given)
        if len(given.numeric_columns) > 1:
            listed = ", ".join(layout.values)
            call.tell([f"Took people's values from {listed}."])
        people = ratings.by_rater(given, layout)
    measured = words(people.index.tolist(), model=model, device=call.device, progress=call.progress)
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
    table = None if isinstance(data, str | os.PathLike) else sources.table_of(data, call.reading)
    name = table.name if table else str(data)
    asked = {"model": "", "data": name, "remove_spaces": remove_spaces, "script": script}
    settings = config.validated(config.TrainConfig, asked | call.reading.model_dump())
    rows, notes = datasets.evaluation_rows(settings, split, table)
    model = model or (GLYPH_MODEL if "text" in rows else MIXED_MODEL)
    network = call.network(model, "classes" if "text" in rows else "any")
    label = model.run.name if isinstance(model, Model) else str(model)
    scores = evaluation.evaluate(network, rows, label)
    call.tell(notes + network.encoder.cut_note(datasets.all_texts(rows)))
    return call.result(pd.DataFrame([{"model": label, "data": name} | scores]))


def ngram_tables(
    model: Model,
    given: Input | None,
    progress: predictions.Progress,
    top: int = counting.STORED_TOP,
) -> counting.NgramTables:
    model.run.require("detectors")
    if given is None:
        by_topic, by_detector = (model.run.table(f"analyses/{n}") for n in ("ngrams", "detectors"))
        if by_topic is None or by_detector is None:
            raise model.run.damaged("its n-gram tables are missing")
        return counting.NgramTables(by_topic, by_detector)
    labels = given.cells("label") if "label" in given.columns else None
    return counting.count_ngrams(network_of(model), given.cells("text"), labels, progress, top)

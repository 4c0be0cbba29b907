"""The only door for pages and commands, which the import rules enforce.

It has the public functions, which are promised to stay, and what the app needs beside them, which
may change with the app. Importing it does not load torch, and nothing here returns a torch module.
"""

# isort: skip_file
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import pandas as pd

from sentrep_core.analysis import alignment, highlights, maps, predictions, rating, scripts
from sentrep_core.analysis import gates as gating, words as measuring
from sentrep_core.analysis.agreement import (
    agreement as correlations,
    disagreements,
    rater_agreement,
)
from sentrep_core.analysis.alignment import place_among_rated
from sentrep_core.analysis.evaluation import scores as score_answers, worst_errors
from sentrep_core.analysis.highlights import TextExplanation, blanked
from sentrep_core.analysis.lesson import LONGEST as LONGEST_HEADLINE, lesson as lesson_of
from sentrep_core.analysis.maps import (
    COLUMNS as MAP_COLUMNS,
    MAX_POINTS,
    MIN_UMAP_POINTS,
    Points,
    pca,
    stored_coordinates,
)
from sentrep_core.analysis.ngrams import (
    NgramTables,
    Ranking,
    STORED_TOP,
    in_context,
    ngram_gloss,
    top_ngrams,
)
from sentrep_core.analysis.paraphrases import paraphrase_pairs
from sentrep_core.analysis.predictions import NO_TOPIC, UNSURE, Progress, doubt_limits, doubts
from sentrep_core.analysis.scripts import both_scripts
from sentrep_core.analysis.differences import differences
from sentrep_core.study import materials
from sentrep_core.study.balance import balance
from sentrep_core.study.design import USUAL_CUTS, Design, Factor, Layout, Lock
from sentrep_core.study.pool import Pool
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.studies import (
    compare_corpora,
    draw_stimuli,
    saved_pool,
    stimuli,
    stimulus_pool,
)
from sentrep_core.analysis.words import (
    FLAGS,
    RARE_BELOW,
    binned_trend,
    explanation,
    frequency_finding,
    select_words,
    word_form,
)
from sentrep_core.config import (
    PRESETS,
    PRESET_NOTES,
    PretrainConfig,
    Reading,
    Settings,
    Task,
    TrainConfig,
    as_toml,
    as_typed,
    explained,
    parse_assignments,
    preset_config,
    validated,
)
from sentrep_core.data import vectors
from sentrep_core.data.catalogue import catalogue, data_set
from sentrep_core.data.columns import find_columns
from sentrep_core.data.datasets import Examples, ROLES, SAMPLES, load_examples, sample_table
from sentrep_core.data.decoding import ENCODINGS
from sentrep_core.data.export import (
    beside_input,
    check_for_excel,
    csv_bytes,
    csv_text,
    printable,
    xlsx_bytes,
    zip_bytes,
)
from sentrep_core.data.ratings import (
    Layout as RatingLayout,
    RATING_SETS,
    by_rater,
    likely_layout,
    rating_set,
)
from sentrep_core.data.rows import SEPARATORS
from sentrep_core.data.sources import Input, open_input
from sentrep_core.data.tables import Table, parse_table
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.files import check_writable, read_cached, read_input, write_cached, write_output
from sentrep_core.call import Call
from sentrep_core.functions import (
    agreement,
    classify,
    evaluate,
    gates,
    load,
    ngram_tables,
    ngrams,
    read_table,
    similarity,
    words,
)
from sentrep_core.lexicon.codebook import (
    CODEBOOK,
    MEASURES,
    SIDE_MEASURES,
    codebook,
    methods_paragraph,
)
from sentrep_core.lexicon.glosses import ENCODER as GLOSS_ENCODER
from sentrep_core.lexicon.table import STRUCTURES, about as about_lexicon
from sentrep_core.functions import whole_lexicon
from sentrep_core.analysis.words import flagged
from sentrep_core.lexicon.senses import Method as SenseMethod
from sentrep_core.metrics import Floats, spearman
from sentrep_core.paths import (
    CLASSROOM,
    DEVICE,
    GLYPH_MODEL,
    MIRROR,
    MIXED_MODEL,
    PAPERS_MODEL,
    app_folder,
    home,
    is_classroom,
)
from sentrep_core.runs.describe import (
    caveats,
    comparison,
    model_card,
    quoted,
    repeating_command,
    run_table,
    score_table,
)
from sentrep_core.runs import first_answers
from sentrep_core.runs.folder import Need, Run
from sentrep_core.runs.jobs import enqueue, ensure_worker, queued_folders, request_stop
from sentrep_core.runs.listing import (
    Listed,
    delete_run,
    find_listed,
    find_run,
    link_run,
    list_runs,
    rename_run,
)
from sentrep_core.runs.model import Model, as_model, network_of
from sentrep_core.runs.guide import guide_groups, guide_summary, own_guide
from sentrep_core.lexicon.guide import LEXICON, TAUGHT
from sentrep_core.runs.scale import calibrate, scale_of
from sentrep_core.runs.words import measures_of
from sentrep_core.text import dictionary
from sentrep_core.text.glyphs import PACKAGED_FACE, cut_font, packaged_face_bytes
from sentrep_core.text.script import Standard, is_traditional, to_traditional
from sentrep_core.text.segment import COMPOSED, KNOWN, SKIPPED, cut, normalise
from sentrep_core.umap_worker import coordinates as umap_coordinates
from sentrep_core.warm_up import (
    guard_torch_import,
    in_background,
    let_the_browser_draw,
    load_torch,
    release_memory,
    spare_memory,
)

if TYPE_CHECKING:
    from sentrep_core.runs.corpus import create_corpus
    from sentrep_core.runs.create import create_run
    from sentrep_core.runs.preview import Preview, preview

P = ParamSpec("P")
T = TypeVar("T")


def _of_model(
    explain: Callable[Concatenate[Any, P], T], need: Need = "any", part: str = "encoder"
) -> Callable[Concatenate[Model, P], T]:
    """The explainer, taking a model with that need met in place of its encoder or network."""

    @wraps(explain)
    def for_model(model: Model, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        def compute() -> T:
            network = network_of(model, need)
            return explain(getattr(network, part, network), *arguments, **keywords)

        return first_answers.answer(model, (explain.__name__, arguments, keywords), compute)

    return for_model


cut_note = _of_model(lambda encoder, texts: list[str](encoder.cut_note(texts)))
summed_notes = _of_model(predictions.summed_notes)
read_words = _of_model(alignment.read_words)
explain_pair = _of_model(alignment.explain_pair)
gate_table = _of_model(gating.gate_table, "both parts")
gate_values = _of_model(gating.gate_values, "both parts")
across_words = _of_model(gating.across_words, "both parts")
with_gate = _of_model(gating.with_gate, "both parts")
pair_features = _of_model(rating.pair_features, "words", "network")
explain_text = _of_model(highlights.explain_text, "detectors", "network")
lesson = _of_model(lesson_of, "detectors", "network")
probabilities = _of_model(highlights.probabilities, "classes", "network")
classes_of = _of_model(predictions.classify, "classes", "network")
images = _of_model(highlights.images, "detectors")
look_alikes = _of_model(highlights.look_alikes, "detectors")
pixel_kernel = _of_model(highlights.pixel_kernel, "detectors")
compare_glyphs = _of_model(scripts.compare_glyphs, "detectors")
list_map = _of_model(maps.list_map, part="network")
vocabulary_map = _of_model(maps.vocabulary_map, part="network")
vocabulary_items = _of_model(maps.vocabulary_items, part="network")
family_map = _of_model(maps.family_map, "words", "network")
three_vectors = _of_model(maps.three_vectors, "words")
item_vectors = _of_model(maps.item_vectors)


def stored_weights(model: Model) -> dict[str, Floats]:
    """By their names in the run's file, without torch."""
    with model.run.parsing(file := "weights.safetensors"):
        return vectors.unpacked_weights(model.run.read_checked(file))


def word_neighbours(model: Model, word: str, boundary: int) -> list[pd.DataFrame]:
    return measuring.neighbours(measures_of(model).space, word, boundary)


def family_table(
    model: Model, part: str, method: SenseMethod, clusters: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    return measuring.family_table(
        measures_of(model).space, measures_of(model), part, method, clusters
    )


def ratios_by_frequency(model: Model, by: str, progress: Progress) -> pd.DataFrame:
    """By form, for the longer words that have both. Stored measures need no lexicon for this."""
    measures = measures_of(model)
    table = measures.stored
    table = measures.whole_vocabulary(progress).set_index("form") if table is None else table
    table = table.loc[(table[by] > 0) & (table.index.str.len() > 1), [by, "contribution_ratio"]]
    return table.dropna().rename_axis(None).assign(word=lambda rows: rows.index)


def word2vec_bytes(model: Model, part: str = "final", binary: bool = False) -> bytes:
    encoder = network_of(model, "words").mixed
    units = [word for word in encoder.units() if word.split() == [word]]
    return vectors.word2vec_bytes(units, encoder.unit_vectors(units, part), binary)


if not TYPE_CHECKING:  # Or a misspelt name would pass the type checker.

    def __getattr__(name: str) -> Any:
        """Creating a run needs torch."""
        homes = {"Preview": "preview", "preview": "preview", "create_run": "create"}
        if not (home := (homes | {"create_corpus": "corpus"}).get(name)):
            raise AttributeError(name)
        return getattr(import_module(f"sentrep_core.runs.{home}"), name)


def _load_words() -> None:
    measures_of(as_model(MIXED_MODEL, "cpu")).whole_vocabulary()


def _load_the_rest() -> None:
    family_table(as_model(MIXED_MODEL, "cpu"), "花", "translation", 3)
    load_torch()


def warm_up(with_torch: bool) -> None:
    """After a page has been sent."""
    in_background(spare_memory)
    in_background(let_the_browser_draw)
    in_background(_load_words)
    if with_torch:
        in_background(_load_the_rest)
    release_memory()

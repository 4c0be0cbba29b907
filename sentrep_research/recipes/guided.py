"""The recipe of mixed-zh-guided, in two stages.

The first learns written Chinese, from glosses and from MiniLM's sentence vectors. The second starts
from the first's words joined with mpnet's, keeps the first as its teacher, and learns speech.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from sentrep_core import train
from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.datasets import ROLES, all_texts, evaluation_rows, load_examples
from sentrep_core.explain.rating import RATING_TABLE, WORDS, WRITTEN
from sentrep_core.explain.rating_fit import fit_rating
from sentrep_core.families.mixed import MixedFamily
from sentrep_core.families.presets import preset_config
from sentrep_core.files import new_folder, write_whole
from sentrep_core.models.word_tables import build_assets
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.progress import Progress
from sentrep_core.runs.create import create_run
from sentrep_core.runs.folder import Run
from sentrep_core.runs.job import Job
from sentrep_core.runs.model import Model
from sentrep_core.runs.training import finish_model
from sentrep_core.runs.weights import trained_network
from sentrep_core.text.segment import cut
from sentrep_core.training.guidance import AFTER, fit_gate
from sentrep_core.words.glosses import GLOSS_ENCODER
from sentrep_core.words.guide import GUIDE_REPORT, LEXICON, as_guide, guide_report, lexicon_ratings
from sentrep_core.words.measures import STORED_MEASURES
from sentrep_research import everyday
from sentrep_research.recipes import mpnet_vectors
from sentrep_research.recipes.glossed_vectors import write_glossed
from sentrep_research.recipes.teacher import TEACHER, sentence_encoder, teach, teachers_folder
from sentrep_research.written import written_pairs

Report = Callable[[str], None]
_WRITTEN = ("stsb-zh", "wang-similarity")
_MOST_TEXTS = 25_000
_FIRST_STAGE = {
    "also_validate": "stsb-zh",
    "also_train": "stsb-zh",
    "also_train_weight": 0.07,
    "remove_spaces": True,
    "epochs": 7,
    "compact": True,
    "threads": 1,
}
_SECOND_STAGE = _FIRST_STAGE | {
    "epochs": 2,
    "batch_size": 48,
    "also_train_weight": 0.11,
    "overlap_share": 0.2,
    "shorten": 0.55,
    "word_weight": 400.0,
}


def _first_stage(cache: Path, corpus: Path | None, report: Report, progress: Progress) -> Model:
    suffix = "" if corpus else "-public"
    folder = cache / f"first-stage{suffix}"
    if not folder.exists():
        vectors = cache / "glossed"
        teacher = cache / f"minilm{suffix}.safetensors"
        if not vectors.exists():
            report("Encoding the glosses")
            write_glossed(PAPERS_MODEL, sentence_encoder(GLOSS_ENCODER, progress), vectors)
        if not teacher.exists():
            report("Encoding the teacher's texts")
            sources = [*_WRITTEN, "ocnli", PAPERS_MODEL, *([str(corpus)] if corpus else [])]
            embed = sentence_encoder(TEACHER, progress)
            write_whole(teacher, teach(sources, _MOST_TEXTS, TEACHER, embed))
        paths = {"vectors": str(vectors), "teacher": str(teacher)}
        config = preset_config("mixed-guided", _FIRST_STAGE | paths)
        create_run(config, load_examples(config), "mixed-guided", out=folder)
    if Run(folder).status().state != "finished":
        report("Training the first stage")
        train(resume=folder, report=report, progress=progress)
    return Model(Run(folder), "cpu")


def _write_vectors(first: Model, cache: Path, out: Path, progress: Progress) -> None:
    in_use = {word for text in set(all_texts(everyday.groups())) for word in cut(text)}
    words = mpnet_vectors.words_to_embed(first.mixed.vocabulary.words, in_use)
    embeddings = mpnet_vectors.embed_words(words, cache / "mpnet-words", progress)
    with new_folder(out) as draft:
        vectors = mpnet_vectors.joined(first, words, embeddings)
        build_assets(vectors, {}).write(draft, MixedFamily.assets_file)


def _write_contrasts(file: Path) -> None:
    requests = everyday.requests("encoder")
    requests = requests.assign(rating=requests["rating"].map({0: 1.5, 1: 5.0}))
    pairs = pd.concat([everyday.for_encoder(), requests])
    write_whole(file, pairs[list(ROLES["rated"])].to_csv(index=False))


def _second_stage(first: Model, cache: Path, out: Path, report: Report, progress: Progress) -> Run:
    inputs = cache / "second-stage"
    shutil.rmtree(inputs, ignore_errors=True)
    inputs.mkdir()
    paths = {
        "vectors": inputs / MIXED_MODEL,
        "teacher": inputs / "first-stage.safetensors",
        "contrasts": inputs / "everyday.csv",
    }
    report("Joining the words with mpnet's")
    _write_vectors(first, cache, paths["vectors"], progress)
    outputs = teach(_WRITTEN, _MOST_TEXTS, "this model's first stage", first.encode)
    write_whole(paths["teacher"], outputs)
    _write_contrasts(paths["contrasts"])
    settings = _SECOND_STAGE | {name: str(path) for name, path in paths.items()}
    config = preset_config("mixed-guided", settings)
    examples = load_examples(config)
    examples.credits += [everyday.CREDIT, data_set("oppo").credit]
    run = create_run(config, examples, "mixed-guided", MIXED_MODEL, out)
    inherited = [
        f"(first stage) {credit}"
        for credit in first.run.record.credits
        if not any(own.startswith(credit) for own in run.record.credits)
    ]
    changes = {"credits": run.record.credits + inherited, "recipe": MIXED_MODEL}
    run.write_record(run.record.model_copy(update=changes))
    train(resume=run.folder, report=report, progress=progress)
    return Run(run.folder)


def _fit_gate_again(run: Run) -> None:
    """The second stage holds words firmly to their cosines, which leaves its gate more to learn."""
    job = Job(run, run.status(), lambda status: None)
    network = trained_network(run, "cpu")
    guide = as_guide(lexicon_ratings(), network.mixed.vocabulary.rows, LEXICON)
    fit_gate(network.mixed, guide, AFTER, lambda step, steps: None)
    run.write_table(GUIDE_REPORT, guide_report(network.mixed, guide))
    held_out = load_examples(run.config).splits
    del held_out["train"]
    finish_model(job, network, held_out, with_analyses=False)


def rated_pairs(corpus: Path | None) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """Sets that the encoder did not learn from, and the kind of text in each."""
    rated = {
        "groups.txt": everyday.for_rating(),
        "valid.txt": everyday.held_out("valid"),
        "words.txt": everyday.word_pairs("words"),
        "model-labelled-pairs.tsv": everyday.short_pairs(),
        "oppo": everyday.requests("rating"),
    }
    kinds = {
        "groups.txt": "everyday",
        "valid.txt": "everyday",
        "words.txt": WORDS,
        "model-labelled-pairs.tsv": "everyday",
        "oppo": "requests",
    }
    for name in _WRITTEN:
        config = TrainConfig(model="", data=name, remove_spaces=True)
        rated[name] = evaluation_rows(config, "valid")[0]
        kinds[name] = WRITTEN
    if corpus:
        rated["written"] = written_pairs(corpus)
        kinds["written"] = WRITTEN
    return rated, kinds


def store_rating(model: Model, corpus: Path | None) -> None:
    regressor = fit_rating(model.network, *rated_pairs(corpus))
    assert regressor
    model.run.write_table(RATING_TABLE, regressor.table())


def guided(out: Path, corpus: Path | None, report: Report, progress: Progress) -> Run:
    cache = teachers_folder([*_WRITTEN, "ocnli", "oppo"])
    first = _first_stage(cache, corpus, report, progress)
    run = _second_stage(first, cache, out, report, progress)
    report("Fitting the gate again")
    _fit_gate_again(run)
    model = Model(Run(run.folder), "cpu")
    report("Fitting the rating")
    store_rating(model, corpus)
    report("Measuring every word")
    model.run.write_table(STORED_MEASURES, model.measures.table_to_store(progress))
    return model.run

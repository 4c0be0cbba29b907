"""From the public data to a shipped model's folder. The teachers' work is done once, and cached."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sentrep_core import train
from sentrep_core.config import GlyphConfig, validated
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.corpus import corpus_files
from sentrep_core.data.datasets import load_examples
from sentrep_core.errors import InputError
from sentrep_core.families.family import TEACHER_OUTPUTS
from sentrep_core.families.presets import preset_config, preset_settings
from sentrep_core.files import write_whole
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL, PAPERS_MODEL, home
from sentrep_core.progress import Progress
from sentrep_core.runs.analyses import store_map
from sentrep_core.runs.calibration import calibrate
from sentrep_core.runs.create import create_run
from sentrep_core.runs.folder import Run
from sentrep_core.runs.model import Model
from sentrep_core.training.distillation import CREDIT, read_teacher_outputs
from sentrep_core.words.glosses import GLOSS_ENCODER
from sentrep_core.words.measures import STORED_MEASURES
from sentrep_research.recipes import news
from sentrep_research.recipes.glossed_vectors import write_glossed
from sentrep_research.recipes.teacher import TEACHER, sentence_encoder, teach

Report = Callable[[str], None]
_EVERYDAY = Path(__file__).parents[1] / "labels" / "model-labelled-pairs.tsv"
RATED = ["wang-similarity", "stsb-zh", str(_EVERYDAY)]
"""The public sets have few short texts, so the last is of everyday ones, which a model wrote."""
_GUIDED = {
    "also_validate": "stsb-zh",
    "also_train": "stsb-zh",
    "also_train_weight": 0.07,
    "remove_spaces": True,
    "epochs": 7,
    "compact": True,
    "threads": 1,
}


_NEWS = {
    "also_validate": news.NEW,
    "glyph_layers": (768, 160),
    "kernels": 100,
    "made_up": 16.0,
    "other_script": 0.35,
    "epochs": 8,
    "compact": True,
    "threads": 1,
}


def _teachers_folder(sources: Sequence[str]) -> Path:
    for name in sources:
        data_set(name).require()
    (cache := home() / "cache" / "teachers").mkdir(parents=True, exist_ok=True)
    return cache


def _guided(out: Path, corpus: Path | None, report: Report, progress: Progress) -> Run:
    sources = ["stsb-zh", "wang-similarity", "ocnli"]
    cache = _teachers_folder(sources)
    vectors, teacher = cache / "glossed", cache / f"minilm{'' if corpus else '-public'}.safetensors"
    if not vectors.exists():
        report("Encoding the glosses")
        write_glossed(PAPERS_MODEL, sentence_encoder(GLOSS_ENCODER, progress), vectors)
    if not teacher.exists():
        report("Encoding the teacher's texts")
        sources += [PAPERS_MODEL, *([str(corpus)] if corpus else [])]
        write_whole(teacher, teach(sources, 25_000, TEACHER, sentence_encoder(TEACHER, progress)))
    paths = {"vectors": str(vectors), "teacher": str(teacher)}
    config = preset_config("mixed-guided", _GUIDED | paths)
    run = create_run(config, load_examples(config), "mixed-guided", MIXED_MODEL, out)
    # Both are copied in by now, and a shipped model names no folder of the computer that made it.
    settings = run.record.settings | {"vectors": MIXED_MODEL, "teacher": teacher.name}
    run.write_record(run.record.model_copy(update={"settings": settings}))
    train(resume=run.folder, report=report, progress=progress)
    report("Measuring every word")
    calibrate(model := Model(Run(run.folder), "cpu"), RATED)
    model.run.write_table(STORED_MEASURES, model.measures.table_to_store(progress))
    return model.run


def _news(out: Path, corpus: Path | None, report: Report, progress: Progress) -> Run:
    cache = _teachers_folder(news.SOURCES)
    examples = news.labelled()
    config = validated(GlyphConfig, preset_settings("glyph") | _NEWS)
    file = cache / f"headlines{'' if corpus else '-public'}.safetensors"
    if not file.exists():
        weights = cache / "topics.safetensors"
        outputs = news.teacher_outputs(config, examples, corpus, weights, report, progress)
        write_whole(file, outputs.as_bytes())
    examples.credits += read_teacher_outputs(file).credits
    run = create_run(config, examples, "glyph", GLYPH_MODEL, out)
    credits = [credit for credit in run.record.credits if credit != CREDIT]
    run.write_record(run.record.model_copy(update={"credits": credits, "recipe": GLYPH_MODEL}))
    write_whole(run.path(TEACHER_OUTPUTS), file.read_bytes())
    train(resume=run.folder, report=report, progress=progress)
    return Run(run.folder)


RECIPES = {MIXED_MODEL: _guided, GLYPH_MODEL: _news}


def rebuild(name: str, out: Path, corpus: Path | None, report: Report, progress: Progress) -> None:
    if name not in RECIPES:
        raise InputError(
            f"{name} has no recipe of its own. There are: {', '.join(RECIPES)}. Any other model's "
            "card gives its command."
        )
    corpus_files([corpus] if corpus else [])
    run = RECIPES[name](out, corpus, report, progress)
    report("Drawing the map")
    store_map(Model(run, "cpu"))

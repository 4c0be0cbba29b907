"""From the public data to a shipped model's folder. The teachers' work is done once, and cached."""

from collections.abc import Callable
from pathlib import Path

from sentrep_core import train
from sentrep_core.config import GlyphConfig
from sentrep_core.config_help import validated
from sentrep_core.data.corpus import corpus_files
from sentrep_core.errors import InputError
from sentrep_core.families.family import TEACHER_OUTPUTS
from sentrep_core.families.presets import preset_settings
from sentrep_core.files import write_whole
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.progress import Progress
from sentrep_core.runs.analyses import store_map
from sentrep_core.runs.create import create_run
from sentrep_core.runs.folder import Run
from sentrep_core.runs.model import Model
from sentrep_core.training.distillation import CREDIT, read_teacher_outputs
from sentrep_research.recipes import news
from sentrep_research.recipes.guided import guided
from sentrep_research.recipes.teacher import teachers_folder

Report = Callable[[str], None]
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


def _news(out: Path, corpus: Path | None, report: Report, progress: Progress) -> Run:
    cache = teachers_folder(news.SOURCES)
    examples = news.labelled()
    config = validated(GlyphConfig, preset_settings("glyph") | _NEWS)
    file = cache / f"headlines{'' if corpus else '-public'}.safetensors"
    if not file.exists():
        report("Labelling headlines")
        outputs = news.teacher_outputs(config, examples, corpus)
        write_whole(file, outputs.as_bytes())
    examples.credits += read_teacher_outputs(file).credits
    run = create_run(config, examples, "glyph", GLYPH_MODEL, out)
    credits = [credit for credit in run.record.credits if credit != CREDIT]
    run.write_record(run.record.model_copy(update={"credits": credits, "recipe": GLYPH_MODEL}))
    write_whole(run.path(TEACHER_OUTPUTS), file.read_bytes())
    train(resume=run.folder, report=report, progress=progress)
    return Run(run.folder)


RECIPES = {MIXED_MODEL: guided, GLYPH_MODEL: _news}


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

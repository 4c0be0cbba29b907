"""From settings and data to a run's folder, ready to train. Bad input leaves nothing behind."""

import json
import os
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import safetensors.torch

import sentrep_core
from sentrep_core.analysis.lexicon import Lexicon
from sentrep_core.analysis.senses import prototypes
from sentrep_core.config import GlyphConfig, MixedConfig, TrainConfig
from sentrep_core.data.datasets import Examples, all_texts, text_columns
from sentrep_core.data.vectors import WordVectors, read_vector_file
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.models import glyph, mixed
from sentrep_core.models.encoder import Fixed, pick_device
from sentrep_core.runs.files import write_whole
from sentrep_core.runs.folder import Record, Run, Status
from sentrep_core.runs.listing import claiming, clean_name, find_run, free_name, new_entry
from sentrep_core.runs.model import ENCODERS, write_fixed
from sentrep_core.training.glyph_fit import character_targets

_LIBRARIES = ("torch", "numpy", "rjieba", "opencc", "pillow")


def starting_vectors(source: str, most: int = 200_000) -> WordVectors:
    """From a vector file, a folder that `sentrep pretrain` wrote, or a mixed model."""
    path, file = Path(source), mixed.MixedEncoder.fixed_file
    if path.is_file():
        return read_vector_file(path, most)
    if (path / file).is_file() and not (path / "config.json").exists():
        run, read = Run(path), Run(path).read
    else:
        try:
            run = find_run(source)
        except InputError as error:
            raise InputError(f"There are no starting vectors at {source}. {error}") from None
        if run.config.model != "mixed":
            raise InputError(f"{source} is a {run.config.model} model, so it has no word vectors.")
        read = run.read_checked
    with run.parsing(file):
        return mixed.pretrained_from(
            Fixed(json.loads(read("vocab.json")), safetensors.torch.load(read(file)))
        )


def _fixed(config: TrainConfig, texts: list[str]) -> tuple[Fixed, list[str]]:
    """What the encoder will read with, and the credits for it."""
    if isinstance(config, GlyphConfig):
        fixed = glyph.fixed_from(config, texts)
        return fixed, [f"glyphs: {fixed.vocab['face']} ({fixed.vocab['font']})"]
    assert isinstance(config, MixedConfig)
    pretrained = starting_vectors(config.vectors, config.max_words)
    reader = mixed.MixedEncoder(config, pretrained, {})
    counts = Counter(word for text in texts for word in reader.read(text))
    senses, credits = {}, [pretrained.source]
    if config.senses > 1:
        senses = prototypes(Lexicon(pretrained), config.sense_method, config.senses)
        credits += ["Senses from CC-CEDICT. Terms: CC BY-SA."] * (
            config.sense_method == "translation"
        )
    return mixed.fixed_from(pretrained, dict(counts.most_common()), senses), credits


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Fill a hidden folder, which takes the place of `folder` only when it is whole."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} exists and is not empty. Nothing is overwritten: choose another."
        )
    draft = folder.with_name(f".{uuid.uuid4().hex[:12]}.partial")
    try:
        draft.mkdir(parents=True)
        yield draft
        if folder.is_dir():
            folder.rmdir()
        draft.rename(folder)
    except OSError as error:
        raise InputError(disk_problem(error, folder)) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _spare_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(max((cores or 1) - 1, 1), 8)  # These models are too small to use more.


def create_run(
    config: TrainConfig, examples: Examples, preset: str, name: str = "", out: Path | None = None
) -> Run:
    """In the user's list of runs, or else in the folder `out`."""
    pick_device(config.device)
    folder = out.resolve() if out else new_entry("runs")
    name = clean_name(name or (folder.name if out else free_name(f"{preset} on {examples.name}")))
    with nullcontext() if out else claiming(name), new_folder(folder) as draft:
        run, splits, notes = Run(draft), dict(examples.splits), list(examples.notes)
        train = splits["train"]
        fixed, credits = _fixed(config, all_texts(train))
        encoder = ENCODERS[config.model].from_fixed(config, fixed)
        readable = train[text_columns(train)].map(lambda text: bool(encoder.read(text))).all(axis=1)
        if readable.sum() < max(2, len(train) / 10):
            raise InputError(
                f"The model can read only {readable.sum()} of the {len(train):,} training rows of "
                f"{examples.name}. Are those the text columns, and in the model's language?"
            )
        if not readable.all():
            notes.append(
                f"Left out {(~readable).sum():,} training rows that the model cannot read."
            )
        splits["train"] = train[readable]
        if not config.score_test:
            splits.pop("test", None)
        for split, rows in splits.items():
            run.write_table(f"data/{split}", rows)
        if isinstance(config, GlyphConfig):
            assert isinstance(encoder, glyph.GlyphEncoder)
            notes += encoder.reading_notes(all_texts(train))
            if config.glyph_vectors:
                vectors = starting_vectors(config.glyph_vectors)
                targets = character_targets(config, vectors)
                write_whole(run.path("data/targets.safetensors"), safetensors.torch.save(targets))
                credits.append(vectors.source)
        write_fixed(run, encoder.fixed_file, fixed)
        run.write_record(
            Record(
                name=name,
                created=datetime.now(UTC).isoformat(timespec="seconds"),
                preset=preset,
                settings=config.model_dump(mode="json"),
                task=examples.task,
                labels=examples.labels,
                threads=config.threads or _spare_threads(),
                rows={split: len(rows) for split, rows in splits.items()},
                data_hashes=examples.hashes,
                credits=examples.credits + credits,
                notes=notes,
                versions={"sentrep": sentrep_core.__version__}
                | {p: version(p) for p in _LIBRARIES},
            )
        )
        write_whole(run.path("metrics.jsonl"), "")
        run.write_status(Status())
    return Run(folder)

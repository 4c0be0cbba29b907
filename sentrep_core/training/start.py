"""From settings and data to a run's folder, ready to train. Bad input leaves nothing behind."""

import os
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import sentrep_core
from sentrep_core.analysis.lexicon import Lexicon
from sentrep_core.analysis.senses import prototypes
from sentrep_core.config import BaselineConfig, GlyphConfig, MixedConfig, TrainConfig
from sentrep_core.data.datasets import (
    Examples,
    all_texts,
    open_examples,
    rewritten,
    text_columns,
    without_held_out,
)
from sentrep_core.errors import InputError, disk_problem
from sentrep_core.files import write_whole
from sentrep_core.models import glyph, mixed
from sentrep_core.models.baselines import units as baselines
from sentrep_core.models.encoder import Fixed, pick_device
from sentrep_core.runs.folder import Record, Run, Status, fingerprint
from sentrep_core.runs.listing import claiming, clean_name, free_name, new_entry
from sentrep_core.runs.model import ENCODERS, starting_vectors, write_fixed
from sentrep_core.text.script import SCRIPTS, to_script
from sentrep_core.training import made_up
from sentrep_core.training.lessons import read_lessons, write_lessons

_LIBRARIES = ("torch", "numpy", "rjieba", "opencc", "pillow")


def _fixed(config: TrainConfig, texts: list[str], extra: list[str]) -> tuple[Fixed, list[str]]:
    """What the encoder will read with, and the credits for it."""
    if isinstance(config, GlyphConfig):
        fixed = glyph.fixed_from(config, texts + extra)
        return fixed, [f"glyphs: {fixed.vocab['face']} ({fixed.vocab['font']})"]
    if isinstance(config, BaselineConfig):
        vectors = starting_vectors(config.vectors) if config.vectors else None
        return baselines.fixed_from(config, texts, vectors), [vectors.source] if vectors else []
    assert isinstance(config, MixedConfig)
    pretrained = starting_vectors(config.vectors, config.max_words)
    reader = mixed.MixedEncoder(config, pretrained, {})
    counts = Counter(word for text in texts for word in reader.read(text))
    # A count of 0 lets training move a word that only the extra texts have.
    counts.update(dict.fromkeys((word for text in extra for word in reader.read(text)), 0))
    senses, credits = {}, [pretrained.source]
    if config.senses > 1:
        senses = prototypes(Lexicon(pretrained), config.sense_method, config.senses)
        credits += ["Senses from CC-CEDICT. Terms: CC BY-SA."] * (
            config.sense_method == "translation"
        )
    return mixed.fixed_from(pretrained, dict(counts.most_common()), senses), credits


def _glyph_extras(
    run: Run, config: GlyphConfig, train: pd.DataFrame
) -> tuple[list[str], list[str]]:
    """Copy the vectors in, so that the slow work on them can wait for the training process."""
    if not config.glyph_vectors:
        return [], []
    vectors = starting_vectors(config.glyph_vectors)
    write_fixed(Run(run.path("data")), mixed.MixedEncoder.fixed_file, mixed.fixed_from(vectors, {}))
    if not config.made_up or "text" not in train:
        return [], [vectors.source]
    scripts = SCRIPTS if config.other_script else ()
    sample = "\n".join(train["text"].str[:100].head(50_000))
    characters = {character for script in scripts for character in to_script(sample, script)}
    return sorted(characters), [made_up.CREDIT, vectors.source]


def _mixed_extras(run: Run, config: MixedConfig, examples: Examples) -> tuple[list[str], list[str]]:
    texts, credits = list[str](), list[str]()
    if config.also_train:
        other = open_examples(config.also_train, "rated", splits=["train"])
        rows = rewritten(other.splits["train"], config)
        run.write_table("data/also_train", rated := without_held_out(rows, examples.splits))
        texts, credits = all_texts(rated), [f"(training split) {c}" for c in other.credits]
    if config.teacher:
        write_lessons(run, lessons := read_lessons(Path(config.teacher)))
        texts, credits = texts + lessons.texts, credits + lessons.credits
    return texts, credits


def _write_extras(run: Run, config: TrainConfig, examples: Examples) -> tuple[list[str], list[str]]:
    """What else the run will learn from: texts that it has to read, and the credits for them."""
    if isinstance(config, GlyphConfig):
        return _glyph_extras(run, config, examples.splits["train"])
    return _mixed_extras(run, config, examples) if isinstance(config, MixedConfig) else ([], [])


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
        run.path("data").mkdir()
        extra, extra_credits = _write_extras(run, config, examples)
        fixed, credits = _fixed(config, all_texts(train), extra)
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
        if isinstance(encoder, glyph.GlyphEncoder):
            notes += encoder.reading_notes([t for rows in splits.values() for t in all_texts(rows)])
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
                held_out={
                    split: fingerprint(rows.to_csv(index=False).encode())[1][:12]
                    for split, rows in splits.items()
                    if split != "train"
                },
                credits=examples.credits + extra_credits + credits,
                notes=notes,
                versions={"sentrep": sentrep_core.__version__}
                | {p: version(p) for p in _LIBRARIES},
            )
        )
        write_whole(run.path("metrics.jsonl"), "")
        run.write_status(Status())
    return Run(folder)

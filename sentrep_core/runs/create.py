"""From settings and data to a run's folder, ready to train. Bad input leaves nothing behind."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import sentrep_core
from sentrep_core.config import GlyphConfig, MixedConfig, TrainConfig
from sentrep_core.data import datasets
from sentrep_core.data.datasets import Examples, all_texts
from sentrep_core.data.sources import open_input
from sentrep_core.errors import InputError
from sentrep_core.files import new_folder, write_whole
from sentrep_core.lexicon.guide import CREDIT, LEXICON, as_guide, lexicon_ratings
from sentrep_core.lexicon.senses import prototypes
from sentrep_core.lexicon.space import WordSpace
from sentrep_core.models import glyph_reader, word_tables
from sentrep_core.models.encoder import Assets, pick_device
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.runs.folder import Record, Run, Status, fingerprint
from sentrep_core.runs.guide import GUIDE, own_guide
from sentrep_core.runs.listing import claiming, clean_name, free_name, new_entry
from sentrep_core.runs.weights import ENCODERS, TEACHER_OUTPUTS, write_assets
from sentrep_core.runs.words import starting_vectors
from sentrep_core.text.script import SCRIPTS, to_script
from sentrep_core.training import distillation

_LIBRARIES = ("torch", "numpy", "rjieba", "opencc", "pillow")


def _glyph_assets(run: Run, config: GlyphConfig, examples: Examples) -> tuple[Assets, list[str]]:
    train, credits = examples.splits["train"], []
    texts = all_texts(train)
    if config.glyph_vectors:
        # Copied in, so that the slow work on them can wait for the training process.
        vectors = starting_vectors(config.glyph_vectors)
        file = word_tables.WordTables.assets_file
        write_assets(Run(run.path("data")), file, word_tables.build_assets(vectors, {}))
        credits = [vectors.source]
    if config.made_up and "text" in train:
        sample = "\n".join(train["text"].str[:100].head(50_000))
        scripts = SCRIPTS if config.other_script else ()
        texts += sorted(
            {character for script in scripts for character in to_script(sample, script)}
        )
        credits.insert(0, distillation.CREDIT)
    assets = glyph_reader.build_assets(config, texts)
    return assets, [*credits, f"glyphs: {assets.vocab['face']} ({assets.vocab['font']})"]


def _mixed_assets(run: Run, config: MixedConfig, examples: Examples) -> tuple[Assets, list[str]]:
    more_texts, credits = list[str](), list[str]()
    if config.also_train:
        other = datasets.open_examples(config.also_train, "rated", splits=["train"])
        rated = datasets.without_held_out(
            datasets.rewritten(other.splits["train"], config), examples.splits
        )
        run.write_table("data/also_train", rated)
        more_texts, credits = all_texts(rated), [f"(training split) {c}" for c in other.credits]
    if config.teacher:
        teacher = distillation.read_teacher_outputs(Path(config.teacher))
        write_whole(run.path(TEACHER_OUTPUTS), teacher.as_bytes())
        more_texts, credits = more_texts + teacher.texts, credits + teacher.credits
    pretrained, senses = starting_vectors(config.vectors, config.max_words), {}
    read = MixedEncoder(config, word_tables.build_assets(pretrained, {})).read
    counts = Counter(word for text in all_texts(examples.splits["train"]) for word in read(text))
    # A count of 0 lets training move a word that only the other texts have.
    counts.update(dict.fromkeys((word for text in more_texts for word in read(text)), 0))
    credits.append(pretrained.source)
    if config.guide == LEXICON and not examples.guide:
        run.write_table(GUIDE, as_guide(lexicon_ratings(), pretrained.vocabulary.rows, LEXICON))
        credits.append(CREDIT)
    elif config.guide:
        given = examples.guide or open_input(Path(config.guide), ["word"])
        guide, note = own_guide(given, pretrained.vocabulary.rows)
        run.write_table(GUIDE, guide)
        credits.append(f"(the gate's guide) the file {given.table.name}")
        examples.notes += [*given.table.notes, note]
    if config.senses > 1:
        senses = prototypes(WordSpace(pretrained), config.sense_method, config.senses)
        if config.sense_method == "translation":
            credits.append("Senses from CC-CEDICT. Terms: CC BY-SA.")
    return word_tables.build_assets(pretrained, dict(counts.most_common()), senses), credits


ASSETS: dict[str, Callable[[Run, Any, Examples], tuple[Assets, list[str]]]] = {
    "mixed": _mixed_assets,
    "glyph": _glyph_assets,
}
"""Each stores what else the run learns from, and gives what it reads with, and the credits."""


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
        run, splits = Run(draft), dict(examples.splits)
        train, examples = splits["train"], replace(examples, notes=list(examples.notes))
        run.path("data").mkdir()
        assets, credits = ASSETS[config.model](run, config, examples)
        encoder, notes = ENCODERS[config.model][0](config, assets), examples.notes
        readable = (
            train[datasets.text_columns(train)]
            .map(lambda text: bool(encoder.read(text)))
            .all(axis=1)
        )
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
        if lacking := assets.vocab.get("lacking"):
            notes.append(
                f"The font lacks {len(lacking)} characters, left blank: {''.join(lacking[:20])}"
            )
        notes += encoder.cut_note([text for rows in splits.values() for text in all_texts(rows)])
        write_assets(run, encoder.assets_file, assets)
        run.write_record(
            Record(
                name=name,
                created=datetime.now(UTC).isoformat(timespec="seconds"),
                preset=preset,
                settings=config.without_paths().model_dump(mode="json"),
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
                credits=examples.credits + credits,
                notes=notes,
                versions={"sentrep": sentrep_core.__version__}
                | {p: version(p) for p in _LIBRARIES},
            )
        )
        write_whole(run.path("metrics.jsonl"), "")
        run.write_status(Status())
    return Run(folder)

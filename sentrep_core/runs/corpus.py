"""A corpus's run: skip-gram vectors and their counts. As a model, it averages them."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from sentrep_core.config import PretrainConfig
from sentrep_core.config_help import validated
from sentrep_core.data.corpus import check_text, corpus_files, paragraphs, skipped_files
from sentrep_core.data.folders import name_files
from sentrep_core.data.vectors import from_skip_gram
from sentrep_core.errors import InputError, require_gensim
from sentrep_core.families.mixed import MixedFamily
from sentrep_core.files import write_json, write_whole
from sentrep_core.messages import msg
from sentrep_core.runs.create import new_run
from sentrep_core.runs.folder import Record, Run, corpus_record
from sentrep_core.runs.job import Job

_SHARD_BYTES = 1_000_000
_MOST_SHARDS = 200
_COUNTS = "data/counts.json"
_FILES = "data/files.json"
_STATE = "data/state.safetensors"


def _check_encodings(files: Mapping[Path, str], encoding: str) -> list[str]:
    """A bad file fails now. Gives a note for each guess at an encoding that could be wrong."""
    names_by_encoding = defaultdict(list)
    for path, name in files.items():
        names_by_encoding[check_text(path, encoding, name)].append(name)
    notes = []
    for found, names in names_by_encoding.items():
        if not encoding and not found.startswith("utf"):
            notes.append(f"Read as {found}: {name_files(names)}.")
    return notes


def create_corpus(
    sources: Sequence[Path] | Mapping[str, bytes],
    config: PretrainConfig,
    name: str = "",
    out: Path | None = None,
    credit: str = "",
) -> Run:
    """From files, which stay where they are, or from uploads by name, which are copied in."""
    require_gensim()
    uploads: Mapping[str, bytes] = {}
    paths: Sequence[Path] = []
    if isinstance(sources, Mapping):
        uploads = sources
    else:
        paths = sources
    files = corpus_files(paths)
    skipped = skipped_files(paths)
    names = [file.name for file in files] or list(uploads)
    if not names:
        raise InputError(msg("Give a text file, or a folder of them."))

    def fill(run: Run, name: str) -> Record:
        places = {str(file.resolve()): file.name for file in files}
        for number, (file_name, content) in enumerate(uploads.items()):
            place = f"data/upload-{number}{Path(file_name).suffix[:4]}"
            write_whole(run.path(place), content)
            places[place] = file_name
        names_by_path = {run.folder / place: file for place, file in places.items()}
        notes = _check_encodings(names_by_path, config.encoding)
        if skipped:
            listed = name_files(skipped, 100)
            notes.append(f"Skipped for their suffix ({len(skipped):,} in all): {listed}.")
        write_json(run.path(_FILES), places)
        record = corpus_record(name, config, credit or ", ".join(names))
        return record.model_copy(update={"notes": notes})

    return new_run(name, f"corpus {names[0]}", out, fill)


def _shards(run: Run, count: int) -> list[Path]:
    return [run.path(f"data/{number}.txt") for number in range(count)]


def _segment(run: Run, config: PretrainConfig, announce: Callable[[str], None]) -> None:
    from sentrep_core.training.skip_gram import write_shards

    files = {run.folder / place: name for place, name in json.loads(run.read(_FILES)).items()}

    def announced_paragraphs() -> Iterator[str]:
        characters = 0
        announced_at = 0.0
        for file, name in files.items():
            for paragraph in paragraphs([file], config.encoding, name):
                characters += len(paragraph)
                if time.monotonic() - announced_at > 0.5:
                    announce(f"Segmenting {name}: {characters:,} characters so far")
                    announced_at = time.monotonic()
                yield paragraph

    size = sum(os.path.getsize(file) for file in files if file.exists())
    count = min(size // _SHARD_BYTES + 1, _MOST_SHARDS)
    whole, written = write_shards(announced_paragraphs(), _shards(run, count), config)
    write_json(run.path(_COUNTS), {"shards": count, "whole": whole, "written": written})


def learn_corpus(job: Job) -> None:
    require_gensim()
    from sentrep_core.models.word_tables import build_assets
    from sentrep_core.training.skip_gram import new_model, steps

    run = job.run
    config = validated(PretrainConfig, run.record.corpus or {})
    if not run.path(_COUNTS).exists():
        _segment(run, config, job.announce)
    with run.parsing(_COUNTS):
        counts = json.loads(run.read(_COUNTS))
    model = new_model(counts["written"], config)
    done = 0
    if run.path(_STATE).exists():
        with run.parsing(_STATE):
            state = safetensors.numpy.load(run.read(_STATE))
            model.wv.vectors[:] = state["words"]
            model.syn1neg[:] = state["contexts"]
            done = int(state["step"][0])

    def save() -> None:
        step = np.array([job.status.step])
        state = {"words": model.wv.vectors, "contexts": model.syn1neg, "step": step}
        write_whole(run.path(_STATE), safetensors.numpy.save(state))

    shards = _shards(run, counts["shards"])
    job.count_steps(done, config.epochs * len(shards))
    for step in steps(model, shards, config, done):
        job.after_step(step, config.epochs, save)
    save()  # So that a full disk at the end loses nothing.
    total = sum(counts["whole"].values())
    source = f"Skip-gram vectors from {total:,} words of text, from:\n{run.record.credits[0]}"
    vectors = from_skip_gram(model.wv, counts["whole"], config.max_words, source)
    vectors = replace(vectors, keeps_script=config.keep_script)
    build_assets(vectors, {}).write(run.folder, MixedFamily.assets_file)
    summary = f"{len(vectors.codes):,} vectors from {total:,} words of text."
    job.finish(["vocab.json", MixedFamily.assets_file], summary)

"""A corpus's run: skip-gram vectors and their counts. As a model, it averages them."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from sentrep_core.config import PretrainConfig, validated
from sentrep_core.data.corpus import check_text, corpus_files, paragraphs, skipped_files
from sentrep_core.data.folders import name_files
from sentrep_core.data.vectors import from_skip_gram
from sentrep_core.errors import InputError
from sentrep_core.files import new_folder, write_json, write_whole
from sentrep_core.models.word_tables import WordTables, build_assets
from sentrep_core.runs.describe import model_card
from sentrep_core.runs.folder import Run, Status, corpus_record, fingerprint
from sentrep_core.runs.listing import claiming, clean_name, free_name, new_entry
from sentrep_core.runs.weights import write_assets

_SHARD_BYTES, _MOST_SHARDS = 1_000_000, 200
_COUNTS, _FILES, _STATE = "data/counts.json", "data/files.json", "data/state.safetensors"
SAVE_EVERY_SECONDS = 60.0


class _StopError(Exception):
    pass


def _checked(files: Mapping[Path, str], encoding: str) -> list[str]:
    """A bad file fails now. Gives a note for each guess at an encoding that could be wrong."""
    names_by_encoding = defaultdict(list)
    for path, name in files.items():
        names_by_encoding[check_text(path, encoding, name)].append(name)
    notes = []
    for found, names in names_by_encoding.items():
        if not encoding and not found.startswith("utf"):
            listed = name_files(names)
            notes.append(f"Read as {found}: {listed}.")
    return notes


def create_corpus(
    sources: Sequence[Path] | Mapping[str, bytes],
    config: PretrainConfig,
    name: str = "",
    out: Path | None = None,
    credit: str = "",
) -> Run:
    """From files, which stay where they are, or from uploads by name, which are copied in."""
    uploads = sources if isinstance(sources, Mapping) else {}
    paths = [] if isinstance(sources, Mapping) else sources
    files = corpus_files(paths)
    skipped = skipped_files(paths)
    names = [file.name for file in files] or list(uploads)
    if not names:
        raise InputError("Give a text file, or a folder of them.")
    folder = out.resolve() if out else new_entry("runs")
    name = clean_name(name or (folder.name if out else free_name(f"corpus {names[0]}")))
    with nullcontext() if out else claiming(name), new_folder(folder) as draft:
        run = Run(draft)
        run.path("data").mkdir()
        places = {str(file.resolve()): file.name for file in files}
        for at, (file_name, content) in enumerate(uploads.items()):
            place = f"data/upload-{at}{Path(file_name).suffix[:4]}"
            write_whole(run.path(place), content)
            places[place] = file_name
        notes = _checked({draft / place: file for place, file in places.items()}, config.encoding)
        if skipped:
            count = len(skipped)
            listed = name_files(skipped, 100)
            notes.append(f"Skipped for their suffix ({count:,} in all): {listed}.")
        write_json(run.path(_FILES), places)
        record = corpus_record(name, config, credit or ", ".join(names))
        run.write_record(record.model_copy(update={"notes": notes}))
        write_whole(run.path("metrics.jsonl"), "")
        run.write_status(Status())
    return Run(folder)


def _segment(run: Run, config: PretrainConfig, announce: Callable[[str], None]) -> None:
    from sentrep_core.training.skip_gram import write_shards

    files = {run.folder / place: name for place, name in json.loads(run.read(_FILES)).items()}

    def watched() -> Iterator[str]:
        characters = 0
        last = 0.0
        for file, name in files.items():
            for paragraph in paragraphs([file], config.encoding, name):
                characters += len(paragraph)
                if time.monotonic() - last > 0.5:
                    announce(f"Segmenting {name}: {characters:,} characters so far")
                    last = time.monotonic()
                yield paragraph

    size = sum(os.path.getsize(file) for file in files if file.exists())
    count = min(size // _SHARD_BYTES + 1, _MOST_SHARDS)
    whole, written = write_shards(
        watched(), [run.path(f"data/{at}.txt") for at in range(count)], config
    )
    write_json(run.path(_COUNTS), {"shards": count, "whole": whole, "written": written})


def _learn(run: Run, status: Status, announce: Callable[[str], None]) -> None:
    from sentrep_core.training.skip_gram import new_model, steps

    config = validated(PretrainConfig, run.record.corpus or {})
    if not run.path(_COUNTS).exists():
        _segment(run, config, announce)
    with run.parsing(_COUNTS):
        counts = json.loads(run.read(_COUNTS))
    model, done = new_model(counts["written"], config), 0
    if run.path(_STATE).exists():
        with run.parsing(_STATE):
            state = safetensors.numpy.load(run.read(_STATE))
            model.wv.vectors[:], model.syn1neg[:], done = (
                state["words"],
                state["contexts"],
                int(state["step"][0]),
            )
    shards = [run.path(f"data/{at}.txt") for at in range(counts["shards"])]
    status.steps, earlier = config.epochs * len(shards), status.seconds
    began = saved = time.monotonic()
    for status.step in steps(model, shards, config, done):
        now = time.monotonic()
        status.seconds = round(earlier + now - began, 1)
        status.seconds_left = round(
            (status.steps - status.step) * (now - began) / (status.step - done)
        )
        # The last step is saved too, so that a full disk at the end loses nothing.
        if (
            run.path("stop").exists()
            or now - saved > SAVE_EVERY_SECONDS
            or status.step == status.steps
        ):
            tensors = {
                "words": model.wv.vectors,
                "contexts": model.syn1neg,
                "step": np.array([status.step]),
            }
            write_whole(run.path(_STATE), safetensors.numpy.save(tensors))
            saved = now
        announce(f"Skip-gram epoch {(status.step - 1) // len(shards) + 1} of {config.epochs}")
    total = sum(counts["whole"].values())
    source = f"Skip-gram vectors from {total:,} words of text, from:\n{run.record.credits[0]}"
    vectors = from_skip_gram(model.wv, counts["whole"], config.max_words, source)
    vectors = replace(vectors, keeps_script=config.keep_script)
    write_assets(run, WordTables.assets_file, build_assets(vectors, {}))
    status.files = {
        name: fingerprint(run.read(name)) for name in ("vocab.json", WordTables.assets_file)
    }
    status.state, status.seconds_left = "finished", None
    status.message = f"{len(vectors.codes):,} vectors from {total:,} words of text."
    write_whole(run.path("README.md"), model_card(run, status))


def fit_corpus(run: Run, status: Status, report: Callable[[Status], None]) -> None:
    def announce(message: str) -> None:
        status.message = message
        run.write_status(status)
        report(status)
        if run.path("stop").exists():
            raise _StopError

    try:
        _learn(run, status, announce)
    except _StopError:
        status.state, status.message = "stopped", "Stopped on request."
    run.write_status(status)

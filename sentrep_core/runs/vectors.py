"""The word vectors that a run holds, or that a new one starts from."""

import json
from pathlib import Path

import safetensors.numpy

from sentrep_core.data.vectors import WordVectors, read_vector_file
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import find_run


def vectors_in(folder: Run) -> WordVectors:
    """Of a mixed model's run, or of a folder that holds only its pretrained table."""
    read = folder.read_checked if folder.path("status.json").exists() else folder.read
    file = "pretrained.safetensors"
    with folder.parsing(file):
        return WordVectors.stored(
            json.loads(read("vocab.json")), safetensors.numpy.load(read(file))
        )


def starting_vectors(source: str, most: int = 200_000) -> WordVectors:
    """From a vector file, a folder that `sentrep pretrain` wrote, or a mixed model."""
    path = Path(source)
    if path.is_file():
        return read_vector_file(path, most)
    if (path / "pretrained.safetensors").is_file():
        return vectors_in(Run(path)).simplified()
    try:
        run = find_run(source)
    except InputError as error:
        raise InputError(
            msg(
                "There are no starting vectors at {source}. {error}",
                source=source,
                error=error.message,
            )
        ) from None
    if "words" not in run.family.abilities(run.config):
        raise InputError(
            msg(
                "{source} is a {model} model, so it has no word vectors.",
                source=source,
                model=term(run.config.model),
            )
        )
    return vectors_in(run).simplified()

"""Unlabelled texts with a teacher's answers, as one file."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from sentrep_core.errors import InputError
from sentrep_core.files import write_whole
from sentrep_core.metrics import Floats
from sentrep_core.runs.folder import Run

IN_A_RUN = "data/lessons.safetensors"


class Lessons(NamedTuple):
    texts: list[str]
    answers: Floats
    """A row a text: a sentence vector, or the probabilities of the sorted classes."""
    credits: list[str]

    def as_bytes(self) -> bytes:
        about = {"texts": self.texts, "credits": self.credits}
        return safetensors.numpy.save(
            {"vectors": self.answers.astype(np.float16, order="C")},
            {key: json.dumps(value, ensure_ascii=False) for key, value in about.items()},
        )


def read_lessons(path: Path) -> Lessons:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            texts, credits = (json.loads(file.metadata()[key]) for key in ("texts", "credits"))
            return Lessons(texts, file.get_tensor("vectors"), credits)
    except Exception:  # safetensors has several errors of its own.
        raise InputError(f"{path} is not a file that `sentrep teach` wrote.") from None


def write_lessons(run: Run, lessons: Lessons) -> None:
    write_whole(run.path(IN_A_RUN), lessons.as_bytes())

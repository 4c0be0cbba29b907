"""The shipped models' answers for each page's worked example, so that it opens without torch.

`python -m tools.first_answers` computes them, and a test checks that they are current.
"""

import base64
import gzip
import json
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from sentrep_core.analysis.alignment import PairExplanation
from sentrep_core.analysis.highlights import TextExplanation
from sentrep_core.analysis.lesson import Lesson
from sentrep_core.analysis.maps import Points
from sentrep_core.runs.model import Model

T = TypeVar("T")
FILE = Path(__file__).with_name("first-answers.json.gz")
_BUILDERS: dict[str, Callable[..., Any]] = {
    "array": lambda data, kind, shape: np.frombuffer(base64.b64decode(data), kind).reshape(shape),
    "dict": lambda items: dict(items),
    "Series": lambda values, index, kind: pd.Series(values, index, kind),
    "DataFrame": lambda columns, attrs: _frame(columns, attrs),
    **{kind.__name__: kind for kind in (PairExplanation, TextExplanation, Lesson, Points)},
}
recording: dict[str, Any] | None = None
"""While it is a dict, every answer is computed, and kept in it."""


def _frame(columns: Mapping[str, Any], attrs: dict[Any, Any]) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    table.attrs = attrs
    return table


def _taken_apart(value: Any) -> tuple[str, dict[str, Any]] | None:
    if isinstance(value, np.ndarray):
        data = base64.b64encode(value.tobytes()).decode()
        return "array", {"data": data, "kind": value.dtype.str, "shape": value.shape}
    if isinstance(value, dict):
        return "dict", {"items": list(value.items())}
    if isinstance(value, pd.Series):
        index, kind = value.index.tolist(), str(value.dtype)
        return "Series", {"values": value.tolist(), "index": index, "kind": kind}
    if isinstance(value, pd.DataFrame):
        return "DataFrame", {"columns": dict(value.items()), "attrs": value.attrs}
    return (type(value).__name__, vars(value)) if is_dataclass(value) else None


def _plain(value: Any) -> Any:
    if parts := _taken_apart(value):
        return {"is": parts[0]} | {name: _plain(part) for name, part in parts[1].items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def packed(answers: Mapping[str, Any]) -> bytes:
    texts = {key: json.dumps(_plain(answer)) for key, answer in sorted(answers.items())}
    return gzip.compress(json.dumps(texts).encode(), mtime=0)


@cache
def _stored() -> dict[str, str]:
    return dict(json.loads(gzip.decompress(FILE.read_bytes())))


def stored_answer(key: str) -> Any:
    return json.loads(_stored()[key], object_hook=lambda parts: _BUILDERS[parts.pop("is")](**parts))


def _named(argument: object) -> object:
    """Only functions of plain arguments are stored, and a progress callback changes no answer."""
    return argument.item() if isinstance(argument, np.generic) else type(argument).__name__


def answer(model: Model, question: object, compute: Callable[[], T]) -> T:
    key = json.dumps([model.run.stamp, question], default=_named)
    if recording is None and key in _stored():
        return cast(T, stored_answer(key))
    result = compute()
    if recording is not None:
        recording[key] = result
    return result

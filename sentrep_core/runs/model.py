"""The model that `sentrep_core.load` returns."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sentrep_core.errors import InputError
from sentrep_core.runs.folder import Need, Run
from sentrep_core.runs.listing import find_run

if TYPE_CHECKING:
    from sentrep_core.models.network import Network

_CHUNK = 20_000


def _warn(note: str) -> None:
    warnings.warn(note, stacklevel=3)


class Model:
    """A trained model. Its weights, and torch, are loaded when they are first needed."""

    def __init__(self, run: Run, device: str = "auto") -> None:
        run.require("any")
        if device not in ("auto", "cpu"):  # These need no torch to check.
            from sentrep_core.models.encoder import pick_device

            pick_device(device)
        self.run, self.device, self._lock = run, device, threading.Lock()
        self._network: Network | None = None

    def __repr__(self) -> str:
        return f"<sentrep model {self.run.name}>"

    def encode(
        self, texts: Iterable[str], report: Callable[[str], None] = _warn
    ) -> NDArray[np.float32]:
        """A row a text. A text with nothing that the model can read gets NaN, and a warning."""
        if isinstance(texts, str):
            raise InputError("encode takes a list of texts. Put a single text in brackets.")
        texts = list(texts)
        for at, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"texts[{at}] is {text!r}, which is not text.")
        encoder = network_of(self).encoder
        vectors = np.empty((len(texts), encoder.width), np.float32)
        for at in range(0, len(texts), _CHUNK):
            vectors[at : at + _CHUNK] = encoder.encode(texts[at : at + _CHUNK]).numpy()
        if len(unread := np.flatnonzero(np.isnan(vectors[:, 0]))):
            report(
                f"{len(unread)} of {len(texts)} texts have nothing that {self.run.name} can read, "
                f"so their rows are NaN. The first is number {unread[0] + 1}."
            )
        for note in encoder.cut_note(texts):
            report(note)
        return vectors


ModelLike = Model | str | os.PathLike[str]


@lru_cache(maxsize=2)
def _recent(run: Run, name: str, stamp: str, device: str) -> Model:
    """So that calls in a row load a model once."""
    return Model(run, device)


def as_model(model: ModelLike, device: str = "auto") -> Model:
    if isinstance(model, Model):
        return model
    return _recent(run := find_run(model), run.name, run.stamp, device)


def network_of(model: ModelLike, need: Need = "any") -> "Network":
    from sentrep_core.runs.weights import trained_network

    model = as_model(model)
    if need != "any":
        model.run.require(need)
    with model._lock:
        model._network = model._network or trained_network(model.run, model.device)
    return model._network

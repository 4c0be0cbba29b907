"""The model that `sentrep_core.load` returns, and the one cache of opened models."""

from __future__ import annotations

import json
import os
import threading
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sentrep_core.errors import InputError
from sentrep_core.explain.rating import RATING_TABLE, RatingRegressor
from sentrep_core.messages import msg
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import find_run, shipped_runs
from sentrep_core.runs.vectors import vectors_in
from sentrep_core.words.measures import STORED_MEASURES, WordMeasures

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder
    from sentrep_core.models.glyph import GlyphEncoder
    from sentrep_core.models.mixed import MixedEncoder
    from sentrep_core.models.network import Network

_CHUNK = 20_000
_KEPT_MODELS = 8


def _warn(note: str) -> None:
    warnings.warn(note, stacklevel=3)


class Model:
    """A trained model. Its weights, and torch, are loaded when they are first needed.

    Every caller and visitor gets the same object, so nothing may change it.
    """

    def __init__(self, run: Run, device: str = "auto") -> None:
        run.require("any")
        if device not in ("auto", "cpu"):  # These need no torch to check.
            from sentrep_core.models.encoder import pick_device

            pick_device(device)
        self.run = run
        self.device = device
        self._loading = threading.RLock()
        self._network: Network | None = None
        self._measures: WordMeasures | None = None

    def __repr__(self) -> str:
        return f"<sentrep model {self.run.name}>"

    @property
    def network(self) -> Network:
        from sentrep_core.runs.weights import trained_network

        with self._loading:
            if self._network is None:
                self._network = trained_network(self.run, self.device)
            return self._network

    @property
    def encoder(self) -> Encoder:
        return self.network.encoder

    @property
    def mixed(self) -> MixedEncoder:
        self.run.require("words")
        return self.network.mixed

    @property
    def glyph(self) -> GlyphEncoder:
        self.run.require("detectors")
        return self.network.glyph

    @property
    def measures(self) -> WordMeasures:
        """What this model says of any word."""
        with self._loading:
            if self._measures is None:
                self.run.require("words")
                self._measures = WordMeasures(
                    model_name=self.run.name,
                    stamp=self.run.stamp,
                    stored=self.run.table(STORED_MEASURES),
                    base=self._base_measures(),
                    load_vectors=lambda: vectors_in(self.run),
                    load_encoder=lambda: self.mixed,
                )
            return self._measures

    def _base_measures(self) -> WordMeasures | None:
        """Cosines and counts are a corpus's, so a model with enriched vectors takes another's."""
        with self.run.parsing("vocab.json"):
            name = json.loads(self.run.read("vocab.json")).get("skip_gram", "")
        if not name:
            return None
        # A run may be anybody's, so the model that it names is only ever a shipped one.
        for shipped in shipped_runs():
            if shipped.folder.name == name:
                return open_model(shipped, self.device).measures
        raise self.run.damaged(msg("it builds on a model that does not come with sentrep"))

    def rating_regressor(self) -> RatingRegressor | None:
        """How the model predicts a rating, if it has met rated pairs."""
        table = self.run.table(RATING_TABLE)
        if table is None:
            return None
        with self.run.parsing(f"{RATING_TABLE}.parquet"):
            return RatingRegressor.stored(table)

    def encode(
        self, texts: Iterable[str], report: Callable[[str], None] = _warn
    ) -> NDArray[np.float32]:
        """A row a text. A text with nothing that the model can read gets NaN, and a warning."""
        if isinstance(texts, str):
            raise InputError(msg("encode takes a list of texts. Put a single text in brackets."))
        texts = list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(
                    msg(
                        "texts[{index}] is {given}, which is not text.",
                        index=index,
                        given=repr(text),
                    )
                )
        encoder = self.encoder
        vectors = np.empty((len(texts), encoder.width), np.float32)
        for start in range(0, len(texts), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            vectors[chunk] = encoder.encode(texts[chunk]).numpy()
        unread = np.flatnonzero(np.isnan(vectors[:, 0]))
        if len(unread):
            report(
                msg(
                    "{unread} of {texts} texts have nothing that {name} can read, so their rows "
                    "are NaN. The first is number {first}.",
                    unread=len(unread),
                    texts=len(texts),
                    name=self.run.name,
                    first=unread[0] + 1,
                )
            )
        for note in encoder.cut_note(texts):
            report(note)
        return vectors


ModelLike = Model | str | os.PathLike[str]
_OPENING = threading.Lock()  # Or visitors who come together would each open a copy.


@lru_cache(maxsize=_KEPT_MODELS)
def _cached_model(run: Run, name: str, stamp: str, device: str) -> Model:
    """The name and the stamp are in the key, since a folder's run can be renamed or replaced."""
    return Model(run, device)


def open_model(model: ModelLike | Run, device: str = "auto") -> Model:
    if isinstance(model, Model):
        return model
    run = model if isinstance(model, Run) else find_run(model)
    with _OPENING:
        return _cached_model(run, run.name, run.stamp, device)

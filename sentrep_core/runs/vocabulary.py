"""A model's whole vocabulary, measured once for every visitor and kept for the next start."""

import hashlib
import io
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pandas as pd

from sentrep_core.analysis.predictions import Progress, no_progress
from sentrep_core.analysis.words import measure_words
from sentrep_core.files import read_cached, write_cached
from sentrep_core.paths import home
from sentrep_core.runs.model import Model, network_of

_AT_ONCE = 4000
_KEPT_FILES = 5


def _file_for(stamp: str) -> Path:
    """Named by the code too, so that an upgrade never shows the old measures."""
    digest, core = hashlib.sha256(stamp.encode()), Path(__file__).parents[1]
    for source in sorted([*core.rglob("*.py"), *core.glob("lexicon/*/*.parquet")]):
        digest.update(source.read_bytes())
    return home() / "cache" / "words" / f"{digest.hexdigest()[:24]}.parquet"


class _Measuring:
    """Whoever asks does the next part. So a click loses nothing, and no part is done twice."""

    def __init__(self, model: Model) -> None:
        self.encoder, self.file = network_of(model, "words").mixed, _file_for(model.run.stamp)
        self.words, self.lock = self.encoder.vocabulary.words, threading.Lock()
        self.parts: list[pd.DataFrame] = []
        self.table: pd.DataFrame | None = None
        if content := read_cached(self.file):
            self.table = pd.read_parquet(io.BytesIO(content))

    def advance(self) -> int:
        """How many words are done."""
        with self.lock:
            if self.table is None:
                start = len(self.parts) * _AT_ONCE
                self.parts.append(measure_words(self.encoder, self.words[start : start + _AT_ONCE]))
                if start + _AT_ONCE < len(self.words):
                    return start + _AT_ONCE
                self.table, self.parts = pd.concat(self.parts, ignore_index=True), []
                with suppress(OSError):
                    write_cached(self.file, self.table.to_parquet(), _KEPT_FILES)
            return len(self.words)


_measuring = lru_cache(maxsize=3)(_Measuring)


def measured_vocabulary(model: Model, progress: Progress = no_progress) -> pd.DataFrame:
    """Shared between visitors, so nothing may change it."""
    work = _measuring(model)
    while work.table is None:
        progress(work.advance(), len(work.words))
    return work.table

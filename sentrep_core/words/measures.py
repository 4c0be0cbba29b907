"""One model's measures of any word. A shipped model stores them, so that they need no torch."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sentrep_core.data.vectors import WordVectors
from sentrep_core.files import parquet_table, read_cached, write_cached
from sentrep_core.paths import home
from sentrep_core.progress import Progress, chunks, no_progress
from sentrep_core.text.segment import normalise
from sentrep_core.text.vocabulary import Vocabulary
from sentrep_core.words import lexicon
from sentrep_core.words.forms import as_written
from sentrep_core.words.formula import DictionaryScorer
from sentrep_core.words.gate_weights import side_gates
from sentrep_core.words.model_measures import GATE_COLUMNS, family_sizes, model_measures
from sentrep_core.words.space import WordSpace
from sentrep_core.words.table import word_table

if TYPE_CHECKING:
    from sentrep_core.models.mixed import MixedEncoder

STORED_MEASURES = "analyses/words"
_WORDS_AT_ONCE = 4000
_KEPT_FILES = 5
_SCALE = 10_000  # Fractions are stored as whole numbers, which are half the size.


class WordMeasures:
    """Called with forms and their boundaries, it gives `model_measures` of them."""

    def __init__(
        self,
        model_name: str,
        stamp: str,
        stored: pd.DataFrame | None,
        base: WordMeasures | None,
        load_vectors: Callable[[], WordVectors],
        load_encoder: Callable[[], MixedEncoder],
    ) -> None:
        """`base` has the skip-gram vectors, where this model's own hold more than those."""
        self.model_name = model_name
        self._stamp = stamp
        self._base = base
        self._load_vectors = load_vectors
        self._load_encoder = load_encoder
        self._lock = threading.RLock()
        self._parts: list[pd.DataFrame] = []
        self._whole: pd.DataFrame | None = None
        self.stored = None if stored is None else self._unpacked(stored)

    def _unpacked(self, stored: pd.DataFrame) -> pd.DataFrame:
        fractions = stored.select_dtypes("Int32").astype(float) / _SCALE
        stored = stored.assign(**fractions)
        if self._base is None or self._base.stored is None:
            return stored.set_index("form")
        return self._base.stored.assign(**stored.set_axis(self._base.stored.index))

    def table_to_store(self, progress: Progress = no_progress) -> pd.DataFrame:
        """For every word that the model or the lexicon knows."""
        base = self._base.stored if self._base else None
        if base is None:
            trained = self._load_encoder().training_counts
            known = [*self.space.vocabulary.words, *lexicon.shipped().index, *trained]
            forms = list(dict.fromkeys(known))
        else:
            forms = base.index.tolist()
        boundaries = lexicon.look_up(forms, lexicon.usual_boundaries(forms))["boundary"].tolist()
        parts = []
        for rows in chunks(len(forms), progress):
            parts.append(self.computed(forms[rows], boundaries[rows]))
        table = pd.concat(parts, ignore_index=True)
        for name in table.select_dtypes(np.floating).columns:
            if (table[name].dropna() % 1).any():
                table[name] = (table[name] * _SCALE).round().astype("Int32")
        if base is None:
            return table.assign(form=forms, boundary=boundaries)
        return table[GATE_COLUMNS]  # Only what differs from the base, in its order.

    @cached_property
    def space(self) -> WordSpace:
        return self._base.space if self._base else WordSpace(self._load_vectors())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.stored is None:
            return self.space.vocabulary
        return Vocabulary(self.stored.index[self.stored["has_vector"]].tolist())

    @cached_property
    def _scorer(self) -> DictionaryScorer:
        return DictionaryScorer(self.space)

    def computed(self, forms: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        # One scorer for one set of vectors, so that its scores are the same for every model.
        owner = self._base or self
        with owner._lock:  # Or visitors who come together would each build a scorer, of 100 MB.
            scorer = owner._scorer
        return model_measures(self._load_encoder(), scorer, forms, boundaries)

    def _of_unknown_words(
        self, forms: list[str], boundaries: list[int], gates: pd.Series[float]
    ) -> pd.DataFrame:
        """A word that is not stored has neither a vector nor a gloss."""
        places = [
            (item, position, character)
            for item, form in enumerate(forms)
            for position, character in enumerate(form, start=1)
        ]
        weights = pd.DataFrame(places, columns=["item", "position", "character"])
        weights["gate_weight"] = weights["character"].map(gates.dropna()).astype(float)
        rows = family_sizes(self.vocabulary, forms, boundaries)
        rows = rows.join(side_gates(weights, boundaries))
        return rows.assign(training_count=0.0, evidence="", has_vector=False)

    def __call__(
        self, forms: Sequence[str], boundaries: Sequence[int], typed: Sequence[str] = ()
    ) -> pd.DataFrame:
        if self.stored is None:
            if typed and self.space.keeps_script:
                pairs = zip(forms, typed, strict=True)
                forms = [as_written(word) if form else "" for form, word in pairs]
            return self.computed(forms, boundaries)
        rows = self.stored.reindex(pd.Index(list(forms), dtype="str")).reset_index(drop=True)
        asked = pd.DataFrame({"form": list(forms), "boundary": np.array(boundaries, int)})
        is_new = rows["boundary"].isna()
        is_split_elsewhere = ~is_new & (rows["boundary"] != asked["boundary"])
        parts = [rows[~is_new & ~is_split_elsewhere]]
        if is_new.any():
            new = asked[is_new]
            measured = self._of_unknown_words(
                new["form"].tolist(), new["boundary"].tolist(), self.stored["unknown_gate"]
            )
            parts.append(measured.set_axis(new.index))
        if is_split_elsewhere.any():
            resplit = asked[is_split_elsewhere]
            measured = self.computed(resplit["form"].tolist(), resplit["boundary"].tolist())
            parts.append(measured.set_axis(resplit.index))
        return pd.concat(parts).sort_index()

    def _cache_file(self) -> Path:
        """Named by the code too, so that an upgrade never shows the old measures."""
        digest = hashlib.sha256(self._stamp.encode())
        core = Path(__file__).parents[1]
        for source in sorted([*core.rglob("*.py"), *core.glob("words/*/*.parquet")]):
            digest.update(source.read_bytes())
        return home() / "cache" / "words" / f"{digest.hexdigest()[:24]}.parquet"

    def _measure_next_part(self) -> None:
        is_slow = self.stored is None
        if is_slow and not self._parts:
            content = read_cached(self._cache_file())
            if content:
                self._whole = parquet_table(content)
                return
        words = self.vocabulary.words
        size = _WORDS_AT_ONCE if is_slow else len(words)
        start = len(self._parts) * size
        typed = words[start : start + size]
        forms = list(map(normalise, typed)) if is_slow and self.space.keeps_script else typed
        part = word_table(forms, lexicon.usual_boundaries(forms), self, (), typed)
        self._parts.append(part.assign(word=pd.array(typed, "str")))
        if start + size >= len(words):
            self._whole = pd.concat(self._parts, ignore_index=True)
            self._parts = []
            if is_slow:
                with suppress(OSError):
                    write_cached(self._cache_file(), self._whole.to_parquet(), _KEPT_FILES)

    def whole_vocabulary(self, progress: Progress = no_progress) -> pd.DataFrame:
        """Shared between visitors, so nothing may change it.

        Whoever asks does the next part, so a click loses nothing and no part is done twice.
        """
        while self._whole is None:
            with self._lock:
                if self._whole is None:
                    self._measure_next_part()
            progress(len(self._parts) * _WORDS_AT_ONCE, len(self.vocabulary.words))
        return self._whole

    def ratios_by_frequency(self, count: str, progress: Progress) -> pd.DataFrame:
        """By form, for the longer words that have both. Stored measures need no lexicon for it."""
        table = self.stored
        if table is None:
            table = self.whole_vocabulary(progress).set_index("form")
        is_counted = (table[count] > 0) & (table.index.str.len() > 1)
        table = table.loc[is_counted, [count, "contribution_ratio"]].dropna().rename_axis(None)
        return table.assign(word=table.index)

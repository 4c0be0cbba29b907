"""A mixed run's word measures. A shipped run stores them, so that they need no torch."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy

from sentrep_core.analysis.measures import OF_THE_GATE, family_sizes, model_measures, side_gates
from sentrep_core.analysis.predictions import Progress, chunks, no_progress
from sentrep_core.analysis.words import as_written, word_table
from sentrep_core.data.vectors import WordVectors, read_vector_file
from sentrep_core.errors import InputError
from sentrep_core.files import parquet_table, read_cached, write_cached
from sentrep_core.lexicon import table as lexicon
from sentrep_core.lexicon.formula import Scorer
from sentrep_core.lexicon.space import WordSpace
from sentrep_core.paths import home
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import find_run, shipped_runs
from sentrep_core.runs.model import Model, as_model, network_of
from sentrep_core.text.segment import normalise
from sentrep_core.text.vocabulary import Vocabulary

STORED = "analyses/words"
_AT_ONCE, _KEPT_FILES = 4000, 5
_SCALE = 10_000  # Fractions are stored as whole numbers, which are half the size.


def vectors_in(folder: Run) -> WordVectors:
    """Of a mixed model's run, or of a folder that holds only its pretrained table."""
    read = folder.read_checked if folder.path("status.json").exists() else folder.read
    with folder.parsing(file := "pretrained.safetensors"):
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
        raise InputError(f"There are no starting vectors at {source}. {error}") from None
    if run.config.model != "mixed":
        raise InputError(f"{source} is a {run.config.model} model, so it has no word vectors.")
    return vectors_in(run).simplified()


class Measures:
    """Called with forms and their boundaries, it gives `model_measures` of them."""

    def __init__(self, model: Model) -> None:
        model.run.require("words")
        self.model, self._lock = model, threading.RLock()
        self._parts: list[pd.DataFrame] = []
        self._whole: pd.DataFrame | None = None
        if (stored := model.run.table(STORED)) is not None:
            fractions = stored.select_dtypes("Int32").astype(float) / _SCALE
            base, stored = stored.attrs.get("beside"), stored.assign(**fractions)
            rest = self._of_shipped(base).stored if base else None
            if rest is None:
                stored = stored.set_index("form")
            else:
                stored = rest.assign(**stored.set_axis(rest.index))
        self.stored: pd.DataFrame | None = stored

    @cached_property
    def skip_gram(self) -> str:
        """Cosines and counts are the corpus's, so a model with glossed vectors takes another's."""
        with self.model.run.parsing("vocab.json"):
            return str(json.loads(self.model.run.read("vocab.json")).get("skip_gram", ""))

    def _of_shipped(self, name: object) -> "Measures":
        """A run may be anybody's, so the model that it names is only ever a shipped one."""
        for run in shipped_runs():
            if run.folder.name == name:
                return measures_of(as_model(run.folder, "cpu"))
        raise self.model.run.damaged("it builds on a model that does not come with sentrep")

    def _base(self) -> "Measures":
        return self._of_shipped(self.skip_gram) if self.skip_gram else self

    @cached_property
    def space(self) -> WordSpace:
        return self._base().space if self.skip_gram else WordSpace(vectors_in(self.model.run))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.stored is None:
            return self.space.vocabulary
        return Vocabulary(self.stored.index[self.stored["has_vector"]].tolist())

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.space)

    def computed(self, forms: Sequence[str], boundaries: Sequence[int]) -> pd.DataFrame:
        base = self._base()  # One scorer for one set of vectors, so that its scores are the same.
        with base._lock:  # Or visitors who come together would each build a scorer, of 100 MB.
            scorer = base._scorer
        return model_measures(network_of(self.model).mixed, scorer, forms, boundaries)

    def _unknown(
        self, forms: list[str], boundaries: list[int], gates: "pd.Series[float]"
    ) -> pd.DataFrame:
        """A word that is not stored has neither a vector nor a gloss."""
        places = [(i, at, c) for i, form in enumerate(forms) for at, c in enumerate(form, start=1)]
        weights = pd.DataFrame(places, columns=["item", "position", "character"])
        weights["gate_weight"] = weights["character"].map(gates.dropna()).astype(float)
        rows = family_sizes(self.vocabulary, forms, boundaries).join(
            side_gates(weights, boundaries)
        )
        return rows.assign(training_count=0.0, evidence="", has_vector=False)

    def __call__(
        self, forms: Sequence[str], boundaries: Sequence[int], typed: Sequence[str] = ()
    ) -> pd.DataFrame:
        if self.stored is None:
            if typed and self.space.keeps_script:
                forms = [
                    as_written(word) if form else ""
                    for form, word in zip(forms, typed, strict=True)
                ]
            return self.computed(forms, boundaries)
        rows = self.stored.reindex(pd.Index(list(forms), dtype="str")).reset_index(drop=True)
        places, words = np.array(boundaries, int), np.array(forms, object)
        is_new = rows["boundary"].isna().to_numpy()
        is_other = ~is_new & (rows["boundary"] != places).to_numpy()
        parts = [rows[~is_new & ~is_other]]
        if is_new.any():
            new = self._unknown(
                words[is_new].tolist(), places[is_new].tolist(), self.stored["unknown_gate"]
            )
            parts.append(new.set_axis(rows.index[is_new]))
        if is_other.any():
            other = self.computed(words[is_other].tolist(), places[is_other].tolist())
            parts.append(other.set_axis(rows.index[is_other]))
        return pd.concat(parts).sort_index()

    def store(self, progress: Progress = no_progress) -> None:
        """For every word that the model or the lexicon knows."""
        met = network_of(self.model).mixed.training_counts
        forms = list(dict.fromkeys([*self.space.vocabulary.words, *lexicon.shipped().index, *met]))
        base = self._base().stored if self.skip_gram else None
        forms = forms if base is None else base.index.tolist()
        places = lexicon.look_up(forms, lexicon.usual_boundaries(forms))["boundary"].tolist()
        parts = [self.computed(forms[rows], places[rows]) for rows in chunks(len(forms), progress)]
        table = pd.concat(parts, ignore_index=True)
        for name in table.select_dtypes(np.floating).columns:
            if (table[name].dropna() % 1).any():
                table[name] = (table[name] * _SCALE).round().astype("Int32")
        table = table.assign(form=forms, boundary=places)
        if base is not None:  # Only what differs, in the same order.
            table = table[OF_THE_GATE]
            table.attrs = {"beside": self.skip_gram}
        self.model.run.write_table(STORED, table)

    def _cache(self) -> Path:
        """Named by the code too, so that an upgrade never shows the old measures."""
        digest, core = hashlib.sha256(self.model.run.stamp.encode()), Path(__file__).parents[1]
        for source in sorted([*core.rglob("*.py"), *core.glob("lexicon/*/*.parquet")]):
            digest.update(source.read_bytes())
        return home() / "cache" / "words" / f"{digest.hexdigest()[:24]}.parquet"

    def whole_vocabulary(self, progress: Progress = no_progress) -> pd.DataFrame:
        """Shared between visitors, so nothing may change it.

        Whoever asks does the next part, so a click loses nothing and no part is done twice.
        """
        forms = self.vocabulary.words
        size = _AT_ONCE if self.stored is None else len(forms)
        while True:
            with self._lock:
                is_cached = self.stored is None and not self._parts and self._whole is None
                if is_cached and (content := read_cached(self._cache())):
                    self._whole = parquet_table(content)
                if self._whole is not None:
                    return self._whole
                some = forms[(done := len(self._parts) * size) : done + size]
                plain = (
                    some
                    if self.stored is not None or not self.space.keeps_script
                    else list(map(normalise, some))
                )
                part = word_table(plain, lexicon.usual_boundaries(plain), self, (), some)
                self._parts.append(part.assign(word=pd.array(some, "str")))
                if done + size >= len(forms):
                    self._whole, self._parts = pd.concat(self._parts, ignore_index=True), []
                    with suppress(OSError):
                        if self.stored is None:
                            write_cached(self._cache(), self._whole.to_parquet(), _KEPT_FILES)
            progress(min(done + size, len(forms)), len(forms))


_measures, _OPENING = lru_cache(maxsize=3)(Measures), threading.RLock()


@lru_cache(maxsize=3)
def _stored_measures(folder: Path, stamp: str) -> Measures:
    return Measures(Model(Run(folder), "cpu"))


def measures_of(model: Model) -> Measures:
    with _OPENING:
        if model.run.path(f"{STORED}.parquet").exists():  # The same on every device, so shared.
            return _stored_measures(model.run.folder, model.run.stamp)
        return _measures(model)

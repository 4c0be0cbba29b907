"""What a run stores about its model, or can be asked for in another form."""

import pandas as pd

from sentrep_core.data import vectors
from sentrep_core.explain.maps import vocabulary_map
from sentrep_core.explain.ngrams import NgramTables
from sentrep_core.explain.umap_layout import umap_coordinates
from sentrep_core.messages import msg
from sentrep_core.metrics import Floats
from sentrep_core.runs.folder import Run
from sentrep_core.runs.model import Model


def stored_ngrams(run: Run) -> NgramTables:
    """Of its training texts."""
    run.require("detectors")
    by_topic = run.table("analyses/ngrams")
    by_detector = run.table("analyses/detectors")
    if by_topic is None or by_detector is None:
        raise run.damaged(msg("its n-gram tables are missing"))
    return NgramTables(by_topic, by_detector)


def confusion_grid(confusion: pd.DataFrame) -> pd.DataFrame:
    """The stored counts as a square: true classes down, and predicted ones across."""
    labels = sorted({*confusion["label"], *confusion["predicted"]})
    grid = confusion.pivot(index="label", columns="predicted", values="count")
    return grid.reindex(index=labels, columns=labels).fillna(0)


def stored_weights(run: Run) -> dict[str, Floats]:
    """By their names in the run's file."""
    with run.parsing("weights.safetensors"):
        return vectors.unpacked_weights(run.read_checked("weights.safetensors"))


def store_map(model: Model) -> None:
    """A UMAP of its vocabulary, so that the Map page need not wait for one."""
    points = vocabulary_map(model.network)
    places = umap_coordinates(points.vectors, wait=True)
    assert places is not None
    table = points.items[["item"]].assign(x=places[:, 0], y=places[:, 1])
    model.run.write_table("analyses/map", table)


def word_vector_file(model: Model, part: str = "final", binary: bool = False) -> bytes:
    """In word2vec's format, which cannot hold a word with a space."""
    words = [word for word in model.mixed.units() if word.split() == [word]]
    return vectors.word2vec_bytes(words, model.mixed.unit_vectors(words, part), binary)

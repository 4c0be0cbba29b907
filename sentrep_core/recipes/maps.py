"""A run's stored map."""

import time

from sentrep_core.analysis.maps import vocabulary_map
from sentrep_core.runs.model import Model, network_of
from sentrep_core.umap_worker import coordinates


def store_map(model: Model) -> None:
    points = vocabulary_map(network_of(model))
    while (places := coordinates(points.vectors)) is None:
        time.sleep(1)
    model.run.write_table(
        "analyses/map", points.items[["item"]].assign(x=places[:, 0], y=places[:, 1])
    )

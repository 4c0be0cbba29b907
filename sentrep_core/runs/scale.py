"""A mixed run's scale: how its features add up to a rating."""

from collections.abc import Sequence
from pathlib import Path

from sentrep_core.analysis.rating import LEAST_PAIRS, Scale, fit_scale
from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import catalogue
from sentrep_core.data.datasets import evaluation_rows
from sentrep_core.errors import InputError
from sentrep_core.runs.model import Model, network_of

SCALE = "analyses/rating-scale"


def scale_of(model: Model) -> Scale | None:
    """How the model predicts a rating, if it has met rated pairs."""
    if (table := model.run.table(SCALE)) is None:
        return None
    with model.run.parsing(f"{SCALE}.parquet"):
        return Scale.stored(table)


def calibrate(model: Model, data: Sequence[str]) -> Scale:
    """For a run that training gave no rated pairs."""
    network, rated = network_of(model, "words"), {}
    for source in data:
        config = TrainConfig(model="", data=source, remove_spaces=source in catalogue())
        rated[Path(source).name] = rows = evaluation_rows(config, "valid")[0]
        if "rating" not in rows:
            raise InputError(f"{source} has no rated pairs.")
    if (scale := fit_scale(network, rated)) is None:
        raise InputError(f"This needs {LEAST_PAIRS} readable pairs, with ratings that differ.")
    model.run.write_table(SCALE, scale.table())
    return scale

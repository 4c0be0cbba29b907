"""Fitting a finished run's predicted rating to rated pairs."""

from collections.abc import Sequence
from pathlib import Path

from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import catalogue
from sentrep_core.data.datasets import evaluation_rows
from sentrep_core.errors import InputError
from sentrep_core.explain.rating import LEAST_PAIRS, RATING_TABLE, RatingRegressor, fit_rating
from sentrep_core.runs.model import Model


def calibrate(model: Model, data: Sequence[str]) -> RatingRegressor:
    """For a run that training gave no rated pairs."""
    model.run.require("words")
    network = model.network
    rated = {}
    for source in data:
        config = TrainConfig(model="", data=source, remove_spaces=source in catalogue())
        rated[Path(source).name] = rows = evaluation_rows(config, "valid")[0]
        if "rating" not in rows:
            raise InputError(f"{source} has no rated pairs.")
    if (scale := fit_rating(network, rated)) is None:
        raise InputError(f"This needs {LEAST_PAIRS} readable pairs, with ratings that differ.")
    model.run.write_table(RATING_TABLE, scale.table())
    return scale

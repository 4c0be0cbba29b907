"""Fitting a finished run's predicted rating to rated pairs."""

from collections.abc import Sequence
from pathlib import Path

from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import public_sets
from sentrep_core.data.datasets import evaluation_rows
from sentrep_core.errors import InputError
from sentrep_core.explain.rating import RATING_TABLE, RatingRegressor
from sentrep_core.explain.rating_fit import LEAST_PAIRS, fit_rating
from sentrep_core.messages import msg
from sentrep_core.runs.model import Model


def calibrate(model: Model, data: Sequence[str]) -> RatingRegressor:
    """For a run that training gave no rated pairs."""
    model.run.require("words")
    network = model.network
    rated = {}
    for source in data:
        config = TrainConfig(model="", data=source, remove_spaces=source in public_sets())
        rows = evaluation_rows(config, "valid")[0]
        if "rating" not in rows:
            raise InputError(msg("{source} has no rated pairs.", source=source))
        rated[Path(source).name] = rows
    regressor = fit_rating(network, rated)
    if regressor is None:
        raise InputError(
            msg("This needs {count} readable pairs, with ratings that differ.", count=LEAST_PAIRS)
        )
    model.run.write_table(RATING_TABLE, regressor.table())
    return regressor

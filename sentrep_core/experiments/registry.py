"""The experiments that `sentrep reproduce` knows."""

from sentrep_core.errors import InputError
from sentrep_core.experiments import people, scripts, shipped
from sentrep_core.experiments.cells import Experiment

EXPERIMENTS = {
    found.name: found
    for found in (
        shipped.SIMILARITY,
        people.RATINGS,
        people.OPAQUE,
        people.SENSES,
        shipped.FAITHFULNESS,
        scripts.ACROSS_SCRIPTS,
        scripts.TABLE_4,
    )
}


def experiment(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name}. There are: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]

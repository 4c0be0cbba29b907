"""The experiments that `sentrep reproduce` knows."""

from sentrep_core.errors import InputError
from sentrep_core.papers import paper_a, paper_b, people, shipped
from sentrep_core.papers.cells import Experiment

SHIPPED = [shipped.SIMILARITY, shipped.ACROSS_SCRIPTS, shipped.FAITHFULNESS]
SHIPPED += [people.RATINGS, people.OPAQUE, people.STRUCTURE, people.LABELS, people.SENSES]
SHIPPED += [shipped.FIGURE_4]
PAPERS = [*paper_a.EXPERIMENTS, *paper_b.EXPERIMENTS]
EXPERIMENTS = {known.name: known for known in (*SHIPPED, *PAPERS)}


def experiment(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise InputError(f"There is no experiment {name}. There are: {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]

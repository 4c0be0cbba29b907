"""The experiments that `sentrep reproduce` knows."""

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_research.papers import (
    by_content,
    false_positives,
    gate,
    paper_a,
    paper_b,
    people,
    reaction_times,
    sense_labels,
    shipped,
    similarity,
    stimulus_checks,
    todays_news,
)
from sentrep_research.papers.cells import Experiment

SHIPPED = [similarity.EVERYDAY, similarity.SIMILARITY, similarity.WORDS, similarity.NEGATION]
SHIPPED += [gate.GATE]
SHIPPED += [shipped.ACROSS_SCRIPTS, todays_news.LAST_WEEK, by_content.BY_CONTENT]
SHIPPED += [todays_news.DOUBTS, shipped.FAITHFULNESS]
SHIPPED += [people.RATINGS, people.OPAQUE, people.STRUCTURE, people.LABELS, people.SENSES]
SHIPPED += [sense_labels.SENSE_LABELS]
SHIPPED += [stimulus_checks.STIMULUS_BALANCE, stimulus_checks.STIMULUS_READING]
SHIPPED += [reaction_times.REACTION_TIMES, false_positives.FALSE_POSITIVES, shipped.FIGURE_4]
PAPERS = [*paper_a.EXPERIMENTS, *paper_b.EXPERIMENTS]
EXPERIMENTS = {known.name: known for known in (*SHIPPED, *PAPERS)}


def experiment(name: str) -> Experiment:
    if name not in EXPERIMENTS:
        raise InputError(
            msg(
                "There is no experiment {name}. There are: {names}.",
                name=name,
                names=", ".join(EXPERIMENTS),
            )
        )
    return EXPERIMENTS[name]

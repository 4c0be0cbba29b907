"""From a model's measures and a user's files, to the pool of words and the stimuli."""

from dataclasses import replace

from sentrep_core.data.sources import Input, open_input
from sentrep_core.messages import msg, term
from sentrep_core.progress import Progress
from sentrep_core.study.design import Design
from sentrep_core.study.pool import Pool
from sentrep_core.study.saved_design import SavedDesign
from sentrep_core.study.stimuli import Stimuli, build_stimuli
from sentrep_core.words.measures import WordMeasures
from sentrep_core.words.table import measure_words


def stimulus_pool(
    measures: WordMeasures, candidates: Input | None, norms: Input | None, progress: Progress
) -> Pool:
    if candidates:
        measured = measure_words(candidates.cells("word"), measures, progress)
    else:
        measured = measures.whole_vocabulary(progress)
    origin = (
        candidates.table.name
        if candidates
        else msg("the vocabulary of {model_name}", model_name=term(measures.model_name))
    )
    origin += msg(", with norms from {name}", name=norms.table.name) if norms else ""
    return Pool.joining(measured, filter(None, (candidates, norms)), origin, measures.model_name)


def saved_pool(measures: WordMeasures, saved: SavedDesign, progress: Progress) -> Pool:
    """Without the design's own files, its columns are known only for the words that it saved."""
    if (
        saved.origin == msg("the vocabulary of {model_name}", model_name=term(measures.model_name))
        and saved.words.shape[1] == 1
    ):
        return stimulus_pool(measures, None, None, progress)
    pool = stimulus_pool(measures, open_input(saved.words, ["word"]), None, progress)
    note = msg(
        "This design was drawn from {origin}. To change its words, give those files too.",
        origin=term(saved.origin),
    )
    if saved.model != measures.model_name:
        note += " " + msg(
            "Choose its model, {model}, or the frequencies are not those it matched on.",
            model=saved.model,
        )
    return replace(pool, notes=[note], origin=saved.origin, size=saved.size, model=saved.model)


def draw_stimuli(measures: WordMeasures, pool: Pool, design: Design) -> Stimuli:
    return build_stimuli(pool, design, lambda forms: measure_words(forms, measures))

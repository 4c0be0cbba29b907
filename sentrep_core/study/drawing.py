"""From a model's measures and a user's files, to the pool of words and the stimuli."""

from dataclasses import replace

from sentrep_core.data.sources import Input, open_input
from sentrep_core.messages import msg, sentences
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
        origin = candidates.table.name
    else:
        measured = measures.whole_vocabulary(progress)
        origin = msg("the vocabulary of {model_name}", model_name=measures.model_name)
    if norms:
        origin = msg("{origin}, with norms from {file}", origin=origin, file=norms.table.name)
    files = [file for file in (candidates, norms) if file]
    return Pool.joining(measured, files, origin, measures.model_name)


def saved_pool(measures: WordMeasures, saved: SavedDesign, progress: Progress) -> Pool:
    """Without the design's own files, its columns are known only for the words that it saved."""
    # Users' files hold this text, so it is data: it stays even if the message above is reworded.
    is_of_vocabulary = saved.origin == f"the vocabulary of {measures.model_name}"
    has_own_columns = list(saved.words.columns) != ["word"]
    if is_of_vocabulary and not has_own_columns:
        return stimulus_pool(measures, None, None, progress)
    pool = stimulus_pool(measures, open_input(saved.words, ["word"]), None, progress)
    note: str = msg(
        "This design was drawn from {origin}. To change its words, give those files too.",
        origin=saved.origin,
    )
    if saved.model != measures.model_name:
        on_the_model = msg(
            "Choose its model, {model}, or the frequencies are not those it matched on.",
            model=saved.model,
        )
        note = sentences([note, on_the_model])
    return replace(pool, notes=[note], origin=saved.origin, size=saved.size, model=saved.model)


def draw_stimuli(measures: WordMeasures, pool: Pool, design: Design) -> Stimuli:
    return build_stimuli(
        pool,
        design,
        measure=lambda forms: measure_words(forms, measures),
        vectors=lambda forms: measures.space.vectors(forms),  # Only priming loads them.
    )

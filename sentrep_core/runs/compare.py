"""Several runs side by side."""

from collections.abc import Iterable, Sequence
from itertools import chain

import pandas as pd

from sentrep_core.config import as_typed
from sentrep_core.messages import clauses, comma_list, msg, term
from sentrep_core.runs.describe import main_metric
from sentrep_core.runs.folder import Run

_SHAPE_THE_SPLITS = {"valid_share", "test_share", "script", "remove_spaces", "columns", "sheet"}


def _scores_as_text(run: Run) -> dict[str, str]:
    texts: dict[str, str] = {}
    for split, scores in run.status().scores.items():
        for metric, score in scores.items():
            if score is not None:
                item = msg("{split} {metric}", split=term(split), metric=term(metric))
                texts[item] = f"{score:.4f}"
    return texts


def _settings_as_text(run: Run) -> dict[str, str]:
    return {setting: as_typed(value) for setting, value in run.config.model_dump().items()}


def _distinct_headings(names: list[str]) -> list[str]:
    """The table also has a column `item`."""
    headings = []
    for number, name in enumerate(names, start=1):
        is_taken = name == "item" or names.count(name) > 1
        headings.append(f"{name} ({number})" if is_taken else name)
    return headings


def comparison(runs: Sequence[Run]) -> pd.DataFrame:
    """A column a run: every score, then the settings that differ."""
    by_run = [_scores_as_text(run) for run in runs]
    score_names = list(dict.fromkeys(chain(*by_run)))
    scores = pd.DataFrame(by_run, columns=score_names)
    settings = pd.DataFrame([_settings_as_text(run) for run in runs])
    differing = settings.loc[:, settings.nunique(dropna=False) > 1]
    table = pd.concat([scores, differing], axis=1).fillna("").T
    table.columns = _distinct_headings([run.name for run in runs])
    table = table.reset_index(drop=True)
    # Only a column of objects keeps a message's arguments.
    table.insert(0, "item", pd.Series([*score_names, *differing], dtype=object))
    return table


def _differ(values: Iterable[object]) -> bool:
    return len(set(map(repr, values))) > 1


def _have_other_held_out_rows(runs: Sequence[Run]) -> bool:
    digests = [run.record.held_out for run in runs]
    if _differ(by_split["test"] for by_split in digests if "test" in by_split):
        return True
    if all(digests):
        return _differ(by_split.get("valid") for by_split in digests)
    # Older runs record no digests.
    return _differ(
        (run.record.rows.get("valid"), run.config.model_dump(include=_SHAPE_THE_SPLITS))
        for run in runs
    )


def comparison_caveats(runs: Sequence[Run]) -> list[str]:
    """Why these runs' scores may not be like for like."""
    causes = []
    if _differ(sorted(run.record.data_hashes.values()) for run in runs):
        causes.append(msg("they used different data"))
    elif _have_other_held_out_rows(runs):
        causes.append(
            msg("they were scored on different rows, or on the same rows in another form")
        )
    scores = [run.status().scores for run in runs]
    metrics = sorted({main_metric(by_split["valid"]) for by_split in scores if by_split})
    if len(metrics) > 1:
        causes.append(
            msg("their metrics differ ({metrics})", metrics=comma_list(map(term, metrics)))
        )
    if _differ(run.record.labels for run in runs if run.record.labels):
        causes.append(msg("their classes differ"))
    if _differ(run.config.also_validate for run in runs):
        causes.append(msg("their epochs were chosen on different sets"))
    if not all(scores):
        causes.append(msg("not all of them are finished"))
    if not causes:
        return []
    return [msg("These runs' scores are not like for like: {causes}.", causes=clauses(causes))]

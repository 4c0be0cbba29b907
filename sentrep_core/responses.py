"""The public function that fits a study's responses."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Unpack, get_args

import pandas as pd

from sentrep_core.call import Call, Options
from sentrep_core.data.sources import Source
from sentrep_core.errors import InputError
from sentrep_core.files import check_new_folder, write_folder
from sentrep_core.functions import words
from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.model import ModelLike
from sentrep_core.study import Filter, Question, fit_responses

Shown = Literal["terms", "tests", "random", "means", "partial", "left-out", "trials"]


def _listed(items: str | Sequence[str] | None) -> list[str]:
    return [items] if isinstance(items, str) else list(items or ())


def _filters(where: Mapping[str, str] | Sequence[str] | None) -> list[Filter]:
    if isinstance(where, Mapping):
        return [Filter(column, "=", [str(value)]) for column, value in where.items()]
    return [Filter.parse(text) for text in _listed(where)]


def regress(
    responses: Source,
    *,
    outcome: str,
    control: Sequence[str] = (),
    measure: Sequence[str] = ("transparency",),
    interaction: str = "",
    baseline: Mapping[str, str] | None = None,
    log: Sequence[str] = (),
    inverse: bool = False,
    random: Sequence[str] | None = None,
    slopes: bool = True,
    where: Mapping[str, str] | Sequence[str] | None = None,
    keep: Sequence[str] = (),
    accuracy: str = "",
    trim: tuple[float, float] | None = None,
    trim_sd: float | None = None,
    table: Shown = "terms",
    export: str | os.PathLike[str] | None = None,
    model: ModelLike = MIXED_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Regress times or accuracy on measures or conditions (column word, and perhaps subject)."""
    call = Call(options)
    if table not in get_args(Shown):
        choices = ", ".join(get_args(Shown))
        raise InputError(f"There is no table called {table}. Choose one of {choices}.")
    if export:
        check_new_folder(Path(export))
        if call.out and Path(call.out).resolve().is_relative_to(Path(export).resolve()):
            raise InputError(f"{call.out} is where the export goes. Choose another place for it.")
    asked = Question(
        outcome=outcome,
        measures=_listed(measure),
        controls=_listed(control),
        interaction=interaction,
        baselines={name: str(level) for name, level in (baseline or {}).items()},
        logged=_listed(log),
        inverse=inverse,
        random=_listed(random) or None,
        slopes=slopes,
        filters=_filters(where),
        keep=_listed(keep),
        accuracy=accuracy,
        bounds=trim,
        trim_sd=trim_sd,
    )
    model = call.model(model)
    given = call.read(responses, ["word"], ["subject"])
    places, distinct = pd.Series(given.cells("word")).factorize()
    measured = words(distinct.tolist(), model=model).iloc[places]
    found = fit_responses(given, measured, asked, call.progress)
    call.tell([found.paragraph, *found.warnings])
    if export:
        write_folder(Path(export), found.files())
    return call.result(getattr(found, table.replace("-", "_")))

"""The public function that fits a study's responses."""

from collections.abc import Mapping, Sequence
from typing import Literal, Unpack

import pandas as pd

from sentrep_core.call import Call, Options
from sentrep_core.data.columns import column_named
from sentrep_core.data.sources import Input, Source
from sentrep_core.errors import InputError
from sentrep_core.functions import words
from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.model import ModelLike
from sentrep_core.study import regression


def _listed(items: str | Sequence[str] | None) -> list[str]:
    return [items] if isinstance(items, str) else list(items or ())


def _chosen_rows(given: Input, where: Mapping[str, str] | None) -> Input:
    for column, value in (where or {}).items():
        given = given.where(column_named(given.table, column), [str(value)])
    return given


def regress(
    responses: Source,
    *,
    outcome: str,
    control: Sequence[str] = (),
    measure: Sequence[str] = ("transparency",),
    interaction: str = "",
    log: Sequence[str] = (),
    random: Sequence[str] | None = None,
    where: Mapping[str, str] | None = None,
    table: Literal["terms", "partial", "left-out"] = "terms",
    model: ModelLike = MIXED_MODEL,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Regress times or accuracy on our measures of the words (column word, and perhaps subject)."""
    call = Call(options)
    if table not in ("terms", "partial", "left-out"):
        raise InputError(f"There is no table called {table}. Choose terms, partial or left-out.")
    given = _chosen_rows(whole := call.read(responses, ["word"], ["subject"]), where)
    asked = regression.Question(
        outcome,
        _listed(measure),
        _listed(control),
        interaction,
        _listed(log),
        _listed(random) or None,
    )
    measured = words(given.cells("word"), model=model, device=call.device)
    found = regression.regress(
        given, measured, asked, len(whole.given) - len(given.given), call.progress
    )
    call.tell([found.described, *found.warnings])
    return call.result(getattr(found, table.replace("-", "_")))

"""Columns and conditions in the visitor's language. A user's own stay as they were typed."""

import pandas as pd

from pages._ui.translation import tr
from sentrep_core.study.design import column_label
from sentrep_core.study.stimuli import Stimuli


def column_title(column: str) -> str:
    return tr(column_label(column))


def with_conditions_translated(built: Stimuli) -> pd.DataFrame:
    names = {condition: tr(condition) for condition in built.candidates}
    return built.items.assign(condition=built.items["condition"].map(names))

"""Columns and conditions in the visitor's language. A user's own stay as they were typed."""

import pandas as pd

from pages._ui.translation import tr
from sentrep_core.messages import msg
from sentrep_core.study import Stimuli, column_label


def column_title(column: str) -> str:
    return tr(column_label(column))


def with_conditions_translated(built: Stimuli) -> pd.DataFrame:
    names = {condition: tr(condition) for condition in built.candidates}
    return built.items.assign(condition=built.items["condition"].map(names))


def with_levels_translated(items: pd.DataFrame, built: Stimuli) -> pd.DataFrame:
    """The column that gives each factor's level, and its heading."""
    for column, levels in built.levels.items():
        heading = f"{column}_level"
        if heading in items:
            shown = items[heading].map({level: tr(level) for level in levels})
            title = tr(msg("{column}: level", column=column_label(column)))
            items = items.assign(**{heading: shown}).rename(columns={heading: title})
    return items

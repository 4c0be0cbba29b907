"""Which columns go so closely with a factor that matching on them would undo it?"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sentrep_core.messages import msg
from sentrep_core.study.conditions import Conditions
from sentrep_core.study.design import Design, column_label
from sentrep_core.study.matching import as_numbers

_LARGEST_GAP = 1.2
"""In standard deviations. Beyond it, only each level's untypical words could be matched."""
_FEWEST_WORDS = 20


def _widest_gap(values: pd.Series, levels: np.ndarray) -> float:
    """Between the means of two levels, over the standard deviation within a level."""
    by_level = pd.DataFrame(as_numbers(values)).groupby(levels)
    if by_level.ngroups < 2 or by_level.size().min() < _FEWEST_WORDS:
        return 0.0
    means = by_level.mean()
    return float(((means.max() - means.min()) / (by_level.var().mean() ** 0.5 + 1e-9)).max())


def opposed_columns(groups: Conditions, design: Design, columns: Iterable[str]) -> dict[str, str]:
    """Each of these columns that works against a factor, with that factor."""
    if design.is_priming:  # Its factors divide the targets, and it is the primes that are matched.
        return {}
    names = list(columns)
    words = pd.concat([group[names] for group in groups.values()])
    levels = np.repeat(list(groups), [len(group) for group in groups.values()], axis=0)
    return {
        name: factor.column
        for index, factor in enumerate(design.crossed)
        for name in names
        if _widest_gap(words[name], levels[:, index]) > _LARGEST_GAP
    }


def opposition_note(column: str, factor: str, is_dropped: bool) -> str:
    labels = {"column": column_label(column), "factor": column_label(factor)}
    if is_dropped:
        return msg(
            "{column} is not matched: it goes so closely with the factor {factor} that matching "
            "would work against it.",
            **labels,
        )
    return msg(
        "{column} goes closely with the factor {factor}. It is matched as you asked, so the words "
        "are untypical of their conditions.",
        **labels,
    )

"""The conditions that a design's factors make, and the words that each may take."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.design import Design, Factor, level_label

_MOST_LEVELS = 6
_MOST_CONDITIONS = 16
Conditions = dict[tuple[str, ...], pd.DataFrame]
"""The candidates of each condition, by its level of each factor."""


def _levels(words: pd.DataFrame, factor: Factor) -> dict[str, "pd.Series[bool]"]:
    """Each level, with the words that are at it."""
    values = words[factor.column]
    low, high = factor.cuts
    if factor.is_transparency and not factor.levels:
        percentiles = words[factor.column.replace("transparency", "percentile")]
        return {msg("transparent"): percentiles >= high, msg("opaque"): percentiles <= low}
    if is_numeric_dtype(values) and not factor.levels and values.nunique() != 2:
        low_up_to, high_from = values.quantile([low / 100, high / 100])
        return {
            msg("high"): (values >= high_from) & (values > low_up_to),
            msg("low"): values <= low_up_to,
        }
    texts = values.map("{:g}".format) if is_numeric_dtype(values) else values
    commonest_first = texts.value_counts().index.tolist()
    levels = factor.levels or sorted(commonest_first)
    if not 2 <= len(levels) <= _MOST_LEVELS or set(levels) - set(commonest_first):
        raise InputError(
            msg(
                "The factor {column} needs 2 to {most_levels} of its values, as in "
                "{column}={example}. It has: {levels}.",
                column=factor.column,
                most_levels=_MOST_LEVELS,
                example="|".join(commonest_first[:2]),
                levels=", ".join(commonest_first[:12]),
            )
        )
    return {level_label(factor.column, level): texts == level for level in levels}


def conditions(words: pd.DataFrame, design: Design) -> Conditions:
    if words.empty:
        raise InputError(msg("No word passes the filters. Loosen them, or give more words."))
    factors = [_levels(words, factor) for factor in design.crossed]
    count = math.prod(map(len, factors))
    if count > _MOST_CONDITIONS:
        raise InputError(
            msg(
                "These factors make {count} conditions. The most is {most_conditions}.",
                count=count,
                most_conditions=_MOST_CONDITIONS,
            )
        )
    candidates = {}
    for levels in product(*factors):
        is_at_level = [factor[level] for factor, level in zip(factors, levels, strict=True)]
        candidates[levels] = words[np.all(is_at_level, axis=0)]
    return candidates


def condition_name(levels: Sequence[str], design: Design) -> str:
    if not design.factors and design.layout == "four-way":
        return "".join(level[0].upper() for level in levels)
    name = levels[0]
    for level in levels[1:]:
        name = msg("{first}/{second}", first=name, second=level)
    return name

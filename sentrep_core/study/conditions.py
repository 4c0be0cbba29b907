"""The conditions that a design's factors make, and the words that each may take."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.design import Design, Factor, Lock, level_label
from sentrep_core.study.labels import unfit_words
from sentrep_core.words.everyday import zipf
from sentrep_core.words.lexicon import look_up, shipped, usual_boundaries
from sentrep_core.words.selection import flagged
from sentrep_core.words.table import RARE_BELOW

_MOST_LEVELS = 6
_MOST_CONDITIONS = 16
_ENOUGH_FOR_PERCENTILES = 2000
"""The least transparent of a short list need not be opaque, nor the rest transparent."""
_ROUNDING = 1e-9
Conditions = dict[tuple[str, ...], pd.DataFrame]
"""The candidates of each condition, by its level of each factor."""


@cache
def _familiar_words() -> pd.DataFrame:
    """The lexicon's words that pass the usual filters."""
    usual = Design()
    rated = shipped().query("basis == 'rated'")
    unfit = [*unfit_words(), *unfit_words(["disputed"])]
    is_usual = (
        (rated.index.str.len() == 2)
        & rated["part_of_speech"].isin(usual.parts_of_speech)
        & ~flagged(rated, usual.excluded_flags)
        & ~rated.index.isin(unfit)
        & (rated["count"] >= RARE_BELOW)
        & (rated["english"] != "")
        & (zipf(rated.index.tolist()) >= usual.least_zipf)
    )
    forms = rated.index[is_usual].tolist()
    return look_up(forms, usual_boundaries(forms))


def _percentiles(values: pd.Series, factor: Factor) -> tuple[float, float]:
    low, high = values.quantile([cut / 100 for cut in factor.cuts])
    return low, high


def with_bounds(words: pd.DataFrame, design: Design, is_whole_pool: bool) -> Design:
    """With the values at which each factor's percentiles fall among these words."""
    bounds = dict(design.bounds)
    among = design.percentiles_among
    for factor in design.crossed:
        values = words[factor.column]
        if factor.column in bounds or factor.levels or not is_numeric_dtype(values):
            continue
        if factor.is_transparency and among != "rated":
            if len(words) < _ENOUGH_FOR_PERCENTILES:
                among = "familiar"
                values = _familiar_words()[factor.column]
            bounds[factor.column] = _percentiles(values, factor)
        elif factor.is_transparency or values.nunique() in (0, 2):
            continue
        elif is_whole_pool:
            bounds[factor.column] = _percentiles(values, factor)
        else:  # Only the words of a file without bounds are at hand, and half of those were low.
            saved = [form for text in design.saved for form in Lock.parse(text).forms]
            drawn = values[words["form"].isin(saved)]
            middle = (drawn if len(drawn) else values).median()
            bounds[factor.column] = (middle, middle)
    return design.model_copy(update={"bounds": bounds, "percentiles_among": among})


def _levels(words: pd.DataFrame, factor: Factor, design: Design) -> dict[str, "pd.Series[bool]"]:
    """Each level, with the words that are at it."""
    values = words[factor.column]
    upper, lower = (msg("high"), msg("low"))
    if factor.is_transparency:
        upper, lower = (msg("transparent"), msg("opaque"))
    if factor.column in design.bounds and is_numeric_dtype(values):
        low, high = design.bounds[factor.column]
        is_low = values <= low + _ROUNDING
        return {upper: (values >= high - _ROUNDING) & ~is_low, lower: is_low}
    if factor.is_transparency and not factor.levels:
        percentiles = words[factor.column.replace("transparency", "percentile")]
        return {upper: percentiles >= factor.cuts[1], lower: percentiles <= factor.cuts[0]}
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
    """`design` is from `with_bounds`. With no factor, all the words are one condition."""
    if words.empty:
        raise InputError(msg("No word passes the filters. Loosen them, or give more words."))
    factors = [_levels(words, factor, design) for factor in design.crossed]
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
        candidates[levels] = words[np.all(is_at_level, axis=0)] if levels else words
    return candidates


def condition_name(levels: Sequence[str], design: Design) -> str:
    if not design.factors and design.layout == "four-way":
        return "".join(level[0].upper() for level in levels)
    name = levels[0]
    for level in levels[1:]:
        name = msg("{first}/{second}", first=name, second=level)
    return name

"""When too few sets can be matched: which constraint binds?"""

import pandas as pd

from sentrep_core.messages import msg, sentences
from sentrep_core.study.design import Design, Factor, column_label
from sentrep_core.study.plan import plan_draw
from sentrep_core.study.pool import Pool
from sentrep_core.study.relations import Vectors
from sentrep_core.words.forms import word_form


def _without_gap(factor: Factor) -> str:
    """As `Factor.parse` takes it, with low and high meeting in the middle."""
    if factor.levels:
        return f"{factor.column}={'|'.join(factor.levels)}"
    middle = sum(factor.cuts) // 2
    return f"{factor.column}:{middle}:{middle + 1}"


def _looser_designs(design: Design) -> dict[str, Design]:
    """By the constraint that each one lacks."""

    def changed(**changes: object) -> Design:
        return design.model_copy(update=changes)

    looser: dict[str, Design] = {}
    for column in design.tolerances:
        others = {name: limit for name, limit in design.tolerances.items() if name != column}
        looser[msg("matching on {column}", column=column_label(column))] = changed(
            tolerances=others
        )
    if not design.repeat_characters:
        looser[msg("the ban on repeated characters")] = changed(repeat_characters=True)
    if design.excluded:
        looser[msg("your exclusions")] = changed(excluded=())
    looser[msg("the filters on flags, structure, part of speech and source")] = changed(
        excluded_flags=(), structures=(), parts_of_speech=(), sources=(), both_kinds=False
    )
    if design.least_zipf or design.screened:
        looser[msg("the filters on familiarity")] = changed(least_zipf=0, screened=False)
    if design.crossed:
        looser[msg("the gap between the two percentiles")] = changed(
            factors=tuple(map(_without_gap, design.crossed)), bounds={}
        )
    return looser


def sets_without_each_constraint(pool: Pool, design: Design, vectors: Vectors) -> pd.DataFrame:
    """`without` and `sets`, the most first."""
    # With room to spare, so that the constraint which binds hardest stands out.
    wanted = design.sets + min(4 * design.sets, 200)
    looser_designs = _looser_designs(design.model_copy(update={"sets": wanted}))
    counts = []
    for looser in looser_designs.values():
        matcher = plan_draw(pool, looser, vectors).matcher()
        matcher.barred = {word_form(step.partition("=")[0]) for step in looser.excluded}
        matcher.fill(range(1, wanted + 1))
        counts.append(len(matcher.sets))
    constraints = pd.Series(list(looser_designs), dtype=object)  # So that they stay messages.
    table = pd.DataFrame({"without": constraints, "sets": counts})
    return table.sort_values("sets", ascending=False, kind="stable", ignore_index=True)


def shortfall_warning(
    matched: int, design: Design, candidates: dict[str, int], relaxed: pd.DataFrame
) -> str:
    parts = [
        msg(
            "Only {matched} of {wanted} sets could be matched.", matched=matched, wanted=design.sets
        )
    ]
    scarcest = min(candidates, key=lambda condition: candidates[condition])
    if candidates[scarcest] < design.sets:
        parts.append(
            msg(
                "The {condition} condition has just {count} candidates.",
                condition=scarcest,
                count=candidates[scarcest],
            )
        )
    best = relaxed.iloc[0]
    if best["sets"] <= matched:
        parts.append(msg("No single constraint binds: give more words, or loosen several."))
    else:
        parts.append(
            msg(
                "What binds most is {constraint}: without it there are at least {sets}.",
                constraint=best["without"],
                sets=best["sets"],
            )
        )
    return sentences(parts)

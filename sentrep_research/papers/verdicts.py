"""From cells to a table of means, and from means to a plain verdict."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from sentrep_core.messages import msg, sentences
from sentrep_research.papers.cells import Claim

Place = tuple[str, str]
"""A row and a column."""
HOLDS = msg("Holds")
FAILS = msg("Does not hold")
PARTLY = msg("Holds in part")
UNCLEAR = msg("No clear difference")
UNDECIDED = msg("Too few runs to say")
SEEN = msg("Seen in one run")
NOT_SEEN = msg("Not seen in one run")
LEAST_GAP = 0.003
"""A difference counts when it is above this, and above the two sides' SDs over seeds together."""


def means(cells: pd.DataFrame, measure: str, places: Sequence[Place]) -> pd.DataFrame:
    """A line a place: our mean, with its SD and its number of seeds."""
    grouped = cells.reindex(columns=["row", "column", measure]).dropna().groupby(["row", "column"])
    summed = grouped.agg(mean=(measure, "mean"), sd=(measure, "std"), seeds=(measure, "size"))
    table = summed.reindex(pd.MultiIndex.from_tuples(places, names=["row", "column"]))
    return table.assign(seeds=table["seeds"].fillna(0).astype(int)).reset_index()


def grid(rows: Sequence[str], columns: Sequence[str]) -> list[Place]:
    return [(row, column) for row in rows for column in columns]


def _verdict(ahead: int, behind: int, comparisons: int) -> str:
    if not behind and 2 * ahead > comparisons:
        return HOLDS
    if behind > 2 * ahead:
        return FAILS
    return PARTLY if ahead else UNCLEAR


def beats(
    claim: str,
    table: pd.DataFrame,
    pairs: Sequence[tuple[Place, Place]],
    exact: Sequence[Place] = (),
) -> Claim:
    """The claim that in each pair, the first place has the higher figure.

    A side needs several seeds, unless it is quoted, or `exact`: computed with no random numbers.
    """
    table = table.set_index(["row", "column"])
    table["sd"] = table["sd"].mask(table.index.isin(exact) | (table["seeds"] == 0), 0)
    first = table.loc[[better for better, _worse in pairs]].reset_index()
    second = table.loc[[worse for _better, worse in pairs]].reset_index()
    spreads = first["sd"] + second["sd"]
    gaps = (first["mean"] - second["mean"])[spreads.notna()].dropna()
    if gaps.empty:
        return Claim(claim, UNDECIDED, msg("Its cells have one seed or none."))
    clear = gaps[gaps.abs() > spreads[gaps.index].clip(lower=LEAST_GAP)]
    ahead = int((clear > 0).sum())
    behind = int((clear < 0).sum())
    evidence: str = msg("The difference is {mean:+z.3f}.", mean=gaps.mean())
    if len(pairs) > 1:
        evidence = msg(
            "Of {count} comparisons, it is ahead in {ahead} and behind in {behind}, and any "
            "others are too close to call. The mean difference is {mean:+z.3f}.",
            count=len(gaps),
            ahead=ahead,
            behind=behind,
            mean=gaps.mean(),
        )
    unused = len(pairs) - len(gaps)
    if unused:
        remark = msg("{unused} more have one seed, and do not count.", unused=unused)
        evidence = sentences([evidence, remark])
    return Claim(claim, _verdict(ahead, behind, len(gaps)), evidence)


def rows_ahead(
    table: pd.DataFrame, columns: Sequence[str], *claims: tuple[str, Sequence[str], Sequence[str]]
) -> list[Claim]:
    """Each claim names the rows that should lead in these columns, and those that should trail."""
    judged = []
    for claim, leading, trailing in claims:
        pairs = [
            ((better, column), (worse, column))
            for better, worse, column in product(leading, trailing, columns)
        ]
        judged.append(beats(claim, table, pairs))
    return judged

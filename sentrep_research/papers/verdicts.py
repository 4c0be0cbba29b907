"""From cells to a table of means, and from means to a plain verdict."""

from collections.abc import Sequence

import pandas as pd

from sentrep_core.messages import msg
from sentrep_research.papers.cells import Claim

Place = tuple[str, str]
"""A row and a column."""
HOLDS, FAILS, PARTLY, UNCLEAR = (
    msg("Holds"),
    msg("Does not hold"),
    msg("Holds in part"),
    msg("No clear difference"),
)
UNDECIDED, UNTESTED = msg("Too few runs to say"), msg("Not tested at this scale")
SEEN, NOT_SEEN = msg("Seen in one run"), msg("Not seen in one run")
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
    first, second = (table.loc[[pair[side] for pair in pairs]].reset_index() for side in (0, 1))
    spreads = first["sd"] + second["sd"]
    gaps = (first["mean"] - second["mean"])[spreads.notna()].dropna()
    if gaps.empty:
        return Claim(claim, UNDECIDED, msg("Its cells have one seed or none."))
    clear = gaps[gaps.abs() > spreads[gaps.index].clip(lower=LEAST_GAP)]
    ahead, behind = int((clear > 0).sum()), int((clear < 0).sum())
    verdict = FAILS if behind > 2 * ahead else PARTLY if ahead else UNCLEAR
    if not behind and 2 * ahead > len(gaps):
        verdict = HOLDS
    evidence = msg("The difference is {mean:+z.3f}.", mean=gaps.mean())
    if len(pairs) > 1:
        evidence = msg(
            "Of {count} comparisons, it is ahead in {ahead} and behind in {behind}. The mean "
            "difference is {mean:+z.3f}.",
            count=len(gaps),
            ahead=ahead,
            behind=behind,
            mean=gaps.mean(),
        )
    unused = len(pairs) - len(gaps)
    return Claim(
        claim,
        verdict,
        evidence
        + (" " + msg("{unused} more have one seed, and do not count.", unused=unused))
        * bool(unused),
    )


def rows_ahead(
    table: pd.DataFrame, columns: Sequence[str], *claims: tuple[str, Sequence[str], Sequence[str]]
) -> list[Claim]:
    """Each claim names the rows that should lead in these columns, and those that should trail."""
    return [
        beats(claim, table, [((a, c), (b, c)) for a in better for b in worse for c in columns])
        for claim, better, worse in claims
    ]

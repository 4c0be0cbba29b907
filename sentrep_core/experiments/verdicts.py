"""From cells to a table of means, and from means to a plain verdict."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sentrep_core.experiments.cells import Claim

Place = tuple[str, str]
"""A row and a column."""
HOLDS, FAILS, PARTLY, UNCLEAR = "Holds", "Does not hold", "Holds in part", "No clear difference"
UNDECIDED = "Too few runs to say"
LEAST_GAP = 0.003
"""A difference counts when it is above this and above twice its standard error over seeds."""


def means(
    cells: pd.DataFrame,
    measure: str,
    places: Sequence[Place],
    published: Mapping[Place, float] | None = None,
) -> pd.DataFrame:
    """A line a place: the published figure, then ours with its SD and its number of seeds."""
    found = cells.reindex(columns=["row", "column", measure]).dropna()
    summed = found.groupby(["row", "column"]).agg(
        mean=(measure, "mean"), sd=(measure, "std"), seeds=(measure, "size")
    )
    table = summed.reindex(pd.MultiIndex.from_tuples(places, names=["row", "column"]))
    table.insert(0, "published", [(published or {}).get(place, np.nan) for place in places])
    return table.assign(seeds=table["seeds"].fillna(0).astype(int)).reset_index()


def grid(rows: Sequence[str], columns: Sequence[str]) -> list[Place]:
    return [(row, column) for row in rows for column in columns]


def by_place(columns: Sequence[str], figures: Mapping[str, Sequence[float]]) -> dict[Place, float]:
    return {
        (row, column): figure
        for row, values in figures.items()
        for column, figure in zip(columns, values, strict=True)
    }


def beats(claim: str, table: pd.DataFrame, pairs: Sequence[tuple[Place, Place]]) -> Claim:
    """The claim that in each pair, the first place has the higher figure."""
    table = table.set_index(["row", "column"])
    first, second = (table.loc[[pair[side] for pair in pairs]] for side in (0, 1))
    gaps = first["mean"].to_numpy() - second["mean"].to_numpy()
    variance = sum(
        (side["sd"] ** 2 / side["seeds"]).fillna(0).to_numpy() for side in (first, second)
    )
    if np.isnan(gaps).any():
        return Claim(claim, UNDECIDED, "Some of its cells have not been run.")
    is_clear = abs(gaps) > np.maximum(2 * np.sqrt(variance), LEAST_GAP)
    ahead, behind = int((is_clear & (gaps > 0)).sum()), int((is_clear & (gaps < 0)).sum())
    if ahead == 0:
        verdict = FAILS if behind else UNCLEAR
    else:
        verdict = (
            HOLDS
            if not behind and 2 * ahead > len(pairs)
            else FAILS
            if behind > 2 * ahead
            else PARTLY
        )
    if len(pairs) == 1:
        return Claim(claim, verdict, f"The difference is {gaps[0]:+z.3f}.")
    return Claim(
        claim,
        verdict,
        f"Of {len(pairs)} comparisons, it is ahead in {ahead} and behind in {behind}. The mean "
        f"difference is {gaps.mean():+z.3f}.",
    )

"""Does transparency predict MELD-SCH's reaction times, beyond frequency and strokes?"""

from collections.abc import Iterator
from functools import cache, partial

import pandas as pd

from sentrep_core.api import words
from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.sources import open_input
from sentrep_core.data.tables import parse_table
from sentrep_core.messages import msg, term
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.runs.listing import find_run
from sentrep_core.study import Question, fit_responses
from sentrep_research.papers.cells import Cell, Claim, Options, Result, described
from sentrep_research.papers.people import lexicon_digest

MEASURES = {
    "transparency": ("transparency", MIXED_MODEL),
    "dictionary_transparency": ("dictionary_transparency", MIXED_MODEL),
    msg("the guided gate's ratio"): ("contribution_ratio", MIXED_MODEL),
    msg("the paper's gate's ratio"): ("contribution_ratio", PAPERS_MODEL),
}
_BINS = 10


@cache
def _rows() -> pd.DataFrame:
    """The real words of two characters that have every measure."""
    table = parse_table(
        data_set("meld-sch").read("meld.csv"), "meld.csv", Reading(separator="comma")
    )
    rows = table.frame.query("lexicality == '1' and length == '2'")[
        ["word", "zRT", "wfreq", "tstroke"]
    ]
    scores = [words(rows["word"].tolist(), model=model)[name] for name, model in MEASURES.values()]
    return rows[pd.concat(scores, axis=1).notna().all(axis=1).to_numpy()]


def _effect(label: str) -> Result:
    measure, model = MEASURES[label]
    given = open_input(_rows(), ["word"])
    asked = Question("zRT", [measure], ["wfreq", "tstroke"], logged=["wfreq"], keep=["pseudowords"])
    found = fit_responses(given, words(given.cells("word"), model=model), asked)
    effect = found.terms.set_index("term").loc[measure]
    scale = effect["per_sd"] / effect["estimate"]
    values = found.partial["value"]
    bins = found.partial.drop(columns=["word", "measure"]).groupby(
        pd.qcut(values, _BINS, duplicates="drop")
    )
    return {
        "per_sd": effect["per_sd"],
        "low": effect["low"] * scale,
        "high": effect["high"] * scale,
        "p": effect["p"],
        "controls_r2": effect["controls_r2"],
        "added_percent": 100 * effect["added_r2"],
        "n": len(given.given),
        "partial": bins.mean().round(4).to_dict("list"),
    }


def _cells(options: Options) -> Iterator[Cell]:
    basis = [find_run(MIXED_MODEL).stamp, find_run(PAPERS_MODEL).stamp, lexicon_digest()]
    return (Cell({"measure": label}, basis, partial(_effect, label)) for label in MEASURES)


def _verdict(low: float, high: float, added_percent: float) -> str:
    if high < 0:
        return msg("Yes, slightly") if added_percent < 1 else msg("Yes")
    if low > 0:
        return msg("No: slower")
    return msg("No clear effect")


def _claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    return [
        Claim(
            msg(
                "Words that are higher in {measure} are recognised faster.",
                measure=term(row["measure"]),
            ),
            _verdict(row["low"], row["high"], row["added_percent"]),
            msg(
                "One SD more changes the standardised time by {per_sd:+.3f} ({low:+.3f} to "
                "{high:+.3f}). Frequency and strokes explain {controls_r2:.0%} of the variance, "
                "and this a further {added_percent:.2f}%.",
                per_sd=row["per_sd"],
                low=row["low"],
                high=row["high"],
                added_percent=row["added_percent"],
                controls_r2=row["controls_r2"],
            ),
        )
        for _, row in cells.iterrows()
    ]


REACTION_TIMES = described("reaction-times", _cells, lambda c: c.drop(columns="partial"), _claims)

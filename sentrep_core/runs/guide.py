"""A run's guide: which words it had, and what the gate made of them."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import pandas as pd

from sentrep_core.messages import msg, term
from sentrep_core.runs.folder import Run
from sentrep_core.words.guide import GUIDE_REPORT, GUIDE_WORDS, GUIDED, KEPT_OUT, LEXICON, UNRATED

if TYPE_CHECKING:
    pass


@lru_cache(maxsize=2)
def _groups(run: Run, stamp: str) -> pd.Series[str] | None:
    if (words := run.table(GUIDE_WORDS)) is None:
        return None
    return words.set_index("form")["is_kept_out"].map({False: GUIDED, True: KEPT_OUT})


def guide_groups(run: Run, forms: list[str]) -> list[str]:
    """What each word was to the run's guide. Empty if the run had none."""
    if (groups := _groups(run, run.stamp)) is None:
        return [""] * len(forms)
    return groups.reindex(forms).fillna(UNRATED).tolist()


def guide_summary(run: Run) -> str:
    if (report := run.table(GUIDE_REPORT)) is None:
        return msg("This model's gate saw no ratings.")
    guided, kept_out = (
        msg("{gate:+.2f} on the {count:,} words", gate=term(gate), count=count).replace(
            "+nan", "unknown"
        )
        for count, gate in report[["words", "gate_spearman"]].to_numpy(object)
    )
    ratings = "model-labelled" if run.record.settings["guide"] == LEXICON else "your"
    return msg(
        "This gate was taught from {ratings} ratings, so it is no independent evidence for them. "
        "Its Spearman with them is {guided} that guided it, and {kept_out} kept out.",
        ratings=term(ratings),
        guided=term(guided),
        kept_out=term(kept_out),
    )

"""A run's guide: which words it had, and what the gate made of them."""

from __future__ import annotations

from functools import lru_cache

import pandas as pd

from sentrep_core.messages import msg, sentences
from sentrep_core.runs.folder import Run
from sentrep_core.words.guide import GUIDE_REPORT, GUIDE_WORDS, GUIDED, KEPT_OUT, LEXICON, UNRATED


@lru_cache(maxsize=2)
def _groups(run: Run, stamp: str) -> pd.Series[str] | None:
    """The stamp is in the key, since a folder's run can be replaced."""
    words = run.table(GUIDE_WORDS)
    if words is None:
        return None
    return words.set_index("form")["is_kept_out"].map({False: GUIDED, True: KEPT_OUT})


def guide_groups(run: Run, forms: list[str]) -> list[str]:
    """What each word was to the run's guide. Empty if the run had none."""
    groups = _groups(run, run.stamp)
    if groups is None:
        return [""] * len(forms)
    return groups.reindex(forms).fillna(UNRATED).tolist()


def _correlation(spearman: float) -> str:
    return msg("unknown") if pd.isna(spearman) else f"{spearman:+.2f}"


def guide_summary(run: Run) -> str:
    report = run.table(GUIDE_REPORT)
    if report is None:
        return msg("This model's gate saw no ratings.")
    if run.record.settings["guide"] == LEXICON:
        caveat = msg("This gate was trained on the lexicon's ratings, so it cannot confirm them.")
    else:
        caveat = msg("This gate was trained on your ratings, so it cannot confirm them.")
    by_group = report.set_index("group")
    spearman = by_group["gate_spearman"]
    agreement = msg(
        "Its Spearman with them is {guided_spearman} on the {guided_words:,} words that guided "
        "it, and {kept_out_spearman} on the {kept_out_words:,} words kept out.",
        guided_spearman=_correlation(spearman[GUIDED]),
        guided_words=by_group["words"][GUIDED],
        kept_out_spearman=_correlation(spearman[KEPT_OUT]),
        kept_out_words=by_group["words"][KEPT_OUT],
    )
    return sentences([caveat, agreement])

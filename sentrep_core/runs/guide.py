"""A run's guide: reading a user's ratings for it, and what the gate made of them."""

from collections.abc import Container
from functools import lru_cache

import pandas as pd

from sentrep_core.analysis.gates import character_weights, contributions
from sentrep_core.analysis.measures import side_gates
from sentrep_core.analysis.words import parse_word
from sentrep_core.data.columns import by_heading
from sentrep_core.data.ratings import by_rater, likely_layout
from sentrep_core.data.sources import Input
from sentrep_core.errors import InputError
from sentrep_core.lexicon.guide import LEXICON, as_guide
from sentrep_core.lexicon.table import look_up
from sentrep_core.metrics import spearman
from sentrep_core.models import MixedEncoder
from sentrep_core.runs.folder import Run

GUIDE, WORDS, REPORT = "data/guide", "analyses/guide-words", "analyses/guide"
GUIDED, KEPT_OUT, UNRATED = "guided", "kept out", "no rating"


def own_guide(given: Input, characters: Container[str]) -> tuple[pd.DataFrame, str]:
    """From ratings of words, of their constituents, or both. With a note on how they were read."""
    numeric, name = given.numeric_columns, given.table.name
    columns = {side: by_heading(numeric, f"{side}_rating") for side in ("c1", "c2")}
    if any(columns.values()):
        columns["whole"] = given.columns.get("rating") or by_heading(numeric, "rating")
        used = {role: column for role, column in columns.items() if column}
        ratings = pd.DataFrame({role: given.numbers(column) for role, column in used.items()})
        ratings.index, headings = pd.Index(given.cells("word")), list(used.values())
    elif (layout := likely_layout(given)).is_time:
        raise InputError(f"{name} holds reaction times, and a guide needs transparency ratings.")
    else:
        ratings, headings = by_rater(given, layout).mean(axis=1).to_frame("whole"), layout.values
    forms, boundaries, _ = zip(*map(parse_word, ratings.index.tolist() or [""]), strict=True)
    places = look_up(forms, boundaries)[["form", "boundary"]]
    ratings = ratings.reindex(columns=["whole", "c1", "c2"]).reset_index(drop=True)
    guide = as_guide(places.join(ratings), characters, name)
    return guide, (
        f"The guide is {', '.join(headings)} of {name}, where higher is more transparent. It has "
        f"{len(guide):,} usable words of {len(set(forms)):,}, and "
        f"{guide['is_kept_out'].sum():,} are kept out to check the gate on."
    )


def agreement_with(encoder: MixedEncoder, ratings: pd.DataFrame) -> dict[str, float]:
    """Spearman of the gate weights with c1 and c2, and of the contribution ratio with whole."""
    forms = ratings["form"].tolist()
    gates = side_gates(character_weights(encoder, forms), ratings["boundary"].tolist())
    return {
        "words": len(forms),
        "gate_spearman": spearman(
            gates.to_numpy().ravel(), ratings[["c1", "c2"]].to_numpy().ravel()
        ),
        "ratio_spearman": spearman(
            contributions(encoder, forms)["contribution_ratio"], ratings["whole"]
        ),
    }


def store_report(run: Run, encoder: MixedEncoder, guide: pd.DataFrame) -> None:
    groups = {GUIDED: guide[~guide["is_kept_out"]], KEPT_OUT: guide[guide["is_kept_out"]]}
    rows = [{"group": name} | agreement_with(encoder, words) for name, words in groups.items()]
    run.write_table(REPORT, pd.DataFrame(rows))
    run.write_table(WORDS, guide[["form", "is_kept_out"]])


@lru_cache(maxsize=2)
def _groups(run: Run, stamp: str) -> "pd.Series[str] | None":
    if (words := run.table(WORDS)) is None:
        return None
    return words.set_index("form")["is_kept_out"].map({False: GUIDED, True: KEPT_OUT})


def guide_groups(run: Run, forms: list[str]) -> list[str]:
    """What each word was to the run's guide. Empty if the run had none."""
    if (groups := _groups(run, run.stamp)) is None:
        return [""] * len(forms)
    return groups.reindex(forms).fillna(UNRATED).tolist()


def guide_summary(run: Run) -> str:
    if (report := run.table(REPORT)) is None:
        return "This model's gate saw no ratings."
    guided, kept_out = (
        f"{gate:+.2f} on the {count:,} words".replace("+nan", "unknown")
        for count, gate in report[["words", "gate_spearman"]].to_numpy(object)
    )
    ratings = "model-labelled" if run.record.settings["guide"] == LEXICON else "your"
    return (
        f"This gate was taught from {ratings} ratings, so it is no independent evidence for them. "
        f"Its Spearman with them is {guided} that guided it, and {kept_out} kept out."
    )

"""What a study takes away: its lists, a page that runs them, and what describes it."""

import codecs
from collections.abc import Callable
from typing import Literal

import pandas as pd

from sentrep_core.data.export import csv_bytes, xlsx_bytes
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.experiment import experiment_page, instructions
from sentrep_core.study.lists import trial_lists
from sentrep_core.study.methods import design_methods
from sentrep_core.study.saved_design import design_file
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.words.codebook import codebook_table

Shown = Literal["stimuli", "balance", "alternatives", "lists", "rating-sheet", "methods"]
_RATING_IN_ENGLISH = (
    "How well could you guess each word's meaning from its characters? 1 is not at all, and 7 "
    "is fully. Leave a word that you do not know empty. Each rater fills one column."
)


def rating_sheet(built: Stimuli) -> pd.DataFrame:
    """In random order, and with no hint of the conditions."""
    words = pd.concat([built.items, built.targets])[["word"]]
    words = words.sample(frac=1, random_state=built.design.seed, ignore_index=True)
    return words.assign(**{f"rater{number}": "" for number in range(1, 6)})


def _rating_workbook(built: Stimuli) -> bytes:
    texts = instructions(built)
    how = pd.DataFrame({texts["rating_heading"]: [texts["rating"], _RATING_IN_ENGLISH]})
    return xlsx_bytes({"ratings": rating_sheet(built), "instructions": how})


def alternatives(built: Stimuli) -> pd.DataFrame:
    columns = ["set", "condition", "word", "target", "english", "word_structure", "flags"]
    others = [" ".join(map(built.shown, built.alternatives(form))) for form in built.items["form"]]
    return built.items.filter(columns).assign(alternatives=others)


def table(built: Stimuli, shown: Shown, of_the_scores: str) -> pd.DataFrame:
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "stimuli": lambda: built.asked_for,
        "balance": lambda: built.balance,
        "alternatives": lambda: alternatives(built),
        "lists": lambda: trial_lists(built),
        "rating-sheet": lambda: rating_sheet(built),
        "methods": lambda: pd.DataFrame({"methods": [design_methods(built, of_the_scores)]}),
    }
    if shown not in tables:
        raise InputError(
            msg(
                "There is no table called {shown}. Choose from {tables}.",
                shown=shown,
                tables=", ".join(tables),
            )
        )
    return tables[shown]()


def files(built: Stimuli, of_the_scores: str) -> dict[str, bytes]:
    """Each list is a conditions file for PsychoPy, so it has no byte order mark."""
    lists = trial_lists(built)
    contents = {
        "design.json": design_file(built),
        "stimuli.csv": csv_bytes(built.everything),
        "codebook.csv": csv_bytes(codebook_table(built.everything.columns)),
        "balance.csv": csv_bytes(built.balance),
        "rating-sheet.xlsx": _rating_workbook(built),
        "methods.txt": design_methods(built, of_the_scores).encode(),
        "experiment.html": experiment_page(built, lists),
    }
    for number, rows in lists.groupby("list_id"):
        contents[f"list-{number}.csv"] = csv_bytes(rows).removeprefix(codecs.BOM_UTF8)
    return contents

"""What an experiment takes away: its lists, a rating sheet, its methods, and the saved design."""

import codecs
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from sentrep_core.data.export import csv_bytes, xlsx_bytes
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.study.balance import balance_of
from sentrep_core.study.methods import design_methods
from sentrep_core.study.saved_design import design_file
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.words.codebook import codebook_table

Shown = Literal["stimuli", "balance", "alternatives", "lists", "rating-sheet", "methods"]
_INSTRUCTIONS = [
    "请判断：只看组成这个词的字，能在多大程度上猜出整个词的意思？1 表示完全猜不出，7 "
    "表示完全猜得出。不认识的词请留空。每位评分者填一列。",
    "How well could you guess each word's meaning from its characters? 1 is not at all, and 7 "
    "is fully. Leave a word that you do not know empty. Each rater fills one column.",
]


def _trials_of_list(built: Stimuli, index: int) -> pd.DataFrame:
    """Its stimuli and all the extras, shuffled. Lists are counted from 0 here."""
    items = built.items
    if built.design.rotate:
        conditions = len(built.candidates)
        set_index = items["set"].rank(method="dense") - 1
        condition_index = np.arange(len(items)) % conditions
        items = items[(set_index + index) % conditions == condition_index]
        shuffle = index
        is_backwards = False
    else:  # Every second list is the one before it backwards.
        shuffle = index // 2
        is_backwards = index % 2 == 1
    rows = pd.concat([items, built.extras], ignore_index=True)
    order = np.random.default_rng([built.design.seed, shuffle]).permutation(len(rows))
    return rows.iloc[order[::-1] if is_backwards else order]


def lists(built: Stimuli) -> pd.DataFrame:
    """The headings avoid `set` and `list`, which PsychoPy refuses as names."""
    design = built.design
    conditions = len(built.candidates)
    if design.rotate and design.lists % conditions:
        raise InputError(
            msg(
                "A Latin square of {conditions} conditions needs a multiple of {conditions} "
                "lists, not {lists}. Or turn the rotation off.",
                conditions=conditions,
                lists=design.lists,
            )
        )
    tables = []
    for index in range(design.lists or conditions):
        rows = _trials_of_list(built, index)
        is_word = (rows["condition"] != "pseudoword") | rows["set"].notna()
        columns = {
            "list_id": index + 1,
            "trial_no": np.arange(len(rows)) + 1,
            "word": rows["word"],
            "set_id": rows["set"].fillna(0).astype(int),
            "condition": rows["condition"],
            "is_word": is_word.astype(int),
            "correct_key": np.where(is_word, "j", "f"),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def rating_sheet(built: Stimuli) -> pd.DataFrame:
    """In random order, and with no hint of the conditions."""
    words = built.items[["word"]].sample(frac=1, random_state=built.design.seed, ignore_index=True)
    return words.assign(**{f"rater{number}": "" for number in range(1, 6)})


def alternatives(built: Stimuli) -> pd.DataFrame:
    shown = built.items[["set", "condition", "word", "english", "word_structure", "flags"]]
    others = [" ".join(built.alternatives(form)) for form in built.items["form"]]
    return shown.assign(alternatives=others)


def table(built: Stimuli, shown: Shown, of_the_scores: str) -> pd.DataFrame:
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "stimuli": lambda: built.everything,
        "balance": lambda: balance_of(built.items, built.design.reported),
        "alternatives": lambda: alternatives(built),
        "lists": lambda: lists(built),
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
    """The lists have no byte order mark, since programs read them."""
    sheet = rating_sheet(built)
    instructions = pd.DataFrame({"说明 instructions": _INSTRUCTIONS})
    contents = {
        "design.json": design_file(built),
        "stimuli.csv": csv_bytes(built.everything),
        "codebook.csv": csv_bytes(codebook_table(built.everything.columns)),
        "balance.csv": csv_bytes(balance_of(built.items, built.design.reported)),
        "rating-sheet.xlsx": xlsx_bytes({"ratings": sheet, "instructions": instructions}),
        "methods.txt": design_methods(built, of_the_scores).encode(),
    }
    for number, rows in lists(built).groupby("list_id"):
        contents[f"list-{number}.csv"] = csv_bytes(rows).removeprefix(codecs.BOM_UTF8)
    return contents

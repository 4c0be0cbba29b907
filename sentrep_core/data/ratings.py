"""People's judgements of words: the layouts that they come in, and the catalogue's sets."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.columns import by_heading, is_row_number
from sentrep_core.data.headings import role_headed
from sentrep_core.data.sources import Input
from sentrep_core.data.tables import parse_table
from sentrep_core.errors import InputError

RATING_SETS = {
    "sememe-scd": "Compositionality, rated from 0 to 3",
    "pku-morphology": "How many of a word's two characters lend it meaning",
    "meld-sch": "Lexical decision times of real words, as z scores",
}


class Layout(NamedTuple):
    kind: Literal["means", "wide", "long"]
    """One value a word, a column a rater, or a row a judgement."""
    values: list[str]
    rater: str | None
    is_time: bool


def _raters(values: pd.DataFrame, rating: str | None) -> list[str]:
    """Columns named alike, such as r1 and r2, or else named freely but on one scale."""
    stems = pd.Index([re.sub(r"\d+$|(?<=[_ ])[a-z]$", "", str(name).lower()) for name in values])
    if (alike := stems.duplicated(keep=False)).any() and (~alike).sum() <= 3:
        return list(values.columns[alike])
    for mean in values:
        others = values.drop(columns=mean)
        is_mean = np.allclose(others.mean(axis=1), values[mean], atol=0.051, equal_nan=True)
        if others.shape[1] > 1 and is_mean:
            return list(others.columns)
    tops = values.max()
    on_one_scale = len(tops) > 1 and tops.max() <= min(100, 2.5 * tops.min())
    return list(values.columns) if on_one_scale and not rating else []


def likely_layout(given: Input) -> Layout:
    table, word, rater = given.table, given.columns["word"], given.columns.get("rater")
    numeric = [given.columns["rating"]] if "rating" in given.columns else given.numeric_columns
    if not numeric:
        raise InputError(f"{table.name} has no column of numbers beside its words.")
    rater = rater or by_heading(
        [column for column in table.frame.columns if column != word], "rater"
    )
    free = [c for c in numeric if c != rater and not is_row_number(table, c)] or numeric
    free = [column for column in free if role_headed(column) != "norm"] or free
    rating, time = by_heading(free, "rating"), by_heading(free, "time")
    is_time = bool(time and not rating)
    if rater and table.frame[word].duplicated().any():
        return Layout("long", [rating or time or free[-1]], rater, is_time)
    values = table.frame[free].apply(pd.to_numeric, errors="coerce")
    if not time and (raters := _raters(values, rating)):
        return Layout("wide", raters, None, False)
    return Layout("means", [rating or time or free[0]], None, is_time)


def by_rater(given: Input, layout: Layout) -> pd.DataFrame:
    """A row a word and a column a rater. Means alone are one column. Repeats are averaged."""
    values = pd.DataFrame({column: given.numbers(column) for column in layout.values})
    words = given.table.frame[given.columns["word"]].rename("word")
    if layout.rater and layout.kind == "long":
        long = pd.DataFrame({"word": words, "rater": given.table.frame[layout.rater]})
        return long.assign(value=values.iloc[:, 0]).pivot_table(
            "value", "word", "rater", sort=False
        )
    return values.groupby(words, sort=False).mean().dropna(how="all")


def _catalogued(name: str, file: str, reading: Reading) -> pd.DataFrame:
    return parse_table(data_set(name).read(file), file, reading).frame


def pku_rows() -> pd.DataFrame:
    return _catalogued("pku-morphology", "val.tsv", Reading(separator="tab"))


def pku_lending() -> pd.DataFrame:
    """Whether each character lends meaning, in words whose senses agree. A 0 in a code says not."""
    rows = pku_rows()
    codes = rows["formation"].where(rows["formation"].isin(["00", "01", "10"]), "11")
    by_word = codes.groupby(rows["word"])
    agreed = by_word.first()[by_word.nunique() == 1].loc[
        lambda agreed_codes: agreed_codes.index.str.len() == 2
    ]
    return pd.DataFrame({"c1": agreed.str[0] == "1", "c2": agreed.str[1] == "1"})


def rating_set(name: str) -> pd.DataFrame:
    """As `by_rater` gives it."""
    if name == "pku-morphology":
        return pku_lending().sum(axis=1).to_frame("rating")
    if name == "meld-sch":
        rows = _catalogued(name, "meld.csv", Reading(separator="comma")).query("lexicality == '1'")
        times = pd.to_numeric(rows["zRT"], errors="coerce")
        return times.groupby(rows["word"], sort=False).mean().dropna().to_frame()
    # Records of eight lines: c1, c2 and the word, each with its sememes, then the rating.
    lines = [line.strip() for line in data_set(name).read("scd.txt").decode().splitlines()]
    ratings = pd.Series(lines[6::8], pd.Index(lines[4::8], name="word"), float, "rating")
    return ratings.groupby("word", sort=False).mean().to_frame()

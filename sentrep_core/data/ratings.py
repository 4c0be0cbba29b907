"""People's judgements of words: the layouts that they come in, and the catalogue's sets."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sentrep_core.config import Reading
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.columns import all_by_heading, by_heading, is_row_number, numbers
from sentrep_core.data.headings import heading_parts, role_headed
from sentrep_core.data.sources import Input
from sentrep_core.data.tables import parse_table
from sentrep_core.errors import InputError
from sentrep_core.messages import msg

RATING_SETS = {
    "sememe-scd": msg("Compositionality, rated from 0 to 3"),
    "pku-morphology": msg("How many of a word's two characters lend it meaning"),
    "meld-sch": msg("Lexical decision times of real words, as z scores"),
}
_DESCRIBING = {
    *("n", "count", "sd", "std", "se", "sem", "var", "min", "max", "人数", "标准差"),
    *("block", "list", "condition", "group", "set", "trial", "order", "session", "item"),
    *("条件", "组别", "区组", "顺序"),
}
"""In a heading, these tell of the ratings or of the design. Such a column is no one's values."""
_MEAN = re.compile(
    r"\b(mean|avg|average|m|rating|score|transparency)\b|平均|均值|均分|透明度|评分$"
)


class Layout(NamedTuple):
    kind: Literal["means", "wide", "long"]
    """One value a word, a column a rater, or a row a judgement."""
    values: list[str]
    rater: str | None
    is_time: bool


def _is_mean_of(values: pd.DataFrame, column: str) -> bool:
    others = values.drop(columns=column)
    means = others.mean(axis=1)
    return others.shape[1] > 1 and np.allclose(means, values[column], atol=0.051, equal_nan=True)


def _is_on_the_scale(column: "pd.Series[float]", raters: pd.DataFrame) -> bool:
    """It reaches about as high as they do, in whole numbers if theirs are."""
    top = raters.max().max()
    are_whole = (raters.fillna(0) % 1 == 0).all(axis=None)
    is_whole = (column.dropna() % 1 == 0).all()
    return bool(top / 2 <= column.max() <= 1.5 * top and is_whole == are_whole)


def _raters(values: pd.DataFrame, means: list[str]) -> list[str]:
    """Columns on one scale. Any that are named alike, such as r1 and r2, show which scale."""
    columns = list(values.columns)
    stems = pd.Index([re.sub(r"\d+$|(?<=[_ ])[a-z]$", "", name.lower()) for name in columns])
    alike = list(values.columns[stems.duplicated(keep=False)])
    if alike:
        # A rater may have typed their name over rater1.
        named = [
            column
            for column in columns
            if column not in means and _is_on_the_scale(values[column], values[alike])
        ]
        if not means or len(columns) - len(alike) <= 3:
            return [column for column in columns if column in alike or column in named]
    for column in columns:
        if _is_mean_of(values, column):
            return [other for other in columns if other != column]
    tops = values.max()
    on_one_scale = len(tops) > 1 and tops.max() <= min(100, 2.5 * tops.min())
    return columns if on_one_scale and not means else []


def _candidates(given: Input, rater: str | None) -> list[str]:
    """The columns that could hold people's values."""
    if "rating" in given.columns:
        return [given.columns["rating"]]
    columns = given.numeric_columns
    if not columns:
        raise InputError(
            msg("{name} has no column of numbers beside its words.", name=given.table.name)
        )
    columns = [c for c in columns if c != rater and not is_row_number(given.table, c)] or columns
    plain = [
        column
        for column in columns
        if role_headed(column) != "norm" and _DESCRIBING.isdisjoint(heading_parts(column))
    ]
    return plain or columns


def _the_one(columns: list[str], name: str) -> str:
    if len(columns) > 1:
        listed = ", ".join(columns[:12])
        first = columns[0]
        raise InputError(
            msg(
                "More than one column of {name} could hold people's values: {columns}. Choose "
                "one, as with --column rating={column}.",
                name=name,
                columns=listed,
                column=first,
            )
        )
    return columns[0]


def likely_layout(given: Input) -> Layout:
    table = given.table
    word = given.columns["word"]
    others = [column for column in table.frame.columns if column != word]
    rater = given.columns.get("rater") or by_heading(others, "rater")
    free = _candidates(given, rater)
    ratings = all_by_heading(free, "rating")[:1]
    times = all_by_heading(free, "time")
    is_time = bool(times and not ratings)
    means = ratings or [c for c in free if _MEAN.search(" ".join(heading_parts(c)))]
    if times and role_headed(times[0]):
        times = times[:1]  # zRT and RT are the same times.
    likeliest = ratings or times or means or free
    if rater and table.frame[word].duplicated().any():
        return Layout("long", [_the_one(likeliest, table.name)], rater, is_time)
    values = pd.DataFrame({column: numbers(table, column, strict=False) for column in free})
    raters = [] if times else _raters(values.replace(np.inf, np.nan), means)
    if raters:
        return Layout("wide", raters, None, False)
    return Layout("means", [_the_one(likeliest, table.name)], None, is_time)


def by_rater(given: Input, layout: Layout) -> pd.DataFrame:
    """A row a word and a column a rater. Means alone are one column. Repeats are averaged."""
    values = pd.DataFrame({column: given.numbers(column) for column in layout.values})
    words = given.table.frame[given.columns["word"]].rename("word")
    if layout.rater and layout.kind == "long":
        long = pd.DataFrame({"word": words, "rater": given.table.frame[layout.rater]})
        long["value"] = values[layout.values[0]]
        return long.pivot_table("value", "word", "rater", sort=False)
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
    agreed = by_word.first()[by_word.nunique() == 1]
    agreed = agreed[agreed.index.str.len() == 2]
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

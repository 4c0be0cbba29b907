"""Everything that we can say of a word, a row a word. `codebook` defines the columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.progress import Progress, chunks, no_progress
from sentrep_core.text import dictionary
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import normalise, visible
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.lexicon import USUAL_BOUNDARY, look_up, usual_boundaries
from sentrep_core.words.senses import SenseMethod, character_senses, sense_table
from sentrep_core.words.space import WordSpace

ModelMeasures = Callable[[Sequence[str], Sequence[int], Sequence[str]], pd.DataFrame]
FLAGS = (
    "name",
    msg("several senses"),
    "rare",
    msg("merged form"),
    msg("merged word"),
    "loanword",
    msg("single morpheme"),
    "abbreviation",
    "figurative",
)
RARE_BELOW = 30
MAX_LENGTH = 20
_LEVELS = {
    2.5: msg("opaque: its parts say little or nothing of its meaning"),
    4.5: msg("fairly opaque: its parts make sense only once you know the word"),
    6.5: msg("half transparent: its parts give the area of its meaning"),
    8.5: msg("fairly transparent: its meaning nearly follows from its parts"),
    10: msg("transparent: its meaning follows from its parts"),
}
# A bar is our boundary, but in 爸爸｜爸 it sets off a shorter variant, as in the HSK's lists.
_VARIANTS = re.compile(r"([^/／、;；(（]+)([/／、;；]).+|([^|｜]{2,})｜([^|｜]+)")
_NUMBERED = re.compile(r"\d+[、.．)）]\s*(?=[\u3400-\u9fff])")
_ASIDE = re.compile(r"[(（\[【][^()（）]*[)）\]】]")
_SENSE = re.compile(r"(.*[\u3400-\u9fff])\s?[1-9１-９¹²³⁴-⁹₁-₉①-⑨]")
_BOUNDARY = re.compile(r"\s*[|｜]\s*|\s+")


def _headword(cell: str) -> tuple[str, str]:
    """A dictionary's or a word list's cell without its extras, and what those were."""
    if cell.isalpha() or not has_han(cell):
        return cell, ""
    if numbered := _NUMBERED.match(cell):
        word = _headword(cell[numbered.end() :])[0]
        return word, msg("read as {word}, without its item number", word=word)
    if (variants := _VARIANTS.fullmatch(cell)) and (variants[2] or variants[4] in variants[3]):
        word = _headword((variants[1] or variants[3]).strip())[0]
        return word, msg("read as {word}, the first of its variants", word=word)
    if (word := _ASIDE.sub("", cell).strip()) != cell and has_han(word):
        return word, msg("read as {word}, without what is in brackets", word=word)
    if sense := _SENSE.fullmatch(cell):
        return sense[1], msg("read as {sense}, without its sense number", sense=sense[1])
    return cell, ""


def as_written(word: str) -> str:
    return _BOUNDARY.sub("", _headword(visible(word).strip())[0])


def word_form(word: str) -> str:
    return normalise(as_written(word))


def parse_word(word: str) -> tuple[str, int, str]:
    """The form, its boundary, and any reason for having none that the form does not show."""
    parts = [
        part for part in _BOUNDARY.split(normalise(_headword(visible(word).strip())[0])) if part
    ]
    if len(form := "".join(parts)) > MAX_LENGTH:
        return "", 0, msg("over {max_length} characters, so not a word", max_length=MAX_LENGTH)
    if len(form) < 2 or not has_han(form) or len(parts) > 2:
        return form, 0, msg("more than one boundary is marked") * (len(parts) > 2)
    return form, len(parts[0]) if len(parts) == 2 else USUAL_BOUNDARY, ""


def _joined(first: Any, second: Any) -> Any:
    return (first + "; " + second).str.strip("; ")


def word_table(
    forms: Sequence[str],
    boundaries: Sequence[int],
    measure: ModelMeasures,
    refusals: Sequence[str] = (),
    typed: Sequence[str] = (),
) -> pd.DataFrame:
    """The lexicon's columns, with one model's. That may tell the `typed` spellings apart."""
    table = look_up(forms, boundaries)
    table = table.join(
        measure(forms, table["boundary"].tolist(), typed).drop(columns="boundary", errors="ignore")
    )
    table["word"], table["length"] = table["form"], table["form"].str.len().where(lambda n: n > 0)
    table["training_count"] = table["training_count"].where(table["length"].notna())
    table["family_size"] = table["c1_family"] + table["c2_family"]
    table["log_family_size"] = np.log10(table["family_size"] + 1)
    table["log_frequency"] = np.log10(table["corpus_count"] + 1)

    def first_of(reasons: Mapping[str, Any]) -> "pd.Series[str]":
        codes = np.select(
            [np.array(rows, bool) for rows in reasons.values()], range(len(reasons)), -1
        )
        return pd.Series(pd.array([*reasons, ""], "str").take(codes))

    is_refused, has_no_ratio = table["boundary"] == 0, table["contribution_ratio"].isna()
    has_form = table["length"].notna()
    on_score = first_of(
        {reason: np.array(refusals) == reason for reason in set(refusals) - {""}}
        | {
            "empty": ~has_form,
            msg("no Chinese characters, so no transparency"): is_refused
            & (table["radicals"] == ""),
            msg("one character has no constituents"): is_refused,
            msg("not in the lexicon, nor are its constituents"): table["basis"] == "",
            msg(
                "not in the lexicon, so a rough estimate from its constituents' other words"
            ): table["basis"] == "rough",
            msg("not its usual boundary, so the constituents' scores are rough"): table[
                "side_basis"
            ]
            == "rough",
        }
    )
    on_model = first_of(
        {
            msg("the model has no composed vector for it"): has_no_ratio
            & table["has_vector"].astype(bool),
            msg("no vector of its own, so no cosines or contribution ratio"): has_no_ratio
            & has_form,
            msg("no skip-gram vector, so no cosines"): ~table["has_vector"].astype(bool) & has_form,
        }
    )
    table["note"] = _joined(on_score, on_model)
    table["flags"] = _joined(table["flags"], first_of({"rare": table["corpus_count"] < RARE_BELOW}))
    return table[list(CODEBOOK)]


def measure_words(
    words: Sequence[str], measure: ModelMeasures, progress: Progress = no_progress
) -> pd.DataFrame:
    """A word may mark its own boundary, with a bar or a space: 出租|车."""
    parts = []
    for rows in chunks(len(words) or 1, progress, 20_000):
        forms, boundaries, refusals = zip(*map(parse_word, words[rows] or [""]), strict=True)
        part = word_table(forms, boundaries, measure, refusals, words[rows])
        remarks = [_headword(visible(word).strip())[1] for word in words[rows] or [""]]
        parts.append(part.assign(note=_joined(pd.Series(remarks, dtype="str"), part["note"])))
    return pd.concat(parts, ignore_index=True)[: len(words)].assign(
        word=pd.array(list(words), "str")
    )


def word_neighbours(space: WordSpace, word: str, boundary: int) -> list[pd.DataFrame]:
    """The nearest words to the word's pretrained vector, and to the sum of its constituents'."""
    word = space.spelling(as_written(word))
    parts = [word[:boundary], word[boundary:]]
    vectors = space.vectors([word])[0], space.vectors(parts, compose=True).sum(axis=0)
    tables = [space.neighbours(vector, 8, [word, *parts]) for vector in vectors]
    return [
        near.assign(english=near["word"].map(normalise).map(dictionary.short_gloss))
        for near in tables
    ]


def family_table(
    space: WordSpace,
    measure: ModelMeasures,
    part: str,
    method: SenseMethod = "translation",
    clusters: int = 3,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The commonest words with this constituent, the most transparent first, and its senses."""
    part, form = space.spelling(part), normalise(part)
    family = space.vocabulary.families.get(part[:1], [])
    typed = [word for word in family if word.startswith(part) or word.endswith(part)][:400]
    forms = list(map(normalise, typed)) if space.keeps_script else typed
    table, sides = (
        word_table(forms, usual_boundaries(forms), measure, (), typed).assign(word=typed),
        [],
    )
    for side, position in (("c1", "first"), ("c2", "second")):
        names = {
            f"{side}_transparency": "score",
            f"{side}_percentile": "score_percentile",
            f"{side}_rating": "rating",
        }
        sides.append(table[table[side] == form].rename(columns=names).assign(position=position))
    table = pd.concat(sides).dropna(subset="score")
    table = table.sort_values(["position", "score"], ascending=[True, False], ignore_index=True)
    senses = character_senses(space, part, method, clusters) if len(part) == 1 else {}
    table["sense"] = (
        table["word"].map({w: label for label, ws in senses.items() for w in ws}).fillna("")
    )
    table["sense"] = table["sense"].where(table["rating"] > 2.5, "")  # It lends none there.
    columns = "word position score score_percentile corpus_count english evidence flags sense"
    columns += " rating score_source word_structure"
    return table[columns.split()], sense_table(space, senses)


def flagged(table: pd.DataFrame, flags: Sequence[str]) -> "pd.Series[bool]":
    if unknown := set(flags) - {*FLAGS, ""}:
        raise InputError(
            msg(
                "There is no flag called {unknown}. They are: {flags}.",
                unknown=unknown.pop(),
                flags=", ".join(FLAGS),
            )
        )
    return table["flags"].str.contains("|".join(filter(None, flags)) or "no flag")


def select_words(
    table: pd.DataFrame, names: str = "", latin: str = "", **allowed: Sequence[object]
) -> pd.DataFrame:
    """Each keyword is a column with its allowed values, or none for any. `names` and `latin` are
    left-out or only."""
    kept = pd.Series(True, table.index)
    for column, values in allowed.items():
        kept &= table[column].isin(values) if values else True
    if names in ("left-out", "only"):
        kept &= (table["part_of_speech"] == "name") == (names == "only")
    if latin in ("left-out", "only"):
        kept &= table["form"].str.contains("[A-Za-z]") == (latin == "only")
    return table[kept]


def binned_trend(
    table: pd.DataFrame, by: str, columns: Sequence[str], bins: int = 14
) -> pd.DataFrame:
    """Each column's mean and quartiles, in bins of equal width on the log of a count."""
    counted = table[table[by] > 0]
    logs = np.log10(counted[by].to_numpy(float))
    bands = (
        np.minimum((logs - logs.min()) * bins // max(np.ptp(logs), 1e-9), bins - 1)
        if len(logs)
        else logs
    )
    rows = [
        (column, rows[by].median(), len(values), values.mean(), *values.quantile([0.25, 0.75]))
        for _, rows in counted.groupby(bands)
        for column in columns
        if len(values := rows[column].dropna()) >= 5
    ]
    return pd.DataFrame(rows, columns=["measure", "count", "words", "mean", "low", "high"])


def frequency_finding(table: pd.DataFrame, by: str) -> tuple[float, float, bool]:
    """Wang et al., Figure 4: the mean ratio of rare words, of common ones, and whether it rises."""
    low, high = table[by].quantile([0.1, 0.9])
    rare, common = (
        table["contribution_ratio"][r].mean() for r in (table[by] <= low, table[by] >= high)
    )
    return rare, common, bool(common >= rare + 0.01)


def describe_word(row: "pd.Series[Any]") -> str:
    """A measured word, in a sentence or two."""
    if pd.isna(row["transparency"]):
        return msg(
            "{word} has no transparency score: {note}.", word=row["word"], note=term(row["note"])
        )
    level = next(text for top, text in _LEVELS.items() if row["predictability"] < top)
    gap = row["c1_rating"] - row["c2_rating"]
    more, less = (row["c1"], row["c2"]) if gap > 0 else (row["c2"], row["c1"])
    sides = (
        " " + msg("{more} lends more of its meaning than {less} does.", more=more, less=less)
    ) * bool(abs(gap) >= 2)
    source = (
        msg("a model-labelled rating") if row["score_source"] == "rated" else msg("an estimate")
    )
    if "a rough est" in row["note"]:
        source = msg("an estimate, and a rough one, since the lexicon lacks the word")
    return (
        msg("{word} is {level}.", word=row["word"], level=term(level))
        + sides
        + (" " + msg("This is {source}.", source=term(source)))
    )

"""Everything that we can say of a word, a row a word. `codebook` defines the columns."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sentrep_core.messages import Message, clauses, msg, term
from sentrep_core.progress import Progress, chunks, no_progress
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.everyday import character_zipf, zipf
from sentrep_core.words.facts import radicals, strokes
from sentrep_core.words.forms import ParsedWord, as_written, parse_word
from sentrep_core.words.lexicon import look_up

ModelMeasures = Callable[[Sequence[str], Sequence[int], Sequence[str]], pd.DataFrame]
RARE_BELOW = 30
ROUGH_ESTIMATE = msg("not in the lexicon, so a rough estimate from its constituents' other words")
_WORDS_AT_ONCE = 20_000


def codes_in(cell: str) -> list[str]:
    """A cell of flags or of notes may list several."""
    return cell.split("; ") if cell else []


def note_message(note: str) -> str:
    """A cell of the note column, in a form that can be translated."""
    if isinstance(note, Message):
        return note
    return clauses(map(term, codes_in(note)))


def _joined(first: "pd.Series[str]", second: "pd.Series[str]") -> "pd.Series[str]":
    return (first + "; " + second).str.strip("; ")


def _first_that_applies(rows_by_code: Mapping[str, Any]) -> "pd.Series[str]":
    """For each row, the first code whose mask is true there, or else an empty text."""
    masks = [np.array(rows, bool) for rows in rows_by_code.values()]
    choices = np.select(masks, range(len(masks)), -1)
    return pd.Series(pd.array([*rows_by_code, ""], "str").take(choices))


def _notes_on_score(table: pd.DataFrame, refusals: Sequence[str]) -> "pd.Series[str]":
    is_unsplit = table["boundary"] == 0
    has_no_han = table["radicals"] == ""
    has_no_basis = table["basis"] == ""
    has_rough_sides = table["side_basis"] == "rough"
    refused = {reason: np.array(refusals) == reason for reason in set(refusals) - {""}}
    return _first_that_applies(
        {
            **refused,
            "empty": table["form"] == "",
            msg("no Chinese characters, so no transparency"): is_unsplit & has_no_han,
            msg("one character has no constituents"): is_unsplit,
            msg("not in the lexicon, nor are its constituents"): has_no_basis,
            ROUGH_ESTIMATE: table["basis"] == "rough",
            msg("not its usual boundary, so the constituents' scores are rough"): has_rough_sides,
        }
    )


def _notes_on_model(table: pd.DataFrame) -> "pd.Series[str]":
    no_ratio = table["contribution_ratio"].isna()
    has_vector = table["has_vector"].astype(bool)
    has_form = table["length"].notna()
    return _first_that_applies(
        {
            msg("the model has no composed vector for it"): no_ratio & has_vector,
            msg("no vector of its own, so no cosines or contribution ratio"): no_ratio & has_form,
            msg("no skip-gram vector, so no cosines"): ~has_vector & has_form,
        }
    )


def _count_strokes_as_typed(table: pd.DataFrame, typed: Sequence[str]) -> None:
    """電腦 is looked up as 电脑, but it has strokes and radicals of its own."""
    spellings = {}
    for row, (form, word) in enumerate(zip(table["form"].tolist(), typed, strict=True)):
        if word == form:
            continue
        written = unicodedata.normalize("NFKC", as_written(word))
        if written != form and len(written) == len(form):
            spellings[row] = written
    if not spellings:
        return
    whole = pd.Series(spellings, dtype="str")
    splits = list(zip(whole.tolist(), table["boundary"][whole.index].tolist(), strict=True))
    firsts = [word[:boundary] for word, boundary in splits]
    seconds = [word[boundary:] if boundary else "" for word, boundary in splits]
    table.loc[whole.index, "strokes"] = strokes(whole)
    table.loc[whole.index, "c1_strokes"] = strokes(pd.Series(firsts, whole.index))
    table.loc[whole.index, "c2_strokes"] = strokes(pd.Series(seconds, whole.index))
    table.loc[whole.index, "radicals"] = whole.map(radicals)


def word_table(
    forms: Sequence[str],
    boundaries: Sequence[int],
    measure: ModelMeasures,
    refusals: Sequence[str] = (),
    typed: Sequence[str] = (),
) -> pd.DataFrame:
    """The lexicon's columns, with one model's. That may tell the `typed` spellings apart."""
    table = look_up(forms, boundaries)
    measured = measure(forms, table["boundary"].tolist(), typed)
    table = table.join(measured.drop(columns="boundary", errors="ignore"))
    _count_strokes_as_typed(table, typed or forms)
    table["zipf"] = zipf(forms)
    table["c1_frequency"] = character_zipf(table["c1"])
    table["c2_frequency"] = character_zipf(table["c2"])
    lengths = table["form"].str.len()
    table["word"] = table["form"]
    table["length"] = lengths.where(lengths > 0)
    table["training_count"] = table["training_count"].where(lengths > 0)
    table["family_size"] = table["c1_family"] + table["c2_family"]
    table["log_family_size"] = np.log10(table["family_size"] + 1)
    table["log_frequency"] = np.log10(table["corpus_count"] + 1)
    table["note"] = _joined(_notes_on_score(table, refusals), _notes_on_model(table))
    rare = _first_that_applies({"rare": table["corpus_count"] < RARE_BELOW})
    table["flags"] = _joined(table["flags"], rare)
    return table[list(CODEBOOK)]


def _with_remarks(notes: "pd.Series[str]", words: Sequence[ParsedWord]) -> "pd.Series[Any]":
    """Remarks and refusals have arguments, which only a column of objects keeps."""
    if not any(word.remark or word.refusal for word in words):
        return notes
    cells = []
    for word, note in zip(words, notes.tolist(), strict=True):
        if word.remark or word.refusal:
            others = [term(code) for code in codes_in(note) if code != word.refusal]
            note = clauses([word.remark, word.refusal, *others])
        cells.append(note)
    return pd.Series(cells, notes.index, dtype=object)


def look_up_word(word: str) -> "pd.Series[Any]":
    """What the lexicon alone says of it. That needs no model, so it is quick on a cold start."""
    parsed = parse_word(word)
    table = look_up([parsed.form], [parsed.boundary])
    notes = _with_remarks(_notes_on_score(table, [parsed.refusal]), [parsed])
    return table.assign(word=word, note=notes).iloc[0]


def measure_words(
    words: Sequence[str], measure: ModelMeasures, progress: Progress = no_progress
) -> pd.DataFrame:
    """A word may mark its own boundary, with a bar or a space: 出租|车."""
    parts = []
    # With no words, an empty one is measured and dropped, which leaves the columns.
    for rows in chunks(len(words) or 1, progress, _WORDS_AT_ONCE):
        parsed = [parse_word(word) for word in words[rows] or [""]]
        part = word_table(
            [word.form for word in parsed],
            [word.boundary for word in parsed],
            measure,
            [word.refusal for word in parsed],
            words[rows],
        )
        parts.append(part.assign(note=_with_remarks(part["note"], parsed)))
    table = pd.concat(parts, ignore_index=True).head(len(words))
    return table.assign(word=pd.array(list(words), "str"))

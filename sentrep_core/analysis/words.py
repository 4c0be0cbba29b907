"""Everything that we can say of a word, a row a word. `codebook` defines the columns."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sentrep_core.analysis import gates
from sentrep_core.analysis.predictions import Progress, chunks, no_progress
from sentrep_core.lexicon.codebook import CODEBOOK
from sentrep_core.lexicon.formula import scorer_of
from sentrep_core.lexicon.senses import Method, character_senses, sense_table
from sentrep_core.lexicon.space import WordSpace
from sentrep_core.models import MixedEncoder
from sentrep_core.text import dictionary
from sentrep_core.text.script import has_han
from sentrep_core.text.segment import normalise

FLAGS = ("name", "several senses", "rare", "merged form")
RARE_BELOW = 30
MAX_LENGTH = 20
_LEVELS = ("opaque", "fairly opaque", "in the middle", "fairly transparent", "transparent")
_BOUNDARY = re.compile(r"\s*[|｜]\s*|\s+")


def word_form(word: str) -> str:
    return _BOUNDARY.sub("", normalise(word))


def _parse(lexicon: WordSpace, word: str) -> tuple[str, int, str]:
    """The form, and its boundary or else why it has none."""
    parts = [part for part in _BOUNDARY.split(normalise(word)) if part]
    form = "".join(parts)
    if not form or len(form) > MAX_LENGTH:
        return "", 0, f"over {MAX_LENGTH} characters, so not a word" if form else "empty"
    if not has_han(form):
        return form, 0, "no Chinese characters, so no transparency"
    if len(form) == 1:
        return form, 0, "one character has no constituents"
    if len(parts) > 2:
        return form, 0, "more than one boundary is marked"
    return form, len(parts[0]) if len(parts) == 2 else lexicon.boundary(form), ""


def _flags(form: str, part_of_speech: str, count: float) -> str:
    readings = [entry for entry in dictionary.entries(form) if entry.meanings and not entry.is_name]
    applies = (
        part_of_speech == "name",
        len(readings) > 1 or any(len(entry.meanings) >= 4 for entry in readings),
        count < RARE_BELOW,
        any(len(dictionary.traditional_forms(character)) > 1 for character in form),
    )
    return "; ".join(flag for flag, does in zip(FLAGS, applies, strict=True) if does)


def _note(encoder: MixedEncoder, form: str, refusal: str, score: float, ratio: float) -> str:
    known = form in encoder.vocabulary.rows
    notes = [refusal]
    if not refusal and np.isnan(score):
        notes.append(
            "a constituent has neither a vector nor a gloss"
            if known or dictionary.is_headword(form)
            else "in neither the vocabulary nor the dictionary"
        )
    if form and np.isnan(ratio):
        notes.append(
            "the model has no composed vector for it"
            if known
            else "no vector of its own, so no cosines or contribution ratio"
        )
    return "; ".join(filter(None, notes))


def _side_gates(encoder: MixedEncoder, forms: list[str], boundaries: np.ndarray) -> pd.DataFrame:
    weights = gates.character_weights(encoder, forms if encoder.has_gate else [])
    items = weights["item"].to_numpy(int)
    weights["side"] = np.where(weights["position"] <= boundaries[items], "c1_gate", "c2_gate")
    means = weights[boundaries[items] > 0].groupby(["item", "side"])["gate_weight"].mean().unstack()
    return pd.DataFrame(means).reindex(index=range(len(forms)), columns=["c1_gate", "c2_gate"])


def _measure(encoder: MixedEncoder, words: Sequence[str]) -> pd.DataFrame:
    scorer = scorer_of(encoder.pretrained)
    lexicon = scorer.lexicon
    forms, places, refusals = (
        list(column) for column in zip(*(_parse(lexicon, word) for word in words), strict=True)
    )
    boundaries = np.array(places)
    measures = scorer.measures(
        [form * bool(at) for form, at in zip(forms, places, strict=True)], places
    )
    parts = [
        measures, scorer.scores(measures), gates.contributions(encoder, forms),
        _side_gates(encoder, forms, boundaries),
    ]  # fmt: skip
    table = pd.concat(parts, axis=1).assign(
        word=list(words), form=forms, length=[len(form) or np.nan for form in forms]
    )
    table["c1"] = [form[:at] for form, at in zip(forms, places, strict=True)]
    table["c2"] = [form[at:] if at else "" for form, at in zip(forms, places, strict=True)]
    for side in ("c1", "c2"):
        table[f"{side}_family"] = [
            lexicon.family_size(part) if part else np.nan for part in table[side]
        ]
    table["family_size"] = table["c1_family"] + table["c2_family"]
    table["log_family_size"] = np.log10(table["family_size"] + 1)
    table["corpus_count"] = counts = [lexicon.count(form) for form in forms]
    table["log_frequency"] = np.log10(table["corpus_count"] + 1)
    table["training_count"] = table["training_count"].where(table["length"].notna())
    described = []
    for form, refusal, count, score, ratio in zip(
        forms, refusals, counts, table["transparency"], table["contribution_ratio"], strict=True
    ):
        kind = dictionary.part_of_speech(form) if form else ""
        described.append(
            (
                dictionary.pinyin(form), dictionary.gloss(form), kind, _flags(form, kind, count),
                _note(encoder, form, refusal, score, ratio),
            )
        )  # fmt: skip
    table[["pinyin", "english", "part_of_speech", "flags", "note"]] = described
    return table[list(CODEBOOK)]


def measure_words(
    encoder: MixedEncoder, words: Sequence[str], progress: Progress = no_progress
) -> pd.DataFrame:
    """A word may mark its own boundary, with a bar or a space: 出租|车."""
    parts = [_measure(encoder, words[rows]) for rows in chunks(len(words), progress)]
    return pd.concat(parts, ignore_index=True) if parts else _measure(encoder, [""])[:0]


def neighbours(encoder: MixedEncoder, form: str, first: str, second: str) -> list[pd.DataFrame]:
    """The nearest words to the word's pretrained vector, and to the sum of its constituents'."""
    space = scorer_of(encoder.pretrained).lexicon
    vectors = space.vectors([form])[0], space.vectors([first, second], compose=True).sum(axis=0)
    tables = [space.neighbours(vector, 8, [form, first, second]) for vector in vectors]
    return [near.assign(english=near["word"].map(dictionary.short_gloss)) for near in tables]


def family_table(
    encoder: MixedEncoder, character: str, method: Method = "translation", clusters: int = 3
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The commonest words with this constituent, the most transparent first, and its senses."""
    family, space = (
        encoder.vocabulary.families.get(character[:1], []),
        scorer_of(encoder.pretrained).lexicon,
    )
    table = measure_words(
        encoder,
        [w for w in family if character in (w[: len(character)], w[-len(character) :])][:400],
    )
    sides = [
        table.assign(
            position=position,
            score=table[f"{c}_transparency"],
            score_percentile=table[f"{c}_percentile"],
        )
        for c, position in (("c1", "first"), ("c2", "second"))
    ]
    table = pd.concat(sides)[pd.concat([table["c1"], table["c2"]]).to_numpy() == character].dropna(
        subset="score"
    )
    table = table.sort_values(["position", "score"], ascending=[True, False], ignore_index=True)
    senses = character_senses(space, character, method, clusters) if len(character) == 1 else {}
    labels = {word: label for label, members in senses.items() for word in members}
    columns = "word position score score_percentile corpus_count english evidence flags"
    return table[columns.split()].assign(sense=table["word"].map(labels).fillna("")), sense_table(
        space, senses
    )


def select_words(
    table: pd.DataFrame, lengths: Sequence[int], pos: Sequence[str], names: str = "",
    latin: str = "",
) -> pd.DataFrame:  # fmt: skip
    """No lengths, or no parts of speech, means any. `names` and `latin` are left-out or only."""
    kept = (table["length"].isin(lengths) | (not lengths)) & (
        table["part_of_speech"].isin(pos) | (not pos)
    )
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


def explanation(row: "pd.Series[str]") -> str:
    """A measured word, in a sentence or two."""
    if pd.isna(row["transparency"]):
        return f"{row['word']} has no transparency score: {row['note']}."
    place = float(row["percentile"])
    level = _LEVELS[min(int(place // 20), 4)]
    gap = float(row["c1_transparency"]) - float(row["c2_transparency"])
    more, less = (row["c1"], row["c2"]) if gap > 0 else (row["c2"], row["c1"])
    sides = (
        f"Its meaning is closer to {more} than to {less}."
        if abs(gap) > 0.5
        else "It is about as close to one constituent as to the other."
    )
    return (
        f"{row['word']} is {level}: it scores above {place:.0f}% of two-character words. {sides} "
        f"This rests on {row['evidence']}."
    )

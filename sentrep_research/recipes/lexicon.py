"""Build the shipped lexicon from the model-labelled ratings. docs/lexicon.md is its data card."""

import bz2
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats
from sentrep_core.paths import PAPERS_MODEL, home
from sentrep_core.progress import Progress, chunks
from sentrep_core.runs.listing import list_runs
from sentrep_core.runs.model import Model, open_model
from sentrep_core.text import dictionary
from sentrep_core.text.script import is_han
from sentrep_core.words import facts
from sentrep_core.words.lexicon import RATINGS, SCORES, likely_boundary
from sentrep_core.words.measures import STORED_MEASURES, WordMeasures
from sentrep_core.words.rough import RoughEstimator
from sentrep_research.recipes import estimator, ratings

# Chosen on the development quarter of pku-morphology.
_ESTIMATE_SHARE = 0.15
_WHOLE_SHARE = 0.3
_COVERED = 0.9
_LEVELS = [0, 1.5, 3, 4.5, 6, 7, 8, 8.5, 9.01]


def _write(name: str, table: pd.DataFrame) -> None:
    table.to_parquet(
        facts.FOLDER / f"{name}.parquet", index=False, compression="zstd", compression_level=19
    )


def write_characters(unicode: Path) -> None:
    """Strokes and Kangxi radicals, from Unihan. Of two counts, the mainland's is first."""
    try:
        unihan = bz2.decompress((unicode / "Unihan_IRGSources.txt.bz2").read_bytes()).decode()
        listed = (unicode / "CJKRadicals.txt").read_text(encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}, a file of Unicode's data.") from None
    fields = (line.split("; ") for line in listed.splitlines() if line[:1].isdigit())
    radicals = {number: chr(int(code, 16)) for number, _, code in fields}
    lines = (line.split("\t") for line in unihan.splitlines() if line.startswith("U+"))
    rows = [(chr(int(code[2:], 16)), key, value.split()[0]) for code, key, value in lines]
    table = pd.DataFrame(rows).pivot(index=0, columns=1, values=2)
    used = set("".join(dictionary.headwords()))
    table = table[(table.index <= "\u9fff") | table.index.isin(used)].rename_axis("character")
    radical = table["kRSUnicode"].str.partition(".")[0].map(radicals)
    _write(
        "characters",
        pd.DataFrame(
            {"strokes": table["kTotalStrokes"].astype("int8"), "radical": radical}
        ).reset_index(),
    )


def _features(
    boundaries: "pd.Series[int]",
    states: Mapping[str, Floats],
    measures: WordMeasures,
    progress: Progress,
) -> Floats:
    """BERT's states of the word and of each constituent, and what vectors and glosses say."""
    forms = boundaries.index.tolist()
    places = boundaries.tolist()
    features = np.empty((len(forms), 3 * 768), np.float32)
    for row, form, boundary in zip(features, forms, places, strict=True):
        own = states[form].astype(np.float32)
        row[:] = np.concatenate(
            [own[0], own[1 : boundary + 1].mean(axis=0), own[boundary + 1 :].mean(axis=0)]
        )
    measured = pd.concat(
        measures.computed(forms[r], places[r]) for r in chunks(len(forms), progress)
    )
    measured = (
        measured.filter(regex="cosine|caoss|gloss|dictionary")
        .assign(
            count=np.log1p(measured["corpus_count"]),
            length=[min(len(form), 5) for form in forms],
            is_name=[kind == "name" for kind in dictionary.parts_of_speech(forms)],
            is_loan=["loanword" in dictionary.gloss(form, 9) for form in forms],
        )
        .astype(float)
    )
    scaled = ((measured - measured.mean()) / measured.std()).fillna(0).clip(-4, 4)
    features -= features.mean(axis=0)
    features /= features.std(axis=0)
    # Weighted up, or these few columns would be lost among BERT's.
    return np.hstack([features, 3 * scaled, measured.isna()], dtype=np.float32)


def as_scores(digits: pd.DataFrame) -> pd.DataFrame:
    """The word's score is its predictability, which also has a share in each constituent's."""
    whole_name, *side_names = RATINGS
    whole = digits[whole_name]
    sides = [(1 - _WHOLE_SHARE) * digits[name] + _WHOLE_SHARE * whole for name in side_names]
    return pd.concat([whole, *sides], axis=1, keys=SCORES)


def _intervals(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, list[list[float]]]:
    """At each level of our score, the range that holds most of a fresh labelling's scores."""
    curves = {}
    tail = (1 - _COVERED) / 2
    for kind, columns in (("whole", SCORES[:1]), ("constituent", SCORES[1:])):
        own = pd.Series(ours.loc[theirs.index, columns].to_numpy().ravel())
        fresh = pd.Series(theirs.loc[theirs.index, columns].to_numpy().ravel())
        bands = pd.cut(own, _LEVELS, right=False)
        levels = own.groupby(bands).mean()
        lows = fresh.groupby(bands).quantile(tail)
        highs = fresh.groupby(bands).quantile(1 - tail)
        curve = pd.concat([levels, lows, highs], axis=1).dropna().astype(float).round(2)
        curves[kind] = curve.to_numpy().T.tolist()
    return curves


def _flags(row: "pd.Series[str]") -> str:
    flags = ["name"] if row["name"] else []
    flags += [flag for flag in row["flags"].split("; ") if flag not in ("", "name")]
    flags += [mark for mark in ratings.MARKS.values() if row[mark] and mark != "name"]
    if row["word_structure"] == "single-morpheme":
        flags.append("single morpheme")
    return "; ".join(flags)


def _estimates(
    labels: pd.DataFrame,
    digits: pd.DataFrame,
    boundaries: "pd.Series[int]",
    measures: WordMeasures,
    progress: Progress,
) -> pd.DataFrame:
    """The ratings and classes of every word in `boundaries`, where the labelled ones come first."""
    cache = home() / "cache" / "bert.npz"
    states = estimator.bert_states(boundaries.index.tolist(), cache, progress)
    fields = [labels[name].factorize() for name in ratings.CLASSES]
    features = _features(boundaries, states, measures, progress)
    targets = np.column_stack([codes for codes, _ in fields])
    scores, classes = estimator.estimate(features, digits.to_numpy(), targets, progress)
    estimates = pd.DataFrame(scores, boundaries.index, RATINGS)
    for name, (_, values), codes in zip(ratings.CLASSES, fields, classes.T, strict=True):
        estimates[name] = values[codes]
    return estimates


def _rough_estimates(labels: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """Of a tenth of the labelled words, from the other nine tenths."""
    common = labels[~labels["name"]]
    unseen = common.sample(frac=0.1, random_state=0)
    splits = list(zip(unseen.index, unseen["boundary"], strict=True))
    firsts = pd.Series([word[:boundary] for word, boundary in splits], unseen.index)
    seconds = pd.Series([word[boundary:] for word, boundary in splits], unseen.index)
    seen = scored.loc[common.index.difference(unseen.index)]
    return RoughEstimator(seen, SCORES + RATINGS).estimate(firsts, seconds).dropna()


def _write_about(
    labels: pd.DataFrame, rated: pd.DataFrame, estimates: pd.DataFrame, rough: pd.DataFrame
) -> None:
    """How well each kind of score agrees with labels that it did not see."""
    again = ratings.read_labels(second=True)
    about = {
        "intervals": {
            "rated": _intervals(rated, as_scores(again)),
            "estimated": _intervals(as_scores(estimates), as_scores(labels)),
            "rough": _intervals(rough, as_scores(labels.loc[rough.index])),
        },
        "agreement": {
            "second labelling": ratings.agreement(labels, again),
            "estimator": ratings.agreement(estimates, labels),
            "rough estimate": ratings.agreement(rough, labels.loc[rough.index]),
        },
    }
    (facts.FOLDER / "about.json").write_text(json.dumps(about) + "\n", encoding="utf-8")


def build(unicode: Path, progress: Progress) -> int:
    """Write the lexicon, and each shipped mixed model's measures. Returns the number of words."""
    write_characters(unicode)
    labels = ratings.read_labels()
    measures = open_model(PAPERS_MODEL, "cpu").measures
    vocabulary = measures.space.vocabulary
    counts = dict(zip(vocabulary.words, vocabulary.counts or (), strict=True))
    listed = [*vocabulary.words, *(word for word in dictionary.headwords() if len(word) <= 4)]
    listed += dictionary.common_pairs()
    unrated = sorted({w for w in listed if len(w) > 1 and is_han(w)} - set(labels.index))
    headwords = {word: counts.get(word, 0) for word in dictionary.headwords()}
    guessed = pd.Series([likely_boundary(word, headwords) for word in unrated], unrated)
    boundaries = pd.concat([labels["boundary"], guessed])
    digits = ratings.levelled(labels)
    estimates = _estimates(labels, digits, boundaries, measures, progress)

    # The estimate steadies a rating, and orders the many words that have the same digits.
    blended = digits + _ESTIMATE_SHARE * (estimates.loc[labels.index, RATINGS] - digits)
    rated = labels.join(as_scores(blended)).assign(basis="rated")
    others = (
        estimates.loc[unrated]
        .join(as_scores(estimates))
        .assign(basis="estimated", boundary=guessed)
    )
    forms = {*boundaries.index, *vocabulary.words, *headwords, *facts.characters()}
    table = facts.listed_facts(sorted(forms))
    scored = pd.concat([rated, others]).drop(columns="batch").join(table["flags"])
    scored["flags"] = scored.apply(_flags, axis=1)
    scored.loc[scored["name"], "part_of_speech"] = "name"
    table = (
        scored.drop(columns=list(ratings.MARKS.values())).reindex(table.index).combine_first(table)
    )
    table = table.fillna({"basis": "", "word_structure": "", "boundary": 0})

    _write_about(labels, rated, estimates, _rough_estimates(labels, scored))
    table[SCORES + RATINGS] = (100 * table[SCORES + RATINGS].astype(float)).round().astype("Int16")
    _write(
        "words",
        table.astype({"boundary": "int8"})
        .assign(count=pd.Series(counts, dtype=float))
        .reset_index(),
    )
    for item in list_runs():
        if item.origin == "shipped" and item.run.can("words"):
            table = Model(item.run, "cpu").measures.table_to_store(progress)
            item.run.write_table(STORED_MEASURES, table)
    return len(scored)

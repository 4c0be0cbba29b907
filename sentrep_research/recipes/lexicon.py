"""Build the shipped lexicon from the labels and the estimator's stored scores.

docs/lexicon.md is its data card. `estimates.py` is the slow step, which stores those scores.
"""

import bz2
from pathlib import Path

import pandas as pd

from sentrep_core.errors import InputError
from sentrep_core.paths import PAPERS_MODEL
from sentrep_core.progress import Progress
from sentrep_core.runs.listing import list_runs
from sentrep_core.runs.model import Model, open_model
from sentrep_core.text import dictionary
from sentrep_core.words import facts
from sentrep_core.words.lexicon import RATINGS, SCORES, shipped
from sentrep_core.words.measures import STORED_MEASURES
from sentrep_research.recipes import annotations, ratings, senses

ESTIMATES = Path(__file__).with_name("estimates.parquet")
# Chosen on the development quarter of pku-morphology.
_ESTIMATE_SHARE = 0.15
_WHOLE_SHARE = 0.3


def write_table(path: Path, table: pd.DataFrame) -> None:
    table.to_parquet(path, index=False, compression="zstd", compression_level=19)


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
    write_table(
        facts.FOLDER / "characters.parquet",
        pd.DataFrame(
            {"strokes": table["kTotalStrokes"].astype("int8"), "radical": radical}
        ).reset_index(),
    )


def as_scores(digits: pd.DataFrame) -> pd.DataFrame:
    """The word's score is its predictability, which also has a share in each constituent's."""
    whole_name, *side_names = RATINGS
    whole = digits[whole_name]
    sides = [(1 - _WHOLE_SHARE) * digits[name] + _WHOLE_SHARE * whole for name in side_names]
    return pd.concat([whole, *sides], axis=1, keys=SCORES)


def rated_scores(labels: pd.DataFrame, estimates: pd.DataFrame) -> pd.DataFrame:
    """The labels with levelled digits, and their scores."""
    digits = ratings.levelled(labels)
    # The estimate steadies a rating, and orders the many words that have the same digits.
    blended = digits + _ESTIMATE_SHARE * (estimates.loc[labels.index, RATINGS] - digits)
    return labels.assign(**digits.round(1)).join(as_scores(blended))


def _scored_words() -> pd.DataFrame:
    estimates = pd.read_parquet(ESTIMATES).set_index("form")
    # The idioms were drawn apart from the other words, so they are levelled apart.
    pools = [ratings.read_labels(folder=folder) for folder in ("ratings", "idioms")]
    rated = pd.concat(rated_scores(labels, estimates) for labels in pools)
    others = estimates.drop(index=rated.index)
    others = others.join(as_scores(others))
    scored = pd.concat([rated.assign(basis="rated"), others.assign(basis="estimated")])
    scored.loc[scored["name"].astype(bool), "part_of_speech"] = "name"
    return scored.drop(columns="batch")


def _flags(
    scored: pd.DataFrame, listed: "pd.Series[str]", with_second_meanings: set[str]
) -> list[str]:
    """The labellers' flags, with those of the dictionary's that they do not overrule."""
    usage = annotations.usage_flags()
    cells = []
    for form, row in zip(scored.index, scored.join(listed).to_dict("records"), strict=True):
        flags = ["name"] if row["name"] else []
        if form in with_second_meanings:
            flags.append("several senses")
        flags += [flag for flag in row["flags"].split("; ") if flag not in ("", "name")]
        flags += [mark for mark in ratings.MARKS.values() if row[mark] and mark != "name"]
        if row["word_structure"] == "single-morpheme":
            flags.append("single morpheme")
        cells.append("; ".join(flags + usage.get(form, [])))
    return cells


def _heads(scored: pd.DataFrame, kinds: "pd.Series[str]") -> list[str]:
    first = scored["c1_sense"].map(kinds).fillna("")
    second = scored["c2_sense"].map(kinds).fillna("")
    structures = scored["word_structure"]
    parts_of_speech = scored["part_of_speech"]
    return list(map(annotations.head, scored.index, structures, parts_of_speech, first, second))


def _store_measures(progress: Progress) -> None:
    """A shipped model stores its measures at the lexicon's boundaries, so they move together."""
    shipped.cache_clear()
    stored = open_model(PAPERS_MODEL, "cpu").measures.stored
    listed = shipped().query("boundary > 0")["boundary"]
    if stored is not None and (stored["boundary"].reindex(listed.index) == listed).all():
        return
    for item in list_runs():
        if item.origin == "shipped" and item.run.can("words"):
            table = Model(item.run, "cpu").measures.table_to_store(progress)
            item.run.write_table(STORED_MEASURES, table)


def build(progress: Progress) -> int:
    """Write the words, the senses and the second meanings. Returns the number of scored words."""
    vocabulary = open_model(PAPERS_MODEL, "cpu").measures.space.vocabulary
    counts = pd.Series(vocabulary.counts, vocabulary.words, dtype=float)
    inventory, word_senses = senses.sense_tables(senses.reviewed_families())
    second_meanings, first_meanings = annotations.second_meanings()
    scored = _scored_words().join(word_senses)

    forms = {*scored.index, *vocabulary.words, *dictionary.headwords(), *facts.characters()}
    table = facts.listed_facts(sorted(forms))
    for form, (pinyin, english) in first_meanings.items():
        zhuyin = dictionary.as_zhuyin(form, pinyin.split())
        table.loc[form, ["pinyin", "zhuyin", "english"]] = [pinyin, zhuyin, english]

    scored["flags"] = _flags(scored, table["flags"], set(second_meanings["form"]))
    scored["head"] = _heads(scored, inventory["kind"])
    scored["link"] = pd.Series(annotations.links())
    scored = scored.drop(columns=list(ratings.MARKS.values()))
    table = scored.reindex(table.index).combine_first(table)
    texts = ["basis", "word_structure", "c1_sense", "c2_sense", "head", "link"]
    table[texts] = table[texts].fillna("")
    table["boundary"] = table["boundary"].fillna(0).astype("int8")
    table[SCORES + RATINGS] = (100 * table[SCORES + RATINGS].astype(float)).round().astype("Int16")

    write_table(facts.FOLDER / "words.parquet", table.assign(count=counts).reset_index())
    write_table(facts.FOLDER / "senses.parquet", inventory.reset_index())
    write_table(facts.FOLDER / "second-meanings.parquet", second_meanings)
    _store_measures(progress)
    return len(scored)

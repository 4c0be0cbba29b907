"""What the default glyph model learns from: old and new headlines, and texts of no topic."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfVectorizer

from sentrep_core.config import GlyphConfig, TrainConfig
from sentrep_core.data.catalogue import data_set
from sentrep_core.data.corpus import corpus_files, paragraphs
from sentrep_core.data.datasets import (
    Examples,
    load_examples,
    open_examples,
    read_data_file,
    without_held_out,
)
from sentrep_core.data.vectors import WordVectors
from sentrep_core.metrics import Floats
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.text.script import Script, jieba_cut, to_script
from sentrep_core.text.segment import normalise
from sentrep_core.training.distillation import (
    TeacherOutputs,
    Words,
    in_scripts,
    linear_teacher,
    made_up,
)
from sentrep_research import headlines
from sentrep_research.recipes.teacher import sample

OLD = "thucnews-titles"
NEW = "taiwan-headlines"
SOURCES = (OLD, NEW, "toutiao", "ocnli", "waimai_10k")
OFF_TOPIC = ("news_travel", "news_culture", "news_car", "news_agriculture")
_CHANNELS = {
    "news_edu": "education",
    "news_entertainment": "entertainment",
    "news_finance": "finance",
    "news_game": "game",
    "news_world": "politics",
    "news_military": "politics",
    "news_house": "realty",
    "news_tech": "science",
    "news_story": "society",
    "news_sports": "sports",
    "news_stock": "stocks",
}
_HEADLINE = re.compile(r"[\u4e00-\u9fff][^。；，【]{11,33}[\u4e00-\u9fff]")
_MADE_UP = {OLD: 800_000, NEW: 200_000}
_OLD_ROWS_FOR_TODAY = 8000
"""Today's teacher needs a few old titles, for the topics that recent headlines seldom have."""
_SECTIONS_WEIGHT = 3
_LABEL_WEIGHT = 2.5
"""What a text's own label adds to the teacher's logit."""
_EVENNESS = 0.85
"""Enough for a doubt of "no topic", while the nearest topic still leads."""
_TODAYS_SCRIPTS: tuple[Script, ...] = ("taiwan", "taiwan", "simplified")


def _examples(name: str) -> Examples:
    return load_examples(TrainConfig(model="", data=name))


def labelled() -> Examples:
    """Both sets' training rows. The newer set's test split stays out of the run."""
    old = _examples(OLD)
    new = _examples(NEW)
    train = pd.concat([old.splits["train"], new.splits["train"]], ignore_index=True)
    return replace(
        old,
        splits=old.splits | {"train": train, "also_valid": new.splits["valid"]},
        hashes=old.hashes | new.hashes,
        credits=old.credits + new.credits,
    )


def toutiao(split: str) -> pd.DataFrame:
    """The titles alone, without their keywords."""
    source = data_set("toutiao")
    file = next(file for file in source.files if file.split == split)
    return read_data_file(source, file.model_copy(update={"append": ""}))


def unlike(texts: list[str], held_out: list[str]) -> list[str]:
    """Publishers copy each other, so a near copy of a held-out headline is left out too."""
    counter = TfidfVectorizer(analyzer="char", ngram_range=(2, 2)).fit(texts + held_out)
    nearest = (counter.transform(texts) @ counter.transform(held_out).T).max(axis=1).toarray()
    return [text for text, cosine in zip(texts, nearest[:, 0], strict=True) if cosine < 0.4]


def _of_no_topic(channels: pd.DataFrame) -> list[str]:
    talk = _examples("ocnli").splits["train"]
    reviews = _examples("waimai_10k").splits["train"]
    personal = talk["sentence2"][talk["sentence2"].str.contains("[我你他她]")]
    return [
        *sample(channels["text"][channels["label"].isin(OFF_TOPIC)], 10_000),
        *sample(personal.unique(), 10_000),
        *sample(reviews["text"], 2500),
    ]


def _recent(corpus: Path | None) -> pd.DataFrame:
    """The training headlines that are labelled by their content."""
    rows = headlines.by_content(corpus)
    sections = open_examples(NEW).splits
    held_out = [rows[rows["split"] == "test"], sections["valid"], sections["test"]]
    train = rows[rows["split"] == "train"]
    kept = unlike(train["text"].tolist(), pd.concat(held_out)["text"].tolist())
    return train[train["text"].isin(kept)]


def as_the_sections_have_it(recent: pd.DataFrame) -> pd.DataFrame:
    """The publishers file events abroad under politics, as THUCNews does, and shares as finance.

    Labels by content differ there, and a model can only follow both by learning house styles.
    """
    places = (headlines.FOLDER / "abroad.txt").read_text(encoding="utf-8").split()
    is_abroad = recent["text"].map(normalise).str.contains("|".join(places))
    labels = recent["label"].mask(is_abroad & (recent["label"] == "society"), "politics")
    labels = labels.mask((recent["region"] == "taiwan") & (labels == "stocks"), "finance")
    return recent.assign(label=labels)


def _words(texts: Iterable[str]) -> list[Words]:
    return [jieba_cut(normalise(text)) for text in texts]


class Teacher:
    """Linear classifiers, fitted to rows of `text` and `label`."""

    def __init__(self, rows: pd.DataFrame, vectors: WordVectors) -> None:
        self.classes = np.unique(rows["label"])
        self.logits = linear_teacher(_words(rows["text"]), rows["label"].tolist(), vectors)

    def __call__(self, texts: list[Words], labels: Sequence[str] = ()) -> Floats:
        """Each topic's probability. The student has no class for none, so it gets even odds."""
        logits = self.logits(texts)
        if labels:
            logits += _LABEL_WEIGHT * (np.array(labels)[:, None] == self.classes)
        is_none = self.classes == headlines.NONE
        evenness = _EVENNESS * softmax(logits, axis=1)[:, is_none].sum(axis=1, keepdims=True)
        topics = softmax(logits[:, ~is_none], axis=1)
        answers: Floats = (1 - evenness) * topics + evenness / topics.shape[1]
        return answers


def with_chatty_endings(texts: list[str], endings: list[str], seed: int) -> list[str]:
    """Some publishers' sections go with a house style, which says nothing of the topic."""
    rng = random.Random(seed)
    joints = ("！", "！", " ", "？", "")
    return [text + rng.choice(joints) + rng.choice(endings) for text in texts]


def _in_the_corpus(corpus: Path | None, examples: Examples) -> list[str]:
    """Lines that look like headlines, apart from those that are labelled."""
    lines = (line.strip() for line in paragraphs(corpus_files([corpus] if corpus else [])))
    found = sample(dict.fromkeys(filter(_HEADLINE.fullmatch, lines)), 16_000)
    tested = headlines.by_content(corpus).query("split == 'test'")
    kept = without_held_out(pd.DataFrame({"text": found}), examples.splits)
    return unlike(kept["text"].tolist(), tested["text"].tolist()) if found else []


def _mainland(
    config: GlyphConfig, examples: Examples, corpus: Path | None, teacher: Teacher
) -> tuple[list[str], Floats]:
    """Toutiao's titles, the corpus's headlines and texts of no topic, with their answers."""
    channels = without_held_out(toutiao("train"), examples.splits)
    topical = channels[channels["label"].isin(_CHANNELS)]
    found = _in_the_corpus(corpus, examples)
    hints = topical["label"].map(_CHANNELS).tolist() + [""] * len(found)
    of_topics = teacher(_words([*topical["text"], *found]), hints)
    others = 2 * _of_no_topic(channels)
    of_others = np.full((len(others), len(examples.labels)), 1 / len(examples.labels))
    texts = [*topical["text"], *found, *others]
    order = np.random.default_rng(0).permutation(len(texts))
    shuffled = in_scripts([texts[index] for index in order], config, is_traditional=False)
    return shuffled, np.concatenate([of_topics, of_others])[order]


def teacher_outputs(config: GlyphConfig, examples: Examples, corpus: Path | None) -> TeacherOutputs:
    """Each period has its own teacher, since one for both is worse on each."""
    vectors = starting_vectors(config.glyph_vectors)
    old = _examples(OLD).splits["train"]
    sections = [open_examples(NEW).splits["train"]] * _SECTIONS_WEIGHT
    todays = pd.concat([as_the_sections_have_it(_recent(corpus)), *sections])
    plain = todays["text"].tolist()
    endings = headlines.chatty_endings(plain)
    # The teacher too must learn that an ending changes nothing.
    chatty = todays.assign(text=with_chatty_endings(plain, endings, len(_TODAYS_SCRIPTS)))
    some_old = old.sample(_OLD_ROWS_FOR_TODAY, random_state=0)
    teachers = {
        OLD: Teacher(old, vectors),
        NEW: Teacher(pd.concat([some_old, todays, chatty]), vectors),
    }

    texts, of_mainland = _mainland(config, examples, corpus, teachers[NEW])
    answers = [of_mainland]
    of_todays = teachers[NEW](_words(plain), todays["label"].tolist())
    for seed, script in enumerate(_TODAYS_SCRIPTS):
        for form in (plain, with_chatty_endings(plain, endings, seed)):
            texts += [to_script(text, script) for text in form]
            answers.append(of_todays)
    for name, rows in ((OLD, old), (NEW, todays)):
        for chunk in made_up(_words(rows["text"]), vectors, _MADE_UP[name], 0):
            joined = list(map("".join, chunk))
            if name == NEW:
                texts += map(to_script, joined, cycle(_TODAYS_SCRIPTS))
            else:
                texts += in_scripts(joined, config, is_traditional=False)
            answers.append(teachers[name](chunk))
    credits = [
        "sentrep's model-labelled topics of recent Taiwanese and mainland headlines",
        "teacher: linear classifiers, fitted to the labelled headlines. They label the other "
        "headlines and the made-up texts.",
        *(f"(training split) {data_set(name).credit}" for name in SOURCES[2:]),
    ]
    if corpus:
        credits.append("(unlabelled) headlines in the corpus of the skip-gram vectors")
    return TeacherOutputs(texts, np.concatenate(answers), credits)

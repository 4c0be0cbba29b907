"""What the default glyph model learns from: old and new headlines, and texts of no topic."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.torch
import torch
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
from sentrep_core.files import write_whole
from sentrep_core.metrics import Floats
from sentrep_core.progress import Progress
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.text.script import Script, jieba_cut, to_script
from sentrep_core.text.segment import normalise
from sentrep_core.training.distillation import TeacherOutputs, in_scripts, linear_teacher, made_up
from sentrep_research import headlines
from sentrep_research.recipes.teacher import TEACHER, sample
from sentrep_research.recipes.topic_teacher import TopicTeacher

Report = Callable[[str], None]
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
_MADE_UP = 130_000
_CHEAP = 450_000
"""More made-up texts, which only the linear teacher labels: it is a hundred times as fast."""
# Of each teacher's logits, chosen by validation.
_TRANSFORMER_WEIGHT = 0.4
_LINEAR_WEIGHT = 0.9
_LABEL_WEIGHT = 2.5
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


def _transformer(
    train: pd.DataFrame, cache: Path, report: Report, progress: Progress
) -> TopicTeacher:
    torch.manual_seed(0)
    labels, classes = pd.factorize(train["label"], sort=True)
    teacher = TopicTeacher(len(classes))
    if not cache.exists():
        report("Fine-tuning the teacher")
        teacher.fit(list(map(normalise, train["text"])), labels.tolist(), progress)
        learned = {name: p.data for name, p in teacher.named_parameters() if p.requires_grad}
        write_whole(cache, safetensors.torch.save(learned))
    teacher.load_state_dict(safetensors.torch.load_file(cache), strict=False)
    return teacher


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


def _over_the_topics(logits: Floats, classes: list[str]) -> Floats:
    """The student has no class for none. It says so with odds that are nearly even."""
    column = classes.index(headlines.NONE)
    evenness = _EVENNESS * softmax(logits, axis=1)[:, [column]]
    topics = softmax(np.delete(logits, column, axis=1), axis=1)
    answers: Floats = (1 - evenness) * topics + evenness / topics.shape[1]
    return answers


def with_chatty_endings(texts: list[str], endings: list[str], seed: int) -> list[str]:
    """Some publishers' sections go with a house style, which says nothing of the topic."""
    rng = random.Random(seed)
    joints = ("！", "！", " ", "？", "")
    return [text + rng.choice(joints) + rng.choice(endings) for text in texts]


def teacher_outputs(
    config: GlyphConfig,
    examples: Examples,
    corpus: Path | None,
    cache: Path,
    report: Report,
    progress: Progress,
) -> TeacherOutputs:
    vectors = starting_vectors(config.glyph_vectors)
    recent = _recent(corpus)
    train = pd.concat([examples.splits["train"], recent])
    words = [jieba_cut(normalise(text)) for text in train["text"]]
    linear = linear_teacher(words, train["label"].tolist(), vectors)
    transformer = _transformer(train, cache, report, progress)
    classes = sorted(set(train["label"]))

    def taught(texts: list[str], labels: Sequence[str] = ()) -> Floats:
        """By both teachers, and by the texts' own labels where they have any."""
        plain = list(map(normalise, texts))
        logits = _TRANSFORMER_WEIGHT * transformer.scores(plain, progress)
        logits += _LINEAR_WEIGHT * linear(list(map(jieba_cut, plain)))
        if labels:
            logits += _LABEL_WEIGHT * (np.array(labels)[:, None] == np.array(classes))
        return _over_the_topics(logits, classes)

    report("Labelling headlines")
    channels = without_held_out(toutiao("train"), examples.splits)
    topical = channels[channels["label"].isin(_CHANNELS)].sample(24_000, random_state=0)
    lines = (line.strip() for line in paragraphs(corpus_files([corpus] if corpus else [])))
    found = sample(dict.fromkeys(filter(_HEADLINE.fullmatch, lines)), 16_000)
    held_out = examples.splits | {"recent": headlines.by_content(corpus).query("split == 'test'")}
    found = without_held_out(pd.DataFrame({"text": found}), held_out)["text"].tolist()
    seeds = words + [jieba_cut(normalise(text)) for text in topical["text"].tolist()[::4]]
    invented = ["".join(t) for chunk in made_up(seeds, vectors, _MADE_UP, 0) for t in chunk]
    others = _of_no_topic(channels)
    simplified = [*topical["text"], *found, *invented, *others]
    of_simplified = [
        taught(topical["text"].tolist(), topical["label"].map(_CHANNELS).tolist()),
        taught(found + invented),
        np.full((len(others), len(examples.labels)), 1 / len(examples.labels)),
    ]
    order = np.random.default_rng(0).permutation(len(simplified))
    texts = in_scripts([simplified[index] for index in order], config, is_traditional=False)
    answers = [np.concatenate(of_simplified)[order]]

    todays = pd.concat([recent, open_examples(NEW).splits["train"]])
    plain = todays["text"].tolist()
    endings = headlines.chatty_endings(plain)
    # Some teasers name a topic of their own, so only the vaguer half is used.
    sureness = softmax(linear([jieba_cut(normalise(text)) for text in endings]), axis=1).max(axis=1)
    endings = [endings[index] for index in np.argsort(sureness)[: len(endings) // 2]]
    of_todays = taught(plain, todays["label"].tolist())
    for seed, script in enumerate(_TODAYS_SCRIPTS):
        for form in (plain, with_chatty_endings(plain, endings, seed)):
            texts += [to_script(text, script) for text in form]
            answers.append(of_todays)
    for chunk in made_up(words, vectors, _CHEAP, 1):
        texts += in_scripts(list(map("".join, chunk)), config, is_traditional=False)
        answers.append(_over_the_topics(linear(chunk), classes))
    credits = [
        f"teacher: {TEACHER}, under its own terms, fine-tuned on those headlines. With linear "
        "classifiers, it labels the other headlines and the made-up texts.",
        "sentrep's model-labelled topics of recent Taiwanese and mainland headlines",
        *(f"(training split) {data_set(name).credit}" for name in SOURCES[2:]),
    ]
    if corpus:
        credits.append("(unlabelled) headlines in the corpus of the skip-gram vectors")
    return TeacherOutputs(texts, np.concatenate(answers), credits)

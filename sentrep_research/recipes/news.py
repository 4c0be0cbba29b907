"""What the default glyph model learns from: old and new headlines, and texts of no topic."""

import re
from collections.abc import Callable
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
from sentrep_core.text.script import jieba_cut, to_simplified
from sentrep_core.text.segment import normalise
from sentrep_core.training.distillation import TeacherOutputs, in_scripts, linear_teacher, made_up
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
_BEFORE_THE_TEST = 15_500
"""The unlabelled headlines have no dates, but are in order. The later ones are of the last week."""
_MADE_UP = 130_000
_CHEAP = 450_000
"""More made-up texts, which only the linear teacher labels: it is a hundred times as fast."""
# Of each teacher's logits, chosen by validation.
_TRANSFORMER_WEIGHT = 0.4
_LINEAR_WEIGHT = 0.9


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


def teacher_outputs(
    config: GlyphConfig,
    examples: Examples,
    corpus: Path | None,
    cache: Path,
    report: Report,
    progress: Progress,
) -> TeacherOutputs:
    new = open_examples(NEW).splits
    vectors = starting_vectors(config.glyph_vectors)
    # The newer set is a tenth of the rows, so the teachers see it twice.
    train = pd.concat([examples.splits["train"], new["train"].drop_duplicates()])
    words = [jieba_cut(normalise(text)) for text in train["text"]]
    linear = linear_teacher(words, train["label"].tolist(), vectors)
    transformer = _transformer(train, cache, report, progress)
    classes = examples.labels

    def logits(texts: list[str]) -> Floats:
        plain = list(map(normalise, texts))
        by_transformer = transformer.scores(plain, progress)
        by_linear = linear(list(map(jieba_cut, plain)))
        return _TRANSFORMER_WEIGHT * by_transformer + _LINEAR_WEIGHT * by_linear

    report("Labelling headlines")
    recent = data_set(NEW).read("DERIVED_unlabelled.txt").decode().splitlines()[1:_BEFORE_THE_TEST]
    recent = unlike(recent, [*new["valid"]["text"], *new["test"]["text"]])
    channels = without_held_out(toutiao("train"), examples.splits)
    topical = channels[channels["label"].isin(_CHANNELS)].sample(24_000, random_state=0)
    hints = topical["label"].map(_CHANNELS).to_numpy()[:, None] == np.array(classes)
    lines = (line.strip() for line in paragraphs(corpus_files([corpus] if corpus else [])))
    found = sample(dict.fromkeys(filter(_HEADLINE.fullmatch, lines)), 16_000)
    found = without_held_out(pd.DataFrame({"text": found}), examples.splits)["text"].tolist()
    seeds = words + [jieba_cut(normalise(text)) for text in recent + topical["text"].tolist()[::4]]
    invented = ["".join(t) for chunk in made_up(seeds, vectors, _MADE_UP, 0) for t in chunk]
    others = _of_no_topic(channels)
    simplified = [*topical["text"], *found, *invented, *others]
    scores = [logits(topical["text"].tolist()) + 2.5 * hints, logits(found + invented)]
    # Equal odds for a text of no topic, so that the model says so with no class for it.
    scores.append(np.zeros((len(others), len(classes)), np.float32))
    order = np.random.default_rng(0).permutation(len(simplified))
    texts = in_scripts([simplified[index] for index in order], config, is_traditional=False)
    answers = [softmax(np.concatenate(scores), axis=1)[order]]
    known = new["train"]["label"].to_numpy()[:, None] == np.array(classes)
    for taiwanese, wanted in ((recent, softmax(logits(recent), 1)), (new["train"]["text"], known)):
        texts += [*taiwanese, *taiwanese, *map(to_simplified, taiwanese)]
        answers += [wanted] * 3
    for chunk in made_up(words, vectors, _CHEAP, 1):
        texts += in_scripts(list(map("".join, chunk)), config, is_traditional=False)
        answers.append(softmax(linear(chunk), axis=1))
    credits = [
        f"teacher: {TEACHER}, under its own terms, fine-tuned on those headlines. With linear "
        "classifiers, it labels the other headlines and the made-up texts.",
        *(f"(training split) {data_set(name).credit}" for name in SOURCES[2:]),
    ]
    if corpus:
        credits.append("(unlabelled) headlines in the corpus of the skip-gram vectors")
    return TeacherOutputs(texts, np.concatenate(answers), credits)

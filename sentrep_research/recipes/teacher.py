"""A large encoder's vectors for unlabelled text, computed once, for a mixed model to learn from."""

import random
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sentrep_core.config import TrainConfig
from sentrep_core.data.catalogue import data_set, public_sets
from sentrep_core.data.corpus import corpus_files, paragraphs
from sentrep_core.data.datasets import all_texts, load_examples, unsegmented
from sentrep_core.errors import InputError
from sentrep_core.metrics import Floats, unit
from sentrep_core.paths import home
from sentrep_core.progress import Progress, chunks
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.text.script import has_han
from sentrep_core.training.distillation import TeacherOutputs

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LONGEST = 36  # The teacher's time goes by length, and a short text says more about each word.
_SENTENCE = re.compile(r"[^。！？；\s]{8,}")

Embed = Callable[[list[str]], Floats]


def teachers_folder(sources: Sequence[str]) -> Path:
    """Where the teachers' work is kept. A data set that is missing is named before any is done."""
    for name in sources:
        data_set(name).require()
    cache = home() / "cache" / "teachers"
    cache.mkdir(parents=True, exist_ok=True)
    return cache


def pretrained(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise InputError("This needs an extra package: pip install sentence-transformers") from None
    folder = home() / "models" / name.rpartition("/")[2]
    try:
        return SentenceTransformer(str(folder) if folder.is_dir() else name)
    except OSError:
        raise InputError(
            f"Could not fetch {name}. Set HF_ENDPOINT to a mirror of Hugging Face, or fetch all "
            f"the files of https://huggingface.co/{name} elsewhere and put them in {folder}."
        ) from None


def sentence_encoder(name: str, progress: Progress) -> Embed:
    model = pretrained(name)

    def embed(texts: list[str]) -> Floats:
        # By tokens, so that no batch is padded.
        order = np.argsort(list(map(len, model.tokenizer(texts)["input_ids"])), kind="stable")
        parts = (
            model.encode([texts[at] for at in order[part]], batch_size=128)
            for part in chunks(len(texts), progress, 128)
        )
        vectors: Floats = np.concatenate(list(parts))[np.argsort(order)]
        return vectors

    return embed


def sample(texts: Iterable[str], most: int) -> list[str]:
    """A reservoir, since a corpus may not fit in memory."""
    rng = random.Random(0)
    kept: list[str] = []
    for seen, text in enumerate(text for text in texts if len(text) <= _LONGEST):
        if seen < most:
            kept.append(text)
            continue
        place = rng.randrange(seen + 1)
        if place < most:
            kept[place] = text
    return kept


def _sentences(path: Path) -> Iterator[str]:
    for paragraph in paragraphs(corpus_files([path])):
        yield from filter(has_han, _SENTENCE.findall(paragraph))


def _texts(source: str, most: int) -> tuple[list[str], str]:
    if source in public_sets():
        examples = load_examples(TrainConfig(model="", data=source))
        distinct = dict.fromkeys(map(unsegmented, all_texts(examples.splits["train"])))
        return sample(distinct, most), f"(unlabelled, training split) {examples.credits[0]}"
    if Path(source).exists():
        credit = f"(unlabelled) sentences of {Path(source).name}"
        return sample(_sentences(Path(source)), most), credit
    words = starting_vectors(source).vocabulary.words
    return list(filter(has_han, words))[:most], f"(unlabelled) the commonest words of {source}"


def teach(sources: Sequence[str], most: int, name: str, embed: Embed) -> bytes:
    """Up to `most` texts from each data set, corpus or model's vocabulary, with their vectors."""
    samples = [_texts(source, most) for source in sources]
    texts = list(dict.fromkeys(text for some, _ in samples for text in some))
    if len(texts) < 2:
        raise InputError(f"These sources have no texts of up to {_LONGEST} characters.")
    if Path(name).is_dir():
        name = Path(name).name  # The credits go into runs, which are shared.
    credits = [f"teacher: {name}, under its own terms.", *(credit for _, credit in samples)]
    return TeacherOutputs(texts, unit(embed(texts)), credits).as_bytes()

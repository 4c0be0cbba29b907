"""Joint word and character skip-gram (Wang et al., section 4.3), a shard of text at a time."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from sentrep_core.config import PretrainConfig
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.text.segment import cut, segment

_LONGEST = 5000  # gensim drops what follows a line's 10,000th word.


def _split_some(words: list[str], split_rate: float, rng: random.Random) -> list[str]:
    units: list[str] = []
    for word in words:
        if rng.random() < split_rate:
            units.extend(word)  # Its characters.
        else:
            units.append(word)
    return units


def write_shards(
    paragraphs: Iterable[str], shards: Sequence[Path], config: PretrainConfig
) -> tuple[Counter[str], Counter[str]]:
    """With some words split into characters. Counts the whole words, and what was written."""
    rng = random.Random(config.seed)
    whole: Counter[str] = Counter()
    written: Counter[str] = Counter()
    with ExitStack() as stack:
        # Dealing paragraphs into shards mixes the genres without holding them in memory.
        files = [stack.enter_context(path.open("w", encoding="utf-8")) for path in shards]
        for paragraph in paragraphs:
            if config.keep_script:
                words = [token.typed for token in segment(paragraph, config.as_spaced)]
            else:
                words = cut(paragraph, config.as_spaced)
            units = _split_some(words, config.split_rate, rng)
            whole.update(words)
            written.update(units)
            for start in range(0, len(units), _LONGEST):
                rng.choice(files).write(" ".join(units[start : start + _LONGEST]) + "\n")
    return whole, written


def new_model(written: Mapping[str, int], config: PretrainConfig) -> Word2Vec:
    if sum(count >= config.min_count for count in written.values()) < 2:
        raise InputError(
            msg(
                "The corpus has {count} words, and fewer than two occur {min_count} times. Give "
                "more text or lower min_count.",
                count=sum(written.values()),
                min_count=config.min_count,
            )
        )
    model = Word2Vec(
        sg=1,
        vector_size=config.dimensions,
        window=config.window,
        min_count=config.min_count,
        sample=config.subsample,
        negative=config.negatives,
        seed=config.seed,
        workers=config.threads,
    )
    model.build_vocab_from_freq(dict(written))
    return model


def steps(
    model: Word2Vec, shards: Sequence[Path], config: PretrainConfig, done: int
) -> Iterator[int]:
    """Train on one shard after another, and yield how many are done."""
    rates = np.linspace(0.025, 0.0001, config.epochs * len(shards) + 1)
    for step in range(done, len(rates) - 1):
        shard = shards[step % len(shards)]
        # Seeded by the step, so that a resumed run draws what this one would have.
        model.random = np.random.RandomState([config.seed, step])
        if words := len(shard.read_bytes().split()):
            with shard.open(encoding="utf-8") as lines:
                model.train(
                    [line.split() for line in lines],
                    total_words=words,
                    epochs=1,
                    start_alpha=rates[step],
                    end_alpha=rates[step + 1],
                )
        yield step + 1

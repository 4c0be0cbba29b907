"""Joint word and character skip-gram (Wang et al., section 4.3), streamed from text files."""

import random
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from sentrep_core.config import PretrainConfig
from sentrep_core.data.corpus import corpus_files, paragraphs
from sentrep_core.data.vectors import from_skip_gram
from sentrep_core.errors import InputError
from sentrep_core.models.word_tables import WordTables, build_assets
from sentrep_core.runs.create import new_folder
from sentrep_core.runs.folder import Run
from sentrep_core.runs.weights import write_assets
from sentrep_core.text.segment import cut

_SHARDS = 64


def write_stream(files: Sequence[Path], stream: Path, config: PretrainConfig) -> Counter[str]:
    """Segment the corpus into `stream`, some words split into characters. Counts whole words."""
    rng = random.Random(config.seed)
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        # Dealing paragraphs into shards mixes the genres without holding them in memory.
        shards = [
            stack.enter_context(stream.with_suffix(f".{index}").open("w+", encoding="utf-8"))
            for index in range(_SHARDS)
        ]
        for paragraph in paragraphs(files):
            words = cut(paragraph)
            counts.update(words)
            mixed = [" ".join(w) if rng.random() < config.split_rate else w for w in words]
            rng.choice(shards).write(" ".join(mixed) + "\n")
        with stream.open("w", encoding="utf-8") as joined:
            for shard in shards:
                shard.seek(0)
                shutil.copyfileobj(shard, joined)
    return counts


class _EpochReport(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, report: Callable[[str], None]) -> None:
        self.report = report
        self.epoch = 0

    def on_epoch_begin(self, model: Word2Vec) -> None:
        self.epoch += 1
        self.report(f"Skip-gram epoch {self.epoch} of {model.epochs}")


def skip_gram(
    files: Sequence[Path], config: PretrainConfig, report: Callable[[str], None]
) -> tuple[KeyedVectors, Counter[str]]:
    with TemporaryDirectory() as scratch:
        stream = Path(scratch) / "stream.txt"
        report("Segmenting the corpus")
        counts = write_stream(files, stream, config)
        model = Word2Vec(
            sg=1, vector_size=config.dimensions, window=config.window, min_count=config.min_count,
            sample=config.subsample, negative=config.negatives, epochs=config.epochs,
            seed=config.seed, workers=config.threads,
        )  # fmt: skip
        model.build_vocab(corpus_file=str(stream))
        if len(model.wv) < 2:
            raise InputError(
                f"The corpus has {counts.total()} words, and fewer than two occur "
                f"{config.min_count} times. Give more text or lower min_count."
            )
        model.train(
            corpus_file=str(stream), total_words=model.corpus_total_words, epochs=model.epochs,
            callbacks=[_EpochReport(report)],
        )  # fmt: skip
    return model.wv, counts


def pretrain(
    corpus: Sequence[Path], out: Path, config: PretrainConfig, credit: Path | None,
    report: Callable[[str], None],
) -> int:  # fmt: skip
    """Write the table into the new folder `out`, and return its number of rows."""
    files = corpus_files(corpus)
    sources = "".join(paragraphs([credit])).strip() if credit else ", ".join(f.name for f in files)
    with new_folder(out.resolve()) as draft:
        learned, counts = skip_gram(files, config, report)
        source = f"Skip-gram vectors from {counts.total():,} words of text, from:\n{sources}"
        vectors = from_skip_gram(learned, counts, config.max_words, source)
        write_assets(Run(draft), WordTables.assets_file, build_assets(vectors, {}))
    return len(vectors.codes)

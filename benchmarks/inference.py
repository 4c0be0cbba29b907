"""How fast the shipped models answer, from raw text, beside their peers."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import rjieba

import sentrep_core
from benchmarks.timing import seconds
from sentrep_core.data.datasets import all_texts
from sentrep_core.families.presets import preset_config
from sentrep_core.models.predictions import classify_texts
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.runs.model import Model
from sentrep_research.papers.peers import train_fasttext
from sentrep_research.papers.trials import examples_for, trained
from sentrep_research.recipes.teacher import TEACHER

os.environ["TOKENIZERS_PARALLELISM"] = "false"  # One thread for everybody.


def _rate(work: Callable[[list[str]], object], texts: list[str], repeats: int = 5) -> float:
    """Texts a second, once warm."""
    return len(texts) / seconds(partial(work, texts), repeats)


def _against(name: str, ours: float, peer: str, theirs: float) -> str:
    return f"{name}: {ours:,.0f} texts/s; {peer}: {theirs:,.0f}; ratio {ours / theirs:.2f}"


def _model2vec(model: Model, kind: str) -> Callable[[list[str]], object]:
    """The real library over a table of characters of the same size."""
    from model2vec import StaticModel
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    characters = [w for w in model.network.mixed.vocabulary.words if len(w) == 1]
    rows = {unit: row for row, unit in enumerate(["[UNK]", *characters])}
    tokenizer = Tokenizer(models.Unigram([(unit, -1.0) for unit in rows], 0))
    if kind == "BERT's":
        tokenizer = Tokenizer(models.WordPiece(rows, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    table = np.random.default_rng(0).normal(size=(len(rows), 300)).astype(np.float32)
    return partial(StaticModel(table, tokenizer).encode, use_multiprocessing=False)


def encoding(device: str) -> Iterator[str]:
    from sentence_transformers import SentenceTransformer

    config = preset_config("mixed", {"remove_spaces": True, "threads": 1, "score_test": False})
    texts = all_texts(examples_for(config).splits["train"].sample(frac=1, random_state=0))
    yield f"{len(texts):,} sentences of {np.mean(list(map(len, texts))):.0f} characters"
    model = sentrep_core.load(MIXED_MODEL, device)
    yield f"the first call, with its folding: {seconds(lambda: model.encode(texts)):.1f} s"
    ours = _rate(model.encode, texts)
    teacher = SentenceTransformer(TEACHER, device=device)
    yield _against(MIXED_MODEL, ours, "MiniLM", _rate(teacher.encode, texts[:512], 2))
    cutters: dict[str, Callable[[list[str]], object]] = {
        "keeping its words": lambda some: [rjieba.cut(text, False) for text in some],
        "dropping them at once": lambda some: [rjieba.cut(text, False) and None for text in some],
    }
    for name, cutter in cutters.items():
        # In turns, so that both meet the same machine.
        turns = [(_rate(model.encode, texts, 1), _rate(cutter, texts, 1)) for _ in range(9)]
        ours, theirs = np.max(turns, axis=0)
        yield _against(MIXED_MODEL, ours, f"the segmenter alone, {name}", theirs)
    small = {"word_layer": "character", "epochs": 1, "max_rows": 2000}
    with trained(config.model_copy(update=small)) as run:
        by_character = sentrep_core.load(run.folder, device)
    for kind in ("a Unigram", "BERT's"):
        ours = _rate(by_character.encode, texts)
        theirs = _rate(_model2vec(model, kind), texts)
        yield _against("a character model", ours, f"model2vec with {kind} tokenizer", theirs)


def pairs(device: str) -> Iterator[str]:
    """Paraphrases are the slow case, since only close pairs are searched for differences."""
    for name in ("wang-similarity", "stsb-zh"):
        config = preset_config("mixed", {"data": name, "remove_spaces": True})
        rows = examples_for(config).splits["train"][["sentence1", "sentence2"]]
        score = partial(sentrep_core.similarity, rows, model=sentrep_core.load(MIXED_MODEL, device))
        first, warm = (len(rows) / seconds(score, repeats) for repeats in (1, 3))
        yield f"{len(rows):,} pairs of {name}: {warm:,.0f} pairs/s; the first call {first:,.0f}"


def classifying(device: str) -> Iterator[str]:
    train = examples_for(preset_config("glyph")).splits["train"]
    texts = train["text"].tolist()
    network = sentrep_core.load(GLYPH_MODEL, device).network
    theirs = _rate(train_fasttext(train, 0, 0.25)[0], texts, 3)
    yield _against(
        GLYPH_MODEL, _rate(partial(classify_texts, network), texts, 3), "fastText", theirs
    )


def words(device: str) -> Iterator[str]:
    """Each in a new process."""
    known = sentrep_core.whole_lexicon()["word"].sample(18_000, random_state=0).tolist()
    made_up = [
        first[0] + second[-1] for first, second in zip(known[:2000], known[2000:], strict=False)
    ]
    code = (
        "import sys, time; words = sys.stdin.read().split(); began = time.perf_counter()\n"
        "from sentrep_core import words as score; ready = time.perf_counter()\n"
        "score(words[::2]); first = time.perf_counter(); score(words[1::2])\n"
        "print(f'{first - ready:.2f} s, after {ready - began:.2f} s of imports', end='; ')\n"
        "print(f'then {time.perf_counter() - first:.2f} s')"
    )
    for name, some in (
        ("of the lexicon", known + known[:2000]),
        ("with 1,000 made up", known + made_up),
    ):
        done = subprocess.run(
            [sys.executable, "-X", "utf8", "-c", code],
            input=" ".join(some).encode(),
            capture_output=True,
            check=True,
        )
        yield f"10,000 words {name}, the first call: {done.stdout.decode().strip()}"

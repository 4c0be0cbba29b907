"""The end of training: the best weights, their scores, the stored analyses and the model card."""

import math
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from sentrep_core.analysis import evaluation
from sentrep_core.analysis.ngrams import count_ngrams
from sentrep_core.analysis.rating import fit_scale
from sentrep_core.files import write_whole
from sentrep_core.models.network import Network
from sentrep_core.runs.describe import model_card
from sentrep_core.runs.folder import Run, Status, fingerprint
from sentrep_core.runs.guide import GUIDE, store_report
from sentrep_core.runs.private import store_worst_errors
from sentrep_core.runs.scale import SCALE
from sentrep_core.runs.weights import WEIGHTS, pack_weights, unpack_weights

_NGRAM_TEXTS = 50_000


def stored_splits(run: Run) -> dict[str, pd.DataFrame]:
    splits = {}
    for split in run.record.rows:
        if (rows := run.table(f"data/{split}")) is None:
            raise run.damaged(f"data/{split}.parquet is missing")
        splits[split] = rows
    return splits


def _store_analyses(run: Run, network: Network, answers: Mapping[str, pd.DataFrame]) -> None:
    """From validation rows, so that studying a model's errors does not use up its test split."""
    config = run.config
    if "label" in answers["valid"]:
        run.write_table("analyses/confusion", evaluation.confusion(answers["valid"]))
    if not config.compact:
        store_worst_errors(run, evaluation.worst_errors(answers["valid"]))
    rated = {
        Path(source).name: answers[split]
        for split, source in (("valid", config.data), ("also_valid", config.also_validate))
        if split in answers and "rating" in answers[split]
    }
    references = [evaluation.rating_reference(rows).assign(source=s) for s, rows in rated.items()]
    if references:
        run.write_table("analyses/rating-reference", pd.concat(references))
    if network.encoder.has_words and (scale := fit_scale(network, rated)):
        run.write_table(SCALE, scale.table())
    if (guide := run.table(GUIDE)) is not None:
        store_report(run, network.mixed, guide)


def _store_ngrams(run: Run, network: Network) -> None:
    train = stored_splits(run)["train"]
    train = train.sample(min(len(train), _NGRAM_TEXTS), random_state=0)
    tables = count_ngrams(network, train["text"].tolist(), train["label"].tolist())
    run.write_table("analyses/ngrams", tables.by_topic)
    run.write_table("analyses/detectors", tables.by_detector)


def finish(
    run: Run,
    status: Status,
    network: Network,
    splits: Mapping[str, pd.DataFrame],
    with_ngrams: bool,
) -> None:
    packed = pack_weights(network.state_dict(), run.config.compact, network.encoder.table_bits)
    write_whole(run.path(WEIGHTS), packed)
    network.load_state_dict(unpack_weights(packed))  # Score what was stored, rounding and all.
    network.requires_grad_(False).eval()
    answers = {split: evaluation.predict(network, rows) for split, rows in splits.items()}
    status.scores = {
        split: {
            key: None if math.isnan(v) else v for key, v in evaluation.scores(split_answers).items()
        }
        for split, split_answers in answers.items()
    }
    _store_analyses(run, network, answers)
    if with_ngrams and network.labels and run.config.model == "glyph":
        _store_ngrams(run, network)
    write_whole(run.path("README.md"), model_card(Run(run.folder), status))
    names = ("vocab.json", network.encoder.assets_file, WEIGHTS)
    status.files = {name: fingerprint(run.read(name)) for name in names}
    status.state, status.message, status.seconds_left = "finished", "", None
    run.write_status(status)


def remove_working_files(run: Run) -> None:
    """A finished run keeps neither the user's data nor its resume state."""
    for name in ("data", "state"):
        shutil.rmtree(run.path(name), ignore_errors=True)
    for path in [*map(run.path, ("stop", "reserve", "lock")), *run.folder.rglob(".*.partial")]:
        with suppress(OSError):
            path.unlink()

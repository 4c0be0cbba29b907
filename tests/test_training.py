import errno
import itertools
import json
import shlex
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

import sentrep_core
from sentrep_core import InputError, files
from sentrep_core.config import parse_assignments
from sentrep_core.data.datasets import load_examples
from sentrep_core.families.glyph import GlyphFamily
from sentrep_core.families.presets import all_presets, preset_config
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.models.network import Network
from sentrep_core.models.word_tables import build_assets
from sentrep_core.runs import create, job
from sentrep_core.runs.describe import status_line, train_command
from sentrep_core.runs.folder import Run, Status
from sentrep_core.runs.listing import list_runs
from sentrep_core.runs.model import Model
from sentrep_core.runs.private import worst_errors_of
from sentrep_core.runs.weights import WEIGHTS
from sentrep_core.runs.work import train_run, train_to_the_end
from sentrep_core.training import fit as fitting
from sentrep_core.training.objectives import task_loss
from tests.conftest import ROOT, sentrep


def weights(run):
    return run.read(WEIGHTS)


def loss_by_epoch(run):
    history = run.history()
    return history.groupby(np.ceil(history["epoch"]))["loss"].mean().tolist()


@pytest.mark.parametrize(
    "settings",
    [{"word_layer": layer} for layer in ("character", "word", "averaged", "gate", "max-pool")]
    + [{"composition": kind} for kind in ("average", "matrix", "dan", "rnn", "lstm")]
    + [{"gate": "printed"}, {"data": "sample-rated"}, {"data": "sample-topics"}],
    ids=str,
)
def test_every_mixed_variant_learns(new_run, settings):
    run = new_run(epochs=8, table_learning_rate=0.05, learning_rate=1e-3, **settings)
    assert train_run(run).state == "finished"
    first, *_, last = loss_by_epoch(run)
    assert last < 0.8 * first


@pytest.mark.parametrize(
    "preset", [name for name in all_presets() if "glyph" in name and "pairs" not in name]
)
def test_every_glyph_preset_learns(new_run, preset):
    plain = {"dropout": 0, "blanking": 0, "made_up": 0, "data": "sample-topics"}
    run = new_run(preset, epochs=10, kernels=24, learning_rate=2e-3, **plain)
    train_run(run, with_analyses=False)
    first, *_, last = loss_by_epoch(run)
    assert last < 0.6 * first


@pytest.mark.parametrize("preset", ["mixed", "glyph"])
def test_one_seed_gives_one_result(new_run, preset):
    runs = [new_run(preset, seed=seed) for seed in (1, 1, 2)]
    for run in runs:
        train_run(run)
    assert weights(runs[0]) == weights(runs[1]) != weights(runs[2])


@pytest.mark.parametrize(
    ("preset", "compact"), list(itertools.product(["mixed", "glyph"], [False, True]))
)
def test_the_best_epoch_is_saved_and_loads_back(new_run, monkeypatch, preset, compact):
    seen, validate, texts = [], fitting.validate, ["孩子们在公园里玩耍", "谢谢"]

    def spy(network, data, state, epoch):
        monkeypatch.setattr(
            fitting, "score_answers", lambda _: {"made_up": [0.1, 0.9, 0.5][epoch - 1]}
        )
        validate(network, data, state, epoch)
        encoder = network.encoder
        seen.append(encoder.embed([encoder.read(text) for text in texts]).numpy())

    monkeypatch.setattr(fitting, "validate", spy)
    monkeypatch.setattr(fitting, "main_score", lambda rows: "made_up")
    run = new_run(
        preset,
        epochs=3,
        compact=compact,
        **{"glyph_layers": (300, 16)} if preset == "glyph" else {},
    )
    assert train_run(run).best_epoch == 2
    loaded = sentrep_core.load(run.folder).encode(texts)
    np.testing.assert_allclose(loaded, seen[1], atol=0.03 if compact else 1e-6)
    assert not np.allclose(seen[1], seen[2], atol=1e-4)
    assert (worst_errors_of(run) is None) == compact
    assert not {"data", "state"} & {path.name for path in run.folder.iterdir()}


def test_a_runs_time_counts_what_comes_before_and_after_its_steps(new_run, monkeypatch):
    hours = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + 3600 * sum(hours))
    monkeypatch.setattr(create, "time", clock)
    monkeypatch.setattr(job, "time", clock)

    def slow_down(stage, by_hours):
        work = getattr(GlyphFamily, stage)

        def slowly(*arguments):
            hours.append(by_hours)
            return work(*arguments)

        monkeypatch.setattr(GlyphFamily, stage, slowly)

    slow_down("prepare", 1)
    slow_down("before_training", 2)
    slow_down("analyse", 4)
    run = new_run("glyph")

    def stop_in_the_steps(status):
        if status.step:
            run.path("stop").touch()

    hours.append(8)  # Waiting, here and before resuming, does not count.
    stopped = train_run(run, stop_in_the_steps)
    assert stopped.state == "stopped"
    assert stopped.seconds // 3600 == 3
    assert stopped.seconds_left < 600
    hours.append(16)
    assert train_run(run).seconds // 3600 == 7


@pytest.mark.parametrize(("step", "epoch"), [(1, 1), (10, 1), (11, 2), (30, 3)])
def test_the_epoch_line_comes_from_the_steps(new_run, step, epoch):
    run = new_run(epochs=3)
    line = status_line(run, Status(step=step, steps=30))
    assert line == f"Epoch {epoch} of 3"
    assert line.id == "Epoch {epoch} of {epochs}"
    scoring = Status(step=30, steps=30, message="Scoring the best epoch")
    assert status_line(run, scoring).id == "Scoring the best epoch"


def test_held_out_rows_shape_neither_the_vocabulary_nor_the_weights(new_run, write):
    rows = pd.read_csv(ROOT / "sentrep_core/data/samples/topics.tsv", sep="\t").assign(
        split="train"
    )
    rows.loc[:15, "split"] = "valid"
    runs = []
    for text in ("龘龘", "鑫鑫鑫"):
        table = pd.concat(
            [rows, pd.DataFrame([{"text": text, "label": "sports", "split": "test"}])]
        )
        runs.append(new_run("glyph-pixels", data=str(write(table.to_csv(index=False)))))
        train_run(runs[-1])
    assert weights(runs[0]) == weights(runs[1])
    assert "龘" not in json.loads(runs[0].read("vocab.json"))["units"]


@pytest.mark.parametrize("preset", ["mixed", "glyph"])
def test_stopping_in_mid_epoch_and_resuming_gives_the_same_weights(new_run, monkeypatch, preset):
    whole, broken, calls = new_run(preset), new_run(preset), itertools.count(1)
    train_run(whole)
    backward = fitting.backward

    def stopping(*arguments):
        if next(calls) == 3:
            broken.path("stop").touch()
        return backward(*arguments)

    monkeypatch.setattr(fitting, "backward", stopping)
    assert (train_run(broken).state, broken.status().step) == ("stopped", 3)
    with pytest.raises(InputError, match="stopped, not finished"):
        Model(broken)
    assert train_run(broken).state == "finished"
    assert weights(broken) == weights(whole)
    pd.testing.assert_frame_equal(broken.history(), whole.history())


KILLER = """
import os, signal, sys
from pathlib import Path
import torch._dynamo
from sentrep_core.runs.folder import Run, Status
from sentrep_core.runs import job, training, work

job.SAVE_EVERY_SECONDS = 0
replace = os.replace
for line in sys.stdin:
    folder, file, nth, when = line.split("|")
    if os.fork() == 0:
        left = int(nth)

        def dying(source, target):
            global left
            left -= Path(target).name == file or Path(target).parent.name == file
            if left or when.strip() == "after":
                replace(source, target)
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

        os.replace = dying
        work.train_run(Run(Path(folder)))
        os._exit(0)
    print(os.wait()[1], flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks, and sends SIGKILL")
@pytest.mark.parametrize("preset", ["mixed", "glyph"])
def test_a_kill_around_any_write_resumes_to_the_same_weights(new_run, preset):
    whole = new_run(preset)
    train_run(whole)
    moments = [
        ("status.json", 1, "after"),
        ("weights.safetensors", 1, "before"),
        ("current", 1, "before"),
        ("weights.safetensors", 3, "after"),
        ("optimiser.safetensors", 4, "before"),
        ("progress.json", 5, "after"),
        ("current", 5, "before"),
        ("current", 6, "after"),
        ("metrics.jsonl", 2, "after"),
        ("errors", 1, "before"),
        ("README.md", 1, "after"),
    ]
    moments = moments[:: 3 if preset == "glyph" else 1]  # It makes the same writes, more slowly.
    runs = [new_run(preset) for _ in moments]
    orders = "".join(
        f"{run.folder}|{file}|{nth}|{when}\n"
        for run, (file, nth, when) in zip(runs, moments, strict=True)
    )
    killer = subprocess.run(
        [sys.executable, "-c", KILLER], input=orders, text=True, capture_output=True, cwd=ROOT
    )
    assert killer.stdout.split() == ["9"] * len(moments), killer.stderr
    states = {item.name: item.run.status().state for item in list_runs()}
    for run in runs:
        assert states[run.name] == "interrupted"
        assert sentrep("train", "--resume", run.folder).status == 0
        assert weights(run) == weights(whole)
        assert not list(run.folder.rglob("*.partial"))


def test_a_full_disk_is_named_and_the_run_resumes(new_run, monkeypatch):
    other, run = new_run(), new_run()
    train_run(other)
    before, writes = weights(other), itertools.count()

    def full(descriptor):
        # Once the disk is full, it stays so until the run gives up its reserve.
        if next(writes) > 12 and (run.path("reserve").exists() or run.status().state == "failed"):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(job, "SAVE_EVERY_SECONDS", 0)
        patch.setattr(files.os, "fsync", full)
        with pytest.raises(InputError, match="disk is full"):
            train_run(run)
        assert run.status().state == "failed" and "disk is full" in run.status().message
        with pytest.raises(InputError, match="disk is full"):
            new_run()
    assert len(list(run.folder.parent.iterdir())) == 2
    train_run(run)
    assert weights(run) == weights(other) == before


@pytest.mark.parametrize(
    ("preset", "rate"), [("mixed", 3e37), ("glyph-published", 1e30), ("mixed", 1e300)]
)
def test_a_loss_that_turns_nan_is_named(new_run, preset, rate):
    other, run = new_run(), new_run(preset)
    # A stored run may hold a rate that a new run would be refused.
    settings = run.record.settings | {"learning_rate": rate}
    run.write_record(run.record.model_copy(update={"settings": settings}))
    run = Run(run.folder)
    train_run(other)
    with pytest.raises(InputError, match="NaN.*learning rate"):
        train_run(run)
    assert run.status().state == "failed"
    assert np.isfinite(Model(other).encode(["谢谢"])).all()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(f"第{n}条新闻", "体育") for n in range(40)], "one class only (体育)"),
        ([(f"第{n}条新闻", "甲乙"[n % 2]) for n in range(6)], "too few rows: 6"),
        ([("同一条新闻", "甲乙"[n % 2]) for n in range(60)], "too few rows: 1"),
        ([(f"第{n}条新闻", f"类{n}") for n in range(60)], "60 classes in 60 rows"),
        ([("😀" * (n + 1), "甲乙"[n % 2]) for n in range(60)], "can read only 0"),
    ],
)
def test_unfit_data_is_refused_before_a_run_exists(write, tmp_path, rows, cause):
    file = write("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    sentrep("train", "glyph-pixels", "--data", file, "--out", tmp_path / "out").refuses(cause)
    assert [path.name for path in tmp_path.iterdir()] == ["input.csv"]


def test_nothing_overwrites_a_run(new_run, tmp_path):
    run = new_run(out=tmp_path / "mine")
    train_run(run)
    before = weights(run)
    with pytest.raises(InputError, match="Nothing is overwritten"):
        new_run(out=tmp_path / "mine", seed=5)
    new_run(name="同名")
    with pytest.raises(InputError, match="already a run called 同名"):
        new_run(name="同名")
    assert train_run(Run(run.folder)).state == "finished" and weights(run) == before


def test_two_processes_cannot_train_one_run(new_run):
    run = new_run()
    with run.lock(timeout=0):
        assert run.status().state == "running"
        with pytest.raises(InputError, match="already training"):
            train_run(run)


def test_the_shown_command_repeats_the_run(new_run, tmp_path):
    run = new_run(
        "glyph-published", sizes=(2, 4), hidden=(), decay=True, columns={"text": "text"}, seed=7
    )
    train_run(run)
    command = shlex.split(train_command(run.config, run.record.preset))
    assert sentrep(*command[1:], "--out", tmp_path / "again").table["split"].tolist() == [
        "validation",
        "test",
    ]
    assert weights(Run(tmp_path / "again")) == weights(run)


def test_a_toml_file_is_a_preset(write):
    config = preset_config(
        str(write('preset = "glyph-published"\nsizes = [2]\n', "my.toml")), {"epochs": "9"}
    )
    assert (config.pooling, config.sizes, config.epochs) == ("printed", (2,), 9)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mixed", "--set", "epoch=3"], "Did you mean epochs?"),
        (["mixed", "--set", "epochs=0"], "epochs cannot be 0"),
        (["mixed", "--set", "learning_rate=nan"], "learning_rate cannot be nan"),
        (["mixed", "--set", "epochs"], "KEY=VALUE"),
        (["glyph-published", "--set", "length=6"], "length from 11"),
        (["transformer"], "neither a preset nor a file"),
        (["mixed"], "sentrep data wang-similarity"),
        (["mixed", "--data", "sample-rated", "--set", "vectors=nowhere"], "no starting vectors"),
        (["--resume", "nowhere"], "neither a model's name nor a folder"),
    ],
)
def test_bad_settings_are_named(arguments, cause):
    sentrep("train", *arguments).refuses(cause)


def test_loading_leaves_the_callers_random_numbers_alone(new_run):
    run = new_run()
    train_run(run)
    before = torch.get_rng_state()
    sentrep_core.load(run.folder)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("heading", ["标题, 全文", 'a="b"', " x ", "{y}", "两\n行", "it's -z"])
def test_the_shown_command_keeps_any_heading(heading):
    config = preset_config("glyph", {"columns": {"text": heading, "split": ""}, "sheet": heading})
    words = shlex.split(train_command(config, "glyph"))
    assert preset_config("glyph", parse_assignments(words[6::2])) == config


def test_fit_trains_a_network_that_has_no_folder(tiny_vectors, home):
    examples = load_examples(
        config := preset_config("mixed", {"data": "sample-rated", "epochs": 4})
    )
    rows, steps = examples.splits["train"], []
    assets = build_assets(tiny_vectors, dict.fromkeys(tiny_vectors.vocabulary.words, 1))
    network, data = (
        Network(MixedEncoder(config, assets), "rated"),
        fitting.TrainingData(len(rows), {"valid": rows}),
    )
    state = fitting.fit(
        network, data, [task_loss(network, rows)], lambda s: not steps.append(s.step)
    )
    scores = [point["valid"] for point in state.history if "valid" in point]
    assert steps == list(range(1, 4 * data.steps_an_epoch(100) + 1)) and not home.exists()
    assert scores[0] < scores[-1] == state.best_score


def test_a_caller_who_waits_is_told_of_fitting_the_glyph_layers(new_run):
    told = []
    train_to_the_end(new_run("glyph", epochs=1), told.append, lambda done, total: None)
    assert told.count("Fitting the glyph layers to character vectors") == 1
    assert told[-1].startswith("Epoch 1")

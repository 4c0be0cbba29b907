import json
import os
import pickle
import shutil
import time

import numpy as np
import psutil
import pytest

import sentrep_core
from sentrep_core import InputError, files
from sentrep_core.runs import listing, queue
from sentrep_core.runs.folder import Run, fingerprint
from sentrep_core.runs.work import train_run
from tests.conftest import ROOT, sentrep


@pytest.fixture
def finished(new_run):
    run = new_run(name="我的模型")
    train_run(run)
    return run


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def flip_last_byte(path):
    content = path.read_bytes()
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


DAMAGE = {
    "no config": lambda f: (f / "config.json").unlink(),
    "half a config": lambda f: (f / "config.json").write_text('{"format_ver'),
    "a list for a config": lambda f: (f / "config.json").write_text("[]"),
    "unknown setting": lambda f: edit(f / "config.json", settings={"model": "mixed", "warp": 9}),
    "other shapes": lambda f: edit(f / "config.json", settings={"model": "mixed", "layers": 2}),
    "empty status": lambda f: (f / "status.json").write_text(""),
    "no weights": lambda f: (f / "weights.safetensors").unlink(),
    "short weights": lambda f: (f / "weights.safetensors").write_bytes(b"\0" * 9),
    "one bit": lambda f: flip_last_byte(f / "pretrained.safetensors"),
    "bad vocabulary": lambda f: (f / "vocab.json").write_text("{}"),
}


@pytest.mark.parametrize("harm", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_run_is_refused_by_name_and_breaks_no_list(finished, new_run, harm):
    new_run(name="sound")
    harm(finished.folder)
    with pytest.raises(InputError, match="damaged|no config.json") as refusal:
        sentrep_core.load(finished.folder)
    assert finished.folder.name in str(refusal.value)
    table = sentrep("runs").table
    assert (table["origin"] == "yours").sum() == 2 and "sound" in set(table["name"])
    listing.delete_run(listing.find_listed(table["name"].iloc[-2]))
    assert not finished.folder.exists()


def test_a_newer_format_is_refused_by_name(finished):
    edit(finished.folder / "config.json", format_version=99)
    with pytest.raises(InputError, match="我的模型 has format 99.*Upgrade"):
        sentrep_core.load(finished.folder)
    assert "format 99" in sentrep("runs").table["note"].iloc[-1]


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_opening_a_run_executes_nothing(finished, tmp_path):
    content = pickle.dumps(Payload(tmp_path / "ran"))
    finished.path("weights.safetensors").write_bytes(content)
    status = finished.status()
    status.files["weights.safetensors"] = fingerprint(content)
    finished.write_status(status)
    with pytest.raises(InputError, match="weights.safetensors cannot be understood"):
        sentrep_core.load(finished.folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["vocab.json", "weights.safetensors", "config.json"])
def test_a_link_out_of_the_folder_is_not_followed(finished, tmp_path, name):
    finished.path(name).rename(tmp_path / "outside")
    (finished.folder / name).symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="points outside its folder"):
        sentrep_core.load(finished.folder)


def test_a_path_in_the_status_is_not_followed(finished):
    edit(finished.path("status.json"), files={"../../names.lock": [0, ""]})
    with pytest.raises(InputError, match="points outside its folder"):
        sentrep_core.load(finished.folder)


def test_a_copied_run_needs_nothing_else(new_run, tiny_folder, tmp_path):
    vectors = shutil.copytree(tiny_folder, tmp_path / "vectors")
    run = new_run(vectors=str(vectors))
    train_run(run)
    expected = sentrep_core.load(run.name).encode(["谢谢"])
    shutil.rmtree(vectors)
    moved = run.folder.rename(tmp_path / "同事的")
    np.testing.assert_array_equal(sentrep_core.load(moved).encode(["谢谢"]), expected)
    assert (
        sentrep("runs", "link", moved).status
        == sentrep("runs", "rename", run.name, "借来的").status
        == 0
    )
    np.testing.assert_array_equal(sentrep_core.load("借来的").encode(["谢谢"]), expected)
    assert sentrep("runs", "delete", "借来的", "--yes").status == 0
    assert Run(moved).name == run.name, "a linked folder is neither renamed nor deleted"


@pytest.mark.parametrize("name", ["../../逃走", "C:\\CON", "<b>$x$</b> *星*", "."])
def test_a_name_is_never_a_path(new_run, home, tmp_path, name):
    run = new_run(name=name)
    assert run.folder.parent == home / "runs" and list(tmp_path.iterdir()) == [home]
    assert listing.find_run(name).folder == run.folder


def test_runs_are_renamed_compared_and_deleted_in_a_terminal(finished, new_run):
    train_run(new_run(name="other", seed=3))
    sentrep("runs", "rename", "other", "我的模型").refuses("already a run")
    sentrep("runs", "rename", "other", " ").refuses("1 to 80")
    assert sentrep("runs", "rename", "other", "另一个").status == 0
    compared = sentrep("runs", "compare", "我的模型", "另一个").table.set_index("item")
    assert compared.loc["seed"].tolist() == ["0", "3"] and "epochs" not in compared.index
    assert "--set seed=3" in sentrep("runs", "show", "另一个").out
    assert len(sentrep("runs", "show", "另一个", "--table", "history").table) > 2
    sentrep("runs", "delete", "另一个").refuses("--yes")
    sentrep("runs", "delete", "mixed-zh", "--yes").refuses("comes with sentrep")
    assert sentrep("runs", "delete", "另一个", "--yes").status == 0
    assert sentrep("runs").table.query("origin == 'yours'")["name"].tolist() == ["我的模型"]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def test_jobs_run_one_at_a_time_and_survive_a_killed_worker(new_run):
    whole, long, second, cancelled = new_run(epochs=150), new_run(epochs=150), new_run(), new_run()
    for run in (long, second, cancelled):
        queue.enqueue(run)
    queue.request_stop(cancelled)
    with pytest.raises(InputError, match="Stop it first"):
        listing.delete_run(listing.find_listed(second.name))
    wait_for(lambda: long.status().step > 0)
    assert [run.status().state for run in (long, second, cancelled)] == [
        "running",
        "queued",
        "stopped",
    ]
    for child in psutil.Process().children():
        if "sentrep_core.runs.queue" in " ".join(child.cmdline()):
            child.kill()
    wait_for(lambda: long.status().state == "interrupted")
    queue.enqueue(long)
    train_run(whole)
    wait_for(lambda: queue.ensure_worker() or long.status().state == "finished")
    assert second.status().state == "finished" and cancelled.status().state == "stopped"
    assert long.read("weights.safetensors") == whole.read("weights.safetensors")


def test_the_shipped_runs_are_whole_and_small():
    shipped = [item for item in listing.list_runs() if item.origin == "shipped"]
    assert {item.name for item in shipped if item.is_usable} == {
        "mixed-zh",
        "mixed-zh-guided",
        "glyph-news",
        "glyph-news-2026",
        "glyph-news-simplified",
        "glyph-news-traditional",
        "glyph-news-pixels",
    }
    assert sum(p.stat().st_size for p in (ROOT / "checkpoints").rglob("*") if p.is_file()) < 90e6
    for item in shipped:
        assert "Terms:" in item.run.read("README.md").decode()
        assert item.run.table("analyses/errors") is None, "no sentence of a data set is shipped"


def test_an_action_is_refused_when_its_run_is_gone_or_has_changed(new_run, tmp_path):
    run = new_run(name="甲")
    unfinished = listing.find_listed("甲")
    train_run(run)
    with pytest.raises(InputError, match="甲 has changed"):
        listing.delete_run(unfinished)
    seen = listing.find_listed("甲")
    listing.rename_run(seen, "乙")
    new_run(name="甲")
    for action in (listing.delete_run, lambda item: listing.rename_run(item, "丙")):
        with pytest.raises(InputError, match="甲 has changed"):
            action(seen)
    old = new_run(out=tmp_path / "out")
    assert old.name == "out"
    shutil.rmtree(old.folder)
    with pytest.raises(InputError, match="is gone"):
        queue.enqueue(old)
    new_run(out=tmp_path / "out", seed=1)
    for action in (queue.enqueue, queue.request_stop):
        with pytest.raises(InputError, match="has changed"):
            action(old)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"seed": 1, "word_layer": "word"}, ""),
        ({"valid_share": 0.3}, "different rows"),
        ({"test_share": 0.3}, "different rows"),
        ({"script": "taiwan"}, "another form"),
        ({"task": "paraphrase"}, "metrics differ (pearson, reciprocal_rank)"),
        ({"data": "sample-topics"}, "different data"),
    ],
    ids=str,
)
def test_a_comparison_says_why_its_scores_are_not_like_for_like(new_run, changes, reason):
    for name, own in (("a", {}), ("b", changes)):
        train_run(new_run(name=name, epochs=1, **{"data": "sample-rated"} | own))
    warning = sentrep("runs", "compare", "a", "b").err
    assert reason in warning and bool(warning) == bool(reason)


def test_a_damaged_cache_counts_as_absent(tmp_path):
    for number in range(3):
        files.write_cached(tmp_path / f"{number}.map", b"whole", kept=5)
    flip_last_byte(tmp_path / "0.map")
    (tmp_path / "1.sha256").unlink()
    assert [files.read_cached(tmp_path / f"{n}.map") for n in range(4)] == [
        None,
        None,
        b"whole",
        None,
    ]

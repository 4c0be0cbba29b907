"""What a class, or a colleague who is given a run, can and cannot see."""

import json
import os
import shutil
import sys

import pandas as pd
import pytest

import sentrep_core
from sentrep_core.data.datasets import sample_table
from sentrep_core.runs.folder import Run, fingerprint
from sentrep_core.runs.work import train_run
from tests.conftest import sentrep
from tests.test_pages import errors, text_of, visit


@pytest.fixture
def secret_data(tmp_path):
    file = tmp_path / "secret-folder" / "essays.csv"
    file.parent.mkdir()
    sample_table("topics").frame.to_csv(file, index=False)
    return file


@pytest.fixture
def serve(monkeypatch):
    """Run `sentrep app` up to the point where Streamlit would start, and give its flags."""
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(sys, "argv", [])
    flags = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda given, prog_name: flags.extend(given))

    def served(*arguments):
        outcome = sentrep("app", *arguments)
        assert outcome.status == 0, outcome.err
        return flags

    return served


def readable_text(folder):
    parts = []
    for file in filter(os.path.isfile, folder.rglob("*")):
        if file.suffix == ".parquet":
            parts.append(pd.read_parquet(file).to_csv())
        else:
            parts.append(file.read_bytes().decode(errors="ignore"))
    return "\n".join(parts)


@pytest.mark.parametrize("preset", ["mixed", "glyph"])
def test_a_finished_runs_folder_has_no_row_and_no_path(preset, new_run, secret_data, tiny_folder):
    run = new_run(preset, name="mine", data=str(secret_data), epochs=1)
    train_run(run)
    text = readable_text(run.folder)
    assert "secret-folder" not in text and tiny_folder not in text and "essays.csv" in text
    assert not [row for row in sample_table("topics").frame["text"] if row in text]


def test_the_owner_still_sees_the_errors_until_the_run_is_deleted(new_run, home, monkeypatch):
    run = new_run(name="mine", data="sample-rated")
    train_run(run)
    sentrep("runs", "rename", "mine", "renamed")
    shown = sentrep("runs", "show", "renamed", "--table", "errors").table
    assert set(shown["sentence1"]) <= set(sample_table("rated").frame["sentence1"])
    assert len(shown) == run.record.rows["valid"]
    with monkeypatch.context() as colleague:
        colleague.setenv("SENTREP_HOME", str(home.with_name("elsewhere")))
        sentrep("runs", "show", run.folder, "--table", "errors").refuses("on this computer")
    sentrep("runs", "delete", "renamed", "--yes")
    assert shown["sentence1"][0] not in readable_text(home)


def test_a_class_sees_only_shipped_and_shared_runs_and_no_path(new_run, secret_data, serve, home):
    for name in ("shared", "private"):
        run = new_run("glyph-pixels", name=name, epochs=1)
        train_run(run)
        # As the last release stored it.
        settings = run.record.settings | {"data": str(secret_data)}
        run.write_record(run.record.model_copy(update={"settings": settings}))
    flags = serve("--classroom", "--share", "shared")
    assert "--client.showErrorDetails=none" in flags
    for page in ("ngrams", "lesson", "classify", "map"):
        app = visit(page, model="private")
        offered = next(box for box in app.selectbox if box.label == "Model").options
        assert "shared" in offered and "private" not in offered
        assert "There is no model called private" in text_of(app)
    assert "Predicted" in text_of(visit("ngrams", model="shared"))
    for query in ({"run": "shared"}, {"view": "compare", "runs": ["shared", "glyph-news"]}):
        app = visit("runs", **query)
        shown = text_of(app) + "".join(table.value.to_csv() for table in app.dataframe)
        assert "essays.csv" in shown and "private" not in shown
        assert str(home.parent) not in shown
        assert not app.button and not app.text_input
    assert "turned off" in text_of(visit("train"))


def test_only_a_finished_run_can_be_shared_and_only_with_a_class(new_run):
    new_run(name="unfinished")
    sentrep("app", "--classroom", "--share", "unfinished").refuses("has no model yet")
    sentrep("app", "--classroom", "--share", "absent").refuses("no run called absent")
    sentrep("app", "--share", "mixed-zh").refuses("go with --classroom")


def test_a_visitor_cannot_paste_a_book(serve):
    serve("--classroom")
    assert "10,000 characters in a classroom" in errors(visit("classify", items="字\n" * 6000))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("192.168.1.20:8501", "192.168.1.20"),
        ("http://Teacher.local:8501/", "teacher.local"),
        ("[fe80::1]:8501", "fe80::1"),
        ("fe80::1", "fe80::1"),
    ],
)
def test_a_host_is_matched_without_its_port(typed, name, serve):
    assert f"--server.allowedHosts={name}" in serve("--classroom", "--host", typed)


def test_a_run_cannot_point_at_another_folder(new_run, tmp_path):
    private = new_run(name="private")
    train_run(private)
    given = Run(shutil.copytree(private.folder, tmp_path / "given"))
    for target in (str(private.folder), "private"):
        vocab = json.loads(given.read("vocab.json")) | {"skip_gram": target}
        given.path("vocab.json").write_text(json.dumps(vocab), "utf-8")
        status = given.status()
        status.files["vocab.json"] = fingerprint(given.read("vocab.json"))
        given.write_status(status)
        with pytest.raises(sentrep_core.InputError, match="does not come with sentrep"):
            sentrep_core.words(["书店"], model=given.folder)

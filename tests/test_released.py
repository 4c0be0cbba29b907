"""The two promises: what a release's manual shows still runs, and what was stored still opens."""

import io
import json
import shlex
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import sentrep_core
from sentrep_core.families.presets import preset_config
from sentrep_core.runs.folder import Run
from sentrep_research.cli import app
from tests.conftest import ROOT, needs_gensim, sentrep
from tests.released.record import flags, headings

FOLDER = ROOT / "tests" / "released"
RELEASES = {
    file.parent.name: json.loads(file.read_bytes())
    for file in sorted(FOLDER.glob("*/commands.json"))
}


def each(items_of):
    return [(release, item) for release in RELEASES for item in items_of(release)]


def stored_vectors(release):
    return np.load(FOLDER / release / "vectors.npz")


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    """Work in a copy of what the release stored."""
    shutil.unpack_archive(FOLDER / release / "stored.tar.xz", tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "stored")


@pytest.mark.parametrize(("release", "page"), each(lambda r: RELEASES[r].get("manual", ())))
def test_what_the_manual_showed_runs_and_has_its_columns(release, page, stored, monkeypatch):
    monkeypatch.chdir("examples")
    shown = RELEASES[release]["manual"][page]
    for line, columns in shown["commands"]:
        outcome = sentrep(*shlex.split(line))
        assert outcome.status == 0, (line, outcome.err)
        assert set(columns) <= set(headings(outcome.out)), line
    for program in shown["programs"]:
        exec(program, {})


@pytest.mark.parametrize("line", RELEASES["b97e336"]["outputs"])
def test_a_command_of_the_first_release_runs_and_has_its_columns(line, monkeypatch):
    monkeypatch.chdir(FOLDER / "inputs")
    before = table(RELEASES["b97e336"]["outputs"][line])
    assert set(before) <= set(sentrep(*shlex.split(line)).table)


@pytest.mark.parametrize(
    ("line", "model", "columns"),
    [
        ("words words.csv", "mixed-zh", {"transparency": "dictionary_transparency"}),
        ("words words.csv", "mixed-zh", {"contribution_ratio": "contribution_ratio"}),
        ("similarity pairs.csv", "mixed-zh", {"similarity": "similarity"}),
        ("classify texts.csv", "glyph-news", {"confidence": "confidence"}),
    ],
)
def test_the_changelogs_steps_give_the_first_releases_numbers(line, model, columns, monkeypatch):
    monkeypatch.chdir(FOLDER / "inputs")
    before = table(RELEASES["b97e336"]["outputs"][line])
    now = table(sentrep(*line.split(), "--model", model).out)
    np.testing.assert_allclose(now[list(columns.values())], before[list(columns)], atol=2e-4)


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_flag_preset_and_config_file_remains(release, write):
    now = flags(typer.main.get_command(app))
    for command, names in RELEASES[release]["flags"].items():
        assert set(names) <= set(now[command]), command
    for preset, text in RELEASES[release]["configs"].items():
        config = preset_config(str(write(text, "config.toml")))
        assert config.model_dump(mode="json").items() >= tomllib.loads(text).items()
        assert preset_config(preset) == config


@pytest.mark.parametrize(("release", "line"), each(lambda r: RELEASES[r].get("stored", ())))
def test_stored_work_gives_what_it_gave(release, line, stored):
    outcome = sentrep(*shlex.split(line))
    assert outcome.status == 0, outcome.err
    before = table(RELEASES[release]["stored"][line])
    pd.testing.assert_frame_equal(table(outcome.out)[list(before)], before, atol=2e-4)


@pytest.mark.parametrize("release", ["b1abba7"])
@pytest.mark.parametrize("design", ["study", "four-way", "crossed", "own-norms"])
def test_a_saved_design_exports_the_same_lists(release, design, stored):
    sentrep_core.stimuli(load=f"{design}/design.json", export="again", report=print)
    sentrep_core.stimuli(load="again/design.json", export="saved anew", report=print)
    before, *later = (
        {file.name: file.read_bytes() for file in Path(folder).glob("list-*.csv")}
        for folder in (design, "again", "saved anew")
    )
    assert later == [before, before] and len(before) > 1


@pytest.mark.parametrize("release", ["b1abba7"])
def test_encode_gives_the_vectors_that_were_stored(release, stored):
    assert sentrep("encode", "texts.csv", "--out", "again.npy").status == 0
    np.testing.assert_allclose(np.load("again.npy"), np.load("encoded.npy"), atol=1e-4)


@pytest.mark.parametrize(("release", "name"), each(stored_vectors))
def test_a_run_opens_or_resumes_and_gives_the_same_vectors(release, name, stored):
    tolerance = 1e-4
    if name.startswith("stopped"):
        assert sentrep("runs", "show", name).out.count("It is stopped") == 1
        command = "train"
        if Run(Path(name)).is_corpus:
            needs_gensim()
            command = "pretrain"
        assert sentrep(command, "--resume", name).status == 0
        # Rounding differs between processors, and training carries it on.
        tolerance = 5e-3
        if command == "pretrain":
            tolerance = 5e-2  # Stored as whole numbers, which such a difference can tip.
    vectors = sentrep_core.load(name, "cpu").encode(RELEASES[release]["texts"])
    np.testing.assert_allclose(vectors, stored_vectors(release)[name], atol=tolerance)


@pytest.mark.parametrize("release", ["b97e336"])
def test_pretrained_vectors_and_a_teachers_file_still_train(release, stored):
    settings = ["vectors=vectors", "teacher=teacher.safetensors", "epochs=1"]
    arguments = [part for setting in settings for part in ("--set", setting)]
    outcome = sentrep("train", "mixed", "--data", "sample-rated", "--out", "new", *arguments)
    assert outcome.status == 0
    assert sentrep_core.load("new").encode(["谢谢"]).shape == (1, 8)
    assert "different data" in sentrep("runs", "compare", "new", "lstm").err
    assert not sentrep("runs", "compare", "rnn", "lstm").err


@pytest.mark.parametrize("release", ["b1abba7"])
def test_a_saved_design_keeps_a_users_column_that_has_one_of_our_names(release, stored):
    saved = Path("own-norms/design.json").read_text("utf-8")
    Path("strokes.json").write_text(saved.replace('"familiarity"', '"strokes"'), "utf-8")
    before, now = (
        sentrep("stimuli", "--load", file, "--table", "balance").out
        for file in ("own-norms/design.json", "strokes.json")
    )
    assert now == before.replace("familiarity", "input_strokes")

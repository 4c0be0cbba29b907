"""The two promises: a release's programs keep working, and what it stored still opens."""

import io
import json
import shlex
import shutil
import tomllib

import numpy as np
import pandas as pd
import pytest
import typer

import sentrep_core
from sentrep_core import cli
from sentrep_core.config import preset_config
from tests.conftest import ROOT, sentrep
from tests.released.record import flags

FOLDER = ROOT / "tests" / "released"
RELEASES = {
    file.parent: json.loads(file.read_bytes()) for file in sorted(FOLDER.glob("*/commands.json"))
}


def each(part):
    return [
        pytest.param(release, item, id=f"{release.name} {item}")
        for release in RELEASES
        for item in part(release)
    ]


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    shutil.unpack_archive(release / "stored.tar.xz", tmp_path / "stored")
    monkeypatch.chdir(tmp_path / "stored")


@pytest.mark.parametrize(("release", "line"), each(lambda release: RELEASES[release]["outputs"]))
def test_a_command_gives_what_it_gave(release, line, monkeypatch):
    monkeypatch.chdir(FOLDER / "inputs")
    # The default models have changed, and this flag gives the earlier numbers.
    has_default = line.startswith(("words", "similarity", "evaluate", "classify", "ngrams"))
    is_glyph = line.startswith(("classify", "ngrams", "evaluate texts"))
    flag = ["--model", "glyph-news" if is_glyph else "mixed-zh"]
    outcome = sentrep(*shlex.split(line), *flag * (has_default and "--model" not in line))
    assert outcome.status == 0, outcome.err
    before, now = (
        pd.read_csv(io.StringIO(t)) for t in (RELEASES[release]["outputs"][line], outcome.out)
    )
    assert list(now)[: before.shape[1]] == list(before), "new columns go after the released ones"
    if line.startswith("words"):
        # The released formula has another name. The rest are corrected by the lexicon.
        now = now.assign(
            **{name.replace("dictionary_", ""): now[name] for name in now if "dictionary_" in name}
        )
        corrected = (
            "percentile c1_percentile c2_percentile pinyin english part_of_speech flags note"
        )
        before = before.drop(columns=corrected.split())
    before = before.drop(columns=["gloss"] * line.startswith("ngrams"))  # Now the commonest sense.
    pd.testing.assert_frame_equal(now[list(before)], before, atol=2e-4, check_dtype=False)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_every_command_flag_preset_and_config_file_remains(release, write):
    now = flags(typer.main.get_command(cli.app))
    for command, names in RELEASES[release]["flags"].items():
        assert set(names) <= set(now[command]), command
    for preset, text in RELEASES[release]["configs"].items():
        for config in (preset_config(preset), preset_config(str(write(text, "config.toml")))):
            assert config.model_dump(mode="json").items() >= tomllib.loads(text).items()


@pytest.mark.parametrize(
    ("release", "name"), each(lambda release: np.load(release / "vectors.npz"))
)
def test_a_run_opens_or_resumes_and_gives_the_same_vectors(release, name, stored):
    if name.startswith("stopped"):
        assert sentrep("runs", "show", name).out.count("It is stopped") == 1
        assert sentrep("train", "--resume", name).status == 0
    vectors = sentrep_core.load(name, "cpu").encode(RELEASES[release]["texts"])
    # Rounding differs between processors, and training carries it on.
    room = 5e-3 if name.startswith("stopped") else 1e-4
    np.testing.assert_allclose(vectors, np.load(release / "vectors.npz")[name], atol=room)


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_pretrained_vectors_and_a_teachers_file_still_train(release, stored):
    settings = ["vectors=vectors", "teacher=teacher.safetensors", "epochs=1"]
    arguments = [part for setting in settings for part in ("--set", setting)]
    assert (
        sentrep("train", "mixed", "--data", "sample-rated", "--out", "new", *arguments).status == 0
    )
    assert sentrep_core.load("new").encode(["谢谢"]).shape == (1, 8)
    assert "different data" in sentrep("runs", "compare", "new", "lstm").err
    assert not sentrep("runs", "compare", "rnn", "lstm").err

"""Nothing is lost on the way out: whole files, workbooks that open, and text that stays text."""

import io
import os
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

import altair as alt
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrep_core as sr
from pages._ui.download import figure_bytes
from sentrep_core import files
from sentrep_core.config import PretrainConfig
from sentrep_core.data import export
from sentrep_core.data.datasets import sample_table
from sentrep_core.families.presets import preset_config, stored_config
from sentrep_core.families.registry import FAMILIES
from sentrep_core.runs import queue
from tests.conftest import ROOT, needs_gensim, sentrep
from tests.test_corpus import SMALL, text
from tests.test_mixed import literal_word, scrambled


def full_disk(*arguments):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("name", ["o.csv", "o.xlsx"])
def test_a_full_disk_leaves_the_earlier_file_whole(write, monkeypatch, name):
    words, out = write("word\n花朵"), write("earlier", name)
    monkeypatch.setattr(os, "fsync", full_disk)
    sentrep("words", words, "--out", out).refuses("The disk is full")
    assert out.read_text() == "earlier" and {p.name for p in out.parent.iterdir()} == {
        name,
        words.name,
    }


def test_a_link_is_written_through_and_a_private_file_stays_private(write, tmp_path):
    (real := write("earlier", "real.csv")).chmod(0o600)
    (tmp_path / "link.csv").symlink_to(real)
    sr.words(["花朵"], out=tmp_path / "link.csv")
    assert "花朵" in real.read_text("utf-8") and (
        real.stat().st_mode & 0o077 == 0 or os.name == "nt"
    )


@pytest.mark.parametrize(
    "flags",
    [
        "words IN --out",
        "encode IN --out",
        "export",
        "stimuli --save",
        "stimuli --export",
        "lexicon --out",
    ],
)
def test_a_path_that_cannot_be_written_is_refused_before_the_work(
    write, tmp_path, monkeypatch, flags
):
    for name in ("runs.model.Model.__init__", "api.shipped"):
        monkeypatch.setattr(f"sentrep_core.{name}", full_disk)
    arguments = [write("花朵") if part == "IN" else part for part in flags.split()]
    sentrep(*arguments, tmp_path / "absent/o.csv").refuses("No such file or directory")


def test_pretraining_keeps_what_it_has_done_when_the_disk_fills(write, tmp_path, monkeypatch):
    needs_gensim()
    with monkeypatch.context() as patch:
        patch.setattr("sentrep_core.models.encoder.Assets.write", full_disk)
        with pytest.raises(sr.InputError, match="disk is full.*resume"):
            sr.pretrain(write(text(2), "a.txt"), out=tmp_path / "v", **SMALL)
    (tmp_path / "a.txt").unlink()
    monkeypatch.setattr("gensim.models.Word2Vec.train", full_disk)
    assert "花生" in set(sr.pretrain(resume=tmp_path / "v")["word"])


def sheet_of(frame):
    return openpyxl.load_workbook(io.BytesIO(export.xlsx_bytes({"s": frame})))["s"]


@given(
    st.lists(
        st.text(st.sampled_from("=花\ufffe\uffff\x0b\x00\ud800<&_x "), min_size=1),
        min_size=1,
        max_size=3,
    )
)
def test_any_text_makes_a_workbook_that_opens(cells):
    sheet = sheet_of(pd.DataFrame({"\x0b": pd.Series(cells, dtype=object), "n": np.inf}))
    assert [cell.data_type for cell in sheet["A"]] == ["s"] * (len(cells) + 1)


def test_codes_stay_apart_and_ratings_stay_numbers():
    frame = pd.DataFrame(
        {
            "code": ["1.1", "1.10"],
            "also": ["1.10", "1.2"],
            "one": ["1", "1.0"],
            "mean": ["4.50", "6.00"],
            "x": ["5.0", "4.25"],
        }
    )
    sheet = sheet_of(frame)
    assert list(sheet.values)[1:] == [("1.1", "1.10", "1", 4.5, 5), ("1.10", "1.2", "1.0", 6, 4.25)]
    assert sheet["D2"].number_format == "0.00"


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"a": ["长" * 32_768]}), "32,767 characters in a cell"),
        (pd.DataFrame({"a": range(1_048_576)}), "1,048,576 rows"),
        (pd.DataFrame([range(16_385)]), "16,384 columns"),
    ],
)
def test_excels_limits_are_named(frame, cause):
    with pytest.raises(sr.InputError, match=cause):
        export.xlsx_bytes({"s": frame})


def test_control_characters_break_no_figure():
    rows = pd.DataFrame({"a": ["读\x0b报", "雨\uffff\x1b"], "b": [1, 2]})
    chart = alt.Chart(rows, mark="bar", title="题\x0c").encode(x="b:Q", y="a:N", tooltip=["a:N"])
    assert "读 报" in "".join(ElementTree.fromstring(figure_bytes(chart, "svg")).itertext())
    assert figure_bytes(chart, "pdf").startswith(b"%PDF")


def test_labels_stay_text_in_a_model_card(tiny_folder):
    names = {"sports": "![x](http://a.b)\n# 题", "finance": "`<b>`", "education": "_斜_ :smile:"}
    rows = sample_table("topics").frame.replace({"label": names})
    sr.train("mixed", rows, name="_a_ <i>", vectors=tiny_folder, epochs=1)
    lines = sentrep("runs", "show", "_a_ <i>").out.splitlines()
    assert lines[0] == r"# \_a\_ \<i\>"
    assert (
        lines[3]
        == "Its classes: `![x](http://a.b) # 题`, `_斜_ :smile:`, `` `<b>` ``, `technology`."
    )


@pytest.mark.parametrize("kind", [PretrainConfig, *(family.config for family in FAMILIES)])
def test_every_number_has_both_bounds(kind):
    for name, schema in kind.model_json_schema()["properties"].items():
        schema = schema.get("items") or schema.get("anyOf", [schema])[0]
        if schema.get("type") in ("integer", "number"):
            assert sum("imum" in key for key in schema) == 2, name


def test_a_bound_is_stated_and_checked_first_but_a_stored_run_is_spared(tmp_path):
    assert (
        "window = 5  # Words on each side that count as context. From 1, up to 100."
        in sentrep("pretrain", "--show").out
    )
    for setting in ("window=101", "negatives=1000000", "threads=9999"):
        sentrep("pretrain", tmp_path / "absent", "--set", setting).refuses("less than or equal")
    assert stored_config(preset_config("mixed").model_dump() | {"clip": 1e30}).clip == 1e30


def test_a_long_unknown_word_gets_its_literal_vector(tiny_vectors):
    encoder, word = scrambled(tiny_vectors, composition="average"), "雨车雨" * 40
    np.testing.assert_allclose(
        encoder.embed([[word]])[0], literal_word(encoder, word).detach(), rtol=1e-4, atol=1e-4
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
def test_long_unbroken_strings_take_little_memory():
    code = (
        "import random, sentrep_core as sr\n"
        "texts = [''.join(random.choices('abcXYZ0123', k=2000)) for _ in range(300)]\n"
        "sr.load('mixed-zh').encode(texts); sr.similarity(list(zip(texts, texts))); "
        "sr.gates(texts[:60])\nprint(open('/proc/self/status').read().split('VmHWM:')[1])"
    )
    peak = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True
    ).stdout
    assert int(peak.split()[0]) * 1024 < 1.5e9


def test_windows_brief_refusals_are_waited_out(monkeypatch, write):
    refusals, replace = iter(range(3)), os.replace

    def busy(*paths):
        if next(refusals, None) is not None:
            raise PermissionError
        replace(*paths)

    monkeypatch.setattr(files, "IS_WINDOWS", True)
    monkeypatch.setattr(os, "replace", busy)
    files.write_whole(path := write("old"), "new")
    assert path.read_text() == "new"


def test_on_windows_the_worker_has_no_console_and_low_priority(monkeypatch):
    flags = {
        "CREATE_NO_WINDOW": 0x08000000,
        "CREATE_NEW_PROCESS_GROUP": 0x200,
        "BELOW_NORMAL_PRIORITY_CLASS": 0x4000,
        "DETACHED_PROCESS": 8,
    }
    for name, value in flags.items():
        monkeypatch.setattr(subprocess, name, value, raising=False)
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **asked: type("P", (), asked | {"wait": print})
    )
    started = queue._start_worker()
    assert started.creationflags == 0x08004200 and started.env["PYTHONUTF8"] == "1"

import io
import os
import re
import shutil
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import settings
from playwright.sync_api import sync_playwright

import sentrep_core
from sentrep_core import cli
from sentrep_core.data.datasets import SAMPLES, all_texts, load_examples, sample_table
from sentrep_core.data.vectors import WordVectors, quantise
from sentrep_core.families.mixed import MixedFamily
from sentrep_core.families.presets import preset_config
from sentrep_core.models.word_tables import build_assets
from sentrep_core.runs.create import create_run
from sentrep_core.text.segment import cut
from sentrep_core.text.vocabulary import Vocabulary
from sentrep_research.cli import app

ROOT = Path(__file__).resolve().parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


def skip_outside_ci(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def needs_gensim():
    pytest.importorskip("gensim", reason="gensim has no build for Python 3.14")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own runs or data."""
    monkeypatch.setenv("SENTREP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("SENTREP_DATA", raising=False)
    return tmp_path / "home"


@pytest.fixture
def real_data(monkeypatch):
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    monkeypatch.setenv("SENTREP_DATA", str(SHARED_DATA))
    return SHARED_DATA


@pytest.fixture(scope="session")
def tiny_vectors():
    """Random vectors for the samples' words and characters, so that all that is learned is new."""
    texts = [text for name in SAMPLES for text in all_texts(sample_table(name).frame)]
    words = sorted({unit for text in texts for unit in (*cut(text), *text)} | {"谢谢", "谢"})
    table = np.random.default_rng(0).normal(size=(len(words), 24))
    return WordVectors(
        Vocabulary(words, list(range(len(words), 0, -1))), *quantise(table), "random"
    )


@pytest.fixture(scope="session")
def tiny_folder(tiny_vectors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    build_assets(tiny_vectors, {}).write(folder, MixedFamily.assets_file)
    return str(folder)


@pytest.fixture
def new_run(tiny_folder):
    """Create a small run that is ready to train."""

    def create(preset="mixed", name="", out=None, **changes):
        if preset.startswith("mixed"):
            small = {"data": "sample-paraphrases", "vectors": tiny_folder}
        else:
            small = {"data": "sample-topics", "kernels": 8}
        if preset == "glyph":
            small |= {"glyph_vectors": tiny_folder, "glyph_layers": (32, 16), "glyph_epochs": 2}
        config = preset_config(
            preset, small | {"epochs": 2, "device": "cpu", "threads": 1} | changes
        )
        return create_run(config, load_examples(config), preset, name, out)

    return create


@pytest.fixture(scope="session")
def mixed():
    return sentrep_core.load("mixed-zh", "cpu")


@pytest.fixture(scope="session")
def glyph():
    return sentrep_core.load("glyph-news", "cpu")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), keep_default_na=False, dtype=str)

    def refuses(self, cause):
        assert (self.status, self.out) == (2, ""), self
        assert cause in self.err.splitlines()[-1]
        assert "Traceback" not in self.err


def sentrep(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = cli.run(app, list(map(str, arguments)))
    return Outcome(status, out.getvalue(), err.getvalue())


@pytest.fixture
def write(tmp_path):
    def written(text, name="input.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return written


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists():
            skip_outside_ci("needs Chromium: on the PATH, or from `playwright install chromium`")
        launched = playwright.chromium.launch(
            executable_path=path,
            args=[
                "--disable-background-networking",
                "--disable-gpu-compositing",
                "--enable-unsafe-swiftshader",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
        )
        yield launched
        launched.close()


@pytest.fixture
def context(browser):
    with browser.new_context(viewport={"width": 1366, "height": 900}) as opened:
        yield opened


@pytest.fixture
def page(context):
    # Requests are watched, not routed: a route turns off the cache, which slows every visit.
    requested = []
    context.on("request", lambda request: requested.append(request.url))
    yield context.new_page()
    outside = [url for url in requested if re.match(r"https?://(?!127\.0\.0\.1)", url)]
    assert not outside, "the app reports nothing, and needs no network"

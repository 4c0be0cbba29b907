"""A model can be added as the manual says, and importing has no side effects."""

import re
import subprocess
import sys

import numpy as np
import pytest

from sentrep_core.families import registered
from sentrep_core.runs.model import _cached_model, open_model
from tests.conftest import ROOT, sentrep
from tests.test_pages import errors, no_workers, visit  # noqa: F401


@pytest.fixture
def bag():
    """The manual's toy model."""
    manual = (ROOT / "docs/developing.md").read_text("utf-8")
    declarations = re.search(r"```python\n(.*?)\nwith registered", manual, re.DOTALL)[1]
    names = {}
    exec(declarations, names)
    with registered(names["BagFamily"]()):
        yield


def test_the_commands_and_pages_serve_a_family_that_is_only_declared(bag, write, tmp_path):
    scores = sentrep("train", "bag", "--data", "sample-topics", "--name", "b", "--set", "width=32")
    assert scores.table["accuracy"].astype(float).mean() > 0.4  # Chance is a quarter.
    texts = write("text\n球队夺得冠军\n")
    assert sentrep("classify", texts, "--model", "b").table["predicted"][0] == "sports"
    assert sentrep("encode", texts, "--model", "b", "--out", tmp_path / "v.npy").status == 0
    assert np.load(tmp_path / "v.npy").shape == (1, 32)
    assert (
        "sentrep train bag --data sample-topics --set width=32" in sentrep("runs", "show", "b").out
    )
    sentrep("words", write("花生"), "--model", "b").refuses("has no word vectors")
    assert not errors(visit("train", **{"preset-classify": "bag"}))
    assert not errors(visit("classify", model="b")) and not errors(visit("runs", run="b"))


def test_importing_loads_no_torch_and_changes_no_registry_and_no_hook():
    program = """
import importlib, pkgutil, sys
import pages._ui.frame, sentrep_research.cli
from sentrep_core.families.registry import FAMILIES
assert "torch" not in sys.modules
for name in ("sentrep_research.papers.registry", "sentrep_research.papers.baselines"):
    importlib.import_module(name)
assert [family.name for family in FAMILIES] == ["mixed", "glyph"]
assert not [hook for hook in sys.meta_path if type(hook).__module__.startswith("sentrep")]
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_caller_gets_one_copy_of_a_model():
    _cached_model.cache_clear()  # Earlier tests may have pushed one of the two out.
    assert open_model("mixed-zh") is open_model(ROOT / "checkpoints" / "mixed-zh")
    assert open_model("mixed-zh-guided").measures.space is open_model("mixed-zh").measures.space

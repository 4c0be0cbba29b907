"""A page's worked example opens from stored answers, which must be the models' own."""

import subprocess
import sys
from dataclasses import is_dataclass

import numpy as np
import pandas as pd

from sentrep_core.runs import first_answers
from tests.conftest import ROOT
from tools.first_answers import computed


def assert_same(stored, fresh):
    if is_dataclass(fresh):
        assert type(stored) is type(fresh)
        assert_same(vars(stored), vars(fresh))
    elif isinstance(fresh, pd.DataFrame):
        pd.testing.assert_frame_equal(stored, fresh, atol=1e-4, check_index_type=False)
        assert stored.attrs == fresh.attrs
    elif isinstance(fresh, pd.Series):
        pd.testing.assert_series_equal(stored, fresh, atol=1e-4)
    elif isinstance(fresh, np.ndarray | float):
        np.testing.assert_allclose(stored, fresh, atol=1e-4)
    elif isinstance(fresh, dict):
        assert stored.keys() == fresh.keys()
        for key in fresh:
            assert_same(stored[key], fresh[key])
    else:
        assert stored == fresh


def test_the_stored_answers_are_what_the_models_compute():
    fresh = computed()
    assert len(fresh) > 20 and fresh.keys() == first_answers._stored().keys(), (
        "run python -m tools.first_answers"
    )
    for key, answer in fresh.items():
        assert_same(first_answers.stored_answer(key), answer)


def test_no_first_screen_loads_torch():
    code = (
        "import sys; from sentrep_core import api; from tools import first_answers\n"
        "api.warm_up = lambda *_, **__: None; first_answers.open_first_screens()\n"
        "assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]


def test_scipy_can_ask_for_torchs_tensor_while_another_thread_imports_it():
    code = """
import sys, threading, time
import pages._ui.frame
assert "torch" not in sys.modules
threading.Thread(target=__import__, args=["torch"]).start()
while "torch" not in sys.modules:
    time.sleep(0.001)
print(sys.modules["torch"].Tensor.__name__)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.strip() == "Tensor", done.stderr

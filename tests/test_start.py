"""start.py, on a project of its own that needs no network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.conftest import ROOT


def test_outside_an_environment_it_makes_one_installs_once_and_keeps_a_torch(tmp_path):
    project = tmp_path / "我的 项目"
    (project / "sentrep_core").mkdir(parents=True)
    shutil.copy(ROOT / "start.py", project)
    (project / "sentrep_core/__main__.py").write_text(
        "import sys; print(sys.argv[1:], sys.prefix[-5:])"
    )
    (project / "requirements.txt").write_text("torch==0.0.0\n")
    base = Path(sys.base_prefix, "python.exe" if os.name == "nt" else "bin/python3")
    # A conda base counts as an environment, so that is hidden.
    code = "import runpy, sys; sys.prefix = sys.base_prefix = '-'; "
    code += "runpy.run_path('start.py', run_name='__main__')"

    def start(**settings):
        settings = os.environ | {"PIP_NO_INDEX": "1", "PYTHONUTF8": "1"} | settings
        return subprocess.run(
            [base, "-c", code, "--port", "1"],
            cwd=project,
            env=settings,
            capture_output=True,
            encoding="utf-8",
        )

    assert "The installation failed" in start(PYTHONPATH="").stderr
    (tmp_path / "torch.py").touch()
    first, second = (start(PYTHONPATH=str(tmp_path)).stdout for _ in range(2))
    assert "Installing" in first and second.strip() == "['app', '--port', '1'] .venv"

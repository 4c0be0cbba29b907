"""The built wheel, in an environment of its own outside the checkout."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pages._ui.frame import PAGES
from tests.conftest import ROOT
from tests.test_browser import CHARTS, serving, settled

BARE = {"PYTHONPATH": "", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def files_in(folder):
    return {
        p: p.stat().st_mtime_ns
        for p in folder.rglob("*")
        if "__pycache__" not in p.parts and p.is_file()
    }


@pytest.fixture
def installed(tmp_path):
    """It borrows this environment's libraries, so that the test needs no network."""
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    wheel, base = next(tmp_path.glob("*.whl")), tmp_path / "environment"
    names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {"sentrep_core"}
    venv.create(base)
    paths = sysconfig.get_paths("venv", {"base": base, "platbase": base})
    python = Path(paths["scripts"]) / Path(sys.executable).name
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--no-deps",
    ]
    subprocess.run([*install, wheel], check=True, env=os.environ | BARE)
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    return Path(paths["scripts"]) / "sentrep", Path(paths["purelib"]) / "sentrep_core"


def test_the_wheel_serves_every_page_and_writes_nothing_into_itself(installed, page, tmp_path):
    command, package = installed
    before, settings = files_in(package), os.environ | BARE
    listed = subprocess.run([command, "runs"], env=settings, cwd=tmp_path, capture_output=True)
    assert listed.stdout.decode().count(str(package)) == len(
        list((ROOT / "checkpoints").glob("*/"))
    )
    with serving(tmp_path / "home", [command], BARE) as (url, _):
        for name in ["", *PAGES]:
            page.goto(f"{url}/{name}")
            expect(page.locator("h1")).to_have_text(PAGES[name].title if name else "sentrep")
            settled(page)
            if name:
                expect(page.locator(CHARTS).first).to_be_visible()
    assert files_in(package) == before

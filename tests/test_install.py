"""The built wheel, in an environment of its own outside the checkout."""

import http.client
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


def install(source, folder):
    """It borrows this environment's libraries, so that the test needs no network."""
    venv.create(base := folder / "environment")
    paths = sysconfig.get_paths("venv", {"base": base, "platbase": base})
    python = Path(paths["scripts"]) / Path(sys.executable).name
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    flags = "--no-index --no-deps --no-build-isolation --no-compile --ignore-installed"
    command = [sys.executable, "-m", "pip", "--python", python, "install", *flags.split(), source]
    subprocess.run(command, check=True, cwd=folder, env=os.environ | BARE)
    return Path(paths["scripts"]) / "sentrep", Path(paths["purelib"]) / "sentrep_core"


@pytest.fixture
def installed(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    wheel = next(tmp_path.glob("*.whl"))
    names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {"sentrep_core"}
    assert wheel.stat().st_size < 100e6
    return install(wheel, tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_a_git_url_gives_the_commands_and_an_app_that_knows_its_hosts(page, tmp_path, write):
    command, package = install(f"git+{ROOT.as_uri()}", tmp_path)
    for arguments, expected in ((["runs"], str(package)), (["words", write("花生")], "peanut")):
        done = subprocess.run(
            [command, *arguments], env=os.environ | BARE, cwd=tmp_path, capture_output=True
        )
        assert expected in done.stdout.decode()
    with serving(tmp_path / "home", [command], BARE) as (url, _):
        page.goto(f"{url}/word")
        expect(page.locator(CHARTS).first).to_be_visible()
        statuses = []
        for host in ("localhost", "another.example"):
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            headers = {
                "Connection": "Upgrade",
                "Upgrade": "websocket",
                "Sec-WebSocket-Version": "13",
            }
            connection.request(
                "GET",
                "/_stcore/stream",
                None,
                headers | {"Host": host, "Sec-WebSocket-Key": "a" * 22 + "=="},
            )
            statuses.append(connection.getresponse().status)
            connection.close()
        assert statuses == [101, 403]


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
            if name not in ("", "corpus", "lesson"):
                expect(page.locator(CHARTS).first).to_be_visible()
    assert files_in(package) == before

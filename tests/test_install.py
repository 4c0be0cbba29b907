"""The built wheel, in an environment of its own outside the checkout."""

import http.client
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from pages._ui.frame import PAGES
from tests.conftest import ROOT, skip_outside_ci
from tests.test_browser import CHARTS, serving, settled

BARE = {"PYTHONPATH": "", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def files_in(folder):
    return {
        p: p.stat().st_mtime_ns
        for p in folder.rglob("*")
        if "__pycache__" not in p.parts and p.is_file()
    }


def install(source, folder, *options, settings=BARE):
    """It borrows this environment's libraries, so that the test needs no network."""
    venv.create(base := folder / "environment")
    paths = sysconfig.get_paths("venv", {"base": base, "platbase": base})
    python = Path(paths["scripts"]) / Path(sys.executable).name
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    flags = "--no-index --no-deps --no-build-isolation --no-compile --ignore-installed"
    command = [sys.executable, "-m", "pip", "--python", python, "install", *flags.split()]
    command += [*options, source]
    subprocess.run(command, check=True, cwd=folder, env=os.environ | settings)
    return Path(paths["scripts"]) / "sentrep", Path(paths["purelib"]) / "sentrep_core"


@pytest.fixture
def installed(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    wheel = next(tmp_path.glob("*.whl"))
    names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {
        "sentrep_core",
        "sentrep_research",
    }
    with zipfile.ZipFile(wheel) as archive:
        about = "".join(archive.read(n).decode() for n in archive.namelist() if ".dist-info" in n)
    assert "License-Expression: MIT AND CC-BY-SA-4.0 AND OFL-1.1 AND Unicode" in about
    assert "Unicode, Inc." in about and "SIL OPEN FONT LICENSE" in about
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


@pytest.fixture
def chinese_locale(tmp_path):
    """As on Windows set to Chinese, where the code page is GBK."""
    command = ["localedef", "-i", "zh_CN", "-f", "GBK", tmp_path / "zh_CN.GBK"]
    if not shutil.which("localedef") or subprocess.call(command):
        skip_outside_ci("needs localedef and its sources: Debian's package locales")
    return BARE | {"LOCPATH": str(tmp_path), "LC_ALL": "zh_CN.GBK"}


def test_python_starts_after_an_editable_install_from_a_chinese_folder(chinese_locale, tmp_path):
    checkout = tmp_path / os.fsdecode("王小明".encode("gbk"))
    for name in ("sentrep_core", "sentrep_research", "pages/_ui/font"):
        shutil.copytree(ROOT / name, checkout / name)
    for file in filter(Path.is_file, ROOT.iterdir()):
        shutil.copy(file, checkout)
    command, _ = install(checkout, tmp_path, "-e", settings=chinese_locale)
    program = "import sentrep_core; print(ascii(sentrep_core.__file__))"
    python = command.with_name(Path(sys.executable).name)
    printed = subprocess.check_output(
        [python, "-c", program], cwd=tmp_path, env=os.environ | chinese_locale
    )
    assert ascii("王小明")[1:-1] in printed.decode()


def test_python_3_14_is_not_asked_for_gensim_nor_anyone_for_an_untried_streamlit():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pinned = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    for lines in (project["dependencies"], pinned):
        named = {r.name: r for r in map(Requirement, filter(lambda s: s[0].isalpha(), lines))}
        assert named["gensim"].marker.evaluate({"python_version": "3.13"})
        assert not named["gensim"].marker.evaluate({"python_version": "3.14"})
        assert "99" not in named["streamlit"].specifier

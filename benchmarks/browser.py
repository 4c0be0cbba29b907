"""The app in Chromium: the wait for a first result, each page's answer once warm, and memory."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Error, Page, sync_playwright

# A page, a box on it, and two things to type there.
CLICKS = [
    ("similarity", "First sentence", "他在看书", "今天下雨了"),
    ("classify", "Texts, one a line", "球队夺冠", "股市大涨"),
    ("characters", "A sentence, or words", "孩子们在公园里玩耍", "他每天骑自行车上班"),
    ("transparency", "Find words", "马虎", "花朵"),
    ("word", "A word", "马虎", "电脑"),
    ("stimuli", "Seed", "1", "2"),
    ("ngrams", "A headline", "主队加时赛绝杀对手", "央行宣布下调存款利率"),
    ("scripts", "A text in either", "主队加时赛绝杀对手", "央行宣布下调存款利率"),
    ("map", "Search", "老师", "银行"),
    ("train", "Name", "一", "二"),
]
_RUN_ENDS = """() => { window.answer = new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]');
    let began = performance.now();
    document.addEventListener('keydown', () => began = performance.now(), true);
    new MutationObserver(() => {
        if (app.dataset.testScriptState == 'notRunning') done((performance.now() - began) / 1000);
    }).observe(app, {attributeFilter: ['data-test-script-state']});
}) }"""


def _open(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("[data-testid=stDownloadButton]", state="attached")
    page.wait_for_selector("[data-test-script-state=notRunning]")


def app(device: str) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page, url, began = browser.new_page(), f"http://127.0.0.1:{port}", time.perf_counter()
        page.set_default_timeout(120_000)
        settings = os.environ | {"SENTREP_HOME": home, "STREAMLIT_SERVER_HEADLESS": "true"}
        server = psutil.Popen(
            [sys.executable, "-m", "sentrep_core", "app", "--port", str(port)],
            env=settings,
            stdout=subprocess.DEVNULL,
        )
        try:
            while server.poll() is None:
                with suppress(Error):
                    page.goto(f"{url}/similarity")
                    break
                time.sleep(0.1)
            page.wait_for_selector("[data-testid=stMetricValue]")
            yield (
                "from the command to a similarity score on screen: "
                f"{time.perf_counter() - began:.1f} s"
            )
            for name, label, *texts in CLICKS:
                began = time.perf_counter()
                _open(page, f"{url}/{name}")
                opened = time.perf_counter() - began
                for text in texts:
                    page.get_by_test_id("stMain").get_by_label(label).first.fill(text)
                    page.wait_for_timeout(1000)
                    page.evaluate(_RUN_ENDS)
                    page.keyboard.press("Control+Enter" if "line" in label else "Enter")
                    answered = page.evaluate("window.answer")
                yield (
                    f"{name}: first opened in {opened:.1f} s; answers in {answered:.2f} s once warm"
                )
            for name in ("people", "runs"):
                _open(page, f"{url}/{name}")
            yield f"the server's memory after every page: {server.memory_info().rss / 1e9:.2f} GB"
        finally:
            server.kill()

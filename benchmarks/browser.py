"""The app in Chromium: the wait for a first result, each page's answer once warm, and memory."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode, urlsplit

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

import sentrep_core
from sentrep_core.data.datasets import sample_table
from sentrep_core.explain.highlights import explain_text
from sentrep_core.metrics import cosines
from sentrep_core.models.predictions import classify_texts
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.text import dictionary
from sentrep_core.words.description import describe_word

_SENTENCES = ("他在看书", "今天下雨了", "孩子们在公园里玩耍", "他每天骑自行车上班")
_HEADLINES = ("主队加时赛绝杀对手", "央行宣布下调存款利率", "新款手机下月上市", "高考报名今天开始")
_WORDS = ("马虎", "电脑", "老师", "银行")
# A page, a box on it, and things to type there. The first warms the page.
CLICKS = [
    ("similarity", "First sentence", *_SENTENCES),
    ("classify", "Texts, one a line", *_HEADLINES),
    ("characters", "A sentence, or words", *_SENTENCES),
    ("transparency", "Find words", *_WORDS),
    ("word", "A word", *_WORDS),
    ("stimuli", "Seed", *"1234"),
    ("ngrams", "A headline", *_HEADLINES),
    ("scripts", "A text in either", *_HEADLINES),
    ("map", "Search", *_WORDS),
    ("lesson", "Your headlines, one a line", *_HEADLINES),
    ("train", "Name", *_WORDS),
    ("corpus", "Name", *_WORDS),
]
SWITCHES = {
    "people": "text=The constituents' measures too",
    "regression": "[data-testid=stButtonGroup]:has-text('My own data') button[aria-checked=false]",
    "results": "[data-testid=stMain] [data-testid=stSelectbox] input",
    "runs": "[data-testid=stMain] [data-testid=stSelectbox] input",
}
_OF_WORDS = ("characters", "word", "transparency", "map")
VISITS = [
    (click[0], click[1])
    for click in CLICKS
    if click[0] in (*_OF_WORDS, "similarity", "ngrams", "scripts")
]
# By page: texts that are not its example, and what shows that they have been answered.
_OWN_TEXTS = {
    "": ({"text": _HEADLINES[1]}, "text=Predicted:"),
    "similarity": ({"s1": _SENTENCES[2], "s2": _SENTENCES[3]}, "[data-testid=stMetricValue]"),
    "ngrams": ({"text": _HEADLINES[1]}, "text=Predicted:"),
}
ROUNDS = 40
# With no graphics card, Chromium would emulate one on the server's cores, for every frame.
_FLAGS = [
    "--disable-background-networking",
    "--disable-gpu-compositing",
    "--enable-unsafe-swiftshader",
]
_GLANCE = 3000
_model = cache(sentrep_core.load)
_RUN_ENDS = """() => { window.answer = new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]');
    setTimeout(() => done(NaN), 30000);
    let began = performance.now();
    for (const kind of ['keydown', 'click'])
        document.addEventListener(kind, () => began = performance.now(), true);
    new MutationObserver(() => {
        if (app.dataset.testScriptState == 'notRunning') done((performance.now() - began) / 1000);
    }).observe(app, {attributeFilter: ['data-test-script-state']});
}) }"""


def _spread(seconds: list[float], digits: int = 2) -> str:
    low, middle, high = (f"{f(seconds):.{digits}f}" for f in (min, median, max))
    return f"{middle} s (the median of {len(seconds)}, from {low} to {high})"


def _open(page: Page, url: str) -> None:
    page.goto(url)
    _await_result(page)


def _type(page: Page, label: str, text: str) -> None:
    page.get_by_label(label).and_(page.locator("input, textarea")).first.fill(text)


def _await_result(page: Page) -> None:
    page.wait_for_selector("[data-testid=stDownloadButton]", state="attached")
    page.wait_for_selector("[data-test-script-state=notRunning]")


@contextmanager
def _serving() -> Iterator[tuple[Browser, str, psutil.Popen, dict[str, str]]]:
    """A browser, and a server that has just been told to start: its address and environment."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        browser.new_page().wait_for_timeout(4000)  # The user's browser is open already.
        settings = os.environ | {"SENTREP_HOME": home, "STREAMLIT_SERVER_HEADLESS": "true"}
        command = [sys.executable, "-m", "sentrep_core", "app", "--port", str(port)]
        server = psutil.Popen(command, env=settings, stdout=subprocess.DEVNULL)
        try:
            yield browser, f"http://127.0.0.1:{port}", server, settings
        finally:
            server.kill()


def _listening(browser: Browser, url: str, server: psutil.Popen) -> Page:
    page = browser.new_page()
    page.set_default_timeout(120_000)
    while server.poll() is None:  # As Streamlit opens the browser once it listens.
        with suppress(OSError), socket.create_connection(("127.0.0.1", urlsplit(url).port)):
            break
        time.sleep(0.05)
    return page


def _first_page(browser: Browser, url: str, server: psutil.Popen) -> Page:
    page = _listening(browser, url, server)
    page.goto(f"{url}/similarity")
    page.wait_for_selector("[data-testid=stMetricValue]")
    return page


def _bare_import() -> float:
    """What no app on these libraries can start in less than."""
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import torch, pandas, streamlit"], check=True)
    return time.perf_counter() - began


def _first_answer(name: str) -> tuple[float, float]:
    """The seconds to it, and the server's gigabytes then."""
    query, answer = _OWN_TEXTS[name]
    with _serving() as (browser, url, server, _settings):
        began = time.perf_counter()
        page = _listening(browser, url, server)
        page.goto(f"{url}/{name}?{urlencode(query)}")
        page.wait_for_selector(answer)
        return time.perf_counter() - began, server.memory_info().rss / 1e9


def start(device: str) -> Iterator[str]:
    """Each is a first start, with no cache in the server or the browser."""
    for name in _OWN_TEXTS:
        waits = []
        ratios = []
        for _ in range(5):
            seconds, memory = _first_answer(name)
            waits.append(seconds)
            ratios.append(seconds / _bare_import())
        yield (
            f"from the command to an answer on {name or 'home'}: {_spread(waits, 1)}, "
            f"{median(ratios):.2f} times the bare import, in {memory:.2f} GB"
        )


def first_openings(device: str) -> Iterator[str]:
    """On a new install: by the menu after a glance at the home page, and as the very first page."""
    for name, is_first in product(("transparency", "word", "stimuli"), (False, True)):
        waits = []
        for _ in range(3):
            with _serving() as (browser, url, server, _settings):
                page = _listening(browser, url, server)
                if not is_first:
                    page.goto(url)
                    entry = page.locator(f"a[href$={name}]:visible").first
                    entry.wait_for()
                    page.wait_for_timeout(_GLANCE)
                began = time.perf_counter()
                if is_first:
                    page.goto(f"{url}/{name}")
                else:
                    entry.click()
                _await_result(page)
                waits.append(time.perf_counter() - began)
        yield f"{name}, {'as the first page' if is_first else 'from home'}: {_spread(waits, 1)}"


def app(device: str) -> Iterator[str]:
    with _serving() as (browser, url, server, _):
        page = _first_page(browser, url, server)
        for name, label, *texts in CLICKS:
            began = time.perf_counter()
            _open(page, f"{url}/{name}")
            opened = time.perf_counter() - began
            waits = []
            for text in texts:
                _type(page, label, text)
                page.wait_for_timeout(1000)
                page.evaluate(_RUN_ENDS)
                page.keyboard.press("Control+Enter" if "line" in label else "Enter")
                waits.append(page.evaluate("window.answer"))
            yield f"{name}: first opened in {opened:.1f} s; then {_spread(waits[1:])}"
        for name, switch in SWITCHES.items():
            _open(page, f"{url}/{name}")
            waits = []
            for turn in range(4):
                page.wait_for_timeout(1000)
                page.evaluate(_RUN_ENDS)
                page.locator(switch).first.click()
                if name in ("results", "runs"):
                    page.get_by_role("option").nth(1 - turn % 2).click()
                waits.append(page.evaluate("window.answer"))
            yield f"{name}: {_spread(waits[1:])}"
        yield f"the server's memory after every page: {server.memory_info().rss / 1e9:.2f} GB"


def _expected(name: str, text: str) -> str:
    """What the page should show of this text, worked out in this process."""
    if name == "similarity":
        first, second = _model(MIXED_MODEL).encode([text, "我们打车去了上海的飞机场"])
        return f"{cosines(first, second):.3f}"
    if name == "map":
        return f"Nearest to {text}"
    if name in ("word", "transparency"):
        return describe_word(sentrep_core.words([text]).iloc[0])
    if name == "ngrams":
        row = classify_texts(_model(GLYPH_MODEL).network, [text]).iloc[0]
        return f"{row['confidence']:.0%}"
    if name == "scripts":
        read = explain_text(_model("glyph-news-simplified").network, text)
        return f"{read.probabilities.max():.0%}"
    return dictionary.short_gloss(text)


def load(device: str) -> Iterator[str]:
    """Ten browsers ask at once, round after round, while a job trains."""
    words = ["花朵", "马虎", "电脑", "黄瓜", "东西", "火车", "眼红", "书店", "大家", "海鲜"]
    headlines = sample_table("topics").frame["text"].tolist()
    with _serving() as (browser, url, server, settings):
        _first_page(browser, url, server).close()
        train = [sys.executable, "-m", "sentrep_core", "train", "mixed", "--set", "epochs=100"]
        job = psutil.Popen(train, env=settings, stderr=subprocess.DEVNULL)
        try:
            visitors = [(browser.new_page(), *VISITS[at % len(VISITS)]) for at in range(10)]
            began = time.perf_counter()
            for page, name, _ in visitors:
                page.set_default_timeout(600_000)
                page.goto(f"{url}/{name}", wait_until="commit")
            for page, _, _ in visitors:
                _await_result(page)
            yield f"ten browsers opened {len(VISITS)} pages in {time.perf_counter() - began:.0f} s"
            for round_ in range(ROUNDS):
                asked = []
                for at, (page, name, label) in enumerate(visitors):
                    texts = words if name in _OF_WORDS else headlines
                    asked.append(texts[(at + 11 * round_) % len(texts)])
                    _type(page, label, asked[-1])
                answers = [
                    _expected(name, text)
                    for (_, name, _), text in zip(visitors, asked, strict=True)
                ]
                began = time.perf_counter()
                for page, _, _ in visitors:
                    page.keyboard.press("Enter")
                for (page, _, _), answer in zip(visitors, answers, strict=True):
                    page.get_by_test_id("stMain").get_by_text(answer).first.wait_for()
                    page.wait_for_selector("[data-test-script-state=notRunning]")
                    assert not page.locator("[data-testid=stException], .sr-error").count()
                assert job.poll() is None
                took = time.perf_counter() - began
                held = server.memory_info().rss / 1e9
                yield f"round {round_ + 1}: ten right answers in {took:.1f} s; server {held:.2f} GB"
        finally:
            job.kill()

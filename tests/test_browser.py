"""The app in Chromium. AppTest draws nothing, so only these tests see a broken chart."""

import io
import os
import re
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from pages._ui.frame import PAGES
from sentrep_core.data.datasets import sample_table
from tests.conftest import ROOT
from tests.test_runs import wait_for

expect.set_options(timeout=120_000)
# A folded chart is drawn too, and may come first.
CHARTS = ":is(.js-plotly-plot .main-svg, [data-testid=stVegaLiteChart] :is(svg, canvas)):visible"


@contextmanager
def serving(home, command=(sys.executable, "-m", "sentrep_core"), environment=None):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = {
        "SENTREP_HOME": str(home),
        "STREAMLIT_SERVER_HEADLESS": "true",
        "PYTHONPATH": str(ROOT),
    }
    server = psutil.Popen(
        [*command, "app", "--port", str(port)],
        cwd=home.parent,
        env=os.environ | settings | (environment or {}),
        stdout=subprocess.DEVNULL,
    )
    url = f"http://127.0.0.1:{port}"

    def is_up():
        with suppress(OSError):
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"{url}/_stcore/health"
            )

    try:
        wait_for(is_up)
        yield url, server
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("served") / "home"
    # Compiling UMAP takes far longer than running it uncompiled on a few points.
    with serving(home, environment={"NUMBA_DISABLE_JIT": "1"}) as (url, server):
        yield url
        for worker in server.children():
            worker.kill()


def settled(page):
    expect(page.locator("h1")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.locator("[data-testid=stException], .sr-error, [role=dialog]")).to_have_count(0)


def downloaded(page, name):
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name=name).first.click()
    return Path(download.value.path()).read_bytes()


@pytest.mark.parametrize("name", ["", *PAGES])
def test_every_page_opens_from_a_cold_deep_link(page, tmp_path, name):
    with serving(tmp_path / "home") as (url, server):
        assert {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"} == {
            "127.0.0.1"
        }
        page.goto(f"{url}/{name}")
        expect(page.locator("h1")).to_have_text(PAGES[name].title if name else "sentrep")
        # test_install waits for every page to end, and for its charts.
        question = PAGES[name].question if name else "How much of a word's meaning"
        expect(page.get_by_text(question)).to_be_visible()
        expect(page.locator("[data-testid=stException], [role=dialog]")).to_have_count(0)


ANSWERS = {
    "word": "[data-testid=stMetricValue]",
    "transparency": CHARTS,
    "characters": ".sr-card",
    "similarity": "[data-testid=stMetricValue]",
    "stimuli": "[data-testid=stDataFrame]",
    "people": CHARTS,
    "ngrams": CHARTS,
    "classify": "[data-testid=stDataFrame]",
    "map": CHARTS,
    "train": "button:has-text('Start training')",
}


def test_each_answer_is_on_a_laptops_first_screen_with_the_models_folded_away(page, app):
    page.set_viewport_size({"width": 1366, "height": 768})
    for name, answer in ANSWERS.items():
        page.goto(f"{app}/{name}")
        expect(page.locator(answer).first).to_be_in_viewport(ratio=0.85)
        expect(page.get_by_role("combobox", name="Model", exact=True), name).to_have_count(0)


def test_home_leads_to_the_contribution_plot_where_another_model_is_named(page, app):
    page.goto(app)
    page.get_by_role("link", name="The contribution plot").click()
    expect(page.get_by_text("The guided gate (mixed-zh-guided)")).to_be_visible()
    settled(page)
    page.get_by_role("button", name="Model").click()
    page.get_by_test_id("stPopoverBody").get_by_role("combobox").first.click()
    page.get_by_role("option", name="The paper's gate").click()
    expect(page.locator(".sr-chosen")).to_have_text("mixed-zh")


def test_the_url_keeps_the_input_and_chinese_needs_no_system_font(page, app):
    page.goto(f"{app}/similarity")
    page.get_by_label("First sentence").fill("谢谢 谢谢 2024 <b>")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("s1="))
    page.reload()
    expect(page.locator(".ytick text")).to_have_text(["谢谢", "谢谢", "2024", "<", "b", ">"])
    loaded = (
        "n => [...document.fonts].filter(f => f.family.includes('sentrep-han') "
        "&& f.status == 'loaded').length >= n"
    )
    page.wait_for_function(loaded, arg=1)
    page.get_by_label("First sentence").fill("龘")  # Not among the common characters.
    page.wait_for_function(loaded, arg=2)


def test_downloads_hold_the_numbers_and_the_figures_keep_their_chinese(page, app):
    page.goto(f"{app}/word?word=花生")
    settled(page)
    assert pd.read_csv(io.BytesIO(downloaded(page, "The words (CSV)")))["word"].tolist() == ["花生"]
    assert "花朵" in downloaded(page, "Figure (SVG)").decode()
    assert b"NotoSansCJK" in downloaded(page, "Figure (PDF)")


def test_upload_train_reload_finish_and_use_the_model(page, tmp_path):
    sample_table("topics").frame.to_excel(tmp_path / "标题.xlsx", index=False)
    with serving(tmp_path / "home") as (url, _):
        page.goto(f"{url}/train?source=file&preset-classify=glyph-pixels&glyph-pixels.epochs=60")
        page.locator("input[type=file]").set_input_files(tmp_path / "标题.xlsx")
        expect(page.get_by_text("Training rows", exact=True)).to_be_visible()
        page.get_by_label("Name", exact=True).fill("我的 *模型*")
        page.keyboard.press("Enter")
        settled(page)
        page.get_by_role("button", name="Start training").click()
        expect(page.get_by_text(re.compile(r"Epoch \d+ of 60$"))).to_be_visible()
        page.reload()
        expect(page.get_by_text("Time left")).to_be_visible()
    with serving(tmp_path / "home") as (url, _):  # The job outlives its server.
        page.goto(f"{url}/train")
        expect(page.get_by_text(re.compile("Finished in"))).to_be_visible()
        page.get_by_test_id("stMain").get_by_role("link", name="N-gram detectors").click()
        expect(
            page.get_by_text(re.compile("Predicted: (sports|finance|education|technology)"))
        ).to_be_visible()
        settled(page)
        expect(page.get_by_text("technology").first).to_be_visible()


def test_umap_replaces_pca_and_a_click_lists_neighbours(page, app):
    page.goto(f"{app}/map?view=list")
    expect(page.get_by_text("A PCA map")).to_be_visible()
    expect(page.get_by_text("A UMAP map")).to_be_visible(timeout=300_000)
    settled(page)
    page.locator(".scatterlayer .point").first.click(force=True)
    expect(page.get_by_text("Nearest to")).to_be_visible()
    expect(page).to_have_url(re.compile("search="))


def test_two_visitors_who_arrive_at_once_on_a_cold_server_both_get_their_pages(browser, tmp_path):
    """One page needs torch, and the other SciPy, which must not meet a half-imported torch."""
    visits = {name: browser.new_context().new_page() for name in ("ngrams", "stimuli")}
    with serving(tmp_path / "home") as (url, _):
        for name, page in visits.items():
            page.goto(f"{url}/{name}", wait_until="commit")
        for page in visits.values():
            expect(page.locator(CHARTS).first).to_be_visible()
            settled(page)
            page.context.close()

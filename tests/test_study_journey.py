"""The manual's study, in Chromium: from an empty page to a regression, and a corpus as a job."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import sentrep_core as sr
from tests.test_browser import CHARTS, downloaded, serving, settled
from tests.test_corpus import text
from tests.test_journeys import by_menu, enter, ready


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("study") / "home") as (url, _):
        yield url


def stimuli(page):
    ready(page, "stimuli")
    return pd.read_csv(io.BytesIO(downloaded(page, "The words (CSV)")))


def test_from_an_empty_page_through_vetting_and_export_to_a_regression(page, app, write):
    page.goto(app)
    by_menu(page, "stimuli")
    first = stimuli(page)
    page.get_by_role("button", name="Replace it").click()
    expect(page).to_have_url(re.compile("exclude="))
    second = stimuli(page)
    assert (first["word"] != second["word"]).tolist() == [True] + [False] * 79
    choice = (swap := page.locator("[class*=st-key-_swap] button:visible").last).inner_text()
    swap.click()
    expect(page.get_by_text(re.compile(f"^{choice} "))).to_be_visible()
    page.get_by_role("button", name="Lock its set").click()
    expect(page).to_have_url(re.compile("lock="))
    enter(page, "Seed", "1")
    expect(page).to_have_url(re.compile("seed=1"))
    page.get_by_text("Fillers, pseudowords and lists").click()
    page.get_by_role("spinbutton", name="Pseudowords").fill("60")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Pseudowords (60):")).to_be_visible()
    final = stimuli(page)
    assert (
        final["word"][:2].tolist() == [choice, first["word"][1]]
        and final["word"][2] != first["word"][2]
    )
    study = zipfile.ZipFile(io.BytesIO(downloaded(page, "Everything (zip)")))
    lists = [pd.read_csv(study.open(f"list-{number}.csv")) for number in (1, 2)]
    assert "experiment.html" in study.namelist()

    by_menu(page, "regression")
    expect(page.locator(CHARTS).first).to_be_visible()
    by_menu(page, "stimuli")
    assert stimuli(page)["word"].equals(final["word"])
    page.get_by_text("Use your own word list, norms or saved design").click()
    page.locator("input[type=file]").last.set_input_files(
        write(study.read("design.json"), "design.json")
    )
    expect(page.get_by_text("the saved design's settings")).to_be_visible()
    assert stimuli(page)["word"].equals(final["word"])

    rng = np.random.default_rng(0)
    trials = pd.concat(lists[n % 2].assign(subject=n, speed=rng.normal(0, 30)) for n in range(8))
    trials = trials.merge(
        final[["word", "transparency", "zipf", "strokes"]].assign(
            ease=rng.normal(0, 20, len(final))
        )
    )
    noise = trials["speed"] + trials["ease"] + rng.normal(0, 30, len(trials))
    trials["反应 时"] = trials["rt"] = (650 - 15 * trials["transparency"].fillna(0) + noise).round()
    page.get_by_role("link", name="fit a regression").click()
    expect(page.locator("h1")).to_have_text("Regression")
    columns = ["subject", "word", "is_word", "反应 时"]
    page.locator("input[type=file]").set_input_files(write(trials[columns].to_csv(index=False)))
    expect(page.get_by_text("random intercepts by subject (SD")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Rows left out: 480 \(pseudoword\)"))).to_be_visible()
    expect(page.locator(CHARTS).first).to_be_visible()
    settled(page)
    terms = pd.read_csv(io.BytesIO(downloaded(page, "The coefficients (CSV)")))
    real = trials.query("is_word == 1")[["subject", "word", "rt"]]
    called = sr.regress(real, outcome="rt", control=["zipf", "strokes"], report=print)
    np.testing.assert_allclose(terms[["estimate", "se"]], called[["estimate", "se"]], rtol=1e-4)

    page.get_by_text("Rows: filters and trimming").click()
    enter(page, "Trim above", "700")
    trimmed = page.get_by_text("above 700 were trimmed")
    expect(trimmed).to_be_visible()
    page.get_by_text("A worked example").click()
    expect(page.get_by_text("To rerun: sentrep reproduce")).to_be_visible()
    settled(page)
    page.get_by_text("My own data").click()
    expect(trimmed).to_be_visible()
    handed = zipfile.ZipFile(io.BytesIO(downloaded(page, "Everything, with the trials")))
    assert len(pd.read_csv(handed.open("trials.csv"))) == (real["rt"] <= 700).sum()


def test_a_corpus_is_learned_as_a_job_then_used_and_compared(page, app, write):
    for name, topic in (("花", 2), ("菜", 3)):
        page.goto(
            f"{app}/corpus?source=file&run-name={name}&corpus.as_spaced=true&corpus.dimensions=16&corpus.subsample=0"
        )
        page.locator("input[type=file]").set_input_files(write(text(topic), f"{name}.txt"))
        page.get_by_role("button", name="Learn the vectors").click()
        expect(page.get_by_text(re.compile("Queued|Segmenting|Skip-gram epoch"))).to_be_visible()
        expect(
            page.get_by_text(re.compile("Finished in .* vectors from 16,000 words"))
        ).to_be_visible()
    page.get_by_test_id("stMain").get_by_role("link", name="Word view").click()
    ready(page, "word")
    near = pd.read_csv(io.BytesIO(downloaded(page, "These numbers (CSV)")))["word"]
    assert {"米饭", "炒饭"} <= set(near)
    page.goto(f"{app}/corpus?view=compare")
    ready(page, "corpus")
    expect(page.locator(CHARTS).first).to_be_visible()
    assert "花生" in set(pd.read_csv(io.BytesIO(downloaded(page, "These numbers (CSV)")))["word"])

"""The exported experiment, opened from disk in Chromium, and answered with the keyboard."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import sentrep_core as sr
from tests.conftest import ROOT, sentrep, skip_outside_ci

PINNED = json.loads((ROOT / "tests/jspsych/package.json").read_bytes())["dependencies"]
READ_SCREEN = """screen => {
    screen.classList.add('done');
    return [screen.textContent, screen.matches('.target')];
}"""
RECORD_SCREENS = """() => {
    window.screens = [];
    new MutationObserver(changes => changes.forEach(change => change.addedNodes.forEach(node => {
        if (node.matches?.('.screen')) screens.push([node.classList[1], node.textContent]);
    }))).observe(document.body, {childList: true, subtree: true});
}"""


@pytest.fixture
def libraries():
    """Each one's file, by its package."""
    folder = ROOT / "tests/jspsych/node_modules"
    if not folder.is_dir():
        skip_outside_ci("needs jsPsych: npm install --prefix tests/jspsych")
    return {name: folder / name / "dist/index.browser.min.js" for name in PINNED}


def exported(folder, **asked):
    """With the waits cut short, as a user would edit them."""
    sr.stimuli(**asked, export=folder, report=id)
    file = folder / "experiment.html"
    text = re.sub(r"(fixation|mask|feedback|blank): \d+,", r"\1: 1,", file.read_text("utf-8"))
    file.write_text(text.replace("timeout: 3000", "timeout: 60000"), "utf-8")
    return file


def with_local_jspsych(file, libraries):
    folder = file.with_name("jspsych")
    folder.mkdir()
    for name, library in libraries.items():
        shutil.copy(library, folder / f"{name.rpartition('/')[2]}.js")
    return file


@pytest.fixture
def page(context):
    """Some tests answer for unpkg.com themselves. Any other request to the network is a fault."""
    outside = []
    context.route(
        re.compile(r"^https?://"),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    yield context.new_page()
    assert not outside


def begin(page, file, subject):
    page.goto(file.as_uri())
    page.locator("input").fill(subject)
    page.evaluate(RECORD_SCREENS)
    page.locator("button").click()


def take_part(page, file, subject, answer):
    """`answer` gives the key and the milliseconds to wait for a target. Returns the saved file."""
    begin(page, file, subject)
    with page.expect_download(timeout=120_000) as download:
        while True:
            screen = page.wait_for_selector(
                ".target:not(.done), .text:not(.done)", state="attached"
            )
            text, is_target = screen.evaluate(READ_SCREEN)
            if is_target:
                key, wait = answer(text)
                page.wait_for_timeout(wait)
                page.keyboard.press(key)
            elif page.locator("a[download]").count():
                break
            else:
                page.keyboard.press("Space")
    saved = file.with_name("data") / download.value.suggested_filename
    download.value.save_as(saved)
    return saved


def test_lexical_decision_runs_the_lists_and_regress_reads_the_files(page, libraries, tmp_path):
    file = with_local_jspsych(exported(tmp_path / "study", sets=4, practice=2), libraries)
    lists = [pd.read_csv(file.with_name(f"list-{number}.csv")) for number in (1, 2)]
    trials = lists[0].set_index("word")
    mistaken = trials.query("condition == 'transparent'").index[0]

    def answer(word):
        key = "f" if word == mistaken else trials["correct_key"][word]
        # As if Caps Lock were on for these.
        return (key.upper(), 200) if trials["condition"][word] == "opaque" else (key, 0)

    for subject, rows in zip("123", [*lists, lists[0]], strict=True):
        saved = pd.read_csv(take_part(page, file, subject, answer))
        pd.testing.assert_frame_equal(saved[list(rows)], rows)
        assert saved["correct"].eq(saved["word"] != mistaken).all()
        assert saved.query("condition == 'opaque'")["rt"].min() >= 200
    screens = page.evaluate("screens")
    assert [text for kind, text in screens if kind == "target"] == lists[0]["word"].tolist()
    assert [text for kind, text in screens if kind == "feedback"] == ["正确"] * 2

    outcome = sentrep("regress", file.with_name("data"), "--outcome", "rt")
    assert outcome.table.set_index("term")["n"]["transparency"] == "21"
    assert "6 (practice trial), 24 (pseudoword), 3 (wrong answer)" in outcome.err


def test_masked_priming_shows_mask_prime_and_target_and_is_fitted(page, libraries, tmp_path):
    asked = {"design": "priming", "script": "taiwan", "sets": 4, "practice": 0}
    file = with_local_jspsych(exported(tmp_path / "study", **asked), libraries)
    for subject in "1234":
        rows = pd.read_csv(file.with_name(f"list-{subject}.csv")).set_index("target")

        def answer(target, rows=rows):
            return rows["correct_key"][target], 0

        saved = pd.read_csv(take_part(page, file, f"p{subject}", answer))
        expected = []
        for target, row in rows.iterrows():
            expected += ["＋", row["mask"], row["prime"], target, ""]
        assert [text for _, text in page.evaluate("screens")] == expected
        assert saved["prime_shown_ms"].min() > 40
    expect(page.get_by_text("實驗結束")).to_be_visible()
    assert page.locator("html").get_attribute("lang") == "zh-Hant-TW"
    data = file.with_name("data")
    means = sr.regress(data, outcome="rt", measure=["condition"], table="means", report=id)
    trials = pd.concat(map(pd.read_csv, data.iterdir())).query("is_word == 1")
    by_hand = trials.groupby("condition")["rt"].mean().to_dict()
    assert means.set_index("condition")["mean"].to_dict() == pytest.approx(by_hand)
    assert len(by_hand) == 4


def test_with_no_folder_it_takes_the_pinned_files_and_a_late_answer_is_blank(
    page, libraries, tmp_path
):
    for name, library in libraries.items():  # Answered here, so that nothing leaves this computer.
        page.route(
            f"https://unpkg.com/{name}@{PINNED[name]}/dist/{library.name}",
            lambda route, _, library=library: route.fulfill(
                path=library, headers={"Access-Control-Allow-Origin": "*"}
            ),
        )
    level = '=1+1,"</script><b>'
    words = sr.stimuli(sets=4, report=id)["word"]
    candidates = pd.DataFrame({"word": words, "kind": [level, "plain"] * 4})
    asked = {"factor": ["kind"], "match": {}, "sets": 1, "pseudowords": 0, "practice": 0}
    file = exported(tmp_path / "study", candidates=candidates, **asked)
    file.write_text(file.read_text("utf-8").replace("timeout: 60000", "timeout: 20"), "utf-8")
    begin(page, file, "王小明")
    expect(page.get_by_text("按空格键继续")).to_be_visible()
    with page.expect_download() as download:
        page.keyboard.press("Space")
    saved = pd.read_csv(Path(download.value.path()))
    assert sorted(saved["condition"]) == [f"'{level}", "plain"]
    assert saved[["response", "correct", "rt"]].isna().all(axis=None)
    assert saved["subject"].tolist() == ["王小明"] * 2


def test_offline_and_with_no_folder_it_says_which_files_to_save(page, tmp_path):
    page.route(re.compile("^https:"), lambda route: route.abort())
    page.goto(exported(tmp_path / "study", sets=2).as_uri())
    expect(page.get_by_text("jsPsych could not be loaded")).to_contain_text("jspsych/jspsych.js")

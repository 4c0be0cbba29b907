"""The lesson in Chromium: its numbers are the model's, and it needs no server."""

import re
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from pages._lesson.document import document
from sentrep_core.errors import InputError
from sentrep_core.explain.highlights import explain_text, topic_probabilities
from sentrep_core.explain.lesson import build_lesson
from sentrep_core.paths import GLYPH_MODEL
from sentrep_core.runs.model import open_model
from tests.test_browser import downloaded, serving, settled

HEADLINES = ["主队加时赛绝杀对手", "雨", "</script><b>股市 大漲"]


@pytest.fixture
def offline(page, write):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def opened(model, headlines=HEADLINES):
        page.goto(write(document(model, headlines), "lesson.html").as_uri())
        expect(page.locator(".glyph").first).to_be_visible()
        return page

    yield opened
    assert not errors


@pytest.fixture
def tick(page):
    """Stops the browser's clock. Each call then lets Play take one step."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    return lambda: page.clock.run_for(650)


def named(page, name):
    return page.get_by_role("button", name=name, exact=True)


def shown_text(page):
    return "".join(page.locator(".glyph").evaluate_all("all => all.map(one => one.ariaLabel)"))


def ends(line):
    """Where a line of the path starts and ends on the screen."""
    return line.evaluate(
        """line => [0, line.getTotalLength()].map(length =>
            line.getPointAtLength(length).matrixTransform(line.getScreenCTM())
        ).map(point => [point.x, point.y])"""
    )


def touches(point, part):
    box = part.bounding_box()
    x, y = point
    return -1 < x - box["x"] < box["width"] + 1 and -1 < y - box["y"] < box["height"] + 1


@pytest.mark.parametrize("name", [GLYPH_MODEL, "glyph-news-pixels"])
def test_the_browser_gets_the_models_own_numbers(offline, name):
    page = offline(model := open_model(name, "cpu"))
    for text, line in zip(HEADLINES, page.evaluate("DATA.headlines"), strict=True):
        for units in [one["units"] for one in (line, *line["trials"]) if "units" in one]:
            chances = page.evaluate("units => judge(slide(units)).chances", units)
            np.testing.assert_allclose(
                chances, topic_probabilities(model.network, units), atol=1e-4
            )
        first = page.evaluate("units => slide(units)[0].map(w => w.activation)", line["units"])
        np.testing.assert_allclose(
            first, explain_text(model.network, text).activations[2][:, 0], atol=1e-4
        )
    expect(page.locator("option").last).to_have_text(HEADLINES[-1])


def test_it_steps_explains_and_asks_before_it_shows(offline, glyph):
    page = offline(glyph)
    panel = page.get_by_role("status")
    page.keyboard.press("ArrowRight")
    expect(panel).to_contain_text("The window is at 主队")
    page.keyboard.press(" ")
    expect(panel).to_contain_text("The model says sports")
    page.locator(".topic", has_text="sports").click()
    terms, total = page.locator(".sums").inner_text().replace("−", "-").split("=")
    added = eval(" ".join(re.sub(r"\(.*?\)", "", terms).replace("×", "*").split()))
    assert added == pytest.approx(float(total), abs=0.2)
    page.locator(".name").first.click()
    expect(page.locator(".favourites span")).to_have_count(10)
    for key in "1234":
        page.keyboard.press(key)
        expect(panel).to_contain_text("is the topic still sports?", ignore_case=True)
        assert page.evaluate("units.join('')") == HEADLINES[0]
        page.keyboard.press("yY"[int(key) % 2])
        expect(panel).to_contain_text("sports goes from")
        assert page.evaluate("units.join('')") != HEADLINES[0]


def test_it_opens_on_a_whole_picture_with_the_path_drawn_at_any_size(offline):
    page = offline(open_model(GLYPH_MODEL, "cpu"), ["楼市下半场谁能拿到冠军"])
    expect(page.get_by_role("status")).to_contain_text("The model says real estate, 57%")
    expect(page.get_by_role("status")).to_contain_text("Follow the blue line: on 楼市")
    expect(page.locator(".cell.kept")).to_have_count(8)
    parts = [".glyph >> nth=0", ".cell.here", ".maximum.here", ".topic:has-text('real estate')"]
    lines = [".from-window", ".to-maximum", ".followed.to-topic"]
    for width, height in [(1024, 600), (1920, 1080)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        for line, (first, second) in zip(lines, pairwise(parts), strict=True):
            start, end = ends(page.locator(line))
            assert touches(start, page.locator(first)) and touches(end, page.locator(second))
        last = page.locator(".controls").last.bounding_box()
        assert 0.95 * height < last["y"] + last["height"] <= height
        assert page.locator(".glyph").first.bounding_box()["width"] > width / 25


@pytest.mark.parametrize("part", [".glyph", ".cell", ".name", ".maximum", ".topic"])
def test_play_moves_the_window_and_the_panel_after_any_arithmetic(tick, offline, glyph, part):
    page = offline(glyph)
    page.locator(part).first.click()
    named(page, "Play").click()
    for start in range(3):
        ngram = HEADLINES[0][start : start + 2]
        expect(page.get_by_role("status")).to_contain_text(f"The window is at {ngram}")
        expect(page.locator(".frame")).to_have_css("--start", str(start))
        tick()


def test_a_step_takes_neither_a_click_nor_the_focus(tick, offline, glyph):
    page = offline(glyph)
    named(page, "Play").click()
    tick()
    expect(named(page, "Pause")).to_be_focused()
    page.mouse.down()
    tick()
    page.mouse.up()
    tick()
    expect(named(page, "Play")).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("The window is at 加时")
    cell = page.locator(".cell").first
    cell.click()
    page.keyboard.press(" ")  # It plays, and does not press the cell again.
    tick()
    expect(cell).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("The window is at 赛绝")


def test_an_altered_headline_plays_and_restart_gives_the_first_back(offline, glyph):
    page = offline(glyph)
    panel = page.get_by_role("status")
    named(page, "2 Swap two").click()
    named(page, "Yes (Y)").click()
    expect(named(page, "Back to the headline")).to_be_focused()
    named(page, "Step").click()
    expect(panel).to_contain_text("The window is at 队主")
    page.keyboard.press("End")
    expect(panel).to_contain_text("sports goes from")
    named(page, "Restart").click()
    expect(panel).to_contain_text("The model sees only these images")
    assert shown_text(page) == HEADLINES[0]


def test_the_explanation_follows_what_happened(offline):
    headlines = [HEADLINES[0], "楼市下半场谁能拿到冠军", "今天的股市", "你好吗"]
    page = offline(open_model(GLYPH_MODEL, "cpu"), headlines)
    outcomes = [
        (0, "1y", "right. The probability of sports goes from 93% to 94%. The model still says"),
        (0, "2n", "A surprise. The probability of sports goes from 93% to 83%. The model still"),
        (0, "2y", "The model still says sports. Only the windows over these two changed"),
        (1, "1n", "The model now says sports. The answer depended on 楼市"),
        (1, "2n", "The model now says sports. A detector has a place for each image"),
        (1, "3y", "The model still says real estate. 4 of the 11 images changed"),
        (1, "4n", "The model now says sports. The model tells 丰 from 市"),
        (2, "1n", "%. With odds this even, it cannot tell the topic."),
        (3, "3", "The model cannot tell the topic. If the text becomes 你好嗎"),
    ]
    for line, keys, said in outcomes:
        page.get_by_role("combobox").focus()  # The keys work from there too.
        page.get_by_role("combobox").select_option(index=line)
        page.keyboard.type(keys)
        expect(page.get_by_role("status")).to_contain_text(said)
        is_other_clue_named = "not the only clue" in page.get_by_role("status").inner_text()
        assert is_other_clue_named == ((line, keys) == (0, "1y"))


def test_a_question_that_cannot_be_asked_says_why_and_keeps_its_key(offline, glyph):
    page = offline(glyph, ["雨", "NBA"])
    panel = page.get_by_role("status")
    reasons = ["would leave nothing", "no two different characters", "the same in both scripts"]
    for key, reason in zip("123", reasons, strict=True):
        page.keyboard.type(f"{key}y")
        expect(panel).to_contain_text(reason)
        expect(named(page, "Yes (Y)")).to_be_hidden()
    page.keyboard.press("4")
    expect(panel).to_contain_text("is that still so?")
    page.get_by_role("combobox").select_option("NBA")
    named(page, "4 A look-alike").click()
    expect(panel).to_contain_text("no Chinese character")


def test_the_page_fits_a_projector_and_a_step_asks_the_server_nothing(page, tmp_path, write):
    page.set_viewport_size({"width": 1024, "height": 768})
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    with serving(tmp_path / "home") as (url, _):
        page.goto(f"{url}/lesson?headlines={'长' * 29}股市涨")
        inside = page.frame_locator("iframe")
        expect(inside.locator(".glyph")).to_have_count(32)
        settled(page)
        for part in (".glyph", ".topic", ".maximum", ".controls"):
            expect(inside.locator(part).last).to_be_in_viewport(ratio=0.99)
        assert inside.locator(".controls").last.bounding_box()["y"] > 700
        before = len(sent)
        inside.get_by_role("button", name="Step").click()
        page.keyboard.press("End")
        expect(inside.get_by_role("status")).to_contain_text("The model says")
        assert len(sent) == before
        exported = write(downloaded(page, "The lesson"), "exported.html")
    page.goto(exported.as_uri())  # The server is gone.
    expect(page.locator("option")).to_have_text(["长" * 29 + "股市涨"])
    page.keyboard.press("End")
    expect(page.get_by_role("status")).to_contain_text("The model says")
    assert page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]


@pytest.mark.parametrize(
    ("texts", "cause"), [([], "Give 1 to 30"), (["长", "😀"], "Headline 2 has nothing")]
)
def test_what_does_not_fit_is_refused(glyph, texts, cause):
    with pytest.raises(InputError, match=cause):
        build_lesson(glyph.network, texts)


def test_a_long_headline_is_cut_with_a_note(glyph):
    (line,) = build_lesson(glyph.network, ["股市大涨" * 20]).headlines
    assert len(line["units"]) == 48 and "first 48" in line["note"]

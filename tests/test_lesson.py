"""The lesson in Chromium: its numbers are the model's, and it needs no server."""

import re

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
    def opened(model):
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(write(document(model, HEADLINES), "lesson.html").as_uri())
        expect(page.locator(".glyph").first).to_be_visible()
        assert not errors
        return page

    return opened


@pytest.mark.parametrize("name", [GLYPH_MODEL, "glyph-news-pixels"])
def test_the_browser_gets_the_models_own_numbers(offline, name):
    page = offline(model := open_model(name, "cpu"))
    for text, line in zip(HEADLINES, page.evaluate("DATA.headlines"), strict=True):
        for units in [line["units"], *(trial["units"] for trial in line["trials"])]:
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

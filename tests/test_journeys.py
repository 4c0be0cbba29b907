"""Journeys across pages and tabs, in Chromium."""

import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from pages._ui.frame import PAGES
from sentrep_core.runs.listing import list_runs
from sentrep_core.runs.work import train_run
from tests.test_browser import serving, settled

# What a user does on each page. Pages that have a control of one name get different values.
USES = {
    "characters": "text=黄瓜&model=mixed-zh&spaced=true&character=瓜",
    "transparency": "length=2&pos=verb&measure=gloss&search=马虎",
    "word": "word=火车&character=车",
    "people": "sides=true&same=true",
    "stimuli": "length=3&pos=noun&sets=5",
    "regression": "view=own",
    "corpus": "run-name=乙&corpus.window=3",
    "similarity": "s1=下雨了&model=glyph-news&second=mixed-zh&spaced=true",
    "classify": "items=股市大跌&model=glyph-news-pixels",
    "lesson": "headlines=股市大跌&model=glyph-news-pixels",
    "ngrams": "text=球队夺冠&model=glyph-news-pixels&n=3",
    "scripts": "text=萬里長城&model=glyph-news&second=glyph-news-pixels",
    "results": "table=senses",
    "map": "view=family&character=车&search=火车&method=pca",
    "train": "job=rated&run-name=甲",
    "runs": "view=compare",
}
SHOWN = """main => [main.innerText, ...[...main.querySelectorAll('input, textarea')].map(
    box => box.type == 'checkbox' ? box.checked : box.value)].join('|')"""
UNFOLDED = "menu => Promise.allSettled(menu.getAnimations({subtree: true}).map(a => a.finished))"
OVERPRINTS = """() => [...document.querySelectorAll('[data-testid=stMain] svg')].flatMap(chart => {
    if (chart.closest('details:not([open])')) return [];
    const labels = [...chart.querySelectorAll('text')].filter(
        t => t.textContent.trim() && getComputedStyle(t).opacity != '0');
    const boxes = labels.map(label => label.getBoundingClientRect());
    return labels.flatMap((one, i) => labels.slice(0, i).filter((_, j) =>
        Math.min(boxes[i].right, boxes[j].right) - Math.max(boxes[i].left, boxes[j].left) > 2 &&
        Math.min(boxes[i].bottom, boxes[j].bottom) - Math.max(boxes[i].top, boxes[j].top) > 6
    ).map(other => one.textContent + ' / ' + other.textContent));
})"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("journeys") / "home"
    with serving(home) as (url, _):
        yield url, home


@pytest.fixture
def app(served, monkeypatch):
    monkeypatch.setenv("SENTREP_HOME", str(served[1]))
    yield served[0]
    shutil.rmtree(served[1] / "runs", ignore_errors=True)


def ready(page, name):
    expect(page.locator("h1")).to_have_text(PAGES[name].title)
    page.wait_for_selector("[data-testid=stDownloadButton]", state="attached", timeout=120_000)
    settled(page)
    expect(page.locator("[data-stale=true], [data-testid=stSkeleton]")).to_have_count(0)


def by_menu(page, name):
    menu = page.get_by_test_id("stSidebar")
    menu.locator("summary").last.wait_for(state="attached")
    if (opener := page.get_by_test_id("stExpandSidebarButton")).count():  # The lesson folds it.
        opener.click()
    for folded in menu.locator("details:not([open]) summary", has_text=PAGES[name].group).all():
        folded.click()
        expect(menu.get_by_role("link", name=PAGES[name].title)).to_be_visible()
        menu.evaluate(UNFOLDED)
    menu.get_by_role("link", name=PAGES[name].title).click()
    ready(page, name)


def shown(page):
    """Its text and its controls' values. Charts draw in their own time, so they are left out."""
    page.add_style_tag(
        content="svg, [data-testid$=Chart], [data-testid=stDataFrame] {display: none}"
    )
    return page.get_by_test_id("stMain").evaluate(SHOWN)


def enter(page, label, text):
    box = page.get_by_test_id("stMain").get_by_label(label).first
    box.fill(text)
    box.press("Control+Enter" if "line" in label else "Enter")


def query(page):
    return parse_qs(urlsplit(page.url).query)


def test_after_any_page_was_used_the_others_show_what_a_cold_link_shows(page, app):
    cold = {}
    for name in PAGES:
        page.goto(f"{app}/{name}")
        ready(page, name)
        cold[name] = shown(page)
    assert set(USES) == set(PAGES)
    names = list(PAGES)
    # Each is followed by the page that shares most with it. test_pages tries every pair.
    following = dict(zip(names, names[1:] + names[:1], strict=True)) | {
        "transparency": "stimuli",
        "ngrams": "similarity",
        "scripts": "similarity",
        "similarity": "scripts",
        "classify": "ngrams",
        "map": "transparency",
    }
    for name, after in following.items():
        page.goto(f"{app}/{name}?{USES[name]}")
        ready(page, name)
        assert shown(page) != cold[name], name
        for other in (after, name):
            by_menu(page, other)
            assert (shown(page), query(page)) == (cold[other], {}), f"{other} after {name}"


def test_back_and_a_copied_link_restore_the_view_even_after_an_upload(page, app, write):
    page.goto(f"{app}/ngrams?view=top")
    page.get_by_text("Count in my own texts").click()
    page.locator("input[type=file]").set_input_files(write("text\n考研报名\n球队夺冠\n"))
    expect(page.get_by_text("Counted in the 2 texts")).to_be_visible()
    page.get_by_text("The paper's count").click()
    expect(page).to_have_url(re.compile("by=count"))
    by_menu(page, "similarity")
    for text in ("下雨了", "天晴了"):
        enter(page, "First sentence", text)
        expect(page.locator(".sr-chip").first).to_contain_text(text[:2])
    page.go_back()
    expect(page.get_by_label("First sentence")).to_have_value("下雨了")
    expect(page.locator(".sr-chip").first).to_contain_text("下雨")
    page.go_back()
    expect(page.get_by_label("First sentence")).to_have_value("我们搭乘出租车到虹桥机场")
    page.go_back()
    expect(page.get_by_text("The paper counts")).to_be_visible()
    (tab := page.context.new_page()).goto(page.url)
    expect(tab.get_by_text("The paper counts")).to_be_visible()


def test_long_input_stays_out_of_the_link_and_both_ends_say_so(page, app):
    page.goto(f"{app}/classify?model=glyph-news-pixels")
    enter(page, "Texts, one a line", "\n".join(f"第{n}轮比赛主队获胜" for n in range(500)))
    expect(page.get_by_text("too long for a link")).to_be_visible()
    expect(page.get_by_text("All 500 rows")).to_be_visible()
    expect(page).to_have_url(re.compile(r"\?model=glyph-news-pixels&left-out=\w+$"))
    by_menu(page, "runs")
    page.go_back()
    expect(page.get_by_text("All 500 rows")).to_be_visible()
    assert page.reload().status == 200
    expect(page.get_by_text("too long for it, so here is the example")).to_be_visible()


def test_the_bars_and_the_blanks_follow_a_new_text(page, app):
    page.goto(f"{app}/ngrams?blank=1-2&blank=9-10")
    ready(page, "ngrams")
    blanks, bars = page.get_by_test_id("stMultiSelect"), page.locator(".mark-rect path[aria-label]")
    expect(blanks).to_contain_text("公布 (at 9)")
    for text, topic in (
        ("主队加时赛绝杀对手晋级", "sports"),
        ("地铁旁精装两居月底开盘", "real estate"),
    ):
        enter(page, "A headline", text)
        expect(bars.first).to_have_attribute("aria-label", re.compile(topic))
        assert (
            page.locator(".mark-text.role-axis-label").last.locator("text").first.text_content()
            == topic
        )
        expect(blanks).to_contain_text(re.compile(r"\(at \d+\)"))
        assert re.search(r"(\w+) \(at", blanks.inner_text())[1] in text
        assert query(page) == {"text": [text]}
        expect(page.get_by_text("研 (at")).to_have_count(0)


def test_a_run_that_another_tab_deleted_or_renamed_is_never_replaced_by_its_neighbour(
    page, app, new_run
):
    for name in "甲乙丙":
        train_run(new_run(name=name, epochs=1))
    other = page.context.new_page()

    def begin_to_delete(name):
        for tab in (page, other):
            tab.goto(f"{app}/runs")
            ready(tab, "runs")
        page.get_by_role("button", name="Delete").click()
        expect(page.get_by_text(f"Delete {name} and")).to_be_visible()

    begin_to_delete("丙")
    other.get_by_role("button", name="Delete").click()
    other.get_by_role("button", name="Yes, delete it").click()
    expect(other.get_by_text("丙 is deleted.")).to_be_visible()
    page.get_by_role("button", name="Yes, delete it").click()
    expect(page.get_by_text("The run 丙 is gone, so nothing was done.")).to_be_visible()
    begin_to_delete("乙")
    other.get_by_label("New name").fill("丁")
    other.get_by_role("button", name="Rename").click()
    expect(other.get_by_text("Renamed.")).to_be_visible()
    page.get_by_role("button", name="Yes, delete it").click()
    expect(page.get_by_text("The run 乙 has changed meanwhile")).to_be_visible()
    assert [item.name for item in list_runs() if item.origin == "yours"] == ["甲", "丁"]


def test_no_labels_overprint_on_a_projector(page, app):
    page.set_viewport_size({"width": 1024, "height": 768})
    more = [
        "map?view=list&method=pca",
        "map?view=vectors",
        "map?view=family&method=pca&search=花",
        "map?search=国",
        "ngrams?view=top",
        "ngrams?view=detector",
        "word?word=电脑",
        "transparency?search=黄瓜+西瓜+南瓜+冬瓜",
        "similarity?second=glyph-news",
        "runs?view=compare",
    ]
    overprints = {}
    for path in [*PAGES, *more]:
        page.goto(f"{app}/{path}")
        ready(page, path.partition("?")[0])
        for chart in page.locator("[data-testid$=Chart]:visible").all():
            expect(chart.locator("svg text").first).to_be_attached()
        page.evaluate("document.fonts.ready")
        overprints[path] = page.evaluate(OVERPRINTS)
    assert not any(overprints.values()), str(
        {p: pairs[:3] for p, pairs in overprints.items() if pairs}
    )


def test_home_offers_two_live_jobs_and_carries_what_was_typed(page, app):
    page.goto(app)
    settled(page)
    links = page.get_by_test_id("stSidebar").get_by_role("link").filter(visible=True)
    expect(links).to_have_count(9)
    enter(page, "Type a word", "雨衣")
    expect(page.get_by_text("雨衣 is transparent")).to_be_visible()
    enter(page, "Type a headline", "这款手机的芯片性能翻倍")
    # Not the example's topic, so this waits for the new answer and its link.
    expect(page.get_by_text("Predicted: technology")).to_be_visible()
    page.get_by_role("link", name="Give the ten-minute lesson").click()
    expect(page.frame_locator("iframe").locator("option")).to_have_text(["这款手机的芯片性能翻倍"])

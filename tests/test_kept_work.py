"""Vetting is never lost: it outlasts the menu, a reload and a restart, and stays its owner's."""

import io
import os
import re
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

import sentrep_core as sr
from sentrep_core.study import kept_work
from sentrep_core.study.kept_work import KeptWork, Upload, Work
from sentrep_core.text.script import simplified_characters
from tests.test_browser import downloaded, serving
from tests.test_journeys import by_menu, query, ready
from tests.test_pages import errors, labelled, rerun, text_of, upload, visit


def table_of(app):
    return next(table.value for table in app.dataframe if "locked" in table.value)


def words_of(app):
    return table_of(app)["word"].tolist()


def click(app, label):
    return rerun(labelled(app.button, label).click())


def reloaded(app):
    """A new session at the same address."""
    return visit("stimuli", **app.query_params)


def offered_links(app):
    bodies = " ".join(element.proto.body for element in app.get("html"))
    return re.findall(r'href="\?work=([0-9a-f]{20})"', bodies)


@pytest.fixture(scope="module")
def candidates():
    words = sr.stimuli(sets=60, report=id)["word"]
    rows = pd.DataFrame({"word": words, "aoa": range(120), "use": ["no"] * 20 + ["yes"] * 100})
    return rows.to_csv(index=False)


def test_the_menus_link_opens_the_work_in_hand_and_a_fresh_start_keeps_it_listed():
    example = words_of(visit("stimuli"))
    vetted = words_of(click(click(visit("stimuli", sets="6"), "Replace it"), "Lock its set"))
    app = visit("stimuli")
    assert words_of(app) == vetted and table_of(app)["locked"].sum() == 2
    assert "the work that you left" in text_of(app) and not offered_links(app)
    assert len(words_of(visit("stimuli", sets="3"))) == 6
    assert words_of(visit("stimuli")) == vetted

    assert words_of(visit("stimuli", work="new")) == example
    app = visit("stimuli")
    assert words_of(app) == example
    (earlier,) = offered_links(app)
    assert words_of(visit("stimuli", work=earlier)) == vetted
    click(visit("stimuli", work="new"), "Delete all of these")
    assert "not kept here" in text_of(visit("stimuli", work=earlier))


def test_traditional_words_are_swapped_as_shown_and_stay_in_another_language():
    app = visit("stimuli", sets="6", lang="zh-Hant")
    swaps = [button for button in app.button if str(button.key).startswith("_swap")]
    assert simplified_characters().isdisjoint("".join(button.label for button in swaps))
    swap = next(button for button in swaps if button.key != f"_swap-{button.label}")
    vetted = rerun(swap.click()).dataframe[0].value.iloc[:, 2].tolist()
    assert vetted[0] == swap.label and words_of(visit("stimuli", lang="en")) == vetted


def test_two_tabs_and_a_slip_overwrite_nothing():
    one = click(visit("stimuli", sets="6"), "Replace it")
    other = reloaded(one)
    replaced_twice = words_of(click(one, "Replace it"))
    other = click(other, "Lock all")
    (first_tabs,) = offered_links(other)
    (before_the_slip,) = set(offered_links(click(other, "Unlock all"))) - {first_tabs}
    assert words_of(visit("stimuli", work=first_tabs)) == replaced_twice
    assert table_of(visit("stimuli", work=before_the_slip))["locked"].all()


def test_candidates_come_back_with_the_rows_that_were_chosen(candidates):
    app = upload(visit("stimuli", sets="4", match="length"), candidates)
    app = rerun(labelled(app.selectbox, "Use only the rows where (optional)").set_value("use"))
    app = rerun(labelled(app.multiselect, "is one of").set_value(["yes"]))
    app = click(app, "Replace it")
    for again in (reloaded(app), visit("stimuli")):
        assert "That keeps 100 of 120 rows." in text_of(again)
        pd.testing.assert_frame_equal(table_of(again), table_of(app))


def test_another_design_starts_with_no_steps_and_the_old_ones_stay_listed(tmp_path):
    saved = sr.stimuli(sets=4, seed=9, save=tmp_path / "design.json", report=id)["word"].tolist()
    app = click(visit("stimuli", sets="4"), "Lock all")
    locked = words_of(app)
    app = upload(app, (tmp_path / "design.json").read_bytes(), "design.json", at=-1)
    assert words_of(app) == saved
    assert words_of(visit("stimuli", work=offered_links(app)[0])) == locked


def test_a_link_whose_files_are_elsewhere_says_so_and_applies_no_lock(
    candidates, monkeypatch, home
):
    app = click(upload(visit("stimuli", sets="4"), candidates), "Lock all")
    monkeypatch.setenv("SENTREP_HOME", str(home.with_name("a colleague")))
    elsewhere = reloaded(app)
    assert "not kept here" in text_of(elsewhere, "sr-warning")
    assert table_of(elsewhere)["locked"].tolist() == [False] * 8


def test_a_disk_that_takes_nothing_is_named_and_vetting_goes_on(home):
    home.mkdir(exist_ok=True)
    (home / "vetting").write_text("A file, where the folder should be.")
    app = visit("stimuli", sets="4")
    before = words_of(app)
    app = click(app, "Replace it")
    assert "Your work is not being kept" in text_of(app, "sr-warning")
    assert words_of(app) != before and "are kept" not in text_of(app)


@pytest.mark.parametrize("design", ["two-way", "priming"])
def test_undo_changes_a_locked_set_back_and_leaves_it_locked(design):
    app = visit("stimuli", sets="4", design=design)
    first = words_of(app)
    app = click(app, "Replace it")
    second = words_of(app)
    app = click(click(app, "Replace it"), "Lock all")
    assert words_of(app) not in (first, second)
    for earlier in (second, first):
        app = click(app, "Undo a change")
        assert words_of(app) == earlier and table_of(app)["locked"].all()
        assert not text_of(app, "sr-warning")
    assert words_of(rerun(app.number_input("stimuli/seed").set_value(5))) == first


def test_a_swap_is_undone_in_a_set_that_was_locked_under_another_seed():
    app = visit("stimuli", sets="4")
    first = words_of(app)
    swap = next(button for button in app.button if str(button.key).startswith("_swap"))
    app = click(rerun(swap.click()), "Lock its set")
    app = rerun(app.number_input("stimuli/seed").set_value(5))
    assert words_of(click(app, "Undo a change"))[:2] == first[:2]


@pytest.mark.parametrize(
    ("asked", "said", "button"),
    [
        ({"design": "four-way", "lock": "1:书店+马虎"}, "Unlock it", "Unlock all"),
        ({"lock": "书店"}, "A lock is", "Unlock all"),
        ({"lock": "2:书店+书本"}, "meet the design", "Unlock set 2"),
        ({"lock": "3:书店+马虎@0", "exclude": "马"}, "Set 3 is locked", "Unlock set 3"),
    ],
)
def test_where_a_lock_is_in_the_way_a_button_takes_it_off(asked, said, button):
    app = visit("stimuli", sets="4", **asked)
    assert said in text_of(app)
    app = click(app, button)
    assert said not in text_of(app) and not errors(app) and not table_of(app)["locked"].any()


def test_a_pseudoword_is_replaced_from_a_box():
    app = visit("stimuli", sets="4")
    box = labelled(app.selectbox, "Replace one of these")
    before = box.options
    after = labelled(rerun(box.set_value(before[1])).selectbox, "Replace one of these").options
    assert [old for old, new in zip(before, after, strict=True) if old != new] == [before[1]]


def with_a_file(name):
    return Work(uploads={"norms": Upload(id=name, name="norms.csv")})


def test_a_class_cannot_fill_the_disk_or_push_out_anothers_work(monkeypatch, home):
    monkeypatch.setenv("SENTREP_CLASSROOM", "1")
    monkeypatch.setattr(kept_work, "BYTES_FOR_A_VISITOR", 2**20)
    monkeypatch.setattr(kept_work, "BYTES_FOR_A_CLASS", 2**21)
    file = {"norms": bytes(700_000)}
    first = KeptWork("first")
    first.keep(with_a_file("a"), file)
    with pytest.raises(sr.InputError, match="1 MB for each visitor"):
        first.keep(with_a_file("b"), file)
    KeptWork("second").keep(with_a_file("c"), file)
    with pytest.raises(sr.InputError, match="class's work is full"):
        KeptWork("third").keep(with_a_file("d"), file)
    assert sum(path.stat().st_size for path in home.rglob("*.*")) < 2**21
    assert first.find(with_a_file("a").name) and not first.find(with_a_file("c").name)

    os.utime(first.folder, (0, 0))  # Nobody has come back to it.
    KeptWork("third").keep(with_a_file("d"), file)
    assert not first.folder.exists()


def test_old_states_and_their_files_go_and_damaged_ones_count_as_absent():
    kept = KeptWork()
    works = [with_a_file(str(number)) for number in range(25)]
    for number, work in enumerate(works):
        kept.keep(work, {"norms": b"word"})
        os.utime(kept.folder / f"{work.name}.work", (number, number))
    assert [listed.work for listed in kept.listed()] == works[:4:-1]
    assert len(list(kept.folder.glob("*.upload"))) == 20
    (kept.folder / f"{kept.latest()}.work").write_text("{")
    assert kept.find(kept.latest()) is None and len(kept.listed()) == 19


def stimuli(page):
    ready(page, "stimuli")
    return pd.read_csv(io.BytesIO(downloaded(page, "The words (CSV)")))["word"].tolist()


def press(page, label, in_the_link):
    page.get_by_role("button", name=label, exact=True).click()
    expect(page).to_have_url(re.compile(in_the_link))
    ready(page, "stimuli")


def test_a_loaded_design_with_120_locks_outlasts_the_menu_a_reload_and_a_restart(page, tmp_path):
    file = tmp_path / "design.json"
    saved = sr.stimuli(sets=120, cuts=(20, 60), repeat=True, save=file, report=id)["word"].tolist()
    with serving(tmp_path / "served") as (url, _):
        page.goto(f"{url}/stimuli")
        page.get_by_text("Use your own word list, norms or saved design").click()
        page.locator("input[type=file]").last.set_input_files(file)
        expect(page.get_by_text("120 matched sets")).to_be_visible()
        ready(page, "stimuli")
        press(page, "Replace it", "exclude=")
        press(page, "Lock all", "left-out=")
        vetted = stimuli(page)
        assert vetted[0] != saved[0] and vetted[2:240] == saved[2:240]
        link = urlencode(query(page), doseq=True)

        def is_as_it_was_left():
            expect(page.get_by_role("button", name="Unlock its set")).to_be_visible()
            expect(page.locator(".sr-warning")).to_have_count(0)
            return stimuli(page) == vetted

        assert page.reload().status == 200 and is_as_it_was_left()
        by_menu(page, "word")
        by_menu(page, "stimuli")
        assert is_as_it_was_left()
    with serving(tmp_path / "served") as (url, _):
        for address in (f"{url}/stimuli", f"{url}/stimuli?{link}"):
            page.goto(address)
            assert is_as_it_was_left()
        page.get_by_role("link", name="Start afresh").click()
        expect(page.get_by_text("40 matched sets")).to_be_visible()
        example = stimuli(page)
        press(page, "Replace it", "exclude=")
        page.go_back()
        expect(page.get_by_role("button", name="Undo a change").first).to_be_disabled()
        assert stimuli(page) == example


def test_in_a_classroom_each_browser_finds_its_own_work_alone(browser, tmp_path, write, candidates):
    mine, anothers = (browser.new_context().new_page() for _ in range(2))
    with serving(tmp_path / "served", environment={"SENTREP_CLASSROOM": "1"}) as (url, _):
        mine.goto(f"{url}/stimuli?sets=4")
        mine.get_by_text("Use your own word list, norms or saved design").click()
        mine.locator("input[type=file]").first.set_input_files(write(candidates, "private.csv"))
        expect(mine).to_have_url(re.compile("work="))
        ready(mine, "stimuli")
        press(mine, "Replace it", "exclude=")
        vetted = stimuli(mine)
        for address in (f"{url}/stimuli", mine.url):
            anothers.goto(address)
            ready(anothers, "stimuli")
            assert not re.search("private.csv|Earlier work", anothers.content())
        expect(anothers.get_by_text("not kept here")).to_be_visible()
        mine.goto(f"{url}/stimuli")
        assert stimuli(mine) == vetted
        expect(mine.get_by_text("Still using private.csv")).to_be_visible()
    for page in (mine, anothers):
        page.context.close()

"""By default, n-grams are of Chinese characters alone. The paper's raw ones are a choice."""

import pandas as pd
import pytest

from sentrep_core.errors import InputError
from sentrep_core.explain import count_ngrams, explain_text, favourite_ngrams, top_ngrams
from sentrep_core.paths import GLYPH_MODEL
from sentrep_core.runs import open_model, stored_ngrams
from tests.test_pages import errors, no_workers, rerun, text_of, upload, visit  # noqa: F401

CHINESE = "[\u4e00-\u9fff]+"
TEXTS = ["女星走红毯(组图)", "组图：影帝获奖(图)", "2011年考研报名", "佳能550D 仅售4999元"]


def stored_before(rows):
    """A table without the column `readable`, from (topic, n, ngram, count)."""
    table = pd.DataFrame(rows, columns=["topic", "n", "ngram", "count"])
    return table.assign(contribution=table["count"], occurrences=1)


@pytest.mark.parametrize("name", [GLYPH_MODEL, "glyph-news", "glyph-news-pixels"])
@pytest.mark.parametrize("by", ["count", "contribution"])
def test_every_shipped_topic_has_five_readable_bigrams(name, by):
    tables = stored_ngrams(open_model(name, "cpu").run)
    leaders = top_ngrams(tables.by_topic, 2, 5, by)
    assert leaders["rank"].tolist() == [1, 2, 3, 4, 5] * 10
    assert leaders["ngram"].str.fullmatch(CHINESE).all()
    assert favourite_ngrams(tables.by_detector)["ngram"].str.fullmatch(CHINESE).all()


def test_a_count_keeps_the_readable_leaders_however_far_down_they_are(glyph):
    texts = ["(图)(图)(图)"] * 9 + ["红毯"]
    by_topic = count_ngrams(glyph.network, texts, ["entertainment"] * 10, top=1).by_topic
    assert top_ngrams(by_topic, 2, 1)["ngram"].tolist() == ["红毯"]
    assert top_ngrams(by_topic, 2, 1, raw=True)["ngram"][0] in ("(图", "图)", ")(")


@pytest.mark.parametrize("raw", [False, True])
def test_favourites_are_each_texts_strongest_window_of_that_kind(glyph, raw):
    expected = set()
    for text in TEXTS:
        explanation = explain_text(glyph.network, text)
        windows = pd.DataFrame(explanation.activations[3], explanation.ngrams(3))
        if not raw:
            windows = windows[windows.index.str.fullmatch(CHINESE)]
        if len(windows):
            firing = windows.loc[:, windows.max() > 0]
            expected |= {(detector + 1, ngram) for detector, ngram in firing.idxmax().items()}
    found = favourite_ngrams(count_ngrams(glyph.network, TEXTS).by_detector, raw).query("n == 3")
    pairs = set(zip(found["detector"], found["ngram"], strict=True))
    assert pairs >= expected if raw else pairs == expected


def test_an_older_run_lists_only_what_it_ranked():
    rows = [("a", 2, f"{number:02}", 100 + number) for number in range(49)]
    rows += [("a", 2, "考研", 90), ("a", 2, "球队", 1), ("b", 2, "球队", 70)]
    assert top_ngrams(stored_before(rows), 2, 5)["ngram"].tolist() == ["考研", "球队"]
    with pytest.raises(InputError, match="Ask for the raw ones"):
        top_ngrams(stored_before(rows[:49]), 2, 5)


def test_a_space_is_readable_only_between_the_words_of_an_ngram():
    rows = [("a", 2, "考研 报名", 3), ("a", 2, "考研 ：", 4), ("a", 2, " 佳", 5)]
    assert top_ngrams(stored_before(rows), 2, 5)["ngram"].tolist() == ["考研 报名"]


def test_the_page_lists_readable_ngrams_until_asked_for_the_raw_ones():
    app = visit("ngrams", view="top", by="count", model="glyph-news")
    assert "(图" not in text_of(app, "sr-card") and "考研" in text_of(app, "sr-card")
    assert "(图" in text_of(rerun(app.toggle("ngrams/raw").set_value(True)), "sr-card")


def test_a_topic_with_no_readable_ngram_is_named():
    app = upload(visit("ngrams", view="top"), "text,label\n考研报名,甲\n2011(2),乙\n")
    assert "There is none to list for 乙." in text_of(app)


def test_a_detector_of_punctuation_says_so_and_shows_it_raw(glyph):
    stored = stored_ngrams(glyph.run).by_detector.query("n == 2")
    is_readable = stored["ngram"].str.fullmatch(CHINESE).groupby(stored["detector"]).any()
    app = visit("ngrams", view="detector", model="glyph-news", detector=str(is_readable.idxmin()))
    assert "all hold punctuation" in text_of(app) and not errors(app)
    assert len(rerun(app.toggle("ngrams/raw").set_value(True)).dataframe[0].value) > 0

"""The Chinese interface: nothing is missing, and the user's own text is left alone."""

import ast
import html
import json
import re
from functools import cache

import pytest
from playwright.sync_api import expect

from pages._ui.frame import PAGES
from pages._ui.translation import catalogue, nearest_language
from sentrep_core.config import GlyphConfig, MixedConfig, PretrainConfig, Reading
from sentrep_core.data.catalogue import public_sets as data_sets
from sentrep_core.data.decoding import ENCODINGS
from sentrep_core.families.presets import all_presets
from sentrep_core.messages import comma_list, msg, sentences, term, translate
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL, app_folder
from sentrep_core.runs.listing import find_run, list_runs
from sentrep_core.text.script import to_simplified
from sentrep_core.words.codebook import CODEBOOK
from sentrep_core.words.lexicon import STRUCTURES
from sentrep_core.words.selection import FLAGS
from sentrep_research.papers.registry import EXPERIMENTS
from tests.test_browser import downloaded, serving, settled
from tests.test_pages import VIEWS, errors, markup, no_workers, text_of, upload, visit  # noqa: F401
from tools import translations

# Tables' columns and charts' fields that hold English on purpose, or names.
NOT_OURS = {
    "english",
    "sense",
    "pinyin",
    "run",
    "data",
    "created",
    "device",
    "word",
    "form",
    "commonest",
    "nearest_words",
}
LATIN = {
    "English",
    "SVG",
    "cpu",
    "cuda",
    "mps",
    "relu",
    "sigmoid",
    "dan",
    "lstm",
    "rnn",
    "Char-CNN",
    "Charagram",
    "Skip-Thought",
    "SICK-E",
    "SICK-R",
    "sentence-transformers",
    # The samples' own headings and classes.
    "sentence1",
    "sentence2",
    "word",
    "rating",
    "text",
    "correct",
    "education",
    "finance",
    "sports",
    "technology",
    "related",
    "same",
    "unrelated",
}


@pytest.mark.parametrize("name", ["zh_Hans", "zh_Hant"])
def test_every_message_is_translated_with_its_own_arguments(name):
    entries = translations.read(name)
    translated = {id for (context, id), text in entries.items() if text and not context}
    assert len(translated) > 1000
    assert translated == set(translations.message_ids()), "run python -m tools.translations"
    assert entries.keys() == translations.read("zh_Hans").keys()
    for (_context, id), text in entries.items():
        assert translations.fields(text) == translations.fields(id), id


def test_no_refusal_that_a_page_can_show_is_left_unmarked():
    unmarked = []
    for file in translations.source_files():
        if {"cli", "cli.py", "recipes"} & set(file.parts):  # Commands speak English.
            continue
        for node in ast.walk(ast.parse(file.read_bytes())):
            is_refusal = isinstance(node, ast.Call) and ast.unparse(node.func) == "InputError"
            if is_refusal and isinstance(node.args[0], ast.JoinedStr | ast.Constant | ast.BinOp):
                unmarked.append(f"{file.name}:{node.lineno}")
    assert not unmarked


def test_every_heading_flag_and_setting_has_a_term():
    settings = {
        name for kind in (GlyphConfig, MixedConfig, PretrainConfig) for name in kind.model_fields
    }
    settings -= {*Reading.model_fields, "as_spaced", "keep_script"}
    topics = find_run(GLYPH_MODEL).record.labels
    codes = {*CODEBOOK, *FLAGS, *STRUCTURES, *settings, *topics}
    assert not codes - {id for context, id in translations.read("zh_Hant") if context}


def test_each_catalogue_keeps_to_its_script_and_its_regions_terms():
    simplified, traditional = (
        "".join(translations.read(n).values()) for n in ("zh_Hans", "zh_Hant")
    )
    assert set(simplified) - set(to_simplified(simplified)) <= set("髮發")
    mainland = [
        "数",
        "这",
        "概率",
        "回歸",
        "方差",
        "數據",
        "文件夾",
        "默認",
        "被試",
        "置信",
        "激活",
    ]
    assert not [word for word in mainland if word in traditional]


@pytest.mark.parametrize(
    ("tag", "language"),
    [
        ("en-GB", "en"),
        ("ja", "en"),
        ("zh", "zh-Hans"),
        ("zh-CN", "zh-Hans"),
        ("zh-TW", "zh-Hant"),
        ("zh_HK", "zh-Hant"),
        ("zh-Hans-HK", "zh-Hans"),
        ("zh-Hant", "zh-Hant"),
        ("", "en"),
    ],
)
def test_a_browsers_tag_picks_the_nearest_language(tag, language):
    assert nearest_language(tag) == language


@pytest.mark.parametrize(
    ("text", "chinese"),
    [
        ("Renamed.", "Renamed."),
        (msg("Renamed."), "已重命名。"),
        (msg("{name} is deleted.", name="Renamed."), "已删除 Renamed.。"),
        (msg("{name} is deleted.", name="{name} none"), "已删除 {name} none。"),
        (msg("{name} is deleted.", name=term("sports")), "已删除体育。"),
        (sentences([msg("Renamed."), "", msg("Renamed.")]), "已重命名。已重命名。"),
        (comma_list([term("sports"), "sports"]), "体育、sports"),
    ],
)
def test_only_messages_are_translated_and_never_a_users_text(text, chinese):
    assert translate(text, catalogue("zh-Hans")) == chinese
    assert translate(text, catalogue("en")) == text


def _chart_texts(node, key=""):
    if isinstance(node, dict):
        return [text for name, value in node.items() for text in _chart_texts(value, name)]
    if isinstance(node, list):
        return [text for value in node for text in _chart_texts(value, key)]
    return [node] if isinstance(node, str) and key in ("title", "ticktext", "domain") else []


def readable(app):
    """All that a visitor can read, apart from glosses and their own text."""
    ours = [body for body in markup(app) if 'translate="no"' not in body]
    ours = [re.sub("英文释义是“.*?”", "", body) for body in ours]  # It says that it is English.
    texts = [
        html.unescape(re.sub('<(p lang="en"|small)>[^<]*|<[^>]*>', " ", body)) for body in ours
    ]
    for element in [*app.main, *app.sidebar]:
        proto = getattr(element, "proto", None)
        if str(getattr(element, "key", "")).startswith("_swap"):  # Its help is a gloss.
            continue
        for field in ("label", "help", "placeholder", "text"):
            texts += [value] if isinstance(value := getattr(proto, field, None), str) else []
        texts += list(getattr(element, "options", []))
        if element.type in ("markdown", "caption", "title", "subheader"):
            texts.append(element.value)
        elif element.type == "plotly_chart":
            figure = json.loads(proto.spec)
            texts += [trace.get("name", "") for trace in figure["data"]]
            axes = [figure["layout"].get(axis, {}) for axis in ("xaxis", "yaxis")]
            texts += [
                t
                for a in axes
                for t in [a.get("title", {}).get("text", ""), *a.get("ticktext", [])]
            ]
        elif element.type == "vega_lite_chart":
            texts += _chart_texts(json.loads(proto.spec))
        elif element.type == "dataframe":
            headings = json.loads(proto.columns).values()
            if not any("label" in heading for heading in headings):  # A file, as it was given.
                continue
            texts += [h.get(field) or "" for h in headings for field in ("label", "help")]
            cells = element.value.select_dtypes(["str", "object"])
            texts += [
                str(c) for name in cells if name not in NOT_OURS for c in cells[name].dropna()
            ]
    return texts


@cache
def names():
    """They stay in Latin letters, as does whatever a translation itself keeps."""
    return {
        *data_sets(),
        *all_presets(),
        *(item.name for item in list_runs()),
        *ENCODINGS,
        *EXPERIMENTS,
        find_run(MIXED_MODEL).stamp.lstrip("0123456789"),
    }


@cache
def chinese_messages():
    """Without their arguments' names."""
    return re.sub(r"\{.*?\}", " ", " ".join(translations.read("zh_Hans").values()))


def english_in(app):
    kept = re.findall(r"[A-Za-z][\w-]+", chinese_messages(), re.ASCII)
    allowed = {*kept, *names(), *LATIN}
    return {
        text
        for text in readable(app)
        if set(
            re.findall(
                r"[A-Za-z][\w-]{2,}",
                re.sub(r"`.*?`|[\w-]*[/.][\w/.-]+", "", text, flags=re.ASCII),
                re.ASCII,
            )
        )
        - allowed
    }


@pytest.mark.parametrize(("page", "query"), VIEWS, ids=str)
def test_no_view_shows_english(page, query):
    app = visit(page, **query, lang="zh-Hans")
    assert not errors(app) and not english_in(app)


def test_every_code_with_an_underscore_has_english_words():
    codes = {id for context, id in translations.read("zh_Hans") if context and "_" in id}
    assert not [code for code in codes if "_" in translate(term(code), catalogue("en"))]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_opens_on_words_and_not_codes_and_says_model_labelled_once(page):
    app = visit(page)
    texts = [re.sub("`.*?`", "", text) for text in readable(app)]
    labels = [text for text in texts if len(text) < 60]
    assert not [label for label in labels if re.search("[a-z0-9]_[a-z]", label)]
    # A methods paragraph goes into a paper, so it says so again.
    blocks = [*markup(app), *(caption.value for caption in app.caption)]
    saying = [block for block in blocks if "model-labelled" in block and "lexicon." not in block]
    assert len(saying) <= 1, saying


# The filters offer every heading as it was typed, so this one must not be English.
RESPONSES = (
    (app_folder() / "docs/examples/responses.csv").read_text("utf-8").replace("subject", "被试")
)


@pytest.mark.parametrize(
    ("page", "query", "content"),
    [
        (
            "similarity",
            {"view": "file"},
            "sentence1,sentence2,rating\n猫追狗,狗追猫,1\n下雨,不下雨,2\n好,😀,3\n\n甲,乙,0",
        ),
        ("similarity", {"view": "file"}, '甲,"乙\n丙,丁'),
        ("classify", {}, b"%PDF-1.7"),
        ("transparency", {"view": "words"}, "word\n雨傘/傘\n猫\n龘靐\n猫碗"),
        ("people", {"view": "own"}, "docs/examples/ratings.csv"),
        pytest.param("regression", {"view": "own"}, RESPONSES, id="regression"),
        ("train", {"source": "file"}, "text,label\n甲,一\n乙,二"),
    ],
)
def test_nor_does_what_is_said_of_a_file(page, query, content):
    content = (app_folder() / content).read_bytes() if content[:5] == "docs/" else content
    assert not english_in(upload(visit(page, **query, lang="zh-Hans"), content, "我的.csv"))


def test_it_follows_the_browser_and_a_link_keeps_another_choice(browser, tmp_path):
    page = browser.new_context(locale="zh-TW").new_page()
    with serving(tmp_path / "home") as (url, _):
        page.goto(f"{url}/word?word=雨衣")
        expect(page.locator("h1")).to_have_text("查詞")
        settled(page)
        assert page.evaluate("document.documentElement.lang") == "zh-Hant"
        assert "成分的評分" in downloaded(page, "圖（SVG）").decode()
        table = downloaded(page, "詞語（CSV）").decode("utf-8-sig")
        assert table.startswith("word,transparency,") and "modifier-head" in table
        page.get_by_text("简体中文").click()
        expect(page.locator("h1")).to_have_text("查词")
        expect(page.get_by_role("textbox", name="一个词")).to_have_value("雨衣")
        page.get_by_test_id("stSidebar").get_by_role("link", name="文本分类").click()
        expect(page.locator("h1")).to_have_text("文本分类")
        (other := browser.new_context(locale="en-US").new_page()).goto(page.url)
        expect(other.locator("h1")).to_have_text("文本分类")
        expect(page).to_have_url(f"{url}/classify?lang=zh-Hans")


def test_the_users_own_columns_are_never_translated():
    content = "text,condition,age in years\n球队夺冠,line drawing,no answer"
    shown = upload(visit("classify", lang="zh-Hans"), content).dataframe[-1]
    assert shown.value.iloc[0].tolist()[:4] == ["球队夺冠", "line drawing", "no answer", "体育"]
    assert "age in years" not in json.loads(shown.proto.columns)


def test_choices_about_a_file_outlast_a_change_of_language(page, tmp_path):
    with serving(tmp_path / "home") as (url, _):
        page.goto(f"{url}/regression?view=own&lang=zh-Hans")
        page.locator("input[type=file]").set_input_files(
            app_folder() / "docs/examples/responses.csv"
        )
        expect(page.get_by_text("透明度的效应")).to_be_visible()
        before = downloaded(page, "回归系数（CSV）")
        page.get_by_text("English").click()
        expect(page.get_by_text("Zipf frequency", exact=True).first).to_be_visible()
        page.get_by_text("繁體中文").click()
        expect(page.get_by_text("日常詞頻（Zipf）", exact=True).first).to_be_visible()
        settled(page)
        assert downloaded(page, "迴歸係數（CSV）") == before and b"strokes" in before

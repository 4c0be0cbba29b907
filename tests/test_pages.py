import html
import io
import re
import shlex
from concurrent.futures import Future, ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from pages._map.figure import Colouring, map_figure
from pages._ui import fonts
from pages._ui.frame import PAGES
from sentrep_core.data.datasets import sample_table
from sentrep_core.data.export import csv_text
from sentrep_core.explain import umap_layout
from sentrep_core.models.encoder import pick_device
from sentrep_core.runs import queue
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import list_runs
from sentrep_core.runs.model import Model
from sentrep_core.runs.work import train_run
from sentrep_core.words import measures as words
from sentrep_core.words.table import measure_words
from sentrep_research.papers.registry import EXPERIMENTS
from tests.conftest import ROOT, needs_gensim, sentrep
from tests.test_corpus import text as corpus_text
from tests.test_journeys import USES
from tests.test_tables import workbook

HOSTILE = "<img src=x onerror=alert(1)> **粗** $x$ :smile:"


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    monkeypatch.setattr(queue, "_start_worker", lambda: SimpleNamespace(returncode=None))
    monkeypatch.setattr(umap_layout, "_request", lambda *arguments: Future())


def visit(page, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).switch_page(
        f"pages/{page}.py"
    )
    app.query_params.update(query)
    return rerun(app)


def rerun(app):
    app = app.run()
    assert not app.exception, app.exception[0].value
    return app


def markup(app):
    return [
        element.proto.body
        for element in app.get("html")
        if "<style>" not in element.proto.body and "documentElement.lang" not in element.proto.body
    ]


def text_of(app, style=""):
    return html.unescape(
        re.sub("<[^>]*>", "", "\n".join(body for body in markup(app) if style in body))
    )


def errors(app):
    return text_of(app, "sr-error")


def upload(app, content, name="mine.csv", at=0):
    return rerun(
        app.file_uploader[at].upload(
            name, content if isinstance(content, bytes) else content.encode()
        )
    )


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def metric(app, label):
    return labelled(app.metric, label).value


VIEWS = [
    *((page, {}) for page in PAGES),
    ("similarity", {"second": "glyph-news"}),
    ("similarity", {"view": "file"}),
    ("transparency", {"view": "words"}),
    ("transparency", {"view": "gates", "frequency": "corpus_count"}),
    ("characters", {"model": "mixed-zh", "second": "mixed-zh"}),
    ("train", {"job": "paraphrase", "preset-paraphrase": "mixed-guided"}),
    (
        "transparency",
        {"measure": "transparency", "frequency": "training_count", "names": "only"},
    ),
    ("word", {"word": "出租|車", "senses": "cluster", "character": "车"}),
    *(
        (
            "transparency",
            {"colour": by, "structure": "verb-object", "flags": "figurative", "scores": "rated"},
        )
        for by in ("kind", "score_source", "part_of_speech")
    ),
    (
        "transparency",
        {"measure": "contributions", "length": "4+", "latin": "left-out"},
    ),
    ("word", {"word": "猫碗", "reading": "zhuyin", "colour": "kind", "structure": "modifier-head"}),
    ("stimuli", {"structure": "verb-object", "colour": "kind", "sets": "5"}),
    ("stimuli", {"design": "factorial", "sets": "8", "match": "word_structure", "fillers": "5"}),
    ("stimuli", {"design": "factorial", "factor": "part_of_speech", "pseudowords": "5"}),
    ("regression", {"view": "own"}),
    ("corpus", {"view": "compare"}),
    ("people", {"sides": "true", "same": "false"}),
    ("stimuli", {"design": "four-way", "sets": "10"}),
    *(
        ("ngrams", {"view": view, "model": model})
        for view in ("top", "detector", "gallery")
        for model in ("glyph-news", "glyph-news-pixels")
    ),
    ("scripts", {"standard": "hong-kong"}),
    *(("results", {"table": name}) for name in EXPERIMENTS),
    ("train", {"job": "pair-classify"}),
    ("runs", {"view": "compare"}),
    ("runs", {"view": "folder"}),
    *(("map", {"view": view}) for view in ("family", "vectors", "list")),
    ("map", {"model": "glyph-news"}),
    ("map", {"model": "glyph-news", "view": "list"}),
    ("train", {"job": "rated"}),
    ("train", {"job": "paraphrase", "source": "public"}),
]


@pytest.mark.parametrize(("page", "query"), VIEWS, ids=str)
def test_every_view_opens_without_an_error(page, query):
    app = visit(page, **query)
    assert app.title[0].value == PAGES[page].title and not errors(app)
    assert "does not apply here" not in text_of(app)


FIELDS = [
    ("similarity", "s1", {}),
    ("characters", "text", {}),
    ("characters", "s1", {"view": "switch"}),
    ("transparency", "search", {"view": "gates"}),
    ("word", "word", {}),
    ("ngrams", "text", {}),
    ("ngrams", "text", {"view": "detector", "model": "glyph-news-pixels"}),
    ("scripts", "text", {}),
    ("lesson", "headlines", {}),
    ("classify", "items", {}),
    ("transparency", "search", {}),
    ("map", "search", {"size": "500"}),
]


REFUSED = {
    "similarity/s1": {"", "😀", "长" * 400},
    "characters/text": {""},
    "characters/s1": {"", "😀", "猫", "好😀", "𠀀龘"},
    "transparency/search": set(),
    "word/word": {"", "长" * 400, HOSTILE},
    "ngrams/text": {"", "😀"},
    "scripts/text": {"", "😀"},
    "lesson/headlines": {"", "😀"},
    "classify/items": {""},
    "map/search": {"😀"},
}


@pytest.mark.parametrize(("page", "key", "query"), FIELDS, ids=str)
def test_odd_input_gives_a_result_or_a_plain_message(page, key, query):
    app = visit(page, **query)
    for text in (
        "",
        "😀",
        "猫",
        "谢谢",
        "我們發現",
        "iPhone 15很贵",
        "好😀",
        "𠀀龘",
        "长" * 400,
        HOSTILE,
    ):
        box = next(
            widget for widget in [*app.text_input, *app.text_area] if widget.key == f"{page}/{key}"
        )
        app = rerun(box.set_value(text))
        if text in REFUSED[f"{page}/{key}"]:
            assert errors(app), text
        else:
            assert not errors(app), text
            assert app.get("download_button"), text
        assert not any("<img src=x" in body for body in markup(app))
        assert not any("**粗**" in element.value for element in [*app.markdown, *app.caption])


def test_the_page_and_the_command_give_one_score(write):
    app = visit("similarity", s1="他在看書", s2="他正在阅读")
    row = sentrep("similarity", write("他在看書\t他正在阅读")).table.iloc[0]
    score, rating = float(row["similarity"]), float(row["predicted_rating"])
    assert app.metric[0].value == f"{rating:.1f}" and "usually off by" in text_of(app)
    assert metric(app, "Similarity (cosine)") == f"{score:.3f}"
    assert "看書" in text_of(app) and "rated validation pairs" in text_of(app)


def test_the_segmentation_can_be_corrected():
    app = rerun(labelled(visit("similarity").button, "Correct the segmentation").click())
    assert (
        app.text_input("similarity/s1").value == "我们 搭乘 出租车 到 虹桥机场"
        and app.toggle("similarity/spaced").value
    )
    before = metric(app, "Similarity (cosine)")
    assert (
        metric(
            rerun(app.text_input("similarity/s1").set_value("我们 搭乘 出租车 到 虹桥 机场")),
            "Similarity (cosine)",
        )
        != before
    )


def test_a_rated_file_gets_its_correlations_and_a_bad_one_a_message():
    app = upload(
        visit("similarity", view="file"),
        "句子1;句子2;得分\n他看书;他看书;5\n他看书;他读报;2,5\n他看书;下雨;0\n".encode("gbk"),
    )
    assert metric(app, "Spearman") == "1.000" and "gb18030" in text_of(app)
    assert "line 3" in errors(upload(visit("similarity", view="file"), "s1,s2\n一,二\n一,二,三"))


def test_an_upload_outlasts_a_change_of_view_until_it_is_removed():
    app = upload(visit("similarity", view="file"), "s1,s2\n他看书,他读报")
    for view in ("pair", "file"):
        app = rerun(app.segmented_control("similarity/view").set_value(view))
    assert "Still using mine.csv" in text_of(app) and "similarity" in app.dataframe[1].value
    assert not rerun(labelled(app.button, "Remove it").click()).dataframe


def test_an_empty_sheet_can_be_left_again():
    book = workbook(blank=[], words=[["word"], ["花朵"]])
    app = upload(visit("transparency", view="words"), book, "mine.xlsx")
    assert "is empty" in errors(app := rerun(labelled(app.selectbox, "Sheet").set_value("blank")))
    assert not errors(rerun(labelled(app.selectbox, "Sheet").set_value("words")))


def test_a_word_among_a_columns_numbers_costs_only_that_column():
    app = upload(visit("stimuli"), "word,aoa,rt\n花朵,3,500\n马虎,未知,600\n书店,4,550\n火车,3,510")
    assert "line 3: 未知 in aoa" in text_of(app, "sr-warning") and not errors(app)
    assert "rt" in app.multiselect("stimuli/match").options


def test_a_model_that_does_not_suit_a_page_says_why():
    assert "no device called mps" in errors(
        visit("similarity", **{"model-device": "mps"})
    ) or pick_device("mps")
    assert "glyph-news does not read words" in text_of(
        visit("characters", model="glyph-news"), "sr-warning"
    )
    assert "no model called nobody" in text_of(visit("similarity", model="nobody"), "sr-warning")


def test_ngrams_are_recounted_in_the_users_texts_and_shown_in_context():
    app = upload(visit("ngrams", view="top"), f"text,label\n考研报名,{HOSTILE}\n球队夺冠,乙\n")
    assert HOSTILE in text_of(app, "sr-card")
    assert (
        text_of(rerun(app.selectbox("ngrams/ngram").set_value("球队")), "sr-context")
        == "乙球队夺冠"
    )


@pytest.mark.parametrize("layout", ["means", "wide", "named", "long"])
def test_ratings_are_checked_in_each_layout(mixed, layout):
    rng, names = (
        np.random.default_rng(0),
        [w for w in mixed.network.encoder.vocabulary.words[500:600] if len(w) == 2],
    )
    wide = pd.DataFrame(rng.integers(1, 8, (len(names), 3)), columns=["r1", "r2", "r3"]).assign(
        word=names
    )
    tables = {
        "wide": wide,
        "named": wide.set_axis(["张三", "李四", "王五", "word"], axis=1),
        "long": wide.melt("word", var_name="rater", value_name="rating"),
        "means": wide[["word"]].assign(rating=wide.iloc[:, :3].mean(axis=1)),
    }
    app = upload(visit("people", view="own"), tables[layout].to_csv(index=False))
    assert not errors(app) and ("Each of the 3 raters" in text_of(app)) == (layout != "means")
    assert app.dataframe[1].value["N"].nunique() == 1


def test_from_raw_meld_and_subtlex_files_to_forty_matched_pairs(real_data):
    app = upload(visit("stimuli"), (real_data / "meld-sch/meld.csv").read_bytes(), "meld.csv")
    app = rerun(
        labelled(app.selectbox, "Use only the rows where (optional)").set_value("lexicality")
    )
    app = upload(
        app, (real_data / "subtlex-ch/SUBTLEX-CH-WF.xlsx").read_bytes(), "SUBTLEX-CH-WF.xlsx", at=1
    )
    app = rerun(app.multiselect("stimuli/match").set_value(["logW", "tstroke", "log_family_size"]))
    assert app.subheader[0].value == "40 matched sets"
    items = next(table.value for table in app.dataframe if "condition" in table.value)
    gaps = items.groupby("set")["tstroke"].agg(np.ptp)
    assert len(items) == 80 and gaps.max() <= app.number_input("stimuli/within-tstroke").value < 3


def test_training_checks_the_data_and_queues_a_run(home):
    rows = sample_table("topics").frame.rename(columns={"text": "标题", "label": "类别"})
    app = upload(visit("train", source="file"), rows.head(8).to_csv(index=False))
    assert "too few rows" in errors(app)
    app = upload(visit("train", source="file"), rows.to_csv(index=False))
    assert (metric(app, "Training rows"), metric(app, "Coverage")) == ("104", "100.0%")
    assert "learning_rate cannot be fast" in errors(
        rerun(labelled(app.text_input, "Learning rate").set_value("fast"))
    )
    labelled(app.text_input, "Learning rate").set_value("0.001")
    app = rerun(
        labelled(
            rerun(app.text_input("train/run-name").set_value(HOSTILE)).button, "Start training"
        ).click()
    )
    assert "Queued" in text_of(visit("train")) and HOSTILE in text_of(app)
    assert list_runs()[-1].run.config.learning_rate == 0.001
    assert "Stopped" in text_of(rerun(labelled(app.button, "Stop").click()))


def test_runs_are_inspected_renamed_and_deleted(new_run):
    run = new_run("glyph-pixels", name="甲")
    train_run(run)
    app = visit("runs")
    assert [heading.value for heading in app.subheader] == ["Confusion matrix", "The worst errors"]
    assert app.code[0].value.startswith("sentrep train glyph-pixels --data sample-topics")
    labelled(app.text_input, "New name").set_value(HOSTILE)
    app = rerun(labelled(app.button, "Rename").click())
    assert HOSTILE in visit("ngrams").selectbox("ngrams/model").options
    assert HOSTILE not in visit("characters").selectbox("characters/model").options
    rerun(labelled(app.button, "Yes, delete it").click())
    assert not run.folder.exists()


def test_a_page_opens_if_streamlit_drops_its_private_flag(monkeypatch):
    monkeypatch.setattr("pages._ui.address.get_script_run_ctx", object)
    assert "Predicted" in text_of(visit("ngrams"))


def test_a_pair_model_gives_its_verdict_on_the_similarity_page(new_run):
    train_run(new_run("glyph-pairs", name="对", data="sample-labelled-pairs"))
    assert "Its layers over the pair say" in text_of(visit("similarity", model="对"))
    assert "trained on pairs" in text_of(visit("classify", model="对"), "sr-warning")
    assert not errors(visit("runs")) and not errors(visit("map", model="对"))


def test_a_damaged_run_breaks_no_page(new_run):
    run = new_run(name="坏")
    train_run(run)
    run.path("weights.safetensors").write_bytes(b"")
    assert "The run 坏 is damaged" in errors(visit("runs"))
    assert not errors(visit("similarity")) and not errors(visit("train"))


@pytest.mark.parametrize(
    "settings",
    [
        {"word_layer": "character"},
        {"word_layer": "averaged", "composition": "lstm"},
        {"data": "sample-topics"},
    ],
    ids=str,
)
def test_a_users_own_small_model_works_on_every_page(new_run, settings):
    train_run(new_run(name="小", **settings))
    for page in (
        "similarity",
        "classify",
        "characters",
        "transparency",
        "word",
        "stimuli",
        "map",
        "runs",
    ):
        assert visit(page, model="小").title[0].value == PAGES[page].title


def test_visitors_share_one_measuring_of_the_vocabulary_and_the_next_start_keeps_it(
    new_run, monkeypatch
):
    train_run(run := new_run())
    asked, word_table = [], words.word_table

    def counted(forms, *arguments):
        asked.extend(forms)
        return word_table(forms, *arguments)

    monkeypatch.setattr(words, "word_table", counted)
    monkeypatch.setattr(words, "_WORDS_AT_ONCE", 500)
    measures = Model(run, "cpu").measures
    with ThreadPoolExecutor(4) as visitors:
        table, *_ = visitors.map(lambda _: measures.whole_vocabulary(), range(12))
    kept = Model(run, "cpu").measures.whole_vocabulary()
    assert asked == measures.vocabulary.words
    for one in (table, kept):
        pd.testing.assert_frame_equal(
            one, measure_words(asked, measures), atol=0.02, check_dtype=False
        )
    measures._cache_file().write_bytes(b"damaged")
    pd.testing.assert_frame_equal(Model(run, "cpu").measures.whole_vocabulary(), table)
    assert len(asked) == 2 * len(table)


def test_a_map_shows_pca_until_umap_is_ready_and_colours_by_an_uploaded_column():
    app = upload(visit("map", view="list"), sample_table("topics").frame.to_csv(index=False))
    assert "This is PCA for now" in text_of(app) and app.selectbox("map/colour").value == "label"
    assert "PCA" not in text_of(visit("map"))


def test_one_table_after_another_is_shown_and_kept_in_the_url():
    app = visit("results", table="b-table5")
    for name in ("a-table6", "b-table4", "senses"):
        app = rerun(labelled(app.selectbox, "Table").set_value(name))
        assert f"sentrep reproduce {name}" in text_of(app) and name in app.query_params["table"]


def test_no_page_has_a_key_that_another_could_read():
    """With the address, which a change of page replaces, that leaves nothing to carry over."""
    keys = {}
    for page, use in USES.items():
        app = visit(page, **dict(parse_qsl(use)))
        assert "does not apply here" not in text_of(app)
        keys[page] = {key for key in app.session_state if not key.startswith(("_", "download-"))}
    assert all(keys.values())
    assert sum(map(len, keys.values())) == len(set().union(*keys.values()))


def test_a_link_with_a_value_that_does_not_apply_says_so():
    app = visit("stimuli", sets="many", design="five-way", cuts=["0", "200"])
    assert text_of(app).count("does not apply here") == 3
    assert app.subheader[0].value == "40 matched sets"


def test_a_corrected_segmentation_ends_with_its_text():
    app = rerun(labelled(visit("similarity").button, "Correct the segmentation").click())
    app = rerun(app.text_input("similarity/s1").set_value("我 坐飞机去北京"))
    assert not app.toggle("similarity/spaced").value and "spaced" not in app.query_params
    assert "北京" in text_of(app, "sr-chip") and "坐飞机去北京" not in text_of(app, "sr-chip")


def test_a_stopped_run_stays_on_training_beside_later_ones(new_run):
    stopped = new_run(name="停")
    queue.enqueue(stopped)
    queue.request_stop(stopped)
    train_run(new_run(name="完"))
    app = visit("train")
    assert "Your latest run: 完" in text_of(app) and "Stopped" in text_of(app)
    assert "Queued" in text_of(rerun(labelled(app.button, "Resume").click()))
    assert stopped.status().state == "queued"


def test_an_upload_with_no_header_trains_and_its_command_repeats_it(write, monkeypatch, tmp_path):
    content = sample_table("topics").frame[["label", "text"]].to_csv(index=False, header=False)
    app = upload(visit("train", **{"source": "file", "preset-classify": "glyph-pixels"}), content)
    assert not errors(app) and metric(app, "Training rows") == "104"
    rerun(labelled(app.button, "Start training").click())
    monkeypatch.chdir(write(content, "mine.csv").parent)
    command = shlex.split(visit("runs").code[0].value)[1:]
    assert sentrep(*command, "--set", "epochs=1", "--out", "again").status == 0
    assert Run(tmp_path / "again").record.held_out == list_runs()[-1].run.record.held_out


def test_a_map_keeps_codes_blanks_and_word_vectors():
    rows = "word,id,kind,aoa\n花朵,20240101,植物,3.5\n火车,20240102,,\n猫碗,20240103,器物,9\n"
    app = upload(visit("map", view="list", method="pca"), rows)
    assert "a word vector. Unknown, so built from their characters: 猫碗" in text_of(app)
    table = pd.read_csv(io.StringIO(rows), dtype=str, keep_default_na=False)
    table = table.assign(item=table["word"], x=[0, 1, 2], y=0)
    legends = {}
    for column in ("id", "kind", "aoa"):
        figure = map_figure(table, Colouring(column, column), [], False)
        legends[column] = [trace.name for trace in figure.data if len(trace.x)]
    assert legends == {
        "id": list(table["id"]),
        "kind": ["器物", "植物", "(blank)"],
        "aoa": ["", ""],
    }
    assert csv_text(pd.DataFrame({"id": [20240101, None]})).split()[1] == "20240101"


@pytest.mark.parametrize("header", ["甲,乙,丙,平均", "Amy,Bo,Cy,Mean", "甲,乙,丙,总评"])
def test_named_raters_are_found_beside_their_mean(header):
    words = [
        "黑板",
        "马虎",
        "花生",
        "雨伞",
        "火车",
        "东西",
        "书房",
        "黄瓜",
        "牙刷",
        "吃醋",
        "电话",
        "风流",
    ]
    ratings = np.random.default_rng(0).integers(1, 8, (12, 3))
    rows = [
        f"{w},{a},{b},{c},{(a + b + c) / 3:.2f}"
        for w, (a, b, c) in zip(words, ratings, strict=True)
    ]
    app = upload(visit("people", view="own"), "\n".join([f"词语,{header}", *rows]))
    assert labelled(app.multiselect, "The raters' columns").value == header.split(",")[:3]
    assert "Each of the 3 raters" in text_of(app)


def test_the_catalogues_ratings_can_be_picked(real_data):
    app = visit("people", view="own", data="sememe-scd")
    assert not errors(app) and "different words have a value" in text_of(app)
    assert app.dataframe[0].value["Spearman"].iloc[0] > 0.45


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("ngrams", {"text": "球" * 40}),
        ("ngrams", {"text": "球" * 40, "view": "detector"}),
        ("scripts", {"text": "球" * 40}),
        ("classify", {"items": "球" * 40}),
        ("similarity", {"s1": "球" * 40}),
        ("map", {"view": "list", "items": f"{'球' * 40}\n股票\n考试"}),
    ],
    ids=str,
)
def test_a_page_says_when_a_text_is_cut(new_run, page, query):
    train_run(new_run("glyph-published", name="短", epochs=1))
    assert re.search("first 32 of 40|cut to 32", text_of(visit(page, model="短", **query)))


def test_a_damaged_font_or_map_is_made_again(monkeypatch):
    whole = (file := fonts.font_folder() / "han.otf").read_bytes()
    file.write_bytes(whole[:1000])
    assert (fonts.font_folder() / "han.otf").stat().st_size == len(whole)
    asked = []
    monkeypatch.setattr(umap_layout, "_request", lambda _, file: asked.append(file) or Future())
    assert umap_layout.umap_coordinates(np.eye(12)) is None
    asked[0].parent.mkdir(parents=True)
    asked[0].write_bytes(b"damaged")
    assert umap_layout.umap_coordinates(np.eye(12)) is None and len(asked) == 2


def test_opposites_are_named_and_outlined_among_the_words_that_cost_the_rating():
    app = visit("similarity", s1="中國隊贏了比賽", s2="中國隊輸了比賽")
    assert "opposites: 赢 in the first, 输 in the second" in text_of(app, "sr-warning")
    assert sum(block.proto.body.count('sr-differs"') for block in app.get("html")) == 2
    assert "Which words change the rating" in [header.value for header in app.subheader]


def test_the_link_to_the_gates_keeps_a_corrected_segmentation():
    pair = {"s1": "他 很马虎", "s2": "他 像 老虎"}
    app = visit("similarity", spaced="true", **pair)
    links = [link.proto.query_string for link in app.get("page_link")]
    assert any("view=switch" in link and "spaced=true" in link for link in links)
    gates = visit("characters", view="switch", spaced="true", **pair)
    assert gates.metric[0].value == metric(app, "Similarity (cosine)")
    assert "马 in 很马虎" in gates.selectbox("characters/gate").options


def test_a_missing_negator_is_not_reported_as_a_word_in_chinese():
    app = visit("similarity", s1="圖書館週末開放", s2="圖書館週末不開放", lang="zh-Hant")
    warning = text_of(app, "sr-warning")
    assert "只有第二句" in warning and "無" not in warning.replace("無論", "")


def test_a_denial_is_named_and_its_word_outlined():
    app = visit("similarity", s1="圖書館週末開放", s2="圖書館週末不開放")
    assert "Only the second sentence has a negator here: 不." in text_of(app, "sr-warning")
    assert sum(block.proto.body.count('sr-differs"') for block in app.get("html")) == 1


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("characters", {"second": "mixed-zh"}),
        ("transparency", {}),
        ("transparency", {"view": "gates"}),
    ],
)
def test_the_two_gates_stand_side_by_side_with_their_agreement(page, query):
    text = text_of(visit(page, **query))
    assert text.count("Against people: it finds the opaque character") == 2
    assert (
        text.count("so it cannot confirm them") == text.count("The paper's gate, which saw no") == 1
    )
    assert text.count("Wang et al. found that") == 2 * ("view" in query)


def test_closing_a_gate_changes_the_score_and_the_neighbours():
    app = visit("characters", view="switch", s1="黄瓜", s2="西瓜", gate="黄瓜-2", opening="0.0")
    learned, closed = (float(shown.value) for shown in app.metric)
    assert closed < learned and not app.dataframe[0].value.equals(app.dataframe[1].value)


def test_a_users_ratings_guide_a_run_from_the_page():
    query = {"job": "paraphrase", "preset-paraphrase": "mixed-guided", "guide": "file"}
    app = visit("train", **query)
    assert not app.button
    rated = sentrep("stimuli", "--sets", 15).table[["word", "predictability"]]
    app = upload(app, rated.to_csv(index=False), "我的.csv")
    rerun(labelled(app.button, "Start training").click())
    run = list_runs()[-1].run
    assert run.config.guide == "我的.csv" and set(run.table("data/guide")["form"]) == set(
        rated["word"]
    )


def test_a_corpus_works_on_every_page_that_lists_it(write):
    needs_gensim()
    file = write(corpus_text(2), "a.txt")
    assert (
        sentrep(
            "pretrain", file, "--name", "语料", "--set", "keep_script=true", "--set", "dimensions=8"
        ).status
        == 0
    )
    for page in ("similarity", "transparency", "word", "runs", "corpus", "train"):
        assert not errors(visit(page, model="语料", s1="花朵", s2="鮮花")), page
    for page in ("stimuli", "people", "map"):
        visit(page, model="语料")
    assert "a corpus's word vectors" in text_of(visit("characters", model="语料"), "sr-warning")


def test_a_regression_takes_accuracy_and_says_what_it_cannot_fit():
    rows = pd.read_csv(ROOT / "docs/examples/responses.csv")
    app = upload(
        visit("regression", view="own"), rows.assign(rt=(rows["rt"] < 660) * 1).to_csv(index=False)
    )
    assert "logistic mixed" in text_of(app) and not errors(app)
    app = rerun(labelled(app.multiselect, "Controls").set_value(["length"]))
    assert "length is the same in every row" in errors(app)

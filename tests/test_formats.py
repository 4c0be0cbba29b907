"""The field's own files: each kind of fault, on a small file of our own, and the public cases."""

import io
import json
import pickle
import zipfile

import openpyxl
import pandas as pd
import pytest

import sentrep_core as sr
from sentrep_core.data.datasets import sample_table
from sentrep_core.data.export import zip_bytes
from sentrep_core.data.tables import parse_table
from tests.conftest import ROOT, needs_gensim, sentrep
from tests.test_tables import PAIR, cells, workbook

TOPICS = [("女排夺得冠军", "体育"), ("股市今天大涨", "财经"), ("主队 加时 获胜", "体育")]


def read(content, roles, name="t.txt"):
    table = parse_table(
        content if isinstance(content, bytes) else content.encode(), name, None, roles
    )
    return cells(table, roles), " ".join(table.notes)


def ods(rows):
    table = "".join(
        "<table:table-row>"
        + "".join(
            f'<table:table-cell office:value-type="string"><text:p>{c}</text:p></table:table-cell>'
            for c in row
        )
        + "</table:table-row>"
        for row in rows
    )
    return zip_bytes(
        {
            "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": b"<manifest:manifest></manifest:manifest>",
            "content.xml": "<office:document-content><office:body><office:spreadsheet><table:table "
            f'table:name="a">{table}</table:table></office:spreadsheet></office:body>'
            "</office:document-content>".encode(),
        }
    )


FRAME = pd.DataFrame(TOPICS, columns=["text", "label"])
LABELLED = {
    "bang": "".join(
        f"{n}_!_7_!_{label}_!_{text}_!_排球,股票,很长很长的关键词{n}\n"
        for n, (text, label) in enumerate(TOPICS)
    ),
    "label first": "".join(f"__label__{label} {text}\n" for text, label in TOPICS),
    "label last": "".join(f"{text}\t__label__{label}\n" for text, label in TOPICS),
    "label and comma": "".join(f"__label__{label} , {text}\n" for text, label in TOPICS),
    "array": FRAME.to_json(orient="records", indent=1),
    "array on one line": FRAME.to_json(orient="records"),
    "array in an object": json.dumps({"version": 1, "data": FRAME.to_dict("records")}),
    "arrays": json.dumps([["text", "label"], *TOPICS]),
    "columns": json.dumps(FRAME.to_dict("list")),
    "pandas": FRAME.to_json(),
    "pandas, split": FRAME.to_json(orient="split"),
    "splits": json.dumps(
        {"train": FRAME[:2].to_dict("records"), "test": FRAME[2:].to_dict("records")}
    ),
    "parquet": FRAME.set_axis([7, 3, 5]).to_parquet(),
    "ods": ods([["text", "label"], *TOPICS]),
    "xls": (ROOT / "tests/files/topics.xls").read_bytes(),
    "markdown": "```\n| text | label |\n|---|:--|\n"
    + "".join(f"| {a} | {b} |\n" for a, b in TOPICS)
    + "```\n",
    "zipped table": zip_bytes({"a/t.csv": FRAME.to_csv(index=False).encode()}),
}


@pytest.mark.parametrize("kind", LABELLED)
def test_each_format_gives_the_same_texts_and_labels(kind):
    assert read(LABELLED[kind], ["text", "label"])[0] == list(map(list, TOPICS))
    assert read(LABELLED[kind], ["text"])[0] == [[text] for text, _ in TOPICS]


def test_a_folder_or_a_zip_of_classes_trains_and_classifies(tmp_path, tiny_folder):
    rows = sample_table("topics").frame
    files = {
        f"新闻/{label}/{n}.txt": text.encode("gb18030")
        for n, text, label in rows[["text", "label"]].itertuples()
    }
    files |= {"新闻/README.txt": b"x", "__MACOSX/._1.txt": b"\0", "新闻/sports/.DS_Store": b"\0"}
    (tmp_path / "news.zip").write_bytes(zip_bytes(files))
    zipfile.ZipFile(tmp_path / "news.zip").extractall(tmp_path)
    for source in (tmp_path / "news.zip", tmp_path / "新闻"):
        outcome = sentrep("classify", source)
        assert sorted(outcome.table[["text", "label"]].to_numpy().tolist()) == sorted(
            rows[["text", "label"]].to_numpy().tolist()
        )
        assert "gb18030" in outcome.err and "Left out 1 files" in outcome.err
    trained = sentrep(
        "train", "mixed", "--data", tmp_path / "新闻", "--set", f"vectors={tiny_folder}"
    )
    assert trained.status == 0 and "104 train" in trained.err
    sentrep("classify", tmp_path / "新闻/sports").refuses("a subfolder for each class")


def test_a_zip_from_chinese_windows_keeps_its_folder_names():
    names = ["体育新闻", "财经新闻"]
    content = zip_bytes(
        {f"{'AB'[n] * 8}/1.txt": text.encode() for n, (text, _) in enumerate(TOPICS[:2])}
    )
    for letter, name in zip(b"AB", names, strict=True):
        content = content.replace(bytes([letter]) * 8, name.encode("gbk"))
    assert [label for _, label in read(content, ["text", "label"])[0]] == names


@pytest.mark.parametrize(
    ("text", "roles", "expected"),
    [
        ("书桌 1\n咖啡 0", ["word"], "书桌 咖啡"),
        ("书桌  12 n\n咖啡　340 n", ["word"], "书桌 咖啡"),
        ("word rating\n书桌 1\n咖啡 0", ["word"], "书桌 咖啡"),
        ("书桌 desk\n马虎 so so", ["word"], "书桌 马虎"),
        ("1 爱 ài to love; to like\n2 爸爸 bà ba father; dad", ["word"], "爱 爸爸"),
        (
            "云计算\n创新办 3 i\n台中 5\n韩玉 3 nr\n凯特 2 nz",
            ["word"],
            "云计算 创新办 台中 韩玉 凯特",
        ),
        ("词语 拼音\n黑板 hēi bǎn", ["word"], "黑板"),
        ("黑板 名词\n跑步 动词\n书店 名词\n看见 动词", ["word"], "黑板 跑步 书店 看见"),
        ("黑板 火车\n雨 雪", PAIR, "黑板 火车 雨 雪"),
        ("老师 教师 3.9\n雨 雪 2", PAIR, "老师 教师 雨 雪"),
    ],
)
def test_columns_split_by_spaces(text, roles, expected):
    assert [cell for row in read(text, roles)[0] for cell in row] == expected.split()


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("出租 车\n大学 生", "word"),
        ("他 来 了\n我 走 了\n她 到 了\n你 好 了", "text"),
        ("新款 iPhone 15", "text"),
        ("房价上涨 3000 元\n销量突破 5000 台\n共有 1200 人参加", "text"),
    ],
)
def test_a_boundary_or_a_segmentation_is_no_column(text, role):
    assert read(text, [role])[0] == [[line] for line in text.split("\n")]


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("情感\n理智\n花朵", "word"),
        ("句子\n段落", "word"),
        ("主题,topic\n花朵,flower", "word"),
        ("雨衣,raincoat\n类别,class\n文本,word\n书店,shop", "word"),
        ("平均,4\n合计,2\n花朵,5\n总计,3", "word"),
        ("现在几点\tquestion\n放一首歌\tcommand", "text"),
        ("安宁,7-9\n爱,1\n八,1", "word"),
        ("黑板\n电脑,3\n书店,4", "word"),
        ("黑板\n电脑\nID\n学生", "word"),
        ("一心一意\n画蛇添足\n词语\n黑板", "word"),
        ("评论,bad\n服务,good", "word"),
    ],
)
def test_a_guess_at_the_header_or_the_totals_costs_no_row(text, role):
    first = [[line.replace("\t", ",").split(",")[0]] for line in text.split("\n")]
    assert read(text, [role], "t.csv") == (first, "")


@pytest.mark.parametrize(
    ("units", "totals"),
    [
        (",(ms)", "合计,1150"),
        ("-,毫秒", "Total,9"),
        (",-", "共计,1150"),
        (",次/百万", "平均值,575\n标准差,106\n注：单位为毫秒"),
        ("(text),ms", "总计,1150\n平均,575.0"),
    ],
)
def test_units_and_totals_are_set_aside_with_a_note(units, totals):
    words, notes = read(f"word,rt\n{units}\n花朵,500\n马虎,650\n{totals}", ["word"])
    assert (
        words == [["花朵"], ["马虎"]] and "as units: line 2" in notes and "as totals: line" in notes
    )


def test_a_column_is_chosen_by_content_too_and_the_choice_is_always_told(write):
    for text, column in {
        "stimulus,词汇\n7,花朵\n9,马虎": "词汇",
        "word,中文,n\nflower,花朵,5\nrain,雨水,3": "中文",
        "甲,乙,n\n機場,机场,1\n飛機,飞机,2": "甲",
        "word\n花朵": "word",
    }.items():
        assert f"word: {column}." in sentrep("words", write(text)).err
    unclear = sentrep("words", write("n,甲,乙\n7,花朵,火车\n9,马虎,书店"))
    unclear.refuses("more than one could be word: 甲, 乙")
    assert "Add a header" not in unclear.err and "add a header" not in unclear.err


def test_the_sheet_is_a_visible_one_that_fits(write):
    book = openpyxl.load_workbook(
        io.BytesIO(
            workbook(
                old=[["word"], ["旧的"], ["更旧"]],
                notes=[["Made in 2020"], ["By us"]],
                new=[["word"], ["花朵"], ["马虎"]],
            )
        )
    )
    book["old"].sheet_state = "hidden"
    book.save(file := write("", "b.xlsx"))
    outcome = sentrep("words", file)
    assert outcome.table["word"].tolist() == ["花朵", "马虎"] and "sheet new" in outcome.err
    assert sentrep("words", file, "--sheet", "old").table["word"][0] == "旧的"
    sentrep("similarity", file).refuses("of Sheet, old, notes, new")


@pytest.mark.parametrize(
    ("cell", "form", "remark"),
    [
        ("電腦/電子計算機", "电脑", "first of its variants"),
        ("哥哥｜哥", "哥哥", "first of its variants"),
        ("大意2", "大意", "sense number"),
        ("东西①", "东西", "sense number"),
        ("花生（名）", "花生", "brackets"),
        ("3、黑板", "黑板", "item number"),
        ("出租｜车", "出租车", ""),
        ("歼20", "歼20", ""),
        ("卡拉OK", "卡拉OK", ""),
    ],
)
def test_a_cell_with_variants_or_a_sense_number_is_its_first_word(cell, form, remark):
    row, plain = (row for _, row in sr.words([cell, form]).iterrows())
    assert (row["word"], row["form"]) == (cell, form) and ("read as" in row["note"]) == bool(remark)
    assert remark in row["note"] and row["transparency"] == pytest.approx(
        plain["transparency"], nan_ok=True
    )


def test_the_encoding_is_told_and_can_be_set(write):
    file = write(
        "\n".join(text for text, _ in TOPICS * 9).encode("gb18030") + "\n学校开学".encode(), "a.txt"
    )
    assert "gb18030" in sentrep("classify", file).err
    short = write("word\n躊躇\n忐忑".encode("big5"))
    assert sentrep("words", short, "--encoding", "big5").table["word"].tolist() == ["躊躇", "忐忑"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"%PDF-1.7", "a PDF"),
        (b"$FL2@(#)", "an SPSS file"),
        (b"\x1f\x8b\x08", "gzip, or an R"),
        (pickle.dumps([1]), "a Python pickle"),
        (b"<!DOCTYPE html>", "a web page"),
        (b"Rar!\x1a\x07", "RAR"),
        (zip_bytes({"word/document.xml": b""}), "a Word document"),
        (b"PAR1junk", "not a whole Parquet"),
        (b'[{"word": "a"},', "not whole JSON"),
    ],
)
def test_another_format_is_refused_by_its_name(write, content, kind):
    sentrep("words", write(content)).refuses(kind)


def test_gensims_own_format_is_named_with_how_to_export_it(tmp_path):
    needs_gensim()
    from gensim.models import KeyedVectors

    KeyedVectors(4).save(str(tmp_path / "mine.kv"))
    outcome = sentrep(
        "train", "mixed", "--data", "sample-rated", "--set", f"vectors={tmp_path}/mine.kv"
    )
    outcome.refuses("gensim's own format")
    assert "save_word2vec_format" in outcome.err


@pytest.mark.parametrize(
    "file", ["count-before-mean.csv", "words-as-columns.csv", "words-as-columns-three-headers.csv"]
)
def test_the_public_cases_give_their_right_results(real_data, file):
    table = sentrep("agreement", real_data.parent / "cases" / file).table
    assert table.set_index("measure")["n"]["transparency"] == "22"


def test_mixed_encodings_are_refused_with_the_encoding_and_the_line(write):
    lines = (
        "\n".join(text for text, _ in TOPICS * 9).encode("gb18030") + "\n地铁旁精装两居\n".encode()
    )
    sentrep("classify", write(lines, "a.txt")).refuses("line 28: these bytes are not gb18030")


@pytest.mark.parametrize("layout", ["{label} {text}", "{text} {label}"])
def test_a_label_is_split_from_a_text_that_has_spaces(layout):
    rows = [
        [text, str(at % 2)]
        for at, text in enumerate(["这家 店 很 好", "太 慢", "不错", "菜 都 凉 了", "还 行", "差"])
    ]
    text = "\n".join(layout.format(text=text, label=label) for text, label in rows)
    assert read(text, ["text", "label"])[0] == rows


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        ("留言,标签", ["text"]),
        ("留言,情感", []),
        ("编号,留言", ["text"]),
        ("启动词,目标词", PAIR),
        ("词语,类别", ["text"]),
    ],
)
def test_an_ordinary_chinese_header_is_one(header, roles):
    rows = [
        (f"A{n}" if "编号" in header else "很好" + "啊" * n, "正面" if n % 2 else "负面")
        for n in range(6)
    ]
    table = parse_table("\n".join([header, *map(",".join, rows)]).encode(), "t.csv", None, roles)
    assert list(table.frame) == header.split(",") and len(table.frame) == 6


def test_a_class_is_the_top_folder_under_any_split():
    names = ["d/Train/pos/2020/1.txt", "d/Train/neg/2021/2.txt", "d/Test/neg/3.txt"]
    table = parse_table(zip_bytes(dict.fromkeys(names, "很好".encode())), "d.zip")
    assert table.frame[["label", "split"]].to_numpy().tolist() == [
        ["neg", "Test"],
        ["neg", "Train"],
        ["pos", "Train"],
    ]
    with pytest.raises(sr.InputError, match="a subfolder for each class"):
        parse_table(zip_bytes({"d/pos.txt": b"a", "d/neg.txt": b"b"}), "d.zip")


def test_a_page_of_notes_or_a_draft_does_not_beat_the_words():
    words = [["黑板"], ["电脑"], ["学生"]]
    for book in (
        workbook(说明=[["本表于三月整理"], ["请勿外传"]], b=words),
        workbook(a=words, b=[["word"], ["草稿"], ["备用"]]),
    ):
        assert read(book, ["word"])[0] == words

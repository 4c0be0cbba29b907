import csv
import io
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentrep_core import InputError
from sentrep_core.config import Reading
from sentrep_core.data import export, limits
from sentrep_core.data.columns import find_columns, numbers
from sentrep_core.data.datasets import guess_task
from sentrep_core.data.tables import parse_table, read_table

PAIR = ["sentence1", "sentence2"]


def parse(text, name="t.csv", **reading):
    return parse_table(text if isinstance(text, bytes) else text.encode(), name, Reading(**reading))


def cells(table, roles):
    columns = find_columns(table, roles)
    return table.frame[[columns[role] for role in roles]].to_numpy().tolist()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


# Characters that both GB18030 and Big5 have.
plain = st.sampled_from(["今天天气很好", "我在看山", "他不是老人", "大家都吃了"]).map(
    lambda s: s.replace("气", "色")
)
awkward = st.sampled_from(
    ["NA", "null", "007", "你好,朋友", '他"不"去', "一;二", '"山', "上\n下", "=1+1"]
)
rows = st.lists(
    st.tuples(plain, plain | awkward, st.integers(0, 50).map(lambda n: n / 10)),
    min_size=1,
    max_size=8,
)


@given(
    rows=rows,
    separator=st.sampled_from([",", ";", "\t"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from(
        [
            ["sentence1", "sentence2", "rating"],
            ["Sentence 1", "SENTENCE_2", "Score"],
            ["句子1", "句子2", "得分"],
        ]
    ),
    order=st.permutations(range(3)),
    title=st.booleans(),
    trailing=st.booleans(),
)
def test_any_delimited_table_reads_back_equal(
    rows, separator, encoding, ending, header, order, title, trailing
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    if title:
        writer.writerows([["我的表格"], []])
    for row in [header, *rows]:
        row = [*row[:2], str(row[2]).replace(".", "," if separator == ";" else ".")]
        writer.writerow([row[at] for at in order] + [""] * trailing)
    # A line or two is too little to tell the legacy encodings apart.
    named = encoding * (encoding in ("gb18030", "big5") and len(rows) < 4)
    table = parse(text.getvalue().replace("\n", ending).encode(encoding), encoding=named)
    assert cells(table, PAIR) == [list(row[:2]) for row in rows]
    assert numbers(table, find_columns(table, [*PAIR, "rating"])["rating"]).tolist() == [
        row[2] for row in rows
    ]


@given(rows=rows, as_json=st.booleans())
def test_any_workbook_or_json_lines_reads_back_equal(rows, as_json):
    rows = [(first, second.lstrip("="), rating) for first, second, rating in rows]
    header = [*PAIR, "rating"]
    lines = "\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)
    table = parse(lines if as_json else workbook(data=[header, *rows]))
    assert cells(table, PAIR) == [list(row[:2]) for row in rows]
    assert numbers(table, "rating").tolist() == [row[2] for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("你好\t您好\t4.5\t\n再见\t走了\t3\n", [["你好", "您好"], ["再见", "走了"]]),
        ("你好 ||| 您好\n再见 ||| 走了", [["你好", "您好"], ["再见", "走了"]]),
        (
            '"你好\t您好\n再见\t走了\n好的"\t行',
            [['"你好', "您好"], ["再见", "走了"], ['好的"', "行"]],
        ),
        ("1,你好,您好\n2,再见,走了", [["你好", "您好"], ["再见", "走了"]]),
        ("left,right\n\u3000你好\u200b, 您好 \n", [["你好", "您好"]]),
        ("sentence1,sentence2\n你好,\n,您好", [["你好", ""], ["", "您好"]]),
        ("你好\t您好", [["你好", "您好"]]),
    ],
)
def test_pairs_are_found_by_their_content(text, expected):
    assert cells(parse(text), PAIR) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("花钱\nNA\n007\nnull", ["花钱", "NA", "007", "null"]),
        ("NBA\n花钱", ["NBA", "花钱"]),
        ("text\n你好,朋友\n再见,朋友", ["你好,朋友", "再见,朋友"]),
        ("股市大涨,成交放量\n今天下雨\n球队获胜", ["股市大涨,成交放量", "今天下雨", "球队获胜"]),
        ('text\n好\n""\n"一,二"', ["好", "", "一,二"]),
        ("内容\t3.5\n花钱\t2.0", ["内容", "花钱"]),
    ],
)
def test_no_item_of_a_list_is_lost_or_changed(text, expected):
    assert cells(parse(text), ["text"]) == [[item] for item in expected]


@pytest.mark.parametrize(
    "lines",
    [
        ["好,女排逆转夺冠", "唉,股市又大跌了", "你看,分数线下周公布"],
        ["房价上涨", "女排夺冠,厉害", "股市大跌,真惨", "下周公布,紧张"],
        ["女排夺得冠军", "写得不错,内容,结构都好", "分数线下周公布", "房价上涨"],
        ["房价涨到30,000元", "公司裁员1,200人"],
        ["Well, it rained all day", "No thanks, we are full"],
    ],
)
def test_the_commas_of_a_plain_list_stay_in_its_sentences(lines):
    table = parse_table("\n".join(lines).encode(), "list.txt", None, ["text"])
    assert table.frame.to_numpy().tolist() == [[line] for line in lines] and not table.notes


@pytest.mark.parametrize("labels", [["sports", "stocks"], ["0", "1"], ["体育", "体育"]])
def test_a_text_file_with_labels_is_still_a_table(labels):
    content = "女排夺得冠军,{}\n股市今天大涨,{}".format(*labels).encode()
    assert parse_table(content, "list.txt", None, ["text"]).frame["column2"].tolist() == labels


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("電腦 書店 馬虎 花生 東西 機場 老師 蝴蝶 葡萄 玻璃", "big5"),
        ("café māo", "utf-8"),
        ("螳螂 蜻蜓 蟋蟀 蝴蝶 踌躇 忐忑 徘徊 窈窕 葡萄 玻璃", "gb18030"),
        ("школа", "utf-8"),
        ("今天 下雨", "utf-16-le"),
    ],
)
def test_a_list_of_ten_words_keeps_its_characters(words, encoding):
    table = parse("\n".join(["word", *words.split()]).encode(encoding))
    assert table.frame["word"].tolist() == words.split()


@pytest.mark.parametrize(
    "content",
    [
        "实验一,2024年3月\nword,rating\n花朵,4\n花钱,2",
        "制表人:,张三,\n词语,频率,\n花朵,4,\n花钱,2,",
        "词表\nword\n花朵\n花钱",
        "实验词表\n词语\n花朵\n花钱",
        "词表\n张三\n三月\nword\n花朵\n花钱",
        "word\n花朵,\n花钱,",
        workbook(one=[[None, "实验词表"], [None, "word"], [None, "花朵"], [None, "花钱"]]),
        workbook(cover=[["word"]], data=[["word"], ["花朵"], ["花钱"]]),
    ],
    ids=range(8),
)
def test_titles_covers_and_trailing_commas_are_not_words(content):
    assert cells(parse(content), ["word"]) == [["花朵"], ["花钱"]]


def test_quotes_never_join_cells_or_lines_unreported():
    table = parse('s1\ts2\trating\n"看书\t阅读"\t4\n很好\t不错\t3')
    assert table.frame.iloc[0].tolist() == ['"看书', '阅读"', "4"]
    assert "from line 2" in parse('text\n"他说\n不来"\n下雨').notes[0]
    assert parse("句子,sentence\n花朵,flower").notes == ["Took 句子, sentence as the header."]


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("stocks\t恒生指数今天大涨\nsports\t女排夺得冠军", "classify"),
        ("女排逆转夺得冠军,体育\n股市今天大涨,财经", "classify"),
        ("他在看书\t他正在阅读\n我很好\t我不错", "paraphrase"),
        ("1,他在看书,他正在阅读,4.6\n2,我很好,我不错,3\n3,下雨,吃饭,1", "rated"),
        ("".join(f"{n / 2}\tThe vote is today.\tWe vote at {n}.\n" for n in range(8)), "rated"),
    ],
)
def test_a_file_with_no_header_shows_its_task(text, task):
    assert guess_task(parse(text)) == task


def test_what_is_left_out_is_reported_and_rows_keep_their_lines():
    table = parse("My ratings\n\nword,rating\n花钱,1\n,\n马虎,NA\n")
    assert table.notes == ["Passed over line 1 as a title.", "Left out as empty: line 5."]
    assert table.frame.index.tolist() == [4, 6]
    np.testing.assert_array_equal(numbers(table, "rating"), [1, np.nan])


def test_every_guess_can_be_overruled():
    assert len(parse("词语\n花钱", header=False).frame) == 2
    assert parse("一,二\n三,四", separator="none").frame.shape == (2, 1)
    assert parse("a,b\n一,二\n三,四", skip_lines=2).frame.to_numpy().tolist() == [["三", "四"]]
    assert parse("café".encode("latin-1"), encoding="latin-1").frame.iloc[0, 0] == "café"
    book = workbook(one=[["word"], ["花钱"]], two=[["word"], ["马虎"]])
    assert cells(parse(book), ["word"]) == [["花钱"]] and cells(
        parse(book, sheet="two"), ["word"]
    ) == [["马虎"]]
    assert cells(parse("甲,乙\n花钱,马虎", columns={"word": "乙"}), ["word"]) == [["马虎"]]


def test_the_reading_that_was_found_reads_the_same_again():
    content = "标题行在这里\n\n词语;得分\n花钱;1,5\n".encode("gb18030")
    table = parse(content)
    pd.testing.assert_frame_equal(parse_table(content, "t.csv", table.reading).frame, table.frame)


@pytest.mark.parametrize(
    ("text", "expected"), [("1,250\t\n340\t", [1250, 340]), ("3,333\t\n4\t", [3.333, 4])]
)
def test_a_comma_in_a_number_is_read_by_its_neighbours(text, expected):
    assert numbers(parse(text), "column1").tolist() == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("sentence1,sentence2\n", "no rows under it"),
        ("sentence1,sentence2\n一,二\n一,二,三\n", "line 3: 3 cells where the table has 2"),
        ('sentence1,sentence2\n一,二\n"一,二\n三,四\n', "line 3: a cell opens with a quote"),
        ("sentence1,sentence2,rating\n一,二,高\n", "line 2: 高 in rating is not a number"),
        ("你好\n再见", "none looks like sentence1"),
        ("你好,您好,好啊\n再见,走了,拜拜", "more than one could be sentence1"),
        ('{"sentence1": "一"}\n{"sent', "line 2: JSON Lines"),
        (
            "今天天气很好,我们去公园\n明天".encode() + b"\xff" + "下雨,不去了".encode(),
            "It may be damaged",
        ),
        (np.random.default_rng(0).bytes(300), "these bytes are not"),
        (b"PK\x03\x04broken", "not a whole xlsx"),
        (b"\xd0\xcf\x11\xe0", "an old Word file"),
        ("sentence1,sentence2\n一," + "长" * 100_001, "line 2: a cell has 100,001 characters"),
        ("sentence1，sentence2\n一，二", "separated by full-width commas"),
    ],
    ids=range(14),
)
def test_bad_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        table = parse(content)
        find_columns(table, PAIR)
        numbers(table, "rating")


def test_full_width_digits_are_numbers():
    assert numbers(parse("word,rating\n花朵,４．６\n马虎,－１"), "rating").tolist() == [4.6, -1]


def test_limits_refuse_before_reading(monkeypatch):
    monkeypatch.setattr(limits, "OWN", replace(limits.OWN, rows=3))
    with pytest.raises(InputError, match="over 3 lines"):
        parse("一\n" * 9)
    monkeypatch.setattr(limits, "OWN", replace(limits.OWN, file_bytes=5))
    with pytest.raises(InputError, match="is larger than"):
        parse("一二三")


def test_downloads_keep_text_as_text_and_numbers_as_numbers():
    frame = pd.DataFrame(
        {"=word": ["=1+1", "+甲", "-乙", "@丙", "-2.5"], "value": [-1.5, 0, 1, np.nan, 2]}
    )
    content = export.csv_bytes(frame)
    assert content.startswith(b"\xef\xbb\xbf")
    assert content.decode("utf-8-sig").split() == [
        "'=word,value",
        "'=1+1,-1.5",
        "'+甲,0",
        "'-乙,1",
        "'@丙,",
        "-2.5,2",
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(export.xlsx_bytes({"s": frame})))["s"]
    assert [(c.value, c.data_type) for c in sheet[2]] == [("=1+1", "s"), (-1.5, "n")]


def test_a_users_own_numbers_are_numbers_in_a_workbook_and_codes_are_not():
    table = parse("rating,code,phone,word\n-0.5,007,+8610,2024\n,12,+8620,花\n3,13,+8630,草\n")
    sheet = openpyxl.load_workbook(io.BytesIO(export.xlsx_bytes({"s": table.frame})))["s"]
    assert list(sheet.values)[1:3] == [(-0.5, "007", "+8610", "2024"), (None, "12", "+8620", "花")]
    assert export.csv_bytes(table.frame).decode().split()[1] == "-0.5,007,'+8610,2024"
    empty = openpyxl.load_workbook(io.BytesIO(export.xlsx_bytes({"s": table.frame[:0]})))["s"]
    assert list(empty.values) == [tuple(table.frame)]


def test_an_input_column_with_our_name_is_kept():
    given_ = pd.DataFrame({"note": ["a"], "input_note": ["b"]})
    joined = export.beside_input(given_, pd.DataFrame({"note": ["c"]}))
    assert joined.iloc[0].to_dict() == {"input_input_note": "a", "input_note": "b", "note": "c"}


@pytest.mark.parametrize(
    ("path", "roles", "count"),
    [
        ("wang-similarity/data.test.txt", [*PAIR, "rating"], 1225),
        ("wang-similarity/data.train.txt", PAIR, 30846),
        ("stsb-zh/STS-B.train.data", [*PAIR, "rating"], 5231),
        ("afqmc/dev.txt", [*PAIR, "rating"], 4316),
        ("sick/SICK_trial.txt", [*PAIR, "rating"], 500),
        ("sts/2012.MSRpar.test.tsv", [*PAIR, "rating"], 750),
        ("sts/2014.tweet-news.test.tsv", [*PAIR, "rating"], 750),
        ("wordsim/297.txt", [*PAIR, "rating"], 297),
        ("thucnews-titles/dev.txt", ["text", "label"], 10000),
        ("thucnews-titles/thucnews_train_1w.txt", ["text", "label"], 10000),
        ("thucnews-articles/cnews.val.txt", ["text", "label"], 1000),
        ("thucnews-articles/dataset.csv", ["text", "label"], 1400),
        ("hit-questions/test_questions.txt", ["text", "label"], 1315),
        ("dianping/dianping.csv", ["text", "label"], 2000),
        ("waimai_10k/waimai_10k.csv", ["text", "label"], 11987),
        ("sib200/zho_Hant.train.tsv", ["text", "label"], 701),
        ("fudan-titles/DERIVED_titles.tsv", ["text", "label"], 4946),
        ("meld-sch/meld.csv", ["word"], 25156),
        ("subtlex-ch/SUBTLEX-CH-CHR", ["word"], 5936),
        ("subtlex-ch/SUBTLEX-CH-WF.xlsx", ["word"], 99121),
        ("sclp-strokes/feature.csv", ["word"], 12969),
        ("pku-morphology/val.tsv", ["word"], 12995),
    ],
)
def test_the_public_files_read_as_they_are(real_data, path, roles, count):
    assert len(cells(read_table(real_data / path), roles)) == count


def test_a_letter_and_its_tone_mark_become_one_and_chinese_forms_stay():
    frame = parse_table("word,pinyin\n\uf900,qi\u030c\n".encode(), "mac.csv").frame
    assert frame.iloc[0].tolist() == ["\uf900", "q\u01d0"]


def test_a_line_of_spaces_is_an_empty_row():
    table = parse_table("word,rating\n花朵,1\n   \n马虎,2\n".encode(), "a.csv")
    assert table.frame["word"].tolist() == ["花朵", "马虎"]
    assert table.notes == ["Left out as empty: line 3."]

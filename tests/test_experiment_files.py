"""The files that experiments and surveys really write."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import sentrep_core as sr
from sentrep_core import InputError
from sentrep_core.data.export import zip_bytes
from sentrep_core.data.ratings import by_rater, likely_layout
from sentrep_core.data.sources import open_input
from sentrep_core.data.tables import parse_table
from tests.conftest import sentrep
from tests.test_tables import workbook

WORDS = ["黑板", "电脑", "马虎", "花生", "雨伞", "东西"]
TIMES = [512, 634, 701, 688, 545, 720]
TRIALS = list(zip(WORDS, TIMES, strict=True))
RATINGS = [[7, 5, 1, 2, 6, 1], [6, 5, 2, 1, 7, 3], [7, 4, 1, 3, 6, 2]]


def lines(header, row):
    numbered = enumerate(TRIALS, start=1)
    return "\n".join([header, *(row.format(n=n, word=word, rt=rt) for n, (word, rt) in numbered)])


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def opened(content, name="a.csv"):
    content = content if isinstance(content, bytes) else content.encode()
    return open_input(parse_table(content, name, None, ["word"]), ["word"], ["subject"])


WRITTEN = {
    "write.table": lines('"word" "block" "rt"', '"{n}" "{word}" "first half" {rt}'),
    "write.table, tabs": lines('"word"\t"rt"', '"{n}"\t"{word}"\t{rt}'),
    "write.table, commas": lines('"word","rt"', '"{n}","{word}",{rt}'),
    "write.table, tabs at the end": lines("word\trt\t", "{n}\t{word}\t{rt}\t"),
    "write.table, no quotes": lines("word rt", "{n} {word} {rt}"),
    "write.table, no row names": lines('"word" "block" "rt"', '"{word}" "first half" {rt}'),
    "jsPsych": lines("rt,stimulus", "null,<div>+</div>\n{rt},<p class='a'><b>{word}</b></p>&nbsp;"),
    "PsychoPy": lines("word,rt,", "{word},[{rt}],") + "\n练习,[],",
    "E-DataAid": lines(
        "STRING\tINTEGER\tSTRING\tINTEGER\nEXPNAME\tSUBJECT\tVARIABLE\tVARIABLE\n1\t1\t2\t2\n"
        "ExperimentName\tSubject\tWord\trt",
        "demo\t1\t{word}\t{rt}",
    ).encode("utf-16"),
    "PCIbex": lines("#\n# Results\n# 1. Time.\n# 2. word.\n# 3. rt.", "9,{word},{rt}\n# A remark"),
    "pasted together": lines("word,rt", "{word},{rt}\nword,rt"),
    "prime and target": lines("prime,target,rt", "启{n},{word},{rt}"),
    "prime and another": lines("prime,probe,rt", "启{n},{word},{rt}"),
}


@pytest.mark.parametrize("program", WRITTEN)
def test_each_programs_output_gives_its_words_and_times(program):
    given = opened(WRITTEN[program], "a.txt")
    found = zip(given.cells("word"), given.numbers("rt"), strict=True)
    assert [(word, rt) for word, rt in found if not np.isnan(rt)] == TRIALS
    assert "rt" in given.numeric_columns


def test_a_comma_in_every_sentence_is_not_taken_for_rs_row_names():
    with pytest.raises(InputError, match="3 cells where the table has 2"):
        parse_table("id,text\n1,你好,朋友\n2,再见,老师".encode(), "a.csv")


def test_opensesames_subject_is_found():
    given = opened(lines("subject_nr,word,response_time", "{n},{word},{rt}"))
    assert given.columns["subject"] == "subject_nr"


def test_words_that_repeat_are_not_passed_over_for_words_that_do_not():
    rows = [f"启{n},词{n % 15},500" for n in range(45)]
    with pytest.raises(InputError, match="more than one could be word: cue, probe"):
        opened("\n".join(["cue,probe,rt", *rows]))


def test_two_headings_that_fit_are_both_named(write):
    file = write(lines("word,target,rt", "{word},目标{n},{rt}"))
    assert "Both word and target could be the word. Took word." in sentrep("words", file).err
    assert "Both" not in sentrep("words", file, "--column", "word=target").err


@pytest.mark.parametrize("kinds", [["word"] * 4, ["noun", "verb", "word", "name"]])
def test_a_line_of_data_never_displaces_the_header(kinds):
    seconds = ["雨伞", "面包", "dvd", "铁路"]
    rows = list(zip(WORDS, seconds, kinds, ["0.3", "0.4", "0.5", "0.6"], strict=False))
    table = parse_table(as_csv([["left", "right", "kind", "strength"], *rows]).encode(), "a.csv")
    assert list(table.frame) == ["left", "right", "kind", "strength"]
    assert len(table.frame) == 4


def test_a_merged_cell_holds_for_each_of_its_rows():
    book = openpyxl.Workbook()
    rows = [["Study one"], ["block", "word", "rt"], [None, None, "(ms)"]]
    rows += [[{0: "early", 3: "late"}.get(at), *trial] for at, trial in enumerate(TRIALS)]
    for row in rows:
        book.active.append([None, *row])
    for cells in ("B1:D1", "B2:B3", "C2:C3", "B4:B6", "B7:B9"):
        book.active.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    frame = opened(content.getvalue()).table.frame
    assert frame["block"].tolist() == ["early"] * 3 + ["late"] * 3
    assert frame["word"].tolist() == WORDS


@pytest.mark.parametrize("source", ["data", "data.zip"])
def test_a_file_for_each_participant_is_one_table(tmp_path, source):
    files = {
        "p1.csv": lines("word,rt", "{word},{rt}").encode(),
        "p1.xlsx": workbook(a=[["word", "rt"], *TRIALS]),
        "p1.log": b"\0",
        "p2.csv": lines("RT,Word,extra", "{rt},{word},1").encode("utf-16"),
        "p3.xlsx": workbook(a=[["word", "rt"], *TRIALS]),
        "p4.csv": b"",
        "conditions.csv": "word,key\n黑板,j".encode(),
        "README.txt": b"Run in March",
    }
    (tmp_path / "data.zip").write_bytes(zip_bytes({f"data/{n}": c for n, c in files.items()}))
    (tmp_path / "data").mkdir()
    for name, content in files.items():
        (tmp_path / "data" / name).write_bytes(content)
    given = open_input(tmp_path / source, ["word"], ["subject"])
    assert given.cells("subject") == ["p1"] * 6 + ["p2"] * 6 + ["p3"] * 6
    assert given.cells("word") == WORDS * 3
    assert given.numbers("rt").tolist() == TIMES * 3
    notes = " ".join(given.table.notes)
    assert all(name in notes for name in ("p1.xlsx", "p4.csv", "conditions.csv", "README.txt"))


def test_joined_files_keep_their_own_subjects_and_lines():
    files = {
        "a/data.csv": lines("participant,word,rt", "甲,{word},{rt}").encode(),
        "b/data.csv": lines("participant,word,rt", ",{word},{rt}").replace("634", "x").encode(),
    }
    given = opened(zip_bytes(files), "a.zip")
    assert given.cells("subject") == ["甲"] * 6 + ["b/data"] * 6
    with pytest.raises(InputError, match="b/data.csv, line 3: x in rt"):
        given.numbers("rt")


def test_a_data_sets_splits_are_not_joined():
    files = dict.fromkeys(["train.csv", "test.csv"], "text,label\n很好,1".encode())
    with pytest.raises(InputError, match="a file for each split"):
        parse_table(zip_bytes(files), "a.zip")


def survey(before, heading, facts):
    header = [*before, *(heading.format(n=n, word=word) for n, word in enumerate(WORDS, start=3))]
    return [header, *([*facts(n), *row] for n, row in enumerate(RATINGS, start=1))]


def qualtrics(with_codes):
    labels, *rows = survey(
        ["Start Date", "Progress", "已完成"],
        "How clear? 透明吗 - {word}",
        lambda n: ["May", 100, 1],
    )
    names = ["StartDate", "Progress", "Finished", *(f"Q1_{n}" for n in range(6))]
    codes = [[f'{{"ImportId":"{name}"}}' for name in names]] if with_codes else []
    return [names, labels, *codes, *rows]


def about_rater(n):
    return [n, f"{n}9秒", ["张三", "李四", "王五"][n - 1], n % 2 + 1, 20 + n]


ABOUT = ["序号", "所用时间", "您的姓名", "1、您的性别", "2、年龄"]
SURVEYS = {
    "Wenjuanxing": as_csv(survey(ABOUT, "{n}、{word}", about_rater)),
    "a question a word": as_csv(survey(ABOUT, "{n}、请评价“{word}”的透明度", about_rater)),
    "bare words": as_csv(survey(ABOUT, "{word}", about_rater)),
    "labelled answers": as_csv(survey(ABOUT, "{n}.{word}", about_rater)).replace(
        ",7,", ",7很透明,"
    ),
    "Qualtrics": as_csv(qualtrics(with_codes=True)),
    "Qualtrics, xlsx": workbook(a=qualtrics(with_codes=False)),
}


@pytest.mark.parametrize("kind", SURVEYS)
def test_a_survey_has_a_row_a_rater(kind):
    given = opened(SURVEYS[kind])
    people = by_rater(given, likely_layout(given))
    assert people.index.tolist() == WORDS
    assert people.T.to_numpy().tolist() == RATINGS


def test_a_skipped_question_is_no_rating_and_a_dataframe_is_turned_too():
    header, *rows = survey([], "{n}、{word}", lambda n: [])
    rows[0][0] = -2
    given = open_input(pd.DataFrame(rows, columns=header), ["word"])
    assert by_rater(given, likely_layout(given)).mean(axis=1)["黑板"] == 6.5


def test_raters_names_beside_a_column_of_words_are_no_survey():
    names = ["张三", "李四", "王五", "赵六", "钱七", "孙八"]
    rows = [[word, *ratings, *ratings] for word, *ratings in zip(WORDS, *RATINGS, strict=True)]
    given = opened(as_csv([["材料", *names], *rows]))
    assert given.cells("word") == WORDS
    assert likely_layout(given).values == names


def test_raters_who_typed_their_names_are_kept():
    frame = pd.DataFrame(dict(zip(["张三", "rater2", "rater3"], RATINGS, strict=True)))
    frame = frame.assign(word=WORDS, block=[1, 2, 3, 4, 4, 4], familiarity=np.linspace(3, 6, 6))
    assert likely_layout(open_input(frame, ["word"])).values == ["张三", "rater2", "rater3"]


def test_a_mean_is_taken_before_a_count_and_else_the_user_is_asked():
    means = np.mean(RATINGS, axis=0)
    frame = pd.DataFrame({"word": WORDS, "unsure": [4, 23, 6, 9, 26, 18], "mean_clarity": means})
    assert likely_layout(open_input(frame, ["word"])).values == ["mean_clarity"]
    with pytest.raises(InputError, match="people's values: unsure, clarity"):
        sr.agreement(frame.rename(columns={"mean_clarity": "clarity"}))

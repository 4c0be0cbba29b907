import io
import re
import subprocess
import sys

import pandas as pd
import pytest
import torch

import sentrep_core as sr
from sentrep_core.data.datasets import sample_table
from sentrep_core.data.export import csv_text
from tests.conftest import ROOT, sentrep

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WORDS = [
    "雨衣",
    "牛肉",
    "黑板",
    "书房",
    "電腦",
    "火车",
    "黄瓜",
    "眼红",
    "花生",
    "吃醋",
    "东西",
    "马虎",
]
TEXTS = {"text": ["考研复试分数线下周公布", "搭乘出租车😀"]}
CALLS = {
    "words": ({"word": WORDS}, {}, ""),
    "similarity": (
        {"sentence1": ["他很 马虎", "好"], "sentence2": ["他很粗心", "😀"]},
        {"as_spaced": True},
        "--as-spaced",
    ),
    "classify": (TEXTS, {"model": "glyph-news-pixels"}, "--model glyph-news-pixels"),
    "ngrams": (TEXTS, {"n": 3, "top": 2, "by": "contribution"}, "--n 3 --top 2 --by contribution"),
    "gates": (TEXTS, {}, ""),
    "agreement": ({"word": WORDS, "rating": list("776754432211")}, {"sides": True}, "--sides"),
    "stimuli": (
        {"word": WORDS},
        {
            "sets": 2,
            "seed": 1,
            "cuts": (45, 55),
            "match": {"log_frequency": 2},
            "exclude": ["马虎"],
        },
        "--sets 2 --seed 1 --cuts 45 55 --match log_frequency=2 --exclude 马虎",
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_list_a_frame_and_a_path_give_the_commands_table(name, write):
    columns, keywords, flags = CALLS[name]
    frame = pd.DataFrame(columns)
    file = write(frame.to_csv(index=False))
    printed = sentrep(name, file, *flags.split())
    assert len(printed.table) > 1
    items = frame.squeeze(axis=1).to_numpy().tolist()
    for source in (items, frame, file, str(file)):
        assert csv_text(getattr(sr, name)(source, **keywords)) == printed.out


def test_the_other_functions_equal_their_commands(write, tiny_folder):
    file = write("词表\n\n编号;词语\n007;花生\n008;NA\n".encode("gb18030"))
    table = sr.read_table(file, encoding="gb18030")
    assert table.to_numpy().tolist() == [["007", "花生"], ["008", "NA"]]
    assert csv_text(table) == sentrep("read-table", file, "--encoding", "gb18030").out
    assert csv_text(sr.ngrams()) == sentrep("ngrams").out
    assert csv_text(sr.gates("搭乘出租车")) == sentrep("gates", "搭乘出租车").out
    rated = sample_table("rated").frame
    file = write(rated.to_csv(index=False))
    assert csv_text(sr.evaluate(file)) == sentrep("evaluate", file).out
    printed = sentrep("train", "mixed", "--data", file, "--set", f"vectors={tiny_folder}").out
    for source in (file, rated, rated.to_numpy().tolist()):
        scores = sr.train("mixed", source, vectors=tiny_folder)
        assert csv_text(scores) == printed
    assert sr.load(scores.attrs["name"]).encode(["谢谢"]).shape == (1, 24)


def test_a_frame_keeps_its_index_and_its_own_columns():
    mine = pd.DataFrame(
        {"rt": [512.5, 640.0], "词语": ["花朵", None], "length": [1, 2]}, index=["b", "a"]
    )
    scored = sr.words(mine)
    pd.testing.assert_frame_equal(scored[["rt", "词语"]], mine[["rt", "词语"]])
    assert scored["input_length"].tolist() == [1, 2] and scored["note"]["a"] == "empty"
    assert sr.words(mine.rename(columns={"词语": "x"}), column={"word": "x"})["c1"]["b"] == "花"
    assert sr.words([]).empty and sr.classify([]).empty and len(sr.words("花朵")) == 1


def test_gates_lists_each_characters_weight_and_keeps_an_unread_word():
    table = sr.gates("搭乘出租車😀")
    assert table["word"].tolist() == [*["搭乘"] * 2, *["出租車"] * 3, "😀"]
    assert "".join(table["character"].dropna()) == "搭乘出租车"
    assert table.groupby("item")["share"].sum().tolist() == pytest.approx([1, 1, 0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sr.words("absent.csv"), "Cannot read absent.csv"),
        (lambda: sr.words(7), "not int"),
        (lambda: sr.words(["花"], encodng="big5"), "Did you mean encoding"),
        (lambda: sr.similarity(["只有一句"]), "none looks like sentence"),
        (lambda: sr.ngrams(by="size"), "count or contribution"),
        (lambda: sr.stimuli(WORDS, match={"colour": 1}), "Cannot match on colour"),
        (lambda: sr.agreement(WORDS), "no column of numbers"),
    ],
)
def test_bad_input_raises_a_message_that_names_the_cause(call, cause):
    with pytest.raises(sr.InputError, match=cause):
        call()


def test_notes_are_warnings_and_out_writes_the_table(write, tmp_path):
    with pytest.warns(UserWarning, match="as a title"):
        scored = sr.words(
            write("我的词表 2024\nword,n\n花朵,1\n马虎,2\n"), out=tmp_path / "out.csv"
        )
    written = pd.read_csv(io.BytesIO((tmp_path / "out.csv").read_bytes()))
    assert written["transparency"].tolist() == pytest.approx(scored["transparency"].tolist())


def test_nothing_promised_is_a_torch_module_and_the_door_opens_without_torch(mixed):
    manual = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
    promised = set(re.findall(r"[.`]([a-z]\w+)", manual)) & set(dir(mixed))
    assert "encode" in promised
    public = [getattr(mixed, name) for name in promised]
    assert not any(isinstance(value, torch.nn.Module) for value in public)
    assert all(getattr(sr, name).__doc__ for name in sr.__all__)
    code = "import sys, sentrep_core.api as api; api.ngrams(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)

"""The formats and encodings that a corpus comes in."""

import gzip
import json

import pytest

import sentrep_core as sr
from sentrep_core.config import PretrainConfig
from sentrep_core.data.corpus import paragraphs
from sentrep_core.data.export import zip_bytes
from sentrep_core.runs.corpus import create_corpus
from tests.conftest import needs_gensim, sentrep

SMALL = {"dimensions": 8, "threads": 1, "epochs": 1}
PLAIN = "老师喜欢电脑。\n" * 10
COUNTS = {"老师": 10, "喜欢": 10, "电脑": 10, "。": 10}
ROW = "{}\t{}\t_\tX\t_\t_\t0\tdep\t_\t_\n"
CORPORA = {
    "tagged.txt": "老师/n 喜欢/v 电脑/n 。/w\n" * 10,
    "daily.txt": "19980101-01-001-001/m  老师/n  [喜欢/v  电脑/n]nz  。/w\n" * 10,
    "stanford.txt": "老师#NN 喜欢#VV 电脑#NN 。#PU\n" * 10,
    "bank.CONLLU": (
        "# text = 老师喜欢电脑。\n"
        + ROW.format("1-2", "老师喜欢")
        + "".join(ROW.format(at, word) for at, word in enumerate(COUNTS, start=1))
        + "\n"
    )
    * 10,
    "film.SRT": "7\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>老师喜欢电脑。</i>\r\n\r\n" * 10,
    "film.vtt": "WEBVTT\n\nNOTE x\n\n" + "00:01.000 --> 00:02.000 line:0\n老师喜欢电脑。\n\n" * 10,
    "film.ass": "[Script Info]\nTitle: x\n[Events]\n"
    + "Dialogue: 0,0:00:01.00,0:00:02.00,A,,0,0,0,,{\\b1}老师\\N喜欢电脑。\n" * 10,
    "gb.txt": PLAIN.encode("gb18030"),
    "big5.txt": ("老師喜歡電腦。\n" * 10).encode("big5"),
    "notepad.txt": PLAIN.encode("utf-16"),
    "packed.TXT.GZ": gzip.compress(PLAIN.encode("gb18030")),
}


def learned(path, **settings):
    needs_gensim()
    counts = sr.pretrain(path, split_rate=0, **SMALL, **settings)
    return dict(zip(counts["word"], counts["count"], strict=True))


@pytest.mark.parametrize("name", CORPORA)
def test_each_format_is_learned_as_its_words(write, tmp_path, name):
    write(CORPORA[name], name)
    assert learned(tmp_path, report=print) == COUNTS


def test_slashes_in_plain_text_are_no_tags(write):
    text = "时速 120 km/h\n男/女 均可\n"
    assert "".join(paragraphs([write(text, "a.txt")])) == text


def test_a_long_file_keeps_its_encoding_and_a_long_line_its_text(write):
    text = "a" + "老师喜欢电脑。" * 80_000
    for encoding in ("utf-8", "gb18030", "utf-16"):
        pieces = list(paragraphs([write(text.encode(encoding), "a.txt")]))
        assert "".join(pieces) == text
        assert max(map(len, pieces)) == 100_000


def test_a_skipped_file_is_named(write, tmp_path):
    needs_gensim()
    write(PLAIN, "a.txt")
    write(b"%PDF-", "b.pdf")
    write(b"\0", ".DS_Store")
    outcome = sentrep("pretrain", tmp_path, "--set", "dimensions=8")
    assert outcome.status == 0
    assert "Skipped for their suffix (1 in all): b.pdf." in outcome.err


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.docx", zip_bytes({"word/document.xml": b""}), "a Word document"),
        ("a.txt", b"<!DOCTYPE html><p>a", "a web page"),
        ("a.gz", gzip.compress(b'{"text": "a"}\n'), "a JSON file"),
        ("a.tar.gz", gzip.compress(b"\0" * 257 + b"ustar\0"), "a tar archive"),
        ("a.csv", b"text,label\n", "a CSV table"),
    ],
    ids=range(5),
)
def test_another_format_is_refused_by_its_name(write, name, content, kind):
    needs_gensim()
    sentrep("pretrain", write(content, name)).refuses(kind)


def test_a_run_stored_with_its_encoding_resumes():
    """Before the encoding was found, every run stored utf-8, and its uploads by these names."""
    needs_gensim()
    run = create_corpus({"a.txt": PLAIN.encode()}, PretrainConfig(encoding="utf-8", **SMALL))
    assert json.loads(run.read("data/files.json")) == {"data/upload-0.txt": "a.txt"}
    assert sr.pretrain(resume=run.folder).set_index("word")["count"]["老师"] == 10

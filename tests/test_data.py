import gzip
import hashlib
import lzma
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from sentrep_core import InputError
from sentrep_core.data import download
from sentrep_core.data.catalogue import DataFile, DataSet, public_sets
from sentrep_core.data.datasets import load_examples, sample_table
from sentrep_core.data.vectors import read_vector_file
from sentrep_core.families.presets import preset_config
from sentrep_core.runs.preview import preview_data
from sentrep_core.runs.vectors import starting_vectors
from sentrep_core.runs.work import train_run
from sentrep_core.text.vocabulary import choose_words
from tests.conftest import needs_gensim, sentrep

CONTENT = "你好\t您好\n".encode()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A data set in the catalogue whose address is a local server."""
    (tmp_path / "pairs.txt").write_bytes(CONTENT)
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0, 0))
    file = DataFile(
        path="pairs.txt",
        url=f"http://127.0.0.1:{server.server_port}/pairs.txt",
        sha256=hashlib.sha256(CONTENT).hexdigest(),
    )
    monkeypatch.setitem(
        public_sets(),
        "local",
        DataSet(name="local", title="", terms="Free.", citation="Us.", files=[file]),
    )
    yield server
    server.shutdown()
    server.server_close()


def test_a_download_is_checked_and_kept(served, home):
    assert sentrep("data").table.set_index("name")["at_hand"]["local"] == "False"
    outcome = sentrep("data", "local")
    assert outcome.table["at_hand"].tolist() == ["True"] and "Terms: Free." in outcome.err
    assert public_sets()["local"].read("pairs.txt") == CONTENT
    (home / "data/local/pairs.txt").write_text("edited")
    with pytest.raises(InputError, match="SHA-256 differs"):
        public_sets()["local"].read("pairs.txt")


def test_a_download_with_other_bytes_is_not_kept(served, tmp_path, home):
    (tmp_path / "pairs.txt").write_text("<html>Sign in</html>")
    sentrep("data", "local").refuses("SHA-256 differs")
    assert not list((home / "data/local").iterdir())


def test_offline_says_what_to_do_and_a_local_copy_needs_no_network(served, tmp_path, monkeypatch):
    served.shutdown()
    served.server_close()
    sentrep("data", "local").refuses(
        f"elsewhere and save it as {tmp_path / 'home/data/local/pairs.txt'}"
    )
    (tmp_path / "local").mkdir()
    (tmp_path / "local/pairs.txt").write_bytes(CONTENT)
    monkeypatch.setenv("SENTREP_DATA", str(tmp_path))
    assert sentrep("data", "local").table["at_hand"].tolist() == ["True"]


def test_a_mirror_is_retried_and_a_broken_download_goes_on_where_it_stopped(served, monkeypatch):
    content, asked, script = bytes(range(256)) * 400, [], [503, "cut", *[503] * 5, "whole"]

    class Flaky(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["Range"]))
            start, step = int((self.headers["Range"] or "bytes=0-")[6:-1]), script.pop(0)
            self.send_response(step if step == 503 else 206 if start else 200)
            self.send_header("Content-Length", str(len(content) - start))
            self.end_headers()
            self.wfile.write({503: b"", "cut": content[: 1 << 15], "whole": content[start:]}[step])

    served.RequestHandlerClass = Flaky
    mirror = f"http://127.0.0.1:{served.server_port}/mirror/"
    monkeypatch.setattr(download, "ORIGIN", origin := f"{mirror}origin")
    file = DataFile(
        path="big", url=f"{origin}/repo/big", sha256=hashlib.sha256(content).hexdigest()
    )
    monkeypatch.setitem(
        public_sets(), "local", public_sets()["local"].model_copy(update={"files": [file]})
    )
    sentrep("data", "local", "--mirror", mirror).refuses("HTTP 503")
    monkeypatch.setenv("SENTREP_MIRROR", mirror)
    assert sentrep("data", "local").status == 0 and public_sets()["local"].read("big") == content
    assert set(asked) == {("/mirror/repo/big", None), ("/mirror/repo/big", "bytes=32768-")}
    assert asked[-1][1] and not script


def test_every_pinned_hash_is_the_published_files(real_data):
    for source in public_sets().values():
        for file in source.files:
            assert source.read(file.path)


@pytest.mark.parametrize("name", [name for name, source in public_sets().items() if source.task])
def test_every_set_splits_without_leaks(real_data, name):
    examples = load_examples(preset_config("glyph", {"data": name}))
    texts = {
        split: {
            tuple(row) for row in rows.drop(columns=["label", "rating"], errors="ignore").to_numpy()
        }
        for split, rows in examples.splits.items()
    }
    assert (
        texts["train"].isdisjoint(texts["valid"] | texts["test"])
        and min(map(len, texts.values())) > 90
    )
    if name == "thucnews-titles":
        assert 41_500 < len(texts["train"]) <= 41_557 and examples.labels[:2] == [
            "education",
            "entertainment",
        ]


def test_a_file_is_split_by_class_and_its_faults_are_counted(write):
    rows = sample_table("topics").frame.assign(split="train")
    held = rows.head(3).assign(split="test")
    faulty = pd.concat(
        [rows, rows.tail(1), held, pd.DataFrame([{"text": "😀好", "label": "", "split": "train"}])]
    )
    config = preset_config(
        "glyph", {"data": str(write(faulty.to_csv(index=False))), "valid_share": 0.25}
    )
    examples = load_examples(config)
    assert examples.overlap == 3 and examples.duplicates == 1
    assert examples.notes[1:] == ["Left out for an empty cell: line 134 of input.csv."]
    assert preview_data(config, examples).balance["valid"].tolist() == [8, 8, 8, 9], "with a repeat"


def test_coverage_counts_the_words_without_a_vector(write, tiny_folder):
    file = write(
        "sentence1,sentence2\n"
        + "".join(f"雨 龘,{'雨 ' * n}龘 {'龘 ' * (n - 1)}\n" for n in range(1, 40))
    )
    config = preset_config("mixed", {"data": str(file), "vectors": tiny_folder})
    found = preview_data(config, load_examples(config))
    assert (found.coverage, found.commonest_missing) == (0.5, ["龘"])


def test_the_vocabulary_prefers_dictionary_words_to_numbers():
    assert choose_words({"1998": 100, "花钱": 10, "钱": 1, "了的": 20}, 2) == ["花钱", "钱"]


@pytest.mark.parametrize("form", ["text", "binary", "gzip", "glove", "fasttext"])
def test_vector_files_read_in_every_form(tmp_path, form):
    needs_gensim()
    from gensim.models import FastText, KeyedVectors
    from gensim.models.fasttext import save_facebook_model

    path, words = tmp_path / "vectors", ["花钱", "花朵", "钱"]
    if form == "fasttext":
        model = FastText([words], vector_size=8, min_count=1, bucket=50)
        save_facebook_model(model, str(path))
        written = model.wv
    else:
        written = KeyedVectors(8)
        written.add_vectors(words, np.random.default_rng(0).normal(size=(3, 8)))
        path = path.with_suffix(".gz" if form == "gzip" else "")
        written.save_word2vec_format(
            str(path), binary=form == "binary", write_header=form != "glove"
        )
    read = read_vector_file(path, 100)
    table = dict(zip(read.vocabulary.words, read.codes * read.scales, strict=True))
    reach = abs(written.vectors).max() / 100
    np.testing.assert_allclose(table["花钱"], written["花钱"], atol=reach)
    np.testing.assert_allclose(table["花"], (written["花钱"] + written["花朵"]) / 2, atol=reach)


@pytest.mark.parametrize(
    "content", ["", "3 4\n花 1 2\n", "word,rating\n花,3\n", "2 2\n花 1 nan\n钱 1 2\n"]
)
def test_a_bad_vector_file_is_refused(write, content):
    needs_gensim()
    with pytest.raises(InputError, match="bad.vec"):
        read_vector_file(write(content, "bad.vec"), 100)


def test_pretraining_puts_characters_beside_their_words_and_starts_a_run(tmp_path, new_run):
    needs_gensim()
    rng = np.random.default_rng(0)
    topics = [["火车", "飞机", "机场", "路上"], ["老师", "学生", "作业", "上课"]]
    for words, (name, pack) in zip(
        topics, {"a.txt.xz": lzma.compress, "b.gz": gzip.compress}.items(), strict=True
    ):
        (tmp_path / name).write_bytes(
            pack("\n".join(" ".join(rng.choice(words, 8)) for _ in range(400)).encode())
        )
    settings = [
        word
        for setting in ("dimensions=16", "subsample=0", "threads=1")
        for word in ("--set", setting)
    ]
    assert sentrep("pretrain", tmp_path, "--out", tmp_path / "out", *settings).status == 0
    vectors = starting_vectors(str(tmp_path / "out"))
    table = dict(zip(vectors.vocabulary.words, vectors.centred(), strict=True))
    assert table["师"] @ table["学生"] > 0.5 > 0 > table["师"] @ table["火车"]
    assert sum(vectors.vocabulary.counts) == 6400
    assert (
        train_run(new_run(vectors=str(tmp_path / "out"), data="sample-rated")).state == "finished"
    )


def test_pretraining_refuses_what_it_cannot_read(write, tmp_path):
    needs_gensim()
    legacy = write("你好".encode("gbk"), "a.txt")
    sentrep("pretrain", legacy, "--out", tmp_path / "o", "--set", "encoding=utf-8").refuses(
        "not utf-8 text"
    )
    sentrep("pretrain", write(b"junk", "a.xz"), "--out", tmp_path / "o").refuses("Cannot read")
    sentrep("pretrain", write("你好", "b.txt"), "--out", tmp_path / "o").refuses("Give more text")
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize("heading", ["id", "source", "n"])
def test_a_numbering_is_not_taken_for_ratings(write, heading):
    rows = sample_table("paraphrases").frame.assign(**{heading: range(1, 41)})
    examples = load_examples(preset_config("mixed", {"data": str(write(rows.to_csv(index=False)))}))
    assert examples.task == "paraphrase" and "the task paraphrase" in examples.notes[0]


def test_paraphrases_that_share_a_sentence_stay_on_one_side(write):
    rows = "".join(
        f"第{n}句{a},第{n}句{b}\n" for n in range(40) for a, b in ("甲乙", "甲丙", "乙丙")
    )
    splits = load_examples(preset_config("mixed", {"data": str(write(f"s1,s2\n{rows}"))})).splits
    train, valid, test = (set(rows.to_numpy().ravel()) for rows in splits.values())
    assert len(test) == 12 and not train & (valid | test)


def test_a_second_validation_set_is_kept_out_of_training(write):
    other = write(sample_table("rated").frame.head(30).to_csv(index=False))
    config = preset_config("mixed", {"data": "sample-rated", "also_validate": str(other)})
    assert load_examples(config).overlap == 30
    with pytest.raises(InputError, match="The sample of sample-rated has too few rows"):
        load_examples(config.model_copy(update={"max_rows": 1}))

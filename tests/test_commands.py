import subprocess
import sys

import numpy as np
import openpyxl
import pytest

import sentrep_core
from sentrep_core import InputError
from sentrep_core.runs.work import train_run
from tests.conftest import ROOT, needs_gensim, sentrep


def cosine(first, second):
    return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))


def test_similarity_keeps_every_row_and_column_and_says_why_a_score_is_missing(write, mixed):
    file = write(
        "id,sentence2,sentence1,note\n007,他在看书,他正在阅读,a\n2,我們去機場,我们去机场,b\n"
        "3,谢谢,谢谢你,c\n4,iPhone 15 很贵,苹果手机价格高,d\n5,好😀,好,e\n6,😀,好,f\n7,,好,g\n"
        "8,猫,狗,h\n"
    )
    table = sentrep("similarity", file, "--model", "mixed-zh").table
    assert list(table) == [
        "id",
        "sentence2",
        "sentence1",
        "input_note",
        "similarity",
        "note",
        "predicted_rating",
        "differences",
    ]
    assert table["id"].tolist() == ["007", *"2345678"]
    scores = table["similarity"].replace("", "nan").astype(float)
    assert scores[0] == pytest.approx(cosine(*mixed.encode(["他在看书", "他正在阅读"])), abs=1e-5)
    assert [scores[1], scores[4]] == pytest.approx([1, 1], abs=1e-5)
    assert 0.2 < scores[3] < scores[2] < 1 and 0 < scores[7] < 1
    assert table["note"].tolist()[4:7] == [
        "sentence2: no vector, so left out: 😀",
        "sentence2: nothing that the model can read",
        "sentence2: empty",
    ]
    assert table["similarity"].tolist()[5:7] == ["", ""]


def test_words_gives_the_documented_columns_and_never_guesses(write):
    table = sentrep(
        "words", write("花朵\n馬虎\n马虎\n出|租车\n谢谢\n猫\nNBA\n😀\n龘靐\n", "list.txt")
    ).table
    assert list(table)[:5] == [
        "word",
        "transparency",
        "c1_transparency",
        "c2_transparency",
        "contribution_ratio",
    ]
    assert list(table)[5] == "note"
    rows = table.set_index("word")
    assert float(rows["transparency"]["花朵"]) > 0 > float(rows["transparency"]["马虎"])
    of_the_script = rows.columns[rows.loc["馬虎"] != rows.loc["马虎"]]
    assert set(of_the_script) == {"strokes", "c1_strokes", "radicals"}
    assert rows.loc["出|租车", ["c1", "c2"]].tolist() == ["出", "租车"]
    papers = sentrep("words", write("谢谢"), "--model", "mixed-zh").table
    assert papers["c1_gate"][0] == papers["c2_gate"][0] != "", "that gate is blind to position"
    for word in ("猫", "NBA", "😀", "龘靐"):
        assert rows["transparency"][word] == "" and rows["note"][word]
    assert 0 < float(rows["contribution_ratio"]["NBA"]) < 1


def test_classify_reads_long_articles_and_reports_what_it_cuts(write):
    article = "主队在加时赛中绝杀对手，球员和教练庆祝晋级联赛决赛。" * 150
    table = sentrep(
        "classify", write(f"text,label\n考研复试分数线下周公布,x\n{article},y\n😀,z\n")
    ).table
    assert list(table) == ["text", "label", "predicted", "confidence", "note", "doubt"]
    assert table["predicted"].tolist() == ["education", "sports", ""]
    assert table["confidence"][2] == "" and "only the first 3000 of 3900" in table["note"][1]


def test_ngrams_are_readable_unless_the_raw_count_is_asked_for():
    arguments = ("ngrams", "--n", 3, "--top", 1, "--model", "glyph-news")
    assert sentrep(*arguments).table["ngram"].str.isalpha().all()
    assert sentrep(*arguments, "--raw").table["ngram"][:2].tolist() == ["201", "(图)"]


def test_ngrams_come_from_the_model_or_from_a_file(write):
    stored = sentrep("ngrams", "--n", 3, "--top", 2).table
    assert list(stored)[:3] == ["topic", "ngram", "count"] and len(stored) == 20
    assert set(stored["ngram"].str.len()) == {3}
    own = sentrep("ngrams", write("text,label\n高考,甲\n高考,甲\n球员,乙\n")).table
    assert own[["topic", "ngram", "occurrences"]].to_numpy().tolist() == [
        ["乙", "球员", "1"],
        ["甲", "高考", "2"],
    ]
    sentrep("ngrams", "--n", 9).refuses("no 9-gram detectors")


@pytest.mark.parametrize("name", ["mixed-zh", "glyph-news"])
def test_encode_writes_what_the_library_returns(write, tmp_path, name):
    outcome = sentrep(
        "encode", write("text\n今天下雨\n😀\n"), "--out", tmp_path / "x.npy", "--model", name
    )
    assert (outcome.status, outcome.out) == (0, "") and "1 of 2 texts have nothing" in outcome.err
    written = np.load(tmp_path / "x.npy")
    assert written.dtype == np.float32 and np.isnan(written[1]).all()
    np.testing.assert_allclose(written[:1], sentrep_core.load(name).encode(["今天下雨"]), atol=1e-5)


def test_the_library_refuses_what_is_not_a_list_of_texts(mixed):
    assert mixed.encode([]).shape == (0, 300)
    for bad in ("一句话", ["好", None]):
        with pytest.raises(InputError):
            mixed.encode(bad)
    with pytest.warns(UserWarning, match="NaN"):
        mixed.encode([""])


def test_evaluate_scores_a_file(write):
    file = write("他在看书\t他在看书\t5\n他在看书\t他在读报\t3\n他在看书\t股市大跌\t0\n")
    assert sentrep("evaluate", file).table[["rows", "spearman"]].to_numpy().tolist() == [["3", "1"]]
    sentrep("evaluate", "sample-topics").refuses("no class technology")


def test_out_writes_for_excel_and_never_over_the_input(write, tmp_path):
    file = write("word\n=花钱\n")
    status, printed, said = sentrep("words", file, "--out", tmp_path / "a.csv")
    assert (status, printed) == (0, "") and said.startswith("Read ") and said.count("\n") == 1
    assert "\n'=花钱," in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    sentrep("words", file, "--out", tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["A2"].value == "=花钱"
    sentrep("words", file, "--out", file).refuses("is an input file")


@pytest.mark.parametrize(("name", "part"), [("v.txt", "final"), ("v.bin", "composed")])
def test_gensim_reads_exported_vectors(new_run, tmp_path, name, part):
    needs_gensim()
    from gensim.models import KeyedVectors

    run = new_run()
    train_run(run)
    assert sentrep("export", tmp_path / name, "--model", run.name, "--part", part).status == 0
    read = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=name.endswith("bin"))
    encoder = sentrep_core.load(run.name).network.encoder
    assert read.index_to_key == encoder.vocabulary.words
    np.testing.assert_allclose(
        read["出租车"], getattr(encoder.inspect(["出租车"]), part)[0], atol=1e-5
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["similarity", "absent.csv"], "Cannot read absent.csv"),
        (["similarity"], "Missing argument"),
        (["words", "FILE", "--model", "glyph-news"], "no word vectors"),
        (["classify", "FILE", "--model", "mixed-zh"], "no classes"),
        (["ngrams", "--model", "mixed-zh"], "no n-gram detectors"),
        (["words", "FILE", "--model", "nobody"], "neither a model's name nor a folder"),
        (["words", "FILE", "--column", "word=9"], "no column 9"),
        (["words", "FILE", "--encoding", "klingon"], "no encoding called klingon"),
        (["words", "FILE", "--device", "abacus"], "no device called abacus"),
        (["words", "FILE", "--out", "absent/out.csv"], "Cannot write"),
        (["reproduce", "table-99"], "no experiment table-99"),
        (["data", "nothing"], "no data set nothing"),
    ],
)
def test_bad_input_gives_one_line_and_status_2(write, arguments, cause):
    outcome = sentrep(
        *(write("花钱") if argument == "FILE" else argument for argument in arguments)
    )
    outcome.refuses(cause)
    assert outcome.err.count("\n") == 1


def test_help_does_not_import_torch():
    code = (
        "import sys; from sentrep_core import cli; from sentrep_research.cli import app; "
        "cli.run(app, ['train', '--help']); assert 'torch' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=ROOT)
    assert done.returncode == 0 and b"--resume" in done.stdout


def test_output_is_utf_8_in_any_locale(write, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    done = subprocess.run(
        [sys.executable, "-m", "sentrep_core", "words", write("花钱")],
        capture_output=True,
        cwd=ROOT,
    )
    assert done.returncode == 0 and done.stderr.startswith(b"Read ")
    assert "\n花钱,".encode() in done.stdout


def test_every_command_and_the_library_say_when_a_text_is_cut(write, glyph, tmp_path):
    file = write(f"text,label\n{'球' * 3001},sports\n")
    for command in (["evaluate"], ["ngrams"], ["encode", "--out", tmp_path / "x.npy"]):
        assert "3000" in sentrep(*command, file, "--model", "glyph-news").err.replace(",", "")
    with pytest.warns(UserWarning, match="1 of 1 texts are cut to 3,000 characters"):
        glyph.encode(["球" * 3001])


def test_without_gensim_what_needs_it_says_so_and_all_passes_over_it(write, monkeypatch):
    from sentrep_research.papers.registry import EXPERIMENTS

    monkeypatch.setitem(sys.modules, "gensim", None)
    vectors = write("2 2\n花 1 2\n钱 2 1\n", "a.vec")
    outcome = sentrep("train", "mixed", "--data", "sample-rated", "--set", f"vectors={vectors}")
    outcome.refuses("needs gensim")
    chosen = {name: EXPERIMENTS[name] for name in ("a-table2", "b-table5")}
    monkeypatch.setattr("sentrep_research.papers.registry.EXPERIMENTS", chosen)
    said = sentrep("reproduce", "all").err
    for name in chosen:
        sentrep("reproduce", name).refuses("needs gensim")
        assert f"Passed over {name}. This needs gensim" in said

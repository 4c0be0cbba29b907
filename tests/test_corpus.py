"""A user's corpus: learning its vectors, stopping and resuming, and using them as a model."""

import shutil

import numpy as np
import pytest

import sentrep_core as sr
from sentrep_core.config import PretrainConfig
from sentrep_core.runs import corpus
from sentrep_core.runs.model import open_model
from sentrep_core.runs.work import train_run
from sentrep_core.text.segment import normalise
from sentrep_core.words.relatives import family_table, word_neighbours
from tests.conftest import ROOT, needs_gensim, sentrep

SMALL = {"dimensions": 16, "subsample": 0, "threads": 1, "epochs": 3, "as_spaced": True}
TOPICS = [
    ["頭髮", "理髮", "毛髮", "髮型", "長髮", "黑髮", "白髮"],
    ["發展", "發生", "出發", "發現", "開發", "發動", "發明"],
    ["花朵", "花園", "鮮花", "花草", "花香", "花瓣", "花盆"],
    ["米飯", "米粥", "大米", "飯菜", "炒飯", "飯碗", "菜湯"],
]


def text(peanut):
    """Each line is on one topic. 花生 and 草花 go with the flowers, or with the food."""
    rng = np.random.default_rng(0)
    topics = [[*words, *["花生", "草花"] * (at == peanut)] for at, words in enumerate(TOPICS)]
    # A word that was read as its characters would bring them along, so the characters come apart.
    topics = [[*words, *"".join(TOPICS[at])] for at, words in enumerate(topics)]
    return "\n".join(" ".join(rng.choice(topics[line % 4], 10)) for line in range(1600))


@pytest.fixture
def learn(write):
    needs_gensim()

    def learned(name, peanut=2, **settings):
        file = write(text(peanut), f"{name}.txt")
        return sr.pretrain(file, name=name, **SMALL | {"split_rate": 0} | settings)

    return learned


def test_words_and_pages_take_a_corpus_with_its_own_counts_and_neighbours(learn):
    counts = learn("甲").set_index("word")["count"]
    assert counts["头发"] == text(2).split().count("頭髮")
    scored = sr.words(["頭髮", "火车"], model="甲")
    assert scored["corpus_count"][0] == counts["头发"] and np.isnan(scored["corpus_count"][1])
    assert scored["transparency"].equals(sr.words(["頭髮", "火车"])["transparency"])
    near, _ = word_neighbours(open_model("甲").measures.space, "米饭", 1)
    assert set(near["word"][:4]) <= set(map(normalise, TOPICS[3]))
    assert (
        sr.similarity([("米饭", "炒饭"), ("米饭", "花朵")], model="甲")["similarity"].diff()[1] < 0
    )
    sentrep("gates", "米饭", "--model", "甲").refuses("a corpus's word vectors")
    assert "as_spaced=true" in sentrep("runs", "show", "甲").out and "corpus" in sentrep("runs").out


def test_kept_traditional_text_tells_hair_from_sending(learn, new_run):
    assert {"髮", "發", "頭髮"} <= set(learn("繁", keep_script=True)["word"])
    learn("简")
    kept, merged = (sr.words(["頭髮", "头发", "出發"], model=name) for name in "繁简")
    assert kept["c2_cosine"][0] == kept["c2_cosine"][1] > 0.9 > merged["c2_cosine"][0]
    assert kept["c2_family"].tolist() == [7, 7, 7] and merged["c2_family"][0] == 14
    model = open_model("繁")
    assert set(
        family_table(model.measures.space, model.measures, "髮", "translation", 3)[0]["word"]
    ) == set(TOPICS[0])
    assert "頭髮" in model.measures.whole_vocabulary()["word"].tolist()
    assert np.isfinite(sr.load("繁").encode(["头发", "頭髮"])).all()


def test_a_users_segmentation_is_kept_only_on_request(write):
    needs_gensim()
    file = write("研究生 命 的 起源\n" * 20, "a.txt")
    assert "命的" not in set(sr.pretrain(file, **SMALL)["word"])
    file = write("我们 研究生命\n" * 20, "a.txt")
    assert "研究生命" in set(sr.pretrain(file, **SMALL)["word"])
    assert "研究生命" not in set(sr.pretrain(file, **SMALL | {"as_spaced": False})["word"])


def test_the_word_that_changed_its_company_differs_most(learn, write):
    learn("花", 2)
    learn("菜", 3)
    table = sr.compare_corpora("花", second="菜", measure="cosine")
    assert table["word"][0] == "草花" and table["difference"][0] > 2
    assert "饭" not in table["first_neighbours"][0] and "饭" in table["second_neighbours"][0]
    asked = sentrep(
        "compare-corpora",
        "菜",
        "--second",
        "花",
        "--measure",
        "cosine",
        "--only",
        write("草花\n火车"),
    ).table
    assert float(asked["difference"][0]) == pytest.approx(-table["difference"][0], abs=1e-5)
    assert asked["difference"][1] == "" and "under 20 times" in asked["note"][1]
    sentrep("compare-corpora", "花", "--least", 10**6).refuses("Only 0 words")


def test_a_stopped_corpus_resumes_to_the_same_vectors(monkeypatch):
    needs_gensim()
    monkeypatch.setattr(corpus, "_SHARD_BYTES", 30_000)
    upload, config = {"a.txt": text(2).encode()}, PretrainConfig(**SMALL)
    whole, broken = (corpus.create_corpus(upload, config, name) for name in "甲乙")
    train_run(whole)
    stopped = train_run(broken, lambda status: status.step >= 4 and broken.path("stop").touch())
    assert stopped.state == "stopped" and 4 <= stopped.step < stopped.steps
    assert sentrep("pretrain", "--resume", "乙").status == 0
    assert broken.status().files == whole.status().files and not broken.path("data").exists()


def test_the_first_releases_vectors_are_a_model_too(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/b97e336/stored.tar.xz", tmp_path)
    word = next(w for w in open_model(tmp_path / "vectors").measures.vocabulary.words if w[1:])
    assert sr.words([word], model=tmp_path / "vectors")["corpus_count"][0] > 0
    assert "listed as vectors" in sentrep("runs", "link", tmp_path / "vectors").err
    assert "Skip-gram" in sentrep("runs", "show", "vectors").out

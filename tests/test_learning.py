"""Every baseline, head and teacher learns a tiny task."""

import importlib.util
import itertools

import numpy as np
import pandas as pd
import pytest
import torch

from sentrep_core.data.datasets import all_texts, load_examples, sample_table
from sentrep_core.families import registered
from sentrep_core.families.presets import config_from, preset_config
from sentrep_core.metrics import unit
from sentrep_core.models import scoring
from sentrep_core.runs.create import create_run
from sentrep_core.runs.model import Model
from sentrep_core.runs.work import train_run
from sentrep_core.text.script import to_simplified
from sentrep_core.text.segment import cut
from sentrep_core.training.contrast import contrast
from sentrep_core.training.distillation import label_made_up_texts
from sentrep_research.papers import paper_a_cells, paper_b_cells, peers
from sentrep_research.papers.baselines import KINDS, build_assets
from sentrep_research.papers.trials import BaselineFamily, rate_search, seeded_cells
from sentrep_research.recipes import teacher
from tests.conftest import needs_gensim, sentrep, skip_outside_ci
from tests.test_training import loss_by_epoch

CUES = {"sports": ["比赛", "球员", "冠军"], "money": ["银行", "股票", "利率"]}
FILLERS = ["今天", "我们", "公园", "孩子", "手机", "上班", "机场", "饭馆"]
NOUNS = ["cat", "dog", "bird", "horse", "child", "woman"]


@pytest.fixture(scope="module")
def cued():
    """One word gives the class away, so a held-out text can be got right."""
    rng = np.random.default_rng(0)
    rows = [
        ("".join(rng.permutation([rng.choice(CUES[label]), *rng.choice(FILLERS, 3)])), label)
        for label in list(CUES) * 150
    ]
    table = pd.DataFrame(rows, columns=["text", "label"]).drop_duplicates()
    return {"train": table[80:], "valid": table[:40], "test": table[40:80]}


@pytest.fixture
def baselines():
    with registered(BaselineFamily()):
        yield


def run_of(config):
    run = create_run(config, load_examples(config), config.model)
    train_run(run, with_analyses=False)
    return run


@pytest.mark.parametrize("row", list(paper_b_cells.CLASSIFIERS)[3:])
def test_paper_bs_baselines_learn(baselines, cued, write, tiny_folder, row):
    file = write(pd.concat(cued.values()).to_csv(index=False))
    config = paper_b_cells._config(row, {"data": str(file), "length": 12, "epochs": 6})
    if row == "word2vec CNN":
        config = config.model_copy(update={"vectors": tiny_folder})
    assert run_of(config).status().scores["test"]["accuracy"] > 0.9


@pytest.mark.parametrize("name", paper_a_cells.NEURAL_BASELINES)
def test_paper_as_baselines_learn(baselines, tiny_folder, name):
    small = {"data": "sample-paraphrases", "vectors": tiny_folder, "epochs": 8}
    fast = {"model": "baseline", "table_learning_rate": 0.05, "learning_rate": 1e-3}
    first, *_, last = loss_by_epoch(
        run_of(config_from(paper_a_cells.NEURAL_BASELINES[name] | small | fast))
    )
    assert last < 0.8 * first


@pytest.mark.parametrize("kind", ["cnn", "one-hot-cnn", "deep-cnn", "charagram"])
def test_padding_changes_no_baselines_vector(baselines, kind):
    config, texts = config_from({"model": "baseline", "kind": kind}), ["谢谢", "今天下雨了我们不去"]
    encoder = KINDS[kind](config, build_assets(config, texts))
    alone = torch.cat([encoder.encode([text]) for text in texts])
    torch.testing.assert_close(encoder.encode(texts), alone)


@pytest.mark.parametrize("name", paper_b_cells.LIBRARIES)
def test_the_library_classifiers_learn(cued, name):
    if name == "fastText" and not importlib.util.find_spec("fasttext"):
        skip_outside_ci("needs fasttext")
    assert paper_b_cells.LIBRARIES[name](cued, 0)["accuracy"] > 0.9


def test_the_untrained_average_of_the_corpus_itself_is_zero(tiny_vectors):
    counts = np.array(tiny_vectors.vocabulary.counts)
    assert counts @ peers.less_the_mean_text(tiny_vectors) / counts.sum() == pytest.approx(
        np.zeros(24), abs=1e-5
    )


def test_a_probe_learns_and_the_test_split_picks_nothing(cued, tiny_vectors):
    encode = peers.averaging(tiny_vectors.vocabulary.rows, tiny_vectors.centred(), cut)
    right = peers.probe(encode, cued, 0)
    flipped = cued["test"].replace({"sports": "money", "money": "sports"})
    assert right > 0.9
    assert peers.probe(encode, cued | {"test": flipped}, 0) == pytest.approx(1 - right)


@pytest.mark.parametrize(("learn", "rate"), [(peers.pv_dm, 0.01), (peers.fast_sent, 0.06)])
def test_the_unsupervised_baselines_learn_which_words_go_together(tiny_vectors, learn, rate):
    needs_gensim()
    words = [word for word in tiny_vectors.vocabulary.words if len(word) == 2][:400]
    rng, subjects = np.random.default_rng(0), [words[:200], words[200:]]
    paragraphs = [rng.choice(subject, (4, 12)).tolist() for subject in subjects * 800]
    texts = [" ".join(words[at : at + 100]) for at in (0, 100, 200)]
    one, alike, other = unit(learn(paragraphs, tiny_vectors, 0, rate)(texts))
    assert one @ alike > one @ other + 0.2


def english_pairs(rated):
    rows = [
        (f"a {a} is {verb}", f"the {b} is {verb} now", 3 * (a == b) + 1 if rated else str(a == b))
        for verb in ("running", "eating", "asleep", "playing", "singing", "outside")
        for at, a in enumerate(NOUNS)
        for b in (a, NOUNS[(at + len(verb)) % 5 + 1 if (at + len(verb)) % 5 + 1 != at else 0])
    ]
    return pd.DataFrame(rows, columns=["sentence1", "sentence2", "rating" if rated else "label"])


@pytest.mark.parametrize(
    ("preset", "rated"),
    list(itertools.product(["glyph-pairs-english", "glyph-pairs", "mixed"], [False, True])),
)
def test_the_pair_model_learns_classes_and_ratings(new_run, write, preset, rated):
    data = "sample-rated" if rated else "sample-labelled-pairs"
    if "english" in preset:
        data = str(write(english_pairs(rated).to_csv(index=False)))
    fast = {"table_learning_rate": 0.05} if preset == "mixed" else {"learning_rate": 3e-3}
    run = new_run(preset, data=data, pair_head=True, hidden=(64,), dropout=0, epochs=15, **fast)
    train_run(run)
    first, *_, last = loss_by_epoch(run)
    assert last < 0.5 * first
    rows = load_examples(run.config.model_copy(update={"data": data})).splits["train"]
    table = sentrep(
        "similarity", write(rows.to_csv(index=False), "a.csv"), "--model", run.name
    ).table
    if rated:
        assert table["predicted"].astype(float).between(*rows["rating"].agg(["min", "max"])).all()
    else:
        assert set(table["predicted"]) <= set(rows["label"])
    sentrep("classify", write("text\n好"), "--model", run.name).refuses("trained on pairs")


@pytest.mark.parametrize("rated", [False, True])
def test_a_bag_of_words_learns_from_a_users_vector_file(write, rated):
    rows = english_pairs(rated).sample(frac=1, random_state=0)
    lines = (f"{w} {' '.join(map(str, row))}\n" for w, row in zip(NOUNS, np.eye(6), strict=True))
    splits = {"train": rows[24:], "valid": rows[:12], "test": rows[12:24]}
    found = paper_b_cells.bag_of_words(splits, write("".join(lines), "glove.txt"), 0, False)
    assert found["pearson" if rated else "accuracy"] > 0.9


def test_a_search_reads_no_test_split_and_its_rate_is_the_one_used(tiny_folder):
    config = preset_config("mixed", {"data": "sample-rated", "vectors": tiny_folder, "epochs": 1})
    search = rate_search({}, config, 40)
    assert not search.basis.score_test
    searched = search.compute()
    tried = searched["validation_by_rate"]
    rate = next(seeded_cells({}, config, 1, search)).compute(searched)["learning_rate"]
    assert tried[f"{rate:.3g}"] == max(tried.values())


def test_a_mixed_model_takes_on_its_teachers_cosines(new_run, write, tmp_path):
    topics = sample_table("topics").frame
    answers = pd.get_dummies(topics["label"]).set_axis(topics["text"]).astype(float)
    answers += np.random.default_rng(0).normal(0, 0.1, answers.shape)
    corpus = write("。".join(topics["text"]), "corpus.txt")
    lessons = teacher.teach([str(corpus)], 200, "one-hot", lambda t: answers.loc[t].to_numpy())
    wanted, agreement = (answers @ answers.T).to_numpy().ravel(), []
    for more in (
        {},
        {"teacher": str(write(lessons, "lessons")), "overlap_share": 0, "teacher_texts": 20},
    ):
        run = new_run(table_learning_rate=0.1, learning_rate=0.01, epochs=3, **more)
        train_run(run)
        vectors = unit(Model(run).encode(topics["text"]))
        agreement.append(np.corrcoef((vectors @ vectors.T).ravel(), wanted)[0, 1])
    assert agreement[1] > agreement[0] + 0.15
    assert not Model(run).network.encoder.word_changes.delta[0].any(), "unmet words stay put"
    assert "teacher: one-hot" in run.read("README.md").decode()
    sentrep("train", "mixed", "--data", "sample-rated", "--set", f"teacher={corpus}").refuses(
        "sentrep teach"
    )


def test_a_second_sets_ratings_are_learned_too(new_run):
    rated, found = (
        load_examples(preset_config("mixed", {"data": "sample-rated"})).splits["train"],
        [],
    )
    for more in ({}, {"also_train": "sample-rated", "also_train_weight": 3}):
        run = new_run(table_learning_rate=0.05, epochs=1, batch_size=2, **more)
        train_run(run)
        found.append(scoring.evaluate(Model(run).network, rated)["spearman"])
    assert found[1] > found[0]


def test_contrasts_are_learned_too(new_run):
    rated = load_examples(preset_config("mixed", {"data": "sample-rated"})).splits["train"]
    found = []
    for more in ({}, {"contrasts": "sample-rated"}):
        run = new_run(table_learning_rate=0.05, epochs=1, batch_size=2, **more)
        train_run(run)
        found.append(scoring.evaluate(Model(run).network, rated)["spearman"])
    assert found[1] > found[0]


def test_a_close_partner_competes_with_all_but_its_equals_and_the_very_near():
    firsts = torch.tensor([[1.0, 0]])
    cosines = torch.tensor([0.6, 0.7, 0.9, 0.5])  # Two close ones, an opposite, and a look-alike.
    partners = torch.stack([cosines, (1 - cosines**2).sqrt()], dim=1)
    is_close = torch.tensor([True, True, False, False])
    loss = contrast(firsts, partners, torch.zeros(4, dtype=torch.long), is_close)
    assert float(loss) == pytest.approx(np.log1p(np.exp([-1.2, -2.4])).mean(), abs=1e-5)


def test_made_up_texts_come_from_training_rows_and_carry_the_teachers_labels(cued, tiny_vectors):
    config = preset_config("glyph", {"other_script": 0.5})
    texts, answers, _ = label_made_up_texts(config, cued["train"], tiny_vectors)
    plain = list(map(to_simplified, texts))
    assert set("".join(plain)) <= set("".join(all_texts(cued["train"])))
    assert 0.3 < np.mean(np.array(texts) != plain) <= 0.5
    cues = np.array(
        [[any(cue in text for cue in CUES[label]) for label in sorted(CUES)] for text in plain]
    )
    clear = cues.sum(axis=1) == 1
    assert (answers[clear].argmax(axis=1) == cues[clear].argmax(axis=1)).mean() > 0.95

"""The guided gate: its equations, its guide, and what the shipped model makes of plain Chinese."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from threadpoolctl import threadpool_limits

import sentrep_core as sr
from sentrep_core.data.vectors import packed, quantise, unpacked
from sentrep_core.explain.gates import effect_of_setting_gate
from sentrep_core.metrics import cosines, spearman
from sentrep_core.runs.folder import Run
from sentrep_core.runs.guide import guide_groups
from sentrep_core.runs.model import _cached_model, open_model
from sentrep_core.runs.work import train_run
from sentrep_core.words.guide import as_guide, is_kept_out
from sentrep_core.words.lexicon import shipped
from sentrep_research import everyday
from sentrep_research.papers import gate, similarity
from sentrep_research.papers.cells import Options
from sentrep_research.recipes.glossed_vectors import glossed
from tests.conftest import ROOT, sentrep
from tests.test_mixed import scrambled

SMALL = {"fit_width": 16, "guide_epochs": 1, "epochs": 2, "device": "cpu", "threads": 1}


@pytest.fixture(scope="module")
def guided():
    return open_model("mixed-zh-guided", "cpu")


@pytest.fixture
def ratings(tiny_vectors):
    """Made up: the first constituent's rating and the second's are opposite."""
    words = [w for w in tiny_vectors.vocabulary.words if len(w) == 2 and w in shipped().index][:60]
    first = np.random.default_rng(0).integers(1, 8, len(words))
    return pd.DataFrame({"word": words, "c1_rating": first, "c2_rating": 8 - first})


@pytest.mark.parametrize("word", ["出租车", "谢谢", "雨", "雨车"])
def test_the_guided_gate_equals_its_literal_equations(tiny_vectors, word):
    encoder = scrambled(tiny_vectors, fit_width=8, shorten=0.6)
    fit, rows = encoder.fit, encoder.vocabulary.rows

    def vector(changes, unit):
        return encoder.initial[rows[unit]] + changes.delta[changes.slots[rows[unit]]]

    known = word in rows
    x = vector(encoder.word_changes, word) if known else torch.zeros(encoder.width)
    parts = (fit.word, fit.character, fit.product, fit.position)
    first_layer, composed = torch.cat([part.weight for part in parts], dim=1), 0
    for at, character in enumerate(word):
        c = vector(encoder.character_changes, character)
        product = x * c * encoder.width**0.5 / 3
        position = known * torch.tensor([at == 0, at == len(word) - 1, 1 / len(word)])
        hidden = (first_layer @ torch.cat([x, c, product, position]) + fit.word.bias).relu()
        inside = encoder.gate_word(x) + encoder.gate_character(c) + fit.agreement * product
        composed += fit.output(hidden).sigmoid() * (1 + inside.tanh()) * c * (0.4 if known else 1)
    expected = torch.maximum(x, composed) if known else composed
    torch.testing.assert_close(encoder.inspect(["我们", word, "机场"]).final[1], expected)


def test_a_gate_set_by_hand_changes_that_character_alone(tiny_vectors):
    encoder = scrambled(tiny_vectors, fit_width=8, composition="average")
    parts, sentences = encoder.inspect(["出租车"]), [["我们"], ["出租车"]]
    gated = parts.gates * parts.characters
    for opening in (0.0, 1.0):
        other, word = encoder.embed_with_gate(sentences, "出租车", 2, opening)
        composed = gated[0] + opening * parts.characters[1] + gated[2]
        np.testing.assert_allclose(word, torch.maximum(parts.atomic[0], composed), atol=1e-5)
        np.testing.assert_allclose(other, encoder.embed(sentences)[0], atol=1e-5)


@given(arrays(np.float32, (3, 6), elements=st.floats(-4, 4, width=32)))
def test_four_bits_take_half_the_room_and_come_back_whole(rows):
    codes, scales = quantise(rows, 4)
    assert packed(codes).nbytes * 2 == codes.nbytes
    np.testing.assert_array_equal(unpacked(packed(codes)), codes)
    assert (np.abs(codes * scales - rows) <= scales / 2 + 1e-6).all()


def test_a_guide_is_put_on_one_scale_with_a_tenth_kept_out():
    forms = [chr(0x4E00 + n) + "子" for n in range(2000)]
    rated = pd.DataFrame({"form": forms, "boundary": 1, "whole": [1.0, 3, 5, 7] * 500})
    guide = as_guide(rated.assign(c1=np.nan, c2=np.nan), set("".join(forms)), "mine")
    assert guide["c2"][:4].tolist() == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert guide["is_kept_out"].mean() == pytest.approx(0.1, abs=0.02)


def test_a_users_ratings_guide_a_run_and_the_kept_out_ones_reach_nothing(ratings, tiny_folder):
    def trained(name, table):
        sr.train(
            "mixed-guided",
            "sample-paraphrases",
            guide=table,
            name=name,
            vectors=tiny_folder,
            **SMALL,
        )
        return sr.words(ratings["word"], model=name)

    out = ratings["word"].map(is_kept_out)
    swapped = ratings.copy()
    swapped.loc[out, ["c1_rating", "c2_rating"]] = ratings.loc[
        out, ["c2_rating", "c1_rating"]
    ].to_numpy()
    one, other = trained("一", ratings), trained("二", swapped)
    assert out.any() and one["c1_gate"].equals(other["c1_gate"])
    assert spearman(one["c1_gate"][~out], ratings["c1_rating"][~out]) > 0.8
    card = sentrep("runs", "show", "一").out
    assert f"| kept out | {out.sum()} |" in card and "no independent evidence" in card
    words = [*ratings["word"][out][:1], *ratings["word"][~out][:1], "出租车"]
    assert sr.gates(words, model="一").drop_duplicates("word")["guide"].tolist() == [
        "kept out",
        "guided",
        "no rating",
    ]


def test_the_command_takes_a_guide_and_refuses_a_bad_one(ratings, write, tiny_folder):
    settings = [f"--set={key}={value}" for key, value in (SMALL | {"vectors": tiny_folder}).items()]

    def train(table, preset="mixed-guided"):
        file = write(table.to_csv(index=False))
        return sentrep("train", preset, "--data", "sample-rated", "--guide", file, *settings)

    whole = ratings[["word"]].assign(透明度=ratings["c1_rating"])
    assert "The guide is 透明度 of input.csv" in train(whole).err
    train(whole.head(5)).refuses("needs 20 words")
    train(whole.assign(透明度=3)).refuses("ratings that differ")
    train(whole.rename(columns={"透明度": "RT"})).refuses("reaction times")
    sentrep("train", "mixed", "--guide", "lexicon").refuses("mixed-guided")


def test_a_guided_run_resumes_to_the_same_weights(new_run):
    whole, broken = (new_run("mixed-guided", name, **SMALL) for name in "甲乙")
    train_run(whole)
    train_run(broken, lambda status: status.step and broken.path("stop").touch())
    assert broken.status().state == "stopped"
    assert train_run(broken).files == whole.status().files


def test_glosses_bring_words_with_one_meaning_together():
    def embed(phrases):
        """A stand-in for the teacher: each phrase gets a random vector."""
        return np.random.default_rng(0).normal(size=(len(phrases), 32))

    vectors = glossed("mixed-zh", embed, 64)
    rows, table = vectors.vocabulary.rows, vectors.centred()
    assert cosines(table[rows["土豆"]], table[rows["马铃薯"]]) > 0.6
    assert len(rows) > 85_000 and np.abs(vectors.codes).max() == 7 and table.any(axis=1).all()


def test_the_shipped_gate_closes_on_the_character_that_lends_nothing(guided):
    table = sr.words(["窗户", "国家", "忘记", "兄弟", "马虎", "沙发", "雨衣", "书店"]).set_index(
        "word"
    )
    assert (table["c2_gate"] < table["c1_gate"])[["窗户", "国家", "忘记"]].all()
    ratios = table["contribution_ratio"]
    assert ratios[["马虎", "沙发"]].max() < ratios[["雨衣", "书店"]].min()
    assert (
        "model-labelled ratings, so it is no independent" in guided.run.read("README.md").decode()
    )
    groups = pd.Series(guide_groups(guided.run, shipped().query("basis == 'rated'").index.tolist()))
    assert (groups == "kept out").mean() == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize(
    ("text", "same", "lookalike"),
    [
        ("他很马虎", "他很粗心", "他像老虎"),
        ("我买了土豆", "我买了马铃薯", "我买了土地"),
        ("她很开心", "她很高兴", "她很小心"),
    ],
)
def test_the_shipped_model_goes_by_meaning(text, same, lookalike):
    scores = sr.similarity([(text, same), (text, lookalike)])
    assert (scores[["similarity", "predicted_rating"]].diff().iloc[1] < 0).all()


def test_opening_the_tigers_gate_brings_the_tiger_back(guided):
    (learned, opened), (before, after) = effect_of_setting_gate(
        guided, "他很马虎", "他像老虎", "马虎", 2, 3.0
    )
    assert opened > learned and learned == pytest.approx(
        sr.similarity([("他很马虎", "他像老虎")])["similarity"][0], abs=1e-5
    )
    assert "老虎" in after["word"].tolist() and "老虎" not in before["word"].tolist()


def test_only_the_gates_measures_differ_between_the_two_shipped_models(guided):
    words = ["花生", "出租|车", "出|租车", "猫碗", "NBA", *shipped().index[::3000]]
    _cached_model.cache_clear()
    for threads, name in enumerate(("mixed-zh-guided", "mixed-zh"), start=1):
        with threadpool_limits(threads):  # Which changes the last digits of a fit.
            sr.words(["出|租车"], model=name)
    ours, papers = (sr.words(words, model=name) for name in ("mixed-zh-guided", "mixed-zh"))
    differing = {name for name in ours if not ours[name].equals(papers[name])}
    assert differing - {"note"} == {
        "contribution_ratio",
        "atomic_contribution",
        "compositional_contribution",
        "c1_gate",
        "c2_gate",
    }
    forms, places = ours["form"].tolist(), ours["c1"].str.len().tolist()
    computed = guided.measures.computed(forms, places)
    for name in differing - {"note"}:
        np.testing.assert_allclose(ours[name], computed[name], atol=2e-4)


def test_encode_keeps_its_model_and_all_else_takes_the_guided_one(write, tmp_path):
    assert sentrep("encode", write("text\n花生"), "--out", tmp_path / "v.npy").status == 0
    np.testing.assert_allclose(
        np.load(tmp_path / "v.npy"), sr.load("mixed-zh").encode(["花生"]), atol=1e-6
    )
    assert sr.evaluate("sample-rated")["model"][0] == "mixed-zh-guided"


def test_the_shipped_models_fit_their_room_and_name_no_folder():
    files = [path for path in (ROOT / "checkpoints").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < 92e6
    for path in (ROOT / "checkpoints").glob("*/config.json"):
        assert not any("/" in str(value) for value in Run(path.parent).record.settings.values())


def test_the_shipped_model_meets_its_floors_on_everyday_pairs():
    pairs = everyday.held_out("test")
    ratings = sr.similarity(pairs[["sentence1", "sentence2"]])["predicted_rating"].to_numpy()
    found = similarity.everyday_figures(pairs, ratings, True)
    assert found["spearman"] >= 0.8 and found["paraphrase_above_opposite"] >= 0.72
    assert found["off_by_two"] <= 0.12
    stored = similarity.EVERYDAY.stored().set_index(["model", "score"])
    assert found["spearman"] > stored["spearman"][similarity.MINILM, "cosine"]
    # A change to the rules or the features shows here, until the result is computed again.
    own = stored.loc["mixed-zh-guided", "predicted_rating"]
    assert found == pytest.approx(own.to_dict(), abs=2e-4)


def test_the_shipped_model_meets_its_floors_on_the_public_sets(real_data):
    def computed(experiment, **key):
        (cell,) = [cell for cell in experiment.cells(Options(1, 1)) if cell.key == key]
        return cell.compute()

    ours = {"model": "mixed-zh-guided"}
    words = computed(similarity.WORDS, **ours)
    assert words["synonym_is_closer"] >= 0.66 and words["wordsim_297"] >= 0.68
    assert words["rating_on_wordsim_297"] >= words["wordsim_297"] - 0.005
    for data, measure, floor in (
        ("wang-similarity", "pearson", 0.862),
        ("stsb-zh", "spearman", 0.73),
        ("oppo", "spearman", 0.42),
    ):
        found = computed(similarity.SIMILARITY, data=data, score="predicted_rating", **ours)
        assert found[measure] >= floor, data
    for data in ("wang-similarity", "stsb-zh"):
        for pairs in ("added", "removed"):
            assert computed(similarity.NEGATION, data=data, pairs=pairs)["negation_named"] >= 0.9
        alarms = computed(similarity.NEGATION, data=data, pairs="rated 4 or more")
        assert alarms["negation_named"] < 0.1
    people = computed(gate.GATE, words="all", **ours)
    assert people["opaque_side_found"] >= 0.84 and people["ratio_spearman"] >= 0.48

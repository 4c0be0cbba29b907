"""predicted_rating: its features against literal ones, and parts that add up."""

from math import sqrt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrep_core as sr
from sentrep_core.data.datasets import sample_table
from sentrep_core.explain.alignment import explain_pair, rating_effects
from sentrep_core.explain.rating import KindRegressor, RatingRegressor, features_of
from sentrep_core.explain.rating_features import VERSION
from sentrep_core.explain.rating_fit import fit_rating
from sentrep_core.metrics import cosines, spearman
from sentrep_core.models.network import Network
from sentrep_core.runs.model import open_model
from sentrep_core.runs.work import train_run
from sentrep_core.text.bulk import cut_all
from sentrep_core.text.segment import cut
from sentrep_research import everyday
from tests.conftest import sentrep
from tests.test_mixed import scrambled

TEXT = st.text("我们們出租车機场谢雨不， A1😀\n\x1e", max_size=9)
PAIRS = [
    ("我们搭乘出租车到虹桥机场", "我们打车去了上海的飞机场"),
    ("今天开门", "今天不开门"),
    ("他在看书", "他在看书"),
    ("他在看书", "股市今天大跌"),
]


@given(st.lists(TEXT, max_size=4), st.booleans())
def test_texts_cut_together_are_cut_as_each_alone(texts, as_spaced):
    assert cut_all(texts, as_spaced) == [cut(text, as_spaced) for text in texts]


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
def test_the_features_of_version_1_equal_literal_ones(tiny_vectors, pairs):
    encoder = scrambled(tiny_vectors, fit_width=4)
    rarity, network = encoder.vocabulary.rarity, Network(encoder, "rated")
    table = features_of(network, *map(list, zip(*pairs, strict=True)), version=1).table
    for pair, (_, row) in zip(pairs, table.iterrows(), strict=True):
        if not all(sides := [encoder.read(text) for text in pair]):
            assert np.isnan(row["cosine"])
            continue
        one, other = ({c: rarity[ord(c)] ** 2 for c in "".join(cut(text))} for text in pair)
        both, sizes = (
            sum(one[c] for c in one if c in other),
            sum(one.values()) * sum(other.values()),
        )
        share = np.clip((sum(len("".join(cut(text))) for text in pair) / 2 - 5) / 5, 0, 1)
        assert row["characters"] == pytest.approx(share * both / sqrt(sizes) if sizes else 0)
        vectors = [encoder.embed([[word] for word in side]).numpy() for side in sides]
        matches = [
            np.average(
                [max(0, *(cosines(v, w) for w in theirs)) for v in own],
                weights=np.linalg.norm(own, axis=1) ** 2,
            )
            for own, theirs in (vectors, vectors[::-1])
        ]
        assert row["words"] == pytest.approx(np.mean(matches), abs=1e-5)


def test_a_rating_and_a_cosine_add_up_exactly_from_their_parts():
    model, scores = open_model("mixed-zh-guided", "cpu"), sr.similarity(PAIRS)
    parts = model.rating_regressor().parts(features_of(model.network, *zip(*PAIRS, strict=True)))
    np.testing.assert_allclose(parts.sum(axis=1), scores["predicted_rating"], atol=1e-6)
    for pair, cosine in zip(PAIRS, scores["similarity"], strict=True):
        sums = explain_pair(model.encoder, *pair).words.groupby("sentence")["part"].sum()
        np.testing.assert_allclose(sums, cosine, atol=1e-5)


def test_ratings_read_as_a_person_would_give_them():
    paraphrase, denial, same, unrelated = sr.similarity(PAIRS)["predicted_rating"]
    assert unrelated < 1 < 2 < paraphrase < 5 == same and denial <= 2.5
    assert sr.similarity([("他喜欢这本书", "他一点也不喜欢这本书")])["predicted_rating"][0] <= 2.5
    unread = sr.similarity([("", "他"), ("😀", "😀")])
    assert unread["predicted_rating"].isna().all() and unread["note"].all()


def test_a_pair_has_one_rating_alone_in_a_crowd_and_either_way_round():
    alone = pd.concat([sr.similarity([pair[::-1]]) for pair in PAIRS])["predicted_rating"]
    crowd = sr.similarity(PAIRS * 1300)["predicted_rating"]
    np.testing.assert_allclose(crowd, np.tile(alone, 1300), atol=1e-4)


def test_a_run_with_no_rated_pairs_has_no_rating_until_it_is_calibrated(new_run, write):
    train_run(new_run(name="甲"))
    assert sr.similarity(PAIRS, model="甲")["predicted_rating"].isna().all()
    sentrep("runs", "calibrate", "甲", "sample-paraphrases").refuses("no rated pairs")
    assert "Fitted to 120 pairs" in sentrep("runs", "calibrate", "甲", "sample-rated").err
    rated = sample_table("rated").frame
    predicted = sr.similarity(rated, model="甲")["predicted_rating"]
    assert (
        predicted.between(0, 5).all() and spearman(predicted, rated["rating"].astype(float)) > 0.5
    )


def test_a_users_column_of_the_same_name_is_kept_beside_ours():
    table = sr.similarity(pd.DataFrame({"s1": ["雨"], "s2": ["雪"], "predicted_rating": ["mine"]}))
    assert table["input_predicted_rating"][0] == "mine" and 0 <= table["predicted_rating"][0] <= 5


def test_the_unshared_words_features_equal_literal_ones():
    model = open_model("mixed-zh-guided", "cpu")
    row = features_of(model.network, ["我 喜欢 猫 。"], ["我 爱 小 狗"], True).table.iloc[0]
    me, like, cat, love, small, dog = model.mixed.word_vectors(
        ["我", "喜欢", "猫", "爱", "小", "狗"]
    )
    lengths = [sum(map(np.linalg.norm, own)) for own in ([like, cat], [love, small, dog])]
    shares = [length / (length + np.linalg.norm(me)) for length in lengths]
    assert [row["unshared: less"], row["unshared: more"]] == pytest.approx(sorted(shares), abs=1e-5)
    assert row["unshared: cosine"] == pytest.approx(
        cosines(like + cat, love + small + dog), abs=1e-5
    )


def test_a_part_is_its_features_mean_gain_over_every_order():
    # 1 + 2a + relu(a + b - 1): a and b share the hidden unit's 1 evenly.
    regressor = KindRegressor(
        "sentences",
        ["a", "b", "b: more"],
        usual=np.zeros(3),
        start=1.0,
        weights=np.array([2.0, 0, 0.25]),
        hidden_weights=np.array([1.0, 1, 0]),
        hidden_biases=np.array([-1.0]),
        output_weights=np.array([1.0]),
    )
    parts = regressor.parts(pd.Series({"a": 1.0, "b": 1.0, "b: more": 1.0}))
    assert parts.to_dict() == pytest.approx({"start": 1, "a": 2.5, "b": 0.75})


@pytest.mark.parametrize(
    ("first", "second", "least", "most"),
    [
        ("中国队赢了比赛", "中国队输了比赛", 0, 2),
        ("我昨天去了北京", "我昨天并没有去过北京", 0, 2),
        ("我比他高", "我比他矮", 0, 2),
        ("买", "卖", 0, 2),
        ("这家饭馆的菜很便宜", "这家银行的门很气派", 0, 1.5),
        ("这个东西很便宜", "这件商品价格不高", 2.5, 5),
        ("我们搭乘出租车到虹桥机场", "我们打车去了上海的飞机场", 3, 5),
        ("吹牛", "说大话", 3, 5),
        ("我搭計程車回家", "我坐出租车回家", 3.5, 5),
        ("别担心", "不要担心", 3.5, 5),
        ("请勿吸烟", "请不要吸烟", 3.5, 5),
        ("我比他高", "他比我矮", 4, 5),
    ],
)
def test_everyday_pairs_are_rated_as_a_reader_would(first, second, least, most):
    pairs = [(first, second), (f"{first}。", f"{second}。")]
    assert sr.similarity(pairs)["predicted_rating"].between(least, most).all()


def test_single_words_are_rated_in_the_order_of_their_cosines():
    scores = sr.similarity(everyday.word_pairs("words")[["sentence1", "sentence2"]])
    scores = scores[scores["differences"] == ""]
    assert spearman(scores["similarity"], scores["predicted_rating"]) > 0.99


def test_each_kind_of_text_states_its_own_error():
    model = open_model("mixed-zh-guided", "cpu")
    regressor = model.rating_regressor()
    first = ["土豆", "这碗汤太咸了", "外交部发言人周二表示，两国将就边界问题继续举行谈判"]
    second = ["马铃薯", "这汤盐放多了", "两国将继续就边界问题进行磋商，外交部发言人星期二说"]
    kinds = regressor.kinds_of(features_of(model.network, first, second))
    assert [kind.kind for kind in kinds] == ["words", "everyday", "written"]
    assert len({kind.error for kind in kinds}) == 3 and all(0 < kind.error < 1.2 for kind in kinds)


def test_the_words_that_cost_a_rating_are_the_opposites():
    model = open_model("mixed-zh-guided", "cpu")
    words = explain_pair(model.encoder, "中国队赢了比赛", "中国队输了比赛").words
    effects = rating_effects(model.network, model.rating_regressor(), words)
    assert set(words["word"][effects < -1]) == {"赢", "输"}
    assert set(words["word"][effects.notna()]) == {"赢", "输"}


def test_a_word_does_not_cost_a_rating_just_by_making_the_pair_longer():
    model = open_model("mixed-zh-guided", "cpu")
    words = explain_pair(
        model.encoder, "我们搭乘出租车到虹桥机场", "我们打车去了上海的飞机场"
    ).words
    effects = rating_effects(model.network, model.rating_regressor(), words)
    assert effects.min() > -0.3 and words["word"][effects.idxmax()] == "打车"


def test_a_rating_of_version_1_stays_what_it_was():
    pairs = [
        ("别担心", "不要担心"),
        ("中国队赢了比赛", "中国队输了比赛"),
        ("我有三个苹果", "我有5个苹果"),
        ("猫追狗", "狗追猫"),
    ]
    ratings = sr.similarity(pairs, model="mixed-zh")["predicted_rating"]
    assert ratings.tolist() == pytest.approx([2.5, 3.9336, 3.1343, 2.5], abs=2e-4)


def test_a_stored_rating_names_its_features_and_refuses_unknown_ones():
    table = open_model("mixed-zh-guided", "cpu").rating_regressor().table()
    assert set(table["version"]) == {VERSION}
    with pytest.raises(ValueError, match=f"version {VERSION + 1}"):
        RatingRegressor.stored(table.assign(version=VERSION + 1))


def test_a_rating_is_fitted_to_few_pairs_and_to_yes_or_no():
    network = open_model("mixed-zh-guided", "cpu").network
    pairs = everyday.held_out("valid")[:60]
    assert fit_rating(network, {"few": pairs[:9]}) is None
    regressor = fit_rating(network, {"answers": pairs.assign(rating=(pairs["rating"] >= 4) * 1)})
    sentences, words = regressor.kinds
    assert sentences.pairs == 60 and 0 < sentences.error < 2
    assert np.isnan(words.error) and words.weights[0] > 0  # It met no words.

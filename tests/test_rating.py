"""predicted_rating: its features against literal ones, and parts that add up."""

from math import sqrt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrep_core as sr
from sentrep_core.data.datasets import sample_table
from sentrep_core.explain import rating
from sentrep_core.explain.alignment import explain_pair
from sentrep_core.explain.rating import rating_features
from sentrep_core.metrics import cosines, spearman
from sentrep_core.models.network import Network
from sentrep_core.runs.model import open_model
from sentrep_core.runs.work import train_run
from sentrep_core.text.bulk import cut_all
from sentrep_core.text.segment import cut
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
def test_the_features_equal_literal_ones(tiny_vectors, pairs):
    encoder = scrambled(tiny_vectors, fit_width=4)
    rarity, network = encoder.vocabulary.rarity, Network(encoder, "rated")
    table = rating.rating_features(network, *map(list, zip(*pairs, strict=True)))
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
    parts = model.rating_regressor().parts(
        rating_features(model.network, *zip(*PAIRS, strict=True))
    )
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


def test_a_users_column_keeps_its_name():
    table = sr.similarity(pd.DataFrame({"s1": ["雨"], "s2": ["雪"], "predicted_rating": ["mine"]}))
    assert table["predicted_rating"][0] == "mine" and "sentrep_predicted_rating" in table

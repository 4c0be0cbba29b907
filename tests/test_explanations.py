from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch

import sentrep_core
from sentrep_core import InputError
from sentrep_core.data.datasets import sample_table
from sentrep_core.explain import alignment, highlights, maps, ngrams, scripts
from sentrep_core.metrics import cosines
from sentrep_core.models import scoring
from sentrep_core.text import segment

HEADLINES = sample_table("topics").frame


def test_a_words_effect_is_the_change_without_it(mixed):
    found = alignment.explain_pair(
        mixed.network.encoder, "我們 喜欢 猫 😀", "谢谢 谢谢 猫狗猫", as_spaced=True
    )
    words = found.words.set_index("word")
    assert words["status"][["我們", "😀", "猫狗猫"]].tolist() == [
        segment.KNOWN,
        segment.SKIPPED,
        segment.COMPOSED,
    ]
    without = mixed.network.encoder.embed([["我们", "喜欢"], ["谢谢", "谢谢", "猫狗猫"]]).numpy()
    assert words["effect"]["猫"] == pytest.approx(found.similarity - cosines(*without), abs=1e-6)
    assert found.alignment.shape == (3, 3) and found.alignment.argmax() == 8
    with pytest.raises(InputError, match="second sentence is empty"):
        alignment.explain_pair(mixed.network.encoder, "好", " ")


def test_a_score_is_placed_among_rated_pairs():
    answers = pd.DataFrame({"similarity": np.arange(100) / 100, "rating": np.arange(100) // 20})
    below, band = alignment.place_among_rated(scoring.rating_reference(answers), 0.7)
    assert below == pytest.approx(0.7, abs=0.02) and band["rating"] == 3


def test_class_scores_are_as_worked_by_hand():
    answers = pd.DataFrame({"label": list("aaabbc"), "predicted": ["a", "a", "b", "b", "", "a"]})
    expected = (2 / 3 + 1 / 2 + 0) / 3
    assert scoring.score_answers(answers) == pytest.approx({"accuracy": 0.5, "macro_f1": expected})


def test_contributions_add_up_to_the_topics_score(glyph):
    network = glyph.network
    found = highlights.explain_text(network, "考研复试分数线下周公布", "sports")
    scores = network.head(network.encoder.embed([found.units]))[0] - network.head[-1].bias
    expected = (scores[network.labels.index("sports")] - scores.mean()).item()
    assert found.windows["contribution"].sum() == pytest.approx(expected, abs=1e-3)
    assert found.by_unit().sum() == pytest.approx(expected, abs=1e-3)


def test_the_deciding_ngrams_matter_more_than_random_ones(glyph):
    found = highlights.faithfulness(glyph.network, HEADLINES["text"].tolist())
    assert (
        found["whole"] - found["top_blanked"] > 1.5 * (found["whole"] - found["random_blanked"]) > 0
    )


def test_counts_equal_the_papers_method_done_by_hand(glyph):
    encoder, rows, expected = glyph.network.encoder, HEADLINES.head(12), Counter()
    for text, label in rows.to_numpy():
        bigrams = encoder.feature_maps(encoder.batch([list(text)]))[0][0]
        for detector in bigrams.T:
            if detector.max() > 0:
                expected[label, text[int(detector.argmax()) :][:2]] += 1
    table = ngrams.count_ngrams(
        glyph.network, rows["text"].tolist(), rows["label"].tolist()
    ).by_topic.query("n == 2")
    assert (
        dict(zip(zip(table["topic"], table["ngram"], strict=True), table["count"], strict=True))
        == expected
    )


def test_contribution_ranks_topic_words_above_dates(glyph):
    leaders = sentrep_core.ngrams(by="contribution", model=glyph)
    assert {"考研", "高考"} <= set(leaders.query("topic == 'education'")["ngram"])
    assert not leaders["ngram"].str.fullmatch(r"月\d|\d日").any()


def test_glyphs_times_the_shown_kernel_give_the_activation(glyph):
    network = sentrep_core.load("glyph-news-pixels", "cpu").network
    found = highlights.explain_text(network, "主队加时赛绝杀对手")
    start, detector = np.unravel_index(found.activations[3].argmax(), found.activations[3].shape)
    kernel, bias = highlights.pixel_kernel(network.encoder, 3, detector)
    images = np.stack([network.encoder.image(unit) for unit in found.units[start : start + 3]])
    assert (kernel * images / 255).sum() + bias == pytest.approx(
        found.activations[3].max(), abs=1e-3
    )
    with pytest.raises(InputError, match="not images"):
        highlights.pixel_kernel(glyph.network.encoder, 0, 0)


def test_look_alikes_and_script_differences(glyph):
    encoder = glyph.network.encoder
    assert "末" in highlights.look_alikes(encoder, "未")
    table = scripts.compare_glyphs(encoder, *scripts.both_scripts("理发与发展"))
    assert "".join(table["traditional"]) == "理髮與發展"
    assert (table["differing_pixels"] > 0).tolist() == [False, True, True, True, False]
    assert table["traditional_ink"][1] > table["simplified_ink"][1] and "髮" in table["merges"][1]


def test_a_map_keeps_a_words_three_vectors_and_drops_the_unreadable(mixed):
    encoder = mixed.network.encoder
    points = maps.list_map(
        mixed.network, pd.DataFrame({"item": ["老虎", "狮子", "😀", "粗心", "股票"]})
    )
    assert points.items.index.tolist() == [0, 1, 3, 4]
    assert points.neighbours(points.vectors[0], 2)["item"].tolist() == ["老虎", "狮子"]
    three = maps.three_vectors(encoder, "马虎", points)
    parts = encoder.inspect(["马虎"])
    np.testing.assert_allclose(
        three.vectors[:3], torch.nn.functional.normalize(torch.cat(parts[:3])), atol=1e-6
    )
    nearest = ["atomic", "compositional", "final"][(three.vectors[:3] @ points.vectors[0]).argmax()]
    assert points.as_words and three.items.set_index("item")["nearest_to"]["老虎"] == nearest


def test_detectors_are_ordered_by_where_they_peak(glyph):
    explanation = highlights.explain_text(glyph.network, "考研复试名单下周公布")
    n, directions = next(iter(explanation.directions.items()))
    ordered = explanation.detectors_by_peak(n, "forward")
    assert len(ordered) == directions.count("forward")
    activations = explanation.activations[n][:, ordered["detector"]]
    assert (np.diff(activations.argmax(axis=0)) >= 0).all()
    assert ordered["fires"].tolist() == activations.any(axis=0).tolist()


def test_a_search_finds_either_script_and_the_shortest_first():
    items = pd.DataFrame({"item": ["火车站", "花", "火車"]}, index=[4, 7, 9])
    points = maps.Points(items, np.eye(3))
    assert points.find("车") == [2, 0]
    assert points.find("") == []


def test_leading_ngrams_are_shown_in_every_topic():
    by_topic = pd.DataFrame(
        [("a", 2, "球队", 5, 3.0), ("b", 2, "球队", 1, -1.0), ("b", 2, "考研", 4, 2.0)],
        columns=["topic", "n", "ngram", "count", "contribution"],
    ).assign(occurrences=1)
    leaders = ngrams.top_ngrams(by_topic, 2, 1, "contribution")
    grid = ngrams.across_topics(by_topic, leaders, "contribution")
    assert grid.to_dict("index") == {"球队": {"a": 3, "b": 0}, "考研": {"a": 0, "b": 2}}

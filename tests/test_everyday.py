"""The everyday pairs keep their uses apart, and the guided model's recipe joins its vectors."""

import numpy as np
import pytest

from sentrep_core.data.datasets import all_texts
from sentrep_research import everyday
from sentrep_research.recipes import mpnet_vectors


def sentences(pairs):
    return set(map(everyday.bare, all_texts(pairs)))


def test_no_held_out_sentence_is_in_a_group():
    groups = everyday.groups()
    assert groups["group"].nunique() >= 6000 and groups["rating"].between(0, 5).all()
    learned = sentences(groups)
    for split in ("valid", "test"):
        pairs = everyday.held_out(split)
        assert pairs["kind"].value_counts().tolist() == [100] * 6
        assert not sentences(pairs) & learned
    assert not sentences(everyday.held_out("test")) & sentences(everyday.short_pairs())


def test_the_rating_is_fitted_on_groups_that_the_encoder_does_not_meet():
    assert not set(everyday.for_encoder()["group"]) & set(everyday.for_rating()["group"])


def test_mpnet_reads_the_commonest_words_and_then_those_in_use():
    words = [str(number) for number in range(40_000)]
    chosen = mpnet_vectors.words_to_embed(words, {"39999", "5"})
    assert chosen == [*words[:10_000], "39999", *words[10_000:24_999]]


def test_embeddings_are_kept_for_the_words_that_they_are_of(tmp_path, monkeypatch):
    asked = []

    def embed(words):
        asked.append(words)
        return np.array([[ord(word)] for word in words], np.float32)

    monkeypatch.setattr(mpnet_vectors, "quantised_mpnet", lambda: embed)
    for words in (["猫", "狗"], ["猫", "狗"], ["猫", "鱼"]):
        found = mpnet_vectors.embed_words(words, tmp_path, lambda done, total: None)
        assert found[:, 0] == pytest.approx(list(map(ord, words)))
    assert asked == [["猫", "狗"], ["猫", "鱼"]]

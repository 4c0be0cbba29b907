"""The everyday pairs keep their uses apart."""

from sentrep_core.data.datasets import all_texts
from sentrep_research import everyday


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

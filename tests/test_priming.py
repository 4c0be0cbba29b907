"""Priming: each prime has the relation that it claims, and vetting works as for any design."""

import json

import numpy as np
import pytest

import sentrep_core as sr
from sentrep_core.runs.model import open_model
from sentrep_core.study import Design, Lock, design_methods, draw_stimuli, stimulus_pool
from sentrep_core.text.script import simplified_characters
from tests.conftest import sentrep

CONDITIONS = ["same-morpheme", "same-character", "semantic", "unrelated"]


@pytest.fixture(scope="module")
def draw():
    measures = open_model("mixed-zh-guided", "cpu").measures
    pool = stimulus_pool(measures, None, None, lambda done, total: None)
    usual = {"layout": "priming", "tolerances": pool.tolerances(layout="priming"), "sets": 12}
    return lambda **asked: draw_stimuli(measures, pool, Design(**usual | asked))


@pytest.mark.parametrize("script", ["simplified", "taiwan"])
def test_sixty_sets_have_the_relations_that_they_claim(script):
    table = sr.stimuli(design="priming", sets=60, seed=4, script=script, report=print)
    assert table["condition"].tolist() == CONDITIONS * 60
    targets = sr.words(table["target"][::4].tolist()).to_dict("records")
    for (_, primes), target in zip(table.groupby("set"), targets, strict=True):
        morpheme, character, semantic, unrelated = primes.to_dict("records")
        position = target["word"].index(morpheme["shared_character"])
        sense = f"c{position + 1}_sense"
        assert morpheme[sense] == target[sense] != character[sense]
        for prime in (morpheme, character):
            assert set(prime["word"]) & set(target["word"]) == {prime["word"][position]}
        assert morpheme["pinyin"].split()[position] == character["pinyin"].split()[position]
        assert set(semantic["word"] + unrelated["word"]).isdisjoint(target["word"])
    assert table.groupby("set")["zipf"].agg(np.ptp).max() <= 0.7 + 1e-6
    means = table.groupby("condition")[["zipf", "strokes"]].mean()
    assert (np.ptp(means, axis=0) < 0.2 * table[["zipf", "strokes"]].std()).all()
    characters = table.groupby("set").apply(
        lambda rows: set("".join(rows["word"] + rows["target"]))
    )
    assert sum(map(len, characters)) == len(set().union(*characters))
    shown = "".join(table["word"] + table["target"])
    assert simplified_characters().isdisjoint(shown) == (script == "taiwan")


def test_semantic_primes_are_nearer_their_targets_than_unrelated_ones(draw):
    items = draw(sets=40).items
    # Sentence vectors, which the draw does not use.
    pairs = list(zip(items["word"], items["target"], strict=True))
    means = sr.similarity(pairs, report=print)["similarity"].groupby(items["condition"]).mean()
    assert means["semantic"] > means["unrelated"] + 0.2
    assert means["semantic"] > means["same-character"]


def test_transparency_divides_the_targets():
    table = sentrep("stimuli", "--design", "priming", "--factor", "transparency").table
    targets = table[::4]
    assert targets["transparency_level"].value_counts().to_dict() == {
        "transparent": 20,
        "opaque": 20,
    }
    ratings = sr.words(targets["target"].tolist())["predictability"]
    by_level = ratings.groupby(targets["transparency_level"].to_numpy())
    assert by_level.max()["opaque"] < 6 and by_level.min()["transparent"] > 8


def test_sharing_a_character_does_not_give_the_answer_away(draw):
    extras = draw(sets=20).extras
    assert extras["condition"].tolist() == ["pseudoword"] * 20
    assert sum(not set(row.word).isdisjoint(row.target) for row in extras.itertuples()) == 10


def test_each_step_of_vetting_changes_only_its_own_set(draw):
    first = draw()
    sets = first.matcher.sets
    swap = first.alternatives(sets[1][3])[2]
    steps = [f"{sets[1][3]}={swap}", sets[2][4], sets[3][0], sets[4][4]]
    after = draw(excluded=steps, locked=[str(Lock(4, sets[4], 0))])
    changed = {number for number in sets if after.matcher.sets[number] != sets[number]}
    assert changed == {1, 2, 3} and after.matcher.sets[1] == [*sets[1][:3], swap, sets[1][4]]
    assert after.warnings == [f"Set 4 is locked, so {sets[4][4]} stays."]
    assert all(map(after.matcher.is_matched, after.matcher.sets.values()))


def test_a_locked_set_outlasts_the_seed_and_the_methods_own_up_to_a_wrong_one(draw):
    approved = draw().matcher.sets[1]
    assert draw(seed=9, locked=[str(Lock(1, approved))]).matcher.sets[1] == approved
    wrong = [approved[1], approved[0], *approved[2:]]
    built = draw(locked=[str(Lock(1, wrong))])
    assert "chosen by hand, and do not meet that: 1." in design_methods(built, "")


def test_a_saved_design_gives_the_same_lists_and_its_methods_stay_true(tmp_path):
    asked = {"design": "priming", "sets": 8, "fillers": 2, "script": "taiwan", "report": print}
    first = sr.stimuli(**asked, table="lists", save=tmp_path / "design.json")
    assert sr.stimuli(load=tmp_path / "design.json", table="lists", report=print).equals(first)
    saved = json.loads((tmp_path / "design.json").read_bytes())
    saved["sets"]["2"][2], saved["sets"]["3"][2] = saved["sets"]["3"][2], saved["sets"]["2"][2]
    (tmp_path / "edited.json").write_text(json.dumps(saved))
    outcome = sentrep("stimuli", "--load", tmp_path / "edited.json", "--table", "methods")
    assert "no longer meet the design: 2, 3" in outcome.err
    assert "These sets do not meet that: 2, 3." in outcome.out


def test_too_few_words_of_ones_own_are_a_shortfall():
    outcome = sentrep("stimuli", "tests/released/inputs/words.csv", "--design", "priming")
    assert outcome.status == 0 and "Only 0 of 40 sets" in outcome.err

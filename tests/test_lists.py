"""The lists: who sees what, and in which order."""

import builtins
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentrep_core as sr
from sentrep_core.study.lists import shuffled
from sentrep_core.text.script import simplified_characters
from tests.conftest import sentrep


def longest_run(answers):
    return max(len(list(run)) for _, run in groupby(answers))


@given(st.integers(1, 60), st.integers(0, 60), st.integers(1, 5), st.integers(0, 99))
def test_a_shuffle_keeps_every_trial_and_the_shortest_runs_possible(words, others, limit, seed):
    is_word = np.arange(words + others) < words
    order = shuffled(is_word, limit, np.random.default_rng(seed))
    assert sorted(order) == list(range(words + others))
    run = longest_run(is_word[order])
    # With shorter runs, the rarer answer could not keep the commoner one's runs apart.
    assert run <= limit or (run - 1) * (min(words, others) + 1) < max(words, others)


def test_neither_the_place_in_a_list_nor_a_short_run_gives_the_answer_away():
    is_word = np.arange(120) < 80
    rng = np.random.default_rng(0)
    answers = np.array([is_word[shuffled(is_word, 4, rng)] for _ in range(300)])
    assert answers.reshape(300, 6, 20).mean(axis=(0, 2)) == pytest.approx([2 / 3] * 6, abs=0.02)
    is_word = np.arange(160) < 80
    answers = np.array([is_word[shuffled(is_word, 4, rng)] for _ in range(100)])
    assert (answers[:, 1:] == answers[:, :-1]).mean() == pytest.approx(0.48, abs=0.04)


def test_by_default_everyone_practises_and_then_sees_every_word(tmp_path):
    words = sr.stimuli(export=tmp_path / "study", report=id)["word"]
    files = sorted((tmp_path / "study").glob("list-*.csv"))
    one, other = map(pd.read_csv, files)
    for rows in (one, other):
        assert rows["block"].tolist() == ["practice"] * 10 + ["main"] * 160
        assert rows.groupby("block")["is_word"].mean().tolist() == [0.5, 0.5]
        assert sorted(rows.query("set_id > 0")["word"]) == sorted(words)
        assert rows["word"].is_unique and longest_run(rows["is_word"]) <= 4
        assert rows["correct_key"].equals(rows["is_word"].map({1: "j", 0: "f"}))
    assert one["word"][10:].tolist() == other["word"][10:].tolist()[::-1]
    headings = files[0].read_text("utf-8").splitlines()[0].split(",")
    assert all(name.isidentifier() and not hasattr(builtins, name) for name in headings)
    methods = (tmp_path / "study/methods.txt").read_text("utf-8")
    for fact in ("160 trials", "Each had every word", "At most 4 trials", "10 practice trials"):
        assert fact in methods


def test_rotated_lists_are_a_latin_square():
    asked = {"sets": 8, "design": "four-way", "rotate": True, "fillers": 2, "report": id}
    lists = sr.stimuli(**asked, table="lists").query("block == 'main'")
    stimuli = lists.query("set_id > 0")
    assert sorted(stimuli["word"]) == sorted(sr.stimuli(**asked).dropna(subset="set")["word"])
    assert (pd.crosstab(stimuli["list_id"], stimuli["condition"]) == 2).all(axis=None)
    assert (pd.crosstab(stimuli["list_id"], stimuli["set_id"]) == 1).all(axis=None)
    assert (pd.crosstab(lists["list_id"], lists["is_word"]) == 10).all(axis=None)
    sentrep("stimuli", "--rotate", "--lists", 3, "--table", "lists").refuses("multiple of 2")


def test_priming_lists_give_each_target_once_and_each_prime_to_one_list(tmp_path):
    asked = {"sets": 8, "design": "priming", "fillers": 2, "report": id}
    primes = sr.stimuli(**asked, export=tmp_path / "study").dropna(subset="set")
    lists = sr.stimuli(**asked, table="lists")
    for _, rows in lists.groupby("list_id"):
        assert rows["target"].is_unique and longest_run(rows["is_word"]) <= 4
        assert rows["is_word"].mean() == 0.5
        assert rows.query("set_id > 0")["condition"].value_counts().tolist() == [2] * 4
    assert (lists["mask"].str.len() > 2 * lists["prime"].str.len()).all()
    shown = lists.query("set_id > 0")[["prime", "target", "condition"]].to_numpy().tolist()
    assert sorted(shown) == sorted(primes[["word", "target", "condition"]].to_numpy().tolist())
    sheet = pd.read_excel(tmp_path / "study/rating-sheet.xlsx", engine="calamine")
    assert sorted(sheet["word"]) == sorted({*primes["word"], *primes["target"]})
    again = sr.stimuli(load=tmp_path / "study/design.json", table="lists", report=id)
    pd.testing.assert_frame_equal(again, lists)


@pytest.mark.parametrize(
    ("pseudowords", "said"), [(0, "not fit for lexical decision"), (3, "up to 5 answers in a row")]
)
def test_too_few_pseudowords_are_named(pseudowords, said):
    assert (
        said
        in sentrep("stimuli", "--sets", 10, "--pseudowords", pseudowords, "--table", "lists").err
    )


@pytest.mark.parametrize("design", ["two-way", "priming"])
def test_nothing_that_a_participant_or_a_rater_reads_is_in_the_other_script(design, tmp_path):
    asked = {"sets": 12, "design": design, "script": "taiwan", "fillers": 4, "report": id}
    sr.stimuli(**asked, export=tmp_path / "study")
    sheets = pd.read_excel(tmp_path / "study/rating-sheet.xlsx", sheet_name=None, engine="calamine")
    texts = [sheet.to_csv() for sheet in sheets.values()]
    texts += [
        (tmp_path / "study" / name).read_text("utf-8") for name in ("list-1.csv", "experiment.html")
    ]
    texts.append(" ".join(sr.stimuli(**asked, table="alternatives")["alternatives"]))
    for text in texts:
        assert not simplified_characters() & set(text)

"""Which rows `regress` fits, and under which reason it counts the others."""

import numpy as np
import pandas as pd
import pytest

import sentrep_core as sr
from tests.responses import experiment, left_out, regress
from tests.test_pages import errors, labelled, rerun, text_of, upload, visit


@pytest.fixture
def items():
    return experiment(1, 40)[["word", "x", "rt"]].astype({"rt": object})


@pytest.mark.parametrize("code", [0, -1, -999, "", "None"])
@pytest.mark.parametrize(("heading", "unit"), [("rt", 1), ("key_resp.rt", 1000), ("score", 1)])
def test_a_code_for_no_answer_is_no_time(items, code, heading, unit):
    items[heading] = items.pop("rt") / unit
    answered = regress(items[3:], outcome=heading)[0]
    items.loc[:2, heading] = code
    terms, notes = regress(items, outcome=heading)
    pd.testing.assert_frame_equal(terms, answered)
    assert "Rows left out: 3 (no answer)." in notes


def test_standardised_times_and_ratings_may_be_zero_or_below(items):
    standard = (items["rt"] - items["rt"].mean()) / items["rt"].std()
    standard[:2] = [0, -1]
    for heading in ("zRT", "rt"):
        assert left_out(items.assign(**{heading: standard}), outcome=heading) == {}
    _, notes = regress(items.assign(liking=items.index % 8), outcome="liking")
    assert "Rows left out: none" in notes and "its 5 values of 0 or below are in the fit" in notes


@pytest.mark.parametrize(
    ("heading", "right", "wrong"),
    [
        ("correct", 1, 0),
        ("key_resp.corr", "1.0", "0.0"),
        ("accuracy", "Correct", "incorrect"),
        ("正誤", "對", "錯"),
        ("is_correct", True, False),
        ("error", 0, 1),
    ],
)
def test_wrong_answers_stay_out_of_a_fit_of_times(items, heading, right, wrong):
    items[heading] = [wrong] * 4 + [right] * 36
    items.loc[0, "rt"] = 0
    assert left_out(items) == {"no answer": 1, "wrong answer": 3}
    assert left_out(items, keep=["errors", "no-answers"]) == {}


def test_the_accuracy_column_is_that_of_the_outcomes_screen_or_is_asked_for(items):
    items["Probe.RT"] = items["rt"]
    items["Probe.ACC"] = [0] * 2 + [1] * 38
    items["Recall.ACC"] = [0] * 9 + [1] * 31
    items["Mask.ACC"] = 0
    items["correct_key"] = [0, 1] * 20
    assert left_out(items, outcome="Probe.RT") == {"wrong answer": 2}
    with pytest.raises(sr.InputError, match="wrong answers: Probe.ACC, Recall.ACC. Choose"):
        regress(items)
    assert left_out(items, accuracy="Recall.ACC") == {"wrong answer": 9}
    errors_alone = left_out(items, accuracy="Recall.ACC", where="Recall.ACC=0")
    assert errors_alone == {"not among the chosen rows": 31}


@pytest.mark.parametrize(
    "spelt", [("correct", "incorrect", "timeout"), ("正确", "错误", ""), (1, 0, -1)]
)
def test_accuracy_in_words_gets_the_logistic_fit_of_its_numbers(spelt):
    rows = experiment()
    expected, _ = regress(rows[2:], outcome="answer")
    rows["answer"] = rows["answer"].map({1: spelt[0], 0: spelt[1]})
    rows.loc[:1, "answer"] = spelt[2]
    terms, notes = regress(rows, outcome="answer")
    np.testing.assert_allclose(terms["estimate"], expected["estimate"], 1e-4)
    assert "logistic mixed" in notes and "2 (no answer)" in notes


def test_accuracy_with_a_third_code_is_logistic_once_that_is_filtered_out():
    rows = experiment()
    rows.loc[:1, "answer"] = 9
    assert "mostly 0 and 1" in regress(rows, outcome="answer")[1]
    assert "logistic mixed" in regress(rows, outcome="answer", where="answer!=9")[1]


def test_pseudowords_are_known_by_a_mark_or_else_by_the_word_lists(items):
    items.loc[:2, "word"] = ["猫碗", "桌跑", "灯吃"]
    assert left_out(items) == {"in no word list, so taken as a pseudoword": 3}
    assert "3 rows have a word that the lexicon lacks" in regress(items, keep="pseudowords")[1]
    marked = items.assign(is_word=[0, 0] + [1] * 38)
    assert left_out(marked) == {"pseudoword": 2}
    assert left_out(marked, measure="is_word") == {}
    named = items.assign(condition=["Non-word"] * 2 + ["opaque", "transparent"] * 19)
    assert left_out(named, measure="condition") == {"pseudoword": 2}


def test_fillers_stay_out_unless_they_are_kept_or_asked_for(items):
    items["condition"] = ["pseudoword"] * 2 + ["filler"] * 10 + ["opaque", "transparent"] * 14
    items["set_id"] = [0] * 12 + [1] * 28
    assert left_out(items) == {"pseudoword": 2, "filler": 10}
    terms, notes = regress(items, measure="condition")
    pd.testing.assert_frame_equal(terms, regress(items[12:], measure="condition")[0])
    assert "Rows left out: 2 (pseudoword), 10 (filler)." in notes
    assert left_out(items, keep="fillers") == {"pseudoword": 2}
    assert left_out(items, where="condition=filler|opaque") == {"not among the chosen rows": 16}
    assert "filler" not in left_out(items, where="set_id=0")
    assert left_out(items, where="rt>0")["filler"] == 10
    assert left_out(items.rename(columns={"condition": "prime"})) == {"pseudoword": 2}


def test_practice_stays_out_whatever_is_kept(items):
    items["block"] = ["practice"] * 4 + ["main"] * 36
    items["condition"] = ["filler"] * 10 + ["opaque", "transparent"] * 15
    assert left_out(items) == {"practice trial": 4, "filler": 6}
    assert left_out(items, keep="fillers") == {"practice trial": 4}
    assert left_out(items, keep="fillers", where="block=practice|main") == {}


def test_our_measures_are_translated_and_a_users_headings_are_not(items):
    rows = items.rename(columns={"x": "strokes"}).to_csv(index=False)
    app = upload(visit("regression", view="own", lang="zh-Hans"), rows)
    terms = next(table.value for table in app.dataframe if "estimate" in table.value)["term"]
    assert terms.tolist() == ["截距", "日常词频（Zipf）", "strokes", "透明度"]


def test_a_nonword_prime_does_not_make_its_target_one():
    assert left_out(experiment().replace({"prime": {"unrelated": "nonword"}})) == {}


@pytest.mark.parametrize(
    ("where", "query"),
    [
        (["rt>750", "rt <= 900"], "750 < rt <= 900"),
        (["三类=甲|乙", "subject!=3"], "三类 != '丙' and subject != 3"),
        ({"answer": "1.0", "kind": "opaque"}, "answer == 1 and kind == 'opaque'"),
    ],
)
def test_filters_repeat_and_compare(where, query):
    rows = experiment()
    trials, _ = regress(rows, where=where, table="trials")
    assert (trials.index - 1).tolist() == rows.query(query).index.tolist()


def test_trimming_goes_by_the_bounds_and_then_within_each_subject():
    rows = experiment()
    rows.loc[:2, "rt"] = [150, 5000, 0]
    inside = rows.query("200 <= rt <= 2000")
    scores = inside.groupby("subject")["rt"].transform(lambda rt: (rt - rt.mean()) / rt.std())
    asked = {"trim": (200, 2000), "trim_sd": 2, "inverse": True}
    assert left_out(rows, **asked) == {
        "no answer": 1,
        "below the lower bound": 1,
        "above the upper bound": 1,
        "too far from the subject's mean": (scores.abs() > 2).sum(),
    }
    trials, _ = regress(rows, table="trials", **asked)
    np.testing.assert_allclose(trials["inverse_rt"], -1000 / inside["rt"][scores.abs() <= 2])


def test_gaps_are_counted_by_column_and_headings_are_never_code(items, tmp_path):
    code = f"open('{tmp_path}/ran','w')"
    rows = items.astype(object).set_axis(["词语", code, "反应 时间"], axis=1)
    rows.iloc[1:3, 2] = "超时"
    rows.iloc[3, 1] = "NA"
    rows.iloc[4, 0] = "猫"
    rows.iloc[5, 0] = ""
    assert left_out(rows, outcome="反应 时间", measure="transparency", control=code) == {
        "no word": 1,
        "反应 时间 is not a number": 2,
        f"no {code}": 1,
        "no transparency": 1,
    }
    assert not (tmp_path / "ran").exists()


def test_the_page_tests_a_condition_and_its_filters_start_on_every_row():
    rows = experiment().rename(columns={"answer": "correct"})
    right = rows.query("correct == 1")
    app = upload(visit("regression", view="own"), rows.to_csv(index=False))
    app = rerun(labelled(app.multiselect, "Measures").set_value(["prime"]))
    app = rerun(labelled(app.selectbox, "Use only the rows where").set_value("kind"))
    assert f"on {len(right)} trials" in text_of(app) and "prime[unrelated]" in text_of(app)
    app = rerun(labelled(app.multiselect, "Any of").set_value(["opaque"]))
    app = rerun(labelled(app.selectbox, "And where").set_value("rt"))
    app = rerun(labelled(app.number_input, "Number").set_value(700))
    chosen = right.query("kind == 'opaque' and rt > 700")
    assert f"on {len(chosen)} trials" in text_of(app) and not errors(app)
    means = app.dataframe[-1].value
    assert means["mean"].tolist() == pytest.approx(chosen.groupby("prime")["rt"].mean().tolist())

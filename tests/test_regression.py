"""Regression against statsmodels called directly, on made-up responses with known effects."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tools.numdiff import approx_fprime

import sentrep_core as sr
from sentrep_core.data.export import csv_text
from sentrep_core.lexicon.table import shipped
from sentrep_core.papers.reaction_times import REACTION_TIMES
from tests.conftest import sentrep


@pytest.fixture(scope="module")
def items():
    common = shipped().query("basis == 'rated' and count > 300 and english != ''")
    rows, rng = sr.words(common.index[::60][:150].tolist()), np.random.default_rng(0)
    rows["logf"], rows["kind"] = rng.normal(3, 1, len(rows)), rng.choice(list("甲乙丙"), len(rows))
    rows["rt"] = 700 - 20 * rows["transparency"] - 30 * rows["logf"] + rng.normal(0, 25, len(rows))
    return rows


@pytest.fixture(scope="module")
def trials(items):
    rng = np.random.default_rng(1)
    people = pd.DataFrame({"subject": range(12), "speed": rng.normal(0, 40, 12)})
    rows = items.head(24).merge(people, how="cross")
    rows["correct"] = (
        rng.random(len(rows)) < expit((610 - rows["rt"] - rows["speed"]) / 40)
    ).astype(int)
    return rows.assign(rt=rows["rt"] + rows["speed"] + rng.normal(0, 30, len(rows)))


def regress(rows, columns, **asked):
    notes = []
    terms = sr.regress(rows[["word", *columns.split()]], report=notes.append, **asked)
    return terms.set_index(terms.columns[0]), " ".join(notes)


def same(ours, theirs, names, tolerance=1e-7):
    expected = np.column_stack([theirs.params, theirs.bse, theirs.conf_int(), theirs.pvalues])
    expected = pd.DataFrame(expected, theirs.params.index).loc[names]
    np.testing.assert_allclose(
        ours[["estimate", "se", "low", "high", "p"]], expected, tolerance, 1e-9
    )


def test_a_linear_fit_with_a_category_and_an_interaction_equals_statsmodels(items):
    terms, notes = regress(
        items, "rt logf kind", outcome="rt", control=["logf", "kind", "strokes"], interaction="logf"
    )
    formula = "rt ~ logf + kind + strokes"
    theirs = smf.ols(f"{formula} + transparency + center(transparency):center(logf)", items).fit()
    names = [
        "Intercept",
        "logf",
        "kind[T.乙]",
        "kind[T.甲]",
        "strokes",
        "transparency",
        "center(transparency):center(logf)",
    ]
    same(terms, theirs, names)
    assert terms["added_r2"]["transparency"] == pytest.approx(
        theirs.rsquared - smf.ols(formula, items).fit().rsquared
    )
    at = theirs.model.exog_names.index("logf")
    assert terms["vif"]["logf"] == pytest.approx(variance_inflation_factor(theirs.model.exog, at))
    assert (
        terms["low"]["transparency"] < -20 < terms["high"]["transparency"]
        and "no random effects" in notes
    )


def test_each_measure_adds_its_variance_alone_and_collinear_ones_are_named(items):
    terms, notes = regress(
        items, "rt logf", outcome="rt", control="logf", measure=["transparency", "predictability"]
    )
    base = smf.ols("rt ~ logf", items).fit().rsquared
    for name in ("transparency", "predictability"):
        assert terms["added_r2"][name] == pytest.approx(
            smf.ols(f"rt ~ logf + {name}", items).fit().rsquared - base
        )
    assert "Collinearity" in notes and "predictability (" in notes


def test_the_partial_effect_is_the_component_plus_the_residual(items):
    partial, _ = regress(items, "rt logf", outcome="rt", control="logf", table="partial")
    theirs = smf.ols("rt ~ logf + transparency", items).fit()
    effect = theirs.params["transparency"] * (items["transparency"] - items["transparency"].mean())
    np.testing.assert_allclose(partial["partial_residual"], effect + theirs.resid, atol=1e-7)


def test_trials_get_crossed_random_intercepts_as_in_statsmodels(trials):
    terms, notes = regress(trials, "subject rt logf", outcome="rt", control="logf")
    parts = {"subject": "0 + C(subject)", "word": "0 + C(word)"}
    theirs = smf.mixedlm(
        "rt ~ logf + transparency",
        trials,
        groups=np.zeros(len(trials)),
        vc_formula=parts,
        re_formula="0",
    ).fit()
    same(terms, theirs, terms.index, 1e-3)
    assert (
        "random intercepts by subject (SD" in notes
        and terms["random_intercepts"].iloc[0] == "subject; word"
    )
    terms, notes = regress(trials, "subject rt", outcome="rt", random="subject")
    same(terms, smf.mixedlm("rt ~ transparency", trials, groups="subject").fit(), terms.index, 1e-4)
    assert "intervals are too narrow" in notes


def test_right_and_wrong_answers_get_a_logistic_fit(trials):
    worded = trials.assign(correct=trials["correct"].map({0: "FALSE", 1: "TRUE"}))
    terms, _ = regress(worded, "subject correct", outcome="correct", random="none")
    same(terms, smf.logit("correct ~ transparency", trials).fit(disp=False), terms.index)
    trials = trials.assign(z=(trials["logf"] - trials["logf"].mean()) / trials["logf"].std())
    terms, notes = regress(trials, "subject correct z", outcome="correct", measure="z")
    parts = {"subject": "0 + C(subject)", "word": "0 + C(word)"}
    model = BinomialBayesMixedGLM.from_formula("correct ~ z", parts, trials, fe_p=5)
    theirs = model.fit_vb(np.zeros(40), np.full(40, 0.3))
    np.testing.assert_allclose(terms["estimate"], theirs.fe_mean, atol=2e-3)
    effects = [0, 1, *range(4, 40)]
    curvature = -approx_fprime(theirs.params, model.logposterior_grad)[np.ix_(effects, effects)]
    np.testing.assert_allclose(
        terms["se"], np.sqrt(np.diag(np.linalg.inv(curvature)))[:2], rtol=5e-3
    )
    assert "logistic mixed" in notes


def test_rows_are_counted_out_by_reason_and_headings_are_never_code(items, write, tmp_path):
    code = f"open('{tmp_path}/ran','w')"
    rows = (
        items[["word", "rt", "logf"]]
        .astype(object)
        .assign(real=1)
        .set_axis(["词语", "反应 时间", code, "real"], axis=1)
    )
    rows.iloc[0, 1], rows.iloc[1:3, 1], rows.iloc[3, 2], rows.iloc[4, 0], rows.iloc[5:8, 3] = (
        "",
        "超时",
        "NA",
        "猫",
        0,
    )
    flags = [
        write(rows.to_csv(index=False)),
        "--outcome",
        "反应 时间",
        "--control",
        code,
        "--where",
        "real=1",
    ]
    assert sentrep("regress", *flags, "--table", "left-out").table.to_numpy().tolist() == [
        ["not among the chosen rows", "3"],
        ["no 反应 时间", "1"],
        ["反应 时间 is not a number", "2"],
        [f"no {code}", "1"],
        ["no transparency", "1"],
    ]
    printed = sentrep("regress", *flags)
    assert (
        printed.table["term"].tolist() == ["Intercept", code, "transparency"]
        and not (tmp_path / "ran").exists()
    )
    assert printed.table["estimate"].astype(float).tolist() == pytest.approx(
        smf.ols("rt ~ logf + transparency", items[8:]).fit().params.tolist(), rel=1e-5
    )
    called = sr.regress(
        rows, outcome="反应 时间", control=[code], where={"real": "1"}, report=print
    )
    assert csv_text(called) == printed.out


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"outcome": "time"}, "has no column time"),
        ({"outcome": "kind"}, "kind must hold numbers"),
        ({"control": ["logf", "twice"]}, "twice follows exactly"),
        ({"control": "one"}, "the same in every row"),
        ({"control": "rt"}, "named twice"),
        ({"random": "subject"}, "no random intercept by subject"),
        ({"log": "transparency"}, "below zero"),
        ({"outcome": "one"}, "does not vary"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why(items, asked, cause):
    rows = items.assign(twice=2 * items["logf"], one=1)
    with pytest.raises(sr.InputError, match=cause):
        regress(rows, "rt logf kind twice one", **{"outcome": "rt"} | asked)


def test_the_stored_example_is_what_statsmodels_gives(real_data):
    meld = pd.read_csv(real_data / "meld-sch/meld.csv").query("lexicality == 1 and length == 2")
    rows = sr.words(meld[["word", "zRT", "wfreq", "tstroke"]], model="mixed-zh")
    rows = rows.dropna(
        subset=["zRT", "wfreq", "transparency", "dictionary_transparency", "contribution_ratio"]
    )
    shift = int(rows["wfreq"].min() == 0)
    theirs = smf.ols(
        f"zRT ~ np.log10(wfreq + {shift}) + tstroke + standardize(transparency, ddof=1)", rows
    ).fit()
    stored = REACTION_TIMES.stored().iloc[0]
    assert (stored["n"], stored["per_sd"]) == pytest.approx((theirs.nobs, theirs.params.iloc[-1]))

"""The model that `regress` builds, on made-up responses. test_regression_in_r.py has lme4's."""

from dataclasses import replace

import glmm
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sentrep_core as sr
from sentrep_core.data.export import csv_text
from sentrep_core.paths import CLASSROOM
from sentrep_core.study import format_p
from sentrep_core.study.regression import limits
from sentrep_research.papers.false_positives import FALSE_POSITIVES, false_positives
from sentrep_research.papers.reaction_times import REACTION_TIMES
from tests.conftest import sentrep
from tests.responses import experiment, real_words, regress


@pytest.fixture(scope="module")
def items():
    rng = np.random.default_rng(0)
    rows = sr.words(real_words())[["word", "transparency", "predictability"]]
    rows["x"] = rng.normal(3, 1, len(rows))
    rows["kind"] = rng.choice(list("甲乙丙"), len(rows))
    rows["rt"] = 700 - 20 * rows["transparency"] - 30 * rows["x"] + rng.normal(0, 25, len(rows))
    return rows


def least_squares(y, *columns):
    """The coefficients, the residuals and R²."""
    x = np.column_stack([np.ones(len(y)), *columns]).astype(float)
    coefficients = np.linalg.lstsq(x, y)[0]
    residuals = y - x @ coefficients
    return coefficients, residuals, 1 - residuals.var() / y.var()


def test_a_row_a_word_gets_least_squares_with_a_category_and_an_interaction(items):
    terms, notes = regress(items, measure="transparency", control=["x", "kind"], interaction="x")
    controls = [items["x"], items["kind"] == "乙", items["kind"] == "甲"]
    score = items["transparency"]
    product = (score - score.mean()) * (items["x"] - items["x"].mean())
    coefficients, _, explained = least_squares(items["rt"], *controls, score, product)
    assert terms.index[2:].tolist() == ["kind[乙]", "kind[甲]", "transparency", "transparency × x"]
    np.testing.assert_allclose(terms["estimate"][1:], coefficients[1:])
    added = explained - least_squares(items["rt"], *controls)[2]
    assert terms["added_r2"]["transparency"] == pytest.approx(added)
    shared = least_squares(items["x"], *controls[1:], score, product)[2]
    assert terms["vif"]["x"] == pytest.approx(1 / (1 - shared))
    assert terms["low"]["transparency"] < -20 < terms["high"]["transparency"]
    assert "no random effects" in notes


def test_each_measure_adds_its_variance_alone_and_collinear_ones_are_named(items):
    terms, notes = regress(items, control="x", measure=["transparency", "predictability"])
    base = least_squares(items["rt"], items["x"])[2]
    for name in ("transparency", "predictability"):
        added = least_squares(items["rt"], items["x"], items[name])[2] - base
        assert terms["added_r2"][name] == pytest.approx(added)
    assert "Collinearity" in notes and "predictability (" in notes


def test_the_partial_effect_is_the_component_plus_the_residual(items):
    partial, _ = regress(items, measure="transparency", control="x", table="partial")
    score = items["transparency"]
    coefficients, residuals, _ = least_squares(items["rt"], items["x"], score)
    effect = coefficients[2] * (score - score.mean())
    np.testing.assert_allclose(partial["partial_residual"], effect + residuals, atol=1e-7)


@pytest.mark.parametrize(
    ("asked", "formula"),
    [
        ({"control": "age"}, "rt ~ age + x + (1 + x | subject) + (1 | word)"),
        ({"measure": "age", "control": "x"}, "rt ~ x + age + (1 | subject) + (1 + age | word)"),
        (
            {"measure": ["prime", "kind"], "interaction": "kind", "log": "rt"},
            "log10(rt) ~ prime + kind + prime:kind + (1 + prime + kind + prime:kind | subject) + "
            "(1 + prime | word)",
        ),
        (
            {"measure": "kind", "interaction": "group", "inverse": True},
            "-1000/rt ~ group + kind + kind:group + (1 + kind | subject) + (1 + group | word)",
        ),
        ({"outcome": "answer"}, "answer ~ x + (1 + x | subject) + (1 | word)"),
    ],
)
def test_what_is_tested_gets_a_slope_by_whatever_it_varies_within(asked, formula):
    terms, notes = regress(experiment(), **asked)
    assert terms["formula"].iloc[0] == formula and formula in notes


def test_random_effects_can_be_refused_with_a_warning():
    terms, notes = regress(experiment(), slopes=False, random="subject")
    assert terms["formula"].iloc[0] == "rt ~ x + (1 | subject)"
    assert "intervals are too narrow" in notes and "p is too small" in notes


def test_a_row_for_each_subject_and_condition_is_a_paired_t_test():
    rows = experiment(20, 2)
    terms, notes = regress(rows.assign(word="书店"), measure="prime")
    by_prime = rows.pivot(index="subject", columns="prime", values="rt")
    paired = stats.ttest_rel(by_prime["unrelated"], by_prime["related"])
    assert terms["p"]["prime[unrelated]"] == pytest.approx(paired.pvalue, rel=1e-3)
    assert "too few rows for a random slope of prime" in notes


def test_contrasts_are_differences_of_the_condition_means():
    rows = experiment()
    asked = {"measure": "prime", "interaction": "kind", "baseline": {"prime": "unrelated"}}
    cells = rows.groupby(["prime", "kind"])["rt"].mean()
    means, _ = regress(rows, table="means", **asked)
    assert means.loc["prime × kind", "mean"].tolist() == pytest.approx(cells.tolist())
    terms, notes = regress(rows, **asked)
    priming = cells["related"] - cells["unrelated"]
    assert terms["estimate"].drop("kind[transparent]").tolist() == pytest.approx(
        [cells.mean(), priming.mean(), priming["transparent"] - priming["opaque"]]
    )
    assert "compare each level with unrelated" in notes


def test_a_baseline_makes_categories_of_numbers():
    rows = experiment()
    rows["level"] = rows["三类"].map({"甲": 1, "乙": 2, "丙": 3})
    terms, notes = regress(rows, measure="level", baseline={"level": 2})
    assert terms.index.tolist() == ["Intercept", "level[1]", "level[3]"]
    assert "(F(2, " in notes


def test_the_paragraph_reports_as_a_journal_does(items):
    _, notes = regress(items)
    line = stats.linregress(items["x"], items["rt"])
    assert f"x was significant (b = {line.slope:.2f}, SE = {line.stderr:.2f}, 95% CI [" in notes
    assert f"t(148) = {line.slope / line.stderr:.2f}, p < .001)" in notes
    assert [format_p(p) for p in (0.00099, 0.001, 0.1083)] == ["< .001", ".001", ".108"]


def failing(monkeypatch, when):
    """glmm reports no convergence for the formulas that `when` picks."""
    fit = glmm.fit

    def perhaps_failed(data, formula, *arguments, **options):
        result = fit(data, formula, *arguments, **options)
        if when(formula):
            return replace(result, diagnostics=result.diagnostics | {"converged": False})
        return result

    monkeypatch.setattr(glmm, "fit", perhaps_failed)


def test_a_failed_fit_loses_only_the_slopes_that_the_data_do_not_support(monkeypatch):
    failing(monkeypatch, lambda formula: "(1 + x0 + x1 |" in formula)
    terms, notes = regress(experiment(slope_sd=40, seed=1), measure=["x", "kind"])
    assert terms["formula"].iloc[0] == "rt ~ x + kind + (1 + x | subject) + (1 | word)"
    assert "did not converge, so the slope of kind by subject was dropped" in notes


def test_a_slope_that_the_data_need_is_never_dropped_to_get_an_answer(monkeypatch):
    failing(monkeypatch, lambda formula: "(1 + x0 |" in formula)
    with pytest.raises(sr.InputError, match="cannot be fitted"):
        regress(experiment(slope_sd=40))


def test_a_failed_fit_behind_added_r2_leaves_it_empty(monkeypatch):
    failing(monkeypatch, lambda formula: "x1" not in formula)
    terms, notes = regress(experiment(), control="age")
    assert terms["added_r2"].isna().all() and terms["p"].notna().all()
    assert "behind the added R² did not converge" in notes


def test_with_no_effect_the_default_seldom_finds_one():
    rates = false_positives(slope_sd=60, experiments=60)
    assert rates["default"] <= 7 and rates["intercepts_alone"] >= 15
    stored = FALSE_POSITIVES.stored()
    assert stored["slope_sd"].tolist() == [0, 30, 60] and (stored["n"] == 1000).all()
    assert stored[["default", "always_simplified"]].max().max() <= 7


def test_a_model_past_the_limit_is_refused_and_never_thinned(monkeypatch):
    monkeypatch.setattr(limits, "USUAL", limits.USUAL._replace(seconds=1e-6))
    with pytest.raises(sr.InputError, match="minutes, and the limit is"):
        regress(experiment())


def test_a_classroom_starts_no_long_fit(monkeypatch):
    monkeypatch.setenv(CLASSROOM, "1")
    assert regress(experiment(30, 60))[0]["n"].iloc[0] == 1800
    monkeypatch.setattr(glmm, "fit", lambda *arguments, **options: pytest.fail("It started."))
    with pytest.raises(sr.InputError, match="classroom fits up to 10,000 rows"):
        regress(experiment(70, 150))
    rows = experiment(40, 80)
    rows["many"] = (rows.index % 13).map("level{}".format)
    for asked in ({"measure": "many"}, {"outcome": "answer", "measure": ["prime", "x", "age"]}):
        with pytest.raises(sr.InputError, match="few seconds that a classroom allows"):
            regress(rows, **asked)


def test_the_command_gives_what_the_function_gives_and_exports_once(write, tmp_path):
    rows = experiment()
    flags = [write(rows.to_csv(index=False)), "--outcome", "rt", "--measure", "prime"]
    flags += ["--baseline", "prime=unrelated", "--where", "x>2", "--where", "x<4", "--inverse"]
    flags += ["--trim", "600", "inf", "--trim-sd", "2", "--export", tmp_path / "fit"]
    called = sr.regress(
        rows,
        outcome="rt",
        measure="prime",
        baseline={"prime": "unrelated"},
        where=["x>2", "x<4"],
        inverse=True,
        trim=(600, np.inf),
        trim_sd=2,
        report=print,
    )
    assert sentrep("regress", *flags).out == csv_text(called)
    assert len(pd.read_csv(tmp_path / "fit/trials.csv")) == called["n"][0]
    sentrep("regress", *flags).refuses("Nothing is overwritten")


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"outcome": "time"}, "has no column time"),
        ({"outcome": "kind"}, "kind must hold numbers"),
        ({"control": "twice"}, "x follows exactly"),
        ({"control": "one"}, "the same in every row"),
        ({"control": "rt"}, "named twice"),
        ({"interaction": "x"}, "cannot interact with itself"),
        ({"random": "subject"}, "no random intercept by subject"),
        ({"measure": "transparency", "log": "transparency"}, "below zero"),
        ({"measure": "kind", "log": "kind"}, "kind does not hold numbers"),
        ({"measure": "kind", "baseline": {"kind": "丁"}}, "There are: 丙, 乙, 甲"),
        ({"measure": "form"}, "150 categories"),
        ({"outcome": "one"}, "does not vary"),
        ({"outcome": "twice"}, "tell the outcome exactly"),
        ({"outcome": "high"}, "tells the right answers from the wrong ones exactly"),
        ({"outcome": "high", "trim_sd": 2}, "cannot be trimmed"),
        ({"log": "rt", "inverse": True}, "not both"),
        ({"trim": (900, 200)}, "lower bound"),
        ({"keep": "all"}, "not all"),
        ({"where": "rt"}, "A filter is written as"),
        ({"where": "rt>fast"}, "fast is not one"),
        ({"where": "kind>2"}, "kind does not hold numbers"),
        ({"where": "kind!=丁"}, "has 丁 in kind"),
        ({"where": "rt>9000"}, "No row of the table has rt > 9000"),
        ({"accuracy": "kind"}, "kind does not say which answers were right"),
    ],
)
def test_a_model_that_cannot_be_fitted_says_why_and_names_no_flag(items, asked, cause):
    rows = items.assign(twice=2 * items["x"], one=1, high=items["x"] > 3)
    with pytest.raises(sr.InputError, match=cause) as refusal:
        regress(rows, **asked)
    assert "--" not in str(refusal.value)


def test_the_stored_example_is_what_least_squares_gives(real_data):
    meld = pd.read_csv(real_data / "meld-sch/meld.csv").query("lexicality == 1 and length == 2")
    rows = sr.words(meld[["word", "zRT", "wfreq", "tstroke"]], model="mixed-zh")
    rows = rows.dropna(
        subset=["zRT", "wfreq", "transparency", "dictionary_transparency", "contribution_ratio"]
    )
    frequency = np.log10(rows["wfreq"] + int(rows["wfreq"].min() == 0))
    score = rows["transparency"] / rows["transparency"].std()
    coefficients, _, _ = least_squares(rows["zRT"], frequency, rows["tstroke"], score)
    stored = REACTION_TIMES.stored().iloc[0]
    assert (stored["n"], stored["per_sd"]) == pytest.approx((len(rows), coefficients[-1]))

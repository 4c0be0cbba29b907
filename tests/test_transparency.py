import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import Ridge
from statsmodels.stats.proportion import proportion_confint

import sentrep_core
from sentrep_core import InputError, metrics
from sentrep_core.data.ratings import Layout, by_rater
from sentrep_core.data.sources import open_input
from sentrep_core.data.tables import parse_table
from sentrep_core.runs.work import train_run
from sentrep_core.text import dictionary
from sentrep_core.text.dictionary import is_headword
from sentrep_core.words import agreement, senses
from sentrep_core.words.codebook import codebook_table
from sentrep_core.words.formula import DictionaryScorer
from sentrep_core.words.frequency import frequency_correlations, frequency_finding
from sentrep_core.words.lexicon import likely_boundary
from sentrep_core.words.relatives import family_table
from sentrep_core.words.space import WordSpace
from sentrep_research.recipes.gloss_scores import write_gloss_scores

RNG = np.random.default_rng(0)
X = RNG.normal(size=80).round(1)
Y = (X + RNG.normal(size=80)).round(0)
CONTROLS = np.column_stack([X + RNG.normal(size=80), RNG.integers(2, 5, 80)])


@pytest.fixture(scope="module")
def encoder(mixed):
    return mixed.network.encoder


@pytest.fixture(scope="module")
def lexicon(mixed):
    return mixed.measures.space


@pytest.fixture(scope="module")
def pool(encoder):
    return sentrep_core.words(encoder.vocabulary.words[2000:12000])


def test_correlations_and_intervals_agree_with_scipy_and_statsmodels():
    assert metrics.spearman([*X, np.nan], [*Y, 1]) == pytest.approx(stats.spearmanr(X, Y).statistic)
    assert metrics.pearson(X, Y) == pytest.approx(stats.pearsonr(X, Y).statistic)
    assert metrics.mean_interval(X)[1:] == pytest.approx(
        stats.ttest_1samp(X, 0).confidence_interval()
    )
    assert metrics.share_interval(90, 110) == pytest.approx(
        proportion_confint(90, 110, method="wilson")
    )
    design = sm.add_constant(stats.rankdata(CONTROLS, axis=0))
    left = [sm.OLS(stats.rankdata(values), design).fit().resid for values in (X, Y)]
    assert agreement.partial_spearman(X, Y, CONTROLS) == pytest.approx(
        stats.pearsonr(*left).statistic
    )
    assert np.isnan(agreement.partial_spearman(X, Y, X[:, None]))


def test_the_bootstrap_equals_a_plain_loop_on_the_same_resamples():
    rng = np.random.default_rng(3)
    found = [
        stats.spearmanr(X[rows], Y[rows]).statistic for rows in rng.integers(80, size=(1000, 80))
    ]
    assert agreement.spearman_interval(X, Y, seed=3) == pytest.approx(
        np.quantile(found, [0.025, 0.975])
    )


def test_three_layouts_give_one_set_of_judgements_and_the_papers_ceiling():
    names = [f"w{n}" for n in range(80)]
    wide = pd.DataFrame({"a": X, "b": Y, "c": CONTROLS[:, 0]})
    wide.loc[0, "b"] = np.nan
    long = wide.assign(word=names).melt("word").dropna()

    def read(frame, *layout):
        table = parse_table(frame.to_csv(index=False).encode(), "ratings.csv")
        return by_rater(open_input(table, ["word"]), Layout(*layout, False))

    for people in (
        read(wide.assign(word=names), "wide", list(wide), None),
        read(long, "long", ["value"], "variable"),
    ):
        np.testing.assert_allclose(people.mean(axis=1)[names], wide.mean(axis=1))
        expected = [
            stats.spearmanr(
                wide[r], wide.drop(columns=r).mean(axis=1).round(10), nan_policy="omit"
            ).statistic
            for r in wide
        ]
        np.testing.assert_allclose(agreement.rater_agreement(people)[list(wide)], expected)
    means_only = read(long, "means", ["value"], None)
    np.testing.assert_allclose(means_only["value"][names], wide.mean(axis=1))
    assert agreement.rater_agreement(means_only).empty


def test_the_raters_ceiling_needs_two_raters_and_turns_over_for_reaction_times():
    raters = pd.Series([0.6, 0.8])
    assert agreement.raters_ceiling(raters, rising=True) == pytest.approx(0.7)
    assert agreement.raters_ceiling(raters, rising=False) == pytest.approx(-0.7)
    assert agreement.raters_ceiling(raters.head(1), rising=True) is None


def test_the_papers_finding_holds_only_where_the_ratio_rises_with_frequency():
    counts = np.arange(1, 101)
    rising = pd.DataFrame({"count": counts, "contribution_ratio": counts / 100})
    falling = rising.assign(contribution_ratio=1 - counts / 100)
    finding = frequency_finding(rising, "count")
    assert (finding.rare, finding.common) == pytest.approx((0.055, 0.955))
    assert finding.holds
    assert not frequency_finding(falling, "count").holds
    correlations = frequency_correlations(falling, "count", ["contribution_ratio"])
    assert correlations == {"contribution_ratio": pytest.approx(-1)}


def test_measures_are_compared_on_the_same_items():
    table = pd.DataFrame(
        {
            "full": X,
            "part": np.where(np.arange(80) < 50, Y, np.nan),
            "none": np.nan,
            "log_frequency": CONTROLS[:, 0],
            "length": 2,
            "family_size": np.nan,
        }
    )
    shared = agreement.agreement_table(table, Y, ["full", "part", "none"])
    assert shared["n"].tolist() == [50, 50, 0] and shared["coverage"].tolist() == [1, 0.625, 0]
    assert shared["spearman"][0] == pytest.approx(stats.spearmanr(X[:50], Y[:50]).statistic)
    assert agreement.agreement_table(table, Y, ["full", "part"], same_items=False)[
        "n"
    ].tolist() == [
        80,
        50,
    ]
    with pytest.raises(InputError, match="Only 5 of the 5"):
        agreement.agreement_table(table[:5], Y[:5], ["full"])


def test_caoss_is_the_ridge_regression_of_words_on_their_characters(tiny_vectors):
    small = WordSpace(tiny_vectors)
    parts = np.hstack([small.vectors([word[at] for word in small.compounds]) for at in (0, 1)])
    predicted = (
        Ridge(3.0, fit_intercept=False).fit(parts, small.vectors(small.compounds)).predict(parts)
    )
    expected = metrics.cosines(predicted, small.vectors(small.compounds))
    np.testing.assert_allclose(
        small.measures(small.compounds, [1] * len(parts))["caoss"], expected, atol=1e-5
    )


@pytest.mark.parametrize("marked", ["出租|车", "大学|生", "美洲|虎", "副|总统", "高速|公路"])
def test_a_longer_word_splits_at_its_dictionary_boundary(lexicon, marked):
    counts = {w: lexicon.vocabulary.count(w) for w in lexicon.vocabulary.words if is_headword(w)}
    assert likely_boundary(marked.replace("|", ""), counts) == marked.index("|")


def test_the_scale_is_standard_and_one_kind_of_evidence_stays_on_it(encoder, lexicon):
    scorer = DictionaryScorer(lexicon)
    measures = scorer.measures(lexicon.compounds[::5], [1] * len(lexicon.compounds[::5])).dropna()
    both = scorer.scores(measures)
    assert both["dictionary_transparency"].mean() == pytest.approx(0, abs=0.1) and both[
        "dictionary_transparency"
    ].std() == pytest.approx(1, abs=0.05)
    for lacking, evidence in (("gloss", "vectors only"), ("caoss", "glosses only")):
        alone = scorer.scores(
            measures.assign(**dict.fromkeys([lacking, f"c1_{lacking}", f"c2_{lacking}"], np.nan))
        )
        assert set(alone["evidence"]) == {evidence}
        slope, offset = np.polyfit(
            alone["dictionary_transparency"], both["dictionary_transparency"], 1
        )
        assert (slope, offset) == pytest.approx((1, 0), abs=0.1)


def test_retraining_does_not_move_transparency(encoder, new_run):
    run = new_run(vectors="mixed-zh", epochs=1)
    train_run(run)
    before, after = (
        sentrep_core.words(["公园", "马虎"], model=m) for m in ("mixed-zh", run.folder)
    )
    scores = [table.filter(like="transparency") for table in (before, after)]
    pd.testing.assert_frame_equal(*scores, atol=1e-4)
    assert (before["contribution_ratio"] != after["contribution_ratio"]).all()


def test_flags_families_and_the_codebook(mixed):
    table = sentrep_core.words(["北京", "大意", "头发", "黄瓜"])
    assert [
        "name" in table["flags"][0],
        "several senses" in table["flags"][1],
        "merged form" in table["flags"][2],
        table["flags"][3],
    ] == [True, True, True, ""]
    assert metrics.spearman(table["transparency"], table["percentile"]) == pytest.approx(1)
    assert not codebook_table(table)["meaning"].str.contains("your own file").any()
    family, _ = family_table(mixed.measures.space, mixed.measures, "花", "translation", 3)
    first = family.query("position == 'first'")["word"].tolist()
    assert first.index("花朵") < first.index("花生") and all(word[0] == "花" for word in first)


@pytest.mark.parametrize("method", ["cluster", "translation"])
def test_both_methods_part_the_senses_of_a_character(lexicon, method):
    found = {
        word: label
        for label, group in senses.character_senses(lexicon, "道", method).items()
        for word in group
    }
    assert found["车道"] == found["人行道"] != found["道德"]


@pytest.mark.parametrize("method", ["cluster", "translation"])
def test_senses_train_as_separate_prototypes(new_run, method):
    run = new_run(senses=2, sense_method=method, word_layer="averaged")
    train_run(run)
    trained = sentrep_core.load(run.folder).network.encoder
    family = trained.vocabulary.families["上"]
    rows = {trained.spelling(word)[word.index("上")] for word in family}
    assert len(rows - {trained.vocabulary.rows["上"]}) == 2
    slots = [
        trained.character_changes.slots[row]
        for row in rows
        if row in trained.character_changes.slots
    ]
    assert trained.character_changes.delta[slots].abs().sum(dim=1).min() > 0


def test_gloss_scores_are_cosines_with_the_nearest_gloss(tmp_path):
    headwords = ["黄瓜", "黄", "瓜"]
    table = {
        phrase: np.random.default_rng(at).normal(size=6)
        for at, phrase in enumerate(p for w in headwords for p in dictionary.phrases(w))
    }
    write_gloss_scores(
        tmp_path, lambda phrases: np.array([table[phrase] for phrase in phrases]), headwords
    )
    mean = metrics.unit(np.array(list(table.values()))).mean(axis=0)
    centred = {
        phrase: metrics.unit(metrics.unit(vector) - mean) for phrase, vector in table.items()
    }
    nearest = max(centred["cucumber"] @ centred[phrase] for phrase in dictionary.phrases("瓜"))
    assert pd.read_parquet(tmp_path / "splits.parquet")["c2"].item() / 250 == pytest.approx(
        nearest, abs=0.003
    )

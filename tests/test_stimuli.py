"""Stimuli: every constraint holds, vetting converges, and the materials are what they claim."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import sentrep_core as sr
from pages._ui.translation import catalogue
from sentrep_core.messages import translate
from sentrep_core.runs.model import open_model
from sentrep_core.study.balance import balance_of
from sentrep_core.study.design import Design, Lock
from sentrep_core.study.drawing import draw_stimuli
from sentrep_core.study.methods import design_methods
from sentrep_core.study.pool import Pool, with_norms
from sentrep_core.text import dictionary
from sentrep_core.words.lexicon import shipped
from tests.conftest import sentrep

USUAL = {"log_frequency": 0.15, "log_family_size": 0.15}


@pytest.fixture(scope="module")
def draw():
    model = open_model("mixed-zh-guided", "cpu")
    words = model.measures.whole_vocabulary()
    words = words[words["length"] == 2][:20_000]
    pool = Pool(words.assign(noise=np.random.default_rng(0).normal(size=len(words))), ["noise"])
    return lambda **asked: draw_stimuli(
        model.measures, pool, Design(**{"tolerances": USUAL} | asked)
    )


def check(built):
    items, design = built.items, built.design
    assert (
        items.groupby("set")["condition"].agg(list).tolist()
        == [list(built.candidates)] * built.sets
    )
    for column, limit in design.tolerances.items():
        spans = items.groupby("set")[column].agg(np.ptp if limit else lambda v: v.nunique() - 1)
        assert (spans <= limit + 1e-6).all()
    characters = "".join(built.everything["form"])
    assert design.repeat_characters or len(set(characters)) == len(characters)


def changed_sets(one, other):
    before, after = one.matcher.sets, other.matcher.sets
    return {n for n in before.keys() | after.keys() if before.get(n) != after.get(n)}


@settings(max_examples=15)
@given(st.integers(0, 99), st.sampled_from(["two-way", "four-way"]), st.sampled_from([0.05, 0.2]))
def test_stimuli_keep_every_constraint(draw, seed, layout, limit):
    built = draw(
        sets=6,
        layout=layout,
        cuts=(20, 40),
        tolerances={"log_frequency": limit, "length": 0},
        excluded=["大", "人"],
        excluded_flags=["name"],
        seed=seed,
    )
    check(built)
    items = built.items
    assert built.sets == 6 and not items["form"].str.contains("[大人]").any()
    assert not items["flags"].str.contains("name").any()
    filtered, _notes = built.pool.eligible(built.design)
    columns = ["transparency"] if layout == "two-way" else ["c1_transparency", "c2_transparency"]
    for row in items.to_dict("records"):
        for letter, column in zip(row["condition"].upper(), columns, strict=False):
            if letter == "T":
                assert (filtered[column] <= row[column]).mean() >= 0.4
            else:
                assert (filtered[column] < row[column]).mean() <= 0.2


@settings(max_examples=8)
@given(
    st.integers(0, 99),
    st.lists(st.tuples(st.sampled_from("xxsl"), st.integers(0, 39)), min_size=6, max_size=6),
)
def test_each_step_of_vetting_changes_its_own_set_and_no_other(draw, seed, steps):
    excluded, locked, built = [], [], draw(sets=20, seed=seed)
    for kind, at in steps:
        form, number = built.items[["form", "set"]].iloc[at]
        others = built.alternatives(form)
        if kind == "l":
            locked.append(str(Lock(number, built.matcher.sets[number], len(excluded))))
        else:
            excluded.append(f"{form}={others[-1]}" if kind == "s" and others else form)
        before, built = built, draw(sets=20, seed=seed, excluded=excluded, locked=locked)
        check(built)
        stays = number in built.matcher.locked
        assert changed_sets(before, built) == (set() if stays else {number}) and built.sets == 20
        assert (form in set(built.items["form"])) == stays
        if others and not stays:
            assert set(built.items["form"]) - set(before.items["form"]) == {others[-(kind == "s")]}


def test_the_command_needs_no_file_and_each_exclusion_moves_one_set():
    base = sentrep("stimuli", "--sets", 40, "--seed", 1).table
    assert len(base) == 80 and base["condition"].nunique() == 2
    gone = base["word"][[3, 40]].tolist()
    after = sentrep(
        "stimuli", "--sets", 40, "--seed", 1, "--exclude", gone[0], "--exclude", gone[1]
    ).table
    assert set(base["set"][base["word"] != after["word"]]) == {"2", "21"} and not set(gone) & set(
        after["word"]
    )
    assert not base["word"].equals(sentrep("stimuli", "--sets", 40, "--seed", 2).table["word"])
    assert len(sr.stimuli(sets=100)) == 200


def test_a_locked_set_outlasts_a_new_seed_and_says_when_it_no_longer_fits(draw):
    approved = {n: words for n, words in draw().matcher.sets.items() if n % 2}
    locked = [str(Lock(n, words)) for n, words in approved.items()]
    check(other := draw(seed=5, locked=locked, excluded=[approved[1][0]]))
    assert other.matcher.sets.items() >= approved.items() and other.sets == 40
    assert other.warnings == [f"Set 1 is locked, so {approved[1][0]} stays."]
    assert "no longer meet" in draw(locked=locked, tolerances={"noise": 0.01}).warnings[-1]
    with pytest.raises(sr.InputError, match="has 2 words, and this design has 4"):
        draw(locked=locked, layout="four-way")


def test_factors_cross_any_columns_and_categories_match_exactly(draw):
    built = draw(
        sets=8,
        factors=["transparency:20:60", "noise"],
        tolerances={"word_structure": 0, "log_frequency": 0.2},
    )
    check(built)
    items = built.items
    assert built.sets == 8 and list(built.candidates) == [
        "transparent/high",
        "transparent/low",
        "opaque/high",
        "opaque/low",
    ]
    assert (
        items.query("noise_level == 'high'")["noise"].min()
        > 0
        > items.query("noise_level == 'low'")["noise"].max()
    )
    check(kinds := draw(sets=10, factors=["word_structure=coordinate|verb-object"]))
    assert kinds.items["word_structure"].equals(kinds.items["condition"])


def test_a_users_file_adds_numbers_and_categories_to_cross_and_to_match(draw, write):
    words = draw().pool.words["word"][:3000]
    norms = pd.DataFrame(
        {
            "词语": words,
            "age of acquisition": np.arange(3000) % 7 + 3,
            "语体": ["口", "书", "书"] * 1000,
        }
    )
    flags = ["--factor", "语体", "--match", "age of acquisition=0", "--sets", 12]
    table = sentrep("stimuli", "--norms", write(norms.to_csv(index=False)), *flags).table
    assert (
        table["语体"].tolist() == ["书", "口"] * 12
        and table.groupby("set")["age of acquisition"].nunique().max() == 1
    )


def test_a_users_columns_and_levels_are_never_translated(draw):
    words = draw().pool.words
    words = words.assign(topic=np.resize(["sports", "finance"], len(words)), score=words["noise"])
    design = Design(sets=3, factors=["transparency", "topic"], tolerances={"score": 1})
    measures = open_model("mixed-zh-guided", "cpu").measures
    built = draw_stimuli(measures, Pool(words, ["topic", "score"]), design)
    chinese = catalogue("zh-Hans")
    names = [translate(name, chinese) for name in built.candidates]
    assert names == ["透明/finance", "透明/sports", "不透明/finance", "不透明/sports"]
    paragraph = translate(design_methods(built, ""), chinese)
    assert "topic（按取值）" in paragraph and "score（容差 1）" in paragraph


def test_norms_join_by_word_or_by_character():
    table = sr.words(["花钱", "頭髮"])
    by_word = with_norms(table, ["头发", "别的"], pd.DataFrame({"length": [7.0, 8]}))
    np.testing.assert_array_equal(by_word["input_length"], [np.nan, 7])
    joined = with_norms(table, ["錢", "花", "钱", "头"], pd.DataFrame({"n": [16.0, 7, 10, 5]}))
    np.testing.assert_array_equal(
        joined[["n_first", "n_last", "n_sum"]], [[7, 10, 17], [5, np.nan, np.nan]]
    )


def test_the_balance_table_agrees_with_scipy(draw):
    items = draw(sets=12, layout="four-way", cuts=(20, 40)).items
    numbers, kinds = balance_of(items, ["strokes", "part_of_speech"]).to_dict("records")
    groups = [rows["strokes"] for _, rows in items.groupby("condition", sort=False)]
    test = stats.f_oneway(*groups)
    gaps = [stats.ttest_ind(a, b).statistic * np.sqrt(2 / 12) for a, b in combinations(groups, 2)]
    assert [numbers[key] for key in ("p", "cohens_d", "eta_squared", "TT_mean")] == pytest.approx(
        [
            test.pvalue,
            max(gaps, key=abs),
            3 * test.statistic / (3 * test.statistic + 44),
            groups[0].mean(),
        ]
    )
    counts = pd.crosstab(items["condition"], items["part_of_speech"])
    assert kinds["cramers_v"] == pytest.approx(stats.contingency.association(counts))


def test_a_shortfall_names_the_constraint_that_binds(draw):
    built = draw(tolerances={"log_frequency": 0.3, "noise": 1e-7, "length": 0})
    assert built.sets < 40 and "binds most is matching on noise" in built.warnings[0]
    none = sentrep("stimuli", "--cuts", 0, 100, "--table", "balance")
    assert none.status == 0 and "the gap between the two percentiles" in none.err


def test_fillers_are_words_and_pseudowords_are_not(draw):
    check(built := draw(fillers=30, pseudowords=110))
    real, made = (built.extras.query("condition == @kind") for kind in ("filler", "pseudoword"))
    assert (len(real), len(made)) == (30, 110) and real["word"].isin(shipped().index).all()
    known = {*dictionary.headwords(), *dictionary.jieba_words(), *shipped().index}
    assert known.isdisjoint([*made["word"], *made["word"].str[::-1]])
    assert not made["pinyin"].isin(shipped()["pinyin"]).any()
    assert made["strokes"].mean() == pytest.approx(built.items["strokes"].mean(), abs=1)
    gone = [real["word"].iloc[0], made["word"].iloc[0]]
    before, after = (
        built.everything["word"],
        draw(fillers=30, pseudowords=110, excluded=gone).everything["word"],
    )
    assert before[before != after].tolist() == gone


def test_a_filled_rating_sheet_is_read_back(tmp_path):
    items = sr.stimuli(sets=15, export=tmp_path / "study").set_index("word")
    sheet = pd.read_excel(tmp_path / "study/rating-sheet.xlsx")
    assert (
        sorted(sheet["word"]) == sorted(items.index) != sheet["word"].tolist()
        and "condition" not in sheet
    )
    scores = items["transparency"][sheet["word"]].rank().to_numpy()
    sheet.assign(rater1=scores + 1, rater2=scores - 1).to_excel(
        tmp_path / "filled.xlsx", index=False
    )
    assert sr.agreement(tmp_path / "filled.xlsx", report=print)["spearman"][0] == pytest.approx(1)


@pytest.mark.parametrize("has_norms", [False, True])
def test_a_saved_design_gives_the_same_lists_whatever_would_be_drawn_now(draw, tmp_path, has_norms):
    words = draw().pool.words["word"]
    own = {
        "norms": pd.DataFrame({"word": words, "aoa": np.arange(len(words)) % 7 / 3}),
        "match": {"aoa": 0},
    }
    asked = {"sets": 10, "seed": 3, "fillers": 4, "pseudowords": 6, "report": print} | (
        own if has_norms else {}
    )
    gone = sr.stimuli(**asked)["word"][0]
    first = sr.stimuli(**asked, exclude=[gone], export=tmp_path / "one")
    again = sr.stimuli(load=tmp_path / "one/design.json", export=tmp_path / "two", report=print)
    assert again["word"].equals(first["word"])
    for name in ("list-1.csv", "list-2.csv", "balance.csv", "methods.txt"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()
    saved = json.loads((tmp_path / "one/design.json").read_bytes())
    if not has_norms:  # Loading compares this text, so it is part of the file's format.
        assert saved["pool"] == "the vocabulary of mixed-zh-guided"
    saved["design"]["seed"] = 4  # As a later lexicon would, this draws other words.
    (tmp_path / "later.json").write_text(json.dumps(saved))
    assert sr.stimuli(load=tmp_path / "later.json", report=print)["word"].equals(first["word"])
    if not has_norms:
        more = sr.stimuli(load=tmp_path / "later.json", exclude=[first["word"][2]], report=print)
        assert (more["word"] != first["word"])[:20].tolist() == [at == 2 for at in range(20)]


def test_the_methods_say_what_a_reviewer_asks():
    text = sr.stimuli(
        seed=7, exclude=["马虎"], match={"strokes": 1, "word_structure": None}, table="methods"
    )["methods"][0]
    for fact in (
        "the vocabulary of mixed-zh-guided (80,000 words)",
        "none of the flags name",
        "seed 7",
        "strokes (within 1)",
        "word_structure (equal)",
        "percentile 2, high from 60, among the filtered words",
        "马虎",
        "80 have model-labelled scores and 0 estimated",
        f"sentrep {sr.__version__}",
        "Zong",
    ):
        assert fact in text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--factor colour", "Cannot cross colour"),
        ("--factor word_structure", "needs 2 to 6"),
        ("--factor strokes --match strokes", "is a factor"),
        ("--cuts 60 40", "must be below"),
        ("--cuts 5 80 --factor strokes", "its own percentiles"),
        ("--lock 书店", "A lock is"),
        ("--sets 0", "sets cannot be 0"),
        ("--length 19", "No word passes"),
        ("--load README.md", "not a design"),
        ("--load absent.json", "Cannot read"),
    ],
)
def test_a_bad_design_is_refused_with_its_cause(flags, cause):
    sentrep("stimuli", *flags.split()).refuses(cause)


def test_a_lock_typed_after_exclusions_changes_nothing(draw):
    excluded = []
    for at in range(1, 30, 3):
        excluded.append(draw(seed=2, excluded=excluded).items["form"][at])
    shown = draw(seed=2, excluded=excluded).matcher.sets
    locked = [str(Lock(number, shown[number])) for number in (1, 9, 15, 30)]
    assert draw(seed=2, excluded=excluded, locked=locked).matcher.sets == shown


def test_a_saved_design_keeps_its_shortfall_takes_a_lock_and_names_its_model(tmp_path):
    notes, asked = [], {"sets": 3, "pseudowords": 1200, "lock": "1:书店+书本"}
    first = sr.stimuli(
        **asked, model="mixed-zh", save=(file := tmp_path / "d.json"), report=notes.append
    )
    assert sr.stimuli(load=file, report=notes.append)["word"].equals(first["word"])
    assert "pseudowords were found" in notes[1] and "Choose its model, mixed-zh" in " ".join(notes)
    again = {"load": file, "model": "mixed-zh", "report": print}
    assert (
        "chosen by hand, and do not meet that: 1."
        in sr.stimuli(**again, table="methods")["methods"][0]
    )
    assert sr.stimuli(**again, lock="2:雨衣+马虎")["word"][2:4].tolist() == ["雨衣", "马虎"]

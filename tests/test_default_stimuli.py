"""The stimuli that come with no settings can be run as they are, in any script."""

import numpy as np
import opencc
import pandas as pd
import pytest
import wordfreq

import sentrep_core as sr
from sentrep_core.study import labels
from sentrep_core.study.pseudowords import is_listed, is_made_up
from sentrep_core.study.scripts import script_of
from sentrep_core.text import dictionary
from sentrep_core.text.script import simplified_characters, to_simplified
from sentrep_core.words.lexicon import shipped
from sentrep_research.recipes.pseudowords import Usage, is_unmistakable
from tests.conftest import sentrep

NUMERIC_CONFOUNDS = ["strokes", "c1_frequency", "c2_frequency", "c1_family", "c2_family"]


def drawn(**asked):
    notes = []
    return sr.stimuli(**asked, report=notes.append), " ".join(notes)


def cohens_d(table, column):
    first, second = (rows[column] for _, rows in table.groupby("condition"))
    return abs(first.mean() - second.mean()) / np.sqrt((first.var() + second.var()) / 2)


@pytest.mark.parametrize(("seed", "script"), [(1, "simplified"), (2, "simplified"), (3, "taiwan")])
def test_the_pairs_are_familiar_content_words_that_differ_only_in_transparency(seed, script):
    table, _ = drawn(seed=seed, script=script)
    assert len(table) == 80 and set(table["part_of_speech"]) <= {"noun", "verb", "adjective"}
    assert min(wordfreq.get_frequency_dict("zh")[form] for form in table["form"]) > 1.9e-6
    assert table.groupby("set")["part_of_speech"].nunique().max() == 1
    assert cohens_d(table, "strokes") < 0.1
    assert max(cohens_d(table, column) for column in ["zipf", *NUMERIC_CONFOUNDS]) < 0.2
    ratings = table.groupby("condition")["predictability"]
    assert ratings.max()["opaque"] < 5.5 and ratings.min()["transparent"] > 8


def test_obscure_words_function_words_and_phrases_are_never_drawn():
    words = ["流脑", "马兰", "所以", "居然", "运出", "刺史", "拔掉", "书店", "老板"]
    _, notes = drawn(candidates=words, sets=1)
    assert "Of 9 words, left out" in notes and "as unfit to be stimuli" in notes
    table, _ = drawn(candidates=words, sets=4, match={}, fillers=5, pseudowords=0)
    assert table["word"].tolist() == ["书店", "老板"]


def test_a_short_list_of_ones_own_keeps_its_conditions():
    first, _ = drawn(sets=6)
    again, _ = drawn(candidates=first["word"].tolist(), sets=6, match={})
    assert len(again) >= 10
    assert again.set_index("word")["condition"].to_dict().items() <= (
        first.set_index("word")["condition"].to_dict().items()
    )


def test_the_balance_shows_the_usual_confounds_though_nothing_is_matched():
    table, _ = drawn(match={}, table="balance")
    assert {*NUMERIC_CONFOUNDS, "part_of_speech", "word_structure"} <= set(table["variable"])


def test_a_characters_frequency_is_counted_in_all_its_words():
    counts = wordfreq.get_frequency_dict("zh")
    total = sum(share * word.count("蜡") for word, share in counts.items())
    assert sr.words(["蜡烛"])["c1_frequency"][0] == pytest.approx(np.log10(total) + 9, abs=0.01)


def test_transparency_crosses_frequency_and_a_match_against_a_factor_is_dropped():
    table, notes = drawn(factor=["transparency", "log_frequency"])
    assert len(table) == 160 and "zipf is not matched" in notes
    methods, _ = drawn(factor=["strokes"], sets=5, table="methods", match={"c1_strokes": 3})
    assert "c1_strokes (within 3)" in methods["methods"][0]
    methods, notes = drawn(factor=["c1_strokes"], sets=5, table="methods")
    assert "strokes is not matched" in notes and "strokes (within" not in methods["methods"][0]


@pytest.mark.parametrize("script", ["simplified", "taiwan", "hong-kong"])
def test_a_list_is_in_one_script_with_that_scripts_strokes(script):
    table, notes = drawn(script=script, fillers=10, pseudowords=90)
    lists, _ = drawn(script=script, table="lists")
    converter = opencc.OpenCC({"simplified": "t2s", "taiwan": "s2tw", "hong-kong": "s2hk"}[script])
    shown = [*table["word"], *lists["word"]]
    assert [converter.convert(to_simplified(word)) for word in shown] == shown
    assert table["word"].map(to_simplified).tolist() == table["form"].tolist()
    assert table["strokes"].tolist() == sr.words(table["word"])["strokes"].tolist()
    other = "Taiwan" if script == "simplified" else "mainland"
    assert not table["flags"].str.contains(other).any()
    assert ("mainly the mainland's" in notes) == (script != "simplified")


def test_the_script_follows_the_candidates_and_brings_its_readings():
    assert script_of(["頭髮", "裡面", "花生"]) == "taiwan"
    assert script_of(["頭髮", "裏面", "花生"]) == "hong-kong"
    assert script_of(["头发", "花生"], "taiwan") == "simplified"
    assert script_of(["花生"], "taiwan") == "taiwan"
    table, _ = drawn(candidates=["危險", "企鵝"], sets=1, match={}, pseudowords=8, practice=0)
    assert table["pinyin"][:2].tolist() == ["wéi xiǎn", "qì é"]
    assert table["strokes"][:2].tolist() == [6 + 15, 6 + 18]  # Unihan gives 阝 two strokes.
    assert simplified_characters().isdisjoint("".join(table["word"]))
    assert dictionary.in_taiwan("看法", "kàn fǎ") == "kàn fǎ"


@pytest.mark.parametrize("form", ["兵具", "白虫", "红鹅", "店书", "输店"])
def test_a_word_a_phrase_a_reversal_or_a_homophone_is_no_pseudoword(form):
    assert not is_made_up(form)


def test_the_pseudowords_that_were_read_are_in_no_word_list():
    forms = labels.read_pseudowords()
    assert len(forms) > 500 and not any(map(is_listed, forms))
    assert wordfreq.get_frequency_dict("zh").keys().isdisjoint(forms)


def test_a_string_that_looks_or_sounds_like_a_word_is_not_put_to_a_reading():
    assert not any(map(is_unmistakable, ["东效", "处快", "指久", "状慈"]))
    assert all(map(is_unmistakable, list(labels.read_pseudowords())[::40]))


def test_a_string_that_occurs_or_sounds_like_a_phrase_is_not_put_to_a_reading():
    usage = Usage(["他频失良机", *["先试买一件"] * 20])
    assert not any(map(usage.is_unheard_of, ["频失", "式买", "案劳"]))  # As in 按劳分配.
    assert usage.is_unheard_of(next(iter(labels.read_pseudowords())))


def test_longer_pseudowords_are_made_for_longer_words():
    table, _ = drawn(factor="zipf", length=[3], sets=4, pseudowords=8)
    made_up = table.query("condition == 'pseudoword'")["word"]
    assert len(made_up) == 8 and set(made_up.str.len()) == {3}
    assert not any(is_listed(part) for word in made_up for part in (word, word[:2], word[1:]))


def test_the_labelled_words_are_in_the_lexicon():
    related = [word for target, words in labels.associates().items() for word in (target, *words)]
    words = [*labels.unfit_words(), *related, *(word for word, _ in labels.meanings())]
    assert pd.Index(words).isin(shipped().index).all()


def test_norms_are_taken_from_the_catalogue_by_name():
    sentrep("stimuli", "--norms", "concrete").refuses("The sets are: subtlex-ch, concreteness")
    sentrep("stimuli", "--norms", "concreteness").refuses("sentrep data concreteness")


def test_high_concreteness_is_concrete_though_the_published_scale_is_the_reverse(real_data):
    flags = ["--norms", "concreteness", "--factor", "concreteness", "--sets", 10]
    table = sentrep("stimuli", *flags).table
    published = table["Mean of Valid Ratings"].astype(float).groupby(table["condition"])
    assert len(table) == 20 and published.max()["high"] < published.min()["low"]

"""Made-up responses with known effects."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import sentrep_core as sr
from sentrep_core.words.lexicon import shipped


@cache
def real_words():
    common = shipped().query("basis == 'rated' and count > 300 and english != ''")
    return common.index[::60][:150].tolist()


def experiment(subjects=12, words=24, slope_sd=25, word_sd=30, seed=0):
    """x and kind vary between words, age and group between subjects, and prime within both."""
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(subjects), words)
    word = np.tile(np.arange(words), subjects)
    rows = pd.DataFrame({"subject": subject, "word": np.array(real_words())[word]})
    rows["x"] = rng.normal(3, 1, words).round(3)[word]
    rows["kind"] = np.array(["opaque", "transparent"])[word // 2 % 2]
    rows["age"] = rng.integers(18, 60, subjects)[subject]
    rows["group"] = np.array(["L1", "L2"])[subject // 2 % 2]
    rows["prime"] = np.array(["related", "unrelated"])[(subject + word) % 2]
    rows["三类"] = np.array(list("甲乙丙"))[word % 3]
    primed = (rows["prime"] == "related") - 0.5
    times = 800 + rng.normal(0, 60, subjects)[subject] + rng.normal(0, word_sd, words)[word]
    times += rng.normal(-20, slope_sd, subjects)[subject] * (rows["x"] - 3)
    times += rng.normal(-30, slope_sd, subjects)[subject] * primed
    times += rng.normal(0, word_sd, words)[word] * primed
    rows["answer"] = (rng.random(len(rows)) < expit((880 - times) / 60)).astype(int)
    rows["rt"] = (times + rng.normal(0, 50, len(rows))).round()
    return rows


def regress(rows, **asked):
    """The table by its first column, and all that was said of it."""
    notes = []
    table = sr.regress(rows, **{"outcome": "rt", "measure": "x"} | asked, report=notes.append)
    return table.set_index(table.columns[0]), " ".join(notes)


def left_out(rows, **asked):
    return regress(rows, table="left-out", **asked)[0]["rows"].to_dict()

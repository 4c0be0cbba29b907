import json

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from torch import nn

from sentrep_research.papers import (
    paper_b,
    paper_b_cells,
    people,
    report,
    shipped,
    similarity,
    verdicts,
)
from sentrep_research.papers.cells import Cell, Experiment, Options
from sentrep_research.papers.registry import EXPERIMENTS, PAPERS
from sentrep_research.papers.trials import climb
from tests.conftest import ROOT, sentrep

STORED_SEEDS = {"b-table4": Options(10, 5)}


def test_an_experiment_resumes_and_redoes_only_stale_cells(tmp_path):
    computed, basis = [], {"search": "a", 0: "a", 1: "a", 2: "a"}

    def compute(name, searched=None):
        computed.append(name)
        return {"value": len(computed), "searched": searched and searched["value"]}

    def cells(asked):
        search = Cell({"seed": -1}, basis["search"], lambda: compute("search"))
        for seed in range(asked.seeds):
            yield Cell({"seed": seed}, basis[seed], lambda found, s=seed: compute(s, found), search)

    experiment = Experiment("toy", cells)
    experiment.run(tmp_path, Options(2, 2))
    basis[0] = "b"
    found = experiment.run(tmp_path, Options(3, 3))
    assert found[["value", "searched"]].to_numpy().tolist() == [[4, 1], [3, 1], [5, 1]]
    basis["search"] = "b"
    experiment.run(tmp_path, Options(1, 1))
    assert computed == ["search", 0, 1, 0, 2, "search", 0]


@pytest.mark.parametrize("peak", [-2, -1, 0, 1, 2])
def test_the_search_finds_the_peak_and_looks_at_both_sides_of_it(peak):
    found = climb(lambda factor: -abs(np.log2(factor) - peak), step=2)
    assert max(found, key=found.get) == 2.0**peak
    assert {2.0 ** (peak - 1), 2.0 ** (peak + 1)} <= set(found)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([0.80, 0.81, 0.82], [0.70, 0.71, 0.72], verdicts.HOLDS),
        ([0.70, 0.71, 0.72], [0.80, 0.81, 0.82], verdicts.FAILS),
        ([0.70, 0.80, 0.90], [0.68, 0.78, 0.88], verdicts.UNCLEAR),
        ([0.801, 0.801], [0.800, 0.800], verdicts.UNCLEAR),
        ([0.80, 0.82] * 10, [0.79, 0.81] * 10, verdicts.UNCLEAR),
        ([0.9], [0.70, 0.71, 0.72], verdicts.UNDECIDED),
    ],
)
def test_a_verdict_needs_a_gap_beyond_the_seeds_spread(first, second, verdict):
    rows = [(row, "c", x) for row, values in (("a", first), ("b", second)) for x in values]
    places = [("a", "c"), ("b", "c")]
    table = verdicts.means(pd.DataFrame(rows, columns=["row", "column", "x"]), "x", places)
    assert verdicts.beats("", table, [tuple(places)]).verdict == verdict


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_stored_results_are_complete_and_belong_to_todays_settings(experiment):
    stored = {tuple(line["key"].values()): line["basis"] for line in experiment.stored_lines()}
    least = experiment.cells(STORED_SEEDS.get(experiment.name, Options(3, 1)))
    assert [cell.key for cell in least if tuple(cell.key.values()) not in stored] == []
    for cell in experiment.cells(Options(10, 10)):
        assert stored.get(tuple(cell.key.values()), cell.digest) == cell.digest, cell.key


@pytest.mark.parametrize("experiment", PAPERS, ids=lambda e: e.name)
def test_every_row_of_a_papers_table_is_measured_or_quoted(experiment):
    summary = experiment.summarise(experiment.stored())
    unmeasured = set(summary.loc[summary["mean"].isna(), "row"])
    assert unmeasured <= {"fastText bag of words", "GloVe bag of words", "Skip-Thought"}
    assert all("nan" not in claim.evidence for claim in experiment.claims(experiment.stored()))


def test_the_manuals_page_is_the_stored_results():
    page = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    assert page == report.manual_page() == sentrep("reproduce", "--stored").out


@pytest.mark.parametrize(
    "experiment",
    [similarity.SIMILARITY, people.RATINGS, people.OPAQUE, people.STRUCTURE, people.LABELS],
    ids=lambda e: e.name,
)
def test_stored_results_come_out_again(real_data, tmp_path, experiment):
    # MiniLM is a download, so its stored cells are taken as they are.
    kept = [
        json.dumps(line)
        for line in experiment.stored_lines()
        if similarity.MINILM in line["key"].values()
    ]
    experiment.path(tmp_path).write_text("".join(f"{line}\n" for line in kept))
    keys = list(next(iter(experiment.cells(Options(1, 1)))).key)
    one, other = (
        table.sort_values(keys, ignore_index=True)
        for table in (experiment.run(tmp_path), experiment.stored())
    )
    pd.testing.assert_frame_equal(one, other, atol=0.01, check_like=True)


def test_the_shipped_glyph_model_scores_as_stored(real_data):
    stored = shipped.ACROSS_SCRIPTS.stored().set_index("model").loc["glyph-news-2026"]
    for name, script in shipped.SCRIPTS.items():
        found = sentrep("evaluate", "thucnews-titles", "--script", script).table["accuracy"][0]
        assert float(found) == pytest.approx(stored[name], abs=0.002)


def test_table_4_gives_the_paired_interval():
    stored = paper_b.TABLE_4.stored()
    cells = paper_b.by_script(stored).query("column == 'news titles'").sort_values("seed")
    sides = [cells.loc[cells["row"] == row, "accuracy"] for row in ("Traditional", "Simplified")]
    row = paper_b.script_differences(stored).loc["news titles"]
    assert row["seeds"] == 10
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_rel(*sides).confidence_interval())


def test_one_seed_gives_no_verdict_on_the_scripts():
    stored = paper_b.TABLE_4.stored().query("seed == 0")
    assert {claim.verdict for claim in paper_b.TABLE_4.claims(stored)} == {verdicts.UNDECIDED}


@pytest.mark.parametrize("experiment", paper_b.EXPERIMENTS[::2], ids=lambda e: e.name)
def test_the_published_model_is_trained_until_it_fits_and_gets_verdicts(experiment):
    cells = experiment.stored()
    published = cells[cells["row"].isin([paper_b_cells.FULL, paper_b_cells.AS_PUBLISHED])]
    published = published[published["seed"] >= 0]
    on_test_rows = published.reindex(columns=["accuracy", "pearson"]).max(axis=1)
    assert (published["on_training_rows"] > on_test_rows + 0.05).all()
    assert verdicts.UNDECIDED not in {claim.verdict for claim in experiment.claims(cells)}


def test_the_original_char_cnn_has_the_parameters_of_its_layers():
    layers = [nn.Conv1d(70, 256, 7), nn.MaxPool1d(3), nn.Conv1d(256, 256, 7), nn.MaxPool1d(3)]
    layers += [*(nn.Conv1d(256, 256, 3) for _ in range(4)), nn.MaxPool1d(3), nn.Flatten()]
    network = nn.Sequential(
        *layers, nn.LazyLinear(1024), nn.Linear(1024, 1024), nn.Linear(1024, 10)
    )
    network(torch.zeros(1, 70, 1014))
    assert paper_b.char_cnn_parameters() == sum(p.numel() for p in network.parameters())


def test_missing_data_is_named_before_anything_trains():
    sentrep("reproduce", "a-table2").refuses("sentrep data wang-similarity")


def test_translations_give_pairs_and_aligned_sub_sentences(write):
    file = write(
        "english\ta\tb\tc\n"
        "x\t甲 乙 丙 丁 ， 戊 己 ， 3.5 庚\t甲 乙 辛 ； 戊 己 。 3.5 子 丑 寅 卯\t\n"
        "y\t天 地\t天 人\t天 地\n"
    )
    table = sentrep("paraphrases", file, "--as-spaced").table
    assert table["kind"].tolist() == ["sentence", "sub-sentence", "sentence"]
    # 戊 己 is the same on both sides, and the parts with 3.5 differ too much in length.
    assert table.iloc[1].tolist() == ["甲 乙 丙 丁", "甲 乙 辛", "sub-sentence", "2"]
    sentrep("paraphrases", write("english,a\nx,甲\n")).refuses("two or more Chinese columns")

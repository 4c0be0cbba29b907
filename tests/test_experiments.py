import pandas as pd
import pytest
from scipy import stats

from sentrep_core.experiments import people, scripts, shipped
from sentrep_core.experiments.cells import Cell, Experiment
from sentrep_core.experiments.registry import EXPERIMENTS


def test_an_experiment_resumes_and_redoes_only_stale_cells(tmp_path):
    computed, basis = [], {0: "a", 1: "a", 2: "a"}

    def cells(seeds):
        for seed in range(seeds):
            yield Cell(
                {"seed": seed},
                basis[seed],
                lambda seed=seed: computed.append(seed) or {"value": len(computed)},
            )

    experiment = Experiment("toy", "", cells)
    experiment.run(tmp_path, 2, print)
    basis[0] = "b"
    assert experiment.run(tmp_path, 3, print)["value"].tolist() == [3, 2, 4]
    assert computed == [0, 1, 0, 2] and len(experiment.stored_lines(tmp_path)) == 3


@pytest.mark.parametrize("experiment", EXPERIMENTS.values(), ids=EXPERIMENTS)
def test_stored_results_are_complete_and_belong_to_the_shipped_models(experiment):
    stored = [(line["key"], line["basis"]) for line in experiment.stored_lines()]
    assert all((cell.key, cell.digest) in stored for cell in experiment.cells(experiment.seeds))


@pytest.mark.parametrize(
    "experiment",
    [shipped.SIMILARITY, people.RATINGS, people.OPAQUE, people.SENSES, scripts.ACROSS_SCRIPTS],
    ids=lambda e: e.name,
)
def test_stored_results_come_out_again(real_data, tmp_path, experiment):
    again = experiment.run(tmp_path, None, print)
    keys = list(next(iter(experiment.cells(1))).key)
    one, other = (
        table.sort_values(keys, ignore_index=True) for table in (again, experiment.stored())
    )
    pd.testing.assert_frame_equal(one, other, atol=0.01, check_like=True)


def test_table_4_gives_the_paired_interval():
    cells = scripts.TABLE_4.stored().query("data == 'thucnews-titles'").sort_values("seed")
    sides = [
        cells.loc[cells["script"] == script, "accuracy"] for script in ("Traditional", "Simplified")
    ]
    row = scripts.TABLE_4.summarise(cells).iloc[0]
    assert row["seeds"] == 10
    assert (row["low"], row["high"]) == pytest.approx(stats.ttest_rel(*sides).confidence_interval())

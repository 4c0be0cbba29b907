"""Each exported script runs in R, and lme4 gives what sentrep gave."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.conftest import skip_outside_ci
from tests.responses import experiment, regress

CODE = 'x"); file.create("ran") # `'


def badly_scaled():
    rows = experiment(seed=5)
    return rows.assign(count=(10 ** (rows["x"] + 1)).round(), rt=rows["rt"] / 1000)


def odd_names():
    rows = experiment(seed=6)
    rows["subject"] = rows["subject"].astype(str).replace({"0": "NA", "1": "007", "2": "=1"})
    return rows.rename(columns={"x": CODE, "rt": "反应时", "age": "if"})


LINEAR = {
    "pilot": (lambda: experiment(10, 16), {}),
    "singular": (lambda: experiment(8, 20, slope_sd=0, word_sd=0, seed=1), {}),
    "two-by-two": (lambda: experiment(24, 32, seed=2), {"measure": "prime", "interaction": "kind"}),
    "between-subjects": (lambda: experiment(16, 20), {"measure": "age", "control": "x"}),
    "mixed-design": (lambda: experiment(16, 20), {"measure": "kind", "interaction": "group"}),
    "three-levels": (lambda: experiment(20, 30), {"measure": "三类", "log": "rt"}),
    "trimmed-inverse": (experiment, {"inverse": True, "trim": (600, 1000), "trim_sd": 2}),
    "badly-scaled": (badly_scaled, {"control": "count"}),
    "odd-names": (odd_names, {"outcome": "反应时", "measure": CODE, "control": "if"}),
    "a-row-a-word": (lambda: experiment(1, 60), {"control": "三类", "interaction": "kind"}),
}
LOGISTIC = {
    "accuracy": (lambda: experiment(20, 24, slope_sd=50), {"outcome": "answer"}),
    "accuracy-by-prime": (
        lambda: experiment(20, 24, slope_sd=60, word_sd=50, seed=3),
        {"outcome": "answer", "measure": "prime"},
    ),
    "accuracy-a-row-a-word": (lambda: experiment(1, 100), {"outcome": "answer"}),
}
RUN_ALL = """
for (folder in list.dirs(getwd(), recursive = FALSE)) {
  setwd(folder)
  source("analysis.R")
  write.csv(coef(summary(model)), "r-terms.csv")
}
setwd("../three-levels")
source("analysis.R")
write.csv(contest(model, diag(3)[2:3, ]), "r-test.csv")
write.csv(as.data.frame(VarCorr(model)), "r-random.csv")
"""


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    if not shutil.which("Rscript"):
        skip_outside_ci("needs R with lmerTest, which Debian has as r-cran-lmertest")
    root = tmp_path_factory.mktemp("exports")
    for name, (rows, asked) in (LINEAR | LOGISTIC).items():
        regress(rows(), export=root / name, **asked)
    (root / "all.R").write_text(RUN_ALL, "utf-8")
    done = subprocess.run(["Rscript", "all.R"], cwd=root, capture_output=True)
    problem = done.stderr.decode(errors="replace")
    if "no package called" in problem:
        skip_outside_ci("needs R's package lmerTest")
    assert done.returncode == 0, problem
    return root


def compare(folder, tolerance):
    ours = pd.read_csv(folder / "terms.csv")
    theirs = pd.read_csv(folder / "r-terms.csv")
    for column, in_r in {"estimate": "Estimate", "se": "Std. Error", "df": "df"}.items():
        if in_r in theirs:
            np.testing.assert_allclose(ours[column], theirs[in_r], tolerance, err_msg=folder.name)
    in_r = theirs.filter(like="Pr(").squeeze()
    np.testing.assert_allclose(ours["p"], in_r, atol=tolerance / 2, err_msg=folder.name)


# One test, so that parallel workers do not each start R.
def test_lme4_repeats_every_fit(exports):
    for name in LINEAR:
        compare(exports / name, 0.01)
    for name in LOGISTIC:
        compare(exports / name, 0.03)
    assert "The fit is singular" in (exports / "singular/results.txt").read_text("utf-8")
    assert not list(exports.rglob("ran"))

    folder = exports / "three-levels"
    np.testing.assert_allclose(
        pd.read_csv(folder / "tests.csv")[["statistic", "df1", "df2", "p"]],
        pd.read_csv(folder / "r-test.csv")[["F value", "NumDF", "DenDF", "Pr(>F)"]],
        0.01,
    )
    variances = pd.read_csv(folder / "r-random.csv").query("var2.isna()")
    np.testing.assert_allclose(
        sorted(pd.read_csv(folder / "random.csv")["sd"]), sorted(variances["sdcor"]), 0.01
    )

"""The experiments' outcome as tables to read, for the Results page and the manual."""

from collections.abc import Iterable

import pandas as pd

from sentrep_core.experiments.cells import Claim, Experiment
from sentrep_core.experiments.registry import PAPERS, SHIPPED
from sentrep_core.experiments.verdicts import LEAST_GAP

THE_PAPERS = (
    "Paper A is Wang, Zhang and Zong's mixed character-word model, and paper B is Liu, Wang and "
    "Yin's 3D-ConvLM."
)
HOW_TO_READ = (
    "A cell is our mean ± its SD, then the number of seeds in brackets and the published figure in "
    "square brackets. Learning rates are chosen on up to 2,000 validation rows, in short "
    f"runs. A verdict counts a difference when it is above {LEAST_GAP} and above twice its "
    "standard error over seeds, which does not cover the luck of the test set."
)


def _cell(line: "pd.Series[float]") -> str:
    parts = []
    if line["seeds"]:
        spread = f" ± {line['sd']:.3f}" if line["seeds"] > 1 else ""
        parts.append(f"{line['mean']:.3f}{spread} ({line['seeds']})")
    if pd.notna(line["published"]):
        parts.append(f"[{line['published']:g}]")
    return " ".join(parts)


def _wide(summary: pd.DataFrame, cells: Iterable[str]) -> pd.DataFrame:
    table = summary.assign(cell=list(cells)).pivot(index="row", columns="column", values="cell")
    table = table.reindex(index=summary["row"].unique(), columns=summary["column"].unique())
    return table.fillna("").rename_axis(index="model", columns=None).reset_index()


def readable(summary: pd.DataFrame) -> list[pd.DataFrame]:
    """A paper's table as it is printed there. Rows that share no column make separate tables."""
    if "published" not in summary:
        counts = [column for column in ("n", "partial_n") if column in summary]
        return [summary.round(3).astype(dict.fromkeys(counts, "Int64"))]
    is_listed = summary["row"].str.startswith("G1")
    listed = summary.assign(row=summary["column"], column="G1: baselines")[is_listed]
    tables = [
        _wide(part, (_cell(line) for _, line in part.iterrows()))
        for part in (listed, summary[~is_listed])
        if len(part)
    ]
    if "parameters" in summary:
        sizes = summary.assign(column="parameters, " + summary["column"])
        tables.append(_wide(sizes, (f"{count / 1e6:.2f} M" for count in sizes["parameters"])))
    return tables


def verdicts(claims: list[Claim]) -> pd.DataFrame:
    return pd.DataFrame(claims, columns=list(Claim._fields))


def _markdown_table(table: pd.DataFrame) -> str:
    rows: list[list[object]] = [
        list(table),
        ["---"] * table.shape[1],
        *table.astype(object).fillna("").to_numpy().tolist(),
    ]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def section(experiment: Experiment, cells: pd.DataFrame) -> str:
    tables = readable(experiment.summarise(cells))
    if claims := experiment.claims(cells):
        tables.append(verdicts(claims))
    parts = [
        f"### {experiment.title}",
        f"`sentrep reproduce {experiment.name}`. {experiment.method}".strip(),
    ]
    return "\n\n".join([*parts, *map(_markdown_table, tables)])


def manual_page() -> str:
    parts = [
        "# Results",
        "`sentrep reproduce --stored` writes this page from the results that come with sentrep. "
        "All were computed on a CPU. [Speed](speed.md) has its own page.",
        "## The shipped models",
        *(section(experiment, experiment.stored()) for experiment in SHIPPED),
        "## The papers' experiments",
        f"{THE_PAPERS} These tables use the papers' recipes, not the shipped models. {HOW_TO_READ}",
        *(section(experiment, experiment.stored()) for experiment in PAPERS),
    ]
    return "\n\n".join(parts) + "\n"

"""The tables and claims of Liu et al., read from the cells."""

from itertools import pairwise

import pandas as pd

from sentrep_core.messages import msg, term
from sentrep_core.metrics import mean_interval
from sentrep_research.papers import paper_b_cells as runs
from sentrep_research.papers import verdicts
from sentrep_research.papers.cells import Claim, described
from sentrep_research.papers.verdicts import HOLDS, grid, means, rows_ahead

_CORPORA = list(runs.CORPORA)
_RIVALS = ["char-CNN", msg("one-hot CNN"), msg("word2vec CNN"), "fastText"]
_NEGLIGIBLE = 0.02
_SCRIPTS = [msg("Simplified"), msg("Traditional")]
_SICK_COLUMNS = ["SICK-E", "SICK-R Pearson", "SICK-R Spearman"]
_STS_COLUMNS = ["STS14 Pearson", "STS14 Spearman"]
_FASTTEXT = msg("fastText bag of words")
_QUOTED = [_FASTTEXT, msg("GloVe bag of words"), "Skip-Thought"]


def _table_2(cells: pd.DataFrame) -> pd.DataFrame:
    places = grid([*runs.CLASSIFIERS, *runs.LIBRARIES], _CORPORA)
    sizes = means(cells, "parameters", places)["mean"].round().astype("Int64")
    return means(cells, "accuracy", places).assign(parameters=sizes)


def char_cnn_parameters(classes: int = 10) -> int:
    """Of the smaller network of Zhang, Zhao and LeCun (2015), from its published layers."""
    alphabet = 70
    channels = 256
    positions = 34  # What their pooling leaves of 1,014 characters.
    convolutions = [7 * alphabet, 7 * channels, *[3 * channels] * 4]
    dense = pairwise([positions * channels, 1024, 1024, classes])
    in_convolutions = sum((inputs + 1) * channels for inputs in convolutions)
    return in_convolutions + sum((inputs + 1) * outputs for inputs, outputs in dense)


def _on_parameters(table: pd.DataFrame) -> Claim:
    """Far fewer is taken to mean under half. Our own char-CNN is too small to stand for theirs."""
    sizes = table["parameters"][table["row"] == runs.FULL]
    has_far_fewer = sizes < char_cnn_parameters() / 2
    verdict = verdicts.PARTLY if has_far_fewer.any() else verdicts.FAILS
    evidence = msg(
        "It has {least:.1f} to {most:.1f} million, since its first dense layer grows with the "
        "texts' length. The smaller of the two original char-CNNs has {original:.1f} million.",
        least=sizes.min() / 1e6,
        most=sizes.max() / 1e6,
        original=char_cnn_parameters() / 1e6,
    )
    claim = msg("3D-ConvLM has far fewer parameters than char-CNN.")
    return Claim(claim, HOLDS if has_far_fewer.all() else verdict, evidence)


def _table_2_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    claims = (
        (msg("3D-ConvLM beats the four baselines."), [runs.FULL], _RIVALS),
        (msg("Several n beat trigrams alone."), [runs.FULL], [runs.TRIGRAM]),
        (msg("Two directions beat the two-layer variant's one."), [runs.TRIGRAM], [runs.TWO_LAYER]),
        (
            msg("Two directions help with the number of kernels held equal."),
            [runs.FULL],
            [runs.ONE_WAY],
        ),
        (
            msg("Not in the paper: 3D-ConvLM beats a linear SVM."),
            [runs.FULL],
            [msg("TF-IDF, linear SVM")],
        ),
    )
    return [*rows_ahead(table, _CORPORA, *claims), _on_parameters(table)]


def by_script(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 4's cells, some of which are Table 2's."""
    shared = [
        name for name, corpus in runs.CORPORA.items() if corpus == runs.SCRIPT_CORPORA.get(name)
    ]
    is_shared = (cells["row"] == runs.FULL) & cells["column"].isin(shared)
    table = cells.assign(row=cells["row"].mask(is_shared, "Simplified"))
    table = table.dropna(subset="accuracy")
    table = table[table["row"].isin(_SCRIPTS) & table["column"].isin(runs.SCRIPT_CORPORA)]
    return table[["column", "row", "seed", "accuracy"]]


def script_differences(cells: pd.DataFrame) -> pd.DataFrame:
    """Traditional less Simplified. The two share each seed, so the interval is of paired runs."""
    accuracies = by_script(cells)
    rows = []
    for column in runs.SCRIPT_CORPORA:
        paired = (
            accuracies[accuracies["column"] == column]
            .pivot(index="seed", columns="row", values="accuracy")
            .dropna()
        )
        difference, low, high = mean_interval(paired["Traditional"] - paired["Simplified"])
        rows.append(
            {
                "column": column,
                "seeds": len(paired),
                "difference": difference,
                "low": low,
                "high": high,
            }
        )
    return pd.DataFrame(rows).set_index("column")


def _table_4(cells: pd.DataFrame) -> pd.DataFrame:
    return means(by_script(cells), "accuracy", grid(_SCRIPTS, list(runs.SCRIPT_CORPORA)))


def _no_difference(low: float, high: float) -> str:
    if low > -_NEGLIGIBLE and high < _NEGLIGIBLE:
        return HOLDS
    if low > _NEGLIGIBLE or high < -_NEGLIGIBLE:
        return verdicts.FAILS
    return verdicts.UNDECIDED


def _table_4_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    claims = []
    for row in script_differences(cells).reset_index().to_dict("records"):
        claim = msg(
            "The script makes no difference beyond {negligible:.0f} points: {corpus}.",
            negligible=_NEGLIGIBLE * 100,
            corpus=term(row["column"]),
        )
        evidence = msg(
            "Traditional less Simplified is {difference:+z.2f} points, in one seed.",
            difference=100 * row["difference"],
        )
        if row["seeds"] > 1:
            evidence = msg(
                "Traditional less Simplified is {difference:+z.2f} points, with a 95% interval of "
                "{low:+z.2f} to {high:+z.2f} over {seeds} paired seeds.",
                difference=100 * row["difference"],
                low=100 * row["low"],
                high=100 * row["high"],
                seeds=row["seeds"],
            )
        claims.append(Claim(claim, _no_difference(row["low"], row["high"]), evidence))
    return claims


def _table_5(cells: pd.DataFrame) -> pd.DataFrame:
    long = cells.melt(["row", "column"], ["accuracy", "pearson", "spearman"], "measure").dropna()
    long = long[long["column"].isin(runs.PAIR_TASKS)]
    long["column"] += long["measure"].map(
        {"accuracy": "", "pearson": " Pearson", "spearman": " Spearman"}
    )
    rows = list(dict.fromkeys([*runs.PAIR_MODELS, *long["row"], *_QUOTED]))
    return means(long, "value", grid(rows, _SICK_COLUMNS + _STS_COLUMNS))


def _table_5_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    table["mean"] = table["mean"].mask(table["row"].isin(_QUOTED), table["published"])
    claims = []
    for row in runs.PAIR_MODELS:
        model = row.removeprefix("3D-ConvLM, ")
        sick = msg(
            "On SICK it is level with fastText's published figures, or better ({model}).",
            model=term(model),
        )
        sts = msg("On STS14 it beats the three published baselines ({model}).", model=term(model))
        (level,) = rows_ahead(table, _SICK_COLUMNS, (sick, [row], [_FASTTEXT]))
        (ahead,) = rows_ahead(table, _STS_COLUMNS, (sts, [row], _QUOTED))
        if level.verdict == verdicts.UNCLEAR:
            level = level._replace(verdict=HOLDS)
        claims += [level, ahead]
    return claims


TABLE_4 = described("b-table4", runs.table_4_cells, _table_4, _table_4_claims)
EXPERIMENTS = [
    described("b-table2", runs.table_2_cells, _table_2, _table_2_claims),
    TABLE_4,
    described("b-table5", runs.table_5_cells, _table_5, _table_5_claims),
]

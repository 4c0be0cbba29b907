"""Paper B's tables and claims, read from the cells. The published figures are from its tables."""

import pandas as pd

from sentrep_core.experiments import paper_b_cells as runs
from sentrep_core.experiments.cells import Claim, Experiment
from sentrep_core.experiments.verdicts import (
    FAILS,
    HOLDS,
    UNCLEAR,
    UNDECIDED,
    beats,
    by_place,
    grid,
    means,
)
from sentrep_core.metrics import mean_interval

_CORPORA = list(runs.CORPORA)
_RIVALS = ["char-CNN", "one-hot CNN", "word2vec CNN", "fastText"]
_ACCURACY = by_place(
    ["articles", "Toutiao", "reviews"],
    {
        runs.FULL: (0.94, 0.86, 0.77),
        runs.TRIGRAM: (0.92, 0.85, 0.76),
        runs.TWO_LAYER: (0.89, 0.84, 0.75),
        "char-CNN": (0.92, 0.84, 0.76),
        "one-hot CNN": (0.86, 0.78, 0.69),
        "word2vec CNN": (0.91, 0.81, 0.68),
        "fastText": (0.91, 0.79, 0.73),
    },
)
_NEGLIGIBLE = 0.02
_SCRIPTS = ["Simplified", "Traditional"]
# The means of the paper's ten runs.
_BY_SCRIPT = by_place(
    ["Toutiao", "reviews"], {"Simplified": (0.857, 0.740), "Traditional": (0.853, 0.737)}
)
_PAIR_COLUMNS = ["SICK-E", "SICK-R Pearson", "SICK-R Spearman", "STS14 Pearson", "STS14 Spearman"]
_QUOTED = {
    "fastText bag of words": (0.78, 0.73, 0.69, 0.54, 0.56),
    "GloVe bag of words": (0.78, 0.79, 0.71, 0.54, 0.55),
    "Skip-Thought": (0.82, 0.59, 0.62, 0.29, 0.35),
}
_PAIRS = by_place(_PAIR_COLUMNS, {runs.AS_PUBLISHED: (0.79, 0.73, 0.70, 0.61, 0.63)} | _QUOTED)


def _table_2(cells: pd.DataFrame) -> pd.DataFrame:
    places = grid([*runs.CLASSIFIERS, *runs.LIBRARIES], _CORPORA)
    sizes = means(cells, "parameters", places)["mean"].round().astype("Int64")
    return means(cells, "accuracy", places, _ACCURACY).assign(parameters=sizes)


def _table_2_claims(cells: pd.DataFrame) -> list[Claim]:
    table = _table_2(cells)

    def ahead(claim: str, row: str, others: list[str]) -> Claim:
        return beats(claim, table, [((row, c), (other, c)) for other in others for c in _CORPORA])

    sizes = table[table["column"] == _CORPORA[0]].set_index("row")["parameters"]
    ours, theirs = sizes[runs.FULL], sizes["char-CNN"]
    return [
        ahead("3D-ConvLM beats the four baselines.", runs.FULL, _RIVALS),
        ahead("Several n beat trigrams alone.", runs.FULL, [runs.TRIGRAM]),
        ahead("Two directions beat the two-layer variant's one.", runs.TRIGRAM, [runs.TWO_LAYER]),
        ahead(
            "Two directions help with the number of kernels held equal.", runs.FULL, [runs.ONE_WAY]
        ),
        Claim(
            "3D-ConvLM has far fewer parameters than char-CNN.",
            HOLDS if ours < theirs / 2 else FAILS,
            f"On news titles it has {ours:,}, and our char-CNN {theirs:,}. Ours is much smaller "
            "than the nine-layer original that the paper compares with.",
        ),
        ahead("Not in the paper: 3D-ConvLM beats a linear SVM.", runs.FULL, ["TF-IDF, linear SVM"]),
    ]


def by_script(cells: pd.DataFrame) -> pd.DataFrame:
    """Table 4's cells, some of which are Table 2's."""
    shared = [
        name for name, corpus in runs.CORPORA.items() if corpus == runs.SCRIPT_CORPORA.get(name)
    ]
    is_shared = (cells["row"] == runs.FULL) & cells["column"].isin(shared)
    found = cells.assign(row=cells["row"].mask(is_shared, "Simplified")).dropna(subset="accuracy")
    found = found[found["row"].isin(_SCRIPTS) & found["column"].isin(runs.SCRIPT_CORPORA)]
    return found[["column", "row", "seed", "accuracy"]]


def script_differences(cells: pd.DataFrame) -> pd.DataFrame:
    """Traditional less Simplified. The two share each seed, so the interval is of paired runs."""
    found, rows = by_script(cells), []
    for column in runs.SCRIPT_CORPORA:
        paired = (
            found[found["column"] == column]
            .pivot(index="seed", columns="row", values="accuracy")
            .dropna()
        )
        rows.append(
            (column, len(paired), *mean_interval(paired["Traditional"] - paired["Simplified"]))
        )
    return pd.DataFrame(rows, columns=["column", "seeds", "difference", "low", "high"]).set_index(
        "column"
    )


def _table_4(cells: pd.DataFrame) -> pd.DataFrame:
    return means(
        by_script(cells), "accuracy", grid(_SCRIPTS, list(runs.SCRIPT_CORPORA)), _BY_SCRIPT
    )


def _no_difference(low: float, high: float) -> str:
    if low > -_NEGLIGIBLE and high < _NEGLIGIBLE:
        return HOLDS
    return FAILS if low > _NEGLIGIBLE or high < -_NEGLIGIBLE else UNDECIDED


def _table_4_claims(cells: pd.DataFrame) -> list[Claim]:
    return [
        Claim(
            f"The script makes no difference beyond {_NEGLIGIBLE * 100:.0f} points: {column}.",
            _no_difference(low, high),
            f"Traditional less Simplified is {100 * difference:+z.2f} points, "
            + (
                f"with a 95% interval of {100 * low:+z.2f} to {100 * high:+z.2f} over {seeds} "
                "paired seeds."
                if seeds > 1
                else "in one seed."
            ),
        )
        for column, seeds, difference, low, high in script_differences(cells).itertuples()
    ]


def _table_5(cells: pd.DataFrame) -> pd.DataFrame:
    long = cells.melt(["row", "column"], ["accuracy", "pearson", "spearman"], "measure").dropna()
    long = long[long["column"].isin(runs.PAIR_TASKS)]
    long["column"] += long["measure"].map(
        {"accuracy": "", "pearson": " Pearson", "spearman": " Spearman"}
    )
    rows = list(dict.fromkeys([*runs.PAIR_MODELS, *long["row"], *_QUOTED]))
    return means(long, "value", grid(rows, _PAIR_COLUMNS), _PAIRS)


def _table_5_claims(cells: pd.DataFrame) -> list[Claim]:
    table = _table_5(cells)
    table["mean"] = table["mean"].mask(table["row"].isin(_QUOTED), table["published"])

    def ahead(claim: str, row: str, columns: list[str], others: list[str]) -> Claim:
        pairs = [((row, column), (other, column)) for column in columns for other in others]
        return beats(f"{claim} ({row.removeprefix('3D-ConvLM, ')}).", table, pairs)

    claims = []
    for row in runs.PAIR_MODELS:
        level = ahead(
            "On SICK it is level with fastText's published figures, or better",
            row,
            _PAIR_COLUMNS[:3],
            list(_QUOTED)[:1],
        )
        claims += [
            level._replace(verdict=HOLDS) if level.verdict == UNCLEAR else level,
            ahead(
                "On STS14 it beats the three published baselines",
                row,
                _PAIR_COLUMNS[3:],
                list(_QUOTED),
            ),
        ]
    return claims


def _described(corpora: dict[str, dict[str, object]]) -> str:
    return "; ".join(
        f"{name}: {c['data']}, "
        + f"{c.get('max_rows', 0):,} training rows, " * ("max_rows" in c)
        + f"the first {c['length']} characters"
        for name, c in corpora.items()
    )


TABLE_4 = Experiment(
    "b-table4",
    "Paper B, Table 4: Simplified against Traditional",
    runs.table_4_cells,
    _table_4,
    10,
    "Test accuracy of the published model, trained and tested within one script, in one font face. "
    "People translated sib200 into each script, and OpenCC converts the others. The model learns "
    "little from sib200's few rows, so the last column uses our preset instead. All are stand-ins, "
    f"so the published figures are not like for like ({_described(runs.SCRIPT_CORPORA)}).",
    _table_4_claims,
    "paper-b",
    ["sib200-traditional", *(corpus["data"] for corpus in runs.SCRIPT_CORPORA.values())],
)
EXPERIMENTS = [
    Experiment(
        "b-table2",
        "Paper B, Table 2: text classification",
        runs.table_2_cells,
        _table_2,
        5,
        "Test accuracy. Every set is a far smaller stand-in, so the published figures are not like "
        f"for like ({_described(runs.CORPORA)}). The baselines are small versions of the "
        "originals.",
        _table_2_claims,
        "paper-b",
        [corpus["data"] for corpus in runs.CORPORA.values()],
    ),
    TABLE_4,
    Experiment(
        "b-table5",
        "Paper B, Table 5: English sentence pairs",
        runs.table_5_cells,
        _table_5,
        5,
        "Accuracy and correlations on the papers' own test sets, from images of English words. For "
        "STS14, models train on the 2012 and 2013 sets without the pairs that recur in 2014, and "
        "the figure is the mean over its six sources; there glyph-pairs-english has 2,000 "
        "detectors of single lower-case words and scores with the cosine. The published model "
        "trains for only four epochs, so its row may understate it. The last three rows are quoted "
        "from the paper. The option --vectors FILE adds a bag of words of your own.",
        _table_5_claims,
        data=list(runs.PAIR_TASKS.values()),
    ),
]

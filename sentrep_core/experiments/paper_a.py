"""Paper A's tables and claims, read from the cells. The published figures are from its tables."""

from functools import partial

import numpy as np
import pandas as pd

from sentrep_core.experiments import paper_a_cells as runs
from sentrep_core.experiments.cells import Claim, Experiment
from sentrep_core.experiments.verdicts import FAILS, HOLDS, PARTLY, beats, by_place, grid, means

_COLUMNS, _GROUPS = list(runs.COMPOSITIONS), list(runs.GROUPS)
G1, (G2, G3, G4, G5) = "G1: baselines", _GROUPS
_PAIR_DATA = ("wang-similarity", "stsb-zh")
_BASELINES = {
    "Average-character": 0.6976, "Average-word": 0.7518, "Char-CNN": 0.8095, "Charagram": 0.8382,
    "PV-DM": 0.7561, "FastSent": 0.7369, "Character TF-IDF": np.nan,
}  # fmt: skip
_SIMILARITY = {(G1, name): figure for name, figure in _BASELINES.items()} | by_place(
    _COLUMNS,
    {
        G2: (0.8484, 0.8496, 0.8507, 0.8286, 0.7726),
        G3: (0.8199, 0.8382, 0.8385, 0.8121, 0.7834),
        G4: (0.8245, 0.8427, 0.8407, 0.8185, 0.7895),
        G5: (0.8471, 0.8517, 0.8521, 0.8408, 0.8000),
    },
)
_ACCURACY = {
    "sentences": (
        (0.7580, 0.7648, 0.7763, 0.7443, 0.7740), (0.7717, 0.7557, 0.7580, 0.7671, 0.7455),
        (0.7877, 0.7785, 0.7626, 0.7831, 0.7537), (0.7900, 0.7694, 0.7763, 0.7752, 0.7631),
        (0.7922, 0.7877, 0.7831, 0.7900, 0.7443),
    ),
    "questions": (
        (0.6170, 0.6246, 0.6269, 0.6196, 0.6741), (0.6185, 0.6153, 0.6142, 0.6261, 0.5693),
        (0.6336, 0.6231, 0.6175, 0.6397, 0.6232), (0.6449, 0.6336, 0.6332, 0.6408, 0.6443),
        (0.6453, 0.6369, 0.6409, 0.6281, 0.6540),
    ),
    "entailment": (
        (0.7061, 0.7700, 0.7651, 0.7310, 0.7635), (0.7454, 0.7753, 0.7810, 0.7521, 0.7691),
        (0.7266, 0.7727, 0.7735, 0.7461, 0.7767), (0.7765, 0.7757, 0.7936, 0.7603, 0.7899),
        (0.7800, 0.7814, 0.8049, 0.7733, 0.7875),
    ),
}  # fmt: skip
_WORDS = {
    G2: (0.4903, 0.4784, 0.4672, 0.4646, 0.4669),
    G3: (0.4311, 0.4496, 0.4470, 0.4562, 0.4535),
    G4: (0.4584, 0.5458, 0.5410, 0.5656, 0.5674),
    G5: (0.5245, 0.5694, 0.5716, 0.5674, 0.5734),
}


def _rows_ahead(claim: str, table: pd.DataFrame, better: list[str], worse: list[str]) -> Claim:
    return beats(claim, table, [((a, c), (b, c)) for a in better for b in worse for c in _COLUMNS])


def _table_2(cells: pd.DataFrame) -> pd.DataFrame:
    return means(
        cells, "pearson", [*_SIMILARITY, *grid(list(runs.ABLATIONS), ["DAN"])], _SIMILARITY
    )


def _wilcoxon(cells: pd.DataFrame) -> Claim:
    from scipy.stats import wilcoxon

    errors = {
        place: np.mean([np.array(text.split(), float) for text in found], axis=0)
        for place, found in cells.dropna(subset="errors").groupby(["row", "column"])["errors"]
    }
    ours = errors.pop((G5, "DAN"))
    del errors[G1, "Character TF-IDF"]  # It is not one of the paper's.
    tests = {
        column if row == G1 else row: wilcoxon(ours, theirs, alternative="less").pvalue
        for (row, column), theirs in errors.items()
    }
    passed = sum(p < 0.01 for p in tests.values())
    figures = "; ".join(
        f"{name} {'< 0.001' if p < 0.001 else f'{p:.3f}'}" for name, p in tests.items()
    )
    return Claim(
        "The mixed model is better than every baseline at p < 0.01 (Wilcoxon).",
        HOLDS if passed == len(tests) else PARTLY if passed else FAILS,
        f"One-sided, on each test pair's error, with DAN in every group. p against {figures}.",
    )


def _table_2_claims(cells: pd.DataFrame) -> list[Claim]:
    table, best = _table_2(cells), (G5, "DAN")
    simple = [
        ((g, c), (g, other))
        for g in _GROUPS
        for c in ("Matrix", "DAN")
        for other in ("Average", "RNN", "LSTM")
    ]
    recurrent = [((g, "Average"), (g, c)) for g in _GROUPS for c in ("RNN", "LSTM")]
    return [
        _rows_ahead("The mixed layer beats the word and averaged layers.", table, [G5], [G3, G4]),
        _rows_ahead("The mixed layer beats characters alone.", table, [G5], [G2]),
        _rows_ahead("Characters alone beat words alone.", table, [G2], [G3]),
        beats("Matrix and DAN are the best compositions.", table, simple),
        beats("The plain average beats RNN and LSTM.", table, recurrent),
        beats(
            "The gate alone beats the averaged layer.", table, [(("gate only", "DAN"), (G4, "DAN"))]
        ),
        beats("So does max-pooling alone.", table, [(("max-pooling only", "DAN"), (G4, "DAN"))]),
        beats(
            "The two together beat either.",
            table,
            [(best, (row, "DAN")) for row in ("gate only", "max-pooling only")],
        ),
        _wilcoxon(cells),
        beats(
            "Not in the paper: the authors' gate beats the printed one.",
            table,
            [(best, ("mixed, printed gate", "DAN"))],
        ),
        beats(
            "Not in the paper: mixed DAN beats character TF-IDF.",
            table,
            [(best, (G1, "Character TF-IDF"))],
        ),
    ]


_SENSE_PLACES = [
    (runs.sense_row(method, count), column)
    for method in ("cluster", "translation")
    for count in runs.SENSES
    for column in ("Average", "DAN")
    if column == "Average" or count == 3
]


def _figure_3(cells: pd.DataFrame) -> pd.DataFrame:
    return means(cells, "pearson", [*grid([G4], ["Average", "DAN"]), *_SENSE_PLACES])


def _figure_3_claims(cells: pd.DataFrame) -> list[Claim]:
    table = _figure_3(cells)
    fewer = [
        tuple((runs.sense_row(method, count), "Average") for count in (2, 5))
        for method in ("cluster", "translation")
    ]
    return [
        beats(
            "One vector a character beats several.",
            table,
            [((G4, column), (row, column)) for row, column in _SENSE_PLACES],
        ),
        beats("Fewer senses beat more.", table, [(few, many) for few, many in fewer]),
    ]


def _task_table(task: str, cells: pd.DataFrame) -> pd.DataFrame:
    rows = [runs.STANDARD, *_GROUPS]
    published = by_place(_COLUMNS, dict(zip(rows, _ACCURACY[task], strict=True)))
    return means(cells, task, grid(rows, _COLUMNS), published)


def _task_claims(task: str, cells: pd.DataFrame) -> list[Claim]:
    table = _task_table(task, cells)
    order = (
        ("Characters beat words.", [G2], [G3])
        if task == "entailment"
        else ("Words beat characters.", [G3], [G2])
    )
    return [
        _rows_ahead(
            "Paraphrase training beats the standard settings.", table, _GROUPS, [runs.STANDARD]
        ),
        _rows_ahead("The mixed layer is the best.", table, [G5], [G2, G3, G4]),
        _rows_ahead(order[0], table, order[1], order[2]),
    ]


def _task_experiment(number: int, task: str, title: str, caveat: str = "") -> Experiment:
    return Experiment(
        f"a-table{number}",
        f"Paper A, Table {number}: {title}",
        partial(runs.task_cells, task),
        partial(_task_table, task),
        5,
        f"Test accuracy. Our data is a stand-in ({runs.TASKS[task]}, up to {runs.TASK_ROWS:,} "
        "training rows), so the published figures are not like for like. Table 2's models are "
        "frozen under one sigmoid layer. In the standard settings, the composition and that layer "
        f"train on the task, over frozen skip-gram word vectors.{caveat}",
        partial(_task_claims, task),
        "paper-a",
        (*_PAIR_DATA, runs.TASKS[task]),
    )


def _table_6(cells: pd.DataFrame) -> pd.DataFrame:
    return means(cells, "words", grid(_GROUPS, _COLUMNS), by_place(_COLUMNS, _WORDS))


def _table_6_claims(cells: pd.DataFrame) -> list[Claim]:
    table, counts = _table_6(cells), cells[["word_pairs", "all_word_pairs"]].max()
    gate = _rows_ahead("The gate improves word vectors over the averaged layer.", table, [G5], [G4])
    covered = " It rests on {:.0f} of the {:.0f} pairs.".format(*counts)
    return [
        gate._replace(evidence=gate.evidence + covered),
        _rows_ahead("The mixed layer beats either unit alone.", table, [G5], [G2, G3]),
    ]


EXPERIMENTS = [
    Experiment(
        "a-table2",
        "Paper A, Table 2: sentence similarity",
        runs.table_2_cells,
        _table_2,
        5,
        "Pearson on the authors' test pairs (their Total), cut by our segmenter. The paraphrases "
        "are theirs too; the starting vectors are ours, from 72 million words where they had 3 "
        "billion. The best of three epochs, or of two for the slow models, is chosen on their "
        "validation pairs and stsb-zh's. The untrained averages and FastSent subtract the mean "
        "vector of running text. PV-DM and FastSent start from our vectors and read "
        "thucnews-articles and the paraphrases, a stand-in for the paper's corpora. Each word "
        "layer's learning rate is searched with DAN and also serves Average, Matrix and the "
        "ablations. RNN's and LSTM's are searched with G3.",
        _table_2_claims,
        "paper-a",
        (*_PAIR_DATA, "thucnews-articles"),
    ),
    Experiment(
        "a-figure3",
        "Paper A, Figure 3: character senses",
        runs.figure_3_cells,
        _figure_3,
        5,
        "As Table 2, with a vector for each sense of a character in the averaged word layer. The "
        "translations are CC-CEDICT's, a stand-in for ICIBA's. The paper prints no figures.",
        _figure_3_claims,
        "paper-a",
        _PAIR_DATA,
    ),
    _task_experiment(
        3,
        "sentences",
        "sentence classes",
        " The corpus behind the vectors may contain Fudan's documents.",
    ),
    _task_experiment(4, "questions", "question classes"),
    _task_experiment(5, "entailment", "entailment"),
    Experiment(
        "a-table6",
        "Paper A, Table 6: word similarity",
        partial(runs.measured_cells, "words"),
        _table_6,
        5,
        "Pearson of the word layers of Table 2's models on WordSim-297, over the pairs whose words "
        "are both in the vocabulary.",
        _table_6_claims,
        "paper-a",
        (*_PAIR_DATA, "wordsim"),
    ),
]

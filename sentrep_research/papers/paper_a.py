"""The tables and claims of Wang et al., read from the cells."""

from functools import partial

import numpy as np
import pandas as pd

from sentrep_core.messages import msg, term
from sentrep_research.papers import paper_a_cells as runs
from sentrep_research.papers.cells import Claim, described
from sentrep_research.papers.verdicts import FAILS, HOLDS, PARTLY, beats, grid, means, rows_ahead

_COLUMNS, _GROUPS = list(runs.COMPOSITIONS), list(runs.GROUPS)
G1, (G2, G3, G4, G5) = "G1: baselines", _GROUPS
_BASELINES = ["Average-character", "Average-word", *runs.NEURAL_BASELINES, "PV-DM", "FastSent"]
_OVERLAP = (G1, msg("Character TF-IDF"))
_TABLE_2 = [
    *grid([G1], _BASELINES),
    _OVERLAP,
    *grid(_GROUPS, _COLUMNS),
    *grid(list(runs.ABLATIONS), ["DAN"]),
]
_SENSES = {
    method: [runs.sense_row(method, n) for n in runs.SENSES]
    for method in ("cluster", "translation")
}
_FIGURE_3 = [(row, "Average") for rows in _SENSES.values() for row in rows]
_FIGURE_3 += [(rows[1], "DAN") for rows in _SENSES.values()]


def _wilcoxon(cells: pd.DataFrame) -> Claim:
    from scipy.stats import wilcoxon

    errors = {
        place: np.mean([np.array(text.split(), float) for text in texts_of], axis=0)
        for place, texts_of in cells.dropna(subset="errors").groupby(["row", "column"])["errors"]
    }
    ours = errors.pop((G5, "DAN"))
    del errors[G1, msg("Character TF-IDF")]  # It is not one of the paper's.
    tests = {
        column if row == G1 else row: wilcoxon(ours, theirs, alternative="less").pvalue
        for (row, column), theirs in errors.items()
    }
    passed = sum(p < 0.01 for p in tests.values())
    figures = "; ".join(
        f"{name} {'< 0.001' if p < 0.001 else f'{p:.3f}'}" for name, p in tests.items()
    )
    return Claim(
        msg("The mixed model is better than every baseline at p < 0.01 (Wilcoxon)."),
        HOLDS if passed == len(tests) else PARTLY if passed else FAILS,
        msg(
            "One-sided, on each test pair's error, with DAN in every group. p against {figures}.",
            figures=term(figures),
        ),
    )


def _table_2_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    def columns_ahead(claim: str, better: list[str], worse: list[str]) -> Claim:
        return beats(
            claim, table, [((g, a), (g, b)) for g in _GROUPS for a in better for b in worse]
        )

    gate, pooling, printed = ([row] for row in runs.ABLATIONS)
    layers = (
        (msg("The mixed layer beats the word and averaged layers."), [G5], [G3, G4]),
        (msg("The mixed layer beats characters alone."), [G5], [G2]),
        (msg("Characters alone beat words alone."), [G2], [G3]),
    )
    ablations = (
        (msg("The gate alone beats the averaged layer."), gate, [G4]),
        (msg("So does max-pooling alone."), pooling, [G4]),
        (msg("The two together beat either."), [G5], gate + pooling),
        (msg("Not in the paper: the authors' gate beats the printed one."), [G5], printed),
    )
    overlap = msg("Not in the paper: mixed DAN beats character TF-IDF.")
    return [
        *rows_ahead(table, _COLUMNS, *layers),
        columns_ahead(
            msg("Matrix and DAN are the best."), ["Matrix", "DAN"], ["Average", "RNN", "LSTM"]
        ),
        columns_ahead(msg("The plain average beats RNN and LSTM."), ["Average"], ["RNN", "LSTM"]),
        _wilcoxon(cells),
        *rows_ahead(table, ["DAN"], *ablations),
        beats(overlap, table, [((G5, "DAN"), _OVERLAP)], exact=[_OVERLAP]),
    ]


def _figure_3_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    one = [((G4, column), (row, column)) for row, column in _FIGURE_3]
    fewer = [((few, "Average"), (many, "Average")) for few, _, many in _SENSES.values()]
    claims = {
        msg("One vector a character beats several."): one,
        msg("Fewer senses beat more."): fewer,
    }
    return [beats(claim, table, pairs) for claim, pairs in claims.items()]


def _task_claims(task: str, table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    claims = (
        (msg("Paraphrase training beats the standard settings."), _GROUPS, [runs.STANDARD]),
        (msg("The mixed layer is the best."), [G5], [G2, G3, G4]),
        (msg("Characters beat words."), [G2], [G3])
        if task == "entailment"
        else (msg("Words beat characters."), [G3], [G2]),
    )
    return rows_ahead(table, _COLUMNS, *claims)


def _table_6_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    claims = (
        (msg("The gate improves word vectors over the averaged layer."), [G5], [G4]),
        (msg("The mixed layer beats either unit alone."), [G5], [G2, G3]),
    )
    gate, mixed = rows_ahead(table, _COLUMNS, *claims)
    used, whole = cells[["word_pairs", "all_word_pairs"]].max()
    covered = " " + msg("It rests on {used:.0f} of the {whole:.0f} pairs.", used=used, whole=whole)
    return [gate._replace(evidence=gate.evidence + covered), mixed]


def _table(measure: str, places: list[tuple[str, str]]) -> "partial[pd.DataFrame]":
    return partial(means, measure=measure, places=places)


_BY_TASK, _BY_WORDS = (
    grid([runs.STANDARD, *_GROUPS], _COLUMNS),
    _table("words", grid(_GROUPS, _COLUMNS)),
)
_BY_SENSES = _table("pearson", [*grid([G4], ["Average", "DAN"]), *_FIGURE_3])
EXPERIMENTS = [
    described("a-table2", runs.table_2_cells, _table("pearson", _TABLE_2), _table_2_claims),
    described("a-figure3", runs.figure_3_cells, _BY_SENSES, _figure_3_claims),
    *(
        described(
            f"a-table{n}",
            partial(runs.task_cells, t),
            _table(t, _BY_TASK),
            partial(_task_claims, t),
        )
        for n, t in enumerate(runs.TASKS, start=3)
    ),
    described("a-table6", partial(runs.measured_cells, "words"), _BY_WORDS, _table_6_claims),
]

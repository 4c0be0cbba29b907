"""The tables and claims of Wang et al., read from the cells."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from sentrep_core.messages import clauses, msg, sentences, term
from sentrep_research.papers import paper_a_cells as runs
from sentrep_research.papers.cells import Claim, described
from sentrep_research.papers.verdicts import FAILS, HOLDS, PARTLY, beats, grid, means, rows_ahead

_COLUMNS = list(runs.COMPOSITIONS)
_GROUPS = list(runs.GROUPS)
G1 = "G1: baselines"
G2 = "G2: characters"
G3 = "G3: words"
G4 = "G4: averaged"
G5 = "G5: mixed"
_BASELINES = ["Average-character", "Average-word", *runs.NEURAL_BASELINES, "PV-DM", "FastSent"]
_OVERLAP = (G1, msg("Character TF-IDF"))
_TABLE_2 = [
    *grid([G1], _BASELINES),
    _OVERLAP,
    *grid(_GROUPS, _COLUMNS),
    *grid(list(runs.ABLATIONS), ["DAN"]),
]
_SENSE_METHODS = ("cluster", "translation")
_FIGURE_3 = [
    *(
        (runs.sense_row(method, senses), "Average")
        for method, senses in product(_SENSE_METHODS, runs.SENSES)
    ),
    *((runs.sense_row(method, 3), "DAN") for method in _SENSE_METHODS),
]
_LABELLED = (runs.sense_row("labelled", 3), "DAN")


def _p_against(baseline: str, p: float) -> str:
    shown = "< 0.001" if p < 0.001 else f"{p:.3f}"
    return msg("{baseline} {p}", baseline=term(baseline), p=shown)


def _wilcoxon(cells: pd.DataFrame) -> Claim:
    from scipy.stats import wilcoxon

    errors = {
        place: np.mean([np.array(text.split(), float) for text in texts], axis=0)
        for place, texts in cells.dropna(subset="errors").groupby(["row", "column"])["errors"]
    }
    ours = errors.pop((G5, "DAN"))
    del errors[_OVERLAP]  # It is not one of the paper's.
    tests = {
        column if row == G1 else row: wilcoxon(ours, theirs, alternative="less").pvalue
        for (row, column), theirs in errors.items()
    }
    passed = sum(p < 0.01 for p in tests.values())
    if passed == len(tests):
        verdict = HOLDS
    elif passed:
        verdict = PARTLY
    else:
        verdict = FAILS
    figures = clauses(_p_against(str(baseline), p) for baseline, p in tests.items())
    return Claim(
        msg("The mixed model is better than every baseline at p < 0.01 (Wilcoxon)."),
        verdict,
        msg(
            "One-sided, on each test pair's error, with DAN in every group. p against {figures}.",
            figures=figures,
        ),
    )


def _table_2_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    def columns_ahead(claim: str, better: list[str], worse: list[str]) -> Claim:
        pairs = [
            ((group, leading), (group, trailing))
            for group, leading, trailing in product(_GROUPS, better, worse)
        ]
        return beats(claim, table, pairs)

    gate = [runs.GATE_ONLY]
    pooling = [runs.POOLING_ONLY]
    printed = [runs.PRINTED_GATE]
    layers = (
        (msg("The mixed layer beats the word and averaged layers."), [G5], [G3, G4]),
        (msg("The mixed layer beats characters alone."), [G5], [G2]),
        (msg("Characters alone beat words alone."), [G2], [G3]),
    )
    ablations = (
        (msg("The gate alone beats the averaged layer."), gate, [G4]),
        (msg("So does max-pooling alone."), pooling, [G4]),
        (msg("The two together beat either."), [G5], gate + pooling),
        (
            msg(
                "Not in the paper: the gate in the authors' code beats the one that the paper "
                "describes."
            ),
            [G5],
            printed,
        ),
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
    one_sense = [((G4, column), (row, column)) for row, column in _FIGURE_3]
    fewer_senses = []
    for method in _SENSE_METHODS:
        fewest = runs.sense_row(method, min(runs.SENSES))
        most = runs.sense_row(method, max(runs.SENSES))
        fewer_senses.append(((fewest, "Average"), (most, "Average")))
    return [
        beats(msg("One vector a character beats several."), table, one_sense),
        beats(msg("Fewer senses beat more."), table, fewer_senses),
        beats(
            msg("Not in the paper: model-labelled senses beat one vector a character."),
            table,
            [(_LABELLED, (G4, "DAN"))],
        ),
    ]


def _task_claims(task: str, table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    claims: list[tuple[str, list[str], list[str]]] = [
        (msg("Paraphrase training beats the standard settings."), _GROUPS, [runs.STANDARD]),
        (msg("The mixed layer is the best."), [G5], [G2, G3, G4]),
    ]
    if task == "entailment":
        claims.append((msg("Characters beat words."), [G2], [G3]))
    else:
        claims.append((msg("Words beat characters."), [G3], [G2]))
    return rows_ahead(table, _COLUMNS, *claims)


def _table_6_claims(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    claims = (
        (msg("The gate improves word vectors over the averaged layer."), [G5], [G4]),
        (msg("The mixed layer beats either unit alone."), [G5], [G2, G3]),
    )
    gate, mixed = rows_ahead(table, _COLUMNS, *claims)
    used = cells["word_pairs"].max()
    whole = cells["all_word_pairs"].max()
    covered = msg("It rests on {used:.0f} of the {whole:.0f} pairs.", used=used, whole=whole)
    return [gate._replace(evidence=sentences([gate.evidence, covered])), mixed]


def _table(measure: str, places: list[tuple[str, str]]) -> "partial[pd.DataFrame]":
    return partial(means, measure=measure, places=places)


_BY_TASK = grid([runs.STANDARD, *_GROUPS], _COLUMNS)
_BY_WORDS = _table("words", grid(_GROUPS, _COLUMNS))
_BY_SENSES = _table("pearson", [*grid([G4], ["Average", "DAN"]), *_FIGURE_3, _LABELLED])
EXPERIMENTS = [
    described("a-table2", runs.table_2_cells, _table("pearson", _TABLE_2), _table_2_claims),
    described("a-figure3", runs.figure_3_cells, _BY_SENSES, _figure_3_claims),
    *(
        described(
            f"a-table{number}",
            partial(runs.task_cells, task),
            _table(task, _BY_TASK),
            partial(_task_claims, task),
        )
        for number, task in enumerate(runs.TASKS, start=3)
    ),
    described("a-table6", partial(runs.measured_cells, "words"), _BY_WORDS, _table_6_claims),
]

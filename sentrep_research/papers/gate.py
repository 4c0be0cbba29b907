"""The paper's gate and the guided one against people, by what each word was to the guide."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from sentrep_core.api import words
from sentrep_core.data.ratings import pku_lending, rating_set
from sentrep_core.messages import msg
from sentrep_core.metrics import spearman
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.runs.guide import guide_groups
from sentrep_core.runs.listing import find_run
from sentrep_core.words.guide import GUIDED, KEPT_OUT, UNRATED
from sentrep_core.words.lexicon import shipped
from sentrep_research.papers.cells import Cell, Claim, Options, Result, described
from sentrep_research.papers.people import held_out, lexicon_digest, on_characters
from sentrep_research.papers.verdicts import NOT_SEEN, SEEN

_GATES = ["c1_gate", "c2_gate"]
_LEAST_SPEARMAN = 0.1


def _measured(model: str, group: str, forms: list[str]) -> pd.DataFrame:
    """Those in the group, which is the guided model's for both models."""
    groups = np.array(guide_groups(find_run(MIXED_MODEL), forms))
    chosen = np.array(forms)[(groups == group) | (group == "all")].tolist()
    return words(chosen, model=model).set_index("word")


def _against_people(model: str, group: str) -> Result:
    lending = pku_lending()
    ratings = rating_set("sememe-scd")["rating"]
    gates = _measured(model, group, held_out(lending.index))[_GATES]
    ratios = _measured(model, group, ratings.index.tolist())["contribution_ratio"].dropna()
    labelled = _measured(model, group, shipped().query("basis != ''").index.tolist())
    sides = labelled[["c1_transparency", "c2_transparency"]].to_numpy().ravel()
    return on_characters(gates.to_numpy(), lending.loc[gates.index].to_numpy()) | {
        "pku_words": len(gates),
        "sememe_words": len(ratios),
        "ratio_spearman": spearman(ratios, ratings[ratios.index]),
        "lexicon_words": len(labelled),
        "gate_with_lexicon": spearman(labelled[_GATES].to_numpy().ravel(), sides),
        "ratio_with_lexicon": spearman(labelled["contribution_ratio"], labelled["transparency"]),
    }


def _cells(options: Options) -> Iterator[Cell]:
    for model in (MIXED_MODEL, PAPERS_MODEL):
        basis = [find_run(model).stamp, find_run(MIXED_MODEL).stamp, lexicon_digest()]
        for group in ("all", GUIDED, KEPT_OUT, UNRATED):
            yield Cell(
                {"model": model, "words": group}, basis, partial(_against_people, model, group)
            )


def _claim(table: pd.DataFrame, cells: pd.DataFrame) -> list[Claim]:
    ratios = cells.query("words == 'all'").set_index("model")["ratio_spearman"]
    own = ratios[PAPERS_MODEL]
    guided = ratios[MIXED_MODEL]
    claim = msg("Wang et al.: max-pooling's contribution ratio encodes a word's transparency.")
    evidence = msg(
        "With their gate, its Spearman with people is {own:+.2f}. The guided model's "
        "{guided:+.2f} was taught, so it does not count for the claim.",
        own=own,
        guided=guided,
    )
    return [Claim(claim, SEEN if own > _LEAST_SPEARMAN else NOT_SEEN, evidence)]


GATE = described("gate", _cells, lambda cells: cells.drop(columns="always_second"), _claim)

"""The guided gate beside the paper's, each with its agreement with people."""

from collections.abc import Callable

from pages._ui.download import download_csv
from pages._ui.models import pick_second_model, side_by_side
from pages._ui.tables import show_table
from pages._ui.text import aside, section
from sentrep_core import api
from sentrep_core.messages import msg, term
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.runs.folder import Need
from sentrep_core.runs.guide import guide_summary
from sentrep_core.runs.model import Model
from sentrep_core.words.guide import GUIDED_GATE_CAVEAT
from sentrep_research.papers.gate import GATE

_COLUMNS = ["word", "c1_gate", "c2_gate", "contribution_ratio"]


def with_second_model(model: Model, need: Need) -> list[Model]:
    """The model, and another to set beside it, unless the user picks the same one."""
    usual = MIXED_MODEL if model.run.name == PAPERS_MODEL else PAPERS_MODEL
    other = pick_second_model(need, usual)
    return [model] if other is None or other.run.name == model.run.name else [model, other]


def gate_provenance(model: Model) -> str:
    """Where the gate came from, and how far to trust it."""
    name, stored = model.run.name, GATE.stored().query("words == 'all'").set_index("model")
    if name in stored.index:
        row = stored.loc[name]
        origin = (
            GUIDED_GATE_CAVEAT
            if name == MIXED_MODEL
            else msg("The paper's gate, which saw no ratings.")
        )
        return msg(
            "{origin} Against people: it finds the opaque character in {opaque_side_found:.0%} of "
            "{one_opaque_words} words, and its ratio has a Spearman of {ratio_spearman:+.2f} with "
            "their ratings.",
            origin=term(origin),
            opaque_side_found=row["opaque_side_found"],
            one_opaque_words=row["one_opaque_words"],
            ratio_spearman=row["ratio_spearman"],
        )
    return msg(
        "{guide_summary} Check against people can test it on people's ratings.",
        guide_summary=term(guide_summary(model.run)),
    )


def show_both_gates(models: list[Model], show: Callable[[Model, int], None]) -> None:
    def with_standing(model: Model, side: int) -> None:
        show(model, side)
        aside(gate_provenance(model))

    side_by_side(models, with_standing)


def gate_tables(models: list[Model], words: list[str]) -> None:
    section(
        msg("The same words in two gates"),
        msg(
            "A higher gate weight means that the model takes more from that constituent. A higher "
            "ratio means that more of the word's vector comes from its characters."
        ),
    )

    found = api.words(words, model=models[0])
    splits = found["form"].tolist(), found["c1"].str.len().tolist()

    def show(model: Model, side: int) -> None:
        gates = model.measures(*splits, words) if side > 1 else found
        table = gates.assign(word=found["word"])[_COLUMNS]
        show_table(table, msg("Gate weights and ratios"), height=min(320, 38 + 35 * len(table)))
        download_csv(table, f"gates-{side}")

    show_both_gates(models, show)

"""The guided gate beside the paper's, each with its agreement with people."""

from collections.abc import Callable

from pages._ui.download import download_csv
from pages._ui.models import pick_second_model, side_by_side
from pages._ui.tables import show_table
from pages._ui.text import aside, section
from sentrep_core import api
from sentrep_core.messages import msg
from sentrep_core.paths import MIXED_MODEL, PAPERS_MODEL
from sentrep_core.runs import Model, Need, guide_summary
from sentrep_core.words import GUIDED_GATE_CAVEAT
from sentrep_research.papers.gate import GATE

_COLUMNS = ["word", "c1_gate", "c2_gate", "contribution_ratio"]


def with_second_model(model: Model, need: Need, is_compared: bool = True) -> list[Model]:
    """The model, and another to set beside it, unless the user picks the same one."""
    usual = MIXED_MODEL if model.run.name == PAPERS_MODEL else PAPERS_MODEL
    second = pick_second_model(need, usual if is_compared else None, is_folded=not is_compared)
    if second is None or second.run.name == model.run.name:
        return [model]
    return [model, second]


def file_name(stem: str, side: int) -> str:
    """The second model's download is told apart from the first's."""
    return stem if side == 1 else f"{stem}-{side}"


def gate_provenance(model: Model) -> str:
    """Where the gate came from, and how far to trust it."""
    name = model.run.name
    checked = GATE.stored().query("words == 'all'").set_index("model")
    if name not in checked.index:
        return msg(
            "{origin} Check against people can test it on people's ratings.",
            origin=guide_summary(model.run),
        )
    if name == MIXED_MODEL:
        origin = GUIDED_GATE_CAVEAT
    else:
        origin = msg("The paper's gate, which saw no ratings.")
    row = checked.loc[name]
    return msg(
        "{origin} Against people: it finds the opaque character in {share:.0%} of {count} words, "
        "and its ratio has a Spearman of {spearman:+.2f} with their ratings.",
        origin=origin,
        share=row["opaque_side_found"],
        count=row["one_opaque_words"],
        spearman=row["ratio_spearman"],
    )


def show_both_gates(models: list[Model], show: Callable[[Model, int], None]) -> None:
    def with_provenance(model: Model, side: int) -> None:
        show(model, side)
        aside(gate_provenance(model))

    side_by_side(models, with_provenance)


def gate_tables(models: list[Model], words: list[str]) -> None:
    section(
        msg("The same words in two gates"),
        msg(
            "A higher gate weight means that the model takes more from that constituent. A higher "
            "ratio means that more of the word's vector comes from its characters."
        ),
    )

    found = api.words(words, model=models[0])
    forms = found["form"].tolist()
    boundaries = found["c1"].str.len().tolist()

    def show(model: Model, side: int) -> None:
        gates = found if side == 1 else model.measures(forms, boundaries, words)
        table = gates.assign(word=found["word"])[_COLUMNS]
        show_table(table, msg("Gate weights and ratios"), height=min(320, 38 + 35 * len(table)))
        download_csv(table, f"gates-{side}")

    show_both_gates(models, show)

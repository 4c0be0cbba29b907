import re

import streamlit as st

from pages._characters.cards import cards, typed_characters
from pages._characters.figures import gate_heatmaps, one_character
from pages._characters.switch import gate_switch
from pages._ui import address, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model
from pages._ui.text import caption, in_script, notice
from pages._ui.translation import tr
from pages._ui.two_gates import file_name, show_both_gates, with_second_model
from sentrep_core.errors import InputError
from sentrep_core.explain import gate_table
from sentrep_core.messages import msg
from sentrep_core.runs import Model, guide_groups

MAX_CARDS = 60
LONGEST_TEXT = 2000
COMMAS = re.compile(r"[，、；;]|,(?!\d)")
"""They part words as a space does, and need no card."""
FIRST_EXAMPLE = "雨衣 马虎 黄瓜 花生 沙发 窗户"
EXAMPLES = {
    msg("Plain and opaque words"): FIRST_EXAMPLE,
    msg("The paper's sentence"): "搭乘 出租车 到 虹桥 机场",
    msg("Its key characters"): "有罪 美洲虎 黄瓜",
    msg("Its opaque words"): "挂靴 扯皮 NBA",
}


def ask_for_text() -> tuple[str, bool]:
    """The text, and whether its spaces are the whole segmentation."""
    text = controls.text(
        msg("A sentence, or words with spaces between them"),
        "text",
        FIRST_EXAMPLE,
        resets=["character"],
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        as_spaced = controls.spacing_switch()
        for label, example in EXAMPLES.items():
            st.button(
                tr(label),
                on_click=address.put,
                kwargs={"text": in_script(example), "character": None},
                type="tertiary",
                icon=":material/lightbulb:",
            )
    if len(text) > LONGEST_TEXT:
        raise InputError(
            msg(
                "The text has {count:,} characters, and this page takes {longest:,}. The "
                "Transparency page takes long lists.",
                count=len(text),
                longest=LONGEST_TEXT,
            )
        )
    return COMMAS.sub(" ", text), as_spaced


def weights(models: list[Model]) -> None:
    text, as_spaced = ask_for_text()
    tables = [gate_table(model.mixed, [text], as_spaced) for model in models]
    for model, table in zip(models, tables, strict=True):
        table["guide"] = guide_groups(model.run, table["form"].tolist())
    words = tables[0].drop_duplicates("item")
    if words.empty:
        raise InputError(msg("Type a sentence or some words."))
    caption(
        msg(
            "A pinker character has a larger gate weight: the word takes more from it. The bar "
            "splits the word between its own, atomic vector (blue) and its characters (orange). "
            "Both describe the model. Word view has the word's model-labelled rating."
        )
    )
    if len(words) > MAX_CARDS:
        notice(
            msg(
                "These are the first {max_cards} of {count} words. The download has them all.",
                max_cards=MAX_CARDS,
                count=len(words),
            )
        )

    on_cards = [table[table["item"] <= MAX_CARDS] for table in tables]

    def show(model: Model, side: int) -> None:
        cards(model, on_cards[side - 1])
        download_csv(tables[side - 1], file_name("character-weights", side))

    show_both_gates(models, show)
    shown = on_cards[0].dropna(subset="position")
    if not shown.empty:
        gate_heatmaps(models, on_cards)
        one_character(models, list(dict.fromkeys(typed_characters(shown))))


def carry_text(view: str) -> None:
    """Each view has its own box and example, and what was typed in one moves to the other."""
    own, other = ("text", "s1") if view == "weights" else ("s1", "text")
    values = address.current().values
    if other in values:
        address.put(**{own: values.get(own, values[other]), other: None})


with frame("characters"):
    view = controls.views({"weights": msg("The weights"), "switch": msg("Open or close a gate")})
    chosen = pick_model("both parts")
    carry_text(view)
    if view == "weights":
        weights(with_second_model(chosen, "both parts", is_compared=False))
    else:
        gate_switch(chosen)

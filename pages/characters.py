from html import escape

import pandas as pd
import streamlit as st

from pages._ui import address, charts, controls
from pages._ui.download import download_both, download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model
from pages._ui.tables import show_table
from pages._ui.text import aside, chip, notice, row_of, section
from sentrep_core import api
from sentrep_core.api import InputError, Model

MAX_CARDS = 60
EXAMPLES = {
    "The paper's sentence": "搭乘 出租车 到 虹桥 机场",
    "Its key characters": "有罪 美洲虎 黄瓜",
    "Its opaque words": "挂靴 扯皮 NBA",
}


def share_bar(ratio: float) -> str:
    parts = ((1 - ratio, charts.ATOMIC, "white"), (ratio, charts.COMPOSITIONAL, "black"))
    cells = (
        f'<span style="width:{share:.1%};background:{fill};color:{ink}">{share:.0%}</span>'
        for share, fill, ink in parts
    )
    return f'<div class="sr-bar">{"".join(cells)}</div>'


def card(word: "pd.Series[str]", weights: pd.DataFrame, shades: tuple[float, float]) -> str:
    by_position = dict(zip(weights["position"], weights["gate_weight"], strict=True))
    characters = []
    for at, (typed, syllable) in enumerate(
        zip(word["word"], api.dictionary.syllables(word["form"]), strict=True), 1
    ):
        weight = by_position.get(at)
        strength = (
            0 if weight is None else 0.08 + 0.8 * (weight - shades[0]) / (shades[1] - shades[0])
        )
        under = "–" if weight is None else f"{weight:.2f}"
        characters.append(
            chip(typed, under, charts.tint(charts.STRENGTH, strength), "sr-large", syllable or " ")
        )
    if word["status"] == api.SKIPPED:
        characters, facts = (
            [chip(word["word"], style="sr-large sr-skipped", over=" ", under=" ")],
            "No vector, so left out.",
        )
    elif word["status"] == api.COMPOSED:
        facts = "Unknown, so built from its characters alone."
    else:
        facts = "Not seen in training, so extrapolated."
        if word["is_trained"]:
            count = int(word["training_count"])
            facts = (
                f"Seen {count:,}× in training."
                if count
                else "Seen in training, outside the main data."
            )
    bar = (
        share_bar(float(word["contribution_ratio"])) if pd.notna(word["contribution_ratio"]) else ""
    )
    gloss = escape(api.dictionary.short_gloss(word["form"]))
    return (
        f'<div class="sr-card">{row_of(characters, "sr-tight")}{bar}<p>{gloss}</p><p '
        f'class="sr-quiet">{facts}</p></div>'
    )


def gate_heatmap(model: Model, forms: list[str], weights: pd.DataFrame) -> None:
    section("Inside the gate")
    centre = 1 if model.run.record.settings["gate"] == "authors" else 0
    st.caption(
        f"The gate scales each of a character's dimensions. Green is above {centre} and orange "
        "below, so each row shows what this word keeps of that character."
    )
    values = api.gate_values(model, forms)
    rows = [
        f"{character} in {word}" for character, word in weights[["character", "word"]].to_numpy()
    ]
    figure = charts.heatmap(values, rows, [str(d) for d in range(values.shape[1])], "gate", centre)
    charts.plot(figure, "Gate values by character and dimension", min(80 + 26 * len(rows), 1400))
    table = pd.DataFrame(values).add_prefix("d")
    download_csv(
        pd.concat([weights[["word", "position", "character"]], table], axis=1), "gate-values"
    )


def one_character(model: Model, characters: list[str]) -> None:
    section("One character across its words")
    character = controls.select("Character", "character", characters, width=160)
    family = api.across_words(model, character, 24).drop_duplicates("word")
    aside(f"{character} {api.dictionary.pinyin(character)}  {api.dictionary.gloss(character, 5)}")
    if family.empty:
        notice(f"No longer word in the vocabulary contains {character}.")
        return
    st.caption(
        "Its gate weight in the most frequent words that contain it. A longer bar means that the "
        "word takes more from it."
    )
    chart = charts.bars(
        family["word"].tolist(),
        family["gate_weight"].tolist(),
        "Gate weight",
        colour=charts.STRENGTH,
    )
    left, right = st.columns([2, 3])
    with left:
        charts.draw(chart, "The character's gate weight in each word")
    with right:
        show_table(
            family.drop(columns="character"), "The character's words", height=24 * len(family) + 60
        )
    download_both(family, lambda: chart, "character-across-words")


with frame("characters"):
    left, right = st.columns([3, 2])
    with left:
        text = controls.text(
            "A sentence, or words with spaces between them",
            "text",
            next(iter(EXAMPLES.values())),
            resets=["character"],
        )
    with right:
        model = pick_model("both parts")
    with st.container(horizontal=True, vertical_alignment="center"):
        as_spaced = controls.spacing_switch()
        for label, example in EXAMPLES.items():
            st.button(
                label, on_click=address.put, kwargs={"text": example, "character": None},
                type="tertiary", icon=":material/lightbulb:",
            )  # fmt: skip
    if len(text) > 2000:
        raise InputError(
            f"The text has {len(text):,} characters, and this page takes 2,000. The Transparency "
            "page takes long lists."
        )
    numbers = api.gates([text], model=model, as_spaced=as_spaced)
    if (words := numbers.drop_duplicates("item")).empty:
        raise InputError("Type a sentence or some words.")
    shown = numbers[numbers["item"] <= MAX_CARDS].dropna(subset="position").reset_index(drop=True)
    st.caption(
        "A pinker character has a larger gate weight: the factor by which the gate lengthens its "
        "vector. The bar splits the word between its own, atomic vector (blue) and its "
        "characters (orange). Both describe the model. For how transparent people find a word, "
        "use the Word view."
    )
    middle, reach = shown["gate_weight"].mean(), max(shown["gate_weight"].std(ddof=0) * 2, 0.1)
    shades = (middle - reach, middle + reach)
    st.html(
        row_of(
            card(word, shown[shown["item"] == word["item"]], shades)
            for _, word in words.head(MAX_CARDS).iterrows()
        )
    )
    if len(words) > MAX_CARDS:
        notice(f"These are the first {MAX_CARDS} of {len(words)} words. The download has them all.")
    if not (has_gate := model.run.record.settings["word_layer"] in ("gate", "mixed")):
        notice("This model has no gate, so the characters of a word all have the same weight.")
    download_csv(numbers, "character-weights")
    if not shown.empty:
        if has_gate:
            gate_heatmap(model, words["form"].tolist()[:MAX_CARDS], shown)
        one_character(model, list(dict.fromkeys(shown["character"])))

from html import escape

import pandas as pd
import streamlit as st

from pages._ui import address, charts, controls
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import frame
from pages._ui.models import pick_mixed
from pages._ui.tables import show_table
from pages._ui.text import aside, chip, notice, row_of
from sentrep_core.analysis import gates
from sentrep_core.analysis.alignment import COMPOSED, SKIPPED, read_words
from sentrep_core.errors import InputError
from sentrep_core.models.mixed import MixedEncoder
from sentrep_core.text import dictionary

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
        zip(word["word"], dictionary.syllables(word["form"]), strict=True), 1
    ):
        weight = by_position.get(at)
        strength = (
            0 if weight is None else 0.08 + 0.8 * (weight - shades[0]) / (shades[1] - shades[0])
        )
        under = "–" if weight is None else f"{weight:.2f}"
        characters.append(
            chip(typed, under, charts.tint(charts.STRENGTH, strength), "sr-large", syllable or " ")
        )
    if word["status"] == SKIPPED:
        characters, facts = (
            [chip(word["word"], style="sr-large sr-skipped", over=" ", under=" ")],
            "No vector, so left out.",
        )
    elif word["status"] == COMPOSED:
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
    gloss = escape(dictionary.short_gloss(word["form"]))
    return (
        f'<div class="sr-card">{row_of(characters, "sr-tight")}{bar}<p>{gloss}</p><p '
        f'class="sr-quiet">{facts}</p></div>'
    )


def gate_heatmap(encoder: MixedEncoder, forms: list[str], weights: pd.DataFrame) -> None:
    st.subheader("Inside the gate", anchor=False)
    centre = 1 if encoder.config.gate == "authors" else 0
    st.caption(
        f"The gate scales each of a character's dimensions. Green is above {centre} and orange "
        "below, so each row shows what this word keeps of that character."
    )
    values = gates.gate_values(encoder, forms)
    rows = [
        f"{character} in {word}" for character, word in weights[["character", "typed"]].to_numpy()
    ]
    figure = charts.heatmap(values, rows, [str(d) for d in range(values.shape[1])], "gate", centre)
    charts.plot(figure, "Gate values by character and dimension", min(80 + 26 * len(rows), 1400))
    table = pd.DataFrame(values).add_prefix("d")
    download_csv(
        pd.concat([weights[["word", "position", "character"]], table], axis=1), "gate-values"
    )


def one_character(encoder: MixedEncoder, characters: list[str]) -> None:
    st.subheader("One character across its words", anchor=False)
    character = controls.select("Character", "character", characters, width=160)
    family = gates.across_words(encoder, character, 24).drop_duplicates("word")
    aside(f"{character} {dictionary.pinyin(character)}  {dictionary.gloss(character, 5)}")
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
    with st.container(horizontal=True):
        download_csv(family, "character-across-words")
        download_figure(lambda: chart, "character-across-words")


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
        _, encoder = pick_mixed("both parts")
    with st.container(horizontal=True, vertical_alignment="center"):
        as_spaced = controls.spacing_switch()
        for label, example in EXAMPLES.items():
            st.button(
                label,
                on_click=address.put,
                kwargs={"text": example, "character": None},
                type="tertiary",
                icon=":material/lightbulb:",
            )
    words = read_words(encoder, text, as_spaced)
    if words.empty:
        raise InputError("Type a sentence or some words.")
    if len(text) > 2000:
        raise InputError(
            f"The text has {len(text):,} characters, and this page takes 2,000. The Transparency "
            "page takes long lists."
        )
    forms = words["form"].tolist()
    words = pd.concat([words, gates.contributions(encoder, forms)], axis=1)
    words["is_trained"] = [form in encoder.training_counts for form in forms]
    weights = gates.character_weights(encoder, forms)
    weights["typed"] = words["word"].to_numpy()[weights["item"].to_numpy(int)]
    shown = weights[weights["item"] < MAX_CARDS]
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
            card(word, shown[shown["item"] == at], shades)
            for at, word in words.head(MAX_CARDS).iterrows()
        )
    )
    if len(words) > MAX_CARDS:
        notice(f"These are the first {MAX_CARDS} of {len(words)} words. The download has them all.")
    if not encoder.has_gate:
        notice("This model has no gate, so the characters of a word all have the same weight.")
    numbers = words.join(
        weights.set_index("item")[["position", "character", "gate_weight", "share"]]
    )
    download_csv(numbers, "character-weights")
    if not shown.empty:
        if encoder.has_gate:
            gate_heatmap(encoder, forms[:MAX_CARDS], shown)
        one_character(encoder, list(dict.fromkeys(shown["character"])))

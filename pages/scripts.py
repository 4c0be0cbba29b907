import numpy as np
import pandas as pd
import streamlit as st

from pages._scripts.results import SCRIPT_NAMES, across_scripts, table_4
from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages
from pages._ui.models import pick_model
from pages._ui.text import caption, notice, reading_note, row_of, say, section
from pages._ui.translation import tr
from sentrep_core.errors import InputError
from sentrep_core.explain import (
    TextExplanation,
    both_scripts,
    compare_glyphs,
    explain_text,
    glyph_images,
    merged_characters,
)
from sentrep_core.messages import comma_list, lines_of, msg
from sentrep_core.runs import Model
from sentrep_core.text import Standard
from sentrep_research.papers.shipped import ONE_SCRIPT

STANDARDS: dict[Standard, str] = {"taiwan": msg("Taiwan"), "hong-kong": msg("Hong Kong")}
MODEL_KEYS = {"Simplified": "model", "Traditional": "second"}
"""What a link calls the model for each script."""
MAX_LENGTH = 80


def bitmaps(model: Model, simplified: str, traditional: str) -> None:
    table = compare_glyphs(model.glyph, simplified, traditional)
    caption(
        msg(
            "From the top: Simplified, Traditional, and the pixels that differ. Under each image "
            "is its share of ink, or the number of differing pixels."
        )
    )
    columns = []
    for row in table.to_dict("records"):
        first, second = glyph_images(model.glyph, [row["simplified"], row["traditional"]])
        differing = str(row["differing_pixels"] or tr(msg("same")))
        tiles = (
            glyphs.tile(glyphs.ink(first), f"{row['simplified_ink']:.0%}", 3),
            glyphs.tile(glyphs.ink(second), f"{row['traditional_ink']:.0%}", 3),
            glyphs.tile(glyphs.differences(first, second), differing, 3),
        )
        columns.append(f"<div>{''.join(tiles)}</div>")
    st.html(row_of(columns, "sr-tight"))
    changed = int((table["simplified"] != table["traditional"]).sum())
    say(
        msg(
            "{changed} of the {total} characters differ. Ink covers {simplified:.0%} of a "
            "Simplified image and {traditional:.0%} of a Traditional one, both drawn in {font}.",
            changed=changed,
            total=len(table),
            simplified=table["simplified_ink"].mean(),
            traditional=table["traditional_ink"].mean(),
            font=model.glyph.assets.vocab["face"],
        )
    )
    merges = [
        msg(
            "Simplified {character} merges {forms}. In this text, in order: {forms_used}.",
            character=row["simplified"],
            forms="/".join(row["merges"].split()),
            forms_used=comma_list(row["traditional"]),
        )
        for row in merged_characters(table).to_dict("records")
    ]
    if merges:
        say(lines_of(merges))
    download_csv(table, "glyph-differences")


def say_in_short(model: Model, texts: dict[str, str]) -> None:
    lines = [msg("The model for Simplified text reads both:")]
    for script, text in texts.items():
        verdict = glyphs.verdict(model.run, explain_text(model.network, text))
        lines.append(msg("Given {script}. {verdict}", script=SCRIPT_NAMES[script], verdict=verdict))
    notice(lines_of(lines))


def reading(model: Model, script: str, text: str) -> TextExplanation:
    explanation = explain_text(model.network, text)
    verdict = glyphs.verdict(model.run, explanation)
    say(msg("Given {script}. {verdict}", script=SCRIPT_NAMES[script], verdict=verdict))
    glyphs.highlighted(explanation, large=False)
    reading_note(explanation.note)
    return explanation


def both_readings(model: Model, texts: dict[str, str], side: int) -> None:
    explanations = {script: reading(model, script, text) for script, text in texts.items()}
    simplified = explanations["Simplified"]
    if len(simplified.units) != len(explanations["Traditional"].units):
        return
    n = next(iter(simplified.directions))
    windows = simplified.ngrams(n)
    strengths = [explanation.activations[n].mean(axis=1) for explanation in explanations.values()]
    names = [tr(SCRIPT_NAMES[script]) for script in explanations]
    caption(
        msg(
            "The mean activation of the {n}-gram detectors on each window. Similar columns mean "
            "that the script matters little.",
            n=n,
        )
    )
    charts.plot(
        charts.heatmap(np.stack(strengths, axis=1), windows, names, "activation"),
        msg("Activations in both scripts"),
        min(60 + 22 * len(windows), 900),
        key=f"activations-{side}",
    )
    table = pd.DataFrame(
        {script: explanation.probabilities for script, explanation in explanations.items()}
    )
    download_csv(table.rename_axis("topic").reset_index(), f"probabilities-{side}")


with frame("scripts"):
    left, right = st.columns([3, 1])
    with left:
        text = controls.text(msg("A text in either script"), "text", "理发店后面发现千年古墓")
    with right:
        standard = controls.select(msg("Traditional standard"), "standard", STANDARDS)
    above = st.container()
    section(
        msg("What two models make of it"),
        msg(
            "Green counts for the predicted topic and orange against it. The deciding n-grams are "
            "underlined."
        ),
    )
    columns = dict(zip(SCRIPT_NAMES, st.columns(2, border=True), strict=True))
    models: dict[str, Model] = {}
    for script, default in ONE_SCRIPT.items():
        with columns[script]:
            label = msg("Model for {script}", script=SCRIPT_NAMES[script])
            models[script] = pick_model(
                "detectors", label, MODEL_KEYS[script], default, is_folded=False
            )
    with above, messages():
        if not models["Simplified"].encoder.read(text):
            raise InputError(msg("Type a text that the font can draw."))
        if len(text) > MAX_LENGTH:
            notice(msg("This page shows the first {max_length} characters.", max_length=MAX_LENGTH))
        simplified, traditional = both_scripts(text[:MAX_LENGTH], standard)
        versions = {"Simplified": simplified, "Traditional": traditional}
        say_in_short(models["Simplified"], versions)
        bitmaps(models["Simplified"], simplified, traditional)
        for side, (name, column) in enumerate(columns.items(), start=1):
            with column:
                both_readings(models[name], versions, side)
    left, right = st.columns(2, gap="large")
    with left:
        across_scripts()
    with right:
        table_4()

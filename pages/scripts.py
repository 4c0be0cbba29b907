import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages
from pages._ui.models import pick_model
from pages._ui.script_results import across_scripts, table_4
from pages._ui.text import notice, reading_note, row_of, say
from sentrep_core.analysis.highlights import explain_text, ngram_text, require_glyph
from sentrep_core.analysis.scripts import both_scripts, compare_glyphs
from sentrep_core.errors import InputError
from sentrep_core.experiments.shipped import ONE_SCRIPT
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.runs.model import Model
from sentrep_core.text.script import Standard

STANDARDS: dict[Standard, str] = {"taiwan": "Taiwan", "hong-kong": "Hong Kong"}
MAX_LENGTH = 80


def bitmaps(encoder: GlyphEncoder, simplified: str, traditional: str) -> None:
    table = compare_glyphs(encoder, simplified, traditional)
    st.caption(
        "From the top: Simplified, Traditional, and the pixels that differ. Under each image is "
        "its share of ink, or the number of differing pixels."
    )
    columns = []
    for row in table.to_dict("records"):
        first, second = encoder.image(row["simplified"]), encoder.image(row["traditional"])
        tiles = (
            glyphs.tile(glyphs.ink(first), f"{row['simplified_ink']:.0%}", 3),
            glyphs.tile(glyphs.ink(second), f"{row['traditional_ink']:.0%}", 3),
            glyphs.tile(
                glyphs.differences(first, second), str(row["differing_pixels"] or "same"), 3
            ),
        )
        columns.append(f"<div>{''.join(tiles)}</div>")
    st.html(row_of(columns, "sr-tight"))
    changed = int((table["simplified"] != table["traditional"]).sum())
    say(
        f"{changed} of {len(table)} change. Ink covers {table['simplified_ink'].mean():.0%} of a "
        f"Simplified image and {table['traditional_ink'].mean():.0%} of a Traditional one, both "
        f"drawn in {encoder.fixed.vocab['face']}."
    )
    merged = (
        table[table["merges"] != ""]
        .groupby(["simplified", "merges"], sort=False)["traditional"]
        .unique()
        .reset_index()
    )
    if len(merged):
        notice(
            "\n".join(
                f"Simplified {one} merges {' and '.join(forms.split())}. Here it is "
                f"{', then '.join(here)}."
                for one, forms, here in merged.to_numpy()
            )
        )
    download_csv(table, "glyph-differences")


def reading(model: Model, texts: dict[str, str], side: int) -> None:
    encoder, rows = require_glyph(model.network), []
    for script, text in texts.items():
        found = explain_text(model.network, text)
        runner_up = found.probabilities.nlargest(2)
        say(
            f"Given {script}: "
            + ", then ".join(f"{topic} {p:.0%}" for topic, p in runner_up.items())
        )
        glyphs.highlighted(found, large=False)
        reading_note(encoder.note(text))
        rows.append(found)
    n = encoder.detectors[0].span
    strength = [found.activations[0].mean(axis=1) for found in rows]
    if len(strength[0]) != len(strength[1]):
        return
    windows = [ngram_text(encoder, rows[0].units[at : at + n]) for at in range(len(strength[0]))]
    st.caption(
        f"The mean activation of the {n}-gram detectors on each window. Two like columns mean that "
        "the script matters little."
    )
    charts.plot(
        charts.heatmap(np.stack(strength, axis=1), windows, list(texts), "activation"),
        "Activations in both scripts",
        min(60 + 22 * len(windows), 900),
        key=f"activations-{side}",
    )
    table = pd.DataFrame(
        {script: found.probabilities for script, found in zip(texts, rows, strict=True)}
    )
    download_csv(table.rename_axis("topic").reset_index(), f"probabilities-{side}")


with frame("scripts"):
    left, right = st.columns([3, 1])
    with left:
        text = controls.text("A text in either script", "text", "理发店后面发现千年古墓")
    with right:
        standard = controls.select("Traditional standard", "standard", STANDARDS)
    above, models = st.container(), []
    st.subheader("What two models make of it", anchor=False)
    st.caption(
        "Green counts for the predicted topic and orange against it. The deciding n-grams are "
        "underlined."
    )
    sides = st.columns(2, border=True)
    for column, key, (script, name) in zip(
        sides, ("model", "second"), ONE_SCRIPT.items(), strict=True
    ):
        with column:
            models.append(pick_model("detectors", f"Model for {script}", key, name))
    with above, messages():
        encoder = require_glyph(models[0].network)
        if not encoder.read(text):
            raise InputError("Type a text that the font can draw.")
        if len(text) > MAX_LENGTH:
            notice(f"This page shows the first {MAX_LENGTH} characters.")
        versions = dict(zip(ONE_SCRIPT, both_scripts(text[:MAX_LENGTH], standard), strict=True))
        reading_note(" ".join(encoder.cut_note(list(versions.values()))))
        bitmaps(encoder, *versions.values())
        for side, (column, model) in enumerate(zip(sides, models, strict=True), start=1):
            with column:
                reading(model, versions, side)
    left, right = st.columns(2, gap="large")
    with left:
        across_scripts()
    with right:
        table_4()

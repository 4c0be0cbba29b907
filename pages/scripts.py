import numpy as np
import pandas as pd
import streamlit as st

from pages._scripts.results import across_scripts, table_4
from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import frame, messages
from pages._ui.models import pick_model
from pages._ui.text import caption, notice, reading_note, row_of, say, section
from pages._ui.translation import tr, tr_term
from sentrep_core.errors import InputError
from sentrep_core.explain.alignment import read_words
from sentrep_core.explain.highlights import explain_text, glyph_images
from sentrep_core.explain.scripts import both_scripts, compare_glyphs
from sentrep_core.messages import msg, term
from sentrep_core.runs.model import Model
from sentrep_core.text.script import Standard
from sentrep_research.papers.shipped import ONE_SCRIPT

STANDARDS: dict[Standard, str] = {"taiwan": msg("Taiwan"), "hong-kong": msg("Hong Kong")}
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
        tiles = (
            glyphs.tile(glyphs.ink(first), f"{row['simplified_ink']:.0%}", 3),
            glyphs.tile(glyphs.ink(second), f"{row['traditional_ink']:.0%}", 3),
            glyphs.tile(
                glyphs.differences(first, second),
                str(row["differing_pixels"] or tr_term("same")),
                3,
            ),
        )
        columns.append(f"<div>{''.join(tiles)}</div>")
    st.html(row_of(columns, "sr-tight"))
    changed = int((table["simplified"] != table["traditional"]).sum())
    say(
        msg(
            "{changed} of {count} change. Ink covers {mean:.0%} of a Simplified image and "
            "{mean2:.0%} of a Traditional one, both drawn in {face}.",
            changed=changed,
            count=len(table),
            mean=table["simplified_ink"].mean(),
            mean2=table["traditional_ink"].mean(),
            face=table.attrs["face"],
        )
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
                msg(
                    "Simplified {one} merges {split}. Here it is {here}.",
                    one=one,
                    split="/".join(forms.split()),
                    here=" → ".join(here),
                )
                for one, forms, here in merged.to_numpy()
            )
        )
    download_csv(table, "glyph-differences")


def reading(model: Model, texts: dict[str, str], side: int) -> None:
    rows = []
    for script, text in texts.items():
        explanation = explain_text(model.network, text)
        (first, top), (second, close) = explanation.probabilities.nlargest(2).items()
        say(
            msg(
                "Given {script}: {first} {top:.0%}, then {second} {close:.0%}",
                script=term(script),
                first=term(first),
                top=top,
                second=term(second),
                close=close,
            )
        )
        glyphs.highlighted(explanation, large=False)
        reading_note(explanation.note)
        rows.append(explanation)
    n = next(iter(rows[0].directions))
    strength = [explanation.activations[n].mean(axis=1) for explanation in rows]
    if len(strength[0]) != len(strength[1]):
        return
    windows = rows[0].ngrams(n)
    caption(
        msg(
            "The mean activation of the {n}-gram detectors on each window. Two like columns mean "
            "that the script matters little.",
            n=n,
        )
    )
    charts.plot(
        charts.heatmap(np.stack(strength, axis=1), windows, list(map(tr, texts)), "activation"),
        msg("Activations in both scripts"),
        min(60 + 22 * len(windows), 900),
        key=f"activations-{side}",
    )
    table = pd.DataFrame(
        {script: explanation.probabilities for script, explanation in zip(texts, rows, strict=True)}
    )
    download_csv(table.rename_axis("topic").reset_index(), f"probabilities-{side}")


with frame("scripts"):
    left, right = st.columns([3, 1])
    with left:
        text = controls.text(msg("A text in either script"), "text", "理发店后面发现千年古墓")
    with right:
        standard = controls.select(msg("Traditional standard"), "standard", STANDARDS)
    above, models = st.container(), []
    section(
        msg("What two models make of it"),
        msg(
            "Green counts for the predicted topic and orange against it. The deciding n-grams are "
            "underlined."
        ),
    )
    sides = st.columns(2, border=True)
    for column, key, (script, name) in zip(
        sides, ("model", "second"), ONE_SCRIPT.items(), strict=True
    ):
        with column:
            models.append(
                pick_model("detectors", msg("Model for {script}", script=term(script)), key, name)
            )
    with above, messages():
        if read_words(models[0].encoder, text).empty:
            raise InputError(msg("Type a text that the font can draw."))
        if len(text) > MAX_LENGTH:
            notice(msg("This page shows the first {max_length} characters.", max_length=MAX_LENGTH))
        versions = dict(zip(ONE_SCRIPT, both_scripts(text[:MAX_LENGTH], standard), strict=True))
        bitmaps(models[0], *versions.values())
        for side, (column, model) in enumerate(zip(sides, models, strict=True), start=1):
            with column:
                reading(model, versions, side)
    left, right = st.columns(2, gap="large")
    with left:
        across_scripts()
    with right:
        table_4()

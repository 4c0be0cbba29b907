import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, glyphs
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import frame, link, messages
from pages._ui.models import pick_model
from pages._ui.text import aside, notice, reading_note, row_of, say
from sentrep_core.analysis.highlights import explain_text, ngram_text, require_glyph
from sentrep_core.analysis.scripts import both_scripts, compare_glyphs
from sentrep_core.errors import InputError
from sentrep_core.experiments.paper_b import TABLE_4, by_script, script_differences
from sentrep_core.experiments.paper_b_cells import SCRIPT_CORPORA
from sentrep_core.experiments.shipped import ACROSS_SCRIPTS, ONE_SCRIPT
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.paths import GLYPH_MODEL
from sentrep_core.runs.model import Model
from sentrep_core.text.script import Standard

STANDARDS: dict[str, Standard] = {"Taiwan": "taiwan", "Hong Kong": "hong-kong"}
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


def across_scripts() -> None:
    st.subheader("Each training script on each test script", anchor=False)
    trained_on = {model: f"Trained on {script}" for script, model in ONE_SCRIPT.items()}
    trained_on[GLYPH_MODEL] = "Trained on both"
    cells = ACROSS_SCRIPTS.stored().set_index("model").loc[list(trained_on)]
    st.caption(
        "The shipped models' accuracy on the test headlines of thucnews-titles, with a column for "
        "each script that they are tested on. A row whose cells differ minds the script."
    )
    figure = charts.heatmap(
        cells.to_numpy(),
        list(trained_on.values()),
        cells.columns.tolist(),
        "accuracy",
        numbers=".1%",
    )
    charts.plot(
        figure.update_traces(showscale=False, zmin=0.5, zmax=1.1, textfont_size=20),
        "Accuracy across scripts",
        240,
    )
    download_csv(cells.reset_index(), "across-scripts")
    aside("To rerun: sentrep reproduce across-scripts")


@st.cache_resource(show_spinner=False)
def seeds_on(column: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    stored = TABLE_4.stored()
    cells = by_script(stored).query("column == @column").rename(columns={"row": "script"})
    return cells, script_differences(stored)


def table_4() -> None:
    st.subheader("The paper's Table 4", anchor=False)
    titles = "news titles"
    cells, differences = seeds_on(titles)
    summary, by = differences.loc[titles], cells.groupby("script")["accuracy"].mean()
    st.caption(
        "The published architecture, trained and tested within one script, on "
        f"{SCRIPT_CORPORA[titles]['max_rows']:,} of the training headlines. Each dot is one seed. "
        "Rows that overlap mean that the script makes little difference."
    )
    dots = (
        alt.Chart(cells)
        .mark_circle(size=110, opacity=0.6, color=charts.STRENGTH)
        .encode(
            x=alt.X(
                "accuracy:Q",
                title="Test accuracy",
                scale=alt.Scale(zero=False),
                axis=alt.Axis(format=".1%"),
            ),
            y=alt.Y("script:N", title=None),
            tooltip=["seed:Q", alt.Tooltip("accuracy:Q", format=".2%")],
        )
        .properties(height=alt.Step(45))
    )
    charts.draw(dots, "Accuracy of each seed in each script")
    verdict = (
        "includes zero, as the paper would expect"
        if summary["low"] <= 0 <= summary["high"]
        else "excludes zero, where the paper finds no difference"
    )
    say(
        f"Over {summary['seeds']:.0f} seeds: Simplified {by['Simplified']:.1%}, Traditional "
        f"{by['Traditional']:.1%}. Traditional minus Simplified is "
        f"{100 * summary['difference']:+.2f} points, with a 95% interval of "
        f"{100 * summary['low']:+.2f} to {100 * summary['high']:+.2f}. That {verdict}."
    )
    aside(
        "Published: 0.94 in both scripts (Liu, Wang and Yin, Table 4), on far more and longer "
        "texts. To rerun ours: sentrep reproduce b-table4"
    )
    with st.container(horizontal=True):
        download_csv(cells, "table-4")
        download_figure(lambda: dots, "table-4")
    link("results", "The same on three more data sets", table=TABLE_4.name)


with frame("scripts"):
    left, right = st.columns([3, 1])
    text = left.text_input(
        "A text in either script", "理发店后面发现千年古墓", key="text", bind="query-params"
    )
    standard = right.selectbox(
        "Traditional standard", list(STANDARDS), key="standard", bind="query-params"
    )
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
        versions = dict(
            zip(ONE_SCRIPT, both_scripts(text[:MAX_LENGTH], STANDARDS[standard]), strict=True)
        )
        reading_note(encoder.note(text[:MAX_LENGTH]))
        bitmaps(encoder, *versions.values())
        for side, (column, model) in enumerate(zip(sides, models, strict=True), start=1):
            with column:
                reading(model, versions, side)
    left, right = st.columns(2, gap="large")
    with left:
        across_scripts()
    with right:
        table_4()

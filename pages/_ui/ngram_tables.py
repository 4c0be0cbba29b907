"""The N-gram detectors page: each topic's top n-grams, and one detector's."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import link
from pages._ui.models import remembered
from pages._ui.ngram_text import text_box
from pages._ui.tables import show_table
from pages._ui.text import aside, language, notice, reading_note, row_of
from pages._ui.upload import upload_table
from sentrep_core.analysis import highlights, ngrams
from sentrep_core.analysis.highlights import TextExplanation
from sentrep_core.data.catalogue import catalogue
from sentrep_core.data.datasets import SAMPLES, load_examples
from sentrep_core.errors import InputError
from sentrep_core.models.glyph import BLANK, GlyphEncoder
from sentrep_core.runs.model import Model

RANKINGS: dict[ngrams.Ranking, str] = {
    "contribution": "Contribution to the topic",
    "count": "The paper's count",
}
MAX_TOPICS = 20


@st.cache_resource(max_entries=3, show_spinner="Reading the training texts")
def _training_texts(_model: Model, stamp: str) -> pd.DataFrame:
    return load_examples(_model.run.config).splits["train"]


def _texts_at_hand(model: Model) -> pd.DataFrame | None:
    """Only a data set that we know: a run from elsewhere must not make us open its paths."""
    config = model.run.config
    known = config.data in SAMPLES or (
        config.data in catalogue() and catalogue()[config.data].is_at_hand
    )
    return _training_texts(model, model.run.stamp) if known and not config.also_validate else None


def _tables(model: Model) -> tuple[ngrams.NgramTables, pd.DataFrame | None]:
    with st.expander("Count in my own texts"):
        upload = upload_table(
            "A table of texts. Without labels, the predicted topics are used.",
            "texts",
            ["text"],
            ["label"],
        )
    if upload is None:
        return ngrams.stored_ngrams(model.run), None
    own = pd.DataFrame({role: upload.cells(role) for role in upload.columns})
    labels = upload.cells("label") if "label" in own else None
    tables = remembered(
        ("ngrams", upload.key, model.run.stamp), "Running the detectors",
        lambda progress: ngrams.count_ngrams(model.network, upload.cells("text"), labels, progress),
    )  # fmt: skip
    notice(" ".join([f"Counted in the {len(own):,} texts of {upload.table.name}.", *tables.notes]))
    return tables, own


def _in_context(model: Model, texts: pd.DataFrame | None, choices: list[str]) -> None:
    st.subheader("In context", anchor=False)
    texts = _texts_at_hand(model) if texts is None else texts
    if texts is None:
        aside(
            f"The texts of {model.run.config.data} are not on this computer. Upload some above, "
            "or fetch a public set on the Training page."
        )
        return
    ngram = controls.select("N-gram", "ngram", choices, width=220)
    rows = "".join(
        f'<tr lang="{language(before + after)}"><td class="sr-quiet">{escape(label)}</td>'
        '<td style="text-align:right">'
        f"{escape(before)}</td><td><b>{escape(middle)}</b></td><td>{escape(after)}</td></tr>"
        for label, before, middle, after in ngrams.in_context(texts, ngram).to_numpy()
    )
    st.html(f'<table class="sr-context">{rows}</table>')


def by_topic(model: Model, encoder: GlyphEncoder) -> None:
    spans = [group.span for group in encoder.detectors]
    with st.container(horizontal=True):
        n = controls.choice("n", "n", spans, resets=["ngram", "window"])
        by = controls.choice("Ranked by", "by", RANKINGS)
        top = controls.slider("For each topic", "top", 5, 1, ngrams.STORED_TOP, width=240)
    tables, texts = _tables(model)
    leaders = ngrams.top_ngrams(tables.by_topic, n, top, by)
    st.caption(
        "The paper counts, for each text and each detector, the n-gram that excites it most, "
        "which favours anything frequent."
        if by == "count"
        else (
            "Contribution adds up how much an n-gram raises its topic's score, so n-grams that "
            "are merely frequent drop out."
        )
    )
    topics = leaders["topic"].unique()[:MAX_TOPICS]
    cards, style = [], "z.1f" if by == "contribution" and leaders[by].min() < 10 else ",.0f"
    for topic in topics:
        lines = "".join(
            f'<p><span lang="{language(ngram)}" '
            f'style="font-size:1.25rem;white-space:pre">{escape(ngram)}</span> {value:{style}}'
            f'<br><span class="sr-quiet">{escape(gloss) or "&nbsp;"}</span></p>'
            for ngram, value, gloss in leaders.loc[
                leaders["topic"] == topic, ["ngram", by, "gloss"]
            ].to_numpy()
        )
        cards.append(
            f'<div class="sr-card" style="width:10.5rem"><b>{escape(topic)}</b>{lines}</div>'
        )
    st.html(row_of(cards, "sr-even"))
    if leaders["topic"].nunique() > MAX_TOPICS:
        aside(f"These are the first {MAX_TOPICS} topics. The download has them all.")
    download_csv(leaders, "top-ngrams")
    st.subheader("Each n-gram across the topics", anchor=False)
    st.caption(
        "A strong cell alone in its row is an n-gram that belongs to one topic. Up to five "
        "are shown for each topic."
    )
    shown = (
        leaders.loc[leaders["topic"].isin(topics) & (leaders["rank"] <= 5), "ngram"]
        .unique()
        .tolist()
    )
    grid = tables.by_topic[tables.by_topic["n"] == n].pivot(
        index="topic", columns="ngram", values=by
    )
    grid = grid.reindex(index=topics, columns=shown).fillna(0).clip(lower=0)
    charts.plot(
        charts.heatmap(grid.to_numpy().T, shown, list(topics), by),
        "Topic by n-gram",
        min(140 + 20 * len(shown), 1240),
    )
    _in_context(model, texts, leaders["ngram"].unique().tolist())


def _step_through(encoder: GlyphEncoder, found: TextExplanation, group: int, detector: int) -> None:
    st.subheader("One window at a time", anchor=False)
    try:
        kernel, bias = highlights.pixel_kernel(encoder, group, detector)
    except InputError as error:
        aside(str(error))
        link(
            "ngrams",
            "See kernels as images, with glyph-news-pixels",
            model="glyph-news-pixels",
            view="detector",
        )
        return
    activations = found.activations[group][:, detector]
    start = int(activations.argmax())
    if len(activations) > 1:
        start = controls.slider("Window", "window", start + 1, 1, len(activations)) - 1
    units = (found.units + [BLANK] * len(kernel))[start : start + len(kernel)]
    images = np.stack([encoder.image(unit) for unit in units])
    products, largest = kernel * images / 255, float(np.quantile(abs(kernel), 0.98))
    st.caption(
        "Each inked pixel is multiplied by the kernel's weight there: green adds and orange "
        "subtracts. The sum, floored at zero, is the activation."
    )
    zoom = 4 if encoder.config.unit == "character" else 2
    sign = '<span class="sr-sign">{}</span>'.format
    st.html(
        row_of(
            [
                row_of(
                    (
                        glyphs.tile(glyphs.ink(i), u, zoom)
                        for i, u in zip(images, units, strict=True)
                    ),
                    "sr-tight",
                ),
                sign("×"),
                row_of(
                    (glyphs.tile(glyphs.signed(k, largest), "kernel", zoom) for k in kernel),
                    "sr-tight",
                ),
                sign("="),
                row_of(
                    (
                        glyphs.tile(glyphs.signed(p, largest), f"{p.sum():+.2f}", zoom)
                        for p in products
                    ),
                    "sr-tight",
                ),
                sign(f"with the bias {bias:+.2f} → <b>{max(products.sum() + bias, 0):.2f}</b>"),
            ]
        )
    )


def one_detector(model: Model, encoder: GlyphEncoder) -> None:
    text = text_box()
    found = highlights.explain_text(model.network, text)
    reading_note(encoder.note(text))
    spans = [group.span for group in encoder.detectors]
    with st.container(horizontal=True):
        n = controls.choice("n", "n", spans, resets=["ngram", "window"])
        group = spans.index(n)
        directions = encoder.detectors[group].directions
        number = controls.number(
            "Detector",
            "detector",
            None,
            1,
            len(directions),
            placeholder="The most decisive",
            width=220,
        )
    number = number or int(found.contributions[group].sum(axis=0).argmax()) + 1
    favourites = _tables(model)[0].by_detector
    favourites = favourites[(favourites["n"] == n) & (favourites["detector"] == number)]
    favourites = favourites.assign(gloss=favourites["ngram"].map(ngrams.ngram_gloss))
    st.subheader(f"{n}-gram detector {number}, reading {directions[number - 1]}", anchor=False)
    left, right = st.columns(2)
    with left:
        st.caption("Its response to each window of your text. A longer bar is a stronger response.")
        values = found.activations[group][:40, number - 1].tolist()
        labels = [
            f"{at + 1}  {highlights.ngram_text(encoder, found.units[at : at + n])}"
            for at in range(len(values))
        ]
        charts.draw(
            charts.bars(labels, values, "Activation", colour=charts.STRENGTH),
            "The detector along the text",
        )
        if len(found.activations[group]) > len(values):
            aside(f"These are the first {len(values)} windows.")
    with right:
        st.caption("The n-grams that excite it most in the texts counted.")
        show_table(favourites[["ngram", "activation", "gloss"]], "Its strongest n-grams")
        download_csv(favourites, "detector-ngrams")
    _step_through(encoder, found, group, number - 1)

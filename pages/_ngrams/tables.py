"""The N-gram detectors page: each topic's top n-grams, and one detector's."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from pages._ngrams.one_text import text_box
from pages._ui import charts, controls, glyphs
from pages._ui.download import download_csv
from pages._ui.frame import link
from pages._ui.models import remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, language, notice, reading_note, row_of, section
from pages._ui.translation import current_language, tr, tr_term
from pages._ui.upload import upload_table
from sentrep_core.data.catalogue import catalogue
from sentrep_core.data.datasets import SAMPLES, load_examples
from sentrep_core.errors import InputError
from sentrep_core.explain.highlights import (
    TextExplanation,
    explain_text,
    glyph_images,
    pixel_kernel,
)
from sentrep_core.explain.ngrams import (
    STORED_TOP,
    NgramTables,
    Ranking,
    count_ngrams_in,
    in_context,
    ngram_gloss,
    top_ngrams,
)
from sentrep_core.messages import msg, term
from sentrep_core.runs.analyses import stored_ngrams
from sentrep_core.runs.model import Model

RANKINGS: dict[Ranking, str] = {
    "contribution": msg("Contribution to the topic"),
    "count": msg("The paper's count"),
}
MAX_TOPICS = 20


@st.cache_resource(max_entries=3, show_spinner=False)
def _training_texts(_model: Model, names: list[str], stamp: str) -> pd.DataFrame:
    configs = (_model.run.config.model_copy(update={"data": n, "also_validate": ""}) for n in names)
    return pd.concat(load_examples(config).splits["train"] for config in configs)


def _texts_at_hand(model: Model) -> pd.DataFrame | None:
    """Only data sets that we know: a run from elsewhere must not make us open its paths."""
    known = [*SAMPLES, *(name for name, source in catalogue().items() if source.is_at_hand)]
    if model.run.config.data not in known:
        return None
    names = [n for n in (model.run.config.data, model.run.config.also_validate) if n in known]
    with st.spinner(tr(msg("Reading the training texts"))):
        return _training_texts(model, names, model.run.stamp)


def _tables(model: Model) -> tuple[NgramTables, pd.DataFrame | None]:
    with st.expander(tr(msg("Count in my own texts"))):
        upload = upload_table(
            msg("A table of texts. Without labels, the predicted topics are used."),
            "texts",
            ["text"],
            ["label"],
        )
    if upload is None:
        return stored_ngrams(model.run), None
    tables = remembered(
        ("ngrams", upload.key, model.run.stamp),
        msg("Running the detectors"),
        lambda progress: count_ngrams_in(model.network, upload, progress),
    )
    own = pd.DataFrame({role: upload.cells(role) for role in upload.columns})
    notice(
        " ".join(
            [
                msg(
                    "Counted in the {count:,} texts of {name}.",
                    count=len(own),
                    name=upload.table.name,
                ),
                *tables.notes,
            ]
        )
    )
    return tables, own


def _in_context(model: Model, texts: pd.DataFrame | None, choices: list[str]) -> None:
    section(msg("In context"))
    texts = _texts_at_hand(model) if texts is None else texts
    if texts is None:
        aside(
            msg(
                "The texts of {data} are not on this computer. Upload some above, or fetch a "
                "public set on the Training page.",
                data=model.run.config.data,
            )
        )
        return
    ngram = controls.select("N-gram", "ngram", choices, width=220)
    rows = "".join(
        f'<tr lang="{language(before + after)}"><td class="sr-quiet">{escape(tr_term(label))}</td>'
        '<td style="text-align:right">'
        f"{escape(before)}</td><td><b>{escape(middle)}</b></td><td>{escape(after)}</td></tr>"
        for label, before, middle, after in in_context(texts, ngram).to_numpy()
    )
    st.html(f'<table class="sr-context">{rows}</table>')


def by_topic(model: Model) -> None:
    row = st.container(horizontal=True)
    tables, texts = _tables(model)
    spans = sorted(set(tables.by_topic["n"].tolist()))
    with row:
        n = controls.choice("n", "n", spans, resets=["ngram", "window"])
        by = controls.choice(msg("Ranked by"), "by", RANKINGS)
        top = controls.slider(msg("For each topic"), "top", 5, 1, STORED_TOP, width=240)
    leaders = top_ngrams(tables.by_topic, n, top, by)
    caption(
        msg(
            "The paper counts, for each text and each detector, the n-gram that excites it most, "
            "which favours anything frequent."
        )
        if by == "count"
        else (
            msg(
                "Contribution adds up how much an n-gram raises its topic's score, so n-grams "
                "that are merely frequent drop out."
            )
        )
    )
    topics = leaders["topic"].unique()[:MAX_TOPICS]
    is_english = current_language() == "en"  # A reader of Chinese needs no gloss.
    cards, style = [], "z.1f" if by == "contribution" and leaders[by].min() < 10 else ",.0f"
    for topic in topics:
        lines = "".join(
            f'<p><span lang="{language(ngram)}" '
            f'style="font-size:1.25rem;white-space:pre">{escape(ngram)}</span> {value:{style}}'
            + f'<br><span class="sr-quiet">{escape(gloss) or "&nbsp;"}</span>' * is_english
            + "</p>"
            for ngram, value, gloss in leaders.loc[
                leaders["topic"] == topic, ["ngram", by, "gloss"]
            ].to_numpy()
        )
        heading = f"<b>{escape(tr_term(topic))}</b>"
        cards.append(f'<div class="sr-card" style="width:10.5rem">{heading}{lines}</div>')
    st.html(row_of(cards, "sr-even"))
    if leaders["topic"].nunique() > MAX_TOPICS:
        aside(
            msg(
                "These are the first {max_topics} topics. The download has them all.",
                max_topics=MAX_TOPICS,
            )
        )
    download_csv(leaders, "top-ngrams")
    section(
        msg("Each n-gram across the topics"),
        msg(
            "A strong cell alone in its row is an n-gram that belongs to one topic. Up to five "
            "are shown for each topic."
        ),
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
        charts.heatmap(grid.to_numpy().T, shown, list(map(tr_term, topics)), by),
        msg("Topic by n-gram"),
        min(140 + 20 * len(shown), 1240),
    )
    _in_context(model, texts, leaders["ngram"].unique().tolist())


def _step_through(model: Model, explanation: TextExplanation, n: int, detector: int) -> None:
    section(msg("One window at a time"))
    try:
        kernel, bias = pixel_kernel(model.glyph, n, detector)
    except InputError as error:
        aside(str(error))
        link(
            "ngrams",
            msg("See kernels as images, with glyph-news-pixels"),
            model="glyph-news-pixels",
            view="detector",
        )
        return
    activations = explanation.activations[n][:, detector]
    start = int(activations.argmax())
    if len(activations) > 1:
        start = controls.slider(msg("Window"), "window", start + 1, 1, len(activations)) - 1
    units = (explanation.units + [" "] * n)[start : start + len(kernel)]
    images = glyph_images(model.glyph, units)
    products, largest = kernel * images / 255, float(np.quantile(abs(kernel), 0.98))
    caption(
        msg(
            "Each inked pixel is multiplied by the kernel's weight there: green adds and orange "
            "subtracts. The sum, floored at zero, is the activation."
        )
    )
    zoom = 4 if images.shape[1] == images.shape[2] else 2
    sign = '<span class="sr-sign">{}</span>'.format
    steps = (
        (glyphs.tile(glyphs.ink(i), unit, zoom) for i, unit in zip(images, units, strict=True)),
        (glyphs.tile(glyphs.signed(k, largest), tr_term("kernel"), zoom) for k in kernel),
        (glyphs.tile(glyphs.signed(p, largest), f"{p.sum():+.2f}", zoom) for p in products),
    )
    total = f"<b>{max(products.sum() + bias, 0):.2f}</b>"
    signs = ("×", "=", tr(msg("with the bias {bias:+.2f}", bias=bias)) + f" → {total}")
    st.html(
        row_of(row_of(tiles, "sr-tight") + sign(s) for tiles, s in zip(steps, signs, strict=True))
    )


def one_detector(model: Model) -> None:
    text = text_box()
    explanation = explain_text(model.network, text)
    reading_note(explanation.note)
    spans = list(explanation.directions)
    with st.container(horizontal=True):
        n = controls.choice("n", "n", spans, resets=["ngram", "window"])
        directions = explanation.directions[n]
        number = controls.number(
            msg("Detector"),
            "detector",
            None,
            1,
            len(directions),
            placeholder=msg("The most decisive"),
            width=220,
        )
    number = number or int(explanation.contributions[n].sum(axis=0).argmax()) + 1
    favourites = _tables(model)[0].by_detector
    favourites = favourites[(favourites["n"] == n) & (favourites["detector"] == number)]
    favourites = favourites.assign(gloss=favourites["ngram"].map(ngram_gloss))
    section(
        msg(
            "{n}-gram detector {number}, reading {directions}",
            n=n,
            number=number,
            directions=term(directions[number - 1]),
        )
    )
    left, right = st.columns(2)
    with left:
        caption(
            msg("Its response to each window of your text. A longer bar is a stronger response.")
        )
        values = explanation.activations[n][:40, number - 1].tolist()
        labels = [f"{at}  {ngram}" for at, ngram in enumerate(explanation.ngrams(n)[:40], start=1)]
        charts.draw(
            charts.bars(labels, values, msg("Activation"), colour=charts.STRENGTH),
            msg("The detector along the text"),
        )
        if len(explanation.activations[n]) > len(values):
            aside(msg("These are the first {count} windows.", count=len(values)))
    with right:
        caption(msg("The n-grams that excite it most in the texts counted."))
        show_table(
            favourites[["ngram", "activation", "gloss"]].rename(columns={"gloss": "english"}),
            msg("Its strongest n-grams"),
        )
        download_csv(favourites, "detector-ngrams")
    _step_through(model, explanation, n, number - 1)

"""The N-gram detectors page: each topic's top n-grams."""

from html import escape

import pandas as pd
import streamlit as st

from pages._ngrams.counts import raw_switch, stored_or_counted
from pages._ui import charts, controls
from pages._ui.download import download_csv
from pages._ui.text import aside, caption, language, row_of, section
from pages._ui.topics import shown_topic
from pages._ui.translation import current_language, tr
from sentrep_core.data import SAMPLES, load_examples, public_sets
from sentrep_core.explain import STORED_TOP, Ranking, across_topics, in_context, top_ngrams
from sentrep_core.messages import comma_list, msg, sentences
from sentrep_core.runs import Model

RANKINGS: dict[Ranking, str] = {
    "contribution": msg("Contribution to the topic"),
    "count": msg("The paper's count"),
}
RANKING_CAPTIONS: dict[Ranking, str] = {
    "contribution": msg(
        "Contribution adds up how much an n-gram raises its topic's score, so n-grams that are "
        "merely frequent drop out."
    ),
    "count": msg(
        "The paper counts, for each text and each detector, the n-gram that excites it most, "
        "which favours anything frequent."
    ),
}
ONLY_READABLE = msg("Only n-grams of Chinese characters are listed, so a list may be short.")
MOST_TOPICS = 20


@st.cache_resource(max_entries=3, show_spinner=False)
def _training_texts(_model: Model, names: list[str], stamp: str) -> pd.DataFrame:
    tables = []
    for name in names:
        config = _model.run.config.model_copy(update={"data": name, "also_validate": ""})
        tables.append(load_examples(config).splits["train"])
    return pd.concat(tables)


def _texts_at_hand(model: Model) -> pd.DataFrame | None:
    """Only data sets that we know: a run from elsewhere must not make us open its paths."""
    config = model.run.config
    known = [*SAMPLES, *(name for name, source in public_sets().items() if source.is_at_hand)]
    if config.data not in known:
        return None
    names = [name for name in (config.data, config.also_validate) if name in known]
    with st.spinner(tr(msg("Reading the training texts"))):
        return _training_texts(model, names, model.run.stamp)


def _in_context(model: Model, uploaded: pd.DataFrame | None, choices: list[str]) -> None:
    section(msg("In context"))
    texts = _texts_at_hand(model) if uploaded is None else uploaded
    if texts is None:
        aside(
            msg(
                "The texts of {data} are not on this computer. Upload some above, or fetch a "
                "public set on the Training page.",
                data=model.run.config.data,
            )
        )
        return
    ngram = controls.select(msg("N-gram"), "ngram", choices, width=220)
    rows = [
        f'<tr lang="{language(match["before"] + match["after"])}">'
        f'<td class="sr-quiet">{escape(shown_topic(model.run, match["label"]))}</td>'
        f'<td style="text-align:right">{escape(match["before"])}</td>'
        f"<td><b>{escape(ngram)}</b></td><td>{escape(match['after'])}</td></tr>"
        for match in in_context(texts, ngram).to_dict("records")
    ]
    st.html(f'<table class="sr-context">{"".join(rows)}</table>')


def _card(heading: str, leaders: pd.DataFrame, by: Ranking, number_format: str) -> str:
    lines = []
    for row in leaders.to_dict("records"):
        line = (
            f'<span lang="{language(row["ngram"])}" style="font-size:1.25rem;white-space:pre">'
            f"{escape(row['ngram'])}</span> {row[by]:{number_format}}"
        )
        if current_language() == "en":  # A reader of Chinese needs no gloss.
            line += f'<br><span class="sr-quiet">{escape(row["gloss"]) or "&nbsp;"}</span>'
        lines.append(f"<p>{line}</p>")
    content = f"<b>{escape(heading)}</b>{''.join(lines)}"
    return f'<div class="sr-card" style="width:10.5rem">{content}</div>'


def _heatmap(model: Model, by_topic: pd.DataFrame, leaders: pd.DataFrame, by: Ranking) -> None:
    section(
        msg("Each n-gram across the topics"),
        msg(
            "A strong cell alone in its row is an n-gram that belongs to one topic. Up to five "
            "are shown for each topic."
        ),
    )
    grid = across_topics(by_topic, leaders[leaders["rank"] <= 5], by)
    topics = [shown_topic(model.run, topic) for topic in grid.columns]
    charts.plot(
        charts.heatmap(grid.to_numpy(), grid.index.tolist(), topics, by),
        msg("Topic by n-gram"),
        min(140 + 20 * len(grid), 1240),
    )


def show(model: Model) -> None:
    choices = st.container(horizontal=True, vertical_alignment="center")
    counts = stored_or_counted(model)
    by_topic = counts.tables.by_topic
    with choices:
        sizes = sorted(set(by_topic["n"].tolist()))
        n = controls.choice("n", "n", sizes, resets=["ngram", "window"])
        by = controls.choice(msg("Ranked by"), "by", RANKINGS)
        top = controls.slider(msg("For each topic"), "top", 5, 1, STORED_TOP, width=240)
        raw = raw_switch()
    leaders = top_ngrams(by_topic, n, top, by, raw)
    caption(sentences([RANKING_CAPTIONS[by], "" if raw else ONLY_READABLE]))
    topics = leaders["topic"].unique()[:MOST_TOPICS]
    needs_decimals = by == "contribution" and leaders[by].min() < 10
    number_format = "z.1f" if needs_decimals else ",.0f"
    cards = [
        _card(shown_topic(model.run, topic), leaders[leaders["topic"] == topic], by, number_format)
        for topic in topics
    ]
    st.html(row_of(cards, "sr-even"))
    if leaders["topic"].nunique() > MOST_TOPICS:
        aside(
            msg("These are the first {count} topics. The download has them all.", count=MOST_TOPICS)
        )
    if unlisted := sorted(set(by_topic["topic"]) - set(leaders["topic"])):
        names = comma_list(shown_topic(model.run, topic) for topic in unlisted)
        aside(msg("There is none to list for {topics}.", topics=names))
    download_csv(leaders, "top-ngrams")
    _heatmap(model, by_topic, leaders[leaders["topic"].isin(topics)], by)
    _in_context(model, counts.uploaded, leaders["ngram"].unique().tolist())

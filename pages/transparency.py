import numpy as np
import pandas as pd
import streamlit as st

from pages._transparency.contributions import contribution_plots, verdict
from pages._transparency.figures import (
    COLOURS,
    COUNTS,
    FrequencyPlot,
    on_screen,
    printable,
    sampled,
    spelled_out,
)
from pages._transparency.filters import filtered
from pages._ui import address, charts, controls, words
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import frame, link, progress
from pages._ui.models import pick_model
from pages._ui.text import aside, caption, notice, say, section
from pages._ui.translation import tr, tr_term
from pages._ui.two_gates import gate_provenance, gate_tables, with_second_model
from pages._ui.upload import typed_or_uploaded
from pages._ui.words import ABOUT_THE_SCORE, download_buttons, measured_words, word_table
from sentrep_core.errors import InputError
from sentrep_core.messages import clauses, msg, sentences
from sentrep_core.runs.model import Model
from sentrep_core.words.description import describe_word
from sentrep_core.words.forms import word_form
from sentrep_core.words.frequency import binned_trend, frequency_correlations

SHOWN = {
    "transparency": msg("Recommended transparency"),
    "c1_transparency": msg("The first constituent's"),
    "c2_transparency": msg("The second constituent's"),
    "contributions": msg("The paper's two contributions"),
    "contribution_ratio": msg("The paper's ratio"),
    "dictionary_transparency": msg("The dictionary formula"),
    "gloss": msg("Gloss agreement"),
    "cosine": msg("Cosine with the constituents"),
    "caoss": msg("Learned composition (CAOSS)"),
}
MAX_DOTS = 600


def follow_click(table: pd.DataFrame) -> None:
    points = st.session_state[address.key("chart")]["selection"]["points"]
    if points and "customdata" in points[0]:
        row = int(np.ravel(points[0]["customdata"])[0])
        address.put(search=table["word"][row])


def found_words(model: Model, table: pd.DataFrame, plotted: pd.DataFrame, search: str) -> None:
    for word in search.split()[:6]:
        rows = table[table["form"] == word_form(word)]
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            link("word", msg("Open"), word=word, model=model.run.name)
            if rows.empty:
                say(msg("{word} is not in the vocabulary.", word=word))
            elif rows.index[0] in plotted.index:
                say(describe_word(rows.iloc[0]))
            else:
                say(sentences([describe_word(rows.iloc[0]), msg("It is not in this chart.")]))


@st.cache_resource(max_entries=20, show_spinner=False)
def summed_up(
    content: bytes, _words: pd.DataFrame, by: str, columns: list[str]
) -> tuple[pd.DataFrame, dict[str, float]]:
    """The trend, and each column's correlation with frequency. `content` is the cache's key."""
    return binned_trend(_words, by, columns), frequency_correlations(_words, by, columns)


def clickable_chart(
    plot: FrequencyPlot, table: pd.DataFrame, selection: pd.DataFrame, colour: str
) -> None:
    if len(plot.columns) > 1:  # Each contribution has its own colour.
        figure = on_screen(plot)
        figure.update_yaxes(title=tr(msg("Cosine with the final vector")))
    else:
        source = "flags" if colour == "kind" else colour
        category, shades = words.categories(selection.loc[plot.dots.index, [source]], colour)
        figure = on_screen(plot._replace(dots=plot.dots.assign(category=category)), shades)
        figure.update_yaxes(title=tr_term(plot.columns[0]))
    charts.plot(
        figure,
        msg("The measure against word frequency"),
        480,
        key=address.key("chart"),
        on_select=lambda: follow_click(table),
        selection_mode="points",
    )


def selected_words(model: Model, selection: pd.DataFrame) -> None:
    section(
        msg("The selected words"),
        msg(
            "The commonest 100 are shown, and the downloads have all {count:,}. Point at a "
            "heading for its meaning. {about_the_score}",
            count=len(selection),
            about_the_score=ABOUT_THE_SCORE,
        ),
    )
    word_table(selection.head(100), msg("The selected words"))
    download_buttons(model, selection, "lexicon")


def vocabulary(models: list[Model]) -> None:
    model = models[0]
    with st.container(horizontal=True):
        shown = controls.select(msg("Show"), "measure", SHOWN)
        by = controls.select(
            msg("Against frequency in"),
            "frequency",
            COUNTS,
            help=msg("The training texts are closest to the paper's choice."),
        )
        colour = controls.select(
            msg("Colour by"), "colour", words.COLOURINGS, disabled=shown == "contributions"
        )
        search = controls.text(msg("Find words"), "search", "黄瓜 扯皮 雨衣", width=170)
    columns = list(COLOURS) if shown == "contributions" else [shown]
    with progress(
        msg("Measuring the whole vocabulary. This is done once for each model.")
    ) as update:
        table = model.measures.whole_vocabulary(update)
    selection = filtered(table, model.run.stamp)
    plotted = selection[["word", "form", by, *columns]].dropna()
    plotted = plotted[plotted[by] > 0]
    if plotted.empty:
        raise InputError(
            msg("No word passes these filters and has both this measure and this frequency.")
        )
    dots = sampled(plotted, by, MAX_DOTS // len(columns))
    if controls.toggle(msg("Draw every word"), "all", disabled=len(plotted) == len(dots)):
        dots = plotted
    trend, correlations = summed_up(
        plotted[[by, *columns]].to_numpy().tobytes(), plotted, by, columns
    )
    marked = plotted[plotted["form"].isin(map(word_form, search.split()))]
    caption(
        msg(
            "Each dot is a word, with the commoner to the right. The line is the mean of all "
            "{count:,} words in each band of frequency, and {drawn:,} are drawn. Click a dot to "
            "read about its word.",
            count=len(plotted),
            drawn=len(dots),
        )
    )
    plot = FrequencyPlot(dots, trend, marked, by, columns)
    clickable_chart(plot, table, selection, colour)
    figures = clauses(
        f"{spelled_out(column)} {correlation:+.2f}" for column, correlation in correlations.items()
    )
    aside(msg("Spearman with frequency: {correlations}.", correlations=figures))
    if shown in ("contributions", "contribution_ratio"):
        verdict(selection.loc[plotted.index], by)
        aside(gate_provenance(model))
    found_words(model, table, plotted, search)
    with st.container(horizontal=True):
        download_csv(trend, "trend", msg("The trend (CSV)"))
        download_figure(lambda: printable(plot), "transparency")
    if search.split():
        gate_tables(models, search.split()[:20])
    selected_words(model, selection)


def own_words(models: list[Model]) -> None:
    model = models[0]
    given = typed_or_uploaded(
        msg("Words, one a line. A bar sets the boundary: 出租|车"),
        "花朵\n花生\n黄瓜\n马虎\n沙发\n出租|车\n東西\n猫碗",
        "word",
        "to-measure",
    )
    table = measured_words(model, given)
    if unscored := int(table["transparency"].isna().sum()):
        notice(
            msg(
                "{unscored:,} of {count:,} words have no score. The note column says why.",
                unscored=unscored,
                count=len(table),
            ),
            "warning",
        )
    caption(
        msg(
            "Higher is more transparent. transparency is 0 for the mean two-character word, and "
            "the ratings run from 0 to 9. Point at a heading for its meaning. {about_the_score}",
            about_the_score=ABOUT_THE_SCORE,
        )
    )
    word_table(table, msg("Your words"), own=given.own_columns(table))
    download_buttons(model, table, "words")
    gate_tables(models, given.cells("word")[:2000])


with frame("transparency"):
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        view = controls.views(
            {
                "vocabulary": msg("The vocabulary"),
                "gates": msg("The contribution plot"),
                "words": msg("My words"),
            }
        )
        chosen = with_second_model(pick_model("words"), "words")
    if view == "vocabulary":
        vocabulary(chosen)
    elif view == "gates":
        contribution_plots(chosen)
    else:
        own_words(chosen)

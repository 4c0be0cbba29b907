import numpy as np
import pandas as pd
import streamlit as st

from pages._transparency.contributions import contribution_plots, verdict
from pages._transparency.figures import (
    COLOURS,
    COUNTS,
    MEASURES,
    FrequencyPlot,
    marked_words,
    on_screen,
    printable,
    sampled,
    spelled_out,
)
from pages._transparency.filters import filtered, searched_words
from pages._transparency.groups import group_comparison
from pages._ui import address, charts, controls, words
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import corner, frame, link, messages, progress
from pages._ui.models import pick_model
from pages._ui.text import aside, caption, in_script, notice, say, section
from pages._ui.translation import tr, tr_term
from pages._ui.two_gates import gate_provenance, gate_tables, with_second_model
from pages._ui.upload import has_upload, typed_or_uploaded
from pages._ui.words import ABOUT_THE_SCORE, download_buttons, measured_words, word_table
from sentrep_core import api
from sentrep_core.data import open_input
from sentrep_core.errors import InputError
from sentrep_core.messages import clauses, msg, sentences
from sentrep_core.runs import Model
from sentrep_core.words import binned_trend, describe_word, frequency_correlations

SHOWN = MEASURES | {"contributions": msg("The paper's two contributions")}
ORDERS = {"highest": msg("Highest first"), "lowest": msg("Lowest first")}
MAX_ROWS = 100
MAX_DOTS = 600


def follow_click(table: pd.DataFrame) -> None:
    points = st.session_state[address.key("chart")]["selection"]["points"]
    if points and "customdata" in points[0]:
        row = int(np.ravel(points[0]["customdata"])[0])
        address.put(search=table["word"][row])


def found_words(model: Model, table: pd.DataFrame, marked: pd.DataFrame, search: list[str]) -> None:
    found = api.words(search, model=model)
    known = set(table["form"][table["form"].isin(found["form"])])
    drawn = set(marked["form"])
    for _, row in found.iterrows():
        if row["form"] in drawn:
            absence = ""
        elif row["form"] in known:
            absence = msg("It is not in this chart.")
        else:
            absence = msg("{word} is not in the vocabulary.", word=row["word"])
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            link("word", msg("Open"), word=row["word"], model=model.run.name)
            say(sentences([describe_word(row), absence]))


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
        440,
        key=address.key("chart"),
        on_select=lambda: follow_click(table),
        selection_mode="points",
    )


def selected_words(model: Model, selection: pd.DataFrame) -> None:
    section(
        msg("The selected words"),
        msg(
            "All {count:,} are sorted, and the first {shown} are shown. The downloads have them "
            "all. Point at a heading for its meaning.",
            count=len(selection),
            shown=min(MAX_ROWS, len(selection)),
        ),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        columns = words.column_options(selection, words.LEADING)
        by = controls.select(msg("Sort by"), "sort", columns, "corpus_count", width=260)
        order = controls.choice(msg("Order"), "order", ORDERS, label_visibility="collapsed")
    cells = selection[by].where(selection[by] != "")  # So that blanks come last in either order.
    first = cells.sort_values(ascending=order == "lowest", kind="stable").index[:MAX_ROWS]
    leading = words.LEADING if by in words.LEADING else ["word", by, *words.LEADING]
    shown = selection.loc[first]
    word_table(shown.assign(word=shown["word"].map(in_script)), msg("The selected words"), leading)
    download_buttons(model, selection, "lexicon")


def whole_vocabulary(model: Model) -> pd.DataFrame:
    with progress(
        msg("Measuring the whole vocabulary. This is done once for each model.")
    ) as update:
        return model.measures.whole_vocabulary(update)


def vocabulary(model: Model) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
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
        typed = controls.text(msg("Find words"), "search", "黄瓜 扯皮 雨衣", width=170)
    search = searched_words(typed)
    columns = list(COLOURS) if shown == "contributions" else [shown]
    table = whole_vocabulary(model)
    filters = row.popover(tr(msg("Filters")))
    with filters:
        selection = filtered(table, model.run.stamp)
    plotted = selection[["word", "form", by, *columns]].dropna()
    plotted = plotted[plotted[by] > 0]
    if plotted.empty:
        raise InputError(
            msg("No word passes these filters and has both this measure and this frequency.")
        )
    dots = sampled(plotted, by, MAX_DOTS // len(columns))
    with filters:
        if controls.toggle(msg("Draw every word"), "all", disabled=len(plotted) == len(dots)):
            dots = plotted
    trend, correlations = summed_up(
        plotted[[by, *columns]].to_numpy().tobytes(), plotted, by, columns
    )
    marked = marked_words(plotted, plotted["form"], search)
    caption(
        msg(
            "The dots are {drawn:,} of the {count:,} words, with the commoner to the right. The "
            "line is the mean of them all, by frequency. Click a dot to read about it.",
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
    if search:
        found_words(model, table, marked, search)
    with st.container(horizontal=True):
        download_csv(trend, "trend", msg("The trend (CSV)"))
        download_figure(lambda: printable(plot), "transparency")
    selected_words(model, selection.dropna(subset=columns))
    if search:
        gate_tables(with_second_model(model, "words"), search)


def own_words(model: Model) -> None:
    given = typed_or_uploaded(
        msg("Words, one a line or with commas between. A bar sets the boundary: 出租|车"),
        "花朵\n花生\n黄瓜\n马虎\n沙发\n出租|车\n東西\n猫碗",
        "word",
        "to-measure",
    )
    if not has_upload("to-measure"):
        listed = words.listed_words("\n".join(given.cells("word")))
        if not listed:
            raise InputError(msg("Type something, or give a file."))
        given = open_input(listed, ["word"])
    table = measured_words(model, given)
    unscored = int(table["transparency"].isna().sum())
    if unscored:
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
            "Higher is more transparent. Transparency is 0 for the mean two-character word, and "
            "the ratings run from 0 to 9. Point at a heading for its meaning."
        )
    )
    own = given.own_columns(table)
    word_table(table, msg("Your words"), own=own)
    download_buttons(model, table, "words")
    if unscored < len(table):
        section(msg("Compare groups"))
        with messages():
            group_comparison(table, own)
    gate_tables(with_second_model(model, "words"), given.cells("word")[: words.MOST_ROWS])
    words.say_if_cut(len(table))


with frame("transparency"):
    view = controls.views(
        {
            "vocabulary": msg("The vocabulary"),
            "groups": msg("Compare groups"),
            "gates": msg("The contribution plot"),
            "words": msg("My words"),
        }
    )
    chosen = pick_model("words")
    if view != "gates":  # There, each gate says what it learned from.
        aside(ABOUT_THE_SCORE)
    if view == "vocabulary":
        vocabulary(chosen)
    elif view == "groups":
        everything = whole_vocabulary(chosen)
        with corner().popover(tr(msg("Filters")), type="tertiary"):
            kept = filtered(everything, chosen.run.stamp)
        group_comparison(kept)
    elif view == "gates":
        contribution_plots(chosen)
    else:
        own_words(chosen)

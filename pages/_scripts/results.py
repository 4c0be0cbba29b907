"""The Simplified and Traditional page: the stored results on whole test sets."""

from collections.abc import Hashable, Mapping

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts
from pages._ui.download import download_csv, download_table_and_figure
from pages._ui.frame import link
from pages._ui.text import aside, caption, say, section
from pages._ui.translation import tr
from sentrep_core.messages import msg, sentences
from sentrep_research.papers.paper_b import TABLE_4, by_script, script_differences
from sentrep_research.papers.paper_b_cells import SCRIPT_CORPORA
from sentrep_research.papers.shipped import ACROSS_SCRIPTS, ONE_SCRIPT

SCRIPT_NAMES = {"Simplified": msg("Simplified"), "Traditional": msg("Traditional")}
"""By the keys that the stored results use."""
_CORPUS = "news titles"


def across_scripts() -> None:
    section(msg("Each training script on each test script"))
    trained_on = {
        model: msg("Trained on {script}", script=SCRIPT_NAMES[script])
        for script, model in ONE_SCRIPT.items()
    }
    trained_on["glyph-news"] = msg("Trained on both")  # The same recipe as those two.
    cells = ACROSS_SCRIPTS.stored().set_index("model").loc[list(trained_on)]
    caption(
        msg(
            "The shipped models' accuracy on THUCNews's test headlines, in each script. If a "
            "row's two numbers differ, that model depends on the script."
        )
    )
    figure = charts.heatmap(
        cells.to_numpy(),
        list(map(tr, trained_on.values())),
        [tr(SCRIPT_NAMES[script]) for script in cells.columns],
        "accuracy",
        numbers=".1%",
    )
    charts.plot(
        figure.update_traces(showscale=False, zmin=0.5, zmax=1.1, textfont_size=20),
        msg("Accuracy across scripts"),
        240,
    )
    download_csv(cells.reset_index(), "across-scripts")
    aside(msg("To rerun: sentrep reproduce across-scripts"))


@st.cache_resource(show_spinner=False)
def seeds_on(column: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    stored = TABLE_4.stored()
    cells = by_script(stored).query("column == @column").rename(columns={"row": "script"})
    return cells, script_differences(stored)


def _summary(cells: pd.DataFrame, difference: Mapping[Hashable, float]) -> str:
    means = cells.groupby("script")["accuracy"].mean()
    figures = msg(
        "Over {seeds:.0f} seeds: Simplified {simplified:.1%}, Traditional {traditional:.1%}. "
        "Traditional minus Simplified is {difference:+.2f} points, with a 95% interval of "
        "{low:+.2f} to {high:+.2f}.",
        seeds=difference["seeds"],
        simplified=means["Simplified"],
        traditional=means["Traditional"],
        difference=100 * difference["difference"],
        low=100 * difference["low"],
        high=100 * difference["high"],
    )
    if difference["low"] <= 0 <= difference["high"]:
        return sentences([figures, msg("That includes zero, as the paper would expect.")])
    return sentences([figures, msg("That excludes zero, where the paper finds no difference.")])


def table_4() -> None:
    section(msg("The paper's Table 4"))
    cells, differences = seeds_on(_CORPUS)
    caption(
        msg(
            "The published architecture, trained and tested within one script, on {max_rows:,} of "
            "the training headlines. Each dot is one seed. Rows that overlap mean that the script "
            "makes little difference.",
            max_rows=SCRIPT_CORPORA[_CORPUS]["max_rows"],
        )
    )
    dots = (
        alt.Chart(cells.assign(script=[tr(SCRIPT_NAMES[script]) for script in cells["script"]]))
        .mark_circle(size=110, opacity=0.6, color=charts.STRENGTH)
        .encode(
            x=alt.X(
                "accuracy:Q",
                title=tr(msg("Test accuracy")),
                scale=alt.Scale(zero=False),
                axis=alt.Axis(format=".1%"),
            ),
            y=alt.Y("script:N", title=None),
            tooltip=charts.tooltips("seed:Q", "accuracy:Q"),
        )
        .properties(height=alt.Step(45))
    )
    charts.draw(dots, msg("Accuracy of each seed in each script"))
    say(_summary(cells, differences.to_dict("index")[_CORPUS]))
    aside(
        msg(
            "Published: 94% in both scripts (Liu, Wang and Yin, Table 4), on far more and longer "
            "texts. To rerun ours: sentrep reproduce b-table4"
        )
    )
    download_table_and_figure(cells, lambda: dots, "table-4")
    link("results", msg("The same on three more data sets"), table=TABLE_4.name)

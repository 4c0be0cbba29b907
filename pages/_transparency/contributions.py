"""Wang et al.'s Figure 4, for two models on the same words, with a verdict on their finding."""

import numpy as np
import pandas as pd
import streamlit as st

from pages._transparency.figures import (
    COUNTS,
    FrequencyPlot,
    marked_words,
    on_screen,
    printable,
    sampled,
)
from pages._transparency.filters import searched_words
from pages._ui import charts, controls
from pages._ui.download import download_table_and_figure
from pages._ui.frame import progress
from pages._ui.text import aside, caption, say
from pages._ui.translation import tr
from pages._ui.two_gates import show_both_gates, with_second_model
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, sentences
from sentrep_core.runs import Model
from sentrep_core.words import binned_trend, frequency_finding, word_form

_RATIO = "contribution_ratio"
_AXIS_PIXELS = 200


def verdict(words: pd.DataFrame, by: str) -> None:
    finding = frequency_finding(words, by)
    if finding.holds:
        outcome = msg(
            "Wang et al. found that characters contribute more in frequent words. This model "
            "shows that too."
        )
    else:
        outcome = msg(
            "Wang et al. found that characters contribute more in frequent words. This model does "
            "not show that."
        )
    ratios = msg(
        "The mean ratio is {rare:.2f} in the rarest tenth of these words, and {common:.2f} in the "
        "commonest.",
        rare=finding.rare,
        common=finding.common,
    )
    say(sentences([outcome, ratios]))


def contribution_plots(first: Model) -> None:
    with st.container(horizontal=True):
        models = with_second_model(first, "words")
        by = controls.select(
            msg("Against frequency in"),
            "frequency",
            COUNTS,
            "training_count",
            width=240,
            help=msg("The training texts are closest to the paper's choice."),
        )
        typed = controls.text(msg("Find words"), "search", "东西 咖啡 机场", width=240)
    search = searched_words(typed)
    with progress(
        msg("Measuring the whole vocabulary. This is done once for each model.")
    ) as update:
        tables = [model.measures.ratios_by_frequency(by, update) for model in models]
    shared = tables[0].index.intersection(tables[-1].index)
    if len(shared) < 10:
        raise InputError(msg("Too few words have both a ratio and this frequency."))
    caption(
        msg(
            "Each dot is a word, with the commoner to the right. The higher it lies, the more of "
            "its vector comes from its characters. The line is the mean of all {count:,} words.",
            count=len(shared),
        )
    )
    drawn = sampled(tables[0].loc[shared], by, 600).index
    ratios = pd.concat(table[_RATIO][shared] for table in tables)
    span = [ratios.quantile(0.0005) - 0.03, ratios.quantile(0.9995) + 0.03]
    if absent := [word for word in search if word_form(word) not in shared]:
        aside(
            msg(
                "Not in these charts, for want of a ratio or a count: {absent}",
                absent=" ".join(absent),
            )
        )

    def show(model: Model, side: int) -> None:
        words = tables[side - 1].loc[shared]
        marked = marked_words(words, words["word"], search)
        trend = binned_trend(words, by, [_RATIO])
        plot = FrequencyPlot(words.loc[drawn], trend, marked, by, [_RATIO])
        share_of_the_axis = np.ptp(plot.dots[_RATIO].to_numpy()) / np.ptp(span)
        figure = on_screen(plot, height=round(_AXIS_PIXELS * share_of_the_axis))
        figure.update_yaxes(title=tr(msg("Contribution ratio")), range=span)
        charts.plot(
            figure, msg("The contribution ratio against frequency"), 330, key=f"ratio-{side}"
        )
        verdict(words, by)
        download_table_and_figure(words, lambda: printable(plot), f"contributions-{side}")

    show_both_gates(models, show)

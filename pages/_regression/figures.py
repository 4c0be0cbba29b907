"""The charts of a regression."""

from collections.abc import Callable

import altair as alt
import pandas as pd

from pages._ui import charts
from pages._ui.download import download_table_and_figure
from pages._ui.tables import show_table
from pages._ui.text import caption, section
from pages._ui.translation import tr
from sentrep_core import study
from sentrep_core.messages import msg


def partial_effects(
    rows: pd.DataFrame, measure_title: Callable[[str], str], name: str, about_the_dots: str
) -> None:
    section(
        msg("The partial effect"),
        msg(
            "The line is what the measure adds to the outcome once the rest is accounted for, "
            "with its 95% interval. A flat line means no effect."
        ),
    )
    caption(about_the_dots)
    tips = ["word:N", "value:Q"] if "word" in rows else ["value:Q"]
    base = alt.Chart().encode(x=alt.X("value:Q", title=None, scale=alt.Scale(zero=False)))
    layers = [
        base.mark_circle(color=charts.STRENGTH, opacity=0.6).encode(
            y=alt.Y("partial_residual:Q", title=tr(msg("Partial residual"))),
            tooltip=charts.tooltips(*tips),
        ),
        base.mark_area(color=charts.NEUTRAL, opacity=0.3).encode(y="low:Q", y2="high:Q"),
        base.mark_line(color=charts.STRONGEST).encode(y="effect:Q"),
    ]
    named = rows.assign(measure=rows["measure"].map(measure_title))
    shown = named.sample(min(len(rows), 3000), random_state=0)
    order = list(dict.fromkeys(named["measure"]))
    header = alt.Header(orient="bottom", labelFontSize=13)
    chart = (
        alt.LayerChart(data=shown, layer=layers, width=290, height=220)
        .facet(alt.Facet("measure:N", sort=order, title=None, header=header), columns=2)
        .resolve_scale(x="independent")
    )
    charts.draw(chart, msg("Each measure's partial effect"), width="content")
    download_table_and_figure(rows, lambda: chart, name)


def condition_means(found: study.Regression) -> None:
    section(
        msg("The condition means"),
        msg(
            "Each dot is the mean of the trials that were fitted, before any log and with nothing "
            "controlled. For accuracy, it is the share of right answers."
        ),
    )
    means = found.means.assign(term=[tr(found.label(name)) for name in found.means["term"]])
    shown = means.assign(label=means["term"] + ": " + means["condition"])
    chart = (
        alt.Chart(shown, height=alt.Step(28), width=420)
        .mark_circle(size=110, opacity=1, color=charts.STRONGEST)
        .encode(
            x=alt.X("mean:Q", title=tr(msg("Mean")), scale=alt.Scale(zero=False, padding=20)),
            y=alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=420, grid=True)),
            tooltip=charts.tooltips("condition:N", "mean:Q", "n:Q"),
        )
    )
    charts.draw(chart, msg("The mean of each condition"), width="content")
    show_table(means, msg("The condition means"), as_given=["condition"], width="content")
    download_table_and_figure(found.means, lambda: chart, "condition-means")

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv, download_figure
from pages._ui.frame import frame
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, say, section
from pages._ui.translation import tr, tr_term
from sentrep_core.messages import lines_of, msg
from sentrep_research.papers import report
from sentrep_research.papers.cells import Claim
from sentrep_research.papers.registry import EXPERIMENTS, PAPERS, SHIPPED
from sentrep_research.papers.verdicts import FAILS, HOLDS

MARKS: dict[str, str] = {HOLDS: "✓", FAILS: "✗"}


def verdicts(claims: list[Claim]) -> None:
    section(msg("The claims"))
    for claim in claims:
        with st.container(horizontal=True):
            st.markdown(f"**{MARKS.get(claim.verdict, '~')} {tr(claim.verdict)}**", width=170)
            with st.container(gap=None):
                say(claim.claim)
                aside(claim.evidence)
    download_csv(report.verdicts(claims), "claims", msg("The verdicts (CSV)"))


def dots(summary: pd.DataFrame) -> alt.LayerChart:
    order = pd.factorize(summary["column"])[0].argsort(kind="stable")  # Rivals side by side.
    shown = (
        summary.iloc[order]
        .assign(
            cell=summary["row"].map(tr_term) + " · " + summary["column"].map(tr_term),
            low=summary["mean"] - summary["sd"],
            high=summary["mean"] + summary["sd"],
        )
        .drop(columns="parameters", errors="ignore")
    )
    base = alt.Chart(shown).encode(
        y=alt.Y(
            "cell:N",
            sort=shown["cell"].tolist(),
            title=None,
            axis=alt.Axis(labelLimit=420, labelFontSize=12, labelOverlap=False, grid=True),
        ),
        tooltip=charts.tooltips("cell:N", "mean:Q", "published:Q", "seeds:Q"),
    )
    score = alt.X("mean:Q", title=tr(msg("Score")), scale=alt.Scale(zero=False))
    layers = [
        base.mark_circle(size=80, opacity=1, color=charts.STRONGEST).encode(x=score),
        base.mark_rule(strokeWidth=2, color=charts.STRONGEST).encode(x="low:Q", x2="high:Q"),
        base.mark_point(shape="diamond", size=60, opacity=1, color=charts.NEUTRAL).encode(
            x="published:Q"
        ),
    ]
    return alt.LayerChart(layer=layers, height=alt.Step(20))


@st.cache_resource(show_spinner=False)
def outcome(name: str) -> tuple[pd.DataFrame, list[pd.DataFrame], list[Claim]]:
    experiment = EXPERIMENTS[name]
    cells = experiment.stored()
    summary = experiment.summarise(cells)
    return summary, report.readable(summary), experiment.claims(cells)


with frame("results"):
    names = [experiment.name for experiment in (*PAPERS, *SHIPPED)]
    titles = {name: msg(EXPERIMENTS[name].title) for name in names}
    name = controls.select(msg("Table"), "table", titles, width=520, help=report.THE_PAPERS)
    summary, tables, claims = outcome(name)
    rerun = msg("To rerun: sentrep reproduce {name}", name=name)
    if claims:
        verdicts(claims)
        section(msg("The figures"))
    if "published" in summary:
        caption(report.HOW_TO_READ)
    for table in tables:
        show_table(table, titles[name], decimals=3, coded=table.columns, height="content")
    aside(lines_of([msg(EXPERIMENTS[name].method), rerun]))
    download_csv(summary, name)
    if "published" in summary:
        section(
            msg("Ours beside the paper's"),
            msg(
                "A dot is our mean, with a line for one SD either way. A grey diamond is the "
                "published figure. Further right is better."
            ),
        )
        chart = dots(summary)
        charts.draw(chart, msg("Our figures beside the published ones"))
        with st.container(horizontal=True):
            download_figure(lambda: chart, name)

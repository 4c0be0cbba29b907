"""A run on a page: its progress, its curves and its buttons."""

from collections.abc import Callable, Sequence

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import address, charts
from pages._ui.download import download_csv
from pages._ui.frame import link, messages
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice
from pages._ui.translation import tr, tr_term
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, term
from sentrep_core.paths import is_classroom
from sentrep_core.runs.describe import score_table
from sentrep_core.runs.folder import Run
from sentrep_core.runs.guide import guide_summary
from sentrep_core.runs.queue import enqueue, ensure_worker, queued_folders, request_stop

ACTIVE = ("queued", "running")
_STATES = {"stopped": msg("Stopped."), "failed": msg("Failed."), "interrupted": msg("Interrupted.")}
_SCORES = {
    "classify": "accuracy",
    "rated": msg("Pearson"),
    "paraphrase": "score",
    "pair-classify": "accuracy",
}


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return msg("{minutes} h {minutes2} min", minutes=minutes // 60, minutes2=minutes % 60)
    return msg("{minutes} min {rest} s", minutes=minutes, rest=rest) if minutes else f"{rest} s"


def button_callback(action: Callable[..., str | None], *arguments: object) -> Callable[[], None]:
    """A button's callback. It holds the run that was drawn, whatever the next pass would pick."""

    def act() -> None:
        try:
            outcome = action(*arguments), "info"
        except (InputError, OSError) as error:
            outcome = str(error), "warning"
        address.current().notes["outcome"] = outcome

    return act


def show_outcome() -> None:
    with st.container():
        message, kind = address.current().notes.pop("outcome", (None, "info"))
        if message:
            notice(message, kind)


def curves(runs: Sequence[Run], key: str) -> None:
    history = pd.concat(run.history().assign(run=run.name) for run in runs)
    if history.empty:
        return
    caption(
        msg(
            "The loss should fall and the validation score should rise. The epoch with the best "
            "validation score is the one kept."
        )
        + (" " + msg("With two validation sets, it is their mean."))
        * any(r.config.also_validate for r in runs)
    )
    tasks = {run.record.task for run in runs}
    score = msg(
        "Validation {value}", value=term(_SCORES[tasks.pop()] if len(tasks) == 1 else "score")
    )
    legend = alt.Legend(orient="bottom", title=None, labelLimit=300) if len(runs) > 1 else None
    colour = alt.Color(
        "run:N",
        scale=alt.Scale(domain=[run.name for run in runs], range=charts.CATEGORIES),
        legend=legend,
    )
    span = alt.Scale(domain=[0, max(run.config.epochs for run in runs)])
    for column, field, title in zip(
        st.columns(2), ("loss", "valid"), (msg("Training loss"), score), strict=True
    ):
        chart = (
            alt.Chart(history[["run", "epoch", field]].dropna(), height=260)
            .mark_line(point=field == "valid")
            .encode(
                x=alt.X(
                    "epoch:Q", title=tr(msg("Epoch")), scale=span, axis=alt.Axis(tickMinStep=1)
                ),
                y=alt.Y(
                    f"{field}:Q",
                    title=tr_term(title),
                    scale=alt.Scale(zero=False),
                    axis=alt.Axis(format=".4~f"),
                ),
                color=colour,
                tooltip=charts.tooltips("run:N", "epoch:Q", f"{field}:Q"),
            )
        )
        with column:
            charts.draw(chart, title)
    download_csv(history, f"curves-{key}")


def _use_links(run: Run) -> None:
    is_mixed, has_classes = run.config.model == "mixed", run.record.task == "classify"
    suits = {
        "similarity": is_mixed or not has_classes,
        "characters": not run.why_unsuited("both parts"),
        "word": is_mixed,
        "transparency": is_mixed,
        "ngrams": has_classes and not is_mixed,
        "classify": has_classes,
        "map": True,
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(tr(msg("Use it in:")), width="content")
        for page in filter(suits.get, suits):
            link(page, model=run.name)


def _panel(run: Run, with_curves: bool) -> None:
    status, key = run.status(), f"{abs(hash((run.folder, run.name, run.record.created))):x}"
    if status.state in ACTIVE:
        ensure_worker()
        stopping = run.path("stop").exists()
        if status.state == "queued":
            waiting = queued_folders()
            place = (
                msg("number {index}", index=waiting.index(run.folder) + 1)
                if run.folder in waiting
                else "next"
            )
            notice(msg("Queued, as {place} in line. One job runs at a time.", place=term(place)))
        else:
            st.progress(min(status.step / max(status.steps, 1), 1.0))
            aside(msg("Stopping after this step.") if stopping else status.message)
            with st.container(horizontal=True):
                if not run.is_corpus:
                    st.metric(tr(msg("Rows a second")), f"{status.rows_per_second:,.0f}")
                st.metric(tr(msg("Time so far")), tr(duration(status.seconds)))
                st.metric(tr(msg("Time left")), tr(duration(status.seconds_left)))
                st.metric(
                    tr(msg("Device")),
                    {"cuda": msg("GPU (CUDA)"), "mps": msg("GPU (MPS)")}.get(status.device, "CPU"),
                )
        if not is_classroom():
            st.button(
                tr(msg("Stop")),
                f"stop-{key}",
                on_click=button_callback(request_stop, run),
                icon=":material/pause:",
                disabled=stopping and status.state == "running",
            )
    elif status.state == "finished" and run.is_corpus:
        notice(
            msg(
                "Finished in {duration}. {message}",
                duration=term(duration(status.seconds)),
                message=term(status.message),
            )
        )
        _use_links(run)
    elif status.state == "finished":
        notice(
            msg(
                "Finished in {duration}. Epoch {best_epoch} of {epochs} was the best.",
                duration=term(duration(status.seconds)),
                best_epoch=status.best_epoch,
                epochs=run.config.epochs,
            )
        )
        show_table(score_table(run, status), msg("The run's scores"), decimals=4, width="content")
        if run.record.settings.get("guide"):
            aside(guide_summary(run))
        _use_links(run)
    else:
        cause = (
            msg("Its process ended before training did.")
            if status.state == "interrupted"
            else status.message
        )
        notice(
            f"{_STATES[status.state]} {cause}", "error" if status.state == "failed" else "warning"
        )
        if not is_classroom():
            st.button(
                tr(msg("Resume")),
                f"resume-{key}",
                on_click=button_callback(enqueue, run),
                icon=":material/play_arrow:",
                type="primary",
            )
    if not is_classroom():  # They may quote the data's first lines.
        for note in run.record.notes:
            aside(note)
    if with_curves:
        curves([run], run.folder.name)


def run_panel(run: Run, with_curves: bool = True) -> None:
    """Redraws itself while the run is active, and the whole page when that changes."""
    was_active = run.status().state in ACTIVE

    @st.fragment(run_every=1.5 if was_active else None)
    def live() -> None:
        with messages():
            is_active = run.folder.exists() and run.status().state in ACTIVE
            if is_active != was_active or "outcome" in address.current().notes:
                st.rerun()
            _panel(run, with_curves)

    live()

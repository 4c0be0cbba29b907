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
from pages._ui.translation import tr
from sentrep_core.errors import InputError
from sentrep_core.messages import msg, sentences, term
from sentrep_core.paths import is_classroom
from sentrep_core.runs import (
    Run,
    Status,
    enqueue,
    ensure_worker,
    guide_summary,
    queued_folders,
    request_stop,
    score_table,
    status_line,
)

ACTIVE = ("queued", "running")
_STATES = {"stopped": msg("Stopped."), "failed": msg("Failed."), "interrupted": msg("Interrupted.")}
_SCORE_TITLES = {
    "classify": msg("Validation accuracy"),
    "pair-classify": msg("Validation accuracy"),
    "rated": msg("Validation Pearson"),
    "paraphrase": msg("Validation score"),
}
_DEVICES = {"cuda": msg("GPU (CUDA)"), "mps": msg("GPU (MPS)")}


def duration(total_seconds: float | None) -> str:
    if total_seconds is None:
        return "–"
    minutes, seconds = divmod(round(total_seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return msg("{hours} h {minutes} min", hours=hours, minutes=minutes)
    if minutes:
        return msg("{minutes} min {seconds} s", minutes=minutes, seconds=seconds)
    return msg("{seconds} s", seconds=seconds)


def button_callback(action: Callable[..., str | None], *arguments: object) -> Callable[[], None]:
    """A button's callback. It holds the run that was drawn, whatever the next pass would pick."""

    def act() -> None:
        try:
            outcome = action(*arguments), "info"
        except InputError as error:
            outcome = error.message, "warning"
        except OSError as error:
            outcome = str(error), "warning"
        address.current().notes["outcome"] = outcome

    return act


def show_outcome() -> None:
    with st.container():
        message, kind = address.current().notes.pop("outcome", (None, "info"))
        if message:
            notice(message, kind)


def _curve(history: pd.DataFrame, runs: Sequence[Run], field: str, title: str) -> None:
    legend = alt.Legend(orient="bottom", title=None, labelLimit=300) if len(runs) > 1 else None
    colours = alt.Scale(domain=[run.name for run in runs], range=charts.CATEGORIES)
    epochs = alt.Scale(domain=[0, max(run.config.epochs for run in runs)])
    chart = (
        alt.Chart(history[["run", "epoch", field]].dropna(), height=260)
        .mark_line(point=field == "valid")
        .encode(
            x=alt.X("epoch:Q", title=tr(msg("Epoch")), scale=epochs, axis=alt.Axis(tickMinStep=1)),
            y=alt.Y(
                f"{field}:Q",
                title=tr(title),
                scale=alt.Scale(zero=False),
                axis=alt.Axis(format=".4~f"),
            ),
            color=alt.Color("run:N", scale=colours, legend=legend),
            tooltip=charts.tooltips("run:N", "epoch:Q", f"{field}:Q"),
        )
    )
    charts.draw(chart, title)


def curves(runs: Sequence[Run], key: str) -> None:
    history = pd.concat(run.history().assign(run=run.name) for run in runs)
    if history.empty:
        return
    how_to_read = [
        msg(
            "The loss should fall and the validation score should rise. The epoch with the best "
            "validation score is the one kept."
        )
    ]
    if any(run.config.also_validate for run in runs):
        how_to_read.append(msg("With two validation sets, it is their mean."))
    caption(sentences(how_to_read))
    tasks = {run.record.task for run in runs}
    score_title = _SCORE_TITLES[tasks.pop()] if len(tasks) == 1 else msg("Validation score")
    left, right = st.columns(2)
    with left:
        _curve(history, runs, "loss", msg("Training loss"))
    with right:
        _curve(history, runs, "valid", score_title)
    download_csv(history, f"curves-{key}")


def _use_links(run: Run) -> None:
    has_words = run.can("words")
    has_classes = run.can("classes")
    suits = {
        "similarity": has_words or not has_classes,
        "characters": run.can("both parts"),
        "word": has_words,
        "transparency": has_words,
        "ngrams": run.can("detectors"),
        "classify": has_classes,
        "map": True,
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(tr(msg("Use it in:")), width="content")
        for page, is_suited in suits.items():
            if is_suited:
                link(page, model=run.name)


def _button_key(run: Run) -> str:
    """Differs once the folder holds another run, so that a late click cannot act on that."""
    return f"{abs(hash((run.folder, run.name, run.record.created))):x}"


def _show_place_in_queue(run: Run) -> None:
    waiting = queued_folders()
    if run.folder in waiting:
        place = waiting.index(run.folder) + 1
        notice(msg("Queued, as number {place} in line. One job runs at a time.", place=place))
    else:
        notice(msg("Queued, as next in line. One job runs at a time."))


def _show_progress(run: Run, status: Status, is_stopping: bool) -> None:
    st.progress(min(status.step / max(status.steps, 1), 1.0))
    aside(msg("Stopping after this step.") if is_stopping else status_line(run, status))
    with st.container(horizontal=True):
        if not run.is_corpus:
            st.metric(tr(msg("Rows a second")), f"{status.rows_per_second:,.0f}")
        st.metric(tr(msg("Time so far")), tr(duration(status.seconds)))
        st.metric(tr(msg("Time left")), tr(duration(status.seconds_left)))
        st.metric(tr(msg("Device")), tr(_DEVICES.get(status.device, "CPU")))


def _show_active(run: Run, status: Status) -> None:
    ensure_worker()
    is_stopping = status.state == "running" and run.path("stop").exists()
    if status.state == "queued":
        _show_place_in_queue(run)
    else:
        _show_progress(run, status, is_stopping)
    if not is_classroom():
        st.button(
            tr(msg("Stop")),
            f"stop-{_button_key(run)}",
            on_click=button_callback(request_stop, run),
            icon=":material/pause:",
            disabled=is_stopping,
        )


def _show_finished(run: Run, status: Status) -> None:
    finished = msg("Finished in {duration}.", duration=duration(status.seconds))
    if run.is_corpus:
        notice(sentences([finished, status_line(run, status)]))
    else:
        best = msg(
            "Epoch {best_epoch} of {epochs} was the best.",
            best_epoch=status.best_epoch,
            epochs=run.config.epochs,
        )
        notice(sentences([finished, best]))
        show_table(score_table(run, status), msg("The run's scores"), decimals=4, width="content")
        if run.record.settings.get("guide"):
            aside(guide_summary(run))
    _use_links(run)


def _show_ended_early(run: Run, status: Status) -> None:
    if status.state == "interrupted":
        cause: str = msg("Its process ended before training did.")
    else:
        cause = status_line(run, status)
    notice(
        sentences([_STATES[status.state], cause]),
        "error" if status.state == "failed" else "warning",
    )
    if not is_classroom():
        st.button(
            tr(msg("Resume")),
            f"resume-{_button_key(run)}",
            on_click=button_callback(enqueue, run),
            icon=":material/play_arrow:",
            type="primary",
        )


def _panel(run: Run, with_curves: bool) -> None:
    status = run.status()
    if status.state in ACTIVE:
        _show_active(run, status)
    elif status.state == "finished":
        _show_finished(run, status)
    else:
        _show_ended_early(run, status)
    if not is_classroom():  # The notes may quote the data's first lines.
        for note in run.record.notes:
            aside(term(note))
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

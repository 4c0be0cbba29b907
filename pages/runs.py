from functools import partial

import streamlit as st

from pages._ui import charts
from pages._ui.controls import views
from pages._ui.download import download, download_csv
from pages._ui.frame import frame, messages
from pages._ui.models import visible_runs
from pages._ui.runs import curves, run_panel
from pages._ui.tables import show_table
from pages._ui.text import aside, notice
from sentrep_core.analysis.gates import require_mixed
from sentrep_core.analysis.word_vectors import word2vec_bytes
from sentrep_core.errors import InputError
from sentrep_core.paths import is_classroom
from sentrep_core.runs import describe, listing
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import Listed
from sentrep_core.runs.model import open_model


def go_to(name: str | None, message: str) -> None:
    """A widget's value can only be set before it is drawn, so this waits for the next pass."""
    st.session_state["next"] = (name, message)
    st.rerun()


def mistakes(run: Run) -> None:
    if (confusion := run.table("analyses/confusion")) is not None:
        st.subheader("Confusion matrix", anchor=False)
        st.caption(
            "Validation rows by their true class (down) and the predicted class (across). "
            "Anything off the diagonal is an error."
        )
        labels = sorted({*confusion["label"], *confusion["predicted"]})
        grid = (
            confusion.pivot(index="label", columns="predicted", values="count")
            .reindex(index=labels, columns=labels)
            .fillna(0)
        )
        names = [label or "(unread)" for label in labels]
        figure = charts.heatmap(
            grid.to_numpy(), names, names, "rows", numbers="d" * (len(labels) <= 20)
        )
        charts.plot(figure, "Confusion matrix", min(140 + 34 * len(labels), 900))
        download_csv(confusion, "confusion")
    st.subheader("The worst errors", anchor=False)
    errors = run.table("analyses/errors")
    if errors is None or errors.empty:
        aside(
            "This run keeps no example texts."
            if errors is None
            else "It made no errors on the validation rows."
        )
        return
    st.caption("The validation rows on which the model was furthest from the right answer.")
    show_table(errors, "The worst errors", decimals=3)
    download_csv(errors, "errors")


def vectors_of(run: Run) -> bytes:
    return word2vec_bytes(require_mixed(open_model(run, "cpu").network.encoder), binary=True)


def manage(item: Listed) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not item.problem:
            new_name = st.text_input("New name", key=f"rename-{item.entry.name}", width=320)
            if st.button("Rename"):
                go_to(listing.rename_run(item.name, new_name), "Renamed.")
        linked = item.origin == "linked"
        with st.popover(
            "Remove from the list" if linked else "Delete",
            icon=":material/delete:",
            key=f"delete-{item.entry.name}",
        ):
            notice(
                f"Take {item.name} off the list? Its folder stays."
                if linked
                else f"Delete {item.name} and its weights for good?",
                "warning",
            )
            confirmed = st.button("Yes, remove it" if linked else "Yes, delete it", type="primary")
    if confirmed:
        listing.delete_run(item.name)
        go_to(None, f"{item.name} is {'off the list' if linked else 'deleted'}.")


def one_run(listed: dict[str, Listed]) -> None:
    item = listed[
        st.selectbox(
            "Run", list(listed), len(listed) - 1, key="run", bind="query-params", width=420
        )
    ]
    if item.origin != "shipped" and not is_classroom():
        with messages():
            manage(item)
    if item.problem:
        raise InputError(item.problem)
    run, status = item.run, item.run.status()
    run_panel(run, "one")
    if is_classroom():  # What follows has this computer's paths, and rows of somebody's data.
        return
    st.caption("This command repeats the run. For an uploaded file, run it in the file's folder.")
    st.code(describe.train_command(run.config, run.record.preset), None, wrap_lines=True)
    aside(f"Its folder: {run.folder}")
    with st.container(horizontal=True):
        download("Model card", partial(describe.model_card, run, status), "model-card.md")
        if status.state == "finished" and run.config.model == "mixed":
            download(
                "Word vectors (word2vec, binary)", partial(vectors_of, run), "word-vectors.bin"
            )
    if status.state == "finished":
        mistakes(run)


def compare(listed: dict[str, Listed]) -> None:
    names = [name for name, item in listed.items() if not item.problem]
    alike = [
        name for name in names if listed[name].run.record.task == listed[names[-1]].run.record.task
    ]
    runs = [
        listed[name].run
        for name in st.multiselect("Runs", names, alike[-2:], key="runs", bind="query-params")
    ]
    if len(runs) < 2:
        notice("Choose two or more runs.")
        return
    if len({tuple(run.record.data_hashes.values()) for run in runs}) > 1:
        notice("These runs used different data, so their scores are not like for like.", "warning")
    curves(runs, "compared")
    st.caption("Every score, and then only the settings that differ.")
    table = describe.comparison(runs)
    show_table(table, "Scores and differing settings", height="content")
    download_csv(table, "comparison")


def open_folder(listed: dict[str, Listed]) -> None:
    st.caption(
        "A run's folder is complete in itself. It stays where it is, and nothing in it is executed."
    )
    folder = st.text_input("The path of a colleague's run folder")
    if st.button("Open", type="primary"):
        if not folder.strip():
            raise InputError("Type the folder's path first.")
        go_to(
            listing.link_run(folder), "It is on the list, and in the model pickers that it suits."
        )


VIEWS = {"One run": one_run, "Compare": compare, "Open a folder": open_folder}

with frame("runs"):
    found = {item.name: item for item in visible_runs()}
    if not found:
        raise InputError("There are no runs yet. Start one on the Training page.")
    if "next" in st.session_state:
        name, message = st.session_state.pop("next")
        st.session_state.update(view="One run", run=name or list(found)[-1])
        notice(message)
    overview = describe.run_table(list(found.values()))
    show_table(overview.drop(columns="folder"), "All runs", decimals=4)
    if is_classroom():
        del VIEWS["Open a folder"]
    download_csv(overview.drop(columns=["folder"] * is_classroom()), "runs")
    VIEWS[views(*VIEWS)](found)

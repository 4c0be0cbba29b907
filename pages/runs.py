from functools import partial

import streamlit as st

from pages._ui import address, charts, controls
from pages._ui.download import download, download_csv
from pages._ui.frame import frame, messages
from pages._ui.runs import button_callback, curves, run_panel, show_outcome
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, section
from pages._ui.translation import tr, tr_term
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.paths import is_classroom
from sentrep_core.runs.analyses import word_vector_file
from sentrep_core.runs.describe import (
    comparison,
    comparison_caveats,
    model_card,
    repeating_command,
    run_table,
)
from sentrep_core.runs.folder import Run
from sentrep_core.runs.listing import ListedRun, delete_run, link_run, list_runs, rename_run
from sentrep_core.runs.model import open_model
from sentrep_core.runs.private import worst_errors_of


def mistakes(run: Run) -> None:
    if (confusion := run.table("analyses/confusion")) is not None:
        section(
            msg("Confusion matrix"),
            msg(
                "Validation rows by their true class (down) and the predicted class (across). "
                "Anything off the diagonal is an error."
            ),
        )
        labels = sorted({*confusion["label"], *confusion["predicted"]})
        grid = (
            confusion.pivot(index="label", columns="predicted", values="count")
            .reindex(index=labels, columns=labels)
            .fillna(0)
        )
        names = [tr_term(label or "(unread)") for label in labels]
        figure = charts.heatmap(
            grid.to_numpy(), names, names, "rows", numbers="d" * (len(labels) <= 20)
        )
        charts.plot(figure, msg("Confusion matrix"), min(140 + 34 * len(labels), 900))
        download_csv(confusion, "confusion")
    section(msg("The worst errors"))
    errors = worst_errors_of(run)
    if errors is None or errors.empty:
        aside(
            msg(
                "Example texts stay on the computer that trained a run, and this run has none here."
            )
            if errors is None
            else msg("It made no errors on the validation rows.")
        )
        return
    caption(msg("The validation rows on which the model was furthest from the right answer."))
    show_table(errors, msg("The worst errors"), decimals=3)
    download_csv(errors, "errors")


def vectors_of(run: Run) -> bytes:
    return word_vector_file(open_model(run), binary=True)


def rename(item: ListedRun, box: str) -> str:
    address.put(run=rename_run(item, st.session_state[box]))
    return msg("Renamed.")


def delete(item: ListedRun) -> str:
    delete_run(item)
    address.put(run=None)
    return (
        msg("{name} is off the list.", name=item.name)
        if item.origin == "linked"
        else msg("{name} is deleted.", name=item.name)
    )


def link_folder() -> str:
    if not (folder := st.session_state["runs/folder"].strip()):
        raise InputError(msg("Type the folder's path first."))
    address.put(run=link_run(folder), view=None)
    return msg("It is on the list, and in the model pickers that it suits.")


def manage(item: ListedRun) -> None:
    key, linked = f"{abs(hash(item)):x}", item.origin == "linked"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not item.problem:
            # A form, or typing would redraw the page, perhaps for another run, before the click.
            form = st.form(f"rename-{key}", border=False, width=430)
            with form, st.container(horizontal=True, vertical_alignment="bottom"):
                st.text_input(tr(msg("New name")), key=key, width=320)
                st.form_submit_button(
                    tr(msg("Rename")), on_click=button_callback(rename, item, key)
                )
        label = msg("Remove from the list") if linked else msg("Delete")
        with st.popover(tr(label), icon=":material/delete:", key=f"delete-{key}"):
            notice(
                msg("Take {name} off the list? Its folder stays.", name=item.name)
                if linked
                else msg("Delete {name} and its weights for good?", name=item.name),
                "warning",
            )
            answer = msg("Yes, remove it") if linked else msg("Yes, delete it")
            st.button(
                tr(answer), f"confirm-{key}", on_click=button_callback(delete, item), type="primary"
            )


def one_run(listed: dict[str, ListedRun]) -> None:
    item = listed[controls.select(msg("Run"), "run", list(listed), list(listed)[-1], width=420)]
    if item.origin != "shipped" and not is_classroom():
        with messages():
            manage(item)
    if item.problem:
        raise InputError(item.problem)
    run, status = item.run, item.run.status()
    run_panel(run)
    if is_classroom():  # What follows has this computer's paths, and rows of somebody's data.
        return
    caption(msg("This command repeats the run. If it names files, run it in their folder."))
    st.code(repeating_command(run), None, wrap_lines=True)
    aside(msg("Its folder: {folder}", folder=run.folder))
    with st.container(horizontal=True):
        download(msg("Model card"), partial(model_card, run, status), "model-card.md")
        if status.state == "finished" and run.config.model == "mixed":
            download(
                msg("Word vectors (word2vec, binary)"), partial(vectors_of, run), "word-vectors.bin"
            )
    if status.state == "finished" and not run.is_corpus:
        mistakes(run)


def compare(listed: dict[str, ListedRun]) -> None:
    names = [name for name, item in listed.items() if not (item.problem or item.run.is_corpus)]
    alike = [
        name for name in names if listed[name].run.record.task == listed[names[-1]].run.record.task
    ]
    runs = [
        listed[name].run for name in controls.multiselect(msg("Runs"), "runs", names, alike[-2:])
    ]
    if len(runs) < 2:
        notice(msg("Choose two or more runs."))
        return
    for caveat in comparison_caveats(runs):
        notice(caveat, "warning")
    curves(runs, "compared")
    caption(msg("Every score, and then only the settings that differ."))
    table = comparison(runs)
    show_table(
        table,
        msg("Scores and differing settings"),
        coded=["item"],
        as_given=table.columns[1:],
        height="content",
    )
    download_csv(table, "comparison")


def open_folder(listed: dict[str, ListedRun]) -> None:
    caption(msg("The folder stays where it is, and nothing in it is executed."))
    st.text_input(tr(msg("The path of a colleague's run folder")), key="runs/folder")
    st.button(tr(msg("Open")), type="primary", on_click=button_callback(link_folder))


VIEWS = {"run": msg("One run"), "compare": msg("Compare"), "folder": msg("Open a folder")}

with frame("runs"):
    listed = {item.name: item for item in list_runs()}
    if not listed:
        raise InputError(msg("There are no runs yet. Start one on the Training page."))
    show_outcome()
    overview = run_table(list(listed.values()))
    shown = overview.drop(columns="folder").rename(columns={"name": "run"})
    show_table(shown, msg("All runs"), decimals=4, coded=["model"])
    if is_classroom():
        del VIEWS["folder"]
    download_csv(overview.drop(columns=["folder"] * is_classroom()), "runs")
    {"run": one_run, "compare": compare, "folder": open_folder}[controls.views(VIEWS)](listed)

from functools import partial

import pandas as pd
import streamlit as st

from pages._ui import address, charts, controls
from pages._ui.download import download, download_csv
from pages._ui.frame import frame, messages
from pages._ui.runs import button_callback, curves, run_panel, show_outcome
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, class_name, notice, section
from pages._ui.translation import tr
from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.paths import is_classroom
from sentrep_core.runs import (
    ListedRun,
    Run,
    comparison,
    comparison_caveats,
    confusion_grid,
    delete_run,
    link_run,
    list_runs,
    model_card,
    open_model,
    rename_run,
    repeating_command,
    run_table,
    word_vector_file,
    worst_errors_of,
)


def show_confusion(run: Run, confusion: pd.DataFrame) -> None:
    section(
        msg("Confusion matrix"),
        msg(
            "Validation rows by their true class (down) and the predicted class (across). "
            "Anything off the diagonal is an error."
        ),
    )
    grid = confusion_grid(confusion)
    names = [tr(class_name(run, label) or msg("(unread)")) for label in grid.index]
    number_format = "d" if len(names) <= 20 else ""
    figure = charts.heatmap(grid.to_numpy(), names, names, "rows", numbers=number_format)
    charts.plot(figure, msg("Confusion matrix"), min(140 + 34 * len(names), 900))
    download_csv(confusion, "confusion")


def show_mistakes(run: Run) -> None:
    confusion = run.table("analyses/confusion")
    if confusion is not None:
        show_confusion(run, confusion)
    section(msg("The worst errors"))
    errors = worst_errors_of(run)
    if errors is None:
        aside(
            msg(
                "Example texts stay on the computer that trained a run, and this run has none here."
            )
        )
        return
    if errors.empty:
        aside(msg("It made no errors on the validation rows."))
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
    if item.origin == "linked":
        return msg("{name} is off the list.", name=item.name)
    return msg("{name} is deleted.", name=item.name)


def link_folder() -> str:
    folder = st.session_state["runs/folder"].strip()
    if not folder:
        raise InputError(msg("Type the folder's path first."))
    address.put(run=link_run(folder), view=None)
    return msg("It is on the list, and in the model pickers that it suits.")


def manage(item: ListedRun) -> None:
    key = f"{abs(hash(item)):x}"
    if item.origin == "linked":
        label = msg("Remove from the list")
        question = msg("Take {name} off the list? Its folder stays.", name=item.name)
        answer = msg("Yes, remove it")
    else:
        label = msg("Delete")
        question = msg("Delete {name} and its weights for good?", name=item.name)
        answer = msg("Yes, delete it")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if not item.problem:
            # A form, or typing would redraw the page, perhaps for another run, before the click.
            form = st.form(f"rename-{key}", border=False, width=430)
            with form, st.container(horizontal=True, vertical_alignment="bottom"):
                st.text_input(tr(msg("New name")), key=key, width=320)
                st.form_submit_button(
                    tr(msg("Rename")), on_click=button_callback(rename, item, key)
                )
        with st.popover(tr(label), icon=":material/delete:", key=f"delete-{key}"):
            notice(question, "warning")
            st.button(
                tr(answer), f"confirm-{key}", on_click=button_callback(delete, item), type="primary"
            )


def one_run(listed: dict[str, ListedRun]) -> None:
    names = list(listed)
    item = listed[controls.select(msg("Run"), "run", names, names[-1], width=420)]
    if item.origin != "shipped" and not is_classroom():
        with messages():
            manage(item)
    if item.problem:
        raise InputError(item.problem)
    run = item.run
    status = run.status()
    run_panel(run)
    if is_classroom():  # What follows has this computer's paths, and rows of somebody's data.
        return
    caption(msg("This command repeats the run. If it names files, run it in their folder."))
    st.code(repeating_command(run), None, wrap_lines=True)
    aside(msg("Its folder: {folder}", folder=run.folder))
    with st.container(horizontal=True):
        download(msg("Model card"), partial(model_card, run, status), "model-card.md")
        if run.can("words"):
            download(
                msg("Word vectors (word2vec, binary)"), partial(vectors_of, run), "word-vectors.bin"
            )
    if status.state == "finished" and not run.is_corpus:
        show_mistakes(run)


def compare(listed: dict[str, ListedRun]) -> None:
    names = [name for name, item in listed.items() if not (item.problem or item.run.is_corpus)]
    tasks = {name: listed[name].run.record.task for name in names}
    like_the_latest = [name for name in names if tasks[name] == tasks[names[-1]]]
    chosen = controls.multiselect(msg("Runs"), "runs", names, like_the_latest[-2:])
    runs = [listed[name].run for name in chosen]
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
        as_given=table.columns.drop("item"),
        height="content",
    )
    download_csv(table, "comparison")


def open_folder() -> None:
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
    shown = overview.drop(columns="folder").rename(columns={"name": "run", "score": "measure"})
    shown["created"] = shown["created"].str[:10]
    show_table(shown, msg("All runs"), decimals=4, coded=["model"])
    if is_classroom():
        del VIEWS["folder"]
        overview = overview.drop(columns="folder")
    download_csv(overview, "runs")
    view = controls.views(VIEWS)
    if view == "run":
        one_run(listed)
    elif view == "compare":
        compare(listed)
    else:
        open_folder()

from functools import partial

import streamlit as st

from pages._stimuli.balance import show_balance
from pages._stimuli.form import design_and_pool
from pages._stimuli.vetting import offer_to_unlock, offer_to_unlock_all, vetting
from pages._stimuli.work import restore_and_keep, show_kept_work
from pages._ui import address
from pages._ui.download import download, download_csv
from pages._ui.frame import corner, frame, link, messages
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, notice, section
from pages._ui.words import download_buttons
from sentrep_core.data import zip_bytes
from sentrep_core.messages import comma_list, lines_of, msg, sentences
from sentrep_core.runs import Model
from sentrep_core.study import (
    LockError,
    Pool,
    Stimuli,
    design_file,
    design_methods,
    draw_stimuli,
    list_warnings,
    materials,
    trial_lists,
)
from sentrep_core.words import methods_paragraph


def offer_materials(model: Model, built: Stimuli) -> None:
    section(
        msg("Take it to the experiment"),
        msg(
            "In the zip, experiment.html runs the study in a browser, and saves a file that "
            "Regression reads. Each list is also a conditions file for PsychoPy. With them come a "
            "rating sheet, the balance, the methods paragraph and the design."
        ),
    )
    for warning in list_warnings(built):
        notice(warning, "warning")
    scores = methods_paragraph(model.run.name, model.run.stamp)
    with st.container(horizontal=True), messages():
        lists = trial_lists(built)
        download(
            msg("Everything (zip)"), lambda: zip_bytes(materials.files(built, scores)), "study.zip"
        )
        download_csv(
            lists,
            "lists",
            msg("{count} lists in one table (CSV)", count=lists["list_id"].nunique()),
        )
        download_csv(materials.rating_sheet(built), "rating-sheet", msg("The rating sheet (CSV)"))
        download(msg("Save the design"), lambda: design_file(built), "design.json")
    more_sheets = {"balance": built.balance}
    download_buttons(model, built.asked_for, "stimuli", more_sheets, design_methods(built, scores))
    link("regression", msg("Once you have responses: fit a regression"), view="own")


def say_what_was_left_out(built: Stimuli) -> None:
    counts = comma_list(
        msg("{count:,} {condition}", count=count, condition=condition)
        for condition, count in built.candidates.items()
    )
    candidates = msg("Candidates: {counts}.", counts=counts)
    aside(sentences([*built.filtered, candidates, *built.notes]))


def show_stimuli(model: Model, pool: Pool, built: Stimuli) -> None:
    section(msg("{sets} matched sets", sets=built.sets))
    with st.container():  # Always there, so that a warning moves nothing below it.
        if warnings := pool.notes + built.warnings:
            notice(lines_of(warnings), "warning")
        offer_to_unlock(built)
        if len(built.relaxed):
            show_table(
                built.relaxed,
                msg("How many sets there would be without each constraint"),
                width="content",
            )
    if built.sets:
        vetting(built, partial(draw_stimuli, model.measures, pool))
    say_what_was_left_out(built)
    if built.sets:
        show_balance(built, built.balance)
        offer_materials(model, built)


address.KEEPERS["stimuli"] = restore_and_keep
with frame("stimuli"):
    with corner():
        show_kept_work()
    chosen = pick_model("words")
    try:
        with st.container():  # So that a progress bar does not move the stimuli while they show.
            design, pool, source = design_and_pool(chosen)
            built = remembered(
                (source, repr(design)),
                msg("Matching"),
                lambda _: draw_stimuli(chosen.measures, pool, design),
            )
    except LockError as error:
        notice(error.message, "error")
        offer_to_unlock_all()
    else:
        show_stimuli(chosen, pool, built)

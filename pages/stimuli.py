import pandas as pd
import streamlit as st

from pages._stimuli.balance import show_balance
from pages._stimuli.form import design_and_pool
from pages._stimuli.vetting import vetting
from pages._ui.download import download, download_csv
from pages._ui.frame import frame, link, messages
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, notice, section
from pages._ui.words import download_buttons
from sentrep_core.data import zip_bytes
from sentrep_core.messages import comma_list, lines_of, msg, sentences
from sentrep_core.runs import Model
from sentrep_core.study import (
    Stimuli,
    balance_of,
    design_file,
    design_methods,
    draw_stimuli,
    materials,
)
from sentrep_core.words import methods_paragraph


def offer_materials(model: Model, built: Stimuli, balance_table: pd.DataFrame) -> None:
    section(
        msg("Take it to the experiment"),
        msg(
            "The zip has each counterbalanced list as a CSV for PsychoPy or jsPsych, a rating "
            "sheet that Check against people reads back, the balance, the methods paragraph and "
            "the design."
        ),
    )
    scores = methods_paragraph(model.run.name, model.run.stamp)
    with st.container(horizontal=True), messages():
        lists = materials.lists(built)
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
    more_sheets = {"balance": balance_table}
    download_buttons(model, built.everything, "stimuli", more_sheets, design_methods(built, scores))
    link("regression", msg("Once you have responses: fit a regression"), view="own")


with frame("stimuli"):
    chosen = pick_model("words")
    design, pool, source = design_and_pool(chosen)
    built = remembered(
        (source, repr(design)),
        msg("Matching"),
        lambda _: draw_stimuli(chosen.measures, pool, design),
    )
    section(msg("{sets} matched sets", sets=built.sets))
    counts = comma_list(
        msg("{count:,} {condition}", count=count, condition=condition)
        for condition, count in built.candidates.items()
    )
    aside(sentences([*built.filtered, msg("Candidates: {counts}.", counts=counts)]))
    with st.container():  # Always there, so that a warning moves nothing below it.
        if warnings := pool.notes + built.warnings:
            notice(lines_of(warnings), "warning")
        if len(built.relaxed):
            show_table(
                built.relaxed,
                msg("How many sets there would be without each constraint"),
                width="content",
            )
    if built.sets:
        vetting(built)
        table = balance_of(built.items, built.design.reported)
        show_balance(built, table)
        offer_materials(chosen, built, table)

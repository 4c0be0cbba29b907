import pandas as pd
import streamlit as st

from pages._regression.figures import condition_means, partial_effects
from pages._regression.form import question
from pages._ui import controls
from pages._ui.download import download, download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, example, in_script, notice, say, section, verbatim
from pages._ui.translation import tr, tr_term, with_english
from pages._ui.upload import upload_table
from pages._ui.words import ABOUT_THE_SCORE, measured_words
from sentrep_core import study
from sentrep_core.data import zip_bytes
from sentrep_core.messages import lines_of, msg, sentences
from sentrep_core.words import methods_paragraph
from sentrep_research.papers.reaction_times import REACTION_TIMES

SHOWN = [
    "term",
    "estimate",
    "se",
    "low",
    "high",
    "statistic",
    "df",
    "p",
    "per_sd",
    "vif",
    "added_r2",
]


def worked_example() -> None:
    cells = REACTION_TIMES.stored()
    section(msg("Does transparency predict reaction times, beyond frequency and strokes?"))
    for claim in REACTION_TIMES.claims(cells):
        verbatim(f"{tr(claim.verdict)} · {tr(claim.claim)} {tr(claim.evidence)}")
    table = REACTION_TIMES.summarise(cells)
    show_table(with_p_written(table), msg("The effects"), decimals=3, coded=["term"])
    aside(
        msg(
            "{method}\nTo rerun: sentrep reproduce reaction-times",
            method=msg(REACTION_TIMES.method),
        )
    )
    download_csv(table, "reaction-times")
    tenths = [
        pd.DataFrame(cell["partial"]).assign(measure=cell["measure"])
        for cell in cells.to_dict("records")
    ]
    about_the_dots = msg("Each dot is the mean of a tenth of the words.")
    partial_effects(pd.concat(tenths), tr_term, "example-effects", about_the_dots)


def with_p_written(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(p=table["p"].map(study.format_p))


def with_names_translated(table: pd.DataFrame, found: study.Regression) -> pd.DataFrame:
    return table.assign(term=[tr(found.label(name)) for name in table["term"]])


def say_findings(found: study.Regression) -> None:
    for sentence in found.findings:
        say(sentence)
    for row in found.terms.dropna(subset="added_r2").to_dict("records"):
        aside(
            msg(
                "The controls explain {by_controls:z.1%} of the variance, and {name} a further "
                "{added:z.1%}.",
                name=found.label(row["term"]),
                added=row["added_r2"],
                by_controls=row["controls_r2"],
            )
        )
    if found.warnings:
        notice(lines_of(found.warnings), "warning")


def show_fit(found: study.Regression) -> None:
    section(msg("What was fitted"))
    say(sentences(found.method))
    section(
        msg("The coefficients"),
        msg(
            "An estimate is the change in the outcome for one unit of the term, or in its log "
            "odds for right or wrong answers. An interval that crosses zero shows no clear "
            "effect. Added R² is the share of variance that a measure adds to the controls'."
        ),
    )
    caption(ABOUT_THE_SCORE)
    coefficients = with_p_written(with_names_translated(found.terms[SHOWN], found))
    show_table(coefficients, msg("The coefficients"), decimals=3, placeholder="–")
    with st.expander(tr(msg("Tests of whole terms, and the random effects"))):
        tests = with_p_written(with_names_translated(found.tests, found))
        heading = tr(msg("test"))  # As a code, `test` is a split of the data.
        tests = tests.rename(columns={"test": heading})
        show_table(tests, msg("Tests of whole terms"), coded=[heading], placeholder="–")
        random = with_names_translated(found.random, found)
        show_table(random, msg("The random effects"), decimals=3, coded=["group"], width="content")


def offer_downloads(found: study.Regression, on_the_scores: str) -> None:
    with st.container(horizontal=True):
        download(
            msg("Everything, with the trials and an R script (zip)"),
            lambda: zip_bytes(found.files()),
            "regression.zip",
        )
        download_csv(found.terms, "regression", msg("The coefficients (CSV)"))
        download_csv(found.left_out, "left-out", msg("The rows left out (CSV)"))
        download(
            msg("Methods and results (text)"),
            lambda: with_english(sentences([on_the_scores, found.paragraph])),
            "regression-methods.txt",
        )


def own_data() -> None:
    model = pick_model("words")
    label = msg("Words with reaction times or accuracy: one row per word or per trial")
    upload = upload_table(label, "responses", ["word"], ["subject"])
    if upload is None:
        example(in_script("word,rt\n书店,612"))
        example(in_script("subject,word,rt,correct\n1,书店,598,1"), msg("Or trial by trial:"))
        download(msg("A template (CSV)"), lambda: "subject,word,rt,correct\n", "responses.csv")
        return
    scores = measured_words(model, upload.cells("word"))
    above = st.container()
    asked = question(upload, scores)
    found = remembered(
        (upload.key, model.run.stamp, repr(asked)),
        msg("Fitting"),
        lambda update: study.fit_responses(upload, scores, asked, update),
    )
    with above:
        section(msg("The result"))
        say_findings(found)
        section(msg("What to test"))
    show_fit(found)
    offer_downloads(found, methods_paragraph(model.run.name, model.run.stamp))
    if len(found.means):
        condition_means(found)
    if len(found.partial):
        partial_effects(
            found.partial,
            lambda name: tr(found.label(name)),
            "partial-effects",
            msg("Each dot is a word."),
        )


with frame("regression"):
    view = controls.views({"example": msg("A worked example"), "own": msg("My own data")})
    if view == "example":
        worked_example()
    else:
        own_data()

import pandas as pd
import streamlit as st

from pages._ui.agreement import HEADINGS, forest, word_by_word
from pages._ui.controls import views
from pages._ui.download import download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_mixed, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, notice, say
from pages._ui.upload import Upload, numeric_columns, only_rows, upload_table
from pages._ui.words import ABOUT_THE_SCORE, take_away
from sentrep_core.analysis.agreement import Judgements, agreement
from sentrep_core.analysis.codebook import MEASURES, SIDE_MEASURES
from sentrep_core.analysis.words import measure_words
from sentrep_core.data.columns import likely_judgements, numbers
from sentrep_core.data.export import beside_input
from sentrep_core.errors import InputError
from sentrep_core.experiments.people import OPAQUE, RATINGS

LAYOUTS = ("One value a word", "A column a rater", "A row a judgement")
KINDS = ("Higher is more transparent", "Reaction times, or higher is more opaque")


def switches() -> tuple[bool, list[str]]:
    with st.container(horizontal=True):
        same = st.toggle(
            "The same words for every measure",
            True,
            key="same",
            bind="query-params",
            help="Off, each measure uses all the words that it can score.",
        )
        sides = st.toggle("The constituents' measures too", key="sides", bind="query-params")
    return same, [*MEASURES, *SIDE_MEASURES * sides]


def stored() -> None:
    cells = RATINGS.stored()
    headline = cells.query("items == 'own' and measure == 'transparency'").iloc[0]
    st.subheader("Ratings by people", anchor=False)
    say(
        f"On the {headline['n']:.0f} words that it scores in sememe-scd (Qi et al. 2019), the "
        f"shipped model's recommended score has a Spearman of {headline['spearman']:.2f} "
        f"({headline['low']:.2f} to {headline['high']:.2f}) with people. Those ratings played no "
        "part in building it."
    )
    st.caption(ABOUT_THE_SCORE)
    same, measures = switches()
    forest(
        cells[
            (cells["items"] == ("shared" if same else "own")) & cells["measure"].isin(measures)
        ].drop(columns="items")
    )
    st.subheader("Which character is the opaque one?", anchor=False)
    opaque = OPAQUE.stored()
    st.caption(
        "In Peking University's words with one character that lends no meaning: how often a "
        "measure gives that character the lower score, with a 95% interval. Always guessing the "
        f"second scores {opaque['always_second'].iloc[0]:.0%}. The AUC is for telling wholly "
        "opaque words from transparent ones, where 0.5 is chance. The recommended score was "
        "developed on these words."
    )
    shown = opaque[
        ["measure", "opaque_side_found", "low", "high", "one_opaque_words", "opaque_word_auc"]
    ]
    shown = shown.replace({"measure": {"contribution_ratio": "gate weights; contribution_ratio"}})
    names = {
        "opaque_side_found": "opaque one found",
        "one_opaque_words": "N",
        "opaque_word_auc": "AUC",
    }
    show_table(
        shown.rename(columns=HEADINGS | names), "Finding the opaque character", width="content"
    )
    download_csv(opaque, "opaque-characters")
    aside("To rerun: sentrep reproduce ratings opaque-characters")


def judgements(upload: Upload) -> tuple[Judgements, bool]:
    table, words = upload.table, upload.cells("word")
    numeric = numeric_columns(upload)
    if not numeric:
        raise InputError(f"{table.name} has no column of numbers beside its words.")
    layout, values, rater, is_time = likely_judgements(table, upload.columns["word"], numeric)
    layout = LAYOUTS.index(
        st.segmented_control("Layout", LAYOUTS, default=LAYOUTS[layout], required=True)
    )
    with st.container(horizontal=True):
        if layout == 1:
            values = st.multiselect(
                "The raters' columns", numeric, values if len(values) > 1 else None
            )
        else:
            values = [st.selectbox("Column of the values", numeric, numeric.index(values[0]))]
        others = [
            str(column) for column in table.frame if column not in (upload.columns["word"], *values)
        ]
        if layout == 2:
            rater = st.selectbox(
                "Column of the rater", others, others.index(rater) if rater in others else None
            )
        rising = st.selectbox("What the values mean", KINDS, int(is_time)) == KINDS[0]
    if not values or (layout == 2 and rater is None):
        raise InputError("Choose the raters' column or columns.")
    found = pd.DataFrame({column: numbers(table, column) for column in values})
    if layout == 2:
        return Judgements.from_rows(
            words, table.frame[rater].tolist(), found.iloc[:, 0].tolist()
        ), rising
    return Judgements.from_columns(words, found), rising


def ceiling_of(people: Judgements) -> float | None:
    raters = people.ceiling()
    if len(raters) < 2:
        return None
    say(
        f"Each of the {len(raters)} raters against the mean of the others (Spearman): mean "
        f"{raters.mean():.2f}, highest {raters.max():.2f}, lowest {raters.min():.2f}, SD "
        f"{raters.std():.2f}."
    )
    download_csv(
        raters.rename_axis("rater").rename("spearman").reset_index(),
        "rater-agreement",
        "Each rater's agreement (CSV)",
    )
    return float(raters.mean())


def own() -> None:
    model, encoder = pick_mixed()
    upload = upload_table("Words with ratings or reaction times", "ratings", ["word"])
    if upload is None:
        aside(
            "Any of these layouts will do:\nword,rating\nword,rater1,rater2,rater3\n"
            "word,rater,rating"
        )
        return
    people, rising = judgements(only_rows(upload, "ratings"))
    words, values = people.means.index.tolist(), people.means.tolist()
    if len(words) < len(upload.table.frame):
        aside(
            f"{len(words):,} different words have a value. A word's repeated values are averaged."
        )
    key = (hash(tuple(words)), model.run.stamp)
    measured = remembered(
        ("rated words", *key),
        "Measuring the words",
        lambda update: measure_words(encoder, words, update),
    )
    same, measures = switches()
    table = remembered(
        ("agreement", *key, hash(tuple(values)), same, *measures), "Resampling",
        lambda update: agreement(measured, values, measures, same, update),
    )  # fmt: skip
    if not rising:
        notice(
            "With these values, agreement shows as a correlation below zero. Reaction times "
            "follow frequency above all, so read the partial correlation."
        )
    ceiling = ceiling_of(people)
    forest(table, ceiling if ceiling is None or rising else -ceiling)
    word_by_word(measured, values, measures, rising)
    take_away(
        model,
        beside_input(pd.DataFrame({"people": values}), measured),
        "rated-words",
        {"agreement": table},
    )


with frame("people"):
    (stored if views("The shipped model's results", "My own data") != "My own data" else own)()

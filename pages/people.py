import pandas as pd
import streamlit as st

from pages._people.agreement import HEADINGS, forest, word_by_word
from pages._people.values import peoples_values
from pages._ui import controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, notice, say, section
from pages._ui.words import download_buttons, measured_words
from sentrep_core.data import beside_input
from sentrep_core.messages import msg
from sentrep_core.runs import guide_summary
from sentrep_core.words import (
    MEASURES,
    SIDE_MEASURES,
    agreement_table,
    rater_agreement,
    raters_ceiling,
)
from sentrep_research.papers.people import OPAQUE, RATINGS

OPAQUE_HEADINGS = {
    "measure": "measure",
    "opaque_side_found": "opaque one found",
    "low": HEADINGS["low"],
    "high": HEADINGS["high"],
    "one_opaque_words": "N",
    "character_auc": "AUC, characters",
    "opaque_word_auc": "AUC, words",
}
OPAQUE_MEASURES = {
    "contribution_ratio": msg("gate weights; ratio"),
    "predictability": msg("unadjusted ratings"),
}


def switches(is_same_at_first: bool) -> tuple[bool, list[str]]:
    """Whether every measure uses the same words, and the measures to show."""
    with st.container(horizontal=True):
        same = controls.toggle(
            msg("The same words for every measure"),
            "same",
            is_same_at_first,
            help=msg("Off, each measure uses all the words that it can score."),
        )
        sides = controls.toggle(msg("The constituents' measures too"), "sides")
    measures = list(MEASURES)
    if sides:
        measures += SIDE_MEASURES
    return same, measures


def stored_ratings() -> None:
    above = st.container()
    same, measures = switches(is_same_at_first=False)
    cells = RATINGS.stored()
    cells = cells[cells["items"] == ("shared" if same else "own")]
    recommended = cells[cells["measure"] == "transparency"].iloc[0]
    with above:
        say(
            msg(
                "The recommended score, which is model-labelled, has a Spearman of {spearman:.2f} "
                "({low:.2f} to {high:.2f}) with people's ratings of {count:.0f} words (Qi et al. "
                "2019).",
                count=recommended["n"],
                spearman=recommended["spearman"],
                low=recommended["low"],
                high=recommended["high"],
            )
        )
    about_the_ratio = msg(
        "The contribution ratio is the guided gate's, which was trained on the recommended score."
    )
    forest(cells[cells["measure"].isin(measures)].drop(columns="items"), remark=about_the_ratio)
    aside(
        msg(
            "The language model was shown no human ratings. But Qi et al.'s ratings are not an "
            "independent test: we piloted the method on a third of them, and saw one result "
            "before fixing the score. Dictionary transparency was designed with them and Peking "
            "University's in view."
        )
    )


def stored_opaque_characters() -> None:
    section(msg("Which character is the opaque one?"))
    opaque = OPAQUE.stored()
    caption(
        msg(
            "Peking University's annotators marked words in which one character lends no meaning. "
            "The table gives how often a measure gives that character the lower score, with a 95% "
            "interval. Always guessing the second scores {baseline:.0%}. The AUCs are for telling "
            "such characters, or wholly opaque words, from the rest, where 0.5 is chance. The "
            "recommended score was tuned on other words, and dictionary transparency on these.",
            baseline=opaque["always_second"].iloc[0],
        )
    )
    shown = opaque[list(OPAQUE_HEADINGS)].rename(columns=OPAQUE_HEADINGS)
    labels = [OPAQUE_MEASURES.get(measure, measure) for measure in shown["measure"]]
    shown["measure"] = pd.Series(labels, shown.index, object)
    show_table(shown, msg("Finding the opaque character"), width="content")
    download_csv(opaque, "opaque-characters")
    aside(
        msg(
            "The gate weights and the ratio are the guided gate's. To rerun: sentrep reproduce "
            "ratings opaque-characters"
        )
    )
    with st.container(horizontal=True):
        link("results", msg("The guided gate beside the paper's"), table="gate")
        link("results", msg("Word structure against people's"), table="structure")
        link("results", msg("How repeatable the ratings are"), table="labels")


def show_raters(raters: "pd.Series[float]") -> None:
    say(
        msg(
            "Each of the {count} raters against the mean of the others (Spearman): mean "
            "{mean:.2f}, highest {highest:.2f}, lowest {lowest:.2f}, SD {sd:.2f}.",
            count=len(raters),
            mean=raters.mean(),
            highest=raters.max(),
            lowest=raters.min(),
            sd=raters.std(),
        )
    )
    download_csv(
        raters.rename_axis("rater").rename("spearman").reset_index(),
        "rater-agreement",
        msg("Each rater's agreement (CSV)"),
    )


def own_data() -> None:
    model = pick_model("words")
    given = peoples_values()
    if given is None:
        return
    people, rising = given
    words = people.index.tolist()
    values = people.mean(axis=1).tolist()
    aside(
        msg(
            "{count:,} different words have a value. A word's repeated values are averaged.",
            count=len(words),
        )
    )
    key = (hash(tuple(words)), model.run.stamp)
    scored = measured_words(model, words)
    same, measures = switches(is_same_at_first=True)
    table = remembered(
        ("agreement", *key, hash(tuple(values)), same, *measures),
        msg("Resampling"),
        lambda update: agreement_table(scored, values, measures, same, update),
    )
    if not rising:
        notice(
            msg(
                "With these values, agreement shows as a correlation below zero. Reaction times "
                "follow frequency above all, so read the partial correlation."
            )
        )
    if model.run.record.settings.get("guide"):
        aside(
            msg(
                "On the contribution ratio and the gates: {guide_summary}",
                guide_summary=guide_summary(model.run),
            )
        )
    raters = rater_agreement(people)
    ceiling = raters_ceiling(raters, rising)
    if ceiling is not None:
        show_raters(raters)
    forest(table, ceiling)
    word_by_word(scored, values, measures, rising)
    download_buttons(
        model,
        beside_input(pd.DataFrame({"people": values}), scored),
        "rated-words",
        {"agreement": table},
    )


with frame("people"):
    view = controls.views({"stored": msg("The shipped model's results"), "own": msg("My own data")})
    if view == "stored":
        stored_ratings()
        stored_opaque_characters()
    else:
        own_data()

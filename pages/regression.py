from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download, download_both, download_csv
from pages._ui.frame import frame
from pages._ui.models import pick_model, remembered
from pages._ui.tables import show_table
from pages._ui.text import aside, example, notice, say, section, verbatim
from pages._ui.translation import name_of, term, tr, with_english
from pages._ui.upload import only_rows, upload_table
from pages._ui.words import ABOUT_THE_SCORE, measured
from sentrep_core import api
from sentrep_core.api import InputError
from sentrep_core.papers.reaction_times import REACTION_TIMES

OUR_CONTROLS = [
    "log_frequency",
    "strokes",
    "length",
    "log_family_size",
    "word_structure",
    "part_of_speech",
]


def partial_effects(rows: pd.DataFrame, name: str, dots: str) -> None:
    section(
        "The partial effect",
        "The line is what the measure adds to the outcome once the rest is accounted for, with "
        f"its 95% interval. {dots} A flat line means no effect.",
    )
    base = alt.Chart().encode(x=alt.X("value:Q", title=None, scale=alt.Scale(zero=False)))
    layers = [
        base.mark_circle(color=charts.STRENGTH, opacity=0.6).encode(
            y=alt.Y("partial_residual:Q", title=tr("Partial residual")),
            tooltip=charts.tips(*["word:N"] * ("word" in rows), "value:Q"),
        ),
        base.mark_area(color=charts.NEUTRAL, opacity=0.3).encode(y="low:Q", y2="high:Q"),
        base.mark_line(color=charts.STRONGEST).encode(y="effect:Q"),
    ]
    named = rows.assign(measure=rows["measure"].map(term))
    shown = named.sample(min(len(rows), 3000), random_state=0)
    order = list(dict.fromkeys(named["measure"]))
    header = alt.Header(orient="bottom", labelFontSize=13)
    chart = (
        alt.LayerChart(data=shown, layer=layers, width=290, height=220)
        .facet(alt.Facet("measure:N", sort=order, title=None, header=header), columns=2)
        .resolve_scale(x="independent")
    )
    charts.draw(chart, "Each measure's partial effect", width="content")
    download_both(rows, lambda: chart, name)


def worked_example() -> None:
    cells = REACTION_TIMES.stored()
    section("Does transparency predict reaction times, beyond frequency and strokes?")
    for claim in REACTION_TIMES.claims(cells):
        verbatim(f"{tr(claim.verdict)} · {tr(claim.claim)} {tr(claim.evidence)}")
    show_table(table := REACTION_TIMES.summarise(cells), "The effects", decimals=3)
    aside(f"{REACTION_TIMES.method}\nTo rerun: sentrep reproduce reaction-times")
    download_csv(table, "reaction-times")
    rows = (
        pd.DataFrame(bins).assign(measure=m) for m, bins in cells[["measure", "partial"]].to_numpy()
    )
    partial_effects(
        pd.concat(rows), "example-effects", "Each dot is the mean of a tenth of the words."
    )


def question(upload: api.Input) -> api.Question:
    own = [str(c) for c in upload.table.frame if c not in upload.columns.values()]
    if not own:
        raise InputError(f"{upload.table.name} has no column of times or accuracy.")
    ours = [*api.MEASURES, *api.SIDE_MEASURES]

    def ask(widget: Any, label: str, options: list[str], start: Any, **looks: Any) -> Any:
        key = f"_{upload.table.sha256[:12]}-{label}" + str(options) * (start is options)
        shown = {name: name if name in own else name_of(name) for name in options}
        return controls.of_a_file(
            widget, label, key, options, start, lambda n: shown.get(n, n), **looks
        )

    with st.container(horizontal=True):
        outcome = ask(
            st.selectbox, "Outcome", own, own.index(api.likely_outcome(upload)), width=220
        )
        others = [name for name in own if name != outcome]
        numeric = [name for name in others if name in upload.numeric_columns]
        tested = ask(st.multiselect, "Measures", list(dict.fromkeys([*ours, *numeric])), ours[:1])
        held = ask(
            st.multiselect,
            "Controls",
            list(dict.fromkeys([*OUR_CONTROLS, *others])),
            OUR_CONTROLS[:2],
            help="log_frequency is from the model's corpus. Your own columns come after ours.",
        )
    with st.container(horizontal=True):
        interaction = ask(
            st.selectbox,
            "Interaction with",
            held,
            None,
            placeholder="None",
            width=220,
            help="Does the effect differ between rare and frequent words?",
        )
        logged = ask(
            st.multiselect, "Take the log of", [outcome, *held], None, placeholder="Nothing"
        )
        repeated = api.repeated_units(upload)
        random = ask(
            st.multiselect,
            "Random intercepts by",
            repeated,
            repeated,
            placeholder="None",
            disabled=not repeated,
        )
    return api.Question(outcome, tested, held, interaction or "", logged, random)


def own_data() -> None:
    model = pick_model("words")
    label = "Words with reaction times or accuracy: a row a word, or a row a trial"
    if (whole := upload_table(label, "responses", ["word"], ["subject"])) is None:
        example("word,rt\n书店,612")
        example("subject,word,rt,correct\n1,书店,598,1", "Or trial by trial:")
        download("A template (CSV)", lambda: "subject,word,rt,correct\n", "responses.csv")
        return
    asked = question(upload := only_rows(whole, "responses"))
    scored, unselected = measured(model, upload.cells("word")), len(whole.given) - len(upload.given)
    found = remembered(
        (upload.key, model.run.stamp, repr(asked)),
        "Fitting",
        lambda update: api.regression(upload, scored, asked, unselected, update),
    )
    section(
        "The coefficients",
        "An estimate is the change in the outcome for one unit of the term, or in its log odds for "
        "right or wrong answers. An interval that crosses zero shows no clear effect. added_r2 is "
        f"the share of variance that a measure adds to the controls'. {ABOUT_THE_SCORE}",
    )
    say(found.described)
    for row in found.terms.dropna(subset="added_r2").to_dict("records"):
        say(
            f"{row['term']}: {row['estimate']:+.3g} ({row['low']:+.3g} to "
            f"{row['high']:+.3g}). It adds {row['added_r2']:.1%} to the controls' "
            f"{row['controls_r2']:z.1%} of the variance."
        )
    if found.warnings:
        notice("\n".join(found.warnings), "warning")
    show_table(found.terms.iloc[:, :10], "The coefficients", decimals=3, placeholder="–")
    with st.container(horizontal=True):
        download_csv(found.terms, "regression", "The coefficients (CSV)")
        download_csv(found.left_out, "left-out", "The rows left out (CSV)")
        methods = f"{found.described} {api.methods_paragraph(model.run.name, model.run.stamp)}"
        download(
            "A methods paragraph (text)", lambda: with_english(methods), "regression-methods.txt"
        )
    partial_effects(found.partial, "partial-effects", "Each dot is a word.")


with frame("regression"):
    view = controls.views({"example": "A worked example", "own": "My own data"})
    (worked_example if view == "example" else own_data)()

import pandas as pd
import streamlit as st

from pages._similarity.pair_file import file_of_pairs
from pages._similarity.rating import headline
from pages._ui import address, charts, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model, pick_second_model, side_by_side
from pages._ui.text import chip, notice, reading_note, row_of, say, section
from pages._ui.translation import tr
from sentrep_core import api
from sentrep_core.explain.alignment import explain_pair, read_words
from sentrep_core.explain.differences import differences
from sentrep_core.messages import msg, term
from sentrep_core.runs.model import Model
from sentrep_core.text.segment import COMPOSED, SKIPPED, cut
from sentrep_core.words.forms import word_form

STYLES = {COMPOSED: "sr-composed", SKIPPED: "sr-skipped"}
DIFFERENCES = {
    "negation": msg("a negation"),
    "number": msg("a number"),
    "order": msg("the order of words"),
}


def overlooked(first: str, second: str, similarity: float, as_spaced: bool) -> list[list[str]]:
    """Say how two close sentences differ, and give each one's words to mark."""
    found = differences(cut(first, as_spaced), cut(second, as_spaced), similarity)
    for kind, *sides in found:
        one, other = (" ".join(words) or "none" for words in sides)
        notice(
            msg(
                "The sentences differ in {differences}: {one} in the first, {other} in the "
                "second. So they may disagree, however high the scores. The words are outlined "
                "below.",
                differences=term(DIFFERENCES[kind]),
                one=term(one),
                other=term(other),
            ),
            "warning",
        )
    return [[word for d in found for word in d.first], [word for d in found for word in d.second]]


def explain(model: Model, first: str, second: str, as_spaced: bool, side: int) -> None:
    explanation = explain_pair(model.encoder, first, second, as_spaced)
    headline(model, (first, second), explanation.similarity, as_spaced, side)
    marked = overlooked(first, second, explanation.similarity, as_spaced)
    if (
        model.run.config.pair_head and model.run.record.task == "rated"
    ) or model.run.record.task == "pair-classify":
        judged = api.similarity([(first, second)], model=model, as_spaced=as_spaced).iloc[0]
        say(
            msg(
                "Its layers over the pair say {predicted} ({confidence:.0%}).",
                predicted=judged["predicted"],
                confidence=judged["confidence"],
            )
            if "confidence" in judged
            else msg(
                "Its layers over the pair predict a rating of {predicted:.2f}.",
                predicted=judged["predicted"],
            )
        )
    for note in explanation.notes:
        reading_note(note)
    section(
        msg("How much each word moves the cosine"),
        msg(
            "Green words raise the cosine and orange ones lower it, by the amount that it would "
            "change without them. A dashed word is unknown and built from its characters. A "
            "struck one is left out."
        ),
    )
    largest = explanation.words["effect"].abs().max()
    for (_, words), named in zip(explanation.words.groupby("sentence"), marked, strict=True):
        forms = {word: word_form(word) for word in words["word"]}
        outlined = {w for w, form in forms.items() if any(n in form or form in n for n in named)}
        st.html(
            row_of(
                chip(
                    word,
                    "–" if pd.isna(effect) else f"{effect:+z.2f}",
                    charts.signed_tint(effect, largest),
                    STYLES.get(status, "") + " sr-differs" * (word in outlined),
                )
                for word, status, effect in words[["word", "status", "effect"]].to_numpy()
            )
        )
    section(
        msg("Which words match"),
        msg(
            "Rows are the first sentence's words, columns the second's. A stronger cell is a "
            "closer pair."
        ),
    )
    rows, columns = (explanation.used(sentence)["word"].tolist() for sentence in (1, 2))
    room = 14 if "second" in address.current().values else 24
    figure = charts.heatmap(
        explanation.alignment,
        rows,
        columns,
        "cosine",
        numbers=".2f" * (len(columns) < room),
        room=room,
    )
    charts.plot(
        figure, msg("Word-by-word cosines"), min(110 + 36 * len(rows), 900), key=f"alignment-{side}"
    )
    pairs = pd.MultiIndex.from_product([rows, columns], names=["word1", "word2"]).to_frame(
        index=False
    )
    with st.container(horizontal=True):
        download_csv(
            explanation.words.assign(similarity=explanation.similarity),
            f"word-effects-{side}",
            msg("Word effects (CSV)"),
        )
        download_csv(
            pairs.assign(cosine=explanation.alignment.ravel()),
            f"alignment-{side}",
            msg("Alignment (CSV)"),
        )
        if not model.run.why_unsuited("both parts"):
            link(
                "characters",
                msg("Open or close a gate in this pair"),
                view="switch",
                s1=first,
                s2=second,
                model=model.run.name,
            )


def spell_out(model: Model, texts: dict[str, str], as_spaced: bool) -> None:
    """Put the segmentation into the boxes, as spaces that the user can move."""
    for name, text in texts.items():
        words = read_words(model.encoder, text, as_spaced)
        address.put(**{name: " ".join(words["word"])})
    address.put(spaced=True)
    address.current().notes["corrected"] = not as_spaced


def end_correction(old: str, new: str) -> None:
    """A correction is of one text. Moving its spaces keeps it, and another text ends it."""
    is_another = "".join(old.split()) != "".join(new.split())
    if is_another and (address.current().notes.pop("corrected", False) or len(new.split()) < 2):
        address.put(spaced=None)


def two_sentences(models: list[Model]) -> None:
    left, right = st.columns(2)
    with left:
        first = controls.text(
            msg("First sentence"), "s1", "我们搭乘出租车到虹桥机场", then=end_correction
        )
    with right:
        second = controls.text(
            msg("Second sentence"), "s2", "我们打车去了上海的飞机场", then=end_correction
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        as_spaced = controls.spacing_switch()
        if models[0].run.config.model == "mixed":
            st.button(
                tr(msg("Correct the segmentation")),
                on_click=spell_out,
                args=(models[0], {"s1": first, "s2": second}, as_spaced),
                help=tr(msg("Shows the word boundaries as spaces, for you to move.")),
            )
    side_by_side(models, lambda model, side: explain(model, first, second, as_spaced, side))


with frame("similarity"):
    view = controls.views({"pair": msg("Two sentences"), "file": msg("A file of pairs")})
    one, other = st.columns(2)
    with one:
        chosen = [pick_model()]
    with other:
        chosen += filter(None, [pick_second_model()])
    (two_sentences if view == "pair" else file_of_pairs)(chosen)

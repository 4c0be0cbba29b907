import pandas as pd
import streamlit as st

from pages._similarity.pair_file import file_of_pairs
from pages._similarity.rating import headline
from pages._similarity.words import say_differences, word_effects
from pages._ui import address, charts, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link
from pages._ui.models import pick_model, pick_second_model, side_by_side
from pages._ui.text import reading_note, say, section
from pages._ui.translation import tr
from sentrep_core import api
from sentrep_core.explain import PairExplanation, explain_pair, read_words
from sentrep_core.messages import msg
from sentrep_core.runs import Model


def say_verdict(model: Model, first: str, second: str, as_spaced: bool) -> None:
    """Of a model that has layers over the pair."""
    judged = api.similarity([(first, second)], model=model, as_spaced=as_spaced).iloc[0]
    if "confidence" in judged:
        verdict = msg(
            "Its layers over the pair say {predicted} ({confidence:.0%}).",
            predicted=judged["predicted"],
            confidence=judged["confidence"],
        )
    else:
        verdict = msg(
            "Its layers over the pair predict a rating of {predicted:.2f}.",
            predicted=judged["predicted"],
        )
    say(verdict)


def draw_alignment(explanation: PairExplanation, side: int) -> pd.DataFrame:
    """Returns its cells, a row each."""
    section(
        msg("Which words match"),
        msg(
            "Rows are the first sentence's words, columns the second's. A stronger cell is a "
            "closer pair."
        ),
    )
    rows = explanation.used(1)["word"].tolist()
    columns = explanation.used(2)["word"].tolist()
    room = 14 if "second" in address.current().values else 24
    numbers = ".2f" if len(columns) < room else ""
    figure = charts.heatmap(
        explanation.alignment, rows, columns, "cosine", numbers=numbers, room=room
    )
    height = min(110 + 36 * len(rows), 900)
    charts.plot(figure, msg("Word-by-word cosines"), height, key=f"alignment-{side}")
    cells = pd.MultiIndex.from_product([rows, columns], names=["word1", "word2"])
    return cells.to_frame(index=False).assign(cosine=explanation.alignment.ravel())


def explain(model: Model, first: str, second: str, as_spaced: bool, side: int) -> None:
    explanation = explain_pair(model.encoder, first, second, as_spaced)
    headline(model, (first, second), explanation.similarity, as_spaced, side)
    marked = say_differences(first, second, explanation.similarity, as_spaced)
    if model.network.pairs:
        say_verdict(model, first, second, as_spaced)
    for note in explanation.notes:
        reading_note(note)
    words = word_effects(model, explanation, marked)
    cells = draw_alignment(explanation, side)
    with st.container(horizontal=True):
        download_csv(
            words.assign(similarity=explanation.similarity),
            f"word-effects-{side}",
            msg("Word effects (CSV)"),
        )
        download_csv(cells, f"alignment-{side}", msg("Alignment (CSV)"))
        if model.run.can("both parts"):
            link(
                "characters",
                msg("Open or close a gate in this pair"),
                view="switch",
                s1=first,
                s2=second,
                model=model.run.name,
                spaced=str(as_spaced).lower(),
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
        if models[0].run.can("words"):
            st.button(
                tr(msg("Correct the segmentation")),
                on_click=spell_out,
                args=(models[0], {"s1": first, "s2": second}, as_spaced),
                help=tr(msg("Shows the word boundaries as spaces, for you to move.")),
            )
    side_by_side(models, lambda model, side: explain(model, first, second, as_spaced, side))


with frame("similarity"):
    view = controls.views({"pair": msg("Two sentences"), "file": msg("A file of pairs")})
    chosen = [pick_model()]
    chosen += filter(None, [pick_second_model()])
    if view == "pair":
        two_sentences(chosen)
    else:
        file_of_pairs(chosen)

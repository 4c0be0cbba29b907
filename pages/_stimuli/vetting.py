"""Reading the list word by word: replace, swap or lock. Each step is kept in the page's link."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from pages._stimuli.names import with_conditions_translated, with_levels_translated
from pages._ui import address, controls
from pages._ui.text import aside, caption, section, verbatim
from pages._ui.translation import tr, tr_term
from pages._ui.words import ABOUT_THE_SCORE, LEADING, STRUCTURE_LABELS, word_table
from sentrep_core.messages import clauses, msg, term
from sentrep_core.study import Lock, Stimuli


def exclusions() -> list[str]:
    typed = address.current().values.get("exclude", [""])[-1]
    return list(filter(None, re.split(r"[\s,，、;；]+", typed)))


def locks() -> list[str]:
    return list(filter(None, address.current().values.get("lock", [])))


def _exclude(step: str) -> None:
    address.put(exclude=" ".join([*exclusions(), step]))


def _undo() -> None:
    address.put(exclude=" ".join(exclusions()[:-1]) or None)


def _lock(built: Stimuli, numbers: list[int]) -> None:
    steps_so_far = len(built.design.excluded)
    unlocked = [number for number in numbers if number not in built.matcher.locked]
    new = [str(Lock(number, built.matcher.sets[number], steps_so_far)) for number in unlocked]
    address.put(lock=[*locks(), *new])


def _unlock(numbers: list[int]) -> None:
    address.put(lock=[text for text in locks() if Lock.parse(text).number not in numbers] or None)


def _choose_word(built: Stimuli) -> "pd.Series[Any]":
    """In a link, 3-2 is the second word of set 3."""
    items = with_conditions_translated(built)
    places = items.groupby("set").cumcount() + 1
    codes = items["set"].astype(str) + "-" + places.astype(str)
    labels = items["set"].astype(str) + " · " + items["condition"] + " · " + items["word"]
    options = dict(zip(codes, labels, strict=True))
    chosen = controls.select(msg("Word to vet"), "vet", options, width=280)
    return items[codes == chosen].iloc[0]


def _buttons(built: Stimuli, form: str, number: int) -> None:
    is_locked = number in built.matcher.locked
    all_numbers = list(built.matcher.sets)
    st.button(
        tr(msg("Replace it")), on_click=_exclude, args=(form,), disabled=is_locked, type="primary"
    )
    if is_locked:
        st.button(
            tr(msg("Unlock its set")),
            on_click=_unlock,
            args=([number],),
            icon=":material/lock_open:",
        )
    else:
        st.button(
            tr(msg("Lock its set")), on_click=_lock, args=(built, [number]), icon=":material/lock:"
        )
    st.button(tr(msg("Lock all")), on_click=_lock, args=(built, all_numbers), type="tertiary")
    st.button(
        tr(msg("Unlock all")),
        on_click=_unlock,
        args=(all_numbers,),
        type="tertiary",
        disabled=not locks(),
    )
    st.button(tr(msg("Undo a change")), on_click=_undo, type="tertiary", disabled=not exclusions())


def _describe(item: "pd.Series[Any]") -> None:
    structure = tr_term(STRUCTURE_LABELS.get(item["word_structure"], ""))
    flags = tr(clauses(map(term, item["flags"].split("; "))))
    facts = [fact for fact in (item["english"], structure, flags) if fact]
    verbatim(f"{item['word']} {item['pinyin']}: {' · '.join(facts)}")


def _swaps(built: Stimuli, old: str) -> None:
    forms = built.alternatives(old, 6)
    rows = built.pool.words[built.pool.words["form"].isin(forms)]
    glosses = dict(zip(rows["form"], rows["english"], strict=True))
    with st.container(horizontal=True, vertical_alignment="center"):
        if forms:
            aside(msg("Or swap in:"))
        else:
            aside(msg("No other word fits here, so replacing it draws a new set."))
        for form in forms:
            # A label and its help are Markdown, so whatever could be markup is taken out.
            st.button(
                re.sub(r"\W", "", form),
                f"_swap-{form}",
                on_click=_exclude,
                args=(f"{old}={form}",),
                help=re.sub(r"[^\w ;,]", " ", glosses[form]),
            )


def _one_word(built: Stimuli) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        item = _choose_word(built)
        number = int(item["set"])
        _buttons(built, item["form"], number)
    _describe(item)
    if number not in built.matcher.locked:
        _swaps(built, item["form"])


def vetting(built: Stimuli) -> None:
    caption(
        msg(
            "Words with one set number are matched. Read them all. Replacing a word changes only "
            "that word, or its set, and a locked set outlasts a new seed or tolerance. "
            "{about_the_score}",
            about_the_score=ABOUT_THE_SCORE,
        )
    )
    with st.container(border=True):
        _one_word(built)
    items = with_conditions_translated(built).assign(
        locked=built.items["set"].isin(built.matcher.locked),
        alternatives=[" ".join(built.alternatives(form, 4)) for form in built.items["form"]],
    )
    first = ["set", "condition", "locked", "word", "english", "word_structure", "flags"]
    word_table(
        with_levels_translated(items, built),
        msg("The stimuli"),
        [*first, "alternatives", *built.design.reported, *LEADING],
        built.pool.own,
    )
    if len(built.extras):
        section(
            msg("Fillers and pseudowords"),
            msg(
                "No pseudoword is in the dictionaries, but a reader may still find a meaning in "
                "one. To replace any of these, type it under Exclusions."
            ),
        )
        for kind, rows in built.extras.groupby("condition"):
            name = msg("Fillers") if kind == "filler" else msg("Pseudowords")
            verbatim(f"{tr(name)} ({len(rows)}): {' '.join(rows['word'].head(300))}")

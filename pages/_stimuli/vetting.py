"""Reading the list word by word: replace, swap or lock. Each step is kept in the page's link."""

import re

import streamlit as st

from pages._ui import address, controls
from pages._ui.text import aside, caption, section, verbatim
from pages._ui.translation import tr, tr_term
from pages._ui.words import ABOUT_THE_SCORE, LEADING, STRUCTURE_LABELS, word_table
from sentrep_core.messages import msg, term
from sentrep_core.study.design import Lock
from sentrep_core.study.stimuli import Stimuli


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
    after, matcher = len(built.design.excluded), built.matcher
    new = [str(Lock(n, matcher.sets[n], after)) for n in numbers if n not in matcher.locked]
    address.put(lock=[*locks(), *new])


def _unlock(numbers: list[int]) -> None:
    address.put(lock=[text for text in locks() if Lock.parse(text).number not in numbers] or None)


def _one_word(built: Stimuli) -> None:
    items, count = built.items, len(built.candidates)
    rows = {f"{n}-{at % count + 1}": at for at, n in enumerate(items["set"])}
    labels = (
        items["set"].astype(str) + " · " + items["condition"].map(tr_term) + " · " + items["word"]
    ).tolist()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row = items.iloc[
            rows[
                controls.select(
                    msg("Word to vet"), "vet", dict(zip(rows, labels, strict=True)), width=280
                )
            ]
        ]
        number, numbers = int(row["set"]), list(built.matcher.sets)
        is_locked = number in built.matcher.locked
        st.button(
            tr(msg("Replace it")),
            on_click=_exclude,
            args=(row["form"],),
            disabled=is_locked,
            type="primary",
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
                tr(msg("Lock its set")),
                on_click=_lock,
                args=(built, [number]),
                icon=":material/lock:",
            )
        st.button(tr(msg("Lock all")), on_click=_lock, args=(built, numbers), type="tertiary")
        st.button(
            tr(msg("Unlock all")),
            on_click=_unlock,
            args=(numbers,),
            type="tertiary",
            disabled=not locks(),
        )
        st.button(
            tr(msg("Undo a change")), on_click=_undo, type="tertiary", disabled=not exclusions()
        )
    facts = (
        row["english"],
        tr_term(STRUCTURE_LABELS.get(row["word_structure"], "")),
        tr_term(row["flags"]),
    )
    verbatim(f"{row['word']} {row['pinyin']}: {' · '.join(filter(None, facts))}")
    if is_locked:
        return
    others = built.pool.words[
        built.pool.words["form"].isin(forms := built.alternatives(row["form"], 6))
    ]
    glosses = dict(others[["form", "english"]].to_numpy())
    with st.container(horizontal=True, vertical_alignment="center"):
        aside(
            msg("Or swap in:")
            if forms
            else msg("No other word fits here, so replacing it draws a new set.")
        )
        for form in forms:
            # A word with a score is Chinese characters, which Markdown leaves alone.
            st.button(
                re.sub(r"\W", "", form),
                f"_swap-{form}",
                on_click=_exclude,
                args=(f"{row['form']}={form}",),
                help=re.sub(r"[^\w ;,]", " ", glosses[form]),
            )


def vetting(built: Stimuli) -> None:
    caption(
        msg(
            "Words with one set number are matched. Read them all. Replacing a word changes only "
            "that word, or its set, and a locked set outlasts a new seed or tolerance. "
            "{about_the_score}",
            about_the_score=term(ABOUT_THE_SCORE),
        )
    )
    with st.container(border=True):
        _one_word(built)
    items = built.items.assign(
        locked=built.items["set"].isin(built.matcher.locked),
        alternatives=[" ".join(built.alternatives(form, 4)) for form in built.items["form"]],
    )
    first = ["set", "condition", "locked", "word", "english", "word_structure", "flags"]
    word_table(
        items,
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

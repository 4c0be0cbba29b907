"""Reading the list word by word: replace, swap or lock. Each step goes into the page's address."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from pages._stimuli.names import with_conditions_translated, with_levels_translated
from pages._ui import address, controls
from pages._ui.text import aside, caption, section, verbatim
from pages._ui.translation import tr, tr_term
from pages._ui.words import ABOUT_THE_SCORE, LEADING, STRUCTURE_LABELS, word_table
from sentrep_core.messages import clauses, msg, term
from sentrep_core.study import Design, Lock, Stimuli, locks_after_undo

Draw = Callable[[Design], Stimuli]
_MOST_EXTRAS_SHOWN = 300


def _exclusions_in(values: address.Query) -> list[str]:
    typed = values.get("exclude", [""])[-1]
    return list(filter(None, re.split(r"[\s,，、;；]+", typed)))


def _locks_in(values: address.Query) -> list[str]:
    return list(filter(None, values.get("lock", [])))


def steps_in(values: address.Query) -> int:
    return len(_exclusions_in(values)) + len(_locks_in(values))


def exclusions() -> list[str]:
    return _exclusions_in(address.current().values)


def locks() -> list[str]:
    return _locks_in(address.current().values)


def _hold_script(built: Stimuli) -> None:
    """It would follow the interface's language, and another script draws other words."""
    if not built.design.saved:
        address.put(script=built.design.script)


def _exclude(built: Stimuli, step: str) -> None:
    _hold_script(built)
    address.put(exclude=" ".join([*exclusions(), step]))


def _undo(built: Stimuli, draw: Draw) -> None:
    restored = locks_after_undo(built.design, lambda design: draw(design).matcher)
    address.put(exclude=" ".join(exclusions()[:-1]) or None, lock=restored or None)


def _lock(built: Stimuli, numbers: list[int]) -> None:
    _hold_script(built)
    steps_so_far = len(built.design.excluded)
    unlocked = [number for number in numbers if number not in built.matcher.locked]
    new = [str(Lock(number, built.matcher.sets[number], steps_so_far)) for number in unlocked]
    address.put(lock=[*locks(), *new])


def _unlock(numbers: list[int]) -> None:
    address.put(lock=[text for text in locks() if Lock.parse(text).number not in numbers] or None)


def offer_to_unlock_all() -> None:
    st.button(
        tr(msg("Unlock all")), on_click=lambda: address.put(lock=None), icon=":material/lock_open:"
    )


def offer_to_unlock(built: Stimuli) -> None:
    """The locked sets that a warning names: they miss the design, or hold an excluded word."""
    matcher = built.matcher
    numbers = [
        number
        for number in sorted(matcher.locked)
        if number in built.unmatched
        or any(not matcher.barred.isdisjoint([form, *form]) for form in matcher.sets[number])
    ]
    if numbers:
        label = msg("Unlock set {number}", number=numbers[0])
        if len(numbers) > 1:
            label = msg("Unlock these {count} sets", count=len(numbers))
        st.button(tr(label), on_click=_unlock, args=(numbers,), icon=":material/lock_open:")


def _choose_word(built: Stimuli) -> "pd.Series[Any]":
    """In a link, 3-2 is the second word of set 3. A set's target comes after its primes."""
    items = with_conditions_translated(built)
    if len(built.targets):
        items = pd.concat([items, built.targets.assign(condition=tr(msg("target")))])
        items = items.sort_values("set", kind="stable", ignore_index=True)
    places = items.groupby("set").cumcount() + 1
    codes = items["set"].astype(str) + "-" + places.astype(str)
    labels = items["set"].astype(str) + " · " + items["condition"] + " · " + items["word"]
    options = dict(zip(codes, labels, strict=True))
    chosen = controls.select(msg("Word to vet"), "vet", options, width=280)
    return items[codes == chosen].iloc[0]


def _buttons(built: Stimuli, draw: Draw, form: str, number: int) -> None:
    is_locked = number in built.matcher.locked
    all_numbers = list(built.matcher.sets)
    step = built.shown(form)
    st.button(
        tr(msg("Replace it")),
        on_click=_exclude,
        args=(built, step),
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
    st.button(
        tr(msg("Undo a change")),
        on_click=_undo,
        args=(built, draw),
        type="tertiary",
        disabled=not exclusions(),
    )


def _describe(item: "pd.Series[Any]") -> None:
    structure = tr_term(STRUCTURE_LABELS.get(item["word_structure"], ""))
    flags = tr(clauses(map(term, item["flags"].split("; "))))
    facts = [fact for fact in (item["english"], structure, flags) if fact]
    verbatim(f"{item['word']} {item['pinyin']}: {' · '.join(facts)}")
    if isinstance(item.get("target"), str):
        aside(msg("It primes {target}.", target=item["target"]))


def _swaps(built: Stimuli, old: str) -> None:
    forms = built.alternatives(old, 6)
    rows = built.pool.words[built.pool.words["form"].isin(forms)]
    glosses = dict(zip(rows["form"], rows["english"], strict=True))
    with st.container(horizontal=True, vertical_alignment="center"):
        if forms:
            st.caption(tr(msg("Or swap in:")), width="content")
        else:
            aside(msg("No other word fits here, so replacing it draws a new set."))
        for form in forms:
            # A label and its help are Markdown, so whatever could be markup is taken out.
            st.button(
                re.sub(r"\W", "", built.shown(form)),
                f"_swap-{form}",
                on_click=_exclude,
                args=(built, f"{built.shown(old)}={built.shown(form)}"),
                help=re.sub(r"[^\w ;,]", " ", glosses[form]),
            )


def _one_word(built: Stimuli, draw: Draw) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        item = _choose_word(built)
        number = int(item["set"])
        _buttons(built, draw, item["form"], number)
    _describe(item)
    if number not in built.matcher.locked:
        _swaps(built, item["form"])
    caption(
        msg(
            "Replacing a word changes only that word, or its set. A locked set outlasts a new "
            "seed or tolerance."
        )
    )


def _replace_extra(built: Stimuli) -> None:
    _exclude(built, st.session_state["_extra"])
    st.session_state["_extra"] = None


def _extras(built: Stimuli) -> None:
    extras = pd.concat([built.extras, built.practice])
    if extras.empty:
        return
    section(
        msg("Fillers and pseudowords"),
        msg("No pseudoword is in the dictionaries, but a reader may still find a meaning in one."),
    )
    groups = {msg("Practice"): built.practice}
    if len(built.extras):
        is_filler = built.extras["condition"] == "filler"
        groups = {
            msg("Fillers"): built.extras[is_filler],
            msg("Pseudowords"): built.extras[~is_filler],
        } | groups
    for name, rows in groups.items():
        if len(rows):
            shown = rows["word"] + "→" + rows["target"] if "target" in rows else rows["word"]
            verbatim(f"{tr(name)} ({len(rows)}): {' '.join(shown.head(_MOST_EXTRAS_SHOWN))}")
    st.selectbox(
        tr(msg("Replace one of these")),
        list(dict.fromkeys(extras.filter(["word", "target"]).to_numpy().ravel())),
        index=None,
        key="_extra",
        on_change=_replace_extra,
        args=(built,),
        placeholder=tr(msg("Type or choose it")),
        width=280,
    )


def vetting(built: Stimuli, draw: Draw) -> None:
    if exclusions() or locks():  # They may have been typed.
        _hold_script(built)
    caption(
        msg(
            "Words with the same set number are matched. Read them all. The buttons under the "
            "table replace a word or lock a set. {about_the_score}",
            about_the_score=ABOUT_THE_SCORE,
        )
    )
    items = with_conditions_translated(built).assign(
        locked=built.items["set"].isin(built.matcher.locked),
        alternatives=[
            " ".join(map(built.shown, built.alternatives(form, 4))) for form in built.items["form"]
        ],
    )
    if "shared_character" in items:  # It is the set's, and two of its primes lack it.
        pairs = zip(items["shared_character"], items["word"], strict=True)
        items["shared_character"] = [shared if shared in word else "" for shared, word in pairs]
    first = [
        "set",
        "condition",
        "locked",
        "word",
        "target",
        "shared_character",
        "english",
        "word_structure",
        "flags",
    ]
    word_table(
        with_levels_translated(items, built),
        msg("The stimuli"),
        [*first, "alternatives", *built.design.reported, *LEADING],
        built.pool.own,
    )
    with st.container(border=True):
        _one_word(built, draw)
    _extras(built)

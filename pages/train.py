from dataclasses import replace
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download_csv
from pages._ui.frame import frame, link, messages
from pages._ui.models import remembered
from pages._ui.runs import ACTIVE, run_panel, show_outcome
from pages._ui.settings import settings_form
from pages._ui.tables import show_table
from pages._ui.text import aside, caption, in_script, notice, section, verbatim
from pages._ui.translation import tr
from pages._ui.upload import offer_data_set, upload_table
from sentrep_core.config import Task, TrainConfig
from sentrep_core.data import (
    ROLES,
    SAMPLES,
    Examples,
    Input,
    load_examples,
    public_sets,
    sample_table,
)
from sentrep_core.families import all_presets, preset_config
from sentrep_core.messages import lines_of, msg
from sentrep_core.paths import is_classroom
from sentrep_core.runs import ListedRun, Preview, create_run, enqueue, list_runs, preview_data

JOBS: dict[Task, str] = {
    "classify": msg("Labelled texts"),
    "paraphrase": msg("Paraphrase pairs"),
    "rated": msg("Rated pairs"),
    "pair-classify": msg("Labelled pairs"),
}
SOURCES = {
    "sample": msg("A built-in sample"),
    "file": msg("My own file"),
    "public": msg("A public data set"),
}


def last_changed(item: ListedRun) -> float:
    return (item.entry / "status.json").stat().st_mtime


def recent_jobs() -> None:
    """From the disk, so that a reload or a restart shows the same."""
    readable = [item for item in list_runs() if not item.problem]
    own = [item for item in readable if item.origin != "shipped" and not item.run.is_corpus]
    yours = sorted((item for item in own if item.origin == "yours"), key=last_changed)
    active = [item for item in own if item.state in ACTIVE]
    leading = active or yours[-1:]
    unfinished = [
        item for item in reversed(own) if item.state != "finished" and item not in leading
    ]
    show_outcome()
    for item in leading + unfinished:
        with st.container(border=True):
            if item.state == "finished":
                verbatim(tr(msg("Your latest run: {name}", name=item.name)))
            else:
                verbatim(item.name)
            run_panel(item.run, with_curves=item in leading)
    if yours:
        link("runs", msg("All runs"))


def choose_data(task: Task) -> str | Input | None:
    source = controls.choice(msg("Data"), "source", SOURCES)
    if source == "file":
        return upload_table(
            msg("A table with a row for each example"), "examples", ROLES[task], ["split"]
        )
    if source == "sample":
        name = next(name for name, kind in SAMPLES.items() if kind == task)
        rows = sample_table(name).frame
        caption(
            msg(
                "A small model-written, model-labelled set, for trying this page. Your own file "
                "should look like it."
            )
        )
        show_table(
            rows.map(lambda cell: in_script(str(cell))),
            msg("The sample"),
            as_given=rows,
            height=178,
        )
        download_csv(rows, name, msg("The sample, as a template (CSV)"))
        return name
    names = [name for name, entry in public_sets().items() if entry.task == task]
    name = controls.select(msg("Data set"), "data", names, width=320)
    return name if offer_data_set(name) else None


def suited_presets(task: Task, data: str | Input | None) -> list[str]:
    """The likeliest choice comes first."""
    if (
        isinstance(data, str)
        and data in public_sets()
        and public_sets()[data].language == "English"
    ):
        return ["glyph-pairs-english"]
    first = {"classify": "glyph", "pair-classify": "glyph-pairs"}.get(task, "mixed")
    names = list(all_presets())
    if task not in ("rated", "pair-classify"):
        names = [name for name in names if "pair_head" not in all_presets()[name].settings]
    return sorted(names, key=lambda name: name != first)


def choose_guide() -> Input | None:
    """None is the lexicon's ratings."""
    sources = {
        "lexicon": msg("The lexicon's model-labelled ratings"),
        "file": msg("My own ratings"),
    }
    if controls.choice(msg("Guide the gate with"), "guide", sources) == "lexicon":
        return None
    label = msg("Words with a rating, or with c1_rating and c2_rating. Higher is more transparent.")
    ratings = upload_table(label, "guide", ["word"])
    if ratings is None:
        notice(msg("Give a file with ratings of 20 words or more to go on."))
        st.stop()
    return ratings


def look_at(config: TrainConfig, data: str | Input) -> tuple[Examples, Preview]:
    examples = load_examples(config, data.table if isinstance(data, Input) else None)
    return examples, preview_data(config, examples)


def show_counts(examples: Examples, preview: Preview) -> None:
    names = {
        "train": msg("Training rows"),
        "valid": msg("Validation rows"),
        "test": msg("Test rows"),
        "also_valid": msg("More validation rows"),
    }
    with st.container(horizontal=True):
        for split, rows in examples.splits.items():
            st.metric(tr(names[split]), f"{len(rows):,}")
        meaning = msg(
            "Training rows that repeat another's text. One copy stays for each label or rating."
        )
        st.metric(tr(msg("Duplicates")), f"{examples.duplicates:,}", help=tr(meaning))
        meaning = msg("Training rows that were dropped because a held-out split has their text.")
        st.metric(tr(msg("Overlap")), f"{examples.overlap:,}", help=tr(meaning))
        if preview.coverage is not None:
            meaning = msg("The share of the training text that the model can read.")
            st.metric(tr(msg("Coverage")), f"{preview.coverage:.1%}", help=tr(meaning))


def show_preview(examples: Examples, preview: Preview) -> None:
    show_counts(examples, preview)
    if preview.commonest_missing:
        aside(
            msg(
                "Not covered, the commonest first: {commonest_missing}",
                commonest_missing=" ".join(preview.commonest_missing),
            )
        )
    if warnings := examples.notes + preview.warnings:
        notice(lines_of(warnings), "warning")


def show_balance(balance: pd.DataFrame) -> None:
    caption(
        msg(
            "Training rows in each class. A model tends to neglect a class whose bar is much "
            "shorter than the rest."
        )
    )
    largest = balance.nlargest(30, "train")
    charts.draw(
        charts.bars(largest["label"].tolist(), largest["train"].tolist(), msg("Rows"), ",d"),
        msg("Class balance"),
    )
    download_csv(balance, "class-balance")


def new_run() -> None:
    left, right = st.columns(2, gap="large")
    with left:
        section(msg("1. Choose the job and the data"))
        task = controls.choice(msg("Job"), "job", JOBS, resets=["data"])
        data = choose_data(task)
    with right:
        choose_model_and_start(task, data)


def choose_model_and_start(task: Task, data: str | Input | None) -> None:
    section(msg("2. Choose the model"))
    left, right = st.columns(2)
    suited = suited_presets(task, data)
    with left:
        preset = controls.select(msg("Preset"), f"preset-{task}", suited)
    with right:
        name = controls.text(
            msg("Name"), "run-name", placeholder=msg("Optional. Any language will do.")
        )
    aside(all_presets()[preset].description)
    guide = choose_guide() if "guide" in all_presets()[preset].settings else None
    entered: dict[str, Any] = settings_form(preset) | {"task": task}
    if guide:
        entered["guide"] = guide.table.name
    if data is None:
        notice(msg("Choose or fetch the data above to go on."))
        return
    if isinstance(data, Input):
        entered |= {"data": data.table.name, **data.table.reading.model_dump()}
    else:
        entered["data"] = data
    config = preset_config(preset, entered)
    section(msg("3. Check, then start"))
    shaping = config.model_dump_json(exclude={"epochs", "batch_size", "learning_rate", "seed"})
    key = (shaping, data.key if isinstance(data, Input) else data)
    examples, preview = remembered(key, msg("Looking at the data"), lambda _: look_at(config, data))
    show_preview(examples, preview)
    is_started = st.button(tr(msg("Start training")), type="primary", icon=":material/play_arrow:")
    if preview.balance is not None:
        show_balance(preview.balance)
    if is_started:
        with st.spinner(tr(msg("Preparing the run"))):
            enqueue(create_run(config, replace(examples, guide=guide), preset, name.strip()))
        st.session_state["just-started"] = True
        st.rerun()


def scroll_to_the_top() -> None:
    """The comment makes each script a new one, or the browser would run only the first."""
    script = f"/* {uuid4()} */ document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


with frame("train"):
    if is_classroom():
        notice(msg("Training is turned off while the app is served to a classroom."))
        st.stop()
    with st.container(), messages():
        recent_jobs()
    if st.session_state.pop("just-started", False):
        scroll_to_the_top()
    new_run()

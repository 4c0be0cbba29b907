from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from pages._ui import charts, controls
from pages._ui.download import download, download_table_and_figure
from pages._ui.frame import frame, messages
from pages._ui.models import pick_model, remembered
from pages._ui.runs import run_panel, show_outcome
from pages._ui.settings import fields
from pages._ui.tables import show_table
from pages._ui.text import caption, in_script, notice, section, verbatim
from pages._ui.translation import tr
from pages._ui.words import listed_words
from sentrep_core import api
from sentrep_core.config import PretrainConfig
from sentrep_core.config_help import validated
from sentrep_core.data import sample_table
from sentrep_core.messages import msg
from sentrep_core.paths import PAPERS_MODEL, is_classroom
from sentrep_core.runs import create_corpus, enqueue, list_runs

SOURCES = {
    "sample": msg("A built-in sample"),
    "file": msg("My own files"),
    "path": msg("A folder on this computer"),
}


def sample() -> bytes:
    texts: list[str] = []
    for name in ("topics", "paraphrases", "rated"):
        rows = sample_table(name).frame
        for column in ("text", "sentence1", "sentence2"):
            texts += list(rows.get(column, []))
    return "\n".join(dict.fromkeys(texts)).encode()


def choose_text() -> dict[str, bytes] | list[Path]:
    source = controls.choice(msg("Text"), "source", SOURCES)
    if source == "file":
        files = st.file_uploader(
            tr(msg("Plain or tagged text, CoNLL-U or subtitles. It may be gz, bz2 or xz.")),
            accept_multiple_files=True,
            key="_corpus",
        )
        uploads: dict[str, bytes] = {}
        for number, file in enumerate(files, start=1):
            name = f"{number}-{file.name}" if file.name in uploads else file.name
            uploads[name] = file.getvalue()
        return uploads
    if source == "path":
        path = st.text_input(
            tr(msg("The path of a text file, or of a folder of them")), key="corpus/path"
        )
        return [Path(path.strip().strip('"')).expanduser()] if path.strip() else []
    caption(
        msg(
            "A few hundred model-written sentences, only for trying this page. Useful vectors "
            "take millions of words."
        )
    )
    verbatim(in_script(" / ".join(sample().decode().splitlines()[:3])), "sr-quiet")
    download(msg("The sample (text)"), sample, "sample.txt")
    return {"sample.txt": sample()}


def learn() -> None:
    if is_classroom():
        notice(msg("Pretraining is turned off while the app is served to a classroom."))
        return
    show_outcome()
    with st.container(), messages():
        corpora = [item for item in list_runs() if not item.problem and item.run.is_corpus]
        unfinished = [item for item in corpora[:-1] if item.state != "finished"]
        for item in unfinished + corpora[-1:]:
            with st.container(border=True):
                verbatim(item.name)
                run_panel(item.run)
    section(
        msg("Learn vectors from a corpus"),
        msg(
            "Afterwards, choose your corpus under Model on the word pages, to see its own "
            "frequencies and nearest words."
        ),
    )
    text = choose_text()
    name = controls.text(msg("Name"), "run-name", placeholder=msg("Optional"), width=320)
    defaults = PretrainConfig()
    leading = ["as_spaced", "keep_script"]
    others = [setting for setting in PretrainConfig.model_fields if setting not in leading]
    entered = fields(defaults, leading, "corpus")
    with st.expander(tr(msg("More settings"))):
        entered |= fields(defaults, others, "corpus")
    config = validated(PretrainConfig, entered)
    if st.button(
        tr(msg("Learn the vectors")),
        type="primary",
        icon=":material/play_arrow:",
        disabled=not text,
    ):
        with st.spinner(tr(msg("Preparing the run"))):
            enqueue(create_corpus(text, config, name.strip()))
        st.rerun()


def scatter(table: pd.DataFrame) -> Any:
    """A browser cannot draw every word, so it gets those that differ most, and a sample."""
    scored = table.dropna(subset="difference")
    furthest = scored["difference"].abs().nlargest(200)
    sampled = scored.sample(min(len(scored), 1500), random_state=0)
    dots = scored.loc[furthest.index.union(sampled.index)]
    base = alt.Chart(dots[["word", "first_score", "second_score"]], height=380)
    chart: Any = base.mark_circle(color=charts.STRENGTH, opacity=0.6).encode(
        x=alt.X("first_score:Q", title=tr(msg("Score in the first corpus"))),
        y=alt.Y("second_score:Q", title=tr(msg("Score in the second"))),
        tooltip=charts.tooltips("word:N"),
    )
    chart += base.mark_line(color=charts.NEUTRAL).encode(x="first_score:Q", y="first_score:Q")
    return chart


def compare() -> None:
    own = [item.name for item in list_runs() if item.is_usable and item.run.is_corpus]
    if not own:
        notice(
            msg(
                "Learn vectors from a corpus of yours first. It can then be compared with "
                "another, or with the shipped one."
            )
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = pick_model("words", msg("The first corpus"), default=own[-1], is_folded=False)
        other = [PAPERS_MODEL, *own][-2]
        second = pick_model("words", msg("The second"), "second", other, is_folded=False)
        least = controls.number(msg("Minimum word count"), "least", 20, 1, 10**6, width=140)
    listed = listed_words(controls.text(msg("Only these words (optional)"), "only"))
    typed = " ".join(listed).split()
    table = remembered(
        (first.run.stamp, second.run.stamp, least, *typed),
        msg("Comparing"),
        lambda _: api.compare_corpora(first, second=second, only=typed or None, least=least),
    )
    caption(
        msg(
            "Each dot is a word. Its score in a corpus is how well its characters' vectors there "
            "predict its own, beyond what its count would give, in standard deviations. A word "
            "below the diagonal is more transparent in the first corpus. Vectors vary by chance "
            "too, so learn one corpus with two seeds to see how large a difference that alone "
            "makes."
        )
    )
    chart = scatter(table)
    charts.draw(chart, msg("Each word's score in the two corpora"))
    ends = table if len(table) <= 200 else pd.concat([table.head(100), table.tail(100)])
    order = ["word", "difference", "english", "first_neighbours", "second_neighbours"]
    show_table(
        ends, msg("The words that differ most"), column_order=list(dict.fromkeys([*order, *ends]))
    )
    download_table_and_figure(table, lambda: chart, "two-corpora")


with frame("corpus"):
    view = controls.views(
        {"learn": msg("Learn from my corpus"), "compare": msg("Compare two corpora")}
    )
    if view == "learn":
        learn()
    else:
        compare()

"""The manual's `sh` and `python` blocks run. Its `console` blocks are slow, so they only parse."""

import re
import shlex
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
import typer
from nbclient import NotebookClient

import sentrep_core
from pages._ui.frame import PAGES
from sentrep_core.config import parse_assignments
from sentrep_core.data.catalogue import public_sets
from sentrep_core.families.presets import all_presets, preset_config
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL
from sentrep_core.words.formula import GLOSS_WEIGHT
from sentrep_research.cli import app
from sentrep_research.papers import by_content, people, shipped, similarity
from sentrep_research.papers.registry import EXPERIMENTS
from tests.conftest import ROOT, sentrep

DOCS = {p: p.read_text("utf-8") for p in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def doc(name):
    return DOCS[ROOT / name]


def blocks(text, kind):
    return re.findall(rf"```{kind}\n(.*?)```", text, re.DOTALL)


def commands(text, kind):
    lines = (line.strip() for block in blocks(text, kind) for line in block.splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("sentrep ")]


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "docs/examples", tmp_path / "examples"))


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.name)
def test_commands_examples_and_links_work(path, write):
    text = DOCS[path]
    for arguments in commands(text, "sh"):
        outcome = sentrep(*arguments)
        assert outcome.status == 0, (arguments, outcome.err)
    for code in blocks(text, "python"):
        exec(code, {})
    write("", "examples/glove.6B.300d.txt")
    for arguments in commands(text, "console"):
        command = typer.main.get_command(app)
        while arguments and hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        given = command.make_context("sentrep", arguments).params
        if given.get("preset"):
            preset_config(given["preset"], parse_assignments(given["settings"] or []))
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (path.parent / target).exists(), target


def test_the_manuals_lists_are_complete():
    assert all(f"`{name}" in doc("docs/library.md") for name in sentrep_core.__all__)
    assert all(f"`/{name}`" in doc("docs/pages.md") for name in PAGES)
    assert all(
        f"| `{name}` | {preset.description} |" in doc("docs/models.md")
        for name, preset in all_presets().items()
    )
    assert all(f"{s.citation} | {s.terms} |" in doc("docs/data.md") for s in public_sets().values())
    assert f"weigh {GLOSS_WEIGHT:.0%}" in doc("docs/measures.md")
    assert f"version: {sentrep_core.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def figures_in_the_readmes_row(heading):
    (row,) = [line for line in doc("README.md").splitlines() if line.startswith(f"| {heading}")]
    return re.findall(r"-?\d\.\d{3}", row)


def test_each_row_of_the_readme_has_its_stored_figures_in_order():
    pairs = similarity.SIMILARITY.stored().set_index(["data", "model", "score"])
    wang = pairs["pearson"]["wang-similarity"]
    sts = pairs["spearman"]["stsb-zh"]
    table_2 = EXPERIMENTS["a-table2"]
    published = table_2.summarise(table_2.stored())["published"]
    ratings = people.RATINGS.stored().set_index(["items", "measure"])["spearman"]["own"]
    topics = shipped.ACROSS_SCRIPTS.stored().set_index("model")["Simplified"]
    recent = by_content.BY_CONTENT.stored().set_index(["headlines", "model"])["accuracy"]
    everyday = similarity.EVERYDAY.stored().set_index(["model", "score"])["spearman"]
    senses = people.SENSES.stored().set_index("method")["adjusted_rand"]
    ours = (MIXED_MODEL, "predicted_rating")
    rows = {
        "Word transparency": ratings[["transparency", "dictionary_transparency"]],
        "Characters' senses": senses[["labelled", "translation"]],
        "Similarity of everyday": [everyday[ours], everyday[similarity.MPNET, "cosine"]],
        "Similarity on Wang et al.'s": [wang[ours], published.max()],
        "Similarity on Chinese STS-B": [sts[ours], sts[similarity.MINILM, "cosine"]],
        "Ten news topics": topics[[GLYPH_MODEL, "TF-IDF, linear SVM"]],
        "Topics of recent": recent[by_content.BOTH][[GLYPH_MODEL, by_content.SVM]],
    }
    for heading, figures in rows.items():
        rounded = [f"{x:.3f}" for x in np.round(list(figures), 3)]  # As the results round them.
        assert figures_in_the_readmes_row(heading) == rounded, heading


def test_the_shown_settings_are_a_preset_that_gives_the_same_config(write):
    shown = sentrep("train", "glyph", "--show", "--set", "columns=text=标题").out
    assert preset_config(str(write(shown, "mine.toml"))) == preset_config(
        "glyph", {"columns": "text=标题"}
    )


def test_the_notebook_takes_a_word_list_to_a_figure(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    NotebookClient(nbformat.read("words.ipynb", 4), startup_timeout=300).execute()
    assert Path("transparency.svg").read_text("utf-8").count(">马虎<") == 1

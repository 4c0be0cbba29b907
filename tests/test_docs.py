"""The manual's `sh` and `python` blocks run. Its `console` blocks are slow, so they only parse."""

import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest
import typer
from nbclient import NotebookClient

import sentrep_core
from pages._ui.frame import PAGES
from sentrep_core.config import parse_assignments
from sentrep_core.data.catalogue import catalogue
from sentrep_core.families.presets import preset_config, presets
from sentrep_core.words.formula import GLOSS_WEIGHT
from sentrep_research.cli import app
from sentrep_research.papers import gate, people, shipped, similarity, todays_news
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
        for name, preset in presets().items()
    )
    assert all(f"{s.citation} | {s.terms} |" in doc("docs/data.md") for s in catalogue().values())
    assert f"weigh {GLOSS_WEIGHT:.0%}" in doc("docs/measures.md")
    assert f"version: {sentrep_core.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


def test_the_readmes_figures_are_the_stored_ones():
    pairs = similarity.SIMILARITY.stored().query("model != 'mixed-zh'").set_index(["data", "model"])
    topics = shipped.ACROSS_SCRIPTS.stored().set_index("model")
    ratings = people.RATINGS.stored().set_index(["items", "measure"])["spearman"]
    figures = [
        *pairs.loc["wang-similarity", "pearson"],
        *pairs.loc["stsb-zh", "spearman"],
        *topics.loc["glyph-news-2026"],
        *todays_news.LAST_WEEK.stored()["accuracy"],
        topics.loc["TF-IDF, linear SVM", "Simplified"],
        ratings["own", "transparency"],
        *gate.GATE.stored().query("words == 'all'")["ratio_spearman"],
        *similarity.WORDS.stored()["wordsim_297"],
    ]
    assert all(f"{figure:.3f}" in doc("README.md") for figure in figures)


def test_the_shown_settings_are_a_preset_that_gives_the_same_config(write):
    shown = sentrep("train", "glyph", "--show", "--set", "columns=text=标题").out
    assert preset_config(str(write(shown, "mine.toml"))) == preset_config(
        "glyph", {"columns": "text=标题"}
    )


def test_the_notebook_takes_a_word_list_to_a_figure(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    NotebookClient(nbformat.read("words.ipynb", 4), startup_timeout=300).execute()
    assert Path("transparency.svg").read_text("utf-8").count(">马虎<") == 1

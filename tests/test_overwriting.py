"""No command replaces its own input, and an export replaces nothing at all."""

import errno
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import sentrep_core
from sentrep_core import files
from sentrep_core.runs.work import train_run
from tests.conftest import ROOT, sentrep


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With the manual's examples, a list of candidates, norms and a saved design."""
    place = shutil.copytree(ROOT / "docs/examples", tmp_path / "work")
    monkeypatch.chdir(place)
    drawn = sentrep_core.stimuli(sets=6, save="design.json")
    drawn[["word"]].to_csv("candidates.csv", index=False)
    drawn[["word"]].assign(age=range(12)).to_csv("norms.csv", index=False)
    return place


def test_an_export_leaves_a_filled_in_folder_as_it_is(folder):
    assert sentrep("stimuli", "--sets", 4, "--lists", 4, "--export", "study").status == 0
    (folder / "study/rating-sheet.xlsx").write_bytes(b"a week of ratings")
    before = contents(folder)
    sentrep("stimuli", "--sets", 4, "--seed", 2, "--export", "study").refuses("is not empty")
    sentrep("stimuli", "--load", "study/design.json", "--export", "study").refuses("is not empty")
    assert contents(folder) == before


def test_an_export_takes_an_empty_folder_but_not_the_one_that_the_user_is_in(folder, monkeypatch):
    (folder / "empty").mkdir()
    monkeypatch.chdir("empty")
    sentrep("stimuli", "--sets", 4, "--export", ".").refuses("the folder that you are in")
    monkeypatch.chdir(folder)
    sentrep("stimuli", "--export", "empty", "--out", "empty/list-1.csv").refuses("the export goes")
    assert sentrep("stimuli", "--sets", 4, "--export", "empty").status == 0
    assert (folder / "empty/list-2.csv").exists()


def test_a_full_disk_leaves_no_part_of_an_export(folder, monkeypatch):
    write_whole = files.write_whole

    def until_full(path, content):
        if path.name == "list-2.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        write_whole(path, content)

    monkeypatch.setattr(files, "write_whole", until_full)
    before = set(folder.iterdir())
    sentrep("stimuli", "--sets", 4, "--export", "study").refuses("The disk is full")
    assert set(folder.iterdir()) == before


def test_a_kill_leaves_no_part_of_an_export(folder):
    program = """
import os, sentrep_core
replace = os.replace
os.replace = lambda old, new: os._exit(9) if new.name == "list-2.csv" else replace(old, new)
sentrep_core.stimuli(sets=4, export="study")
"""
    ended = subprocess.run([sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": ROOT})
    assert ended.returncode == 9 and not (folder / "study").exists()


@pytest.mark.parametrize(
    "line",
    [
        "stimuli candidates.csv --sets 2 --save candidates.csv",
        "stimuli --norms norms.csv --sets 2 --out norms.csv",
        "stimuli --norms norms.csv --sets 2 --save norms.csv",
        "stimuli --load design.json --out design.json",
        "stimuli --load design.json --exclude 马虎 --save design.json",
        "evaluate pairs.csv --out pairs.csv",
        "regress responses.csv --outcome rt --out responses.csv",
        "compare-corpora mixed-zh --only words.csv --out words.csv",
        "words words.csv --out another-name.csv",
    ],
)
def test_an_output_never_replaces_an_input(line, folder):
    os.link("words.csv", "another-name.csv")
    before = contents(folder)
    sentrep(*line.split()).refuses("is an input file")
    assert contents(folder) == before


def test_nor_a_file_of_an_input_folder_or_of_the_model(folder, new_run):
    for label in "甲乙":
        (folder / "texts" / label).mkdir(parents=True)
        (folder / "texts" / label / "1.txt").write_text("球队夺得冠军", "utf-8")
    train_run(new_run(out=folder / "run"))
    before = contents(folder)
    for line in (
        "classify texts --out texts/甲/1.txt",
        "words words.csv --model run --out run/vocab.json",
        "similarity pairs.csv --model run --out run/config.json",
        "gates 书店 --model run --out run/config.json",
        "agreement ratings.csv --model run --out run/config.json",
        "regress responses.csv --outcome rt --model run --out run/config.json",
        "encode headlines.csv --model run --out run/weights.safetensors",
        "export run/weights.safetensors --model run",
    ):
        sentrep(*line.split()).refuses("is an input file")
    assert contents(folder) == before


def test_two_outputs_need_two_names(folder):
    sentrep("stimuli", "--save", "one.json", "--out", "./one.json").refuses("two outputs")


def places(value, path=()):
    """Every place in a JSON value, with only the first item of each collection."""
    yield path
    if isinstance(value, list) and value:
        yield from places(value[0], (*path, 0))
    elif isinstance(value, dict):
        for key in ["1"] if "1" in value else value:
            yield from places(value[key], (*path, key))


def edited(saved, path, new):
    copy = json.loads(json.dumps(saved))
    holder = copy
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = new
    return json.dumps(copy)


def test_any_edit_of_a_design_gives_lists_or_a_message(folder, write):
    sentrep_core.stimuli(
        "candidates.csv",
        sets=3,
        pseudowords=2,
        fillers=1,
        repeat=True,
        save="saved.json",
        report=id,
    )
    saved = json.loads((folder / "saved.json").read_bytes())
    statuses = set()
    for path in list(places(saved))[1:]:
        for new in (None, -1, "a+b@", ["x"]):
            file = write(edited(saved, path, new), "edited.json")
            statuses.add(sentrep("stimuli", "--load", file, "--table", "lists").status)
    assert statuses == {0, 2}


@pytest.mark.parametrize(
    ("path", "new", "cause"),
    [
        (("sets", "1"), None, "no valid sets.1"),
        (("sets", "1", 0), "葡萄", "no longer meet its design: 葡萄"),
        (("design", "fillers"), 5, "no longer meet its design: it asks for 19"),
        (("extras", 0), "葡萄", "no longer meet its design: 葡萄"),
        (("format",), 3, "from a later sentrep"),
        (("design", "layout"), "four-way", "set 1 does not have a word for each"),
    ],
)
def test_an_edited_design_is_refused_with_its_cause(path, new, cause, folder, write):
    sentrep_core.stimuli(sets=3, pseudowords=4, save="saved.json")
    saved = json.loads((folder / "saved.json").read_bytes())
    sentrep("stimuli", "--load", write(edited(saved, path, new), "edited.json")).refuses(cause)


@pytest.mark.parametrize(("saved_with", "edited_to"), [(0, 2), (2, 0)])
def test_no_edit_turns_fillers_and_pseudowords_into_each_other(
    saved_with, edited_to, folder, write
):
    sentrep_core.stimuli(sets=3, fillers=saved_with, save="saved.json")
    saved = json.loads((folder / "saved.json").read_bytes())
    file = write(edited(saved, ("design", "fillers"), edited_to), "edited.json")
    sentrep("stimuli", "--load", file).refuses("was not drawn for its place")


def test_a_design_whose_words_or_norms_changed_says_so_in_its_methods(folder, write):
    words = sentrep_core.stimuli(sets=30)["word"]
    norms = pd.DataFrame({"word": words, "aoa": 5.0})
    asked = {"norms": norms, "match": {"aoa": 0.5}, "sets": 3, "save": "saved.json"}
    first = sentrep_core.stimuli(**asked)["word"][0]
    text = (folder / "saved.json").read_text("utf-8")
    saved = json.loads(text)
    other_norms = norms.assign(aoa=norms["aoa"].mask(words == first, 9.0)).to_csv(index=False)
    untouched = sentrep("stimuli", "--load", "saved.json", "--table", "methods")
    assert "no longer meet" not in untouched.err and "do not meet" not in untouched.out
    for arguments in (
        [write(text.replace(first, "葡萄"), "word.json")],
        [write(edited(saved, ("words", 0, "aoa"), 9), "value.json")],
        ["saved.json", "--norms", write(other_norms, "other.csv")],
    ):
        outcome = sentrep("stimuli", "--table", "methods", "--load", *arguments)
        assert "no longer meet the design: 1." in outcome.err, arguments
        assert "do not meet that: 1." in outcome.out, arguments

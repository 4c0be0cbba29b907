"""A jsPsych experiment in one file. It holds its lists, since a page on disk can read no other."""

import json
import tomllib
from pathlib import Path

import pandas as pd

from sentrep_core.study.lists import PSEUDOWORD_KEY, WORD_KEY
from sentrep_core.study.stimuli import Stimuli
from sentrep_core.text.script import is_traditional

_LANGUAGES = {"simplified": "zh-Hans", "taiwan": "zh-Hant-TW", "hong-kong": "zh-Hant-HK"}


def _script(built: Stimuli) -> str:
    if built.design.script != "as-typed":
        return built.design.script
    return "taiwan" if is_traditional(" ".join(built.items["word"])) else "simplified"


def instructions(built: Stimuli) -> dict[str, str]:
    """For participants and raters, in the script of the words."""
    by_script = tomllib.loads(Path(__file__).with_name("instructions.toml").read_text("utf-8"))
    texts = by_script["simplified" if _script(built) == "simplified" else "traditional"]
    keys = {"word_key": WORD_KEY.upper(), "pseudoword_key": PSEUDOWORD_KEY.upper()}
    return {name: text.format_map(keys) for name, text in texts.items()}


def experiment_page(built: Stimuli, lists: pd.DataFrame) -> bytes:
    study = {
        "language": _LANGUAGES[_script(built)],
        "text": instructions(built),
        "keys": [WORD_KEY, PSEUDOWORD_KEY],
        "trials": lists.to_dict("records"),
    }
    # So that no text of the user's can end the script that holds it.
    as_json = json.dumps(study, ensure_ascii=False).replace("<", r"\u003c")
    template = Path(__file__).with_suffix(".html").read_text("utf-8")
    return template.replace("STUDY_GOES_HERE", as_json).encode()

"""Bring the catalogues in step with the source: python -m tools.translations

Babel finds each `msg("...")`. A new one is left empty in zh_Hans.po. Once it is filled in, another
run drafts its Traditional form. Entries with the context "term" are codes, and are kept by hand.
"""

import re
import tomllib
from pathlib import Path
from string import Formatter

import opencc
from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from pages._ui.frame import PAGES
from pages._ui.translation import FOLDER
from sentrep_core.data.catalogue import public_sets
from sentrep_core.paths import app_folder
from sentrep_core.words.codebook import CODEBOOK
from sentrep_research.papers.registry import EXPERIMENTS

Key = tuple[str | None, str]
"""An entry's context and its id."""
TAIWANS_TERMS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["taiwan"]
_HEADER = """# Model-written. `python -m tools.translations` keeps this in step with the source.
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"

"""
_CONVERTER = opencc.OpenCC("s2twp")


def source_files() -> list[Path]:
    files = [app_folder() / "app.py"]
    for package in ("pages", "sentrep_core", "sentrep_research"):
        files += sorted((app_folder() / package).rglob("*.py"))
    return files


def _in_data_files() -> dict[str, list[str]]:
    return {
        "pages.toml": [
            text for page in PAGES.values() for text in (page.group, page.title, page.question)
        ],
        "codebook.toml": list(CODEBOOK.values()),
        "catalogue.toml": [
            text for one in public_sets().values() for text in (one.title, one.terms, one.citation)
        ],
        "experiments.toml": [
            text for one in EXPERIMENTS.values() for text in (one.title, one.method)
        ],
    }


def message_ids() -> dict[str, str]:
    """Each one, with the file that it first occurs in."""
    found: dict[str, str] = {}
    for file in source_files():
        for _line, id, _comments, _context in extract_from_file("python", file, {"msg": (1,)}):
            found.setdefault(str(id), file.relative_to(app_folder()).as_posix())
    for place, texts in _in_data_files().items():
        for text in filter(None, texts):
            found.setdefault(str(text), place)
    return found


def for_taiwan(simplified: str) -> str:
    """OpenCC's conversion of phrases, but for the field's own terms."""
    longest_first = sorted(TAIWANS_TERMS, key=len, reverse=True)
    parts = re.split(f"({'|'.join(longest_first)})", simplified)
    return "".join(TAIWANS_TERMS.get(part) or _CONVERTER.convert(part) for part in parts)


def fields(template: str) -> set[tuple[str, str | None]]:
    """The arguments that it names, with their formats."""
    return {(name, form) for _text, name, form, _conversion in Formatter().parse(template) if name}


def read(name: str) -> dict[Key, str]:
    with (FOLDER / f"{name}.po").open("rb") as file:
        entries = read_po(file)
    return {(entry.context, str(entry.id)): str(entry.string) for entry in entries if entry.id}


def _write(name: str, places: dict[Key, str], texts: dict[Key, str]) -> None:
    entries = Catalog(name)
    for (context, id), place in places.items():
        entry = entries.add(id, texts.get((context, id), ""), context=context)
        entry.flags = set()  # Babel would take 15% for a format of the older kind.
        if place:
            entry.locations = [(place, 0)]
    with (FOLDER / f"{name}.po").open("wb") as file:
        file.write(_HEADER.encode())
        write_po(file, entries, width=0, omit_header=True)


def update(simplified: dict[Key, str], traditional: dict[Key, str]) -> list[Key]:
    """Returns the entries that still have no translation."""
    places: dict[Key, str] = {(None, id): place for id, place in message_ids().items()}
    places |= {(context, id): "" for context, id in simplified if context}
    drafts = {key: traditional.get(key) or for_taiwan(text) for key, text in simplified.items()}
    _write("zh_Hans", places, simplified)
    _write("zh_Hant", places, drafts)
    return [key for key in places if not simplified.get(key)]


if __name__ == "__main__":
    missing = update(read("zh_Hans"), read("zh_Hant"))
    print(len(missing), "messages have no translation")

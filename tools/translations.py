"""Bring the catalogues in step with the source: python -m tools.translations

Every string that reads as prose counts as a message, so none can be forgotten for want of a mark.
A new one is left empty in zh_Hans.po. Once it is filled, another run drafts its Traditional form.
"""

import ast
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

import opencc
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from pages._ui.frame import PAGES
from pages._ui.translation import FIELD, FOLDER
from sentrep_core.data.catalogue import catalogue
from sentrep_core.paths import app_folder
from sentrep_core.words.codebook import CODEBOOK
from sentrep_research.papers.registry import EXPERIMENTS

SETTINGS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_PROSE = re.compile(
    r"[A-Za-z']{2,}[,:]? [A-Za-z(][A-Za-z]|\b[Aa] [a-z]{3}|^[A-Z][a-z]+(\.?$| )"
    r"|[a-z]{2}:? \{|\},? [a-z]{2}"
)
_CODE = re.compile(r"</?[a-z]+[ >]|^_?[a-z]+\(|\w=\"|^sr-|^\[data-")
_HEADER = """# Model-written. pages/_ui/translation.py says how entries are matched.
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"

"""
_CONVERTER = opencc.OpenCC("s2twp")
_TAKE_CODE = {
    "query",
    "compile",
    "sub",
    "split",
    "findall",
    "fullmatch",
    "match",
    "AttributeError",
    "TypeVar",
}


def _template(node: ast.JoinedStr) -> str:
    count = iter(range(len(node.values)))
    return "".join(
        str(part.value) if isinstance(part, ast.Constant) else f"{{{next(count)}}}"
        for part in node.values
    )


def _strings(node: ast.AST, skipped: list[str]) -> Iterator[str]:
    names = [getattr(node, "name", ""), *map(ast.unparse, getattr(node, "targets", ()))]
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    if is_docstring or not set(skipped).isdisjoint(names):
        return
    hints = [getattr(node, field, None) for field in ("annotation", "returns")]
    children = [child for child in ast.iter_child_nodes(node) if child not in hints]
    if isinstance(node, ast.Call) and called in _TAKE_CODE:
        children = (
            []
            if called == "split" and isinstance(getattr(node.func, "value", 0), ast.Constant)
            else [node.func]
        )
    elif isinstance(node, ast.JoinedStr):
        yield _template(node)
        children = [part.value for part in node.values if isinstance(part, ast.FormattedValue)]
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in children:
        yield from _strings(child, skipped)


def messages() -> dict[str, str]:
    """Each one, with the file that it first occurs in."""
    root, skipped, found = app_folder(), SETTINGS["never_on_a_page"], dict[str, str]()
    for file in [
        root / "app.py",
        *sorted(root.glob("pages/**/*.py")),
        *sorted(root.glob("sentrep_core/**/*.py")),
    ]:
        place = file.relative_to(root).as_posix()
        if not place.startswith(tuple(skipped["files"])):
            tree = ast.parse(file.read_text(encoding="utf-8"))
            for text in map(str.strip, _strings(tree, skipped["names"].get(place, []))):
                if _PROSE.search(text) and not _CODE.search(text) and text not in skipped["texts"]:
                    found.setdefault(text, place)
    listed = {
        "pages.toml": [
            t for page in PAGES.values() for t in (page.group, page.title, page.question)
        ],
        "codebook.toml": list(CODEBOOK.values()),
        "catalogue.toml": [t for s in catalogue().values() for t in (s.title, s.terms, s.citation)],
        "experiments.toml": [t for e in EXPERIMENTS.values() for t in (e.title, e.method)],
    }
    return found | {text: place for place, texts in listed.items() for text in texts if text}


def for_taiwan(simplified: str) -> str:
    """OpenCC's conversion of phrases, then the field's own terms, with Taiwan's quotation marks."""
    terms = SETTINGS["taiwan"]
    parts = re.split(f"({'|'.join(sorted(terms, key=len, reverse=True))})", simplified)
    return "".join(terms.get(part) or _CONVERTER.convert(part) for part in parts)


def read(name: str) -> dict[tuple[str | None, str], str]:
    with (FOLDER / f"{name}.po").open("rb") as file:
        return {(e.context, str(e.id)): str(e.string) for e in read_po(file) if e.id}


def fields_fit(english: str, translation: str) -> bool:
    numbered, named = ({m[1] for m in FIELD.finditer(t)} for t in (english, translation))
    return numbered == named and set(re.findall(r"\{[a-z]+\}", english)) == set(
        re.findall(r"\{[a-z]+\}", translation)
    )


def update() -> None:
    simplified, traditional = read("zh_Hans"), read("zh_Hant")
    places: dict[tuple[str | None, str], str] = {(None, t): at for t, at in messages().items()}
    places |= {key: "" for key in simplified if key[0]}
    drafts = {key: traditional.get(key) or for_taiwan(text) for key, text in simplified.items()}
    for name, texts in (("zh_Hans", simplified), ("zh_Hant", drafts)):
        entries = Catalog(name)
        for (context, english), place in places.items():
            entry = entries.add(english, texts.get((context, english), ""), context=context)
            entry.flags, entry.locations = set(), [(place, 0)] * bool(place)
        with (FOLDER / f"{name}.po").open("wb") as file:
            file.write(_HEADER.encode())
            write_po(file, entries, width=0, omit_header=True)
    print(sum(not simplified.get(key) for key in places), "messages have no translation")


if __name__ == "__main__":
    update()

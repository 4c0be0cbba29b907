"""A corpus's files, compressed or not, read a paragraph at a time without their markup."""

import html
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from sentrep_core.data.archives import COMPRESSIONS, is_compressed, is_shown, open_unpacked
from sentrep_core.data.decoding import codec_for, likely_encoding, not_text
from sentrep_core.data.formats import other_than_text
from sentrep_core.data.limits import MB
from sentrep_core.errors import InputError
from sentrep_core.messages import msg

_SUFFIXES = (".txt", ".conllu", ".conll", ".srt", ".vtt", ".ass", ".ssa", *COMPRESSIONS)
_HEAD_BYTES = MB
_LONGEST_PARAGRAPH = 100_000
_TAGGED = re.compile(r"\[?(\S+?)[/_#][A-Za-z]{1,8}\d?(\]/?[A-Za-z]+)?")
_LINE_ID = re.compile(r"\d{8}-\d\d-\d{3}-\d{3}")
"""What opens each line of the People's Daily corpus."""
_CONLL_ROW = re.compile(r"^\d+(\t[^\t\n]*){7,9}$", re.MULTILINE)
_TIME_CODES = re.compile(r"^[\d:]+[,.]\d+ *--> *[\d:]+[,.]\d+", re.MULTILINE)
_STYLING = re.compile(r"<[^<>]*>|\{[^{}]*\}")


def _inside(folder: Path) -> list[Path]:
    paths = sorted(folder.rglob("*"))
    return [path for path in paths if path.is_file() and is_shown(path.relative_to(folder))]


def corpus_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(msg("There is no file or folder {path}.", path=path))
        if not path.is_dir():
            files.append(path)
            continue
        texts = [file for file in _inside(path) if file.suffix.lower() in _SUFFIXES]
        if not texts:
            suffixes = ", ".join(_SUFFIXES)
            raise InputError(
                msg("{path} has no files that end in {suffixes}.", path=path, suffixes=suffixes)
            )
        files += texts
    return files


def skipped_files(paths: Sequence[Path]) -> list[str]:
    """What `corpus_files` passes over, by its name within its folder."""
    read = set(corpus_files(paths))
    return [
        file.relative_to(folder).as_posix()
        for folder in paths
        for file in _inside(folder)
        if file not in read
    ]


def _untagged(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        words = []
        for token in line.split():
            tagged = _TAGGED.fullmatch(token)
            words.append(tagged[1] if tagged else token)
        yield " ".join(word for word in words if not _LINE_ID.fullmatch(word))


def _conll_sentences(lines: Iterable[str]) -> Iterator[str]:
    words: list[str] = []
    for line in lines:
        number, *fields = line.split("\t")
        if number == "1" and words:
            yield " ".join(words)
            words = []
        if number.isdecimal() and fields:  # 1-2 spans other rows, and 1.1 is not in the text.
            words.append(fields[0])
    yield " ".join(words)


def _cue_texts(lines: Iterable[str]) -> Iterator[str]:
    """Of SubRip or WebVTT, where the text runs from a line of times to an empty line."""
    is_in_cue = False
    for line in lines:
        if _TIME_CODES.match(line):
            is_in_cue = True
        elif not line.strip():
            is_in_cue = False
        elif is_in_cue:
            yield html.unescape(_STYLING.sub("", line))


def _dialogue_texts(lines: Iterable[str]) -> Iterator[str]:
    """Of SubStation Alpha, where the text is the tenth field."""
    for line in lines:
        if line.startswith("Dialogue:"):
            text = _STYLING.sub("", line.split(",", 9)[-1])
            yield re.sub(r"\\[Nnh]", " ", text)


def _reader_for(head: str) -> Callable[[Iterable[str]], Iterator[str]]:
    """By the content, since a treebank or a film's subtitles may well be called .txt."""
    lines = [line for line in head[:20_000].splitlines() if line.strip()]
    start = "\n".join(lines[:20])
    if start.startswith("[Script Info]"):
        return _dialogue_texts
    if start.startswith("WEBVTT") or _TIME_CODES.search(start):
        return _cue_texts
    if _CONLL_ROW.search(start):
        return _conll_sentences
    tokens = [token for line in lines for token in line.split()]
    if sum(bool(_TAGGED.fullmatch(token)) for token in tokens) > 0.8 * len(tokens):
        return _untagged
    return iter


def _head(path: Path, name: str) -> bytes:
    with open_unpacked(path, name) as file:
        return file.read(_HEAD_BYTES)


def _lines(path: Path, encoding: str, name: str) -> Iterator[str]:
    """A line with no end comes in pieces."""
    with (
        open_unpacked(path, name) as file,
        io.TextIOWrapper(file, codec_for(encoding)) as text,
    ):
        try:
            while line := text.readline(_LONGEST_PARAGRAPH):
                if "\0" in line:
                    raise not_text(name, encoding)
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise not_text(name, encoding) from None


def check_text(path: Path, encoding: str, name: str) -> str:
    """Refuse now what would fail later, or be learned as nonsense. Gives the encoding."""
    head = _head(path, name)
    inner_name = PurePath(name).stem if is_compressed(path) else name
    kind = other_than_text(head, inner_name)
    if kind:
        raise InputError(
            msg(
                "{name} is {kind}, which sentrep does not learn from. Save its text as a .txt "
                "file.",
                name=name,
                kind=kind,
            )
        )
    if is_compressed(path):
        with open_unpacked(path, name) as file:
            file.read(32 * MB)  # Enough to tell a file that unpacks without end.
    encoding = encoding or likely_encoding(head)
    next(_lines(path, encoding, name), "")
    return encoding


def paragraphs(files: Sequence[Path], encoding: str = "", name: str = "") -> Iterator[str]:
    """`name` is what a user calls the file, if that is not its own name."""
    for path in files:
        called = name or path.name
        head = _head(path, called)
        found = encoding or likely_encoding(head)
        read = _reader_for(head.decode(codec_for(found), "ignore").removeprefix("\ufeff"))
        yield from read(_lines(path, found, called))

"""Commands that put a file through a model. A public function is its own command."""

import functools
import inspect
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from typer import Argument, Option

from sentrep_core import api
from sentrep_core.call import Call
from sentrep_core.cli.common import ModelName, emit, progress_bar, say
from sentrep_core.config import parse_assignments
from sentrep_core.data import NORM_SETS, paraphrase_pairs
from sentrep_core.files import write_output
from sentrep_core.models import summed_notes
from sentrep_core.paths import PAPERS_MODEL

_PAIRS = ("column", "match", "where")
"""The flags written KEY=VALUE, which a function takes as a mapping."""
_FLAGS: dict[str, tuple[Any, str]] = {
    "as_spaced": (bool, "Take the spaces as the whole segmentation."),
    "n": (int, "The length of the n-grams."),
    "top": (int, "How many for each topic."),
    "by": (Literal["count", "contribution"], "The paper's count, or the effect on the score."),
    "raw": (bool, "As in the paper: also n-grams with punctuation, digits or Latin letters."),
    "same": (bool, "The same words for every measure."),
    "sides": (bool, "The constituents' measures too."),
    "sets": (int, "How many matched sets."),
    "seed": (int, "One seed gives one list."),
    "design": (None, "By the whole word, by each constituent, or four primes for each target."),
    "cuts": (tuple[int, int] | None, "Opaque up to one percentile, transparent from another."),
    "match": (list[str] | None, "COLUMN or COLUMN=TOLERANCE."),
    "length": (list[int], "A length of word to use."),
    "pos": (list[str], "A part of speech to use."),
    "min_zipf": (float, "Leave out words with a lower Zipf frequency. 0 keeps all."),
    "screen": (bool, "Leave out words that are model-labelled as unfit to be stimuli."),
    "structure": (list[str], "A word_structure to use."),
    "source": (list[str], "A score_source to use: rated or estimated."),
    "flags": (list[str], "Leave out words with this flag."),
    "exclude": (list[str], "A word to replace, a character to leave out, or a swap: OLD=NEW."),
    "both": (bool, "Only words with both a vector and a gloss."),
    "repeat": (bool, "Let a character occur more than once."),
    "where": (list[str] | None, "COLUMN=VALUE: use only those rows of the file."),
    "norms": (str | None, f"A table with more to match on, or one of {', '.join(NORM_SETS)}."),
    "factor": (list[str], "Cross a column: COLUMN, COLUMN:LOW:HIGH (percentiles) or COLUMN=A|B."),
    "lock": (list[str], "Keep an approved set, written as 3:书店+马虎."),
    "fillers": (int, "How many real words to add."),
    "pseudowords": (int | None, "How many to make up. Default: in the lists, as many as words."),
    "practice": (int, "How many practice trials come first."),
    "lists": (int, "How many counterbalanced lists. Default: one for each condition."),
    "rotate": (bool, "A list has one word of each set, in a Latin square. Or else it has all."),
    "save": (Path | None, "Save the design to this file."),
    "load": (Path | None, "A saved design, which gives its lists again."),
    "export": (Path | None, "A folder for the lists, rating sheet, balance, methods and design."),
    "table": (None, "Which table to print."),
    "measure": (None, "The measure to test."),
    "second": (str, "The other corpus: a name or a folder."),
    "only": (Path | None, "A table of the words to show."),
    "least": (int, "How often a word must occur in each corpus."),
    "split": (str, "Of a data set: train, valid or test."),
    "remove_spaces": (bool, "Undo the data's own segmentation."),
    "script": (str, "Convert first: simplified, taiwan or hong-kong."),
    "column": (
        list[str] | None,
        "ROLE=COLUMN: choose a column by heading or number, as in word=2.",
    ),
    "encoding": (str, "Such as utf-8, utf-16, gb18030 or big5."),
    "separator": (str, "tab, comma, semicolon, space, bars, bang, markdown, fasttext or none."),
    "header": (bool | None, "Whether the first row names the columns."),
    "sheet": (str, "The sheet of a workbook."),
    "skip_lines": (int | None, "Title lines to pass over."),
    "device": (str, "auto, cpu, cuda or mps."),
    "out": (Path | None, "Write this file, and print nothing. A table goes to .csv or .xlsx."),
}
_REGRESS_FLAGS: dict[str, tuple[Any, str]] = {
    "outcome": (str, "The column of times or accuracy."),
    "measure": (list[str], "What to test: a measure of ours, or a column such as condition."),
    "control": (list[str], "A column of yours, or a measure of ours such as zipf."),
    "interaction": (str, "A predictor by which each measure's effect may vary."),
    "baseline": (list[str] | None, "COLUMN=LEVEL: compare that column's other levels with this."),
    "log": (list[str], "Take this column's log10 first."),
    "inverse": (bool, "Fit -1000/RT."),
    "random": (list[str] | None, "subject, word or none. Default: each that has several rows."),
    "slopes": (bool, "Give what is tested its random slopes."),
    "where": (list[str] | None, 'Use only such rows: "block=2|3", "block!=1" or "rt>200".'),
    "keep": (list[str], "Rows not to leave out: no-answers, pseudowords, fillers or errors."),
    "accuracy": (str, "The column that marks wrong answers. Default: by its heading."),
    "trim": (tuple[float, float] | None, "Leave out values below one bound or above the other."),
    "trim_sd": (float | None, "Leave out values this many SDs from their subject's mean."),
    "export": (Path | None, "A new folder for the results, the cleaned trials and an R script."),
}
_STIMULI_FLAGS: dict[str, tuple[Any, str]] = {
    "script": (None, "Default: that of your candidates, or else simplified."),
}
_SHARED = {
    "column": None,
    "header": None,
    "skip_lines": None,
    "out": None,
    "device": "auto",
    "encoding": "",
    "separator": "",
    "sheet": "",
}
"""The defaults of the flags that every one of these commands has."""


def _parameters(
    function: Any, takes: str, flags: Mapping[str, tuple[Any, str]]
) -> list[inspect.Parameter]:
    """The function's parameters, and then the shared options, annotated as typer needs them."""
    first, *keywords, _options = inspect.signature(function).parameters.values()
    defaults = {parameter.name: parameter.default for parameter in (first, *keywords)}
    for name, default in _SHARED.items():
        defaults.setdefault(name, default)
    own_types = {parameter.name: parameter.annotation for parameter in keywords}
    parameters = []
    for name, default in defaults.items():
        annotation: Any
        if name == first.name:
            kind: Any = Path if takes == "FILE" else str
            annotation = Annotated[kind, Argument(metavar=takes)]
        elif name == "model":
            annotation = ModelName
        else:
            kind, help_text = flags[name]
            kind = kind or own_types[name]
            if kind == Sequence[str]:
                kind = list[str]
            annotation = Annotated[kind, Option(help=help_text)]
        parameters.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
            )
        )
    return parameters


def _as_mapping(flag: str, items: Sequence[str]) -> dict[str, Any] | None:
    if flag == "match":  # A column alone takes its usual tolerance.
        items = [item if "=" in item else f"{item}=" for item in items]
    return parse_assignments(items) or None


def command(
    function: Any,
    takes: str = "FILE",
    own_flags: Mapping[str, tuple[Any, str]] | None = None,
    pairs: Sequence[str] = _PAIRS,
) -> Any:
    """Its first parameter is the argument, and its keywords and `call.Options` are the flags.

    `own_flags` go before `_FLAGS`. A flag with no type there has the function's own.
    """

    @functools.wraps(function)
    def run(**flags: Any) -> None:
        for name in flags.keys() & pairs:
            flags[name] = _as_mapping(name, flags[name] or [])
        with progress_bar("Working") as progress:
            table = function(**flags, report=say, progress=progress)
        if table is not None and not flags["out"]:
            emit(table)

    parameters = _parameters(function, takes, {**_FLAGS, **(own_flags or {})})
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(run)["__signature__"] = inspect.Signature(parameters)
    return run


def encode(file: Path, out: Path, model: str = PAPERS_MODEL, **options: Any) -> None:
    """Write the vector of each text (column text) to a .npy file: float32, a row a text."""
    # Its default model never changes, since users store these vectors and compare them later.
    call = Call(options | {"out": out})
    content = io.BytesIO()
    loaded = call.model(model)
    texts = call.read(file, ["text"]).cells("text")
    np.save(content, loaded.encode(texts, call.report))
    call.tell(summed_notes(loaded.encoder, texts))
    write_output(out, content.getvalue())


def paraphrases(file: Path, as_spaced: bool = False, **options: Any) -> pd.DataFrame:
    """Build training pairs from translations: a row a sentence, a Chinese column a translation."""
    call = Call(options)
    return call.result(paraphrase_pairs(call.read(file, []).table, as_spaced, call.report))


COMMANDS = [
    command(api.words),
    command(api.senses, "CHARACTER"),
    command(api.stimuli, own_flags=_STIMULI_FLAGS),
    command(api.similarity),
    command(api.classify),
    command(api.ngrams),
    command(api.regress, own_flags=_REGRESS_FLAGS, pairs=("column", "baseline")),
    command(api.compare_corpora, "NAME_OR_FOLDER"),
    command(api.gates, "TEXT_OR_FILE"),
    command(api.agreement, "NAME_OR_FILE"),
    command(api.evaluate, "NAME_OR_FILE"),
    command(encode),
    command(paraphrases),
    command(api.read_table),
]

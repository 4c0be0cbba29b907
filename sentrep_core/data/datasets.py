"""Examples for training, from the catalogue or a table, split and checked.

A split has `text` and `label`, or `sentence1`, `sentence2` and perhaps `rating` or `label`.
"""

import io
import os
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sentrep_core.config import Reading, Task, TrainConfig
from sentrep_core.data.catalogue import DataFile, DataSet, public_sets
from sentrep_core.data.columns import by_heading, find_columns, is_label_beside, numbers
from sentrep_core.data.one_table import name_lines
from sentrep_core.data.sources import Input
from sentrep_core.data.table import Table
from sentrep_core.data.tables import parse_table, read_table
from sentrep_core.errors import InputError
from sentrep_core.messages import comma_list, msg, term
from sentrep_core.text.script import to_script

PAIR = ("sentence1", "sentence2")
ROLES: dict[Task, tuple[str, ...]] = {
    "paraphrase": PAIR,
    "rated": (*PAIR, "rating"),
    "classify": ("text", "label"),
    "pair-classify": (*PAIR, "label"),
}
SAMPLES: dict[str, Task] = {
    "sample-paraphrases": "paraphrase",
    "sample-rated": "rated",
    "sample-topics": "classify",
    "sample-labelled-pairs": "pair-classify",
}
MIN_ROWS = 20
MAX_CLASSES = 500
_SEGMENTING_SPACE = re.compile(r"(?<![A-Za-z])\s+|\s+(?![A-Za-z])")
_SPLIT_NAMES = {
    "train": "train",
    "training": "train",
    "valid": "valid",
    "validation": "valid",
    "val": "valid",
    "dev": "valid",
    "test": "test",
}


@dataclass(eq=False)
class Examples:
    name: str
    task: Task
    splits: dict[str, pd.DataFrame]
    hashes: dict[str, str]
    credits: list[str]
    notes: list[str] = field(default_factory=list)
    duplicates: int = 0
    """Training rows that repeat another's text."""
    overlap: int = 0
    """Training rows that were dropped because their text is also in a held-out split."""
    guide: Input | None = None
    """The ratings that the config's `guide` names, if they have been read already."""

    @property
    def labels(self) -> list[str]:
        return sorted(set(self.splits["train"].get("label", ())))


def text_columns(frame: pd.DataFrame) -> list[str]:
    return [column for column in ("text", *PAIR) if column in frame]


def all_texts(frame: pd.DataFrame) -> list[str]:
    return [text for column in text_columns(frame) for text in frame[column]]


def _keys(frame: pd.DataFrame) -> "pd.Series[str]":
    """What makes two rows the same example: their texts, in either order, spaces aside."""
    rows = zip(*(frame[column] for column in text_columns(frame)), strict=True)
    keys = ["\n".join(sorted("".join(text.split()) for text in row)) for row in rows]
    return pd.Series(keys, index=frame.index, dtype=object)


def _select(table: Table, columns: dict[str, str]) -> tuple[pd.DataFrame, list[str]]:
    frame = pd.DataFrame({role: table.frame[column] for role, column in columns.items()})
    if "rating" in columns:
        frame["rating"] = numbers(table, columns["rating"])
    lacking = (frame.isna() | frame.eq("")).any(axis=1)
    if not lacking.any():
        return frame, []
    lines = name_lines(frame.index[lacking].tolist())
    note = msg("Left out for an empty cell: {lines} of {name}.", lines=lines, name=table.name)
    return frame[~lacking], [note]


def read_data_file(source: DataSet, file: DataFile) -> pd.DataFrame:
    content = source.read(file.path)
    if file.member:
        content = zipfile.ZipFile(io.BytesIO(content)).read(file.member)
    reading = Reading(separator=file.separator, header=file.header, columns=file.columns)
    table = parse_table(content, file.path, reading)
    frame, _ = _select(table, find_columns(table, list(file.columns)))
    if file.days:
        frame = frame[table.frame["date"].between(*file.days)[frame.index]]
    if file.append:
        frame["text"] = (frame["text"] + " " + table.frame[file.append]).str.strip()
    if source.label_pattern:
        frame["label"] = frame["label"].str.extract(f"^{source.label_pattern}$", expand=False)
        frame = frame.dropna()
    if source.classes:
        frame["label"] = frame["label"].replace({str(n): c for n, c in enumerate(source.classes)})
    return frame


def _from_catalogue(source: DataSet, task: Task | None, splits: Iterable[str]) -> Examples:
    if source.task is None:
        raise InputError(
            msg("{name} is not a set of examples to train or evaluate on.", name=source.name)
        )
    if task not in (None, source.task):
        raise InputError(
            msg(
                "{name} is data for the task {task}, not {wanted_task}.",
                name=source.name,
                task=term(source.task),
                wanted_task=term(task),
            )
        )
    frames = {}
    for split in splits:
        if files := [file for file in source.files if file.split == split]:
            frames[split] = pd.concat([read_data_file(source, f) for f in files], ignore_index=True)
    hashes = {source.place(f): f.sha256 for f in source.files if f.split in frames}
    return Examples(source.name, source.task, frames, hashes, [source.credit])


def guess_task(table: Table) -> Task:
    headed = {role: by_heading(table.frame.columns.tolist(), role) for role in ("text", "label")}
    if all(headed.values()):
        return "classify"
    try:
        columns = find_columns(table, PAIR, ["rating", "split"])
    except InputError:
        return "classify"
    first = columns["sentence1"]
    second = columns["sentence2"]
    is_numbered = table.reading.header and first.endswith(("1", "a", "A", "一"))
    if not is_numbered and (
        is_label_beside(table, first, second) or is_label_beside(table, second, first)
    ):
        return "classify"
    if "rating" not in columns and headed["label"]:
        return "pair-classify"
    rated = "rating" in columns and table.frame[columns["rating"]].nunique() > 1
    return "rated" if rated else "paraphrase"


def from_table(table: Table, task: Task | None) -> Examples:
    """Every row is for training, unless a `split` column says train, valid or test."""
    task_found = task or guess_task(table)
    columns = find_columns(table, ROLES[task_found], ["split"])
    frame, notes = _select(table, columns)
    if task is None:
        roles = comma_list(
            msg("{role} from {column}", role=term(role), column=column)
            for role, column in columns.items()
        )
        notes.insert(
            0,
            msg(
                "Took {name} as data for the task {task}, with {roles}. {how_read}",
                name=table.name,
                task=term(task_found),
                roles=roles,
                how_read=table.described,
            ),
        )
    splits = {"train": frame}
    if "split" in frame:
        named = frame["split"].str.lower().map(_SPLIT_NAMES)
        if named.isna().any():
            line = named.index[named.isna()][0]
            raise InputError(
                msg(
                    "{name}, line {line}: a split must be train, valid or test.",
                    name=table.name,
                    line=line,
                )
            )
        frame = frame.drop(columns="split")
        splits = {"train": frame[:0]} | {str(name): rows for name, rows in frame.groupby(named)}
    credits = [f"the file {table.name}"]
    return Examples(
        table.name, task_found, splits, {table.name: table.sha256}, credits, table.notes + notes
    )


def sample_table(name: str) -> Table:
    if name == "sample-labelled-pairs":
        rated = sample_table("rated")
        labels = rated.frame["rating"].map({"0": "unrelated", "1": "related", "2": "same"})
        return replace(rated, frame=rated.frame[list(PAIR)].assign(label=labels))
    return read_table(Path(__file__).parent / "samples" / f"{name.removeprefix('sample-')}.tsv")


def open_examples(
    data: str,
    task: Task | None = None,
    reading: Reading | None = None,
    splits: Iterable[str] = ("train", "valid", "test"),
) -> Examples:
    """The splits as their source gives them."""
    if data in public_sets():
        return _from_catalogue(public_sets()[data], task, splits)
    if data in SAMPLES:
        examples = from_table(sample_table(data), task or SAMPLES[data])
        examples.name = data
        examples.credits = [f"{data}: sentrep's model-written sample."]
        return examples
    if not data or not os.path.exists(data):
        names = ", ".join([*(name for name, s in public_sets().items() if s.task), *SAMPLES])
        raise InputError(
            msg(
                "{data} is neither a file nor a data set. The data sets: {names}.",
                data=data,
                names=names,
            )
        )
    return from_table(read_table(Path(data), reading, ROLES[task] if task else ()), task)


def _families(pairs: pd.DataFrame) -> "pd.Series[str]":
    """Paraphrases that share a sentence, or A-B in training would give away A-C in the test."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends, texts = pd.factorize(pd.Series(all_texts(pairs)))
    first, second = np.split(ends, 2)
    links = coo_array((np.ones(len(pairs)), (first, second)), shape=(len(texts), len(texts)))
    families = pd.Series(connected_components(links, directed=False)[1][first], pairs.index)
    sizes = families.value_counts()
    can_split = len(sizes) >= MIN_ROWS and sizes.iloc[0] < len(pairs) / 4
    return families.astype(str) if can_split else _keys(pairs)


def _hold_out(frame: pd.DataFrame, share: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Class by class, with repeats on one side. The same for every seed, so runs compare."""
    keys = _keys(frame) if "label" in frame or "rating" in frame else _families(frame)
    distinct = frame[~keys.duplicated()].sample(frac=1, random_state=0)
    if "label" in frame:
        classes = distinct.groupby("label")["label"]
        sizes = classes.transform("size")
        quota = np.minimum(np.maximum((sizes * share).round(), 1), sizes - 1)
        held = distinct.index[classes.cumcount() < quota]
    else:
        held = distinct.index[: max(round(len(distinct) * share), 4)]
    is_held = keys.isin(set(keys[held]))
    return frame[~is_held], frame[is_held]


def _check(examples: Examples) -> None:
    train = examples.splits["train"]
    name = examples.name
    if examples.labels:
        labels = examples.labels
        if len(labels) < 2:
            raise InputError(
                msg(
                    "{name} has one class only ({label}). It needs two or more.",
                    name=name,
                    label=labels[0],
                )
            )
        if len(labels) > min(MAX_CLASSES, max(len(train) / 2, MIN_ROWS / 2)):
            raise InputError(
                msg(
                    "{name} has {classes:,} classes in {rows:,} rows. Is that the label column? A "
                    "class needs several rows, and the limit is {max_classes} classes.",
                    name=name,
                    classes=len(labels),
                    rows=len(train),
                    max_classes=MAX_CLASSES,
                )
            )
    distinct = _keys(train).nunique()
    if distinct < MIN_ROWS:
        raise InputError(
            msg(
                "{name} has too few rows: {distinct} different ones to train on, and it needs "
                "{min_rows}.",
                name=name,
                distinct=distinct,
                min_rows=MIN_ROWS,
            )
        )
    if examples.task == "rated" and train["rating"].nunique() < 2:
        raise InputError(
            msg(
                "Every pair in {name} has the same rating. Train on them as paraphrases.", name=name
            )
        )


def unsegmented(text: str) -> str:
    return _SEGMENTING_SPACE.sub("", text)


def rewritten(frame: pd.DataFrame, config: TrainConfig) -> pd.DataFrame:
    def rewrite(text: str) -> str:
        return to_script(unsegmented(text) if config.remove_spaces else text, config.script)

    return frame.assign(**{column: frame[column].map(rewrite) for column in text_columns(frame)})


def without_held_out(rows: pd.DataFrame, splits: dict[str, pd.DataFrame]) -> pd.DataFrame:
    held_out = {key for name, held in splits.items() if name != "train" for key in _keys(held)}
    return rows[~_keys(rows).isin(held_out)]


def prepare(examples: Examples, config: TrainConfig) -> Examples:
    """Hold out what the source does not, and keep held-out texts away from training."""
    splits = {name: rewritten(rows, config) for name, rows in examples.splits.items()}
    second_set = _validation_set(examples, config) if config.also_validate else None
    if second_set:
        splits["also_valid"] = rewritten(second_set.splits["valid"], config)
    train = without_held_out(splits["train"], splits)
    leaks = len(splits["train"]) - len(train)
    _check(replace(examples, splits={"train": train}))
    repeated = _keys(train).duplicated()
    rest = 1.0
    if "test" not in splits and config.test_share:
        train, splits["test"] = _hold_out(train, config.test_share)
        rest -= config.test_share
    if "valid" not in splits:
        train, splits["valid"] = _hold_out(train, config.valid_share / rest)
    # The same texts with another label or rating are no repeat.
    keyed = train.assign(**dict.fromkeys(text_columns(train), _keys(train)))
    train = train[~keyed.duplicated()]
    if 0 < config.max_rows < len(train):
        train = train.sample(config.max_rows, random_state=0).sort_index()
        name = msg("The sample of {name}", name=examples.name)
        _check(replace(examples, name=name, splits={"train": train}))
    splits = {"train": train} | {
        name: splits[name] for name in ("valid", "test", "also_valid") if name in splits
    }
    prepared = replace(examples, splits=splits, duplicates=int(repeated.sum()), overlap=leaks)
    if second_set:
        prepared.hashes = examples.hashes | second_set.hashes
        prepared.credits = examples.credits + [
            f"(validation split) {credit}" for credit in second_set.credits
        ]
    return prepared


def _validation_set(examples: Examples, config: TrainConfig) -> Examples:
    """A data set's validation split, or all of a file that names none."""
    second_set = open_examples(config.also_validate, splits=["valid"])
    tasks = {second_set.task, examples.task}
    if len(tasks) > 1 and tasks != {"paraphrase", "rated"}:
        raise InputError(
            msg(
                "{name} is for another task than {training_data}.",
                name=second_set.name,
                training_data=examples.name,
            )
        )
    if not second_set.splits:
        return load_examples(TrainConfig(model="", data=config.also_validate))
    second_set.splits.setdefault("valid", second_set.splits.get("train", pd.DataFrame()))
    return second_set


def given_examples(config: TrainConfig, table: Table | None) -> Examples:
    """From the config's `data`, unless that is a table that has been read already."""
    if table is None:
        return open_examples(config.data, config.task, config.reading)
    return from_table(table.choosing(table.reading.columns or config.columns), config.task)


def load_examples(config: TrainConfig, table: Table | None = None) -> Examples:
    return prepare(given_examples(config, table), config)


def evaluation_rows(
    config: TrainConfig, split: str, table: Table | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """One split of a data set, or all the rows of a file, and what was left out."""
    examples = given_examples(config, table)
    if config.data in public_sets() and split not in examples.splits:
        prepared = prepare(examples, config).splits
        if split not in prepared:
            raise InputError(
                msg("There is no split called {split}. Choose train, valid or test.", split=split)
            )
        return prepared[split], examples.notes
    if len(examples.splits) > 1 and split not in examples.splits:
        raise InputError(
            msg(
                "{name} has no {split} split. It has: {splits}.",
                name=examples.name,
                split=split,
                splits=", ".join(examples.splits),
            )
        )
    rows = examples.splits.get(split, examples.splits["train"])
    if rows.empty:
        raise InputError(msg("{name} has no complete rows to score.", name=examples.name))
    return rewritten(rows, config), examples.notes

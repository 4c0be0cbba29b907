"""A run in words: the command that repeats it, its scores, and its model card."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import Any

import pandas as pd

from sentrep_core.config import PretrainConfig, TrainConfig, as_typed, validated
from sentrep_core.families.presets import preset_config, presets
from sentrep_core.families.registry import family_named
from sentrep_core.messages import comma_list, msg, term
from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.folder import Run, Status
from sentrep_core.runs.listing import ListedRun
from sentrep_core.words.guide import GUIDE_REPORT, GUIDED_GATE_CAVEAT, LEXICON

_LIST_COLUMNS = "name state model task data score validation test origin created note folder device"
_OF_THE_SHIPPED = (
    "`sentrep reproduce --stored gate` has the words with no rating too, and the agreement with "
    f"people. `sentrep rebuild {MIXED_MODEL}` makes this model, with its inputs, again."
)
_TASKS = {
    "paraphrase": "paraphrase pairs",
    "rated": "rated pairs",
    "classify": "labelled texts",
    "pair-classify": "labelled pairs",
}


def shell_command(words: Sequence[str]) -> str:
    """For this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def train_command(config: TrainConfig, preset: str) -> str:
    if preset not in family_named(config.model).presets:
        preset = config.model
    if preset not in presets():
        return "sentrep reproduce"
    defaults = preset_config(preset).model_dump()
    words = ["sentrep", "train", preset, "--data", config.data]
    for key, value in config.model_dump(exclude={"data"}).items():
        if value != defaults[key]:
            words += ["--set", f"{key}={as_typed(value)}"]
    return shell_command(words)


def repeating_command(run: Run) -> str:
    if run.record.recipe:
        return shell_command(["sentrep", "rebuild", run.record.recipe, "--out", "DIR"])
    if not run.is_corpus:
        return train_command(run.config, run.record.preset)
    changed = validated(PretrainConfig, run.record.corpus or {}).model_dump(exclude_defaults=True)
    settings = (
        f" --set {shell_command([f'{key}={as_typed(value)}'])}" for key, value in changed.items()
    )
    return "sentrep pretrain CORPUS --out DIR" + "".join(settings)


def score_table(run: Run, status: Status) -> pd.DataFrame:
    names = {
        "valid": "validation",
        "also_valid": msg("{also_validate} validation", also_validate=run.config.also_validate),
    }
    rows = [
        {"split": names.get(split, split), "rows": run.record.rows.get(split), **scores}
        for split, scores in status.scores.items()
    ]
    return pd.DataFrame(rows)


def run_table(listed: Sequence[ListedRun]) -> pd.DataFrame:
    rows = []
    for item in listed:
        row: dict[str, Any] = {"name": item.name, "state": "unreadable", "note": item.problem}
        if not item.problem:
            run, status = item.run, item.run.status()
            main = {split: next(iter(named.values())) for split, named in status.scores.items()}
            row |= {
                "state": status.state,
                "model": "corpus" if run.is_corpus else run.config.model,
                "task": "" if run.is_corpus else run.record.task,
                "data": run.config.data,
                "score": next(iter(status.scores.get("valid", {})), ""),
                "validation": main.get("valid"),
                "test": main.get("test"),
                "created": run.record.created,
                "note": status.message,
                "device": status.device,
            }
        rows.append(row | {"origin": item.origin, "folder": str(item.run.folder)})
    return pd.DataFrame(rows, columns=_LIST_COLUMNS.split())


def comparison(runs: Sequence[Run]) -> pd.DataFrame:
    """A column a run: every score, then the settings that differ."""
    scores = pd.DataFrame(
        [
            {
                f"{split} {key}": f"{value:.4f}"
                for split, split_scores in run.status().scores.items()
                for key, value in split_scores.items()
                if value is not None
            }
            for run in runs
        ]
    )
    settings = pd.DataFrame(
        [{k: as_typed(v) for k, v in run.config.model_dump().items()} for run in runs]
    )
    differing = settings.loc[:, settings.nunique(dropna=False) > 1]
    table = pd.concat([scores, differing], axis=1).fillna("").T
    names = [run.name for run in runs]
    table.columns = [
        f"{n} ({at + 1})" if [*names, "item"].count(n) > 1 else n for at, n in enumerate(names)
    ]
    return table.rename_axis("item").reset_index()


def _held_out(run: Run, by_content: bool) -> object:
    if by_content:
        return run.record.held_out.get("valid")
    shaping = {"valid_share", "test_share", "script", "remove_spaces", "columns", "sheet"}
    return run.record.rows.get("valid"), run.config.model_dump(include=shaping)


def comparison_caveats(runs: Sequence[Run]) -> list[str]:
    """Why these runs' scores may not be like for like."""

    def differ(values: Iterable[object]) -> bool:
        return len(set(map(repr, values))) > 1

    records, scores = [run.record for run in runs], [run.status().scores for run in runs]
    by_content = all(record.held_out for record in records)  # Older runs do not record it.
    other_data = differ(sorted(record.data_hashes.values()) for record in records)
    other_rows = differ(_held_out(run, by_content) for run in runs) or differ(
        record.held_out["test"] for record in records if "test" in record.held_out
    )
    metrics = sorted({next(iter(by_split["valid"])) for by_split in scores if by_split})
    reasons = {
        msg("they used different data"): other_data,
        msg("they were scored on different rows, or on the same rows in another form"): other_rows
        and not other_data,
        msg("their metrics differ ({metrics})", metrics=comma_list(map(term, metrics))): len(
            metrics
        )
        > 1,
        msg("their classes differ"): differ(record.labels for record in records if record.labels),
        msg("their epochs were chosen on different sets"): differ(
            r.config.also_validate for r in runs
        ),
        msg("not all of them are finished"): not all(scores),
    }
    causes = "; ".join(reason for reason, applies in reasons.items() if applies)
    return [msg("These runs' scores are not like for like: {causes}.", causes=term(causes))] * bool(
        causes
    )


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def _as_code(text: str) -> str:
    """Nothing in a code span becomes a link, an emoji or a tag."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " * (len(fence) > 1)
    return f"{fence}{gap}{' '.join(text.split())}{gap}{fence}"


def _guide_lines(run: Run) -> list[str]:
    if (report := run.table(GUIDE_REPORT)) is None:
        return []
    is_ours = run.record.settings["guide"] == LEXICON
    return [
        "",
        "## The gate",
        "",
        GUIDED_GATE_CAVEAT
        if is_ours
        else "This gate was taught from the ratings in the file named below, so "
        "it is no independent evidence for them.",
        "A tenth of the words were kept out. These are Spearman correlations with the ratings:",
        "",
        "| Words | How many | Gate weight | Contribution ratio |",
        "|---|---|---|---|",
        *(
            f"| {group} | {count:,} | {gate:.3f} | {ratio:.3f} |".replace("nan", "too few")
            for group, count, gate, ratio in report.to_numpy()
        ),
        *["", _OF_THE_SHIPPED] * (run.record.name == MIXED_MODEL),
    ]


def model_card(run: Run, status: Status) -> str:
    record, config = run.record, run.config
    if run.is_corpus:
        return (
            f"# {_escaped(run.name)}\n\nSkip-gram vectors of words and characters. It is "
            f"{status.state}. {_escaped(status.message)}\n\n    {repeating_command(run)}\n\n"
            f"## What it learned from\n\n{_escaped(record.credits[0])}\n"
        )
    lines = [
        f"# {_escaped(run.name)}",
        "",
        f"{run.family.description} It learns from {record.rows['train']:,} {_TASKS[record.task]}.",
        *([f"Its classes: {', '.join(map(_as_code, record.labels))}."] if record.labels else []),
        "",
        indent(repeating_command(run), "    "),
        "",
    ]
    if status.scores:
        lines += [
            f"Training took {status.seconds:.0f} s (device: {status.device}; threads: "
            f"{record.threads}; sentrep {record.versions['sentrep']}). The weights are from epoch "
            f"{status.best_epoch} of {config.epochs}, chosen on validation data.",
            "",
            "| Split | Rows | Scores |",
            "|---|---|---|",
        ]
        for _, (split, rows, *values) in (table := score_table(run, status)).iterrows():
            named = zip(table.columns[2:], values, strict=True)
            figures = ", ".join(f"{key} {value:.4f}" for key, value in named if pd.notna(value))
            lines.append(f"| {_escaped(split)} | {rows:,} | {figures} |")
    else:
        lines.append(f"It is {status.state}. {_escaped(status.message)}")
    lines += [
        *_guide_lines(run),
        *["", "## How it departs from the paper", ""]
        * bool(changes := run.family.departures(config)),
        *(f"- {change}" for change in changes),
        "",
        "## What it learned from",
        "",
        *(f"- {_escaped(line)}" for credit in record.credits for line in credit.splitlines()),
        "",
        "These sources' terms apply to the weights, and sentrep's licence does not. The model",
        "reflects the period, genres and biases of this material.",
    ]
    return "\n".join(lines) + "\n"

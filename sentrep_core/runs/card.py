"""A run's model card: the README.md in its folder. It is always in English."""

import re
from textwrap import indent

import pandas as pd

from sentrep_core.paths import MIXED_MODEL
from sentrep_core.runs.describe import repeating_command, split_name, status_line
from sentrep_core.runs.folder import Run, Status
from sentrep_core.words.guide import GUIDE_REPORT, GUIDED_GATE_CAVEAT, LEXICON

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


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def _as_code(text: str) -> str:
    """Nothing in a code span becomes a link, an emoji or a tag."""
    content = " ".join(text.split())
    backticks = re.findall("`+", text)
    if not backticks:
        return f"`{content}`"
    fence = max(backticks, key=len) + "`"
    return f"{fence} {content} {fence}"


def _correlation(spearman: float) -> str:
    return "too few" if pd.isna(spearman) else f"{spearman:.3f}"


def _guide_lines(run: Run) -> list[str]:
    report = run.table(GUIDE_REPORT)
    if report is None:
        return []
    if run.record.settings["guide"] == LEXICON:
        caveat: str = GUIDED_GATE_CAVEAT
    else:
        caveat = (
            "This gate was taught from the ratings in the file named below, so it is no "
            "independent evidence for them."
        )
    lines = [
        "",
        "## The gate",
        "",
        caveat,
        "A tenth of the words were kept out. These are Spearman correlations with the ratings:",
        "",
        "| Words | How many | Gate weight | Contribution ratio |",
        "|---|---|---|---|",
    ]
    for row in report.to_dict("records"):
        gate = _correlation(row["gate_spearman"])
        ratio = _correlation(row["ratio_spearman"])
        lines.append(f"| {row['group']} | {row['words']:,} | {gate} | {ratio} |")
    if run.record.name == MIXED_MODEL:
        lines += ["", _OF_THE_SHIPPED]
    return lines


def _state_line(run: Run, status: Status) -> str:
    return f"It is {status.state}. {_escaped(status_line(run, status))}"


def _training_lines(run: Run, status: Status) -> list[str]:
    if not status.scores:
        return [_state_line(run, status)]
    record = run.record
    lines = [
        f"Training took {status.seconds:.0f} s (device: {status.device}; threads: "
        f"{record.threads}; sentrep {record.versions['sentrep']}). The weights are from epoch "
        f"{status.best_epoch} of {run.config.epochs}, chosen on validation data.",
        "",
        "| Split | Rows | Scores |",
        "|---|---|---|",
    ]
    for split, scores in status.scores.items():
        name = _escaped(split_name(run, split))
        figures = [f"{metric} {score:.4f}" for metric, score in scores.items() if score is not None]
        lines.append(f"| {name} | {record.rows[split]:,} | {', '.join(figures)} |")
    return lines


def _corpus_card(run: Run, status: Status) -> str:
    paragraphs = [
        f"# {_escaped(run.name)}",
        f"Skip-gram vectors of words and characters. {_state_line(run, status)}",
        f"    {repeating_command(run)}",
        "## What it learned from",
        _escaped(run.record.credits[0]),
    ]
    return "\n\n".join(paragraphs) + "\n"


def model_card(run: Run, status: Status) -> str:
    if run.is_corpus:
        return _corpus_card(run, status)
    record = run.record
    lines = [
        f"# {_escaped(run.name)}",
        "",
        f"{run.family.description} It learns from {record.rows['train']:,} {_TASKS[record.task]}.",
    ]
    if record.labels:
        lines.append(f"Its classes: {', '.join(map(_as_code, record.labels))}.")
    lines += ["", indent(repeating_command(run), "    "), ""]
    lines += _training_lines(run, status)
    lines += _guide_lines(run)
    departures = run.family.departures(run.config)
    if departures:
        lines += ["", "## How it departs from the paper", ""]
        lines += [f"- {departure}" for departure in departures]
    lines += ["", "## What it learned from", ""]
    for credit in record.credits:
        lines += [f"- {_escaped(line)}" for line in credit.splitlines()]
    lines += [
        "",
        "These sources' terms apply to the weights, and sentrep's licence does not. The model",
        "reflects the period, genres and biases of this material.",
    ]
    return "\n".join(lines) + "\n"

"""What a user should see of the data before training starts."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from sentrep_core.config import TrainConfig
from sentrep_core.data.datasets import Examples, all_texts
from sentrep_core.families.registry import family_named
from sentrep_core.messages import msg
from sentrep_core.runs.vectors import starting_vectors

_SAMPLE = 20_000


class Preview(NamedTuple):
    balance: pd.DataFrame | None
    """Rows of each class in each split."""
    coverage: float | None
    """The share of the training text's units that the model can read, if its family can tell."""
    commonest_missing: list[str]
    warnings: list[str]


def preview_data(config: TrainConfig, examples: Examples) -> Preview:
    warnings: list[str] = []
    balance = None
    if examples.labels:
        sizes = {split: rows["label"].value_counts() for split, rows in examples.splits.items()}
        balance = pd.DataFrame(sizes).fillna(0).astype(int).rename_axis("label").reset_index()
        rare = balance.loc[balance["train"] < 5, "label"].tolist()
        if rare:
            warnings.append(
                msg(
                    "These classes have under five training rows: {rare}.", rare=", ".join(rare[:8])
                )
            )
    validation_rows = len(examples.splits["valid"])
    if validation_rows < 50:
        warnings.append(
            msg(
                "With {validation_rows} validation rows, the scores will be rough.",
                validation_rows=validation_rows,
            )
        )
    train = examples.splits["train"]
    texts = all_texts(train.sample(min(len(train), _SAMPLE), random_state=0))
    coverage = family_named(config.model).coverage(config, texts, starting_vectors)
    if coverage is None:
        return Preview(balance, None, [], warnings)
    missing = Counter({unit: coverage.counts[unit] for unit in sorted(coverage.lacking)})
    share = 1 - missing.total() / max(coverage.counts.total(), 1)
    commonest = [unit for unit, _count in missing.most_common(10)]
    return Preview(balance, share, commonest, [*warnings, *coverage.warnings])

"""Commands that put a file through a model."""

import io
import warnings
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sentrep_core import load
from sentrep_core.cli.common import (
    Device,
    File,
    ModelName,
    Out,
    emit,
    open_table,
    progress_bar,
    reads_a_table,
    refuse_overwriting,
    say,
    write_file,
)
from sentrep_core.config import Reading
from sentrep_core.errors import InputError
from sentrep_core.paths import GLYPH_MODEL, MIXED_MODEL

AsSpaced = Annotated[
    bool, typer.Option("--as-spaced", help="Take the spaces as the whole segmentation.")
]


@reads_a_table
def similarity(
    file: File,
    reading: Reading,
    model: ModelName = MIXED_MODEL,
    as_spaced: AsSpaced = False,
    out: Out = None,
    device: Device = "auto",
) -> None:
    """Score pairs of sentences (columns sentence1, sentence2)."""
    refuse_overwriting(file, out)
    table, columns = open_table(file, reading, ["sentence1", "sentence2"])

    from sentrep_core.analysis.predictions import similarities
    from sentrep_core.data.export import beside_input

    first, second = (table.frame[columns[role]].tolist() for role in ("sentence1", "sentence2"))
    with progress_bar("Scoring") as progress:
        found = similarities(load(model, device).network, first, second, as_spaced, progress)
    emit(beside_input(table.frame, found), out)


@reads_a_table
def words(
    file: File,
    reading: Reading,
    model: ModelName = MIXED_MODEL,
    out: Out = None,
    device: Device = "auto",
) -> None:
    """Measure the transparency of words (column word). Write 出租|车 to set a boundary."""
    refuse_overwriting(file, out)
    table, columns = open_table(file, reading, ["word"])

    from sentrep_core.analysis.gates import require_mixed
    from sentrep_core.analysis.words import beside_words

    encoder = require_mixed(load(model, device).network.encoder, model)
    with progress_bar("Measuring") as progress:
        found = beside_words(encoder, table.frame, columns["word"], progress)
    emit(found, out)


@reads_a_table
def classify(
    file: File,
    reading: Reading,
    model: ModelName = GLYPH_MODEL,
    out: Out = None,
    device: Device = "auto",
) -> None:
    """Predict the class of each text (column text)."""
    refuse_overwriting(file, out)
    table, columns = open_table(file, reading, ["text"])

    from sentrep_core.analysis import predictions
    from sentrep_core.data.export import beside_input

    network = load(model, device).network
    predictions.require_classifier(network, model)
    with progress_bar("Classifying") as progress:
        found = predictions.classify(network, table.frame[columns["text"]].tolist(), progress)
    emit(beside_input(table.frame, found), out)


class Ranking(StrEnum):
    count_ = "count"
    contribution = "contribution"


@reads_a_table
def ngrams(
    reading: Reading,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Texts, with or without labels.")
    ] = None,
    n: Annotated[int, typer.Option("--n", help="The length of the n-grams.")] = 2,
    top: Annotated[int, typer.Option(min=1, help="How many for each topic.")] = 5,
    by: Annotated[
        Ranking, typer.Option(help="The paper's count, or the effect on the score.")
    ] = Ranking.count_,
    model: ModelName = GLYPH_MODEL,
    out: Out = None,
    device: Device = "auto",
) -> None:
    """List each topic's top n-grams, in the model's training texts or in FILE."""
    from sentrep_core.analysis.highlights import require_glyph
    from sentrep_core.analysis.ngrams import STORED_TOP, count_ngrams, stored_ngrams, top_ngrams

    refuse_overwriting(file, out)
    loaded = load(model, device)
    require_glyph(loaded.network, model)
    if file is None:
        if top > STORED_TOP:
            raise InputError(f"A model stores its top {STORED_TOP}. Give a file of texts for more.")
        tables = stored_ngrams(loaded.run)
    else:
        table, columns = open_table(file, reading, ["text"], ["label"])
        texts = table.frame[columns["text"]].tolist()
        labels = table.frame[columns["label"]].tolist() if "label" in columns else None
        with progress_bar("Counting") as progress:
            tables = count_ngrams(loaded.network, texts, labels, progress, top)
        for note in tables.notes:
            say(note)
    emit(
        top_ngrams(tables.by_topic, n, top, "count" if by is Ranking.count_ else "contribution"),
        out,
    )


@reads_a_table
def encode(
    file: File,
    reading: Reading,
    out: Annotated[Path, typer.Option(help="The .npy file to write: float32, a row a text.")],
    model: ModelName = MIXED_MODEL,
    device: Device = "auto",
) -> None:
    """Write the vector of each text (column text)."""
    refuse_overwriting(file, out)
    table, columns = open_table(file, reading, ["text"])

    import numpy as np

    from sentrep_core.analysis.predictions import summed_notes

    loaded, texts = load(model, device), table.frame[columns["text"]].tolist()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        vectors = loaded.encode(texts)
    for message in [
        *(warning.message for warning in caught),
        *summed_notes(loaded.network.encoder, texts),
    ]:
        say(str(message))
    content = io.BytesIO()
    np.save(content, vectors)
    write_file(out, content.getvalue())


@reads_a_table
def paraphrases(
    file: File,
    reading: Reading,
    as_spaced: AsSpaced = False,
    out: Out = None,
) -> None:
    """Build training pairs from translations: a row a sentence, a Chinese column a translation."""
    refuse_overwriting(file, out)
    table, _ = open_table(file, reading, [])
    from sentrep_core.analysis.paraphrases import paraphrase_pairs
    from sentrep_core.text.script import has_han

    chinese = [column for column in table.frame if table.frame[column].map(has_han).any()]
    if len(chinese) < 2:
        raise InputError(f"{file.name} needs two or more Chinese columns. It has {len(chinese)}.")
    say(f"Translations: {', '.join(map(str, chinese))}")
    emit(paraphrase_pairs(table.frame[chinese], as_spaced), out)

"""How fast the shipped models answer."""

from collections.abc import Iterator

import sentrep_core
from benchmarks.timing import seconds
from sentrep_core.analysis.gates import require_mixed
from sentrep_core.analysis.words import measure_words


def words(device: str) -> Iterator[str]:
    encoder = require_mixed(sentrep_core.load("mixed-zh", device).network.encoder)
    longer = [word for word in encoder.vocabulary.words if len(word) > 1]
    cold, warm = (
        seconds(lambda at=at: measure_words(encoder, longer[at::7][:10_000])) for at in (0, 1)
    )  # type: ignore[misc]
    yield (
        f"10,000 words, with loading the dictionary and fitting CAOSS: {cold:.1f} s; 10,000 "
        f"others after that: {warm:.1f} s"
    )

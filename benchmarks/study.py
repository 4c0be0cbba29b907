"""How long a design takes to draw, or to be found impossible."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import sentrep_core
from benchmarks.timing import seconds

DESIGNS = {
    "100 sets": ({"sets": 100}, "--sets 100"),
    "too few opaque words": ({"sets": 500}, "--sets 500"),
    "tolerances that nothing meets": (
        {"factor": ["strokes", "log_frequency"], "match": {"cosine": 0, "caoss": 0}},
        "--factor strokes --factor log_frequency --match cosine=0 --match caoss=0",
    ),
}


def stimuli(device: str) -> Iterator[str]:
    for name, (asked, flags) in DESIGNS.items():
        draw = partial(sentrep_core.stimuli, **asked, report=lambda note: None)  # type: ignore[arg-type]
        command = [sys.executable, "-m", "sentrep_core", "stimuli", *flags.split()]
        whole = seconds(partial(subprocess.run, command, capture_output=True, check=True), 3)
        yield f"{name}: {seconds(draw, 3):.2f} s once warm; the whole command {whole:.1f} s"

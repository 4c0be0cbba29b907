"""The resume state. Each goes to a new folder, and one rename then points to it."""

import shutil
from dataclasses import dataclass

import safetensors.torch
from pydantic import BaseModel
from torch import Tensor

from sentrep_core.files import write_whole
from sentrep_core.runs.folder import Run

_POINTER = "state/current"


class Progress(BaseModel):
    step: int = 0
    seconds: float = 0
    best_epoch: int = 0
    best_score: float | None = None
    history: list[dict[str, float | None]] = []


@dataclass
class State:
    progress: Progress
    tensors: dict[str, dict[str, Tensor]]
    """By group: weights, best, optimiser, random."""


def _current(run: Run) -> str:
    return run.read(_POINTER).decode("utf-8", "replace") if run.path(_POINTER).exists() else ""


def drop_unused_states(run: Run) -> None:
    kept = ("current", _current(run))
    for path in run.path("state").glob("*"):
        if path.name not in kept and path.is_dir():
            shutil.rmtree(path, ignore_errors=True)


def save_state(run: Run, state: State) -> None:
    drop_unused_states(run)
    name = "b" if _current(run) == "a" else "a"
    folder = run.path(f"state/{name}")
    try:
        folder.mkdir(parents=True)
        for group, tensors in state.tensors.items():
            on_host = {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}
            write_whole(folder / f"{group}.safetensors", safetensors.torch.save(on_host))
        write_whole(folder / "progress.json", state.progress.model_dump_json())
        write_whole(run.path(_POINTER), name)
    finally:
        drop_unused_states(run)


def load_state(run: Run) -> State | None:
    if not (name := _current(run)):
        return None
    with run.parsing("its resume state"):
        progress = Progress.model_validate_json(run.read(f"state/{name}/progress.json"))
        tensors = {
            group: safetensors.torch.load(run.read(f"state/{name}/{group}.safetensors"))
            for group in ("weights", "best", "optimiser", "random")
        }
    return State(progress, tensors)

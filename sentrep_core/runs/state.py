"""The resume state. Each goes to a new folder, and one rename then points to it."""

import json
import shutil

import safetensors.torch
import torch

from sentrep_core.files import write_json, write_whole
from sentrep_core.messages import msg
from sentrep_core.models.network import Network
from sentrep_core.runs.folder import Run
from sentrep_core.training.fit import TrainingState

_POINTER = "state/current"
_PROGRESS = ("step", "best_epoch", "best_score", "history")


def saved_state(run: Run) -> str:
    return run.read(_POINTER).decode("utf-8", "replace") if run.path(_POINTER).exists() else ""


def _drop_unused_states(run: Run) -> None:
    for path in run.path("state").glob("*/"):
        if path.name != saved_state(run):
            shutil.rmtree(path, ignore_errors=True)


def _generators(device: torch.device) -> dict[str, torch.Tensor]:
    """Dropout on an accelerator draws from that device's own generator."""
    states = {"generator": torch.get_rng_state()}
    if device.type != "cpu":
        states[device.type] = torch.get_device_module(device).get_rng_state(device)
    return states


def _restore_generators(states: dict[str, torch.Tensor], device: torch.device) -> None:
    torch.set_rng_state(states["generator"])
    if device.type in states:  # A run may go on elsewhere than it began.
        torch.get_device_module(device).set_rng_state(states[device.type], device)


def save_state(run: Run, network: Network, state: TrainingState, seconds: float) -> None:
    state.check_finite()
    groups = {
        "weights": network.state_dict(),
        "best": state.best_weights,
        "optimiser": state.optimiser.tensors(),
        "random": _generators(network.encoder.device) | {"losses": state.recent_loss},
    }
    _drop_unused_states(run)
    folder = run.path("state/b" if saved_state(run) == "a" else "state/a")
    try:
        folder.mkdir(parents=True)
        for group, tensors in groups.items():
            on_host = {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}
            write_whole(folder / f"{group}.safetensors", safetensors.torch.save(on_host))
        progress = {key: getattr(state, key) for key in _PROGRESS}
        write_json(folder / "progress.json", progress | {"seconds": seconds})
        write_whole(run.path(_POINTER), folder.name)
    finally:
        _drop_unused_states(run)


def restore_state(run: Run, network: Network, state: TrainingState) -> None:
    folder = f"state/{saved_state(run)}"

    def load(group: str) -> dict[str, torch.Tensor]:
        return safetensors.torch.load(run.read(f"{folder}/{group}.safetensors"))

    with run.parsing(msg("its resume state")):
        network.load_state_dict(load("weights"))
        state.best_weights = load("best")
        moments = load("optimiser")
        for key, tensor in state.optimiser.tensors().items():
            tensor.copy_(moments[key])
        random = load("random")
        state.recent_loss.copy_(random["losses"])
        _restore_generators(random, network.encoder.device)
        progress = json.loads(run.read(f"{folder}/progress.json"))
        for key in _PROGRESS:
            setattr(state, key, progress[key])

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.overrides import TorchFunctionMode
from torch.torch_version import TorchVersion

from sentrep_core import InputError
from sentrep_core.families.presets import preset_config
from sentrep_core.models.composition import Padded, Recurrent
from sentrep_core.models.encoder import pick_device
from sentrep_core.runs.model import Model
from sentrep_core.runs.state import restore_state, save_state
from sentrep_core.runs.training import stored_splits
from sentrep_core.runs.weights import build_network
from sentrep_core.runs.work import train_run
from sentrep_core.training.fit import TrainingState
from sentrep_core.training.objectives import max_margin, ranking, tokenize
from tests.conftest import sentrep

MODELS = [
    ("mixed", {}),
    ("mixed", {"word_layer": "averaged", "composition": "matrix"}),
    ("mixed", {"composition": "rnn"}),
    ("mixed", {"composition": "lstm"}),
    ("glyph", {}),
    ("glyph-published", {}),
    ("glyph-published-two-layer", {}),
]


class WithoutDeviceGuard(TorchFunctionMode):
    """A CPU build cannot index even a fake CUDA tensor, so this spells the index out."""

    def __torch_function__(self, function, types, arguments=(), keywords=None):
        if function is torch.conv1d:  # Its fake makes a copy, which needs the same guard.
            maps, weight, *rest = arguments
            return torch.conv2d(maps.unsqueeze(2), weight.unsqueeze(2), groups=rest[-1]).squeeze(2)
        if function is not torch.Tensor.__getitem__:
            return function(*arguments, **keywords or {})
        tensor, index = arguments
        for at, part in enumerate(index if isinstance(index, tuple) else [index]):
            if part is None:
                tensor = tensor.unsqueeze(at)
            else:
                tensor = torch.ops.aten.slice(tensor, at, part.start, part.stop, part.step or 1)
        return tensor


@pytest.mark.parametrize(("preset", "settings"), MODELS)
def test_forward_has_no_stray_host_tensor_and_never_reads_a_value(new_run, preset, settings):
    """Fake tensors have a device but no data, so either fault raises."""
    run = new_run(preset, **settings)
    network = build_network(run).requires_grad_(False)
    batch = network.encoder.batch(tokenize(network, stored_splits(run)["train"])[0][:6])
    with FakeTensorMode(allow_non_fake_inputs=True), WithoutDeviceGuard():

        def on_gpu(value):
            if isinstance(value, tuple):
                return type(value)(*map(on_gpu, value))
            if isinstance(value, list):
                return value
            return torch.empty(value.shape, dtype=value.dtype, device="cuda")

        tensors = {
            name: on_gpu(t)
            for name, t in [*network.encoder.named_parameters(), *network.encoder.named_buffers()]
        }
        vectors = torch.func.functional_call(network.encoder, tensors, (on_gpu(batch),))
        first, second = vectors.chunk(2)
        loss = max_margin(first, second, 1.0) + ranking(first, second, on_gpu(torch.zeros(3)))
    assert (loss.device.type, vectors.shape) == ("cuda", (6, network.encoder.width))


@pytest.mark.parametrize(("preset", "settings"), MODELS)
def test_mixed_precision_gives_nearly_the_same_vectors(new_run, preset, settings):
    """With the CPU's autocast, since the GPU's is the same but for which operations it halves."""
    run = new_run(preset, **settings)
    network = build_network(run).eval()
    sentences = tokenize(network, stored_splits(run)["train"])[0][:6]
    with torch.autocast("cpu", torch.bfloat16):
        halved = network.encoder.vectors(sentences).float()
    halved.sum().backward()
    assert torch.cosine_similarity(halved, network.encoder.vectors(sentences)).min() > 0.99


def test_half_precision_is_used_only_on_request_and_the_device_is_recorded(new_run):
    runs = [new_run(half_precision=half) for half in (False, True)]
    full, half = (train_run(run).scores["valid"]["reciprocal_rank"] for run in runs)
    assert half == pytest.approx(full, abs=0.15)
    assert len({run.read("weights.safetensors") for run in runs}) == 2
    assert set(sentrep("runs").table["device"]) == {"cpu"}


@pytest.mark.parametrize(("has_cuda", "expected"), [(True, "cuda"), (False, "cpu")])
def test_auto_is_cuda_or_else_the_cpu_even_on_a_mac(has_cuda, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert pick_device("auto").type == expected


def test_a_device_that_cannot_run_the_models_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with pytest.raises(InputError, match="no device called cuda"):
        pick_device("cuda")
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.9.1"))
    with pytest.raises(InputError, match="needs PyTorch 2.10"):
        pick_device("mps")


def test_a_recurrent_cell_is_outside_cudas_autocast(monkeypatch):
    composition = Recurrent(4, preset_config("mixed", {"composition": "lstm"}))
    seen = []

    def cell(inputs):
        seen.append(torch.is_autocast_enabled("cuda"))
        return (inputs,)

    monkeypatch.setattr(composition.cell, "forward", cell)
    torch.set_autocast_enabled("cuda", True)
    try:
        with FakeTensorMode(allow_non_fake_inputs=True):
            tokens = torch.empty(1, 2, dtype=torch.long, device="cuda")
            last = torch.empty(1, dtype=torch.long, device="cuda")
            composition(torch.empty(3, 4, device="cuda"), Padded(tokens, last))
    finally:
        torch.set_autocast_enabled("cuda", False)
    assert seen == [False]


def test_resuming_restores_cudas_generator(new_run, monkeypatch):
    run = new_run()
    network = build_network(run)
    state = TrainingState.initial(network)
    restored = []
    monkeypatch.setattr(type(network.encoder), "device", torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: torch.arange(16).byte())
    monkeypatch.setattr(torch.cuda, "set_rng_state", lambda saved, device: restored.append(saved))
    save_state(run, network, state, 0)
    restore_state(run, network, state)
    assert restored[0].tolist() == list(range(16))


@pytest.mark.skipif(pick_device("auto").type == "cpu", reason="needs a GPU")
@pytest.mark.parametrize(("preset", "settings"), MODELS)
def test_a_model_trained_on_a_gpu_gives_the_same_vectors_on_the_cpu(new_run, preset, settings):
    run = new_run(preset, device="auto", **settings)
    assert train_run(run).device != "cpu"
    on_gpu, on_cpu = (
        Model(run, device).encode(["孩子们在公园里玩耍"]) for device in ("auto", "cpu")
    )
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-2, rtol=1e-2)

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from sentrep_core import InputError
from sentrep_core.models.encoder import pick_device
from sentrep_core.runs.model import build_network, open_model
from sentrep_core.training.finish import stored_splits
from sentrep_core.training.loop import train
from sentrep_core.training.objectives import max_margin, ranking, read_examples

MODELS = [
    ("mixed", {}), ("mixed", {"word_layer": "averaged", "composition": "matrix"}),
    ("mixed", {"composition": "rnn"}), ("mixed", {"composition": "lstm"}),
    ("glyph", {}), ("glyph-published", {}), ("glyph-published-two-layer", {}),
]  # fmt: skip


@pytest.mark.parametrize(("preset", "settings"), MODELS)
def test_forward_has_no_stray_host_tensor_and_never_reads_a_value(new_run, preset, settings):
    """Fake tensors have a device but no data, so either fault raises."""
    run = new_run(preset, **settings)
    network = build_network(run).requires_grad_(False)
    batch = network.encoder.batch(read_examples(network, stored_splits(run)["train"]).sides[0][:6])
    with FakeTensorMode(allow_non_fake_inputs=True):

        def on_gpu(value):
            if isinstance(value, tuple):
                return type(value)(*map(on_gpu, value))
            return torch.empty(value.shape, dtype=value.dtype, device="cuda")

        tensors = {
            name: on_gpu(t)
            for name, t in [*network.encoder.named_parameters(), *network.encoder.named_buffers()]
        }
        vectors = torch.func.functional_call(network.encoder, tensors, (on_gpu(batch),))
        first, second = vectors.chunk(2)
        loss = max_margin(first, second, 1.0) + ranking(first, second, on_gpu(torch.zeros(3)))
    assert (loss.device.type, vectors.shape) == ("cuda", (6, network.encoder.width))


def test_auto_prefers_cuda_then_mps(monkeypatch):
    for cuda, mps, expected in ((True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")):
        monkeypatch.setattr(torch.cuda, "is_available", lambda cuda=cuda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda mps=mps: mps)
        assert pick_device("auto").type == expected
    with pytest.raises(InputError, match="no device called cuda"):
        pick_device("cuda")


@pytest.mark.skipif(pick_device("auto").type == "cpu", reason="needs a GPU")
@pytest.mark.parametrize(("preset", "settings"), MODELS)
def test_a_model_trained_on_a_gpu_gives_the_same_vectors_on_the_cpu(new_run, preset, settings):
    run = new_run(preset, device="auto", **settings)
    assert train(run).device != "cpu"
    on_gpu, on_cpu = (
        open_model(run, device).encode(["孩子们在公园里玩耍"]) for device in ("auto", "cpu")
    )
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-2, rtol=1e-2)

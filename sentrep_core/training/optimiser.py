"""Adam over a network whose tables have sparse gradients on the CPU."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from sentrep_core.config import TrainConfig
from sentrep_core.models.network import Network


class Optimiser:
    def __init__(self, network: Network, config: TrainConfig) -> None:
        self.config, encoder = config, network.encoder
        rates = encoder.rates()
        rates |= dict.fromkeys(network.head_parameters(), config.learning_rate * encoder.head_rate)
        for parameter, rate in rates.items():
            parameter.requires_grad_(rate > 0)
        # The gradients of l2 / 2 · ‖w‖², and of Eq. 4's pull · ‖change‖².
        self.decays = dict.fromkeys(network.layer_parameters(), config.l2)
        self.decays |= {t: 2 * encoder.pull for t in encoder.tables() if t.requires_grad}
        self.rates = {p: rates.get(p, config.learning_rate) for p in self.decays}
        self.states = {
            p: {"mean": torch.zeros_like(p), "square": torch.zeros_like(p), "step": p.new_zeros(())}
            for p in self.decays
        }

    def step(self, loss: Tensor, share_done: float) -> None:
        loss.backward()
        with torch.no_grad():
            found = {p: p.grad for p in self.states if p.grad is not None}
            values = [grad._values() if grad.is_sparse else grad for grad in found.values()]
            # clip_grad_norm_ fails on sparse gradients.
            norm = torch.stack([gradient.norm() for gradient in values]).norm()
            shrink = (norm / self.config.clip).clamp(min=1)
            for (parameter, gradient), value in zip(found.items(), values, strict=True):
                rows = gradient._indices()[0] if gradient.is_sparse else None
                self._update(
                    parameter, value.div_(shrink), rows, 1 - share_done * self.config.decay
                )
                parameter.grad = None

    def _update(
        self, parameter: nn.Parameter, gradient: Tensor, rows: Tensor | None, pace: float
    ) -> None:
        """A batch names each row once, so Adam can run on a copy of just those rows."""
        state = self.states[parameter]
        whole = [parameter, state["mean"], state["square"]]
        used = whole if rows is None else [tensor.index_select(0, rows) for tensor in whole]
        adam(
            [used[0]], [gradient.contiguous()], [used[1]], [used[2]], [], [state["step"]],
            fused=True, amsgrad=False, beta1=0.9, beta2=0.999, eps=1e-8,
            lr=self.rates[parameter] * pace, weight_decay=self.decays[parameter], maximize=False,
        )  # fmt: skip
        if rows is not None:
            for tensor, part in zip(whole, used, strict=True):
                tensor.index_copy_(0, rows, part)

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{index}.{key}": tensor
            for index, state in enumerate(self.states.values())
            for key, tensor in state.items()
        }

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        for key, tensor in self.tensors().items():
            tensor.copy_(tensors[key])

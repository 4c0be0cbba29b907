"""Adam, lazy for the tables: on every device, a step moves only the rows that its batch used."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from sentrep_core.models.network import Network


class Optimiser:
    def __init__(self, network: Network) -> None:
        encoder = network.encoder
        self.config = config = encoder.config
        self.tables = encoder.tables()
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

    @torch.no_grad()
    def step(self, table_rows: Sequence[Tensor], share_done: float) -> None:
        rows = dict(zip(self.tables, table_rows, strict=True))
        gradients = {}
        for parameter in self.states:
            if (gradient := parameter.grad) is not None:
                if parameter in rows:
                    gradient = (
                        gradient._values() if gradient.is_sparse else gradient[rows[parameter]]
                    )
                gradients[parameter], parameter.grad = gradient, None
        norm = torch.stack([gradient.norm() for gradient in gradients.values()]).norm()
        shrink, pace = (norm / self.config.clip).clamp(min=1), 1 - share_done * self.config.decay
        for parameter, gradient in gradients.items():
            self._update(parameter, gradient.div_(shrink), rows.get(parameter), pace)

    def _update(
        self, parameter: nn.Parameter, gradient: Tensor, rows: Tensor | None, pace: float
    ) -> None:
        """A batch names each row once, so Adam can run on a copy of just those rows."""
        state = self.states[parameter]
        whole = [parameter, state["mean"], state["square"]]
        used = whole if rows is None else [tensor.index_select(0, rows) for tensor in whole]
        adam(
            [used[0]],
            [gradient.contiguous()],
            [used[1]],
            [used[2]],
            [],
            [state["step"]],
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            lr=self.rates[parameter] * pace,
            weight_decay=self.decays[parameter],
            maximize=False,
        )
        if rows is not None:
            for tensor, part in zip(whole, used, strict=True):
                tensor.index_copy_(0, rows, part)

    def tensors(self) -> dict[str, Tensor]:
        return {
            f"{index}.{key}": tensor
            for index, state in enumerate(self.states.values())
            for key, tensor in state.items()
        }

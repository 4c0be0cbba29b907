"""Adam, lazy for the tables: on every device, a step moves only the rows that its batch used."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from sentrep_core.models.network import Network


class Optimiser:
    def __init__(self, network: Network) -> None:
        encoder = network.encoder
        config = encoder.config
        self.config = config
        self.tables = encoder.tables()
        rates = encoder.rates()
        rates |= dict.fromkeys(network.head_parameters(), config.learning_rate * encoder.head_rate)
        for parameter, rate in rates.items():
            parameter.requires_grad_(rate > 0)
        # The gradients of l2 / 2 · ‖w‖², and of Eq. 4's pull · ‖change‖².
        self.decays = dict.fromkeys(network.layer_parameters(), config.l2)
        self.decays |= {table: 2 * encoder.pull for table in self.tables if table.requires_grad}
        self.rates: dict[nn.Parameter, float] = {}
        self.states: dict[nn.Parameter, dict[str, Tensor]] = {}
        for parameter in self.decays:
            self.rates[parameter] = rates.get(parameter, config.learning_rate)
            self.states[parameter] = {
                "mean": torch.zeros_like(parameter),
                "square": torch.zeros_like(parameter),
                "step": parameter.new_zeros(()),
            }

    @torch.no_grad()
    def step(self, table_rows: Sequence[Tensor], share_done: float) -> None:
        rows = dict(zip(self.tables, table_rows, strict=True))
        gradients = self._take_gradients(rows)
        norm = torch.stack([gradient.norm() for gradient in gradients.values()]).norm()
        shrink = (norm / self.config.clip).clamp(min=1)
        pace = 1 - share_done * self.config.decay
        for parameter, gradient in gradients.items():
            self._update(parameter, gradient.div_(shrink), rows.get(parameter), pace)

    def _take_gradients(self, rows: dict[nn.Parameter, Tensor]) -> dict[nn.Parameter, Tensor]:
        """Clears them too. Of a table's gradient, only the rows that were used are taken."""
        gradients = {}
        for parameter in self.states:
            gradient = parameter.grad
            if gradient is None:
                continue
            if parameter in rows:
                gradient = gradient._values() if gradient.is_sparse else gradient[rows[parameter]]
            gradients[parameter] = gradient
            parameter.grad = None
        return gradients

    def _update(
        self, parameter: nn.Parameter, gradient: Tensor, rows: Tensor | None, pace: float
    ) -> None:
        """A batch names each row once, so Adam can run on a copy of just those rows."""
        state = self.states[parameter]
        whole = [parameter, state["mean"], state["square"]]
        used = whole if rows is None else [tensor.index_select(0, rows) for tensor in whole]
        weights, mean, square = used
        adam(
            params=[weights],
            grads=[gradient.contiguous()],
            exp_avgs=[mean],
            exp_avg_sqs=[square],
            max_exp_avg_sqs=[],
            state_steps=[state["step"]],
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

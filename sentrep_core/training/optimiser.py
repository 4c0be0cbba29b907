"""Adam over a network whose tables have sparse gradients on the CPU."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sentrep_core.config import TrainConfig
from sentrep_core.models.network import Network


class Optimiser:
    def __init__(self, network: Network, config: TrainConfig) -> None:
        self.config = config
        rates = network.encoder.rates()
        rates |= dict.fromkeys(
            network.head_parameters(), config.learning_rate * network.encoder.head_rate
        )
        for parameter, rate in rates.items():
            parameter.requires_grad_(rate > 0)
        self.layers = network.layer_parameters()
        tables = [table for table in network.encoder.tables() if table.requires_grad]
        self.parameters = self.layers + tables

        def groups(parameters: list[nn.Parameter]) -> list[dict[str, object]]:
            return [
                {"params": [p], "lr": (rate := rates.get(p, config.learning_rate)), "full_lr": rate}
                for p in parameters
            ]

        sparse = tables if network.encoder.device.type == "cpu" else []
        dense = self.layers if sparse else self.parameters
        self.parts: list[torch.optim.Optimizer] = []
        if dense:
            self.parts.append(torch.optim.Adam(groups(dense), fused=True))
        if sparse:
            self.parts.append(torch.optim.SparseAdam(groups(sparse)))

    def step(self, loss: Tensor, share_done: float) -> None:
        if self.config.l2:
            loss = loss + self.config.l2 / 2 * sum(p.square().sum() for p in self.layers)
        loss.backward()
        self._clip()
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = group["full_lr"] * (1 - share_done * self.config.decay)
            part.step()
            part.zero_grad()

    def _clip(self) -> None:
        """clip_grad_norm_ fails on sparse gradients."""
        gradients = []
        for parameter in self.parameters:
            if parameter.grad is not None and parameter.grad.is_sparse:
                parameter.grad = parameter.grad.coalesce()
                gradients.append(parameter.grad.values())
            elif parameter.grad is not None:
                gradients.append(parameter.grad)
        norm = torch.stack([gradient.norm() for gradient in gradients]).norm()
        scale = (self.config.clip / (norm + 1e-6)).clamp(max=1)
        for gradient in gradients:
            gradient.mul_(scale)

    def tensors(self) -> dict[str, Tensor]:
        """Keyed by parameter, so that a run begun on one device resumes on another."""
        states = {p: state for part in self.parts for p, state in part.state.items()}
        return {
            f"{index}.{key}": torch.as_tensor(value)
            for index, parameter in enumerate(self.parameters)
            for key, value in states.get(parameter, {}).items()
        }

    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        for key, value in tensors.items():
            index, name = key.split(".")
            parameter = self.parameters[int(index)]
            part = next(
                part for part in self.parts
                if any(group["params"][0] is parameter for group in part.param_groups)
            )  # fmt: skip
            is_counter = name == "step" and isinstance(part, torch.optim.SparseAdam)
            part.state[parameter][name] = (
                int(value) if is_counter else value.float().to(parameter.device)
            )

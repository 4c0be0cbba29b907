"""The training loop, for any model: `models/mixed.py`, `models/glyph.py` or another Encoder."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from sentrep_core.errors import InputError
from sentrep_core.messages import msg
from sentrep_core.models.network import Network
from sentrep_core.models.scoring import predict, score_answers
from sentrep_core.training.objectives import Loss, backward
from sentrep_core.training.optimiser import Optimiser

_POINTS_AN_EPOCH = 10


@dataclass(frozen=True)
class TrainingData:
    rows: int
    """How many there are to train on. The losses know them by number."""
    validation: Mapping[str, pd.DataFrame]

    def steps_an_epoch(self, batch_size: int) -> int:
        """Small data gets smaller batches, but in-batch negatives need two pairs a batch."""
        return min(max(round(self.rows / batch_size), min(self.rows // 8, 16), 1), self.rows // 2)


@dataclass
class TrainingState:
    """With the weights and torch's generator, all that a stopped run needs to go on."""

    optimiser: Optimiser
    recent_loss: Tensor
    """Its sum and its number of steps, since the last point of the history."""
    step: int = 0
    history: list[dict[str, float | None]] = field(default_factory=list)
    best_epoch: int = 0
    best_score: float | None = None
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    @classmethod
    def initial(cls, network: Network) -> "TrainingState":
        return cls(Optimiser(network), torch.zeros(2, device=network.encoder.device))

    def check_finite(self, *more: Tensor) -> None:
        if not all(tensor.isfinite().all() for tensor in (self.recent_loss, *more)):
            raise InputError(
                msg(
                    "The loss turned NaN or infinite by step {step}. Lower the learning rate "
                    "(learning_rate is {learning_rate:g}) and start a new run.",
                    step=self.step,
                    learning_rate=self.optimiser.config.learning_rate,
                )
            )


def fit(
    network: Network,
    data: TrainingData,
    losses: Sequence[Loss],
    on_step: Callable[[TrainingState], None] = lambda state: None,
    state: TrainingState | None = None,
) -> TrainingState:
    """Train until the last epoch ends. `on_step` may raise to stop, and `state` then resumes."""
    config, state = network.encoder.config, state or TrainingState.initial(network)
    steps = data.steps_an_epoch(config.batch_size)
    for epoch in range(state.step // steps, config.epochs):
        # Seeded by the epoch and the step, so that a resumed run draws what this one would have.
        order = np.random.default_rng([config.seed, epoch]).permutation(data.rows)
        network.train()
        for rows in np.array_split(order, steps)[state.step % steps :]:
            rng = np.random.default_rng([config.seed, state.step, 1])
            loss, table_rows = backward(network, [draw(rows.tolist(), rng) for draw in losses])
            state.optimiser.step(table_rows, state.step / (steps * config.epochs))
            state.recent_loss += torch.stack([loss, torch.ones_like(loss)])
            state.step += 1
            if state.step % steps % math.ceil(steps / _POINTS_AN_EPOCH) == 0:
                state.check_finite()
                mean = round(float(state.recent_loss[0] / state.recent_loss[1]), 5)
                point = {"step": state.step, "epoch": round(state.step / steps, 4), "loss": mean}
                state.history.append(dict(point))
                state.recent_loss.zero_()
            if state.step % steps == 0:
                validate(network, data, state, epoch + 1)
            on_step(state)
    return state


def validate(network: Network, data: TrainingData, state: TrainingState, epoch: int) -> None:
    """Keep the best epoch's weights. With two validation sets, their main scores' mean decides."""
    state.check_finite(*network.parameters())
    network.eval()
    point, main = state.history[-1], []
    for split, rows in data.validation.items():
        named = score_answers(predict(network, rows))
        point |= {f"{split}_{k}": None if math.isnan(v) else round(v, 5) for k, v in named.items()}
        main.append(next(iter(named.values())))
    point["valid"] = score = None if np.isnan(main).any() else round(float(np.mean(main)), 5)
    if state.best_score is None or (score is not None and score >= state.best_score):
        state.best_score, state.best_epoch = score, epoch
        state.best_weights = {k: v.detach().cpu().clone() for k, v in network.state_dict().items()}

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
from sentrep_core.models.scoring import main_score, predict, score_answers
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
        fewest = max(min(self.rows // 8, 16), 1)
        most = self.rows // 2
        return min(max(round(self.rows / batch_size), fewest), most)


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

    def record_loss(self, steps_an_epoch: int) -> None:
        """Add a point to the history: the mean loss since the last one."""
        self.check_finite()
        total, steps = self.recent_loss
        self.history.append(
            {
                "step": self.step,
                "epoch": round(self.step / steps_an_epoch, 4),
                "loss": round(float(total / steps), 5),
            }
        )
        self.recent_loss.zero_()


def fit(
    network: Network,
    data: TrainingData,
    losses: Sequence[Loss],
    on_step: Callable[[TrainingState], None] = lambda state: None,
    state: TrainingState | None = None,
) -> TrainingState:
    """Train until the last epoch ends. `on_step` may raise to stop, and `state` then resumes."""
    config = network.encoder.config
    state = state or TrainingState.initial(network)
    steps = data.steps_an_epoch(config.batch_size)
    steps_a_point = math.ceil(steps / _POINTS_AN_EPOCH)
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
            step_in_epoch = state.step % steps
            if step_in_epoch % steps_a_point == 0:
                state.record_loss(steps)
            if step_in_epoch == 0:
                validate(network, data, state, epoch + 1)
            on_step(state)
    return state


def validate(network: Network, data: TrainingData, state: TrainingState, epoch: int) -> None:
    """Keep the best epoch's weights. With two validation sets, their main scores' mean decides."""
    state.check_finite(*network.parameters())
    network.eval()
    point = state.history[-1]
    main_scores = []
    for split, rows in data.validation.items():
        scores = score_answers(predict(network, rows))
        for name, value in scores.items():
            point[f"{split}_{name}"] = _recorded(value)
        main_scores.append(scores[main_score(rows)])
    score = _recorded(float(np.mean(main_scores)))
    point["valid"] = score
    if state.best_score is None or (score is not None and score >= state.best_score):
        state.best_score = score
        state.best_epoch = epoch
        state.best_weights = {
            name: tensor.detach().cpu().clone() for name, tensor in network.state_dict().items()
        }


def _recorded(score: float) -> float | None:
    """The history is stored as JSON, which has no NaN."""
    return None if math.isnan(score) else round(score, 5)

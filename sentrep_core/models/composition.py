"""The five ways to make a sentence from its words (Wang et al., section 3.2)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sentrep_core.config import MixedConfig

_ACTIVATIONS = {"linear": nn.Identity, "tanh": nn.Tanh, "relu": nn.ReLU}


class Bags(NamedTuple):
    tokens: Tensor  # [T] rows of the word table, sentence after sentence
    starts: Tensor  # [B]


class Padded(NamedTuple):
    tokens: Tensor  # [B, L]
    last: Tensor  # [B] each sentence's last word, as a place in the flattened tokens


def _feed_forward(width: int, config: MixedConfig, bias: bool) -> nn.Sequential:
    layers = nn.Sequential()
    for _ in range(config.layers):
        linear = nn.Linear(width, width, bias=bias)
        # From the identity, training starts at the plain average and does not have to find it.
        nn.init.eye_(linear.weight)
        if bias:
            nn.init.zeros_(linear.bias)
        layers.extend([linear, _ACTIVATIONS[config.activation]()])
    return layers


class Pooled(nn.Module):
    """Average; Matrix, which transforms each word first; DAN, which transforms the mean."""

    def __init__(self, width: int, config: MixedConfig) -> None:
        super().__init__()
        self.is_linear = config.activation == "linear"
        self.before: nn.Module = nn.Identity()
        self.after: nn.Module = nn.Identity()
        if config.composition == "matrix":
            self.before = _feed_forward(width, config, bias=False)
        elif config.composition == "dan":
            self.after = _feed_forward(width, config, bias=True)

    def fold(self, words: Tensor) -> Tensor:
        """All that can be done to each word ahead of the mean. `finish` does the rest."""
        folded: Tensor = self.before(words)
        if self.is_linear:
            folded = self.after(folded)
        return folded

    def finish(self, means: Tensor) -> Tensor:
        finished: Tensor = means if self.is_linear else self.after(means)
        return finished

    def index(self, tokens: Tensor, lengths: Tensor) -> Bags:
        return Bags(tokens, lengths.cumsum(0) - lengths)

    def forward(self, words: Tensor, sentences: Bags) -> Tensor:
        mean = F.embedding_bag(sentences.tokens, self.before(words), sentences.starts)  # [B, D]
        composed: Tensor = self.after(mean)
        return composed


class Recurrent(nn.Module):
    """RNN or LSTM. The sentence is the hidden state at its last word."""

    def __init__(self, width: int, config: MixedConfig) -> None:
        super().__init__()
        self.cell: nn.RNNBase
        with torch.no_grad():
            # Both start as a running sum of the words, for the same reason as the identity above.
            if config.composition == "rnn":
                self.cell = nn.RNN(width, width, batch_first=True)
                for weight in self.cell.parameters():
                    weight.zero_()
                self.cell.get_parameter("weight_ih_l0").add_(0.1 * torch.eye(width))
                self.cell.get_parameter("weight_hh_l0").add_(torch.eye(width))
            else:
                self.cell = nn.LSTM(width, width, batch_first=True)
                for weight in self.cell.parameters():
                    weight.mul_(0.1)
                self.cell.get_parameter("weight_ih_l0")[2 * width : 3 * width] += torch.eye(width)
                self.cell.get_parameter("bias_ih_l0")[:width] = -1  # input gate
                self.cell.get_parameter("bias_ih_l0")[width : 2 * width] = 4  # forget gate

    def index(self, tokens: Tensor, lengths: Tensor) -> Padded:
        padded = pad_sequence(list(tokens.split(lengths.tolist())), batch_first=True)
        return Padded(padded, torch.arange(len(padded)) * padded.shape[1] + lengths - 1)

    def forward(self, words: Tensor, sentences: Padded) -> Tensor:
        inputs = F.embedding(sentences.tokens, words).to(next(self.cell.parameters()).dtype)
        # Always in float32. A CPU with only AVX2 has no LSTM in bfloat16, and CUDA's autocast
        # turns cuDNN's cells to float16, whose gradients underflow without loss scaling.
        with torch.autocast(inputs.device.type, enabled=False):
            states: Tensor = self.cell(inputs)[0]  # [B, L, D]
        return states.flatten(0, 1).index_select(0, sentences.last)


def build_composition(width: int, config: MixedConfig) -> Pooled | Recurrent:
    if config.composition in ("rnn", "lstm"):
        return Recurrent(width, config)
    return Pooled(width, config)

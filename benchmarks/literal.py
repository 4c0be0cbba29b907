"""Paper A's mixed DAN as its equations read: every character of every token, padded."""

import pandas as pd
import torch
from torch import Tensor, nn

from benchmarks.timing import seconds
from sentrep_core.text.segment import cut
from sentrep_core.training.objectives import max_margin

STEPS = 8


class Literal(nn.Module):
    def __init__(self, words: int, characters: int, width: int = 300) -> None:
        super().__init__()
        self.words, self.characters = nn.Embedding(words, width), nn.Embedding(characters, width)
        self.gate, self.dan = nn.Linear(2 * width, width), nn.Linear(width, width)

    def forward(self, words: Tensor, characters: Tensor) -> Tensor:
        atomic, spelled = self.words(words), self.characters(characters)  # [B, L, D], [B, L, C, D]
        both = torch.cat([atomic[:, :, None].expand_as(spelled), spelled], dim=3)
        gated = (1 + torch.tanh(self.gate(both))) * spelled * (characters > 0)[..., None]
        is_real = (words > 0)[..., None]
        final = torch.maximum(atomic, gated.sum(dim=2)) * is_real
        sentences: Tensor = self.dan(final.sum(dim=1) / is_real.sum(dim=1))
        return sentences


def seconds_a_step(pairs: pd.DataFrame, size: int, device: str) -> float:
    """Its batches are built beforehand, and its tables hold only the training vocabulary."""
    sides = [[cut(text) for text in pairs[side]] for side in ("sentence1", "sentence2")]
    words = {w: at for at, w in enumerate({w for side in sides for s in side for w in s}, 1)}
    characters = {c: at for at, c in enumerate(set("".join(words)), 1)}
    batches = []
    for start in range(0, STEPS * size, size):
        sentences = [s for side in sides for s in side[start : start + size]]
        longest = max(len(word) for sentence in sentences for word in sentence)
        rows = torch.zeros(len(sentences), max(map(len, sentences)), 1 + longest, dtype=torch.long)
        for at, sentence in enumerate(sentences):
            for place, word in enumerate(sentence):
                rows[at, place, : 1 + len(word)] = torch.tensor(
                    [words[word], *map(characters.get, word)]
                )
        batches.append(rows.to(device))
    model = Literal(len(words) + 1, len(characters) + 1).to(device)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)

    def train() -> None:
        for rows in batches:
            first, second = model(rows[..., 0], rows[..., 1:]).chunk(2)
            optimiser.zero_grad()
            max_margin(first, second, 1.0).backward()
            optimiser.step()

    return seconds(train) / STEPS

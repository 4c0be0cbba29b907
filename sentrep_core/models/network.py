"""An encoder with the head that its task needs."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from sentrep_core.models.encoder import Encoder, Sentence


class Network(nn.Module):
    def __init__(self, encoder: Encoder, labels: Sequence[str] = ()) -> None:
        super().__init__()
        self.encoder = encoder
        self.labels = list(labels)
        self.head = nn.Sequential()
        if labels:
            self.head.append(nn.Dropout(encoder.dropout))
            widths = [encoder.width, *encoder.hidden]
            for below, above in pairwise(widths):
                self.head.extend([nn.Linear(below, above), nn.ReLU()])
            self.head.append(nn.Linear(widths[-1], len(labels)))

    def layer_parameters(self) -> list[nn.Parameter]:
        """The trainable parameters outside the encoder's tables."""
        tables = {id(table) for table in self.encoder.tables()}
        return [p for p in self.parameters() if p.requires_grad and id(p) not in tables]

    @torch.no_grad()
    def probabilities(self, sentences: Sequence[Sentence]) -> Tensor:
        """[B, labels] on the host. An empty sentence's are NaN."""
        scores: Tensor = self.head(self.encoder.embed(sentences).to(self.encoder.device))
        return scores.softmax(dim=1).cpu()

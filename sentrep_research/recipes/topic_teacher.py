"""A pretrained transformer, fine-tuned on topics, to label headlines that have none."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from sentrep_core.metrics import Floats
from sentrep_core.progress import Progress, chunks
from sentrep_research.recipes.teacher import TEACHER, pretrained

_BATCH = 64
_EPOCHS = 2
_RATE = 2e-4


class TopicTeacher(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        encoder = pretrained(TEACHER)
        self.tokenizer = encoder.tokenizer
        self.body = encoder[0].auto_model.cpu()
        # The lower layers stay as they are, which saves a third of the time.
        for frozen in (self.body.embeddings, self.body.encoder.layer[:5]):
            frozen.requires_grad_(False)
        self.body.set_attn_implementation("eager")  # The fused kind's gradient is slow on a CPU.
        self.head = nn.Linear(self.body.config.hidden_size, classes)
        for module in self.body.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0  # Two passes overfit little, and drawing the masks is slow.

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.tokenizer(list(texts), truncation=True, max_length=40)["input_ids"])

    def forward(self, tokens: Sequence[list[int]]) -> Tensor:
        batch = self.tokenizer.pad({"input_ids": list(tokens)}, return_tensors="pt")
        mask = batch["attention_mask"][:, :, None]
        # Three times as fast, on a processor that has it.
        with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            states = self.body(**batch)[0]
        scores: Tensor = self.head((states.float() * mask).sum(1) / mask.sum(1))
        return scores

    def fit(self, texts: Sequence[str], labels: Sequence[int], progress: Progress) -> None:
        tokens = self._tokens(texts)
        targets = torch.tensor(labels)
        rng = np.random.default_rng(0)
        lengths = np.array(list(map(len, tokens)))
        batches = []
        for _ in range(_EPOCHS):
            # Like lengths together, so that little is padded.
            order = np.argsort(lengths + rng.uniform(0, 2, len(lengths)))
            parts = np.array_split(order, max(len(order) // _BATCH, 1))
            batches += [parts[index] for index in rng.permutation(len(parts))]
        optimiser = torch.optim.AdamW(
            [p for p in self.parameters() if p.requires_grad], _RATE, fused=True
        )
        for step, rows in enumerate(batches, 1):
            done = step / len(batches)
            optimiser.param_groups[0]["lr"] = _RATE * min(done / 0.05, 1 - done)
            scores = self([tokens[row] for row in rows])
            F.cross_entropy(scores, targets[rows], label_smoothing=0.05).backward()
            optimiser.step()
            optimiser.zero_grad()
            progress(step, len(batches))

    @torch.no_grad()
    def scores(self, texts: Sequence[str], progress: Progress) -> Floats:
        tokens = self._tokens(texts)
        order = np.argsort(list(map(len, tokens)), kind="stable")
        parts = [
            self([tokens[row] for row in order[part]]) for part in chunks(len(texts), progress, 256)
        ]
        scores: Floats = torch.cat(parts).numpy()[np.argsort(order)]
        return scores

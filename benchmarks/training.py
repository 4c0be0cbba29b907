"""How fast the two models train."""

import time
from collections.abc import Iterator

import torch
from torch import nn

from benchmarks.timing import seconds
from sentrep_core.config import GlyphConfig
from sentrep_core.data.datasets import open_examples
from sentrep_core.families.presets import preset_config
from sentrep_core.models.encoder import to_device
from sentrep_core.models.glyph import GlyphEncoder
from sentrep_core.models.glyph_reader import build_assets
from sentrep_research.papers.trials import trained


def mixed_epoch(device: str) -> Iterator[str]:
    settings = {"epochs": 1, "threads": 1, "device": device, "score_test": False}
    config = preset_config("mixed", settings)
    with trained(config) as run:
        rows = run.record.rows["train"]
        took = rows / run.status().rows_per_second  # Of the steps alone.
    yield f"one epoch of mixed DAN on {rows:,} paraphrases: {took:.1f} s"


def glyph_recipe(device: str) -> Iterator[str]:
    began = time.perf_counter()
    with trained(
        preset_config("glyph", {"threads": 1, "device": device, "score_test": False}),
        with_analyses=True,
    ) as run:
        yield (
            f"the glyph preset on {run.record.rows['train']:,} titles, from reading to the stored "
            f"run: {time.perf_counter() - began:.0f} s"
        )


def convolutions(device: str) -> Iterator[str]:
    """Forward and backward through 400 pixel kernels, on batches of 128 texts of 32 characters."""
    joined = "".join(
        open_examples("thucnews-titles", splits=["valid"]).splits["valid"]["text"]
    ).replace(" ", "")
    texts = [joined[at : at + 32] for at in range(0, 32 * 128 * 4, 32)]
    config = GlyphConfig()
    encoder = GlyphEncoder(config, build_assets(config, texts)).to(device)
    batches = [[list(text) for text in texts[at : at + 128]] for at in range(0, len(texts), 128)]
    literal = [
        nn.Conv3d(1, config.kernels, (20, 20, n)).to(device) for n in config.sizes for _ in range(2)
    ]
    videos = []
    for batch in (to_device(encoder.batch(sentences), encoder.device) for sentences in batches):
        videos.append(
            (batch.images[batch.frames] / 255)
            .view(128, 1, 32, 20, 20)
            .permute(0, 1, 3, 4, 2)
            .contiguous()
        )

    def projected() -> None:
        for sentences in batches:
            encoder.vectors(sentences).sum().backward()

    def conv3d() -> None:
        for video in videos:
            ways = (video, video.flip(-1))
            pooled = [
                conv(ways[at % 2]).relu().flatten(2).amax(dim=2) for at, conv in enumerate(literal)
            ]
            torch.cat(pooled, dim=1).sum().backward()

    ours, theirs = len(texts) / seconds(projected, 5), len(texts) / seconds(conv3d, 2)
    yield (
        f"projection, with building its batches: {ours:,.0f} texts/s; Conv3d on ready videos: "
        f"{theirs:,.0f}; ratio {ours / theirs:.1f}"
    )

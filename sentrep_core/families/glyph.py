"""The glyph model's declaration. Its equations are in `models/glyph.py`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
import safetensors.numpy

from sentrep_core.config import GlyphConfig
from sentrep_core.data.datasets import Examples, all_texts
from sentrep_core.data.vectors import WordVectors
from sentrep_core.explain.ngrams import count_ngrams
from sentrep_core.families.family import (
    TEACHER_OUTPUTS,
    Ability,
    Announce,
    Coverage,
    Family,
    FindVectors,
    Folder,
    Prepared,
    Preset,
)
from sentrep_core.files import write_whole
from sentrep_core.messages import msg
from sentrep_core.text.glyphs import BLANK
from sentrep_core.text.script import SCRIPTS, to_script

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Assets, Encoder
    from sentrep_core.models.network import Network
    from sentrep_core.training.objectives import Loss

_NGRAM_TEXTS = 50_000
_VECTORS_FILE = "pretrained.safetensors"
_PUBLISHED = {
    "pooling": "printed",
    "length": 32,
    "epochs": 6,
    "batch_size": 128,
    "learning_rate": 1e-3,  # The paper's 1e-5 needs far more epochs.
}
_PIXELS = {
    "hidden": (),
    "whiten": True,
    "epochs": 8,
    "batch_size": 128,
    "decay": True,
    "learning_rate": 2e-3,
    "dropout": 0.3,
    "blanking": 0.1,
}
_LAYERED = _PIXELS | {
    "glyph_layers": (512, 128),
    "glyph_vectors": "mixed-zh",
    "batch_size": 256,
    "learning_rate": 4e-3,
    "dropout": 0.05,
    "blanking": 0.0,
    "made_up": 3.0,
    "other_script": 0.3,
}
_PAIRS = {
    "data": "ocnli",
    "pair_head": True,
    "whiten": True,
    "epochs": 8,
    "batch_size": 64,
    "decay": True,
    "learning_rate": 1e-3,
    "dropout": 0.1,
}


class GlyphFamily(Family[GlyphConfig]):
    name = "glyph"
    description = "N-gram detectors over glyph images, after Liu, Wang and Yin's 3D-ConvLM."
    config = GlyphConfig
    assets_file = "glyphs.safetensors"
    presets = {
        "glyph": Preset(
            msg("N-gram detectors over glyph images. The most accurate glyph recipe."), _LAYERED
        ),
        "glyph-pixels": Preset(
            msg("Detectors that lie directly on the pixels, so that they show as images."), _PIXELS
        ),
        "glyph-published": Preset(
            msg("3D-ConvLM as published: n = 2 to 5, both directions, the printed pooling."),
            _PUBLISHED,
        ),
        "glyph-published-trigram": Preset(
            msg("The paper's trigram variant, in both directions."), _PUBLISHED | {"sizes": (3,)}
        ),
        "glyph-published-two-layer": Preset(
            msg("The paper's two-layer trigram variant."),
            _PUBLISHED | {"sizes": (3,), "directions": "forward", "second_layer": True},
        ),
        "glyph-pairs": Preset(
            msg("The paper's sentence-pair model: layers over the difference and the product."),
            _PAIRS,
        ),
        "glyph-pairs-english": Preset(
            msg("The sentence-pair model on 20×131 images of English words."),
            _PAIRS | {"unit": "word", "data": "sick-entailment"},
        ),
    }

    def abilities(self, config: GlyphConfig) -> set[Ability]:
        return {"detectors"}

    def encoder(self, config: GlyphConfig, assets: Assets) -> Encoder:
        from sentrep_core.models.glyph import GlyphEncoder

        return GlyphEncoder(config, assets)

    def prepare(
        self, config: GlyphConfig, examples: Examples, folder: Folder, find_vectors: FindVectors
    ) -> Prepared:
        from sentrep_core.models import glyph_reader, word_tables
        from sentrep_core.training.distillation import CREDIT

        rows = examples.splits["train"]
        texts = all_texts(rows)
        credits: list[str] = []
        if config.made_up and "text" in rows:
            credits.append(CREDIT)
            if config.other_script:
                texts += _characters_in_every_script(rows["text"])
        if config.glyph_vectors:
            # Copied in, so that the slow work on them can wait for the training process.
            vectors = find_vectors(config.glyph_vectors)
            word_tables.build_assets(vectors, {}).write(folder.path("data"), _VECTORS_FILE)
            credits.append(vectors.source)
        assets = glyph_reader.build_assets(config, texts)
        credits.append(f"glyphs: {assets.vocab['face']} ({assets.vocab['font']})")
        notes = []
        lacking = assets.vocab["lacking"]
        if lacking:
            characters = "".join(lacking[:20])
            notes.append(f"The font lacks {len(lacking)} characters, left blank: {characters}")
        return Prepared(assets, tuple(credits), tuple(notes))

    def coverage(
        self, config: GlyphConfig, texts: list[str], find_vectors: FindVectors
    ) -> Coverage:
        from sentrep_core.models.glyph_reader import chosen_font, units_of

        counts: Counter[str] = Counter()
        too_long = 0
        for text in texts:
            units = units_of(text, config)
            counts.update(unit for unit in units if unit != BLANK)
            if len(units) > config.length:
                too_long += 1
        font = chosen_font(config)[0]
        lacking = {unit for unit in counts if not all(map(font.has, unit))}
        if not too_long:
            return Coverage(counts, lacking)
        share = too_long / len(texts)
        if config.unit == "word":
            warning = msg(
                "{share:.0%} of the texts are cut to {length} words.",
                share=share,
                length=config.length,
            )
        else:
            warning = msg(
                "{share:.0%} of the texts are cut to {length} characters.",
                share=share,
                length=config.length,
            )
        return Coverage(counts, lacking, (warning,))

    def before_training(
        self, network: Network, rows: pd.DataFrame, folder: Folder, announce: Announce
    ) -> None:
        from sentrep_core.training.distillation import label_made_up_texts
        from sentrep_core.training.glyph_pretraining import fit_glyph_layers

        config = network.glyph.config
        if config.whiten:
            network.glyph.fit_whitening()
        if not config.glyph_vectors:
            return
        vectors = WordVectors.stored(
            json.loads(folder.path("data/vocab.json").read_bytes()),
            safetensors.numpy.load(folder.path(f"data/{_VECTORS_FILE}").read_bytes()),
        )
        if config.made_up and network.labels and not folder.path(TEACHER_OUTPUTS).exists():
            announce(msg("Making up texts for a linear teacher to label"))
            made_up = label_made_up_texts(config, rows, vectors)
            write_whole(folder.path(TEACHER_OUTPUTS), made_up.as_bytes())
        announce(msg("Fitting the glyph layers to character vectors"))
        fit_glyph_layers(network.glyph, vectors)

    def extra_losses(self, network: Network, folder: Folder) -> list[Loss]:
        from sentrep_core.training.distillation import label_loss, read_teacher_outputs

        if not folder.path(TEACHER_OUTPUTS).exists():
            return []
        teacher = read_teacher_outputs(folder.path(TEACHER_OUTPUTS))
        return [label_loss(network, teacher, network.glyph.config.made_up)]

    def analyse(self, network: Network, rated: Mapping[str, pd.DataFrame], folder: Folder) -> None:
        rows = folder.table("data/train")
        if rows is None or not network.labels:
            return
        rows = rows.sample(min(len(rows), _NGRAM_TEXTS), random_state=0)
        tables = count_ngrams(network, rows["text"].tolist(), rows["label"].tolist())
        folder.write_table("analyses/ngrams", tables.by_topic)
        folder.write_table("analyses/detectors", tables.by_detector)

    def departures(self, config: GlyphConfig) -> list[str]:
        applies = {
            "Each detector's maximum is over the whole text.": config.pooling == "global",
            "The pixels are whitened.": config.whiten,
            "Layers on each image come before the detectors.": config.glyph_layers,
            "Those layers are first fitted to predict character vectors. The finished model "
            "reads only pixels.": config.glyph_vectors,
            "The classifier is linear, so the n-grams' contributions add up.": not config.hidden,
            "It also learns a teacher's labels for made-up texts.": config.made_up,
            "Some of those are in the other script.": config.made_up and config.other_script,
        }
        return [departure for departure, does in applies.items() if does]


def _characters_in_every_script(texts: pd.Series[str]) -> list[str]:
    """Made-up texts are converted, so the run needs those characters' images too."""
    sample = "\n".join(texts.str[:100].head(50_000))
    return sorted({character for script in SCRIPTS for character in to_script(sample, script)})

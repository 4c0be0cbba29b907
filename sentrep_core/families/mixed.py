"""The mixed character-word model's declaration. Its equations are in `models/mixed.py`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sentrep_core.config import MixedConfig
from sentrep_core.data import datasets
from sentrep_core.data.datasets import Examples, all_texts
from sentrep_core.data.sources import open_input
from sentrep_core.data.vectors import WordVectors
from sentrep_core.errors import InputError
from sentrep_core.explain.rating import RATING_TABLE
from sentrep_core.explain.rating_fit import fit_rating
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
from sentrep_core.text.segment import cut, normalise
from sentrep_core.words.guide import (
    CREDIT,
    GUIDE_REPORT,
    GUIDE_WORDS,
    LEXICON,
    as_guide,
    guide_report,
    lexicon_ratings,
    own_guide,
)
from sentrep_core.words.senses import prototypes
from sentrep_core.words.space import WordSpace

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Assets, Encoder
    from sentrep_core.models.network import Network
    from sentrep_core.training.objectives import Loss

_GUIDE = "data/guide"
_RATED_PAIRS = "data/also_train"
_CONTRASTS = "data/contrasts"
_GUIDED = {
    "vectors": "mixed-zh-guided",
    "fit_width": 256,
    "shorten": 0.5,
    "guide": LEXICON,
    "guide_epochs": 12,
    "word_weight": 100.0,
    "damping": 0.002,
    "decay": True,
    "learning_rate": 1e-3,
    "table_learning_rate": 7e-3,
    "l2": 0.0,
    "margin": 0.6,
    "overlap_share": 0.35,
    "teacher_weight": 150.0,
    "teacher_texts": 3.0,
}


class MixedFamily(Family[MixedConfig]):
    name = "mixed"
    description = "A mixed character-word sentence encoder, after Wang, Zhang and Zong."
    config = MixedConfig
    assets_file = "pretrained.safetensors"
    presets = {
        "mixed": Preset(
            msg(
                "Words and characters, mixed through a gate. It starts from the shipped word "
                "vectors."
            ),
            {},
        ),
        "mixed-guided": Preset(
            msg("The same, with its gate taught by the lexicon's ratings, or by yours."), _GUIDED
        ),
    }

    def abilities(self, config: MixedConfig) -> set[Ability]:
        if config.word_layer in ("word", "character"):
            return {"words"}
        return {"words", "both parts"}

    def encoder(self, config: MixedConfig, assets: Assets) -> Encoder:
        from sentrep_core.models.mixed import MixedEncoder

        return MixedEncoder(config, assets)

    def prepare(
        self, config: MixedConfig, examples: Examples, folder: Folder, find_vectors: FindVectors
    ) -> Prepared:
        from sentrep_core.models.word_tables import build_assets

        more_texts, credits = _store_more_texts(config, examples, folder)
        vectors = find_vectors(config.vectors, config.max_words)
        credits.append(vectors.source)
        read = self.encoder(config, build_assets(vectors, {})).read
        counts: Counter[str] = Counter()
        for text in all_texts(examples.splits["train"]):
            counts.update(read(text))
        for text in more_texts:
            # A count of 0 lets training move a word that only these texts have.
            counts.update(dict.fromkeys(read(text), 0))
        notes: list[str] = []
        if config.guide:
            credit, notes = _store_guide(config, examples, vectors, folder)
            credits.append(credit)
        senses = {}
        if config.senses > 1:
            senses = prototypes(WordSpace(vectors), config.sense_method, config.senses)
            if config.sense_method == "translation":
                credits.append("Senses from CC-CEDICT. Terms: CC BY-SA.")
        assets = build_assets(vectors, dict(counts.most_common()), senses)
        return Prepared(assets, tuple(credits), tuple(notes))

    def coverage(
        self, config: MixedConfig, texts: list[str], find_vectors: FindVectors
    ) -> Coverage:
        counts: Counter[str] = Counter()
        for text in texts:
            if config.word_layer == "character":
                counts.update("".join(normalise(text).split()))
            else:
                counts.update(cut(text))
        known = find_vectors(config.vectors, config.max_words).vocabulary.rows
        return Coverage(counts, counts.keys() - known.keys())

    def before_training(
        self, network: Network, rows: pd.DataFrame, folder: Folder, announce: Announce
    ) -> None:
        from sentrep_core.training.guidance import BEFORE

        _fit_gate(network, folder, BEFORE, announce)

    def extra_losses(self, network: Network, folder: Folder) -> list[Loss]:
        from sentrep_core.training import contrast, distillation, guidance, objectives

        config = network.mixed.config
        losses = []
        if folder.path(TEACHER_OUTPUTS).exists():
            teacher = distillation.read_teacher_outputs(folder.path(TEACHER_OUTPUTS))
            losses.append(distillation.cosine_loss(network, teacher, config))
        rated = _readable_pairs(network, folder.table(_RATED_PAIRS), config.also_train)
        if rated is not None:
            losses.append(objectives.rating_loss(network, rated, config.also_train_weight))
        contrasts = _readable_pairs(network, folder.table(_CONTRASTS), config.contrasts)
        if contrasts is not None:
            losses.append(contrast.contrast_loss(network, contrasts))
        if config.word_weight:
            losses.append(guidance.word_loss(network.mixed))
        return losses

    def after_training(self, network: Network, folder: Folder, announce: Announce) -> None:
        from sentrep_core.training.guidance import AFTER

        _fit_gate(network, folder, AFTER, announce)

    def analyse(self, network: Network, rated: Mapping[str, pd.DataFrame], folder: Folder) -> None:
        regressor = fit_rating(network, rated)
        if regressor:
            folder.write_table(RATING_TABLE, regressor.table())
        guide = folder.table(_GUIDE)
        if guide is not None:
            folder.write_table(GUIDE_REPORT, guide_report(network.mixed, guide))
            folder.write_table(GUIDE_WORDS, guide[["form", "is_kept_out"]])

    def departures(self, config: MixedConfig) -> list[str]:
        applies = {
            "The objective uses cosines, as the authors' code does.": True,
            "The gate is 1 + tanh, as in their code.": config.gate == "authors",
            "The gate has terms for how well the character fits its word.": config.fit_width,
            "Characters are shorter beside an atomic vector.": config.shorten,
            "The gate is taught from transparency ratings.": config.guide,
            "Words keep the cosines that they start with.": config.word_weight,
            "A common word counts for less in its sentence.": config.damping,
            "It also learns the order of a second set's rated pairs.": config.also_train,
            "It also learns to tell a sentence's close partners from others.": config.contrasts,
            "It also learns a teacher's cosines, blended with character overlap, on "
            "unlabelled text.": config.teacher,
        }
        return [departure for departure, does in applies.items() if does]


def _readable_pairs(
    network: Network, pairs: pd.DataFrame | None, source: str
) -> pd.DataFrame | None:
    if pairs is None:
        return None
    is_read = pairs[list(datasets.PAIR)].map(lambda text: bool(network.encoder.read(text)))
    pairs = pairs[is_read.all(axis=1)]
    if pairs.empty:
        raise InputError(msg("The model can read none of the pairs in {data}.", data=source))
    return pairs


def _store_more_texts(
    config: MixedConfig, examples: Examples, folder: Folder
) -> tuple[list[str], list[str]]:
    """The other sets' pairs and the teacher's outputs. Returns their texts and their credits."""
    from sentrep_core.training.distillation import read_teacher_outputs

    texts: list[str] = []
    credits: list[str] = []
    for source, table in ((config.also_train, _RATED_PAIRS), (config.contrasts, _CONTRASTS)):
        if not source:
            continue
        other = datasets.open_examples(source, "rated", splits=["train"])
        rated = datasets.rewritten(other.splits["train"], config)
        rated = datasets.without_held_out(rated, examples.splits)
        folder.write_table(table, rated)
        texts += all_texts(rated)
        credits += [f"(training split) {credit}" for credit in other.credits]
    if config.teacher:
        teacher = read_teacher_outputs(Path(config.teacher))
        write_whole(folder.path(TEACHER_OUTPUTS), teacher.as_bytes())
        texts += teacher.texts
        credits += teacher.credits
    return texts, credits


def _store_guide(
    config: MixedConfig, examples: Examples, vectors: WordVectors, folder: Folder
) -> tuple[str, list[str]]:
    """Returns its credit, and notes on how a user's ratings were read."""
    characters = vectors.vocabulary.rows
    if config.guide == LEXICON and not examples.guide:
        folder.write_table(_GUIDE, as_guide(lexicon_ratings(), characters, LEXICON))
        return CREDIT, []
    given = examples.guide or open_input(Path(config.guide), ["word"])
    guide, note = own_guide(given, characters)
    folder.write_table(_GUIDE, guide)
    credit = f"(the gate's guide) the file {given.table.name}"
    return credit, [*given.table.notes, note]


def _fit_gate(network: Network, folder: Folder, share: float, announce: Announce) -> None:
    from sentrep_core.training.guidance import fit_gate

    def on_step(step: int, steps: int) -> None:
        if step % 20 == 1:  # Each announcement is a chance to stop.
            announce(f"Fitting the gate to the ratings: step {step:,} of {steps:,}")

    guide = folder.table(_GUIDE)
    if guide is not None:
        fit_gate(network.mixed, guide, share, on_step)

"""The settings. A field's description is its help text on the page and in the docs."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sentrep_core.errors import InputError
from sentrep_core.messages import msg

Task = Literal["paraphrase", "rated", "classify", "pair-classify"]
WordLayer = Literal["character", "word", "averaged", "gate", "max-pool", "mixed"]
Composition = Literal["average", "matrix", "dan", "rnn", "lstm"]
Activation = Literal["linear", "tanh", "relu"]
Separator = Literal[
    "", "tab", "comma", "semicolon", "bars", "bang", "space", "markdown", "fasttext", "none"
]


def _from_list(value: object) -> object:
    """Let a command line write a list as 2,3,4."""
    return value.strip("[]()").replace(",", " ").split() if isinstance(value, str) else value


def _from_roles(value: object) -> object:
    return parse_assignments(filter(None, value.split(","))) if isinstance(value, str) else value


Widths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=4096)], ...],
    Field(max_length=32),
    BeforeValidator(_from_list),
]
Sizes = Annotated[tuple[Annotated[int, Field(ge=1, le=12)], ...], BeforeValidator(_from_list)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class PretrainConfig(Settings):
    dimensions: int = Field(300, ge=2, le=2048, description=msg("The length of a vector."))
    window: int = Field(
        5, ge=1, le=100, description=msg("Words on each side that count as context.")
    )
    min_count: int = Field(5, ge=1, le=10**6, description=msg("A rarer word gets no vector."))
    subsample: float = Field(1e-4, ge=0, lt=1, description=msg("Thin out words above this share."))
    negatives: int = Field(8, ge=1, le=100, description=msg("Random contexts for each real one."))
    epochs: int = Field(6, ge=1, le=1000, description=msg("Passes over the corpus."))
    # One stream with some words split is cheaper than the paper's two concatenated corpora, and
    # puts characters in the same contexts as words.
    split_rate: float = Field(
        0.15, ge=0, le=1, description=msg("Share of words read as characters.")
    )
    max_words: int = Field(80_000, ge=2, le=10**7, description=msg("The most words to keep."))
    seed: int = Field(
        0, ge=0, lt=2**32, description=msg("One seed gives one result on one thread.")
    )
    threads: int = Field(2, ge=1, le=256, description=msg("CPU threads."))
    as_spaced: bool = Field(
        False, description=msg("Take the corpus's spaces as its whole segmentation.")
    )
    keep_script: bool = Field(
        False, description=msg("Keep Traditional text, so 髮 and 發 stay apart.")
    )
    encoding: str = Field(
        "", description=msg("The files' encoding, such as big5. Found if left empty.")
    )


class Reading(Settings):
    """How to read a table. What is left unset is found from the file."""

    encoding: str = Field("", description=msg("The file's encoding, such as gb18030."))
    separator: Separator = Field("", description=msg("What stands between its cells."))
    header: bool | None = Field(None, description=msg("Whether its first row names the columns."))
    sheet: str = Field("", description=msg("The sheet of a workbook."))
    skip_lines: int | None = Field(
        None, ge=0, le=10_000, description=msg("Title lines to pass over.")
    )
    columns: Annotated[dict[str, str], BeforeValidator(_from_roles)] = Field(
        {}, description=msg("Columns by heading or number, such as text=title,label=2.")
    )


class TrainConfig(Reading):
    """What every model's training shares."""

    model: str
    task: Task | None = Field(
        None, description=msg("What the data teaches. Found from it if unset.")
    )
    data: str = Field("", description=msg("A data set's name, or a table file."))
    also_validate: str = Field(
        "", description=msg("A second data set that helps to pick the epoch.")
    )
    valid_share: float = Field(
        0.1, gt=0, le=0.4, description=msg("Share held out to pick the epoch.")
    )
    test_share: float = Field(
        0.1, ge=0, le=0.4, description=msg("Share held out for the final score.")
    )
    score_test: bool = Field(True, description=msg("Score the test split once training has ended."))
    max_rows: int = Field(
        0, ge=0, le=10**9, description=msg("Train on a random sample this large. 0 is all.")
    )
    script: Literal["as-typed", "simplified", "taiwan", "hong-kong"] = Field(
        "as-typed", description=msg("Convert the data to Simplified, or to a Traditional standard.")
    )
    remove_spaces: bool = Field(False, description=msg("Undo the data's own word segmentation."))
    epochs: int = Field(3, ge=1, le=1000, description=msg("Passes over the training rows."))
    batch_size: int = Field(
        100,
        ge=2,
        le=4096,
        description=msg(
            "Rows in each step. Small data gets smaller batches, for 16 steps an epoch."
        ),
    )
    learning_rate: float = Field(
        2e-4, gt=0, le=1e6, description=msg("Adam's step size for the layers.")
    )
    decay: bool = Field(False, description=msg("Lower the step size steadily to zero."))
    clip: float = Field(
        1.0, gt=0, le=1e12, description=msg("The longest that a step's gradient may be.")
    )
    l2: float = Field(0.0, ge=0, le=1e6, description=msg("Penalty on the layers' squared weights."))
    hidden: Widths = Field((), description=msg("Layers between a text's vector and the classes."))
    head_activation: Literal["relu", "sigmoid"] = Field(
        "relu", description=msg("For those layers.")
    )
    dropout: float = Field(
        0.0, ge=0, lt=1, description=msg("Share of that vector muted in each step.")
    )
    pair_head: bool = Field(
        False, description=msg("Predict a pair's rating with such layers, not with the cosine.")
    )
    margin: float = Field(1.0, gt=0, le=2, description=msg("The paraphrase objective's margin."))
    seed: int = Field(0, ge=0, lt=2**32, description=msg("One seed gives one result on the CPU."))
    device: Literal["auto", "cpu", "cuda", "mps"] = Field(
        "auto", description=msg("Where to train.")
    )
    threads: int = Field(0, ge=0, le=256, description=msg("CPU threads. 0 leaves one core free."))
    half_precision: bool = Field(
        False, description=msg("Compute in bfloat16, where the device has it.")
    )
    compact: bool = Field(False, description=msg("Store rounded weights and no example texts."))

    path_settings: ClassVar[tuple[str, ...]] = ("data", "also_validate")
    """Those that may name a file or a folder."""

    def without_paths(self) -> Self:
        """With only each file's name, since a path tells of its owner's computer."""
        names = {}
        for setting in self.path_settings:
            path = getattr(self, setting)
            names[setting] = PureWindowsPath(path).name or path  # It splits at / and at \\ alike.
        return self.model_copy(update=names)

    @property
    def reading(self) -> Reading:
        return Reading(**self.model_dump(include=set(Reading.model_fields)))


class MixedConfig(TrainConfig):
    """The defaults follow Wang et al.'s code where it differs from their paper."""

    path_settings = (
        *TrainConfig.path_settings,
        "vectors",
        "also_train",
        "contrasts",
        "teacher",
        "guide",
    )

    model: Literal["mixed"] = "mixed"
    data: str = Field("wang-similarity", description=msg("A data set's name, or a table file."))
    l2: float = Field(
        1e-4, ge=0, le=1e6, description=msg("Penalty on the layers' squared weights.")
    )
    word_layer: WordLayer = Field("mixed", description=msg("How a word's vector is made."))
    gate: Literal["authors", "printed"] = Field(
        "authors", description=msg("1 + tanh, as the authors ran it, or tanh, as they printed it.")
    )
    composition: Composition = Field("dan", description=msg("How words make a sentence."))
    activation: Activation = Field("linear", description=msg("For Matrix and DAN."))
    layers: int = Field(1, ge=1, le=2, description=msg("For Matrix and DAN."))
    senses: int = Field(
        1, ge=1, le=10, description=msg("The most vectors that a character may have.")
    )
    sense_method: Literal["cluster", "translation", "labelled"] = Field(
        "cluster", description=msg("How a character's senses are told apart.")
    )
    vectors: str = Field(
        "mixed-zh",
        description=msg("Starting vectors: a model, a pretrain folder or a vector file."),
    )
    max_words: int = Field(
        200_000, ge=2, le=10**9, description=msg("How many rows of a vector file to read.")
    )
    vector_length: float = Field(
        3.0, gt=0, le=1e6, description=msg("The starting vectors' length.")
    )
    table_learning_rate: float = Field(
        2e-3, ge=0, le=1e6, description=msg("Adam's step size for the vectors.")
    )
    pull: float = Field(
        1e-6, ge=0, le=1e6, description=msg("Penalty on a vector's move from its start.")
    )
    damping: float = Field(
        0.0,
        ge=0,
        le=1,
        description=msg("A word with this share of the corpus counts half. 0 is off."),
    )
    also_train: str = Field("", description=msg("A set of rated pairs to learn from as well."))
    also_train_weight: float = Field(0.1, gt=0, le=1e6, description=msg("Its weight in the loss."))
    contrasts: str = Field(
        "", description=msg("Rated pairs in which a sentence has close and distant partners.")
    )
    teacher: str = Field("", description=msg("A file from `sentrep teach`, to learn from as well."))
    teacher_texts: float = Field(
        1.5, gt=0, le=20, description=msg("Its texts for each row of a step.")
    )
    teacher_weight: float = Field(50.0, gt=0, le=1e6, description=msg("Its weight in the loss."))
    overlap_share: float = Field(
        0.55, ge=0, le=1, description=msg("Character overlap's share in the teacher's cosines.")
    )
    fit_width: int = Field(
        0,
        ge=0,
        le=4096,
        description=msg("Units that judge how a character fits its word. 0 is the paper's gate."),
    )
    shorten: float = Field(
        0.0, ge=0, lt=1, description=msg("How much shorter characters are beside an atomic vector.")
    )
    guide: str = Field(
        "", description=msg("Transparency ratings that teach the gate: lexicon, or a table file.")
    )
    guide_epochs: int = Field(0, ge=0, le=1000, description=msg("Passes over those ratings."))
    word_weight: float = Field(
        0.0,
        ge=0,
        le=1e6,
        description=msg("The weight of keeping the cosines that words start with."),
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.guide or self.fit_width) and self.word_layer not in ("mixed", "gate"):
            raise ValueError(msg("The settings guide and fit_width need word_layer mixed or gate."))
        if self.guide and not self.fit_width:
            raise ValueError(
                msg("The setting guide needs a fit_width, as in the preset mixed-guided.")
            )
        return self


class GlyphConfig(TrainConfig):
    """3D-ConvLM. The defaults are the published architecture, apart from the pooling."""

    path_settings = (*TrainConfig.path_settings, "font", "glyph_vectors")

    model: Literal["glyph"] = "glyph"
    data: str = Field("thucnews-titles", description=msg("A data set's name, or a table file."))
    unit: Literal["character", "word"] = Field(
        "character", description=msg("An image is a 20×20 character or a 20×131 English word.")
    )
    lower_case: bool = Field(False, description=msg("Draw capital letters as small ones."))
    font: str = Field("", description=msg("A font file. Unset is the packaged Noto Sans CJK."))
    face: str = Field("", description=msg("The family's name, where the file holds several."))
    length: int = Field(3000, ge=1, le=20_000, description=msg("Images read from a text's start."))
    sizes: Sizes = Field(
        (2, 3, 4, 5), min_length=1, description=msg("The n of the n-gram detectors.")
    )
    kernels: int = Field(50, ge=1, le=1024, description=msg("Detectors for each n and direction."))
    directions: Literal["both", "forward", "backward"] = Field(
        "both", description=msg("Which way the detectors read.")
    )
    second_layer: bool = Field(
        False, description=msg("A width-3 convolution over each feature map.")
    )
    pooling: Literal["global", "printed"] = Field(
        "global",
        description=msg(
            "The maximum of all positions, or the paper's size, stride and dilation of 3, which "
            "pads or cuts every text to `length`."
        ),
    )
    whiten: bool = Field(False, description=msg("Decorrelate the pixels first."))
    glyph_layers: Widths = Field((), description=msg("Layers on each image, before the detectors."))
    glyph_vectors: str = Field(
        "", description=msg("First fit those layers to predict this model's character vectors.")
    )
    glyph_epochs: int = Field(60, ge=1, le=1000, description=msg("Passes for that first fit."))
    glyph_rate: float = Field(
        1.0, ge=0, le=1e6, description=msg("Those layers' share of the step size.")
    )
    hidden: Widths = Field(
        (512, 100), description=msg("Layers between the detectors and the classes.")
    )
    glyph_dropout: float = Field(
        0.0, ge=0, lt=1, description=msg("The same for an image's features.")
    )
    blanking: float = Field(
        0.0, ge=0, lt=1, description=msg("Share of images blanked in each step.")
    )
    made_up: float = Field(
        0.0,
        ge=0,
        le=20,
        description=msg("Made-up texts for each labelled one. Needs glyph_vectors."),
    )
    other_script: float = Field(
        0.0,
        ge=0,
        le=1,
        description=msg("The share of those that is converted to the other script."),
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if len(set(self.sizes)) < len(self.sizes):
            raise ValueError(msg("The setting sizes names one n twice."))
        least = max(self.sizes) + (8 if self.second_layer else 6)
        if self.pooling == "printed" and not least <= self.length <= 1000:
            raise ValueError(
                msg("The printed pooling needs a length from {least} to 1000.", least=least)
            )
        if self.glyph_vectors and not (self.glyph_layers and self.unit == "character"):
            raise ValueError(
                msg("The setting glyph_vectors needs glyph_layers and unit=character.")
            )
        if self.made_up and not self.glyph_vectors:
            raise ValueError(msg("The setting made_up needs glyph_vectors. Set made_up to 0."))
        return self


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """A value in double quotes or braces is JSON, which can hold commas and spaces at its ends."""
    pairs = {}
    for assignment in assignments:
        key, equals, value = map(str.strip, assignment.partition("="))
        if not equals:
            raise InputError(
                msg(
                    "A setting is written KEY=VALUE, such as epochs=3, not {typed}.",
                    typed=assignment,
                )
            )
        pairs[key] = value
        if value.startswith(('"', "{")):
            with suppress(ValueError):
                pairs[key] = json.loads(value)
    return pairs


def as_typed(value: Any) -> str:
    """A setting's value as `--set` takes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    if isinstance(value, dict):
        if all(re.fullmatch(r"\w*", column) for column in value.values()):
            return ",".join(f"{role}={column}" for role, column in value.items())
    elif not isinstance(value, str):
        return "" if value is None else str(value).lower()
    elif value.isprintable() and parse_assignments([f"={value}"])[""] == value:
        return value
    return json.dumps(value, ensure_ascii=False)

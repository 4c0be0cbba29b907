"""From a preset's name, a TOML file or a run's stored settings, to a family's config."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sentrep_core.config import TrainConfig
from sentrep_core.config_help import validated
from sentrep_core.errors import InputError
from sentrep_core.families.family import Preset
from sentrep_core.families.registry import FAMILIES, family_named
from sentrep_core.messages import msg

_UNBOUNDED_IN_STORED_RUNS = (
    "max_rows",
    "learning_rate",
    "clip",
    "l2",
    "max_words",
    "vector_length",
    "table_learning_rate",
    "pull",
    "also_train_weight",
    "teacher_weight",
    "glyph_rate",
)


def all_presets() -> dict[str, Preset]:
    """Of every family. Each one's settings name its `model`."""
    return {
        name: Preset(preset.description, {"model": family.name, **preset.settings})
        for family in FAMILIES
        for name, preset in family.presets.items()
    }


def preset_settings(name: str) -> dict[str, Any]:
    return dict(all_presets()[name].settings)


def config_from(values: Mapping[str, Any]) -> TrainConfig:
    config: TrainConfig = validated(family_named(values.get("model")).config, values)
    return config


def stored_config(values: Mapping[str, Any]) -> TrainConfig:
    """A run keeps a number that was allowed when it was made."""
    large = {}
    for setting in _UNBOUNDED_IN_STORED_RUNS:
        value = values.get(setting)
        if isinstance(value, int | float) and value > 1e6:
            large[setting] = value
    others = {setting: value for setting, value in values.items() if setting not in large}
    return config_from(others).model_copy(update=large)


def preset_config(preset: str, changes: Mapping[str, Any] | None = None) -> TrainConfig:
    """A named preset, or a TOML file of settings that may name a `preset` to start from."""
    values = preset_settings(preset) if preset in all_presets() else _read_preset(preset)
    return config_from({**values, **(changes or {})})


def _read_preset(file: str) -> dict[str, Any]:
    names = ", ".join(all_presets())
    if not Path(file).is_file():
        raise InputError(
            msg(
                "{file} is neither a preset nor a file. The presets are {names}.",
                file=file,
                names=names,
            )
        )
    try:
        values = tomllib.loads(Path(file).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(
            msg("{file} is not a UTF-8 TOML file: {error}", file=file, error=error)
        ) from None
    base = str(values.pop("preset", values.get("model", "")))
    if base not in all_presets():
        raise InputError(
            msg(
                '{file} needs a line such as preset = "mixed". The presets are {names}.',
                file=file,
                names=names,
            )
        )
    return preset_settings(base) | values

"""One declaration for each kind of model: its config, presets, assets, losses and abilities."""

from sentrep_core.families.family import Family, Prepared, Preset
from sentrep_core.families.presets import all_presets, preset_config
from sentrep_core.families.registry import registered

__all__ = ["Family", "Prepared", "Preset", "all_presets", "preset_config", "registered"]

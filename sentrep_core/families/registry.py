"""The families that sentrep can train and open. A new one is added to `FAMILIES`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sentrep_core.errors import InputError
from sentrep_core.families.family import Family
from sentrep_core.families.glyph import GlyphFamily
from sentrep_core.families.mixed import MixedFamily
from sentrep_core.messages import msg

FAMILIES: list[Family[Any]] = [MixedFamily(), GlyphFamily()]


def family_named(name: object) -> Family[Any]:
    for family in FAMILIES:
        if family.name == name:
            return family
    names = ", ".join(family.name for family in FAMILIES)
    raise InputError(
        msg("The setting model must be one of {names}, not {name}.", names=names, name=name)
    )


@contextmanager
def registered(family: Family[Any]) -> Iterator[None]:
    """Serve a family that is declared outside sentrep, for the length of a `with` block."""
    FAMILIES.append(family)
    try:
        yield
    finally:
        FAMILIES.remove(family)

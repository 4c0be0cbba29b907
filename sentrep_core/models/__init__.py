"""The encoders. Their names are here for annotations, in modules that must not load torch."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentrep_core.models.encoder import Encoder as Encoder
    from sentrep_core.models.glyph import GlyphEncoder as GlyphEncoder
    from sentrep_core.models.mixed import MixedEncoder as MixedEncoder
    from sentrep_core.models.network import Network as Network
else:
    Encoder = GlyphEncoder = MixedEncoder = Network = object

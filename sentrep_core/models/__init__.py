"""The encoders, and what they say of texts. Only `predictions` and `scoring` import no torch."""

"""The app's pages."""

# Whole, and before any page's own imports. Two visitors who entered the library at different
# modules could each wait for the other's.
import sentrep_core  # noqa: F401

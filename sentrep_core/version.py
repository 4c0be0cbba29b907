"""The one place that gives sentrep's version."""

__version__ = "0.1.0"

"""The parts of the page Simplified and Traditional."""

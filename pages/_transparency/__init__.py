"""The parts of the Transparency page."""

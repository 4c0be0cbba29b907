"""The parts of the Character weights page."""

"""The parts of the Sentence similarity page."""

"""The parts of the Stimulus builder."""

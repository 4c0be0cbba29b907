"""The parts of the page N-gram detectors."""

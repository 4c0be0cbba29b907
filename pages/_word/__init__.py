"""The parts of the page Word view."""

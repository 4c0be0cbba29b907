"""The parts of the Check against people page."""

"""The papers' neural baselines. They train in the same loop, and only for the experiments."""

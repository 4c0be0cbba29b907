"""A run at rest and at work: its folder, the list of runs, jobs, and the opened model."""

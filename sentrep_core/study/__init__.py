"""A psycholinguistic study, from choosing its stimuli to fitting its responses."""

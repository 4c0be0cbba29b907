"""All that concerns words: the lexicon, senses, measures and agreement. It opens no run."""

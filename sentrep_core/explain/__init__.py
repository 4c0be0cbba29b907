"""Why a model answers as it does: pairs, gates, n-grams, maps and the lesson, as tables."""

"""Does a measure predict people's responses, beyond the controls? `analysis` has the steps."""

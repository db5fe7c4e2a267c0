"""The classic sentence aligners, as scores for the shared search."""

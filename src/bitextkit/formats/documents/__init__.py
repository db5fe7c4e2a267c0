"""Documents in one language."""

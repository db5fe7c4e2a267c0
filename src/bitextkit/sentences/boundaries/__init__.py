"""Letting the translation decide where the sentences of running text end."""

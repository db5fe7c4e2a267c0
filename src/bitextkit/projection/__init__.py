"""Carrying spans, labels and tags from a source to its translation."""

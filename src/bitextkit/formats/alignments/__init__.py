"""Beads, word links, annotations and reviews."""

"""Phrase tables: extracting, sampling, pruning and merging them, and translating with them."""

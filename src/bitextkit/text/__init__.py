"""Sentences, tokens, matching keys and vocabularies."""

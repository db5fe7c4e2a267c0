"""Vectors for words and sentences: encoders, static vectors and the mapping between languages."""

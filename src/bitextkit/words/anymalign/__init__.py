"""Sampling-based alignment, as in Anymalign."""

"""Telling translations from noise in a line-parallel corpus."""

"""Dictionaries, from word links or from co-occurrence."""

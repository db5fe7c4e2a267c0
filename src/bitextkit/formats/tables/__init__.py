"""Dictionaries, phrase tables and vectors."""

"""Glossaries: the terms of a subject, and how they were translated."""

"""The user's dictionary, and how well it fits the text."""

import logging
import os
from collections.abc import Container, Iterable, Mapping

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.text.normalize import matching_key

Dictionary = Iterable[tuple[str, str]] | Mapping[str, str]
"""(source, target) pairs of words or short phrases."""


def entries_of(dictionary: Dictionary) -> list[tuple[str, str]]:
    if isinstance(dictionary, str | os.PathLike):
        raise BitextkitError("A dictionary is a list of (source, target) pairs. Use read_dictionary for a file.")
    return list(dictionary.items() if isinstance(dictionary, Mapping) else dictionary)


def _occurs(phrase: str, words: Container[str]) -> bool:
    return all(matching_key(word) in words for word in phrase.split())


def check_dictionary(
    dictionary: Dictionary, source_words: Container[str], target_words: Container[str]
) -> list[tuple[str, str]]:
    """Return the entries. Say how many of them the text holds, and warn if the columns look reversed."""
    entries = entries_of(dictionary)
    if entries:
        found = sum(_occurs(source, source_words) and _occurs(target, target_words) for source, target in entries)
        logging.getLogger("bitextkit").info(f"Dictionary: {len(entries):,} entries read, {found:,} found in the text.")
        reversed_found = sum(
            _occurs(target, source_words) and _occurs(source, target_words) for source, target in entries
        )
        if reversed_found > 1.5 * found:
            warn(
                f"The dictionary's columns look reversed: {found:,} entries occur in the text as given, and "
                f"{reversed_found:,} the other way round. Put the source language first."
            )
    return entries

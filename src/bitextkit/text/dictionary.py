"""The user's dictionary, and how well it fits the text."""

import logging
import os
from collections.abc import Container, Iterable, Mapping

from bitextkit.core.errors import BitextkitError, warn
from bitextkit.text.normalize import matching_key

Dictionary = Iterable[tuple[str, str]] | Mapping[str, str]
"""(source, target) pairs of words or short phrases."""

_REVERSED_RATIO = 1.5


def entries_of(dictionary: Dictionary) -> list[tuple[str, str]]:
    if isinstance(dictionary, str | os.PathLike):
        raise BitextkitError("A dictionary is a list of (source, target) pairs. Use read_dictionary for a file.")
    return list(dictionary.items() if isinstance(dictionary, Mapping) else dictionary)


def _occurs(phrase: str, words: Container[str]) -> bool:
    return all(matching_key(word) in words for word in phrase.split())


def check_dictionary(
    dictionary: Dictionary, source_words: Container[str], target_words: Container[str]
) -> list[tuple[str, str]]:
    """Return the entries, turned round if the text shows that their columns are reversed. Say how many it holds."""
    entries = entries_of(dictionary)
    if not entries:
        return entries
    as_given = sum(_occurs(source, source_words) and _occurs(target, target_words) for source, target in entries)
    turned = sum(_occurs(target, source_words) and _occurs(source, target_words) for source, target in entries)
    in_text = as_given
    if turned > _REVERSED_RATIO * as_given:
        warn(
            f"The dictionary's columns look reversed: {as_given:,} entries occur in the text as given, and "
            f"{turned:,} the other way round. It was turned round."
        )
        entries = [(target, source) for source, target in entries]
        in_text = turned
    logging.getLogger("bitextkit").info(f"Dictionary: {len(entries):,} entries read, {in_text:,} found in the text.")
    return entries

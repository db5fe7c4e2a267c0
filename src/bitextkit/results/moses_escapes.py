"""How Moses spells the characters that mean something to it.

A bar separates fields and factors, so every table that we write escapes it. Moses's tokeniser escapes seven more. Those
are written as the corpus has them, since the decoder's input will have them that way too.
"""

import re
from collections.abc import Iterable

SEPARATOR, ESCAPED_BAR = "|||", "&#124;"

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;", "[": "&#91;", "]": "&#93;"}
_ESCAPING = str.maketrans(_ENTITIES)
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()}
_ENTITY = re.compile("|".join(_CHARACTERS))
_BARE = re.compile(rf"""[<>'"\[\]]|(?!{_ENTITY.pattern}|{ESCAPED_BAR})&""")


def escape_bars(word: str) -> str:
    return word.replace("|", ESCAPED_BAR)


def unescape_bars(word: str) -> str:
    return word.replace(ESCAPED_BAR, "|")


def escape(word: str) -> str:
    """Escape all but bars."""
    return word.translate(_ESCAPING)


def unescape(word: str) -> str:
    return _ENTITY.sub(lambda entity: _CHARACTERS[entity[0]], word) if "&" in word else word


def is_escaped(words: Iterable[str]) -> bool:
    """Return whether Moses's tokeniser made these words. Where any of its characters is bare, `&amp;` is just text."""
    text = " ".join(words)
    return bool(_ENTITY.search(text)) and not _BARE.search(text)

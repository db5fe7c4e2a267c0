"""What a translation memory says about a unit, or about its text in one language."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from bitextkit.core.errors import BitextkitError

SCORE_PROPERTY = "x-score"
DOCUMENT_PROPERTY = "x-document"
Pairs = Sequence[tuple[str, str]]


class Details(NamedTuple):
    """A unit's id, dates and authors, its properties and its notes."""

    attributes: Pairs = ()
    """By their names in TMX, such as "tuid", "creationdate" and "changeid"."""
    properties: Pairs = ()
    """Each type and value. A type may come twice."""
    notes: Pairs = ()
    """Each author, who may be unknown, and text."""

    def with_properties(self, properties: Pairs) -> "Details":
        """They replace any of the same type."""
        types = {name for name, _ in properties}
        return self._replace(properties=(*(pair for pair in self.properties if pair[0] not in types), *properties))

    def fields(self) -> dict[str, Pairs]:
        return {name: pairs for name, pairs in zip(self._fields, self, strict=True) if pairs}

    @staticmethod
    def from_fields(fields: Mapping[str, Any]) -> "Details":
        return Details(*(tuple((name, text) for name, text in fields.get(part, ())) for part in Details._fields))

    def stored(self) -> str:
        """Return it for a column of `Bitext.metadata`."""
        return orjson.dumps(tuple(self)).decode() if any(self) else ""

    @staticmethod
    def from_stored(stored: str) -> "Details":
        if not stored:
            return NO_DETAILS
        return Details(*[tuple(map(tuple, pairs)) for pairs in orjson.loads(stored)])


NO_DETAILS = Details()


def combined(parts: Iterable[Details]) -> Details:
    """Return the details of units that have become one: the first one's attributes, and all else once."""
    distinct = [details for details in dict.fromkeys(parts) if any(details)]
    if len(distinct) < 2:
        return distinct[0] if distinct else NO_DETAILS
    properties = dict.fromkeys(pair for details in distinct for pair in details.properties)
    notes = dict.fromkeys(note for details in distinct for note in details.notes)
    return Details(distinct[0].attributes, tuple(properties), tuple(notes))


def typed_properties(properties: Mapping[str, str]) -> Pairs:
    """TMX wants "x-" before a type that it does not define. Trados's own, such as "Att::Client", stay as they are."""
    pairs = []
    for name, value in properties.items():
        if not isinstance(name, str) or not isinstance(value, str) or not name.strip() or not name.isprintable():
            raise BitextkitError(f"{name!r}: {value!r} is no property. Give a name and a text, such as client=Acme.")
        typed = name if name.startswith("x-") or "::" in name else f"x-{name}"
        if typed in (SCORE_PROPERTY, DOCUMENT_PROPERTY):
            raise BitextkitError(f'The property "{name}" is written by bitextkit itself. Choose another name.')
        pairs.append((typed, value.encode(errors="replace").decode()))
    return tuple(pairs)

"""Reading sentence pairs with labelled spans, as JSON Lines."""

from itertools import chain
from typing import Any, NamedTuple

import orjson

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_line_blocks

_SOURCE_NAMES = ("source", "src", "text")
_TARGET_NAMES = ("target", "tgt")


class AnnotatedPair(NamedTuple):
    source: str
    target: str
    spans: list[Any]
    record: dict[str, Any]
    """The whole object, as it was read."""


def _text(record: dict[str, Any], names: tuple[str, ...]) -> str | None:
    return next((record[name] for name in names if isinstance(record.get(name), str)), None)


def _parse(line: str, place: str) -> AnnotatedPair:
    try:
        record = orjson.loads(line) if line.strip() else {"source": "", "target": ""}
    except orjson.JSONDecodeError as error:
        raise BitextkitError(
            f"{place} is not JSON ({error.msg}, at character {error.pos + 1}). Write one whole object on each line."
        ) from None
    if isinstance(record, dict):
        source, target = _text(record, _SOURCE_NAMES), _text(record, _TARGET_NAMES)
        spans = record.get("spans", [])
        if source is not None and target is not None and isinstance(spans, list):
            return AnnotatedPair(source, target, spans, record)
    raise BitextkitError(f'{place} is not a JSON object with "source", "target" and a list of "spans".')


def read_spans(path: PathLike, encoding: str | None = None) -> list[AnnotatedPair]:
    """A blank line is an empty pair, but for those at the end.

    Zawgyi stays as it is, since the spans count its characters.
    """
    lines = list(chain.from_iterable(read_line_blocks(path, encoding)))
    while lines and not lines[-1].strip():
        lines.pop()
    name = label(path)
    if not lines:
        raise BitextkitError(f"{name} is empty. Check the path.")
    pairs = [_parse(line, f"{name}, line {number}") for number, line in enumerate(lines, 1)]
    if not any("spans" in pair.record for pair in pairs):
        raise BitextkitError(f'No line of {name} has "spans". Give the list of spans that name.')
    return pairs

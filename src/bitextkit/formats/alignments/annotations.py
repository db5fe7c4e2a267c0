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


def _parse(line: str) -> AnnotatedPair | None:
    try:
        record = orjson.loads(line) if line.strip() else {"source": "", "target": ""}
    except ValueError:
        return None
    if not isinstance(record, dict):
        return None
    source, target = _text(record, _SOURCE_NAMES), _text(record, _TARGET_NAMES)
    spans = record.get("spans", [])
    if source is None or target is None or not isinstance(spans, list):
        return None
    return AnnotatedPair(source, target, spans, record)


def read_spans(path: PathLike, encoding: str | None = None) -> list[AnnotatedPair]:
    """A blank line is an empty pair, but for those at the end.

    Zawgyi stays as it is, since the spans count its characters.
    """
    lines = list(chain.from_iterable(read_line_blocks(path, encoding)))
    while lines and not lines[-1].strip():
        lines.pop()
    pairs = []
    for number, line in enumerate(lines or [""], 1):
        pair = _parse(line)
        if pair is None:
            raise BitextkitError(
                f'{label(path)}, line {number} is not a JSON object with "source", "target" and a list of "spans".'
            )
        pairs.append(pair)
    if not any("spans" in pair.record for pair in pairs) and any(pair.source for pair in pairs):
        raise BitextkitError(f'No line of {label(path)} has "spans". Give the list of spans that name.')
    return pairs

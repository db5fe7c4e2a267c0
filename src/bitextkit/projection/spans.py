"""Projecting character spans and BIO labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.formats.alignments.conll import OUTSIDE, is_label
from bitextkit.projection.span_search import AlignedPair
from bitextkit.results.links import Links

Span = Mapping[str, Any]
"""It has "start" and "end", in code points, and whatever else the user likes."""
_MOST_DIGITS = 18


class _Entity(NamedTuple):
    kind: str
    tokens: range


def check_lines(links: Links, lines: Sequence[object], what: str) -> None:
    if not isinstance(links, Links):
        raise BitextkitError(
            f"Give the links that align_all or read_links returns, not a {type(links).__name__}. To project some of "
            "the pairs, align just those."
        )
    if isinstance(lines, str):
        raise BitextkitError(f"Give a list with the {what} of each pair, not one string.")
    if len(lines) != len(links):
        raise BitextkitError(
            f"There are {counted(len(links), 'pair')} but {counted(len(lines), 'line')} of {what}. They must match."
        )


def _warn_of_lost(line_of_span: Sequence[int]) -> None:
    if line_of_span:
        lines = listed(list(dict.fromkeys(line_of_span)))
        warn(f"No translation was found for {counted(len(line_of_span), 'span')}, on line {lines}.")


def _offset(span: Span, name: str) -> int:
    """Return -1 for what is no whole number. Data frames write 8 as 8.0, and CSV readers as "8"."""
    value = span.get(name) if isinstance(span, Mapping) else None
    if isinstance(value, str) and value.isdecimal() and len(value) <= _MOST_DIGITS:
        return int(value)
    return int(value) if isinstance(value, int | float | np.integer) and value % 1 == 0 else -1


def check_spans(sources: Iterable[str], spans: Iterable[Sequence[Span]]) -> None:
    for line, (text, line_spans) in enumerate(zip(sources, spans, strict=True), 1):
        for span in line_spans:
            start, end = _offset(span, "start"), _offset(span, "end")
            if not 0 <= start < end <= len(text):
                raise BitextkitError(
                    f'Line {line}: the span {span} does not fit a source of {len(text)} characters. It needs a "start" '
                    'and an "end", which count code points from 0.'
                )
            if span.get("text", text[start:end]) != text[start:end]:
                raise BitextkitError(
                    f'Line {line}: the span {start} to {end} is "{text[start:end]}", not "{span["text"]}". Offsets '
                    "count code points from 0, and the end is not included."
                )


def _moved(span: Span, pair: AlignedPair, targets: range) -> dict[str, Any] | None:
    if not targets:
        return None
    start, end = pair.characters(targets)
    return {**span, "start": start, "end": end, "text": pair.target[start:end]}


def project_spans(links: Links, spans: Sequence[Sequence[Span]]) -> Iterator[list[dict[str, Any] | None]]:
    """Yield each pair's spans with the target's "start", "end" and "text", or None for one that has no translation."""
    check_lines(links, spans, "spans")
    check_spans(links.source.sentences, spans)
    lost = []
    for number, line_spans in enumerate(spans):
        pair = AlignedPair(links, number)
        sources = [pair.tokens_in(_offset(span, "start"), _offset(span, "end")) for span in line_spans]
        projected = [_moved(span, pair, targets) for span, targets in zip(line_spans, pair.place(sources), strict=True)]
        lost += [number + 1] * projected.count(None)
        yield projected
    _warn_of_lost(lost)


def _entities(labels: Sequence[str], line: int) -> list[_Entity]:
    entities: list[_Entity] = []
    for token, label in enumerate(labels):
        if not is_label(label):
            raise BitextkitError(f'Line {line}: "{label}" is not a BIO label. Write O, B-PER or I-PER.')
        if label == OUTSIDE:
            continue
        prefix, _, kind = label.partition("-")
        if token and prefix in ("I", "E", "L") and labels[token - 1] in (f"B-{kind}", f"I-{kind}"):
            start = entities.pop().tokens.start
        else:
            start = token
        entities.append(_Entity(kind, range(start, token + 1)))
    return entities


def project_labels(links: Links, labels: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """Yield a BIO label for each target token, given one for each source token. BIOES and BILOU are read too."""
    check_lines(links, labels, "labels")
    for line, (line_labels, size) in enumerate(zip(labels, links.source.ids.lengths.tolist(), strict=True), 1):
        if len(line_labels) != size:
            raise BitextkitError(
                f"Line {line} has {counted(size, 'token')} but {counted(len(line_labels), 'label')}. Check --tokenized."
            )
    entities_by_line = [_entities(line_labels, line) for line, line_labels in enumerate(labels, 1)]
    lost = []
    for number, entities in enumerate(entities_by_line):
        pair = AlignedPair(links, number)
        projected = [OUTSIDE] * len(pair.target_spans)
        for entity, targets in zip(entities, pair.place([entity.tokens for entity in entities]), strict=True):
            if not targets:
                lost.append(number + 1)
            for token in targets:
                projected[token] = f"{'B' if token == targets.start else 'I'}-{entity.kind}"
        yield projected
    _warn_of_lost(lost)

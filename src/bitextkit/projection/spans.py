"""Projecting character spans and BIO labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.projection.span_search import Pair
from bitextkit.results.links import Links

Span = Mapping[str, Any]
"""It has "start" and "end", in code points, and whatever else the user likes."""
_OUTSIDE, _PREFIXES = "O", ("B-", "I-", "E-", "S-", "L-", "U-")


def check_lines(links: Links, lines: Sequence[object], what: str) -> None:
    if len(lines) != len(links):
        raise BitextkitError(
            f"There are {counted(len(links), 'pair')} but {counted(len(lines), 'line')} of {what}. They must match."
        )


def _warn_of_lost(lines: Sequence[int]) -> None:
    if lines:
        warn(
            f"No translation was found for {counted(len(lines), 'span')}, on line {listed(list(dict.fromkeys(lines)))}."
        )


def _offsets(span: Span) -> tuple[int, int]:
    """Return -1 for what is no whole number. Data frames write 8 as 8.0."""
    values = (span.get(name) if isinstance(span, Mapping) else None for name in ("start", "end"))
    start, end = (
        int(value) if isinstance(value, int | float | np.integer) and value % 1 == 0 else -1 for value in values
    )
    return start, end


def check_spans(sources: Iterable[str], spans: Iterable[Sequence[Span]]) -> None:
    for line, (text, own) in enumerate(zip(sources, spans, strict=True), 1):
        for span in own:
            start, end = _offsets(span)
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


def project_spans(links: Links, spans: Sequence[Sequence[Span]]) -> Iterator[list[dict[str, Any] | None]]:
    """Yield each pair's spans with the target's "start", "end" and "text", or None for one that has no translation."""
    check_lines(links, spans, "spans")
    check_spans(links.source.sentences, spans)
    lost = []
    for number, own in enumerate(spans):
        pair, found = Pair(links, number), list[dict[str, Any] | None]()
        for span, targets in zip(own, pair.place([pair.tokens_in(*_offsets(span)) for span in own]), strict=True):
            start, end = pair.characters(targets) if targets else (0, 0)
            found.append({**span, "start": start, "end": end, "text": pair.target[start:end]} if targets else None)
        lost += [number + 1] * found.count(None)
        yield found
    _warn_of_lost(lost)


def _entities(labels: Sequence[str], line: int) -> list[tuple[str, range]]:
    entities: list[tuple[str, range]] = []
    for n, label in enumerate(labels):
        if label != _OUTSIDE and not label.startswith(_PREFIXES):
            raise BitextkitError(f'Line {line}: "{label}" is not a BIO label. Write O, B-PER or I-PER.')
        if n and label[0] in "IEL" and labels[n - 1] in (f"B{label[1:]}", f"I{label[1:]}"):
            entities[-1] = label[2:], range(entities[-1][1].start, n + 1)
        elif label != _OUTSIDE:
            entities.append((label[2:], range(n, n + 1)))
    return entities


def project_labels(links: Links, labels: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """Yield a BIO label for each target token, given one for each source token. BIOES and BILOU are read too."""
    check_lines(links, labels, "labels")
    for line, (own, size) in enumerate(zip(labels, links.source.ids.lengths.tolist(), strict=True), 1):
        if len(own) != size:
            raise BitextkitError(
                f"Line {line} has {counted(size, 'token')} but {counted(len(own), 'label')}. Check --tokenized."
            )
    lost = []
    for number, entities in enumerate([_entities(own, line) for line, own in enumerate(labels, 1)]):
        pair = Pair(links, number)
        found = [_OUTSIDE] * len(pair.target_spans)
        for (kind, _), targets in zip(entities, pair.place([sources for _, sources in entities]), strict=True):
            found[targets.start : targets.stop] = [f"{'B' if n == targets.start else 'I'}-{kind}" for n in targets]
            lost += [number + 1] * (not targets)
        yield found
    _warn_of_lost(lost)

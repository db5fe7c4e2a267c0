"""Pairing documents by their names, which may be URLs, or by a list of pairs of names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from bitextkit.core.errors import listed, warn
from bitextkit.formats.io.reading import stem
from bitextkit.results.document import Document


class Match(NamedTuple):
    """The positions of two documents, and a score from 0 to 1."""

    source: int
    target: int
    score: float


_LAST_MARKER = re.compile(r"[._-][a-z]{2,3}(?:[_-][a-z]{2})?$")
_EXTENSION = re.compile(r"(\.\w{1,5})?(\.(gz|bz2|xz|zst))?$")
_PIECE = re.compile(r"[^/\\._=?&: -]+")
_FEWEST_FOR_ANY_WORD = 3


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _folded_stem(document: Document) -> str:
    return _folded(stem(document.name))


def _without_last_marker(documents: Sequence[Document]) -> Callable[[Document], str]:
    """Return a key without the language marker, such as `_fil`, that most of these names end in."""
    markers = Counter(match[0] for document in documents if (match := _LAST_MARKER.search(_folded_stem(document))))
    usual = "".join(marker for marker, count in markers.items() if 2 * count > len(documents))
    return lambda document: _folded_stem(document).removesuffix(usual)


def _pieces(document: Document) -> list[str]:
    return _PIECE.findall(_EXTENSION.sub("", _folded(unquote(document.name)), count=1))


def _without_any_marker(documents: Sequence[Document], others: Sequence[Document]) -> Callable[[Document], str]:
    """Return a key without the words, anywhere in a name, that most of these names have and few of the others."""
    here, there = (
        Counter(piece for document in side for piece in set(_pieces(document))) for side in (documents, others)
    )
    markers = {
        piece
        for piece, count in here.items()
        if 2 * count > len(documents) and 2 * there[piece] * len(documents) < count * len(others)
        if piece.isalpha() and (count >= _FEWEST_FOR_ANY_WORD or (piece.isascii() and 2 <= len(piece) <= 3))
    }
    return lambda document: " ".join(piece for piece in _pieces(document) if piece not in markers)


def _unique(keys: Iterable[tuple[str, int]]) -> dict[str, int]:
    rows = dict.fromkeys(keys)
    counts = Counter(name for name, _ in rows)
    return {name: number for name, number in rows if name and counts[name] == 1}


def by_names(sources: Sequence[Document], targets: Sequence[Document]) -> Iterator[Match]:
    """Names match but for case, extension and a language marker. One that could match several matches none."""
    left, right = dict(enumerate(sources)), dict(enumerate(targets))
    keys: list[Sequence[Callable[[Document], str]]] = [
        [lambda document: document.name] * 2,
        [_folded_stem] * 2,
        [_without_last_marker(sources), _without_last_marker(targets)],
        [_without_any_marker(sources, targets), _without_any_marker(targets, sources)],
    ]
    for source_key, target_key in keys:
        partners = _unique((target_key(document), number) for number, document in right.items())
        for name, number in _unique((source_key(document), number) for number, document in left.items()).items():
            if name in partners:
                del left[number], right[partners[name]]
                yield Match(number, partners[name], 1.0)


def _spellings(name: str) -> list[str]:
    """Return a name and each shorter end of its path, as Wikipedia titles are compared."""
    parts = _folded(unquote(name)).replace("_", " ").replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def finder(documents: Sequence[Document]) -> Callable[[str], int | None]:
    """Return a function that finds a document by its path, name, title or URL, unless that could mean several."""
    exact = _unique((name, n) for n, document in enumerate(documents) for name in (document.path, document.name))
    loose = _unique(
        (_spellings(name)[0], n)
        for n, document in enumerate(documents)
        for name in (document.path, document.name, stem(document.name))
    )
    return lambda name: exact.get(name, next((loose[key] for key in _spellings(name) if key in loose), None))


def by_list(
    sources: Sequence[Document], targets: Sequence[Document], names: Iterable[Sequence[str]]
) -> Iterator[Match]:
    """Rows that name no document here are passed over, since such lists cover more than a user has fetched."""
    find_source, find_target = finder(sources), finder(targets)
    target_of: dict[int, int] = {}
    taken_targets = set()
    doubled = []
    for row in names:
        source, target = find_source(row[0]), find_target(row[1])
        if source is None or target is None or target_of.get(source) == target:
            continue
        if source in target_of or target in taken_targets:
            doubled.append(f"{row[0]} and {row[1]}")
        else:
            target_of[source] = target
            taken_targets.add(target)
            yield Match(source, target, 1.0)
    if doubled:
        warn(f"A document can have only one partner, so these later pairs were passed over: {listed(doubled, 5)}.")

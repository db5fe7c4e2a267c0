"""Pairing documents by their names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from bitextkit.core.document import Document, DocumentPair, Pairing
from bitextkit.formats.files import stem
from bitextkit.text.sentences import DocumentLike, as_document

_MARKER = re.compile(r"[._-][a-z]{2,3}(?:[_-][a-z]{2})?$")


def _folded_stem(document: Document) -> str:
    return unicodedata.normalize("NFC", stem(document.name)).casefold()


def _unmarked(documents: Sequence[Document]) -> Callable[[Document], str]:
    """Return a key without the language marker, such as `_fil`, that most of these names end in."""
    markers = Counter(match[0] for document in documents if (match := _MARKER.search(_folded_stem(document))))
    usual = "".join(marker for marker, count in markers.items() if 2 * count > len(documents))
    return lambda document: _folded_stem(document).removesuffix(usual)


def _unique(documents: dict[int, Document], key: Callable[[Document], str]) -> dict[str, int]:
    keys = {number: key(document) for number, document in documents.items()}
    counts = Counter(keys.values())
    return {name: number for number, name in keys.items() if counts[name] == 1}


def pair_documents(sources: Sequence[DocumentLike], targets: Sequence[DocumentLike]) -> Pairing:
    """Pair the documents whose names match, but for case, extension and a language marker.

    A name that could match several documents matches none. Documents without names pair by position.
    """
    sides = [[as_document(document, name=str(n)) for n, document in enumerate(side)] for side in (sources, targets)]
    left, right = (dict(enumerate(side)) for side in sides)
    pairs = {}
    keys: list[Sequence[Callable[[Document], str]]] = [
        [lambda document: document.name] * 2,
        [_folded_stem] * 2,
        list(map(_unmarked, sides)),
    ]
    for source_key, target_key in keys:
        partners = _unique(right, target_key)
        for name, number in _unique(left, source_key).items():
            if name in partners:
                pairs[number] = DocumentPair(left.pop(number), right.pop(partners[name]))
    return Pairing([pairs[number] for number in sorted(pairs)], list(left.values()), list(right.values()))

"""Pairing documents by their names, which may be URLs, or by a list of pairs of names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from bitextkit.core.errors import listed, warn
from bitextkit.formats.io.reading import extension, stem
from bitextkit.results.document import Document


class Partners(NamedTuple):
    """The positions of two documents, and a score from 0 to 1."""

    source: int
    target: int
    score: float


_Key = Callable[[Document], str]
"""What is compared of a document's name. An empty key matches nothing."""

_LAST_MARKER = re.compile(r"[._-][a-z]{2,3}(?:[_-][a-z]{2})?$")
_EXTENSION = re.compile(r"(\.\w{1,5})?(\.(gz|bz2|xz|zst))?$")
_WORD = re.compile(r"[^/\\._=?&: -]+")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}")
_FEWEST_FOR_ANY_WORD = 3  # In fewer names, only what looks like a language code is a marker.
_BOOKS = "|".join(
    """gen exo lev num deu jos jdg rut [12]sa [12]ki [12]ch ezr neh est job psa pro ecc sng isa jer lam ezk dan hos jol
    amo oba jon mic nam hab zep hag zec mal mat mrk luk jhn act rom [12]co gal eph php col [12]th [12]ti tit phm heb jas
    [12]pe [123]jn jud rev tob jdt esg wis sir bar lje s3y sus bel [1-4]ma [12]es man ps2 oda pss eza [56]ez dag ps3
    [24]ba lba jub eno [123]mq rep lao frt bak oth int cnc glo tdx ndx xx[a-g]""".split()
)
# Paratext names a file by the book's number, its USFM code or both, with the project's name around them.
_BOOK_IN_NAME = (rf"[\da-c]\d[-_ ]?({_BOOKS})", rf"^({_BOOKS})", rf"({_BOOKS})$", r"^(\d\d)\D*$")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _name(document: Document) -> str:
    return document.name


def _folded_stem(document: Document) -> str:
    return _folded(stem(document.name))


def _bible_book(document: Document) -> str:
    if extension(document.name) not in ("sfm", "usfm"):
        return ""
    file_stem = _folded_stem(document).rpartition("/")[2]
    for pattern in _BOOK_IN_NAME:
        if book := re.search(pattern, file_stem):
            return book[1]
    return ""


def _without_last_marker(documents: Sequence[Document]) -> _Key:
    """Return a key without the language marker, such as `_fil`, that most of these names end in."""
    endings = (_LAST_MARKER.search(_folded_stem(document)) for document in documents)
    counts = Counter(ending[0] for ending in endings if ending)
    marker = next((ending for ending, count in counts.items() if 2 * count > len(documents)), "")
    return lambda document: _folded_stem(document).removesuffix(marker)


def _words(document: Document) -> list[str]:
    name = _folded(unquote(document.name))
    return _WORD.findall(_EXTENSION.sub("", name, count=1))


def _names_with_word(documents: Sequence[Document]) -> Counter[str]:
    return Counter(word for document in documents for word in set(_words(document)))


def _without_any_marker(documents: Sequence[Document], others: Sequence[Document]) -> _Key:
    """Return a key without the words, anywhere in a name, that most of these names have and few of the others."""
    other_counts = _names_with_word(others)
    markers = set()
    for word, count in _names_with_word(documents).items():
        in_most_names = 2 * count > len(documents)
        twice_as_common_here = count * len(others) > 2 * other_counts[word] * len(documents)
        may_be_marker = word.isalpha() if count >= _FEWEST_FOR_ANY_WORD else _LANGUAGE_CODE.fullmatch(word)
        if in_most_names and twice_as_common_here and may_be_marker:
            markers.add(word)
    return lambda document: " ".join(word for word in _words(document) if word not in markers)


def _unambiguous(keyed_positions: Iterable[tuple[str, int]]) -> dict[str, int]:
    """Return the position for each key that has only one."""
    distinct = dict.fromkeys(keyed_positions)
    counts = Counter(key for key, _ in distinct)
    return {key: position for key, position in distinct if key and counts[key] == 1}


def _by_key(documents: dict[int, Document], key: _Key) -> dict[str, int]:
    return _unambiguous((key(document), position) for position, document in documents.items())


def _keys(sources: Sequence[Document], targets: Sequence[Document]) -> Iterator[tuple[_Key, _Key]]:
    """Yield each side's way to compare names, the strictest first."""
    yield _name, _name
    yield _folded_stem, _folded_stem
    yield _without_last_marker(sources), _without_last_marker(targets)
    yield _without_any_marker(sources, targets), _without_any_marker(targets, sources)
    yield _bible_book, _bible_book


def by_names(sources: Sequence[Document], targets: Sequence[Document]) -> Iterator[Partners]:
    """Names match but for case, extension and a language marker. One that could match several matches none."""
    unpaired_sources, unpaired_targets = dict(enumerate(sources)), dict(enumerate(targets))
    for source_key, target_key in _keys(sources, targets):
        partners = _by_key(unpaired_targets, target_key)
        for key, source in _by_key(unpaired_sources, source_key).items():
            if key in partners:
                del unpaired_sources[source], unpaired_targets[partners[key]]
                yield Partners(source, partners[key], 1.0)
        if not unpaired_sources or not unpaired_targets:
            return


def _as_title(name: str) -> str:
    """Return a name in the form in which Wikipedia's titles are compared."""
    return _folded(unquote(name)).replace("_", " ").replace("\\", "/")


def finder(documents: Sequence[Document]) -> Callable[[str], int | None]:
    """Return a function that finds a document by its path, name, title or URL, unless that could mean several."""
    by_exact_name = _unambiguous(
        (name, position) for position, document in enumerate(documents) for name in (document.path, document.name)
    )
    by_title = _unambiguous(
        (_as_title(name), position)
        for position, document in enumerate(documents)
        for name in (document.path, document.name, stem(document.name))
    )

    def find(name: str) -> int | None:
        if name in by_exact_name:
            return by_exact_name[name]
        parts = _as_title(name).split("/")
        ends_of_path = ("/".join(parts[start:]) for start in range(len(parts)))
        return next((by_title[end] for end in ends_of_path if end in by_title), None)

    return find


def by_list(
    sources: Sequence[Document], targets: Sequence[Document], names: Iterable[Sequence[str]]
) -> Iterator[Partners]:
    """Rows that name no document here are passed over, since such lists cover more than a user has fetched."""
    find_source, find_target = finder(sources), finder(targets)
    target_of: dict[int, int] = {}
    taken_targets = set()
    passed_over = []
    for row in names:
        source, target = find_source(row[0]), find_target(row[1])
        if source is None or target is None or target_of.get(source) == target:
            continue
        if source in target_of or target in taken_targets:
            passed_over.append(f"{row[0]} and {row[1]}")
        else:
            target_of[source] = target
            taken_targets.add(target)
            yield Partners(source, target, 1.0)
    if passed_over:
        warn(f"A document can have only one partner, so these later pairs were passed over: {listed(passed_over, 5)}.")

"""Which of the given documents are new to a run, and which are earlier ones, changed or not.

A document is an earlier one if it has that one's name, and either its place on disk or some of its text. So this
month's report.txt does not replace last month's, but is called "report (2).txt".
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.documents.pairing import pair_documents
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, DocumentPair, Pairing
from bitextkit.runs.adding.earlier import EarlierRun
from bitextkit.runs.folder import origins_of
from bitextkit.text.languages import distance
from bitextkit.words.direction import runs_other_way

_NUMBER_IN_NAME = re.compile(r" \(\d+\)(?=(\.[^./]*)?$)")
_SAMPLED_PIECES = 200
_LONGEST_PIECE = 20
_LEAST_RESEMBLANCE = 0.25
_FEWEST_TO_JUDGE = 3  # Sentences.


class Combined(NamedTuple):
    pairing: Pairing
    """The earlier pairs in their places, and then the new ones."""
    fresh: set[int]
    """The pairs that are new or have changed."""
    origins: list[str]


def _text_of(document: Document) -> str:
    """Without blanks, so that it does not matter how a release cuts sentences."""
    return "".join("".join(document.sentences).split())


def _resemblance(first: Document, second: Document) -> float:
    """Return the share of the shorter text's pieces that the longer one has too."""
    shorter, longer = sorted(map(_text_of, (first, second)), key=len)
    size = min(max(len(shorter) // 4, 1), _LONGEST_PIECE)
    starts = range(0, max(len(shorter) - size, 0) + 1, len(shorter) // _SAMPLED_PIECES + 1)
    return sum(shorter[start : start + size] in longer for start in starts) / len(starts)


def _plain_name(document: Document) -> str:
    return _NUMBER_IN_NAME.sub("", document.name)


def _with_free_name(document: Document, taken: Collection[str]) -> Document:
    if document.name not in taken:
        return document
    suffix = PurePosixPath(document.name).suffix
    names = (f"{document.name.removesuffix(suffix)} ({number}){suffix}" for number in count(2))
    return replace(document, name=next(name for name in names if name not in taken))


def _sides(pairing: Pairing) -> list[list[Document]]:
    unpaired = pairing.unpaired_source, pairing.unpaired_target
    return [[*(pair[side] for pair in pairing), *unpaired[side]] for side in (0, 1)]


def _facing(given: Pairing, earlier: EarlierRun) -> Pairing:
    """Swap the sides if the two folders were given the other way round this time."""
    sources, targets = (
        [sentence for pair in given.pairs[:20] for sentence in pair[side].sentences[:100]] for side in (0, 1)
    )
    size = min(len(sources), len(targets))
    sample = Bitext.from_lines(sources[:size], targets[:size])
    if size < _FEWEST_TO_JUDGE or not runs_other_way(earlier.aligned, sample):
        return given
    logging.getLogger("bitextkit").info("The new documents run the other way round, so they are turned round.")
    pairs = [DocumentPair(target, source) for source, target in given]
    return Pairing(pairs, given.unpaired_target, given.unpaired_source, given.scores)


def _common_languages(given: Pairing, earlier: EarlierRun, folder: Path) -> list[str | None]:
    languages = []
    earlier_codes = earlier.aligned.source_language, earlier.aligned.target_language
    for name, documents, known in zip(("source", "target"), _sides(given), earlier_codes, strict=True):
        code = documents[0].language if documents else None
        if known and code and distance(known, code) is None:
            raise BitextkitError(f"The {name} language of {folder} is {known}, not {code}. Write to another folder.")
        languages.append(known or code)
    return languages


def _in_languages(pairing: Pairing, languages: Sequence[str | None]) -> Pairing:
    sources, targets = (
        [replace(document, language=language) for document in documents]
        for documents, language in zip(_sides(pairing), languages, strict=True)
    )
    paired = len(pairing)
    pairs = list(map(DocumentPair, sources[:paired], targets[:paired]))
    return Pairing(pairs, sources[paired:], targets[paired:], pairing.scores)


class _Shelf:
    """The run's document pairs, while the given ones are put among them."""

    def __init__(self, earlier: EarlierRun, folder: Path) -> None:
        self.pairs = list(earlier.pairing.pairs)
        self.scores = list(earlier.pairing.scores)
        self.origins = list(earlier.origins)
        self.fresh: set[int] = set()
        self.replaced: list[str] = []
        self.renamed: list[str] = []
        self._folder = folder
        self._names = [{pair[side].name for pair in self.pairs} for side in (0, 1)]
        self._met: set[tuple[int, int]] = set()
        self._namesakes = defaultdict[tuple[int, str], list[int]](list)
        for number, pair in enumerate(self.pairs):
            for side, document in enumerate(pair):
                self._namesakes[side, _plain_name(document)].append(number)

    def _likenesses(self, document: Document, side: int) -> Iterator[tuple[float, bool, int]]:
        for number in self._namesakes.get((side, _plain_name(document)), ()):
            earlier = self.pairs[number][side]
            if (number, side) not in self._met:
                same_place = origins_of([document], self._folder)[0] in self.origins[number].split()
                # A number that the user's own file has is part of its name.
                if earlier.name == document.name or _plain_name(document) == document.name:
                    yield same_place + _resemblance(earlier, document), earlier.name == document.name, number

    def update(self, documents: dict[int, Document]) -> bool:
        """Put one side or both in the place of their earlier selves. Return whether they have any."""
        likenesses = [likeness for side, document in documents.items() for likeness in self._likenesses(document, side)]
        likeness, _, number = max(likenesses, default=(0.0, False, 0))
        if likeness < _LEAST_RESEMBLANCE:
            return False
        self._met |= {(number, side) for side in documents}
        pair = list(self.pairs[number])
        changed = [side for side, document in documents.items() if _text_of(document) != _text_of(pair[side])]
        for side, document in documents.items() if changed else ():
            keeps_name = _plain_name(pair[side]) == document.name or pair[side].name == document.name
            pair[side] = replace(document, name=pair[side].name) if keeps_name else self._named(document, side)
        if changed:
            self.pairs[number] = DocumentPair(*pair)
            self.fresh.add(number)
            self.replaced.append(pair[changed[0]].name)
        places = self.origins[number].split() + origins_of(documents.values(), self._folder)
        self.origins[number] = " ".join(dict.fromkeys(places))
        return True

    def _named(self, document: Document, side: int) -> Document:
        named = _with_free_name(document, self._names[side])
        if named is not document and side == 0:
            self.renamed.append(named.name)
        self._names[side].add(named.name)
        return named

    def append(self, pair: DocumentPair, score: float) -> None:
        self.fresh.add(len(self.pairs))
        self.pairs.append(DocumentPair(*map(self._named, pair, (0, 1))))
        self.scores.append(score)
        self.origins.append(" ".join(origins_of(pair, self._folder)))


def _still_waiting(earlier: Sequence[Document], given: Sequence[Document]) -> list[Document]:
    """Return the earlier unpaired documents that were not given again."""
    by_name = {document.name: document for document in given}
    return [
        _with_free_name(document, by_name)
        for document in earlier
        if _plain_name(document) not in by_name
        or _resemblance(document, by_name[_plain_name(document)]) < _LEAST_RESEMBLANCE
    ]


def _pair_latecomers(unpaired: Sequence[Sequence[Document]], waiting: Sequence[Sequence[Document]]) -> Pairing:
    """A translation may come a month after its original."""
    sources, targets = ([*waiting[side], *unpaired[side]] for side in (0, 1))
    if not (waiting[0] and unpaired[1]) and not (waiting[1] and unpaired[0]):
        return Pairing([], sources, targets)
    late = pair_documents(sources, targets, by="names")
    if late:
        names = [source.name for source, _ in late]
        logging.getLogger("bitextkit").info(f"With the earlier run's documents, {listed(names)} found a partner.")
    return late


def combine(earlier: EarlierRun, given: Pairing, folder: Path) -> Combined:
    """Return all the documents that the run will have."""
    languages = _common_languages(given, earlier, folder)
    if not any(document.language for side in _sides(given) for document in side):
        given = _facing(given, earlier)
    shelf = _Shelf(earlier, folder)
    for pair, score in zip(given, given.scores or [1.0] * len(given), strict=True):
        if not shelf.update(dict(enumerate(pair))):
            shelf.append(pair, score)
    unpaired = [
        [document for document in documents if not shelf.update({side: document})]
        for side, documents in enumerate((given.unpaired_source, given.unpaired_target))
    ]
    earlier_unpaired = earlier.pairing.unpaired_source, earlier.pairing.unpaired_target
    late = _pair_latecomers(unpaired, list(map(_still_waiting, earlier_unpaired, _sides(given))))
    for pair in late:
        shelf.append(pair, 1.0)
    if shelf.replaced:
        warn(f"These documents have changed, and replace their earlier selves: {listed(shelf.replaced)}.")
    if shelf.renamed:
        warn(f"The run has other documents of the same names, so the new ones are called {listed(shelf.renamed)}.")
    pairing = Pairing(shelf.pairs, late.unpaired_source, late.unpaired_target, shelf.scores)
    return Combined(_in_languages(pairing, languages), shelf.fresh, shelf.origins)

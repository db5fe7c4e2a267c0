"""Between an alignment as numbers and as text, given the two documents."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from bitextkit.core.errors import BitextkitError
from bitextkit.results.beads import Beads, NumberedBead, check_numbers
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, DocumentPair
from bitextkit.text.sentences import DocumentLike, as_document, join_sentences


def beads_to_text(beads: Beads, source: DocumentLike, target: DocumentLike) -> Bitext:
    """Fill in the sentences that the beads number."""
    pair = DocumentPair(as_document(source), as_document(target))
    check_numbers(beads, pair)
    sources, targets = (
        [join_sentences([pair[side][number] for number in bead.numbers(side)]) for bead in beads] for side in (0, 1)
    )
    places = np.array([(0, *_bounds(bead.source), *_bounds(bead.target)) for bead in beads], np.int32).reshape(-1, 5)
    scores = np.array([_score(bead) for bead in beads])
    return Bitext(sources, targets, scores, places, [pair], pair.source.language, pair.target.language)


def _score(bead: NumberedBead) -> float:
    return float(bool(bead.source and bead.target)) if bead.score is None else bead.score


def _bounds(numbers: tuple[int, ...]) -> tuple[int, int]:
    return min(numbers, default=0), max(numbers, default=-1) + 1


def _squeezed(text: str) -> str:
    return "".join(text.replace(" ~~~ ", " ").split())  # hunalign joins sentences with ~~~.


class Finder:
    """Finds texts as runs of whole sentences, each after the one before if it can."""

    def __init__(self, sentences: Iterable[str]) -> None:
        squeezed = list(map(_squeezed, sentences))
        self._whole = "".join(squeezed)
        self._offsets = list(accumulate(map(len, squeezed), initial=0))
        self._starting = {offset: number for number, offset in enumerate(self._offsets)}
        self._ending = {offset: number for number, offset in reversed(list(enumerate(self._offsets)))}
        self._cursor = 0

    def go_to(self, sentence: int) -> None:
        self._cursor = self._offsets[sentence]

    def _search_from(self, start: int, text: str) -> int:
        while (start := self._whole.find(text, start)) >= 0:
            if start in self._starting and start + len(text) in self._ending:
                break
            start += 1
        return start

    def find(self, text: str, anywhere: bool = True) -> range | None:
        """Return the numbers of the sentences. With `anywhere`, they may also come before the last ones found."""
        text = _squeezed(text)
        start = self._search_from(self._cursor, text)
        if start < 0 and anywhere:
            start = self._search_from(0, text)
        if start < 0:
            return None
        self._cursor = start + len(text)
        return range(self._starting[start], self._ending[self._cursor])


def _numbers(texts: Sequence[str], document: Document) -> list[tuple[int, ...]]:
    finder = Finder(document.sentences)
    runs = []
    for line, text in enumerate(texts, 1):
        numbers = finder.find(text)
        if numbers is None:
            raise BitextkitError(
                f'The text of line {line}, "{text[:40]}", is not a run of sentences in '
                f"{document.path or 'the document'}. Check the files and their order."
            )
        runs.append(tuple(numbers))
    return runs


def text_to_beads(bitext: Bitext, source: DocumentLike, target: DocumentLike) -> Beads:
    """Find each pair's sentences in the documents, going on from the pair before."""
    sources, targets = _numbers(bitext.sources, as_document(source)), _numbers(bitext.targets, as_document(target))
    beads = map(NumberedBead, sources, targets, bitext.scores.tolist())
    return Beads([bead for bead in beads if bead.source or bead.target])

"""Between an alignment as numbers and as text, given the two documents."""

from itertools import accumulate

import numpy as np

from bitextkit.core.beads import Beads, NumberedBead
from bitextkit.core.bitext import Bitext
from bitextkit.core.document import Document, DocumentPair
from bitextkit.core.errors import BitextkitError
from bitextkit.text.sentences import DocumentLike, as_document, join_sentences


def beads_to_text(beads: Beads, source: DocumentLike, target: DocumentLike) -> Bitext:
    """Fill in the sentences that the beads number."""
    sides = []
    for side, document in enumerate(pair := DocumentPair(as_document(source), as_document(target))):
        numbers = [(bead.source, bead.target)[side] for bead in beads]
        if (highest := max((n for row in numbers for n in row), default=-1)) >= len(document):
            raise BitextkitError(
                f"The beads name sentence {highest:,}, but {document.path or 'the document'} has only "
                f"{len(document):,}, counted from 0. Check the files and their order."
            )
        sides.append([join_sentences([document[n] for n in row]) for row in numbers])
    bounds = [(0, *_bounds(bead.source), *_bounds(bead.target)) for bead in beads]
    scores = [float(bool(bead.source and bead.target)) if bead.score is None else bead.score for bead in beads]
    places = np.array(bounds, np.int32).reshape(-1, 5)
    return Bitext(sides[0], sides[1], np.array(scores), places, [pair], pair.source.language, pair.target.language)


def _bounds(numbers: tuple[int, ...]) -> tuple[int, int]:
    return min(numbers, default=0), max(numbers, default=-1) + 1


def _squeezed(text: str) -> str:
    return "".join(text.replace(" ~~~ ", " ").split())  # hunalign joins sentences with ~~~.


def _numbers(texts: list[str], document: Document) -> list[tuple[int, ...]]:
    sentences = list(map(_squeezed, document))
    whole, offsets = "".join(sentences), list(accumulate(map(len, sentences), initial=0))
    starting = {offset: number for number, offset in enumerate(offsets)}
    ending = {offset: number for number, offset in reversed(list(enumerate(offsets)))}

    def find(text: str, start: int) -> int:
        while (start := whole.find(text, start)) >= 0 and not (start in starting and start + len(text) in ending):
            start += 1
        return start

    found, cursor = list[tuple[int, ...]](), 0
    for line, text in enumerate(map(_squeezed, texts), 1):
        start = find(text, cursor)
        if start < 0 and (start := find(text, 0)) < 0:
            raise BitextkitError(
                f'The text of line {line}, "{texts[line - 1][:40]}", is not a run of sentences in '
                f"{document.path or 'the document'}. Check the files and their order."
            )
        cursor = start + len(text)
        found.append(tuple(range(starting[start], ending[cursor])))
    return found


def text_to_beads(bitext: Bitext, source: DocumentLike, target: DocumentLike) -> Beads:
    """Find each pair's sentences in the documents, going on from the pair before."""
    sides = _numbers(list(bitext.sources), as_document(source)), _numbers(list(bitext.targets), as_document(target))
    return Beads([bead for bead in map(NumberedBead, *sides, bitext.scores.tolist()) if bead.source or bead.target])

"""Between an alignment as numbers and as text, given the two documents."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.errors import BitextkitError
from bitextkit.results.beads import Beads, NumberedBead, as_first_split, check_numbers
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.boundaries.edits import edited
from bitextkit.sentences.boundaries.fitting import cuts_to_fit
from bitextkit.sentences.finder import Finder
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
    """Find each pair's sentences in the documents, going on from the pair before.

    Pairs that hold pieces of one sentence give one bead.
    """
    given = [DocumentPair(as_document(source), as_document(target))]
    texts = bitext.sources, bitext.targets
    cuts = [cuts_to_fit(given, side, texts[side], [True] * len(bitext)) for side in (0, 1)]
    (pair,) = edited(given, np.concatenate(cuts))
    beads = map(NumberedBead, *map(_numbers, texts, pair), bitext.scores.tolist())
    return as_first_split([bead for bead in beads if bead.source or bead.target], pair)

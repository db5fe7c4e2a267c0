"""Aligning the sentences of documents."""

from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from bitextkit.core.bitext import Bitext
from bitextkit.core.document import DocumentPair
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.progress import track
from bitextkit.core.threads import use_threads
from bitextkit.sentences.engine import MOST_PASSES, passes, shipped_weights
from bitextkit.sentences.layout import Layout
from bitextkit.text.sentences import DocumentLike, as_document
from bitextkit.words.word_pairs import WordPairs

_UNRELATED = 0.25


def _as_pairs(
    source: Iterable[tuple[DocumentLike, DocumentLike]] | DocumentLike, target: DocumentLike | None
) -> list[DocumentPair]:
    pairs = list(source) if target is None else [(source, target)]
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise BitextkitError("Give two documents, or one list of document pairs such as pair_documents returns.")
    return [DocumentPair(as_document(pair[0]), as_document(pair[1])) for pair in pairs]  # type: ignore[arg-type]


def _warn_of_unrelated(bitext: Bitext, sizes: Sequence[int]) -> None:
    expected = np.bincount(bitext.places[:, 0], bitext.scores, len(sizes))
    names = [
        f"{pair.source.path or f'source {number}'} and {pair.target.path or f'target {number}'}"
        for number, (pair, size) in enumerate(zip(bitext.documents, sizes, strict=True))
        if expected[number] < _UNRELATED * size
    ]
    if names:
        warn(
            f"These look unrelated, so their pairs have low scores: {listed(names, 5)}. Check that they "
            "translate each other."
        )


def align_sentences(
    source: Iterable[tuple[DocumentLike, DocumentLike]] | DocumentLike,
    target: DocumentLike | None = None,
    *,
    threads: int | None = None,
) -> Bitext:
    """Align two documents, or a list of document pairs, which then learn from each other.

    A document may be a list of sentences, or one string of running text. Every sentence ends up in
    exactly one bead.
    """
    layout = Layout(_as_pairs(source, target))
    height, width = layout.corners[-1]
    if not height or not width:
        points = np.outer(np.arange(height + width + 1), [height > 0, width > 0])
        return layout.bitext(points, np.zeros(height + width))
    with use_threads(threads):
        found = passes(layout.sides(), WordPairs.none(), shipped_weights())
        (last,) = deque(track(found, "Aligning sentences", MOST_PASSES), maxlen=1)
    bitext = layout.bitext(last.path.points, last.confidence)
    _warn_of_unrelated(bitext, np.diff(layout.corners, axis=0).min(axis=1).tolist())
    return bitext

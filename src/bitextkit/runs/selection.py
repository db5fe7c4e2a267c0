"""Which beads go into the corpus, and a reason for everything that does not."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from bitextkit.core.arrays import offsets_of
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Pairing
from bitextkit.runs.result import Leftover
from bitextkit.sharding.paged import paged
from bitextkit.text.sentences import join_sentences
from bitextkit.text.tokens import tokenize
from bitextkit.words.blocks import MAX_TOKENS

_LONGEST_NAME = 30  # Longer text that is the same on both sides was not translated.


def _reason(source: str, target: str, score: float, threshold: float) -> str:
    if not source.strip() or not target.strip():
        return "no translation found"
    if source == target and sum(map(str.isalpha, source)) > _LONGEST_NAME:
        return "same text on both sides"
    if any(len(text) > MAX_TOKENS and len(tokenize(text)) > MAX_TOKENS for text in (source, target)):
        return "too long"
    return "low score" if score < threshold else ""


def _unpaired(pairing: Pairing) -> Iterator[Leftover]:
    reason = "document has no partner"
    for document in pairing.unpaired_source:
        yield from (Leftover(text, "", 0.0, reason, document.name, "") for text in document if text.strip())
    for document in pairing.unpaired_target:
        yield from (Leftover("", text, 0.0, reason, "", document.name) for text in document if text.strip())


def with_the_rest(mined: Bitext) -> Bitext:
    """Add a one-sided bead for each sentence that was not mined, and put the beads in the source's order."""
    sizes, rows = np.array([list(map(len, pair)) for pair in mined.documents]).reshape(-1, 2), [mined.places]
    for side in (0, 1):
        starts, numbers = offsets_of(sizes[:, side]), np.arange(len(sizes)).repeat(sizes[:, side])
        free = np.setdiff1d(np.arange(starts[-1]), starts[mined.places[:, 0]] + mined.places[:, 1 + 2 * side], True)
        numbers = numbers[free]
        own, other = (free - starts[numbers])[:, None] + [0, 1], np.tile(side * sizes[numbers, :1], 2)
        rows.append(np.column_stack([numbers, *((other, own) if side else (own, other))]))
    places = np.concatenate(rows, dtype=np.int32)
    order, scores = np.lexsort(places.T[::-1]), np.pad(mined.scores, (0, len(places) - len(mined)))
    return Bitext.of_documents(mined.documents, places[order], scores[order], join_sentences)


def select(pairing: Pairing, aligned: Bitext, threshold: float) -> tuple[Bitext, Sequence[Leftover]]:
    """Return the pairs that are probably right, and all other text."""
    kept = np.ones(len(aligned), bool)

    def left_over() -> Iterator[Leftover]:
        for number, (source, target, score, _, _, document) in enumerate(aligned):
            if reason := _reason(source, target, score, threshold):
                kept[number] = False
                if source.strip() or target.strip():
                    yield Leftover(source, target, score, reason, *(side.name for side in pairing[document]))

    leftovers = paged(chain(left_over(), _unpaired(pairing)))
    return aligned.select(kept), leftovers

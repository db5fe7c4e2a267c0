"""Which beads go into the corpus, and a reason for everything that does not."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of
from bitextkit.results.bitext import Bead, Bitext
from bitextkit.results.document import Pairing
from bitextkit.results.places import documents_of, new_places, starts_of
from bitextkit.results.review import DELETED, Row, correction_of, is_untranslated
from bitextkit.runs.result import Leftover
from bitextkit.sharding.paged import paged
from bitextkit.text.sentences import join_sentences
from bitextkit.text.tokens import tokenize
from bitextkit.words.blocks import MAX_TOKENS


def _reason(bead: Bead, correction: Row | None, threshold: float) -> str:
    """Return why a bead is left over, or nothing if it is not."""
    if correction and correction.state == DELETED:
        return "deleted in review"
    if not bead.source.strip() or not bead.target.strip():
        return "no translation found"
    chosen = correction is not None and correction.chosen
    if not chosen and is_untranslated(bead.source, bead.target):
        return "same text on both sides"
    if any(len(text) > MAX_TOKENS and len(tokenize(text)) > MAX_TOKENS for text in (bead.source, bead.target)):
        return "too long"
    return "low score" if bead.score < threshold and not chosen else ""


def _unpaired(pairing: Pairing) -> Iterator[Leftover]:
    reason = "document has no partner"
    for document in pairing.unpaired_source:
        yield from (Leftover(text, "", 0.0, reason, document.name, "") for text in document if text.strip())
    for document in pairing.unpaired_target:
        yield from (Leftover("", text, 0.0, reason, "", document.name) for text in document if text.strip())


def _not_mined(mined: Bitext, side: int) -> Ints:
    """Return a place for each of a side's other sentences. Those of the target come after their document's source."""
    sizes = np.array([len(pair[side]) for pair in mined.documents], np.int64)
    offsets = offsets_of(sizes)
    taken = offsets[documents_of(mined.places)] + starts_of(mined.places, side)
    free = np.setdiff1d(np.arange(offsets[-1]), taken, assume_unique=True)
    documents = np.arange(len(sizes)).repeat(sizes)[free]
    spans = (free - offsets[documents])[:, None] + [0, 1]
    if side == 0:
        return new_places(documents, spans, np.zeros_like(spans))
    source_ends = np.array([len(pair.source) for pair in mined.documents], np.int64)[documents]
    return new_places(documents, np.column_stack([source_ends, source_ends]), spans)


def with_the_rest(mined: Bitext) -> Bitext:
    """Add a one-sided bead for each sentence that was not mined, and put the beads in the source's order."""
    places = np.concatenate([mined.places, _not_mined(mined, 0), _not_mined(mined, 1)], dtype=np.int32)
    scores = np.pad(mined.scores, (0, len(places) - len(mined)))
    order = np.lexsort(places.T[::-1])
    return Bitext.of_documents(mined.documents, places[order], scores[order], join_sentences)


def select(pairing: Pairing, aligned: Bitext, threshold: float) -> tuple[Bitext, Sequence[Leftover]]:
    """Return the pairs that are probably right or that a person made, and all other text."""
    kept = np.ones(len(aligned), bool)

    def left_over() -> Iterator[Leftover]:
        for number, bead in enumerate(aligned):
            reason = _reason(bead, correction_of(aligned, bead), threshold)
            kept[number] = not reason
            if reason and (bead.source.strip() or bead.target.strip()):
                source, target = pairing[bead.document]
                yield Leftover(bead.source, bead.target, bead.score, reason, source.name, target.name)

    leftovers = paged(chain(left_over(), _unpaired(pairing)))
    return aligned.select(kept), leftovers

"""Which beads go into the corpus, and a reason for everything that does not."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from bitextkit.core.arrays import Bools, Ints, offsets_of
from bitextkit.filtering.clean import junk_reasons, without_markers
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Pairing
from bitextkit.results.places import documents_of, new_places, starts_of
from bitextkit.results.review import DELETED, CorrectedBitext, Row, correction_of
from bitextkit.results.scored_pairs import DELETED_IN_REVIEW, EMPTY_SIDE, KEPT, LOW_SCORE, REASONS
from bitextkit.runs.result import Leftover
from bitextkit.runs.set_aside import set_aside_leftovers
from bitextkit.sharding.paged import paged, rows_of
from bitextkit.text.sentences import join_sentences

NO_PARTNER = "document has no partner"


def _decisions(aligned: Bitext) -> Iterator[tuple[int, Row]]:
    """Yield the beads that came from a person's rows, with those."""
    if isinstance(aligned, CorrectedBitext):
        for number, bead in enumerate(aligned):
            if correction := correction_of(aligned, bead):
                yield number, correction


def _left_over(aligned: Bitext, reasons: Ints) -> Iterator[Leftover]:
    left_over = reasons != KEPT
    beads = aligned.select(left_over)
    for texts, reason, names in zip(
        beads.scored_texts(), rows_of(reasons[left_over]), beads.document_names(), strict=True
    ):
        source, target, score = texts
        if source.strip() or target.strip():
            wording = "no translation found" if reason == EMPTY_SIDE else REASONS[reason]
            yield Leftover(source, target, score, wording, *names)


def _unpaired(pairing: Pairing) -> Iterator[Leftover]:
    for document in pairing.unpaired_source:
        yield from (Leftover(text, "", 0.0, NO_PARTNER, document.name, "") for text in document if text.strip())
    for document in pairing.unpaired_target:
        yield from (Leftover("", text, 0.0, NO_PARTNER, "", document.name) for text in document if text.strip())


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


def select(
    pairing: Pairing,
    aligned: Bitext,
    threshold: float,
    *,
    keep_all: bool = False,
    mined: bool = False,
    settled: Bools | None = None,
    as_written: Bools | None = None,
    earlier_junk: Ints | None = None,
) -> tuple[Bitext, Sequence[Leftover]]:
    """Return the clean pairs that are probably right or that a person made, and all other text.

    With `keep_all` nothing is cleaned away. The `settled` beads were in an earlier corpus, and stay unless deleted.
    Those that are `as_written` keep their bullets. `earlier_junk` has the reasons that an earlier run found.
    """
    reasons = np.select([~aligned.two_sided, aligned.scores < threshold], [EMPTY_SIDE, LOW_SCORE], KEPT).astype(np.int8)
    protected = np.zeros(len(aligned), bool)
    verbatim = np.zeros(len(aligned), bool) if as_written is None else as_written.copy()
    for number, correction in _decisions(aligned):
        if correction.state == DELETED:
            reasons[number] = DELETED_IN_REVIEW
        elif correction.chosen and reasons[number] == LOW_SCORE:
            reasons[number] = KEPT
        protected[number] = correction.decided
        verbatim[number] |= correction.edited or correction.has_checked_links
    if settled is not None:
        reasons[settled & (reasons == LOW_SCORE)] = KEPT
        protected |= settled
    if keep_all or not aligned:
        corpus = aligned.select(reasons == KEPT)
    else:
        if earlier_junk is not None:
            reasons = np.where((reasons == KEPT) & ~protected, earlier_junk, reasons)
        guessed = np.less(pairing.scores, 1) if len(pairing.scores) else np.zeros(len(pairing), bool)
        reasons = junk_reasons(aligned, reasons, protected, threshold, None if mined else guessed)
        corpus = without_markers(aligned.select(reasons == KEPT), verbatim[reasons == KEPT])
    leftovers = chain(_left_over(aligned, reasons), _unpaired(pairing), set_aside_leftovers(pairing))
    return corpus, paged(leftovers)

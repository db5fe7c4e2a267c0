"""Aligning a review's sentences again, between the rows that a person has decided.

The sentences carry their paragraphs, times, labels and translation. The first alignment may also have had a
dictionary, an encoder or moved blocks, and what is left of those is its scores. So its rows give way only where it
was in doubt and the new alignment is surer, and only in the documents that a person has worked on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from bitextkit.formats.alignments.review_rows import document_of
from bitextkit.results.beads import groups_that_share
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import DocumentPair
from bitextkit.results.review import GOOD_SCORE, Review, Row, Sentence
from bitextkit.sentences.align import align_pairs
from bitextkit.sentences.methods import AutoSentences
from bitextkit.words.model import WordModel

_LIKELY = 0.8  # The page shows such a row in green.


def _in_reading_order(rows: Sequence[Row], side: int) -> list[Sentence]:
    """Undo any moves."""
    sentences = [sentence for row in rows for sentence in row.sides[side]]
    return sorted(sentences, key=lambda sentence: sentence.number or 0)


def _stretches(review: Review) -> Iterator[list[Row]]:
    """Yield each decided row alone, and the runs of other rows."""
    for (_, decided), group in groupby(review.rows, lambda row: (row.document, row.decided)):
        rows = list(group)
        yield from ([row] for row in rows) if decided else [rows]


def _as_documents(stretch: Sequence[Row], review: Review) -> DocumentPair:
    rows = [row for row in stretch if row.kept]
    return DocumentPair(*(document_of(_in_reading_order(rows, side), review.languages[side]) for side in (0, 1)))


def _new_rows(stretch: Sequence[Row], aligned: Bitext) -> list[Row]:
    source, target = (_in_reading_order(stretch, side) for side in (0, 1))
    return [
        Row(
            source=[source[position] for position in bead.source_indices],
            target=[target[position] for position in bead.target_indices],
            score=round(bead.score, 4),
            document=stretch[0].document,
        )
        for bead in aligned
    ]


def _mean_score(rows: Sequence[Row]) -> float | None:
    scores = [row.probability for row in rows if row.paired]
    return fmean(scores) if scores else None


def _is_surer(new: Sequence[Row], old: Sequence[Row]) -> bool:
    """An unpaired row has no score: leaving sentences unpaired is taken to be as sure as a pair that is just good."""
    new_score, old_score = (GOOD_SCORE if score is None else score for score in map(_mean_score, (new, old)))
    return old_score < _LIKELY and new_score > old_score


def _better_rows(old: Sequence[Row], new: Sequence[Row], trust_old: bool) -> Iterator[Row]:
    """Choose between two alignments of a stretch, in each part where they group the sentences differently."""
    rows = [*old, *new]
    keys = ([(side, id(sentence)) for side in (0, 1) for sentence in row.sides[side]] for row in rows)
    for group in groups_that_share(keys):
        old_part = [rows[position] for position in group if position < len(old)]
        new_part = [rows[position] for position in group if position >= len(old)]
        is_guess = trust_old and not any(row.moved for row in old_part)
        if len(old_part) == len(new_part) == 1:
            yield old_part[0] if is_guess else old_part[0]._replace(score=new_part[0].score, traces=None)
        else:
            yield from old_part if is_guess and not _is_surer(new_part, old_part) else new_part


def realigned(review: Review, model: WordModel | None) -> Review:
    """Align the sentences of the undecided rows again, with what the decided ones teach."""
    due = {row.document for row in review.rows if row.decided or row.moved or not review.aligned}
    if not due:
        return review
    stretches = list(_stretches(review))
    pairs = [_as_documents(stretch, review) for stretch in stretches]
    aligned = align_pairs(AutoSentences(), pairs, models=[model] if model else []).by_document()
    rows: list[Row] = []
    for stretch, beads in zip(stretches, aligned, strict=True):
        if stretch[0].decided or stretch[0].document not in due:
            rows += stretch
        else:
            rows += _better_rows(stretch, _new_rows(stretch, beads), review.aligned)
    return replace(review, rows=rows, aligned=True)

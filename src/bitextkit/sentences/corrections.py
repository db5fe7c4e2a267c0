"""Finding a person's rows in the documents, by their text. The documents may have grown or been renamed."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.formats.alignments.review_rows import (
    beads_to_review,
    bitext_to_review,
    names_of,
    sentence_of,
    side_text,
)
from bitextkit.results.beads import Beads, NumberedBead
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, DocumentPair
from bitextkit.results.review import CONFIRMED, Review, Row, Sentence
from bitextkit.sentences.boundaries.edits import DOCUMENT, NO_EDITS, edited
from bitextkit.sentences.boundaries.fitting import cuts_to_fit
from bitextkit.sentences.finder import MOST_MISSED, Finder

Fixed = Review | Beads | Bitext
_SAME_DOCUMENT = 0.5  # The share of a review's sentences that a document must still have.


@dataclass(frozen=True, repr=False)
class Placed(Review):
    """The decided rows alone, with the numbers that their sentences and documents have in some document pairs."""

    unplaced: Review | None = None
    """Those whose text is not in the documents."""


class _Spot(NamedTuple):
    """Where a sentence stands in one side of a review."""

    row: int
    position: int


class _Located(NamedTuple):
    pair: int | None
    """None for text that is in no document: what was typed, and blank lines."""
    sentences: list[Sentence]
    """What takes the place of a review's sentence."""


def _as_now_split(beads: Beads, pair: DocumentPair) -> Beads:
    """Beads count the sentences that the documents had before any were cut to fit."""
    pieces = [defaultdict[int, list[int]](list) for _ in pair]
    for side, document in enumerate(pair):
        for number, (origin, _) in enumerate(document.origins):
            pieces[side][origin].append(number)

    def numbers(bead: NumberedBead, side: int) -> tuple[int, ...]:
        if not pieces[side]:
            return bead.numbers(side)
        return tuple(piece for origin in bead.numbers(side) for piece in pieces[side][origin])

    return Beads([NumberedBead(numbers(bead, 0), numbers(bead, 1), bead.score) for bead in beads])


def _as_review(fixed: Fixed, pairs: Sequence[DocumentPair]) -> Review:
    """All of a bitext's pairs count as confirmed, and all beads."""
    if isinstance(fixed, Review):
        return fixed
    if isinstance(fixed, Bitext):
        review = bitext_to_review(fixed)
        return replace(review, rows=[row._replace(state=row.state or CONFIRMED) for row in review])
    if len(pairs) != 1:
        raise BitextkitError("Beads describe one document pair. For folders, fix them with a review file.")
    fixed = _as_now_split(fixed, pairs[0])
    review = beads_to_review(fixed, pairs[0])
    for side in (0, 1):
        for number, uses in Counter(number for bead in fixed for number in bead.numbers(side)).most_common(1):
            if uses > 1:
                raise BitextkitError(f'"{pairs[0][side][number][:40]}" is in two fixed beads. Leave it in one.')
    given = {(bead.source, bead.target) for bead in fixed}
    rows = [row._replace(state=CONFIRMED) if (row.numbers(0), row.numbers(1)) in given else row for row in review]
    return replace(review, rows=rows)


def _texts(rows: Sequence[Row]) -> set[str]:
    return {sentence.in_document for row in rows for side in row.sides for sentence in side} - {""}


def _where_to_look(
    review: Review, rows_of_documents: dict[int, list[Row]], pairs: Sequence[DocumentPair]
) -> dict[int, Sequence[int]]:
    """Return the pairs that each corrected document may be: by its names if its text agrees, else by its text."""
    by_names = {names: number for number, names in enumerate(names_of(pairs)) if any(names)}
    candidates: dict[int, Sequence[int]] = {}
    claimed = set()
    seekers = defaultdict[str, list[int]](list)
    needed_votes = {}
    for document, rows in rows_of_documents.items():
        names = review.documents[document]
        namesake = by_names.get(names)
        candidates[document] = [] if namesake is None else [namesake]
        if namesake is None and len(review.documents) == 1:
            candidates[document] = range(len(pairs))
            continue
        texts = _texts(rows)
        enough = _SAME_DOCUMENT * len(texts)
        if namesake is not None and len(texts.intersection(_sentences_of(pairs[namesake]))) >= enough:
            claimed.add(namesake)
        else:
            needed_votes[document] = enough
            for text in texts:
                seekers[text].append(document)
    for number, pair in enumerate(pairs):
        if seekers and number not in claimed:
            shared = seekers.keys() & _sentences_of(pair)
            for document, votes in Counter(document for text in shared for document in seekers[text]).items():
                if votes >= needed_votes[document]:
                    candidates[document] = [number]
                    needed_votes[document] = votes + 1
    return candidates


def _sentences_of(pair: DocumentPair) -> Iterator[str]:
    yield from pair.source
    yield from pair.target


def _passages(rows: Sequence[Row], side: int) -> list[list[_Spot]]:
    """Return what to look for, in the document's order: a row's neighbouring sentences, or the pieces of a cut one."""
    pieces = defaultdict[int, list[_Spot]](list)
    for row_number, row in enumerate(rows):
        for position, sentence in enumerate(row.sides[side]):
            if sentence.number is not None:
                pieces[sentence.number].append(_Spot(row_number, position))
    passages: list[list[_Spot]] = []
    for number, spots in sorted(pieces.items()):
        row_number, position = spots[0]
        if len(spots) == 1 and pieces.get(number - 1) == [_Spot(row_number, position - 1)]:
            passages[-1] += spots
        else:
            passages.append(list(spots))
    return passages


def _renumbered(sentences: Sequence[Sentence], document: Document, lines: range, linked: bool) -> list[list[Sentence]]:
    """Return what takes the place of each sentence of a passage that was found at these lines."""
    current = [sentence_of(document, line, document[line]) for line in lines]
    if [sentence.in_document for sentence in sentences] == [line.text for line in current]:
        return [
            [line._replace(text=old.text, tokens=old.tokens, original=old.original, traces=old.traces)]
            for old, line in zip(sentences, current, strict=True)
        ]
    is_cut = len({sentence.number for sentence in sentences}) < len(sentences)
    if not is_cut and not linked and all(sentence.original is None for sentence in sentences):
        return [current, *([] for _ in sentences[1:])]
    # The person's sentences become pieces of the first line, and any other lines stay beside them without text.
    first_line, *other_lines = current
    pieces = [[sentence._replace(number=first_line.number, original="")] for sentence in sentences]
    pieces[0] = [pieces[0][0]._replace(original=first_line.text)]
    pieces[-1] += [line._replace(text="", tokens=[], original=line.text) for line in other_lines]
    return pieces


def _locate_side(
    rows: Sequence[Row], side: int, pairs: Sequence[DocumentPair], candidates: Sequence[int]
) -> dict[_Spot, _Located | None]:
    """Return where the sentences of the decided rows are, or None for those that are not there."""
    documents = [pairs[number][side] for number in candidates]
    finder = Finder(sentence for document in documents for sentence in document.sentences)
    starts = list(accumulate(map(len, documents), initial=0))
    located: dict[_Spot, _Located | None] = {}
    missed = 0
    for spots in _passages(rows, side):
        sentences = {spot: rows[spot.row].sides[side][spot.position] for spot in spots}
        if len({sentence.number for sentence in sentences.values()}) == len(spots):
            filled = [index for index, spot in enumerate(spots) if sentences[spot].in_document.strip()]
            spots = spots[filled[0] : filled[-1] + 1] if filled else []
        text = "".join(sentences[spot].in_document for spot in spots)
        decided = any(rows[spot.row].decided for spot in spots)
        if not text.strip() or (missed >= MOST_MISSED and not decided):
            continue
        # The other rows are looked up too, since they tell repeated sentences apart.
        lines = finder.find(text, anywhere=decided)
        missed += lines is None
        if not decided:
            continue
        located |= dict.fromkeys(spots)
        if lines is None:
            continue
        owner = bisect_right(starts, lines.start) - 1
        if lines.stop <= starts[owner + 1]:
            lines = range(lines.start - starts[owner], lines.stop - starts[owner])
            linked = rows[spots[0].row].has_checked_links
            replacements = _renumbered([sentences[spot] for spot in spots], documents[owner], lines, linked)
            for spot, replacement in zip(spots, replacements, strict=True):
                located[spot] = _Located(candidates[owner], replacement)
    return located


def _placed_rows(
    rows: Sequence[Row], pairs: Sequence[DocumentPair], candidates: Sequence[int]
) -> Iterator[tuple[Row, Row | None]]:
    """Yield each decided row of one of a review's documents, and that row with its new numbers, if it was found."""
    located = [_locate_side(rows, side, pairs, candidates) for side in (0, 1)]
    last_owner = candidates[0] if candidates else None

    def locate(side: int, spot: _Spot, sentence: Sentence) -> _Located | None:
        typed = [sentence._replace(number=None, original="")] if sentence.text.strip() else []
        return located[side].get(spot, _Located(None, typed))

    for row_number, row in enumerate(rows):
        if not row.decided:
            continue
        source, target = (
            [locate(side, _Spot(row_number, position), sentence) for position, sentence in enumerate(row.sides[side])]
            for side in (0, 1)
        )
        owners = {place.pair for place in source + target if place and place.pair is not None}
        if None in source + target or len(owners) > 1 or last_owner is None:
            yield row, None
            continue
        last_owner = owners.pop() if owners else last_owner
        source_sentences, target_sentences = (
            [sentence for place in side if place for sentence in place.sentences] for side in (source, target)
        )
        placed = row._replace(source=source_sentences, target=target_sentences, document=last_owner)
        if (placed.words(0), placed.words(1)) != (row.words(0), row.words(1)):
            placed = placed._replace(links=())
        if source_sentences or target_sentences:
            yield row, placed


def lines_of(row: Row) -> set[tuple[int, int, int]]:
    """Return the document, side and number of each of a row's sentences."""
    return {(row.document, side, number) for side in (0, 1) for number in row.numbers(side)}


def _claimed_lines(row: Row) -> set[tuple[int, int, int | None]]:
    """Like `lines_of`, but a cut sentence is claimed by its first piece alone."""
    sides = enumerate(row.sides)
    return {(row.document, side, line.number) for side, sentences in sides for line in sentences if line.in_document}


def _rows_of_corrected_documents(review: Review) -> dict[int, list[Row]]:
    corrected = {row.document for row in review.rows if row.decided}
    rows_of_documents = defaultdict[int, list[Row]](list)
    for row in review.rows:
        if row.document in corrected:
            rows_of_documents[row.document].append(row)
    return rows_of_documents


def cut_to_fit(fixed: Fixed, pairs: Sequence[DocumentPair]) -> Sequence[DocumentPair]:
    """Return the documents, cut where the decided rows hold only a part of a sentence, as the aligner had cut it."""
    if isinstance(fixed, Beads) or not any(document.may_be_resplit for pair in pairs for document in pair):
        return pairs
    review = _as_review(fixed, pairs)
    rows_of_documents = _rows_of_corrected_documents(review)
    edits = [NO_EDITS]
    for document, numbers in _where_to_look(review, rows_of_documents, pairs).items():
        rows = rows_of_documents[document]
        for side in (0, 1):
            passages = _passages(rows, side)
            texts = [
                "".join(rows[row].sides[side][position].in_document for row, position in spots) for spots in passages
            ]
            decided = [any(rows[spot.row].decided for spot in spots) for spots in passages]
            cuts = cuts_to_fit([pairs[number] for number in numbers], side, texts, decided).copy()
            cuts[:, DOCUMENT] = np.array(numbers, np.int64)[cuts[:, DOCUMENT]]
            edits.append(cuts)
    return edited(pairs, np.unique(np.concatenate(edits), axis=0))


def place(fixed: Fixed, pairs: Sequence[DocumentPair]) -> Placed:
    """Find the rows that hold a person's work, in documents that are `cut_to_fit` them."""
    review = _as_review(fixed, pairs)
    rows_of_documents = _rows_of_corrected_documents(review)
    candidates = _where_to_look(review, rows_of_documents, pairs)
    placed = []
    unplaced = []
    claimed: set[tuple[int, int, int | None]] = set()
    for document, rows in rows_of_documents.items():
        for row, placed_row in _placed_rows(rows, pairs, candidates[document]):
            # A sentence that was there twice may now be there once.
            if placed_row and claimed.isdisjoint(_claimed_lines(placed_row)):
                claimed |= _claimed_lines(placed_row)
                placed.append(placed_row)
            else:
                unplaced.append(row)
    return Placed(placed, names_of(pairs), sittings=review.sittings, unplaced=replace(review, rows=unplaced))


def describe_unplaced(unplaced: Review) -> str:
    openings = [f'"{side_text(row.source or row.target)[:30]}"' for row in unplaced]
    return f"{counted(len(unplaced), 'corrected row')} cannot be found in the documents: {listed(openings, 5)}."


def place_given(fixed: Fixed, pairs: Sequence[DocumentPair]) -> Placed:
    """Like `place`, for rows that the user has just given: some of them must be there."""
    placed = place(fixed, pairs)
    if placed.unplaced and not placed.rows:
        raise BitextkitError(f"{describe_unplaced(placed.unplaced)} Check the files and their order.")
    moved = sum(row.moved for row in fixed.kept) if isinstance(fixed, Review) else 0
    if moved:
        warn(f"{counted(moved, 'row')} that you changed only by moving, and did not confirm, will be aligned again.")
    return placed

"""Keeping the beads that a person has confirmed, and aligning what lies between them."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Ints, offsets_of, ranges
from bitextkit.core.errors import BitextkitError, counted, listed, warn
from bitextkit.formats.alignments.review_rows import beads_to_review, bitext_to_review, side_text
from bitextkit.results.beads import Beads
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import DocumentPair
from bitextkit.results.review import CONFIRMED, DELETED, Review, Row
from bitextkit.sentences.bead_text import Finder
from bitextkit.sentences.inputs.layout import MARKERS
from bitextkit.sentences.parts import cut_parts, in_whole
from bitextkit.text.sentences import join_sentences

Fixed = Review | Beads | Bitext
_MOST_MISSED = 200  # Each miss searches all the text.


def _as_review(fixed: Fixed, pairs: Sequence[DocumentPair]) -> Review:
    """All of a bitext's pairs count as confirmed, and all beads."""
    if isinstance(fixed, Review):
        return fixed
    if isinstance(fixed, Bitext):
        review = bitext_to_review(fixed)
        return replace(review, rows=[row._replace(state=CONFIRMED) for row in review])
    if len(pairs) != 1:
        raise BitextkitError("Beads describe one document pair. For folders, fix them with a review file.")
    review, given = beads_to_review(fixed, pairs[0]), {bead[:2] for bead in fixed}
    rows = [row._replace(state=CONFIRMED * ((row.numbers(0), row.numbers(1)) in given)) for row in review]
    return replace(review, rows=rows)


def _find_side(rows: Sequence[Row], side: int, pairs: Sequence[DocumentPair], named: dict[int, int]) -> Ints:
    """Return each row's start and stop among all the side's sentences: 0, 0 for none, and -1, -1 if not found."""
    finder = Finder([sentence for pair in pairs for sentence in pair[side].sentences])
    starts, found, document = offsets_of([len(pair[side]) for pair in pairs]), np.zeros((len(rows), 2), int), -1
    missed = 0
    # Rows that nobody confirmed are looked up too, since they tell repeated sentences apart.
    for number in sorted(range(len(rows)), key=lambda n: (rows[n].document, sorted(rows[n].numbers(side)))):
        row = rows[number]
        if row.document != document and (document := row.document) in named:
            finder.go_to(int(starts[named[document]]))
        originals = (own.text if own.original is None else own.original for own in row.sides[side])
        if (text := "".join(originals)).strip():
            place = finder.find(text, anywhere=bool(row.state)) if row.state or missed < _MOST_MISSED else None
            found[number] = (-1, -1) if place is None else (place.start, place.stop)
            missed += place is None
    return found


def _locate(review: Review, pairs: Sequence[DocumentPair]) -> tuple[Ints, list[Row]]:
    """Return the places of the rows to keep, and those rows. A side without sentences has 0, 0."""
    numbers = {(pair.source.name, pair.target.name): n for n, pair in enumerate(pairs)}
    named = {n: numbers[names] for n, names in enumerate(review.documents) if names in numbers and any(names)}
    rows = [row for row in review.whole_sentences() if row.document in named or not named]
    if changed := sum(row.score is None and not row.state for row in rows):
        warn(f"{counted(changed, 'row')} that you changed but did not confirm will be aligned again.")
    starts = [offsets_of([len(pair[side]) for pair in pairs]) for side in (0, 1)]
    found, places, kept, lost = [_find_side(rows, side, pairs, named) for side in (0, 1)], [], [], []
    for number, row in ((n, row) for n, row in enumerate(rows) if row.state):
        spans = [found[side][number] for side in (0, 1)]
        owners = {
            int(starts[n].searchsorted(at, "right")) - 1 for n in (0, 1) for at in spans[n] - [0, 1] if spans[n][1]
        }
        if min(spans[0][0], spans[1][0]) < 0 or len(owners) > 1:
            lost.append(f'"{side_text(row.source or row.target)[:30]}"')
        elif owners:
            owner = owners.pop()
            a, b, c, d = np.concatenate([span - starts[n][owner] * (span[1] > 0) for n, span in enumerate(spans)])
            if row.state == DELETED:  # Its sentences are no translations of each other, nor of any others.
                places += [(owner, a, b, 0, 0)] * bool(b) + [(owner, 0, 0, c, d)] * bool(d)
                kept += [row._replace(target=[])] * bool(b) + [row._replace(source=[])] * bool(d)
            else:
                places.append((owner, a, b, c, d))
                kept.append(row)
    if lost:
        problem = f"{counted(len(lost), 'confirmed row')} cannot be found as neighbouring sentences of the documents"
        if not kept:
            raise BitextkitError(f"{problem}: {listed(lost, 3)}. Check the files and their order.")
        warn(f"{problem}, and will be aligned again: {listed(lost, 5)}.")
    return np.array(places, np.int32).reshape(-1, 5), kept


def _longest_chain(places: Ints) -> list[list[int]]:
    """Return as many of one document pair's two-sided beads as stand in the same order on both sides."""
    beads = sorted(bead for bead in places.tolist() if bead[2] and bead[4])
    ends, last, before = list[int](), list[int](), list[int]()
    for number, bead in enumerate(beads):
        length = bisect_right(ends, bead[3])
        ends[length : length + 1], last[length : length + 1] = [bead[4]], [number]
        before.append(last[length - 1] if length else -1)
    chain = last[-1:]
    while chain and before[chain[-1]] >= 0:
        chain.append(before[chain[-1]])
    return [beads[number] for number in reversed(chain)]


def _divide(number: int, pair: DocumentPair, fixed: Ints) -> tuple[DocumentPair, list[tuple[int, ...]], list[Ints]]:
    """Return the pair as it is aligned, its parts, and which of each side's lines are fixed.

    The chain's beads are parts too, to be learnt from. The lines of other fixed beads become markers, which no bead
    crosses; each side has its own kind, so that they are not matched with each other.
    """
    chain, sides, taken = _longest_chain(fixed), [], []
    for side, document in enumerate(pair):
        starts, stops = fixed[:, 1 + 2 * side : 3 + 2 * side].T
        uses = np.bincount(ranges(starts, stops - starts), minlength=len(document))
        if uses.max(initial=0) > 1:
            raise BitextkitError(f'"{document[int(uses.argmax())][:40]}" is in two fixed beads. Leave it in one.')
        chained = {line for bead in chain for line in range(*bead[1 + 2 * side : 3 + 2 * side])}
        lines = [MARKERS[side] if uses[n] and n not in chained else text for n, text in enumerate(document.sentences)]
        sides.append(replace(document, sentences=lines))
        taken.append(uses)
    points = [(0, 0), *(point for _, a, b, c, d in chain for point in ((a, c), (b, d))), tuple(map(len, pair))]
    parts = [(number, a, b, c, d) for (a, c), (b, d) in pairwise(points) if a < b or c < d]
    return DocumentPair(*sides), list[tuple[int, ...]](parts), taken


def _in_order(places: Ints) -> Ints:
    """Return the order of one pair's beads, and say where each empty side stands. `places` has 0, 0 for those."""
    has_source, has_target = places[:, 2] > 0, places[:, 4] > 0
    both = places[has_source & has_target]
    both = both[both[:, 3].argsort()]
    following = np.append(both[:, 1], places[:, 2].max(initial=0))[both[:, 3].searchsorted(places[:, 3])]
    places[~has_source, 1:3] = following[~has_source, None]
    order = np.lexsort((places[:, 3], places[:, 2], places[:, 1]))
    reached = np.maximum.accumulate(places[order, 4])
    places[order[~has_target[order]], 3:] = reached[~has_target[order], None]
    return order


def align_around(fixed: Fixed, pairs: Sequence[DocumentPair], align: Callable[[list[DocumentPair]], Bitext]) -> Bitext:
    """Return the `fixed` beads with their edited text, and what `align` makes of the sentences between them."""
    kept, rows = _locate(_as_review(fixed, pairs), pairs)
    divided = [_divide(number, pair, kept[kept[:, 0] == number]) for number, pair in enumerate(pairs)]
    parts = np.array([part for _, own, _ in divided for part in own], np.int32).reshape(-1, 5)
    found = align(cut_parts([pair for pair, _, _ in divided], parts))
    places = in_whole(found.places, parts)
    for side in (0, 1):
        spans = places[:, 1 + 2 * side : 3 + 2 * side]
        free = [a < b and not divided[n][2][side][a] for n, (a, b) in zip(places[:, 0], spans.tolist(), strict=True)]
        spans *= np.array(free, bool)[:, None]
    new = places[:, 1:].any(axis=1)
    places, scores = np.vstack([kept, places[new]]), np.append([row.probability for row in rows], found.scores[new])
    order = np.argsort(places[:, 0], kind="stable")
    for start, stop in pairwise(places[order, 0].searchsorted(np.arange(len(pairs) + 1)).tolist()):
        own = order[start:stop].copy()
        order[start:stop] = own[_in_order(beads := places[own])]
        places[own] = beads
    bitext = Bitext.of_documents(pairs, places[order], scores[order], join_sentences)
    edited = {place: rows[number] for place, number in enumerate(order.tolist()) if number < len(rows)}
    sources, targets = (
        [side_text(edited[n].sides[side]) if n in edited else text for n, text in enumerate(texts)]
        for side, texts in enumerate((bitext.sources, bitext.targets))
    )
    return replace(bitext, sources=sources, targets=targets)

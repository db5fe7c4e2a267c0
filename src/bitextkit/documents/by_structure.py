"""Pairing documents by their markup: STRAND (Resnik and Smith 2003).

A pair passes if under 20% of the tags differ, and the lengths of the text between them correlate significantly.
The paper finds candidates by links and URLs; here an index of runs of tags and of lengths does.
Plain text has a tag for each sentence.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add

import numpy as np
from rapidfuzz.distance import LCSseq
from scipy.special import betainc

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.core.progress import track
from bitextkit.core.sparse import Matrix, matrix, scaled, unit_rows
from bitextkit.documents.by_name import Match
from bitextkit.documents.shelves import Shelves
from bitextkit.mining.corpus import within
from bitextkit.mining.inverted_index import search
from bitextkit.results.document import Document
from bitextkit.text.vocabulary import number_rows

_MOST_DIFFERENT, _SIGNIFICANCE = 0.2, 0.05
_CANDIDATES, _RUNS, _TERMS = 5, (3, 6, 10), 2**22
_MOST_TAGS, _OPENING = 20_000, 40


def _markup(document: Document) -> Sequence[tuple[str, int]]:
    starts = set(document.paragraph_starts)
    plain = [
        ("p" if n in starts else "s", len("".join(text.split())))
        for n, text in enumerate(document.sentences)
        if text.strip()
    ]
    return (document.markup or plain)[:_MOST_TAGS]


def _runs(tags: Ragged, lengths: Floats) -> Matrix:
    """Documents by hashed runs of tags, each with whether its text is longer than the text before."""
    marks, texts = tags.values.astype(np.int64) * 3, np.flatnonzero(lengths)
    marks[texts] += 1 + (np.diff(lengths[texts], prepend=0) > 0)
    hashes, counts = np.zeros(len(marks), np.int64), []
    for size in range(1, max(_RUNS) + 1):
        hashes = (hashes * 1009 + np.roll(marks, 1 - size) + 1) % (_TERMS - 3)
        if size in _RUNS:
            whole = np.arange(len(marks)) + size <= tags.offsets[tags.rows + 1]
            counts.append(matrix(Ragged(hashes, tags.offsets).where(whole), _TERMS))
    return reduce(add, counts).sqrt()


def _opening(lengths: Ragged) -> Matrix:
    """Documents by the rank of each of their first texts, with whether it is long or short, and by how much."""
    texts = lengths.where(lengths.values > 0)
    logs, ranks = np.log(texts.values), np.arange(len(texts.values)) - texts.offsets[texts.rows]
    logs -= (np.bincount(texts.rows, logs, len(texts)) / np.maximum(texts.lengths, 1))[texts.rows]
    terms = Ragged(2 * ranks + (logs > 0), texts.offsets).where(ranks < _OPENING)
    return unit_rows(matrix(terms, 2 * _OPENING, np.abs(logs[ranks < _OPENING])))


def _likeness(tags: Sequence[Ints], lengths: Sequence[Floats], trials: int) -> float:
    """Return the share of tags in common times the correlation, or 0 for a pair that does not pass."""
    blocks = LCSseq.opcodes(
        *((2 * own + (size > 0)).tolist() for own, size in zip(tags, lengths, strict=True))
    ).as_matching_blocks()
    source, target = (
        np.concatenate([side[block[n] : block[n] + block[2]] for block in map(tuple, blocks)])
        for n, side in enumerate(lengths)
    )
    common = 2 * len(source) / (len(tags[0]) + len(tags[1]))
    # Text of the same length is mostly not language.
    source, target = np.log1p(source[source != target]), np.log1p(target[source != target])
    if common < 1 - _MOST_DIFFERENT or len(source) < 3 or not np.ptp(source) or not np.ptp(target):
        return 0.0
    correlation = float(np.corrcoef(source, target)[0, 1])
    chance = betainc((len(source) - 2) / 2, 0.5, max(1 - correlation**2, 0)) / 2
    return common * max(correlation, 0) * (chance * trials < _SIGNIFICANCE)


def by_structure(shelves: Shelves) -> Iterator[Match]:
    markups, split = [_markup(document) for shelf in shelves for document in shelf.documents], len(shelves[0].documents)
    tags = number_rows([[tag for tag, _ in markup] for markup in markups])[1]
    lengths = Ragged(np.array([length for markup in markups for _, length in markup], np.float64), tags.offsets)
    runs = _runs(tags, lengths.values)
    runs = unit_rows(scaled(runs, by_column=np.log1p(len(markups) / (np.bincount(runs.indices, minlength=_TERMS) + 1))))
    halves, sizes = (np.s_[:split], np.s_[split:]), 3 * np.log1p(tags.lengths)
    allowed = [within(shelves[n].days, shelves[1 - n].days, shelves[n].window) for n in (0, 1)]
    found = [
        search(terms[own], terms[other], _CANDIDATES, allowed[n], sizes=(sizes[own], sizes[other]))
        for terms in (runs, _opening(lengths))
        for n, (own, other) in enumerate((halves, halves[::-1]))
    ]
    pairs = Candidates.both_ways(*found)
    rows = track(
        zip(pairs.source.tolist(), (pairs.target + split).tolist(), strict=True), "Comparing markup", len(pairs.source)
    )
    scores = np.array(
        [_likeness([tags[i], tags[j]], [lengths[i], lengths[j]], int(np.ptp(allowed[0][i]))) for i, j in rows]
    )
    for n in one_to_one(pairs, scores).tolist():
        if scores[n]:
            yield int(pairs.source[n]), int(pairs.target[n]), float(scores[n])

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
from bitextkit.documents.by_name import Partners
from bitextkit.documents.dates import DatedDocuments
from bitextkit.mining.corpus import within
from bitextkit.mining.inverted_index import search
from bitextkit.results.document import Document
from bitextkit.text.vocabulary import number_rows

_MOST_DIFFERENT = 0.2
_SIGNIFICANCE = 0.05
_CANDIDATES = 5
_RUNS = (3, 6, 10)
_TERMS = 2**22
_MOST_TAGS = 20_000
_OPENING = 40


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
    marks = tags.values.astype(np.int64) * 3
    texts = np.flatnonzero(lengths)
    marks[texts] += 1 + (np.diff(lengths[texts], prepend=0) > 0)
    hashes = np.zeros(len(marks), np.int64)
    counts = []
    for size in range(1, max(_RUNS) + 1):
        hashes = (hashes * 1009 + np.roll(marks, 1 - size) + 1) % (_TERMS - 3)
        if size in _RUNS:
            whole = np.arange(len(marks)) + size <= tags.offsets[tags.rows + 1]
            counts.append(matrix(Ragged(hashes, tags.offsets).where(whole), _TERMS))
    return reduce(add, counts).sqrt()


def _opening(lengths: Ragged) -> Matrix:
    """Documents by the rank of each of their first texts, with whether it is long or short, and by how much."""
    texts = lengths.where(lengths.values > 0)
    logs = np.log(texts.values)
    ranks = np.arange(len(texts.values)) - texts.offsets[texts.rows]
    logs -= (np.bincount(texts.rows, logs, len(texts)) / np.maximum(texts.lengths, 1))[texts.rows]
    terms = Ragged(2 * ranks + (logs > 0), texts.offsets).where(ranks < _OPENING)
    return unit_rows(matrix(terms, 2 * _OPENING, np.abs(logs[ranks < _OPENING])))


def _similarity(tags: Sequence[Ints], lengths: Sequence[Floats], trials: int) -> float:
    """Return the share of tags in common times the correlation, or 0 for a pair that does not pass."""
    source_tags, target_tags = ((2 * tags[side] + (lengths[side] > 0)).tolist() for side in (0, 1))
    blocks = LCSseq.opcodes(source_tags, target_tags).as_matching_blocks()
    source = np.concatenate([lengths[0][block.a : block.a + block.size] for block in blocks])
    target = np.concatenate([lengths[1][block.b : block.b + block.size] for block in blocks])
    common = 2 * len(source) / (len(tags[0]) + len(tags[1]))
    # Text of the same length is mostly not language.
    source, target = np.log1p(source[source != target]), np.log1p(target[source != target])
    if common < 1 - _MOST_DIFFERENT or len(source) < 3 or not np.ptp(source) or not np.ptp(target):
        return 0.0
    correlation = float(np.corrcoef(source, target)[0, 1])
    chance = betainc((len(source) - 2) / 2, 0.5, max(1 - correlation**2, 0)) / 2
    return common * max(correlation, 0) * (chance * trials < _SIGNIFICANCE)


def by_structure(sides: Sequence[DatedDocuments]) -> Iterator[Partners]:
    markups = [_markup(document) for side in sides for document in side.documents]
    source_count = len(sides[0].documents)
    halves = slice(None, source_count), slice(source_count, None)
    _, tags = number_rows([[tag for tag, _ in markup] for markup in markups])
    lengths = Ragged(np.array([length for markup in markups for _, length in markup], np.float64), tags.offsets)
    runs = _runs(tags, lengths.values)
    idf = np.log1p(len(markups) / (np.bincount(runs.indices, minlength=_TERMS) + 1))
    sizes = 3 * np.log1p(tags.lengths)
    allowed = [within(sides[side].days, sides[1 - side].days, sides[side].window) for side in (0, 1)]
    hits = [
        search(terms[queries], terms[items], _CANDIDATES, allowed[side], sizes=(sizes[queries], sizes[items]))
        for terms in (unit_rows(scaled(runs, by_column=idf)), _opening(lengths))
        for side, (queries, items) in enumerate((halves, halves[::-1]))
    ]
    pairs = Candidates.both_ways(*hits)

    def score(source: int, target: int) -> float:
        rows = source, source_count + target
        start, stop = allowed[0][source].tolist()
        return _similarity([tags[row] for row in rows], [lengths[row] for row in rows], trials=stop - start)

    scores = np.array([score(*pair) for pair in track(np.transpose(pairs).tolist(), "Comparing markup")])
    for n in one_to_one(pairs, scores).tolist():
        if scores[n]:
            yield Partners(int(pairs.source[n]), int(pairs.target[n]), float(scores[n]))

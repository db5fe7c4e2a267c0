"""Pairing documents by their content: mine all their sentences, and let each pair of sentences vote.

score = votes^2 / (votes^2 + (the runner-up's votes)^2 + 0.2^2 * (the shorter document's sentences + 3))
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import collecting_warnings
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.documents.by_length import by_lengths
from bitextkit.documents.by_name import Match
from bitextkit.documents.dates import DatedDocuments
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto.engine import Miner, Round, last_round
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.corpus import Corpora, Corpus, ScoredCandidates, best_runner_up, within
from bitextkit.mining.dense_retrieval import with_vectors
from bitextkit.mining.mine import facing
from bitextkit.results.bitext import Bitext, as_bitext
from bitextkit.results.document import DocumentPair
from bitextkit.results.places import documents_of, sizes_of, starts_of
from bitextkit.sentences.align import align_sentences
from bitextkit.words.counts import WordPairs

_SENTENCES = 200_000  # Of a side.
_FEWEST_EACH = 5
_MOST_EACH = 200
_BOILERPLATE = 3  # A sentence that stands in so many documents says nothing of any.
_COPY_VOTE = 0.3
_DOUBT = 0.2
_ENOUGH_SHARE = 0.7
_ENOUGH_PAIRS = 500
_RETRIES = 5
_LEAST_PROGRESS = 1.1
_PLAUSIBLE = 0.05
_MOST_ALIGNED = 4000  # Sentences.

_Owners = tuple[Ints, Ints]
"""For each side, each sentence's document."""


def _openings(side: DatedDocuments, count: int) -> tuple[Corpus, Ints]:
    """Return each document's first sentences that are not boilerplate, and each one's document."""
    frequencies = Counter(text for document in side.documents for text in set(document.sentences))
    openings = []
    for document in side.documents:
        distinctive = (text for text in document.sentences if frequencies[text] < _BOILERPLATE)
        openings.append(list(islice(distinctive, count)))
    owners = np.arange(len(openings)).repeat(list(map(len, openings)))
    corpus = Corpus.of([text for opening in openings for text in opening], side.days[owners], reach=side.window)
    return corpus, owners[corpus.origins]


def _vote(corpora: Corpora, owners: _Owners, rounds: Iterator[Round]) -> ScoredCandidates:
    """Return pairs of documents, the best first."""
    source, target = corpora
    sentences, probabilities = last_round(rounds, "Pairing by content").candidates
    _, source_copies, target_copies = np.intersect1d(source.hashes, target.hashes, return_indices=True)
    in_window = np.abs(source.groups[source_copies] - target.groups[target_copies]) <= source.reach
    votes = WordPairs.merged(
        WordPairs(owners[0][sentences.source], owners[1][sentences.target], probabilities),
        WordPairs(owners[0][source_copies], owners[1][target_copies], _COPY_VOTE * in_window),
    )
    pairs = Candidates(votes.source.astype(np.int64), votes.target.astype(np.int64))
    runner_up = np.maximum(*(best_runner_up(side, votes.counts, 0) for side in pairs))
    sizes = np.minimum(np.bincount(owners[0])[pairs.source], np.bincount(owners[1])[pairs.target])
    scores = votes.counts**2 / (votes.counts**2 + runner_up**2 + _DOUBT**2 * (sizes + 3))
    return ScoredCandidates(pairs, scores).take(one_to_one(pairs, scores))


def _align_sample(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Bitext:
    """Return the likely beads of a sample of the documents."""
    sample = []
    size = 0
    for source, target in pairs:
        if size >= _MOST_ALIGNED:
            break
        sample.append((source[:_MOST_EACH], target[:_MOST_EACH]))
        size += min(len(source), _MOST_EACH)
    with collecting_warnings():  # These are trials, and many are expected to be unrelated.
        return align_sentences(sample).above(0.5) if sample else as_bitext([])


def _seed_sentences(corpora: Corpora, owners: _Owners, documents: Candidates) -> ScoredCandidates:
    """Align documents that may be partners, and return their one-to-one beads as sentences of the corpora."""
    spans = [within(documents[side], owners[side], 0) for side in (0, 1)]
    sources, targets = (
        [corpora[side].sentences[start:stop] for start, stop in spans[side].tolist()] for side in (0, 1)
    )
    beads = _align_sample(zip(sources, targets, strict=True))
    beads = beads.select((sizes_of(beads.places, 0) == 1) & (sizes_of(beads.places, 1) == 1))
    rows = []
    for side in (0, 1):
        document_starts, _ = spans[side].T
        rows.append(document_starts[documents_of(beads.places)] + starts_of(beads.places, side))
    return ScoredCandidates(Candidates(*rows), beads.scores)


def by_content(sides: Sequence[DatedDocuments], evidence: Evidence, known: Sequence[DocumentPair]) -> list[Match]:
    """The `known` pairs teach words. While many documents stay alone, so do the likeliest pairs, once aligned."""
    document_counts = [len(side.documents) for side in sides]
    count = int(np.clip(_SENTENCES // max(document_counts), _FEWEST_EACH, _MOST_EACH))
    (source, source_owners), (target, target_owners) = (_openings(side, count) for side in sides)
    if not len(source) or not len(target):
        return []
    owners = source_owners, target_owners
    evidence = facing(evidence, sides[0].documents, sides[1].documents)
    corpora = with_vectors((source, target), evidence.encoder)
    aligned = _align_sample((pair.source.sentences, pair.target.sentences) for pair in known)
    miner = Miner(corpora, prior_of(corpora, evidence, aligned=aligned))
    pairs, scores = _vote(corpora, owners, miner.rounds())
    enough = min(_ENOUGH_PAIRS, _ENOUGH_SHARE * min(document_counts))
    guesses = None
    for _ in range(_RETRIES):
        expected_before = scores.sum()
        if expected_before >= enough:
            break
        guesses = guesses or by_lengths(corpora, owners)
        likely = Candidates(*np.hstack([pairs.take(scores > _PLAUSIBLE), guesses]))
        seeds = _seed_sentences(corpora, owners, likely.take(one_to_one(likely, np.zeros(len(likely.source)))))
        if not len(seeds.scores):
            break
        pairs, scores = _vote(corpora, owners, miner.rounds(seeds))
        if scores.sum() < expected_before * _LEAST_PROGRESS:
            break
    return list(map(Match, pairs.source.tolist(), pairs.target.tolist(), scores.tolist()))

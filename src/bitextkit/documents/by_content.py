"""Pairing documents by their content: mine all their sentences, and let each pair of sentences vote.

    lead = votes^2 / (votes^2 + (the runner-up's votes)^2 + 0.2^2 * (the shorter document's sentences + 3))
    coverage = the geometric mean of the two documents' shares of letters that lie in mined or copied sentences
    score = min(lead, coverage^2 / (coverage^2 + passage^2)),  passage = 0.3 * (the usual coverage)^3

The usual coverage is that of the pairs that are known, or the median of those with a lead of 0.5, if that is higher. So
among full translations a shared title or passage is not enough, while among loosely comparable news it may be.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import collecting_warnings, counted, warn
from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.documents.by_length import by_lengths
from bitextkit.documents.by_name import Partners
from bitextkit.documents.dates import DatedDocuments
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto.engine import Miner, Search, last_round
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.auto.remainder import scored_candidates
from bitextkit.mining.corpus import Corpora, Corpus, ScoredCandidates, best_runner_up, with_shared_names, within
from bitextkit.mining.dense_retrieval import with_vectors
from bitextkit.mining.mine import COLD_START, facing
from bitextkit.results.bitext import Bitext, as_bitext
from bitextkit.results.document import Document, DocumentPair
from bitextkit.results.places import documents_of, sizes_of, starts_of
from bitextkit.sentences.align import align_sentences
from bitextkit.words.counts import WordPairs

_SENTENCES = 200_000  # Of a side.
_FEWEST_EACH = 5
_MOST_EACH = 200
_BOILERPLATE = 3  # A sentence that stands in so many documents says nothing of any.
_COPY_VOTE = 0.3
_DOUBT = 0.2
_PASSAGE = 0.3  # Among full translations, the coverage that scores 0.5.
_ENOUGH_SHARE = 0.7
_ENOUGH_PAIRS = 500
_RETRIES = 5
_LEAST_PROGRESS = 1.1
_PLAUSIBLE = 0.05
_MOST_ALIGNED = 4000  # Sentences.
_DOCUMENTS_PER_PAIR = 10  # With fewer pairs than one in so many, and no evidence, the user is told what would help.

_Texts = tuple[Sequence[str], Sequence[str]]
_Owners = tuple[Ints, Ints]
"""For each side, each sentence's document."""


class _Guesses(NamedTuple):
    """Pairs of documents, the best first."""

    pairs: Candidates
    leads: Floats
    coverages: Floats


def _openings(side: DatedDocuments, paired: Iterable[Document], count: int) -> tuple[Corpus, Ints]:
    """Return each document's first sentences that are not boilerplate, and each one's document."""
    frequencies = Counter(text for document in chain(side.documents, paired) for text in set(document.sentences))
    openings = []
    for document in side.documents:
        distinctive = (text for text in document.sentences if frequencies[text] < _BOILERPLATE)
        openings.append(list(islice(distinctive, count)))
    owners = np.arange(len(openings)).repeat(list(map(len, openings)))
    corpus = Corpus.of([text for opening in openings for text in opening], side.days[owners], reach=side.window)
    return corpus, owners[corpus.origins]


def _coverages(
    corpora: Corpora, owners: _Owners, documents: Candidates, sentences: Candidates, probabilities: Floats
) -> Floats:
    """Return the coverage of each pair of `documents`, which are one to one, by the pairs of `sentences`."""
    partners = np.full(owners[0].max() + 1, -1)
    partners[documents.source] = documents.target
    between_partners = partners[owners[0][sentences.source]] == owners[1][sentences.target]
    shares = []
    for side in (0, 1):
        letters = corpora[side].letter_counts
        translated = np.bincount(sentences[side], probabilities * between_partners, len(letters)).clip(max=1)
        share = np.bincount(owners[side], translated * letters) / np.bincount(owners[side], letters).clip(min=1)
        shares.append(share[documents[side]])
    return np.sqrt(shares[0] * shares[1])


def _vote(corpora: Corpora, owners: _Owners, candidates: ScoredCandidates) -> _Guesses:
    source, target = corpora
    sentences, probabilities = candidates
    _, source_copies, target_copies = np.intersect1d(source.hashes, target.hashes, return_indices=True)
    in_window = np.abs(source.groups[source_copies] - target.groups[target_copies]) <= source.reach
    votes = WordPairs.merged(
        WordPairs(owners[0][sentences.source], owners[1][sentences.target], probabilities),
        WordPairs(owners[0][source_copies], owners[1][target_copies], _COPY_VOTE * in_window),
    )
    pairs = Candidates(votes.source.astype(np.int64), votes.target.astype(np.int64))
    runner_up = np.maximum(*(best_runner_up(side, votes.counts, 0) for side in pairs))
    sizes = np.minimum(np.bincount(owners[0])[pairs.source], np.bincount(owners[1])[pairs.target])
    leads = votes.counts**2 / (votes.counts**2 + runner_up**2 + _DOUBT**2 * (sizes + 3))
    pairs, leads = ScoredCandidates(pairs, leads).one_to_one()
    shared = Candidates(*np.hstack([sentences, (source_copies, target_copies)]))
    return _Guesses(pairs, leads, _coverages(corpora, owners, pairs, shared, np.append(probabilities, in_window)))


def _scores(guesses: _Guesses, known_coverage: float) -> Floats:
    leading = guesses.coverages[guesses.leads >= 0.5]
    usual_coverage = max(known_coverage, float(np.median(leading)) if len(leading) else 0)
    if not usual_coverage:
        return guesses.leads
    passage = _PASSAGE * usual_coverage**3
    squares = guesses.coverages**2
    return np.minimum(guesses.leads, squares / (squares + passage**2))


def _sample(pairs: Iterable[_Texts]) -> list[_Texts]:
    """Return the openings of the first pairs of documents."""
    sample = []
    size = 0
    for source, target in pairs:
        if size >= _MOST_ALIGNED:
            break
        sample.append((source[:_MOST_EACH], target[:_MOST_EACH]))
        size += min(len(source), _MOST_EACH)
    return sample


def _likely_beads(sample: list[_Texts]) -> Bitext:
    with collecting_warnings():  # These are trials, and many are expected to be unrelated.
        return align_sentences(sample).above(0.5) if sample else as_bitext([])


def _coverage_by_beads(sample: list[_Texts], beads: Bitext) -> float:
    aligned = sum(len(pair.source) + len(pair.target) for pair in beads if pair.source and pair.target)
    whole = sum(len(sentence) for texts in sample for sentence in chain(*texts))
    return aligned / max(whole, 1)


def _seed_sentences(corpora: Corpora, owners: _Owners, documents: Candidates) -> ScoredCandidates:
    """Align documents that may be partners, and return their one-to-one beads as sentences of the corpora."""
    spans = [within(documents[side], owners[side], 0) for side in (0, 1)]
    sources, targets = (
        [corpora[side].sentences[start:stop] for start, stop in spans[side].tolist()] for side in (0, 1)
    )
    beads = _likely_beads(_sample(zip(sources, targets, strict=True)))
    beads = beads.select((sizes_of(beads.places, 0) == 1) & (sizes_of(beads.places, 1) == 1))
    rows = []
    for side in (0, 1):
        document_starts, _ = spans[side].T
        rows.append(document_starts[documents_of(beads.places)] + starts_of(beads.places, side))
    return ScoredCandidates(Candidates(*rows), beads.scores)


def by_content(sides: Sequence[DatedDocuments], evidence: Evidence, known: Sequence[DocumentPair]) -> list[Partners]:
    """The `known` pairs teach words. While many documents stay alone, so do the likeliest pairs, once aligned."""
    document_counts = [len(side.documents) for side in sides]
    count = int(np.clip(_SENTENCES // max(document_counts), _FEWEST_EACH, _MOST_EACH))
    source, source_owners = _openings(sides[0], (pair.source for pair in known), count)
    target, target_owners = _openings(sides[1], (pair.target for pair in known), count)
    if not len(source) or not len(target):
        return []
    owners = source_owners, target_owners
    evidence = facing(evidence, sides[0].documents, sides[1].documents)
    corpora = with_shared_names(with_vectors((source, target), evidence.encoder))
    known_sample = _sample((pair.source.sentences, pair.target.sentences) for pair in known)
    aligned = _likely_beads(known_sample)
    search = Search.of(corpora, prior_of(corpora, evidence, aligned=aligned))
    guesses = _vote(corpora, owners, scored_candidates(search))
    enough = min(_ENOUGH_PAIRS, _ENOUGH_SHARE * min(document_counts))
    of_like_lengths = None
    for _ in range(_RETRIES):
        expected_before = guesses.leads.sum()
        if expected_before >= enough:
            break
        of_like_lengths = of_like_lengths or by_lengths(corpora, owners)
        likely = Candidates(*np.hstack([guesses.pairs.take(guesses.leads > _PLAUSIBLE), of_like_lengths]))
        seeds = _seed_sentences(corpora, owners, likely.take(one_to_one(likely, np.zeros(len(likely.source)))))
        if not len(seeds.scores):
            break
        retry = last_round(Miner(search.with_lengths_of(seeds)).rounds(seeds), "Pairing by content")
        guesses = _vote(corpora, owners, retry.candidates)
        if guesses.leads.sum() < expected_before * _LEAST_PROGRESS:
            break
    scores = _scores(guesses, _coverage_by_beads(known_sample, aligned))
    likely_count = int((scores >= 0.5).sum())
    if not known and not any(evidence) and likely_count < min(document_counts) // _DOCUMENTS_PER_PAIR:
        warn(f"Pairing by content found {counted(likely_count, 'likely pair')} of documents. {COLD_START}")
    return list(map(Partners, guesses.pairs.source.tolist(), guesses.pairs.target.tolist(), scores.tolist()))

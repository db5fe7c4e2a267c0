"""Pairing documents by their content: mine all their sentences, and let each pair of sentences vote."""

import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.core.errors import BitextkitWarning
from bitextkit.core.matching import Candidates, one_to_one, rivals
from bitextkit.core.progress import track
from bitextkit.documents.by_length import by_lengths
from bitextkit.documents.by_name import Match
from bitextkit.documents.shelves import Shelf, Shelves
from bitextkit.mining.auto.engine import MOST_ROUNDS, Miner, Round, Weighted
from bitextkit.mining.corpus import Corpora, Corpus, within
from bitextkit.mining.mine import with_vectors
from bitextkit.mining.prior import Given, gather
from bitextkit.results.bitext import Bitext, as_bitext
from bitextkit.results.document import DocumentPair
from bitextkit.sentences.align import align_sentences
from bitextkit.vectors.protocol import EncoderLike
from bitextkit.words.counts import WordPairs
from bitextkit.words.model import train_words

_SENTENCES, _FEWEST_EACH, _MOST_EACH = 200_000, 5, 200
_BOILERPLATE = 3  # A sentence that stands in so many documents says nothing of any.
_COPY_VOTE = 0.3
_DOUBT = 0.2
_ENOUGH, _MOST_PAIRS_NEEDED = 0.7, 500
_RETRIES, _PROGRESS, _PLAUSIBLE = 5, 1.1, 0.05
_MOST_ALIGNED = 4000  # Sentences.


def _pile(shelf: Shelf, each: int) -> tuple[Corpus, Ints]:
    """Return each document's first few sentences of its own, and each one's document."""
    counts = Counter(text for document in shelf.documents for text in set(document.sentences))
    rows = [
        list(islice((text for text in document.sentences if counts[text] < _BOILERPLATE), each))
        for document in shelf.documents
    ]
    owners = np.arange(len(rows)).repeat(list(map(len, rows)))
    pile = Corpus.of([text for row in rows for text in row], shelf.days[owners], reach=shelf.window)
    return pile, owners[pile.origins]


def _votes(piles: Corpora, owners: tuple[Ints, Ints], rounds: Iterator[Round]) -> Weighted:
    """Return pairs of documents, the best first. At 0.5, a pair has the votes of its rival and chance together."""
    last = deque(track(rounds, "Pairing by content", MOST_ROUNDS), maxlen=1).pop()
    _, *copies = np.intersect1d(piles[0].prints, piles[1].prints, return_indices=True)
    near = np.abs(piles[0].groups[copies[0]] - piles[1].groups[copies[1]]) <= piles[0].reach
    votes = WordPairs.merged(
        WordPairs(owners[0][last.pairs.source], owners[1][last.pairs.target], last.probabilities),
        WordPairs(owners[0][copies[0]], owners[1][copies[1]], _COPY_VOTE * near),
    )
    pairs = Candidates(votes.source.astype(np.int64), votes.target.astype(np.int64))
    rival = np.maximum(*(rivals(side, votes.counts, 1, 0)[:, 0] for side in pairs))
    sizes = np.minimum(np.bincount(owners[0])[pairs.source], np.bincount(owners[1])[pairs.target])
    scores = votes.counts**2 / (votes.counts**2 + rival**2 + _DOUBT**2 * (sizes + 3))
    chosen = one_to_one(pairs, scores)
    return pairs.take(chosen), scores[chosen]


def _aligned(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Bitext:
    """Return the likely beads of a sample of the documents."""
    sample, size = [], 0
    for source, target in pairs:
        if size < _MOST_ALIGNED:
            sample.append((source[:_MOST_EACH], target[:_MOST_EACH]))
            size += len(sample[-1][0])
    with warnings.catch_warnings(action="ignore", category=BitextkitWarning):
        return align_sentences(sample).above(0.5) if sample else as_bitext([])


def _taught(piles: Corpora, owners: tuple[Ints, Ints], documents: Candidates) -> Weighted:
    """Align documents that may be partners, and return their one-to-one beads as sentences of the piles."""
    spans = [within(chosen, own, 0) for chosen, own in zip(documents, owners, strict=True)]
    beads = _aligned((piles[0].sentences[a:b], piles[1].sentences[c:d]) for a, b, c, d in np.hstack(spans).tolist())
    beads = beads.select((beads.places[:, 2::2] - beads.places[:, 1::2] == 1).all(axis=1))
    return Candidates(*(spans[n][beads.places[:, 0], 0] + beads.places[:, 1 + 2 * n] for n in (0, 1))), beads.scores


def by_content(
    shelves: Shelves, given: Given, encoder: EncoderLike | None, known: Sequence[DocumentPair]
) -> Iterator[Match]:
    """The `known` pairs teach words. While many documents stay alone, so do the likeliest pairs, once aligned."""
    each = int(np.clip(_SENTENCES // max(len(shelf.documents) for shelf in shelves), _FEWEST_EACH, _MOST_EACH))
    (source, source_owners), (target, target_owners) = (_pile(shelf, each) for shelf in shelves)
    if not len(source) or not len(target):
        return iter(())
    piles, owners = with_vectors((source, target), encoder), (source_owners, target_owners)
    models = [
        *given.models(piles),
        *map(train_words, filter(None, [_aligned((a.sentences, b.sentences) for a, b in known)])),
    ]
    miner = Miner(piles, gather(piles, given.dictionary, models))
    pairs, scores = _votes(piles, owners, miner.rounds())
    enough, guesses = min(_MOST_PAIRS_NEEDED, *(_ENOUGH * len(shelf.documents) for shelf in shelves)), None
    for _ in range(_RETRIES):
        if (before := scores.sum()) >= enough:
            break
        guesses = guesses or by_lengths(piles, owners)
        likely = Candidates(*np.hstack([pairs.take(scores > _PLAUSIBLE), guesses]))
        taught = _taught(piles, owners, likely.take(one_to_one(likely, np.zeros(len(likely.source)))))
        if not len(taught[1]):
            break
        pairs, scores = _votes(piles, owners, miner.rounds(taught))
        if scores.sum() < before * _PROGRESS:
            break
    return zip(pairs.source.tolist(), pairs.target.tolist(), scores.tolist(), strict=True)

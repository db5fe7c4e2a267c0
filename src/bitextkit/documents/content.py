"""Pairing documents by their content: mine all their sentences, and let each pair of sentences vote."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.progress import track
from bitextkit.documents.names import Match
from bitextkit.documents.shelves import Shelf, Shelves
from bitextkit.mining.candidates import Candidates, one_to_one, rivals
from bitextkit.mining.engine import MOST_ROUNDS, Miner
from bitextkit.mining.knowledge import Given, gather
from bitextkit.mining.mine import with_vectors
from bitextkit.mining.piles import Pile
from bitextkit.vectors.encoding import EncoderLike
from bitextkit.words.word_pairs import WordPairs

_SENTENCES, _FEWEST_EACH, _MOST_EACH = 200_000, 5, 200
_BOILERPLATE = 3  # A sentence that stands in so many documents says nothing of any.
_COPY_VOTE = 0.5
_DOUBT = 0.3


def _pile(shelf: Shelf, each: int) -> tuple[Pile, Ints]:
    """Return each document's first few sentences of its own, and each one's document."""
    counts = Counter(text for document in shelf.documents for text in set(document.sentences))
    rows = [
        list(islice((text for text in document.sentences if counts[text] < _BOILERPLATE), each))
        for document in shelf.documents
    ]
    owners = np.arange(len(rows)).repeat(list(map(len, rows)))
    pile = Pile.of([text for row in rows for text in row], shelf.days[owners], reach=shelf.window)
    return pile, owners[pile.origins]


def by_content(shelves: Shelves, given: Given, encoder: EncoderLike | None) -> Iterator[Match]:
    """A score of 0.5 means that a pair has as many votes as its best rival and chance together."""
    each = int(np.clip(_SENTENCES // max(len(shelf.documents) for shelf in shelves), _FEWEST_EACH, _MOST_EACH))
    (source, source_owners), (target, target_owners) = (_pile(shelf, each) for shelf in shelves)
    if not len(source) or not len(target):
        return
    piles = with_vectors((source, target), encoder)
    miner = Miner(piles, gather(piles, given.dictionary, given.models(piles)))
    last = deque(track(miner.rounds(), "Pairing by content", MOST_ROUNDS), maxlen=1).pop()
    _, *copies = np.intersect1d(source.prints, target.prints, return_indices=True)
    near = np.abs(source.groups[copies[0]] - target.groups[copies[1]]) <= source.reach
    votes = WordPairs.merged(
        WordPairs(source_owners[last.pairs.source], target_owners[last.pairs.target], last.probabilities),
        WordPairs(source_owners[copies[0]], target_owners[copies[1]], _COPY_VOTE * near),
    )
    pairs = Candidates(votes.source.astype(np.int64), votes.target.astype(np.int64))
    rival = np.maximum(*(rivals(side, votes.counts, 1, 0)[:, 0] for side in pairs))
    sizes = np.minimum(np.bincount(source_owners)[pairs.source], np.bincount(target_owners)[pairs.target])
    scores: Floats = votes.counts**2 / (votes.counts**2 + rival**2 + _DOUBT**2 * (sizes + 3))
    for n in one_to_one(pairs, scores).tolist():
        yield int(pairs.source[n]), int(pairs.target[n]), float(scores[n])

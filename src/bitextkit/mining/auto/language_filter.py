"""Telling translations from copies, and from text that stands in the wrong language's pile."""

import numpy as np

from bitextkit.core.arrays import Bools, Floats
from bitextkit.core.matching import Candidates
from bitextkit.mining.corpus import PLAIN, Corpora
from bitextkit.text.vocabulary import look_up, positions

_MOST_LEAN = 2.5
_LEAST_CONTRAST = 0.3  # Of the usual.


def _leanings(piles: Corpora, side: int) -> Floats:
    """Return how much commoner each sentence's plain words are in its own pile than in the other, on average."""
    pile, other = piles[side], piles[1 - side]
    own = np.maximum(pile.text.frequencies - 1, 0)
    there = np.append(other.text.frequencies, 0)[look_up(pile.text.words, positions(other.text.words))]
    there = there * min(len(pile.text.ids.values) / len(other.text.ids.values), 1)
    own = own * min(len(other.text.ids.values) / len(pile.text.ids.values), 1)
    words = pile.text.ids.where(pile.of_kind(PLAIN).take(pile.text.ids.values))
    # A word that is as rare here as there says nothing.
    leans, weights = np.log((own + 0.5) / (there + 0.5)).clip(-_MOST_LEAN, _MOST_LEAN), np.minimum((own + there) / 5, 1)
    sums, counts = (
        np.bincount(words.rows, values.take(words.values), len(pile)) for values in (leans * weights, weights)
    )
    usual = sums.sum() / (counts.sum() + 1)
    return (sums + usual) / (counts + 1)


class Languages:
    def __init__(self, piles: Corpora) -> None:
        self._piles, self._leanings = piles, [_leanings(piles, side) for side in (0, 1)]
        usual = sum(float(np.median(side)) for side in self._leanings)
        self._least = _LEAST_CONTRAST * usual if usual > 1 else -np.inf

    def differ(self, pairs: Candidates) -> Bools:
        """Return which pairs are neither the same words nor, by the look of them, the same language."""
        source, target = (pile.prints[side] for pile, side in zip(self._piles, pairs, strict=True))
        return (source != target) & (self._leanings[0][pairs.source] + self._leanings[1][pairs.target] > self._least)

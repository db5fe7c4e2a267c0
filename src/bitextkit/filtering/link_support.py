"""How far the rest of the corpus, or a model's counts, bear each link out.

An aligner takes a pair for a translation, and links even unrelated words if they stand in the right places.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.text.normalize import stems, without_accents
from bitextkit.text.vocabulary import EncodedText, number
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.classic.engine import ClassicEngine

_LETTERS = 4


class Support(NamedTuple):
    links: Floats
    """From 0 to 1."""
    known: list[Floats]
    """For each side's tokens, the share of their stem's other occurrences that go to its commonest partner."""


def support(
    texts: Sequence[EncodedText], tokens: Sequence[Ints], scores: Floats, engine: AutoEngine | ClassicEngine | None
) -> Support:
    ids, index = dict[str, int](), PairIndex()

    def numbered(words: Sequence[str]) -> Ints:
        return number(stems(list(map(without_accents, words)), _LETTERS), ids)

    units = [numbered(text.words)[text.ids.values] for text in texts]
    source, target = (own[linked] for own, linked in zip(units, tokens, strict=True))
    pairs, nothing = index.add(source, target), np.bincount(source[:0])
    learnt, seen = nothing, [nothing, nothing]
    if engine:
        (table, occurrences), words = engine.link_counts(), list(map(numbered, engine.words))
        learnt, seen = (
            np.bincount(index.add(words[0][table.source], words[1][table.target]), table.counts),
            list(map(np.bincount, words, occurrences)),
        )

    def larger(here: Floats, there: Floats, size: int) -> Floats:
        """The model may have learnt from this very corpus, so the two counts are not added."""
        return np.maximum(*(np.pad(counts, (0, size - len(counts))) for counts in (here, there)))

    counts = np.maximum(larger(np.bincount(pairs, scores), learnt, len(index)) - 1, 0)
    totals, known = (
        [larger(np.bincount(own), there, len(ids)) + 0.5 for own, there in zip(units, seen, strict=True)],
        [],
    )
    for own, total, side in zip(units, totals, (index.first, index.second), strict=True):
        np.maximum.at(most := np.zeros(len(ids)), side, counts)
        known.append((most / total).clip(max=1)[own])
    shares = counts[pairs] / np.sqrt(totals[0][source] * totals[1][target])
    return Support(np.maximum(np.tanh(3 * np.sqrt(shares)) ** 2, 0.9 * (source == target)), known)

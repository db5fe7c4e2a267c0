"""Anymalign's table, for two or more languages (Lardilleux and Lepage 2009)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.pair_index import PairIndex
from bitextkit.phrases.cooccurrence import as_sets, together
from bitextkit.phrases.merging import tallied
from bitextkit.results.phrase_table import Phrases, PhraseTable, no_links
from bitextkit.results.tokens import TokenizedText
from bitextkit.words.anymalign.engine import all_cells
from bitextkit.words.anymalign.sampling import sample
from bitextkit.words.methods import Anymalign


def _weights(texts: Sequence[TokenizedText], sides: Sequence[Phrases]) -> Floats:
    """Return, for each phrase, the product of its words' highest shares of lines with a word of the other phrases."""
    sets, rows = [as_sets(text.ids, len(text.forms)) for text in texts], [side.rows() for side in sides]
    best = [np.zeros(len(own.values), np.int32) for own in rows]
    for one, other in combinations(range(len(texts)), 2):
        _, first, second = all_cells(
            [rows[n].offsets[:-1] for n in (one, other)], [rows[n].lengths for n in (one, other)]
        )
        index = PairIndex()
        ids = index.add(rows[one].values[first], rows[other].values[second])
        counts = together(sets[one][0], sets[other][0], index.first, index.second)[0][ids]
        np.maximum.at(best[one], first, counts)
        np.maximum.at(best[other], second, counts)
    shares = [own / frequencies[text.values] for own, (_, frequencies), text in zip(best, sets, rows, strict=True)]
    products = [np.multiply.reduceat(own, text.offsets[:-1]) for own, text in zip(shares, rows, strict=True)]
    return np.stack(products, axis=1).astype(np.float32)


def sampled_table(texts: Sequence[TokenizedText], method: Anymalign, longest: int, earlier: int = 0) -> PhraseTable:
    _, counts, spans = sample([text.ids for text in texts], method, longest, earlier)
    sides = [Phrases(text.forms, text.ids.values, *spans[:, n].T) for n, text in enumerate(texts)]
    return tallied(sides, counts, _weights(texts, sides), no_links(sides[0]))

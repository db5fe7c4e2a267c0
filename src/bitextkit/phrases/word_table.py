"""Moses's word translation probabilities: each link counts 1, and so does each unlinked word, with NULL."""

from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.index import PairIndex
from bitextkit.core.lexicon import NULL, Entry, Lexicon
from bitextkit.core.links import Links


class _Counted(NamedTuple):
    tokens: list[Ints]
    """For each side, the token of each link and then of each link to NULL, which is -1."""
    ids: Ints
    """The word pair of each of those."""
    words: tuple[Ints, Ints]
    counts: Ints

    @classmethod
    def of(cls, links: Links) -> "_Counted":
        texts, linked, index = (links.source.ids.values, links.target.ids.values), links.tokens(), PairIndex()
        alone = [
            np.flatnonzero(np.bincount(own, minlength=len(text)) == 0) for own, text in zip(linked, texts, strict=True)
        ]
        tokens = [
            np.concatenate([linked[0], alone[0], np.full(len(alone[1]), -1)], dtype=np.int32),
            np.concatenate([linked[1], np.full(len(alone[0]), -1), alone[1]], dtype=np.int32),
        ]
        ids = index.add(*(np.append(text, np.int32(-1))[own] for text, own in zip(texts, tokens, strict=True)))
        return cls(tokens, ids, (index.first, index.second), np.bincount(ids))

    def given(self, side: int) -> Floats:
        return self.counts / np.bincount(self.words[side] + 1, self.counts)[self.words[side] + 1]


def word_table(links: Links) -> Lexicon:
    counted, names = _Counted.of(links), [[*side.forms, NULL] for side in (links.source, links.target)]
    columns = (column.tolist() for column in (*counted.words, counted.given(0), counted.given(1), counted.counts))
    entries = [Entry(names[0][i], names[1][j], *scores) for i, j, *scores in zip(*columns, strict=True)]
    return Lexicon(sorted(entries, key=lambda entry: (entry.source, -entry.links, entry.target)))


def token_weights(links: Links) -> list[Floats]:
    """Return, for each side, each token's mean probability given the tokens that it is linked to."""
    counted = _Counted.of(links)
    return [
        np.bincount(tokens + 1, counted.given(1 - side)[counted.ids])[1:] / np.bincount(tokens + 1)[1:]
        for side, tokens in enumerate(counted.tokens)
    ]

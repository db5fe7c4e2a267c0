"""What a recipe works on: the piles with some seed pairs hidden in them, and what the other seed text teaches.

The hidden sentences show a recipe's judge what right and wrong candidates look like in these very piles.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import Matrix, matrix
from bitextkit.mining.corpus import MARK, Corpora, Corpus
from bitextkit.mining.prior import Given
from bitextkit.results.bitext import Bitext
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.model import WordModel, train_words

FEWEST_SEEDS = 100
_MOST_HIDDEN = 1200
_LARGEST_DOCUMENT, _SMALLEST_DOCUMENT = 1000, 20
_FUNCTION_WORDS = 60
_LEAST_PROBABILITY = 0.05
NO_PARTNER, UNKNOWN = -1, -2


def _hide(piles: Corpora, hidden: Bitext) -> tuple[Corpora, Ints, list[Ints]]:
    """Return the larger piles, each source sentence's right partner, and each side's places in the first piles.

    Half of the hidden sources have no partner. Beside documents, the hidden text makes documents of its own,
    in some of which blocks have moved.
    """
    rng, size = np.random.default_rng(0), len(piles[0]) / len(np.unique(piles[0].groups))
    kinds, groups = rng.choice(4, len(hidden), p=[0.4, 0.4, 0.1, 0.1]), np.zeros(len(hidden), np.int64)
    if size <= _LARGEST_DOCUMENT or piles[0].groups[-1]:
        length = int(np.clip(size, _SMALLEST_DOCUMENT, _LARGEST_DOCUMENT))
        groups = max(pile.groups[-1] for pile in piles) + 1 + np.arange(len(hidden)) // length
        moves = (rng.random(len(hidden)) * (rng.random(len(hidden)) < 0.3)).repeat(4)[: len(hidden)]
    else:
        moves = rng.random(len(hidden))
    rows = [np.flatnonzero(kinds < 2), np.flatnonzero(kinds != 1)]
    rows[1] = rows[1][np.lexsort((moves[rows[1]], groups[rows[1]]))]
    larger, keys = [], []
    for pile, texts, own in zip(piles, (hidden.sources, hidden.targets), rows, strict=True):
        larger.append(
            Corpus.of([*pile.sentences, *(texts[n] for n in own.tolist())], np.append(pile.groups, groups[own]))
        )
        keys.append(np.append(np.full(len(pile), -1), own)[larger[-1].origins])
    places = np.full(len(hidden) + 1, NO_PARTNER)
    places[keys[1]], places[-1] = np.arange(len(keys[1])), UNKNOWN
    return (
        (larger[0], larger[1]),
        places[keys[0]],
        [np.where(key < 0, pile.origins, -1) for key, pile in zip(keys, larger, strict=True)],
    )


@dataclass(frozen=True)
class Task:
    piles: Corpora
    answers: Ints
    """For each source sentence, its partner, `NO_PARTNER` or `UNKNOWN`."""
    places: Sequence[Ints]
    """For each side, a sentence's place in the user's pile, or -1 if it was hidden there."""
    seed: Bitext
    """The seed pairs that were not hidden."""
    given: Given

    @classmethod
    def of(cls, piles: Corpora, given: Given) -> Task:
        seed = (given.parallel or Bitext.from_lines([], [])).above(-np.inf)
        count = min(len(seed) // 4, _MOST_HIDDEN) * (len(seed) >= FEWEST_SEEDS)
        return cls(
            *_hide(piles, seed.select(np.arange(len(seed) - count, len(seed)))),
            seed.select(np.arange(len(seed) - count)),
            given,
        )

    def labelled(self, pairs: Candidates) -> tuple[Bools, Bools]:
        """Return which candidates have a known answer, and which are right."""
        return self.answers[pairs.source] != UNKNOWN, self.answers[pairs.source] == pairs.target

    @cached_property
    def model(self) -> WordModel:
        taught = [*zip(self.seed.sources, self.seed.targets, strict=True), *self.given.translated(self.piles)]
        if self.given.model:
            return self.given.model.learn(taught, dictionary=self.given.dictionary)
        if not taught and not self.given.dictionary:
            raise BitextkitError(
                "This method needs something to learn from. Give it seed text with --parallel SRC TGT."
            )
        # The entries are pairs too, so that they have counts of their own.
        return train_words([*taught, *self.given.dictionary], dictionary=self.given.dictionary)

    @cached_property
    def tables(self) -> list[Matrix]:
        """For each side, p(the other side's word | word). A word that the model lacks stands for itself."""
        (links, _), tables = self.model.counted.link_counts(), []
        ids = [positions(pile.text.words) for pile in self.piles]
        words = [look_up(self.model.counted.words[n], ids[n])[links[n]] for n in (0, 1)]
        for n in (0, 1):
            shares = links.counts / (np.bincount(links[n], links.counts)[links[n]] + 0.1)
            kept = (np.minimum(*words) >= 0) & (shares > _LEAST_PROBABILITY)
            copies = look_up(self.piles[n].text.words, ids[1 - n])
            copies[words[n][kept & (shares > 0.3)]] = -1
            cells = (
                np.append(words[n][kept], np.flatnonzero(copies >= 0)),
                np.append(words[1 - n][kept], copies[copies >= 0]),
            )
            values = np.append(shares[kept], np.full((copies >= 0).sum(), 0.5)).astype(np.float32)
            tables.append(sparse.csr_array((values, cells), (len(ids[n]), len(ids[1 - n]))))
        return tables

    @cached_property
    def counts(self) -> list[Matrix]:
        """For each side, sentences by words, without marks."""
        return [self.counted(side, pile.text.ids) for side, pile in enumerate(self.piles)]

    def counted(self, side: int, text: Ragged) -> Matrix:
        """Count the words of any text in one side's numbers, passing over marks and -1."""
        wanted = np.append(~self.piles[side].of_kind(MARK), False)
        counts = matrix(text.where(wanted.take(text.values)), len(wanted) - 1)
        counts.sum_duplicates()
        return counts

    @cached_property
    def rarities(self) -> list[Floats]:
        """For each side, each word's inverse document frequency."""
        return [
            np.log1p(side.shape[0] / (np.bincount(side.indices, minlength=side.shape[1]) + 1)) for side in self.counts
        ]

    @cached_property
    def content(self) -> list[Bools]:
        """For each side, which words are neither marks nor among the commonest."""
        commonest = [
            np.argsort(-pile.text.frequencies, kind="stable")[: min(_FUNCTION_WORDS, len(pile) // 10)]
            for pile in self.piles
        ]
        return [
            ~pile.of_kind(MARK) & ~np.isin(np.arange(len(pile.kinds)), own)
            for pile, own in zip(self.piles, commonest, strict=True)
        ]

    def translation(self, side: int) -> Ragged:
        """Return one side in the other's words, or -1: by the user's translation if given, else word for word."""
        table, pile = self.tables[side], self.piles[side]
        gloss = pile.text.ids.mapped(np.where(np.diff(table.indptr), table.argmax(axis=1), -1))
        if not (texts := self.given.translations[side]):
            return gloss
        own = encode(tokenize_all([texts[place] if place >= 0 else "" for place in self.places[side].tolist()]))
        words = own.ids.mapped(look_up(own.words, positions(self.piles[1 - side].text.words)))
        return Ragged.join([gloss, words]).take(np.arange(len(pile)) + len(pile) * (words.lengths > 0))

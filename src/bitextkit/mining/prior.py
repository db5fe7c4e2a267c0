"""What is known before mining starts, in the piles' units: like spellings, a dictionary, word models."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import matrix, unit_rows
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.mining.corpus import SPELLING, VIEWS, Corpora, Corpus, core, unit_names
from bitextkit.mining.inverted_index import everything, search
from bitextkit.results.bitext import Bitext
from bitextkit.text.dictionary import Dictionary, check_dictionary
from bitextkit.text.string_similarity import TRIGRAMS, similarity, spell, trigrams
from bitextkit.text.vocabulary import look_up, positions
from bitextkit.words.counts import WordPairs
from bitextkit.words.model import WordModel, train_words
from bitextkit.words.training_corpus import number_dictionary

_ENTRY_COUNT = 2.0
_LOOK_ALIKES, _LEAST_ALIKE, _POSTINGS = 3, 0.66, 1000


Known = tuple[WordModel, int]
"""A model of the pairs that were mined in other blocks, and their number."""


class Given(NamedTuple):
    """What the user gave beside the piles."""

    dictionary: Sequence[tuple[str, str]] = ()
    parallel: Bitext | None = None
    model: WordModel | None = None
    translations: Sequence[Sequence[str]] = ((), ())
    """For each side, a machine translation of each sentence, or nothing."""
    known: Known | None = None

    def translated(self, piles: Corpora) -> list[tuple[str, str]]:
        """Return the machine translations as pairs of source and target."""
        sides = [zip(pile.sentences, texts, strict=False) for pile, texts in zip(piles, self.translations, strict=True)]
        return [
            pair
            for pair in (*sides[0], *((source, target) for target, source in sides[1]))
            if all(map(str.strip, pair))
        ]

    def models(self, piles: Corpora) -> list[WordModel]:
        ready = filter(None, [self.model, self.known and self.known[0]])
        return [*ready, *map(train_words, filter(None, [self.parallel, self.translated(piles)]))]


def in_views(pairs: WordPairs, views: Sequence[Ints]) -> WordPairs:
    """Turn each word pair into a pair of units for each view that is learnt."""
    source, target = (views[n][pairs[n], :SPELLING].ravel() for n in (0, 1))
    return WordPairs(source, target, pairs.counts.repeat(SPELLING))


def by_unit(pile: Corpus, views: Ints, amounts: Floats) -> Floats:
    """Add up an amount for each word in the views that are learnt, passing over -1."""
    return np.bincount(views[:, :SPELLING].ravel() + 1, amounts.repeat(SPELLING), len(pile.units.units) + 1)[1:]


def _look_alikes(piles: Corpora) -> LexicalPrior:
    spellings = [spell(list(map(core, pile.text.words))) for pile in piles]
    grams = [unit_rows(matrix(trigrams(side), TRIGRAMS)) for side in spellings]
    sizes = [side.shape[0] for side in grams]
    forward, backward = (
        search(grams[n], grams[1 - n], _LOOK_ALIKES, everything(sizes[n], sizes[1 - n]), _POSTINGS) for n in (0, 1)
    )
    words = Candidates.both_ways(forward, backward)
    alike = similarity(spellings[0], spellings[1], words.source, words.target)
    words, alike = words.take(alike > _LEAST_ALIKE), alike[alike > _LEAST_ALIKE]
    units = [pile.views[side, SPELLING] for pile, side in zip(piles, words, strict=True)]
    counts = 3 * ((alike - 0.55) / 0.45) ** 2
    source, target = (np.bincount(side, counts, len(pile.units.units)) for pile, side in zip(piles, units, strict=True))
    none = LexicalPrior.none((piles[0].units, piles[1].units))
    return none._replace(pairs=WordPairs(units[0], units[1], counts), occurrences=(source, target))


def _from_counts(
    piles: Corpora, words: Sequence[Sequence[str]], pairs: WordPairs, occurrences: Sequence[Floats]
) -> LexicalPrior:
    views = [
        look_up(unit_names(side), positions(pile.units.units)).reshape(-1, VIEWS)
        for side, pile in zip(words, piles, strict=True)
    ]
    pairs = in_views(pairs, views)
    pairs = WordPairs.merged(pairs.take(np.flatnonzero((pairs.source >= 0) & (pairs.target >= 0))))
    source, target = map(by_unit, piles, views, occurrences)
    return LexicalPrior.none((piles[0].units, piles[1].units))._replace(pairs=pairs, occurrences=(source, target))


def gather(piles: Corpora, dictionary: Dictionary, models: Sequence[WordModel]) -> LexicalPrior:
    """Return what the user's dictionary and models say."""
    parts = [_from_counts(piles, model.counted.words, *model.counted.link_counts()) for model in models]
    if dictionary:
        ids: list[dict[str, int]] = [{}, {}]
        pairs = number_dictionary(check_dictionary(dictionary, set(piles[0].text.words), set(piles[1].text.words)), ids)
        pairs = pairs._replace(counts=np.minimum(pairs.counts, 1) * _ENTRY_COUNT)
        occurrences = [np.bincount(pairs[n], pairs.counts, len(ids[n])) for n in (0, 1)]
        parts.append(_from_counts(piles, list(map(list, ids)), pairs, occurrences))
    return reduce(LexicalPrior.plus, parts, LexicalPrior.none((piles[0].units, piles[1].units)))


def with_cognates(piles: Corpora, given: LexicalPrior) -> LexicalPrior:
    known = given.plus(_look_alikes(piles))
    return known._replace(pairs=WordPairs.merged(known.pairs, find_cognates((piles[0].units, piles[1].units))))

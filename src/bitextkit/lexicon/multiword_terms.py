"""Terms of several words: phrase pairs that recur, and whose outer words are seldom found elsewhere."""

from functools import reduce

import numpy as np

from bitextkit.core.arrays import Bools, Ints, offsets_of
from bitextkit.lexicon.entries import confidence
from bitextkit.phrases.extraction import extract, ngrams_of
from bitextkit.results.lexicon import Entry
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import Phrases
from bitextkit.text.scripts import joiner

_LONGEST, _FEWEST = 4, 3
_LEAST_SHARE, _LEAST_COHESION = 0.25, 0.1
_FUNCTION_WORDS = 40


def _term_like(side: Phrases, counts: Ints, linked: Bools) -> Bools:
    frequencies, marks = np.bincount(side.tokens), offsets_of(np.array([not word for word in side.words])[side.tokens])
    commonest = np.argsort(-frequencies, kind="stable")[: min(_FUNCTION_WORDS, len(frequencies) // 20)]
    ends = np.stack([side.starts, side.starts + side.lengths - 1])
    cohesion = counts / np.sqrt(frequencies[side.tokens[ends]].prod(axis=0))
    content = ~np.isin(side.tokens[ends], commonest).any(axis=0) & (marks[ends[1] + 1] == marks[ends[0]])
    return content & (cohesion >= _LEAST_COHESION) & (linked[ends].all(axis=0) | (cohesion > 0.5))


def _written(phrase: str) -> str:
    return reduce(lambda before, word: before + joiner(before, word) + word, phrase.split(" "))


def find_terms(links: Links) -> list[Entry]:
    """The links' texts are of headwords."""
    grams = ngrams_of(links, _LONGEST)
    table = extract(links, grams)
    several = np.maximum(*(side.lengths for side in table.sides)) > 1
    table = table.select(several & (table.counts >= _FEWEST) & (table.probabilities.min(axis=1) >= _LEAST_SHARE))
    linked = table.links.lengths > 0, np.bincount(table.links.values, minlength=len(table.sides[1].tokens)) > 0
    table = table.select(
        np.all([_term_like(side, table.counts, own) for side, own in zip(table.sides, linked, strict=True)], axis=0)
    )
    scores = confidence(table.counts, *table.totals.T).tolist()
    examples = (grams[0].text.offsets.searchsorted(table.sides[0].starts, "right") - 1).tolist()
    return [
        Entry(
            _written(entry.source), _written(entry.target), entry.probabilities[0], entry.probabilities[1],
            entry.occurrences, score, links.source.sentences[n], links.target.sentences[n],
        )
        for entry, score, n in zip(table, scores, examples, strict=True)
    ]  # fmt: skip

"""Anymalign's table, for two or more languages (Lardilleux and Lepage 2009).

words/anymalign/sampling.py counts the entries. For an entry e with the phrase f in one language,

    p(e | f)   = c(e) / sum of c(e') over the entries with f
    lex(e | f) = product over the words w of f of the highest n(w, v) / n(w), for v in the other phrases of e

where n counts the lines that hold the words.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bitextkit.core.arrays import Floats
from bitextkit.core.pair_index import PairIndex
from bitextkit.phrases.cooccurrence import as_sets, cooccurrences
from bitextkit.phrases.merging import summed_table
from bitextkit.results.phrase_table import SOURCE, Phrases, PhraseTable, no_links
from bitextkit.results.tokens import TokenizedText
from bitextkit.words.anymalign.engine import all_cells
from bitextkit.words.anymalign.sampling import sample
from bitextkit.words.methods import Anymalign


def _lexical_weights(texts: Sequence[TokenizedText], sides: Sequence[Phrases]) -> Floats:
    word_sets, frequencies = zip(*(as_sets(text.ids, len(text.forms)) for text in texts), strict=True)
    phrases = [side.rows() for side in sides]
    most_shared_lines = [np.zeros(len(side.values), np.int32) for side in phrases]
    for one, other in combinations(range(len(texts)), 2):
        both = phrases[one], phrases[other]
        _, tokens, partners = all_cells([side.offsets[:-1] for side in both], [side.lengths for side in both])
        index = PairIndex()
        pairs = index.add(phrases[one].values[tokens], phrases[other].values[partners])
        shared_lines = cooccurrences(word_sets[one], word_sets[other], index.first, index.second).counts[pairs]
        np.maximum.at(most_shared_lines[one], tokens, shared_lines)
        np.maximum.at(most_shared_lines[other], partners, shared_lines)
    weights = [
        np.multiply.reduceat(lines / frequency[side.values], side.offsets[:-1])
        for lines, frequency, side in zip(most_shared_lines, frequencies, phrases, strict=True)
    ]
    return np.stack(weights, axis=1).astype(np.float32)


def sampled_table(texts: Sequence[TokenizedText], method: Anymalign, longest: int, earlier: int = 0) -> PhraseTable:
    """`earlier` is the total count of a table that this one goes on from."""
    samples = sample([text.ids for text in texts], method, longest, earlier)
    sides = []
    for language, text in enumerate(texts):
        starts, lengths = samples.spans[:, language].T
        sides.append(Phrases(text.forms, text.ids.values, starts, lengths))
    return summed_table(sides, samples.counts, _lexical_weights(texts, sides), no_links(sides[SOURCE]))

"""Telling translations from copies, and from text that stands in the wrong language's corpus.

    lean(w) = log((here(w) + 0.5) / (there(w) + 0.5)), within +-2.5
    lean(S) = the mean of lean(w) over the plain words of S, each weighted by min((here(w) + there(w)) / 5, 1)

here and there count a word in the sentence's corpus (leaving one out) and in the other, both scaled to the smaller.
This is the log-odds of a naive Bayes language identifier, trained on the corpora themselves. A pair passes if
lean(S) + lean(T) is over 0.3 of the sum of the two medians. If that sum is 1 or less, all but copies pass.
"""

import numpy as np

from bitextkit.core.arrays import Bools, Floats
from bitextkit.core.matching import Candidates
from bitextkit.mining.corpus import PLAIN, Corpora, Corpus, are_copies
from bitextkit.text.vocabulary import look_up, positions

_MOST_LEAN = 2.5
_LEAST_CONTRAST = 0.3  # Of the usual.


def _sentence_leans(corpus: Corpus, other: Corpus) -> Floats:
    tokens, other_tokens = len(corpus.text.ids.values), len(other.text.ids.values)
    same_word = look_up(corpus.text.words, positions(other.text.words))
    here = np.maximum(corpus.text.frequencies - 1, 0) * min(other_tokens / tokens, 1)
    there = np.append(other.text.frequencies, 0)[same_word] * min(tokens / other_tokens, 1)
    leans = np.log((here + 0.5) / (there + 0.5)).clip(-_MOST_LEAN, _MOST_LEAN)
    # A word that is as rare here as there says nothing.
    weights = np.minimum((here + there) / 5, 1)
    plain = corpus.text.ids.where(corpus.of_kind(PLAIN).take(corpus.text.ids.values))
    lean_sums = np.bincount(plain.rows, (leans * weights).take(plain.values), len(corpus))
    weight_sums = np.bincount(plain.rows, weights.take(plain.values), len(corpus))
    mean_lean = lean_sums.sum() / (weight_sums.sum() + 1)
    return (lean_sums + mean_lean) / (weight_sums + 1)


class LanguageFilter:
    def __init__(self, corpora: Corpora) -> None:
        source, target = corpora
        self._corpora = corpora
        self._source_leans, self._target_leans = _sentence_leans(source, target), _sentence_leans(target, source)
        usual_contrast = float(np.median(self._source_leans)) + float(np.median(self._target_leans))
        self._least_contrast = _LEAST_CONTRAST * usual_contrast if usual_contrast > 1 else -np.inf

    def passes(self, pairs: Candidates) -> Bools:
        """Return which pairs are neither the same words nor, by the look of them, the same language."""
        contrasts = self._source_leans[pairs.source] + self._target_leans[pairs.target]
        return ~are_copies(self._corpora, pairs) & (contrasts > self._least_contrast)

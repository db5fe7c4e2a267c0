"""Learning a lexicon from the pairs that were mined, as in the bootstrapping of Fung and Cheung (2004).

    count(s, t) = sum over pairs of p(pair) * posterior(a link between words with the terms s and t)

The pairs are those with p over 0.15 that use each sentence once. The posteriors are the default word aligner's,
trained on just those pairs. Each link keeps its two sentences, so that it can be left out when they are scored.
"""

import numpy as np

from bitextkit.core.arrays import Ints
from bitextkit.lexical.model import TermLinks
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.lexical.self_training import links_between
from bitextkit.mining.corpus import LEARNT_VIEWS, WORD, Corpora, Corpus, ScoredCandidates, as_term_pairs, token_counts
from bitextkit.words.auto.backoff import Vocabulary
from bitextkit.words.counts import WordPairs

LEAST_LEARNT = 0.15
_MOST_PAIRS = 20_000
_LONGEST = 400  # Tokens.


def training_pairs(corpora: Corpora, candidates: ScoredCandidates) -> ScoredCandidates:
    """Return the pairs to learn from, each text once."""
    chosen = candidates.one_to_one()
    _, firsts = np.unique(corpora[0].hashes[chosen.pairs.source], return_index=True)
    usable = (chosen.scores > LEAST_LEARNT) & (np.maximum(*token_counts(corpora, chosen.pairs)) <= _LONGEST)
    rows = np.sort(firsts[usable[firsts]])
    evenly_spaced = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_PAIRS), dtype=int)
    return chosen.take(rows[evenly_spaced])


class _TrainingSide:
    """Some sentences of a corpus, with their words numbered anew for the word aligner."""

    def __init__(self, corpus: Corpus, sentences: Ints) -> None:
        text = corpus.text.ids.take(sentences)
        frequencies = np.bincount(text.values)
        self.corpus_words = np.flatnonzero(frequencies)
        self.text = text.mapped(np.cumsum(frequencies > 0, dtype=np.int32) - 1)
        words = [corpus.text.words[word] for word in self.corpus_words.tolist()]
        self.vocabulary = Vocabulary(words, frequencies[self.corpus_words] * 1.0)
        self.word_of_term = np.full(corpus.term_count, -1, np.int32)
        self.word_of_term[corpus.terms_of_word[self.corpus_words, WORD]] = np.arange(len(words))


def learn_links(corpora: Corpora, prior: LexicalPrior, examples: ScoredCandidates) -> TermLinks:
    """Return the links of these pairs' words, as links of their terms."""
    pairs, weights = examples
    source, target = sides = list(map(_TrainingSide, corpora, pairs))
    sure = prior.sure()
    entries = WordPairs(source.word_of_term[sure.source], target.word_of_term[sure.target], sure.counts)
    entries = entries.take(np.flatnonzero(np.minimum(entries.source, entries.target) >= 0))
    links, tokens = links_between([source.text, target.text], [source.vocabulary, target.vocabulary], entries, weights)
    word_pairs = WordPairs(source.corpus_words[links.source], target.corpus_words[links.target], links.counts)
    sentences = []
    occurrences = []
    for side, training in enumerate(sides):
        sentences.append(pairs[side][training.text.rows[tokens[side]]].repeat(LEARNT_VIEWS))
        word_occurrences = np.bincount(training.text.values, weights.repeat(training.text.lengths))
        occurrences.append(corpora[side].sum_by_term(training.corpus_words, word_occurrences))
    return TermLinks(as_term_pairs(corpora, word_pairs), (sentences[0], sentences[1]), (occurrences[0], occurrences[1]))

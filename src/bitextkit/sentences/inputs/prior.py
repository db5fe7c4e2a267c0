"""The user's dictionary, word models and translation, as a lexical prior for the sentence aligners."""

from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.lexical.bags import TermBags
from bitextkit.lexical.prior import SHORT_TEXT, LexicalPrior, PriorSettings, from_counts, gather
from bitextkit.sentences.inputs.side import Sides, number_terms
from bitextkit.text.dictionary import Dictionary
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode, look_up, positions
from bitextkit.words.counts import WordPairs
from bitextkit.words.model import WordModel, train_words


def terms_in(words: Sequence[str], side: TermBags) -> Ragged:
    """Return each word's terms in the numbers of `side`, -1 for those that it lacks."""
    terms, terms_of_word = number_terms(words)
    return terms_of_word.mapped(look_up(terms, positions(side.terms)))


_SETTINGS = PriorSettings(terms_in, entry_count=3.0, by_position=False, parallel_texts=True)


def glosses_or_models(sentences: Sequence[str], translation: Sequence[str]) -> tuple[Sequence[str], list[WordModel]]:
    """Return the glosses and the models that a translation gives.

    A long one is enough to learn a lexicon from. The words of a short one stand in for the source's directly.
    """
    if len(translation) <= SHORT_TEXT:
        return translation, []
    pairs = [(sentence, text) for sentence, text in zip(sentences, translation, strict=True) if text.strip()]
    return (), [train_words(pairs)]


def _from_glosses(sides: Sides, glosses: Sequence[str]) -> LexicalPrior:
    """The source side holds the words of its translation, and each of those stands for itself."""
    words = encode(tokenize_all(glosses)).words
    word_ids = np.arange(len(words), dtype=np.int32)
    counts = np.full(len(words), _SETTINGS.entry_count)
    return from_counts(sides, _SETTINGS, (words, words), WordPairs(word_ids, word_ids, counts), (counts, counts))


def sentence_prior(
    sides: Sides, dictionary: Dictionary, models: Sequence[WordModel], glosses: Sequence[str] = ()
) -> LexicalPrior:
    prior = gather(sides, _SETTINGS, dictionary, models)
    return prior.plus(_from_glosses(sides, glosses)) if glosses else prior

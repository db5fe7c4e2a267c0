"""The lexical prior of the first round: counts for pairs of terms, before any sentence has been paired.

    prior = the link counts of word models + 2 for each dictionary entry + look-alikes + cognates
    look-alike(s, t) = 3 * ((similarity(s, t) - 0.55) / 0.45)^2, where the similarity of spelling is over 0.66

Look-alikes are sought among each word's three nearest by character trigrams, and count in the view `SPELLING`.
Cognates are those of `lexical.cognates` (after Simard, Foster and Isabelle 1992).
"""

from functools import partial

import numpy as np

from bitextkit.core.matching import Candidates
from bitextkit.core.sparse import matrix, unit_rows
from bitextkit.core.threads import side_by_side
from bitextkit.lexical.cognates import find_cognates
from bitextkit.lexical.evidence import Evidence
from bitextkit.lexical.prior import LexicalPrior, PriorSettings, gather
from bitextkit.mining.corpus import SPELLING, Corpora, bare_form, learnt_terms, machine_translated_pairs
from bitextkit.mining.inverted_index import everything, search
from bitextkit.results.bitext import Bitext
from bitextkit.text.string_similarity import TRIGRAMS, similarity, spell, trigrams
from bitextkit.words.counts import WordPairs
from bitextkit.words.model import WordModel, train_words

_SETTINGS = PriorSettings(learnt_terms, entry_count=2.0, by_position=True, parallel_texts=False)
_NEAREST_SPELLINGS = 3
_LEAST_SIMILARITY = 0.66
_POSTINGS_BUDGET = 1000


def _look_alikes(corpora: Corpora) -> WordPairs:
    spellings = [spell(list(map(bare_form, corpus.text.words))) for corpus in corpora]
    by_trigrams = [unit_rows(matrix(trigrams(side), TRIGRAMS)) for side in spellings]
    hits = []
    for queries, items in (by_trigrams, by_trigrams[::-1]):
        allowed = everything(queries.shape[0], items.shape[0])
        hits.append(search(queries, items, _NEAREST_SPELLINGS, allowed, _POSTINGS_BUDGET))
    words = Candidates.both_ways(*hits)
    similarities = similarity(spellings[0], spellings[1], words.source, words.target)
    alike = similarities > _LEAST_SIMILARITY
    counts = 3 * ((similarities[alike] - 0.55) / 0.45) ** 2
    source, target = (corpora[side].terms_of_word[words[side][alike], SPELLING] for side in (0, 1))
    return WordPairs(source, target, counts)


def prior_of(
    corpora: Corpora, evidence: Evidence, earlier_model: WordModel | None = None, aligned: Bitext | None = None
) -> LexicalPrior:
    """Beside the user's evidence, the program may have a model of earlier blocks, or text that it `aligned`."""
    bags = corpora[0].bags, corpora[1].bags
    models = [model for model in (evidence.model, earlier_model) if model]
    models += [train_words(text) for text in (evidence.parallel, machine_translated_pairs(corpora), aligned) if text]
    look_alikes, cognates = side_by_side(partial(_look_alikes, corpora), partial(find_cognates, bags))
    source, target = (np.bincount(look_alikes[side], look_alikes.counts, corpora[side].term_count) for side in (0, 1))
    by_spelling = LexicalPrior.none(bags)._replace(
        pairs=WordPairs.merged(look_alikes, cognates), occurrences=(source, target)
    )
    return gather(bags, _SETTINGS, evidence.dictionary, models).plus(by_spelling)

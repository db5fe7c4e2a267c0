"""Mining only what is left, where much of two large corpora is parallel.

There it is retrieval that fails: a sentence's translation is crowded out of its few candidates by sentences that are
spoken for. So the pairs with p >= 0.9 are set aside, their word links join the prior, and the rest is mined with as
many postings to read as the whole had. That is repeated while the sure pairs are 15% or more of the smaller corpus, and
1,000 choices are left. Once 5,000 pairs are sure, more rounds would teach little, so they are set aside at once.

The classifier judges how much of a text is parallel by its easy pairs, so it still counts those that were set aside.
A pair that two searches find keeps its higher score.
"""

from collections.abc import Iterator

import numpy as np

from bitextkit.core.matching import Candidates
from bitextkit.lexical.prior import LexicalPrior
from bitextkit.mining.auto.classifier import PairClassifier, shipped_classifier
from bitextkit.mining.auto.engine import Miner, Round, Search, last_round
from bitextkit.mining.auto.self_training import learn_links, training_pairs
from bitextkit.mining.corpus import Corpora, ScoredCandidates

_SURE = 0.9
_LEAST_SURE_SHARE = 0.15
_FEWEST_CHOICES = 1000
_ENOUGH_TO_SET_ASIDE = 5000


def _sure_pairs(corpora: Corpora, candidates: ScoredCandidates) -> ScoredCandidates:
    """Return those to set aside, or none if the rest is not worth a search of its own."""
    sure = candidates.take(candidates.scores >= _SURE).one_to_one()
    sure_share = len(sure.scores) / min(map(len, corpora))
    choices = min(np.diff(corpora[side].allowed_in(corpora[1 - side])).mean() for side in (0, 1))
    is_worth_it = sure_share >= _LEAST_SURE_SHARE and choices * (1 - sure_share) >= _FEWEST_CHOICES
    return sure if is_worth_it else sure.take(np.empty(0, int))


def rounds_of(search: Search, classifier: PairClassifier = shipped_classifier) -> Iterator[Round]:
    """Yield the miner's rounds, until they settle or enough is sure."""
    for latest in Miner(search, classifier).rounds():
        yield latest
        if len(_sure_pairs(search.corpora, latest.candidates).scores) >= _ENOUGH_TO_SET_ASIDE:
            return


def rest_of(search: Search, candidates: ScoredCandidates) -> Search | None:
    """Return the search of the sentences that are in no sure pair, if it is worth making."""
    corpora, prior = search.corpora, search.prior
    sure = _sure_pairs(corpora, candidates)
    examples = training_pairs(corpora, sure)
    if not len(examples.scores):
        return None
    links = learn_links(corpora, prior, examples)
    source, target = (corpora[side].take(np.delete(np.arange(len(corpora[side])), sure.pairs[side])) for side in (0, 1))
    return search.with_lengths_of(examples)._replace(
        corpora=(source, target),
        prior=prior.plus(LexicalPrior(links.terms, links.occurrences, prior.untranslated)),
        set_aside=search.set_aside + len(sure.scores),
    )


def _each_pair_once(candidates: ScoredCandidates) -> ScoredCandidates:
    best_first = candidates.take(np.argsort(-candidates.scores, kind="stable"))
    _, firsts = np.unique(best_first.pairs.source << 32 | best_first.pairs.target, return_index=True)
    return best_first.take(firsts)


def scored_candidates(search: Search) -> ScoredCandidates:
    """Mine the corpora, and then what is left of them."""
    candidates = last_round(rounds_of(search), "Mining what is left" if search.set_aside else "Mining").candidates
    rest = rest_of(search, candidates)
    if rest is None:
        return candidates
    pairs, scores = scored_candidates(rest)
    rows = (search.corpora[side].origins.searchsorted(rest.corpora[side].origins[pairs[side]]) for side in (0, 1))
    return _each_pair_once(candidates.joined(ScoredCandidates(Candidates(*rows), scores)))

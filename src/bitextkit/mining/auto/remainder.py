"""Mining again what is left, where much of two large corpora is parallel.

There it is retrieval that fails: a sentence's translation is crowded out of its few candidates by sentences that are
spoken for. So the pairs with p >= 0.8 are set aside to teach the lexicon, and the rest is mined as corpora of its own.
That is repeated while the sure pairs are a quarter or more of the smaller corpus, and 1,000 choices are left.

The classifier judges how much of a text is parallel by its easy pairs, and those have been taken out of the rest. So:

    odds = (the odds in the rest) / (1 - the share of the smaller corpus that was sure)

A pair that both searches find keeps its higher score.
"""

import numpy as np

from bitextkit.core.matching import Candidates, one_to_one
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto.engine import Miner, last_round
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.auto.self_training import training_pairs
from bitextkit.mining.corpus import Corpora, ScoredCandidates
from bitextkit.words.model import WordModel, train_words

_SURE = 0.8
_LEAST_SURE_SHARE = 0.25
_FEWEST_CHOICES = 1000


def _is_worth_another_search(corpora: Corpora, sure_count: int) -> bool:
    sure_share = sure_count / min(map(len, corpora))
    choices = min(np.diff(corpora[side].allowed_in(corpora[1 - side])).mean() for side in (0, 1))
    return bool(sure_share >= _LEAST_SURE_SHARE and choices * (1 - sure_share) >= _FEWEST_CHOICES)


def _model_of(corpora: Corpora, sure: ScoredCandidates) -> WordModel | None:
    pairs = training_pairs(corpora, sure).pairs
    source, target = ([corpora[side].sentences[row] for row in pairs[side].tolist()] for side in (0, 1))
    return train_words(list(zip(source, target, strict=True))) if source else None


def with_remainder(
    corpora: Corpora, evidence: Evidence, chosen: ScoredCandidates, model: WordModel | None = None
) -> ScoredCandidates:
    """Add what can be found among the sentences that are in no sure pair of `chosen`. The best come first."""
    sure = chosen.take(chosen.scores >= _SURE)
    if not _is_worth_another_search(corpora, len(sure.scores)):
        return chosen
    model = model or _model_of(corpora, sure)
    rows = [np.setdiff1d(np.arange(len(corpora[side])), sure.pairs[side]) for side in (0, 1)]
    rest = corpora[0].take(rows[0]), corpora[1].take(rows[1])
    more = last_round(Miner(rest, prior_of(rest, evidence, model)).rounds(), "Mining what is left").chosen()
    more = with_remainder(rest, evidence, more, model)
    pairs = Candidates(*(np.append(chosen.pairs[side], rows[side][more.pairs[side]]) for side in (0, 1)))
    share_left = min(map(len, rest)) / min(map(len, corpora))
    scores = np.append(chosen.scores, more.scores / (more.scores + share_left * (1 - more.scores)))
    return ScoredCandidates(pairs, scores).take(one_to_one(pairs, scores))

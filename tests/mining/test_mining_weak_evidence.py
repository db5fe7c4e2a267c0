"""Mining with an encoder that half knows a language, with next to no evidence, and in crowded corpora."""

import random
import warnings
import zlib

import numpy as np
import pytest
from made_up import WORDS, Oracle, sentence_pairs, sides

import bitextkit as bk
from bitextkit.core.matching import Candidates
from bitextkit.lexical.evidence import Evidence
from bitextkit.mining.auto import remainder
from bitextkit.mining.auto.classifier import mixed_logits
from bitextkit.mining.auto.engine import Round, Search
from bitextkit.mining.auto.features import CONTEXT_FEATURES, WORD_FEATURES, Pile, context_features
from bitextkit.mining.auto.prior import prior_of
from bitextkit.mining.corpus import Corpus, ScoredCandidates

PAIRS, SEED = sentence_pairs(150, seed=1), sentence_pairs(300, seed=2)
SOURCE, TARGET = (
    random.Random(side).sample([pair[side] for pair in PAIRS + sentence_pairs(850, seed=3 + side)], 1000)
    for side in (0, 1)
)


class HalfKnowing:
    """Knows some of the target's sentences well, and the others not at all."""

    def __init__(self, percent):
        self.percent = percent

    def encode(self, texts):
        known, unknown = Oracle().encode(texts), Oracle(knows_target=False).encode(texts)
        is_known = [zlib.crc32(text.encode()) % 100 < self.percent for text in texts]
        return np.where(np.array(is_known)[:, None], known, unknown)


def f1(**evidence):
    return bk.evaluate_mining(bk.mine(SOURCE, TARGET, **evidence), PAIRS)["f1"]


@pytest.mark.parametrize("percent", [25, 50, 75])
def test_an_encoder_that_half_knows_a_language_does_not_hurt(percent):
    assert f1(parallel=SEED, encoder=HalfKnowing(percent)) >= f1(parallel=SEED) - 0.01


def test_vectors_veto_a_pair_only_if_they_accept_most_others():
    by_words = np.full(100, 4.0)
    assert mixed_logits(by_words, np.repeat([6.0, -6.0], [99, 1]))[-1] < 0
    assert mixed_logits(by_words, np.repeat([6.0, -6.0], [50, 50]))[-1] > 2


def test_too_little_to_start_from_is_said_with_the_remedy():
    with pytest.warns(bk.BitextkitWarning, match="too few to start from.*--parallel.*--dictionary.*--encoder"):
        bk.mine(SOURCE, TARGET)


def test_pairing_says_so_too():
    documents = [[side[start : start + 5] for start in range(0, 100, 5)] for side in (SOURCE, TARGET)]
    with pytest.warns(bk.BitextkitWarning, match="Pairing by content found.*too few to start from.*--parallel"):
        bk.pair_documents(*documents, by="content")


def test_nothing_is_said_where_there_is_evidence_or_a_result():
    numbered = [[f"{1000 + n} {2000 + n} {text}" for n, text in enumerate(side)] for side in sides(PAIRS)]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(bk.mine(*numbered)) > 100
        assert len(bk.mine(SOURCE, sides(SEED)[1], dictionary=list(zip(*WORDS, strict=True)))) < 10


def search_of(corpora):
    return Search.of(corpora, prior_of(corpora, Evidence()))


def mined_after(chosen, corpora, monkeypatch):
    """Mine as if the first search had found `chosen`."""
    rounds_of = remainder.rounds_of
    first = [Round(chosen, None, None)]
    monkeypatch.setattr(remainder, "rounds_of", lambda search: rounds_of(search) if search.set_aside else iter(first))
    return remainder.scored_candidates(search_of(corpora))


def test_sure_pairs_teach_the_search_of_what_is_left(monkeypatch):
    corpora = tuple(map(Corpus.of, sides(sentence_pairs(2000, seed=5))))
    rows = np.arange(0, 1600, 2)
    chosen = ScoredCandidates(Candidates(rows, rows), np.full(len(rows), 0.95))
    assert remainder.rest_of(search_of(corpora), chosen.take(np.arange(100))) is None
    candidates = mined_after(chosen, corpora, monkeypatch)
    assert len(set(zip(*candidates.pairs, strict=True))) == len(candidates.scores)
    mined = candidates.one_to_one()
    assert (mined.pairs.source == mined.pairs.target)[mined.scores >= 0.5].sum() > 1900
    assert set(rows) <= set(mined.pairs.source)


def test_a_likely_pair_is_kept_if_the_second_search_misses_it(monkeypatch):
    pairs = sentence_pairs(800, seed=5)
    corpora = tuple(Corpus.of([pair[side] for pair in pairs + sentence_pairs(1200, seed=6 + side)]) for side in (0, 1))
    rows = np.append(np.arange(790), 1500)
    chosen = ScoredCandidates(Candidates(rows, rows), np.append(np.full(790, 0.95), 0.7))
    mined = mined_after(chosen, corpora, monkeypatch).one_to_one()
    likely = mined.pairs.take(mined.scores >= 0.5)
    assert (1500, 1500) in zip(*likely, strict=True)
    assert 791 < len(likely.source) < 810


def test_pairs_that_were_set_aside_still_count_as_parallel_text():
    rows = np.arange(1000)
    logits = np.repeat(np.float32([5, -2]), [700, 300])
    features = np.ones((1000, len(WORD_FEATURES)))
    whole = context_features(Candidates(rows, rows), logits, features, Pile(1000, 0))
    rest = context_features(Candidates(rows[:300], rows[:300]), logits[700:], features[700:], Pile(300, 700))
    columns = [n for n, name in enumerate(CONTEXT_FEATURES) if name != "log_sentences"]
    assert rest[:, columns] == pytest.approx(whole[700:, columns])

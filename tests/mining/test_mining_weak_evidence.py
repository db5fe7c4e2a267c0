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
from bitextkit.mining.auto.classifier import mixed_logits
from bitextkit.mining.auto.remainder import with_remainder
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
    assert mixed_logits(by_words, np.repeat([6.0, -6.0], [98, 2]))[-1] < 0
    assert mixed_logits(by_words, np.repeat([6.0, -6.0], [50, 50]))[-1] > 2


def test_too_little_to_start_from_is_said_with_the_remedy():
    with pytest.warns(bk.BitextkitWarning, match="too few to start from.*--parallel.*--dictionary.*--encoder"):
        bk.mine(SOURCE, TARGET)


def test_nothing_is_said_where_there_is_evidence_or_a_result():
    numbered = [[f"{1000 + n} {2000 + n} {text}" for n, text in enumerate(side)] for side in sides(PAIRS)]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(bk.mine(*numbered)) > 100
        assert len(bk.mine(SOURCE, sides(SEED)[1], dictionary=list(zip(*WORDS, strict=True)))) < 10


def test_sure_pairs_teach_the_search_of_what_is_left():
    pairs = sentence_pairs(2000, seed=5)
    corpora = tuple(map(Corpus.of, sides(pairs)))
    rows = np.arange(0, 1600, 2)
    chosen = ScoredCandidates(Candidates(rows, rows), np.full(len(rows), 0.9))
    mined = with_remainder(corpora, Evidence(), chosen)
    assert (mined.pairs.source == mined.pairs.target)[mined.scores >= 0.5].sum() > 1900
    assert len(set(mined.pairs.source)) == len(set(mined.pairs.target)) == len(mined.scores)
    assert set(rows) <= set(mined.pairs.source) and (np.diff(mined.scores) <= 0).all()
    few = chosen.take(np.arange(100))
    assert with_remainder(corpora, Evidence(), few) is few


def test_a_likely_pair_is_kept_if_the_second_search_misses_it():
    pairs = sentence_pairs(800, seed=5)
    corpora = tuple(Corpus.of([pair[side] for pair in pairs + sentence_pairs(1200, seed=6 + side)]) for side in (0, 1))
    rows = np.append(np.arange(790), 1500)
    chosen = ScoredCandidates(Candidates(rows, rows), np.append(np.full(790, 0.9), 0.7))
    mined = with_remainder(corpora, Evidence(), chosen)
    likely = mined.pairs.take(mined.scores >= 0.5)
    assert (1500, 1500) in zip(*likely, strict=True)
    assert 791 < len(likely.source) < 810

"""A very large corpus is learnt from samples."""

from threading import Barrier

import numpy as np
import pytest
from made_up import ragged, sentence_pairs, sides

import bitextkit as bk
from bitextkit.core.errors import warn
from bitextkit.core.threads import thread_count, use_threads
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.spill import Spillable
from bitextkit.words.auto import em, engine
from bitextkit.words.auto.sampling import even_sample, thinned
from bitextkit.words.blocks import Block


def skewed_text(pairs):
    """Every fiftieth pair is empty, and the last word of the target is the pair's number in every seventh."""
    rng = np.random.default_rng(0)
    source = [rng.integers(0, 20, 4).tolist() * (pair % 50 > 0) for pair in range(pairs)]
    target = [[*row, 20 + pair] if row and pair % 7 == 0 else row for pair, row in enumerate(source)]
    return Block(ragged(source), ragged(target))


def test_thinning_keeps_every_rare_word_and_the_counts_of_the_common():
    text = skewed_text(8000)
    frequencies = [np.bincount(side.values) for side in text]
    (shard,) = thinned([Spillable(text)], frequencies)
    kept, weights = shard()
    assert len(weights) < 0.3 * len(text.source)
    estimates = np.bincount(kept.target.values, weights.repeat(kept.target.lengths))
    assert np.array_equal(estimates[20:], frequencies[1][20:])
    assert estimates[:20] == pytest.approx(frequencies[1][:20], rel=0.2)


def test_the_warm_up_sees_every_shard():
    shards = [Spillable(Block(*[ragged([[number]] * 100)] * 2)) for number in range(3)]
    assert np.bincount(even_sample(shards, 0.2).source.values) == pytest.approx([20, 20, 20], abs=1)


def test_light_shards_run_two_at_once_and_keep_their_order(tmp_path):
    both_at_work = Barrier(2, timeout=60)

    def work(shard):
        both_at_work.wait()
        if shard == 5:
            warn("Odd.")
        return shard, thread_count()

    with use_threads(4), bk.use_resources(memory="100MB", scratch=tmp_path):
        with pytest.warns(bk.BitextkitWarning, match="Odd"):
            results = map_shards(work, range(8), "", light=True)
        assert len(list(tmp_path.glob("*/*.shard"))) == 8
    assert [load() for load in results] == [(shard, 2) for shard in range(8)]


@pytest.fixture
def all_is_very_large(monkeypatch):
    monkeypatch.setattr(engine, "_LARGE_CORPUS_TOKENS", 100)
    monkeypatch.setattr(em, "_VERY_LARGE_CORPUS_TOKENS", 100)
    monkeypatch.setattr(em, "_WARM_UP_TOKENS", (20_000, 20_000))


@pytest.mark.usefixtures("all_is_very_large")
def test_a_word_that_the_warm_up_missed_is_learnt():
    pairs = sentence_pairs(4000)
    for number in (1, 3, 6):  # The sample holds none of these.
        pairs[number] = f"Quux {pairs[number][0]}", f"Zorblat {pairs[number][1]}"
    bitext = bk.Bitext.from_lines(*sides([*pairs, ("", "")]))
    with pytest.warns(bk.BitextkitWarning, match="empty side"):
        model = bk.train_words(bitext)
    links = model.align_all(bitext, threads=1)
    assert np.mean(links.cells.values[:, 0] == links.cells.values[:, 1]) > 0.99
    assert len(links.scores) > 0.99 * len(links.source.ids.values)
    linked, _ = model.counted.link_counts()
    rare = [words.index(word) for words, word in zip(model.counted.words, ("quux", "zorblat"), strict=True)]
    assert linked.counts[(linked.source == rare[0]) & (linked.target == rare[1])] == pytest.approx([3], abs=0.3)
    with pytest.warns(bk.BitextkitWarning, match="empty side"):
        again = bk.train_words(bk.Bitext.from_lines(bitext.sources, bitext.targets), threads=1)
    assert np.array_equal(again.counted.link_counts()[0].counts, linked.counts)

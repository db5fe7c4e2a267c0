"""What workers make for each other, and what the driver leaves pickled."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from hypothesis import given, strategies as st
from made_up import sentence_pairs

import bitextkit as bk
from bitextkit.sharding import spill
from bitextkit.sharding.map import _sent, map_shards, spread
from bitextkit.words.counts import _highest


class Table:
    def __init__(self, factor):
        self.values = factor * np.arange(100_000)


def look_up(tables, row):
    return [int(table.values[row]) for table in tables]


def size_when_sent(value):
    file = _sent(value)
    return file.stored().stat().st_size


def test_what_a_worker_made_is_not_written_again(tmp_path):
    (other := tmp_path / "other").mkdir()
    with ThreadPoolExecutor(2) as pool, bk.use_resources(cluster=pool, scratch=tmp_path):
        tables = list(spread(Table, [2, 3]))
        assert size_when_sent(tables) < 2000
        assert [load() for load in map_shards(partial(look_up, tables), [1, 5], "")] == [[2, 3], [10, 15]]
        with bk.use_resources(scratch=other):  # Other workers may not see the first folder.
            assert size_when_sent(tables) > 10**6
    assert look_up(pickle.loads(pickle.dumps(tables)), 5) == look_up(spread(Table, [2, 3]), 5) == [10, 15]
    del tables
    gc.collect()
    assert not list(tmp_path.rglob("*.shard"))


def test_a_deferred_value_survives_being_stored_twice(tmp_path):
    words = spill.Deferred(["ang", "bata"])
    for name in ("first", "second"):
        spill.save(words, tmp_path / name)
        words = spill.load(tmp_path / name)
    assert words() == pickle.loads(pickle.dumps(words))() == ["ang", "bata"]


def test_tables_that_workers_build_give_the_same_links(tiny_shards, monkeypatch):
    monkeypatch.setattr("bitextkit.words.auto.count_table._PAIRS_AT_ONCE", 500)
    pairs = sentence_pairs(1500)
    here = bk.train_words(pairs).align_all(pairs)
    with ThreadPoolExecutor(2) as pool, bk.use_resources(cluster=pool):
        model = bk.train_words(pairs)
        there = model.align_all(pairs)
    assert id(model.engine.counts.source) in spill._origins
    for links in (there, model.align_all(pairs)):
        assert np.array_equal(links.cells.values, here.cells.values) and np.array_equal(links.scores, here.scores)


@given(st.lists(st.integers(0, 4), min_size=1), st.data())
def test_the_table_keeps_the_highest_counts_and_the_first_of_equals(counts, data):
    kept = data.draw(st.integers(1, len(counts)))
    values = np.array(counts, float)
    assert _highest(values, kept).tolist() == sorted(np.argsort(-values, kind="stable")[:kept])

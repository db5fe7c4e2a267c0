import pickle
import shutil
import sqlite3
import tempfile
from collections import Counter

import numpy as np
import pytest
from tiny_model import write_model

import bitextkit as bk
from bitextkit.vectors.cache import MemoryCache

TEXTS = ["ang bata", "a", "Bumili ng itlog ang aso", "tubig 12"]


@pytest.fixture
def encoded(monkeypatch):
    """Counts how often each text goes through the network, for each kind of output."""
    counts = Counter()
    cached = bk.Encoder._cached

    def counting(encoder, spellings, output, row_counts, compute):
        def counted(sentences):
            counts.update((output, spellings[sentence]) for sentence in sentences)
            return compute(sentences)

        return cached(encoder, spellings, output, row_counts, counted)

    monkeypatch.setattr(bk.Encoder, "_cached", counting)
    return counts


def test_no_vectors_reach_the_disk_unless_a_cache_is_named(tiny_model, tmp_path, monkeypatch, encoded):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    for _ in range(2):
        encoder = bk.Encoder(tiny_model)
        encoder.encode(TEXTS)
        encoder.encode_words([text.split() for text in TEXTS])
    assert list(tmp_path.iterdir()) == []
    assert set(encoded.values()) == {2}


def test_a_run_that_pairs_by_content_encodes_each_text_once(cli, examples, tiny_model, tmp_path, encoded):
    english, filipino = examples
    (tmp_path / "renamed").mkdir()
    for letter, path in zip("zyx", sorted(filipino.iterdir()), strict=True):
        shutil.copy(path, tmp_path / "renamed" / f"{letter}{path.suffix}")
    assert cli("run", english, "renamed", "-o", "out", "--encoder", tiny_model).code == 0
    assert set(encoded.values()) == {1}


def test_repeated_words_are_encoded_once(tiny_model, encoded):
    encoder = bk.Encoder(tiny_model)
    (first,) = encoder.encode_words([["ang", "bata"]])
    _, again = encoder.encode_words([["aso"], ["ang", "bata"]])
    assert np.array_equal(first.vectors, again.vectors)
    assert list(encoded.values()) == [1, 1]


def test_memory_forgets_what_was_used_longest_ago():
    cache = MemoryCache(25_000)
    cache.put({b"a": bytes(10_000), b"b": bytes(10_000)})
    cache.get([b"a"])
    cache.put({b"c": bytes(10_000)})
    assert list(cache.get([b"a", b"b", b"c"])) == [b"a", b"c"]


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_named_cache_repeats_vectors_until_the_model_changes(tmp_path, monkeypatch, encoded, by_variable):
    folder = write_model(tmp_path / "model")
    settings = {} if by_variable else {"cache": tmp_path / "cache"}
    monkeypatch.setenv("BITEXTKIT_CACHE_DIR", str(tmp_path / ("cache" if by_variable else "other")))
    first = bk.Encoder(folder, **settings).encode(TEXTS)
    in_a_worker = pickle.loads(pickle.dumps(bk.Encoder(folder, **settings)))
    assert np.array_equal(in_a_worker.encode(TEXTS[::-1]), first[::-1])
    assert set(encoded.values()) == {1}
    (file,) = tmp_path.glob("*/*.db")
    assert file.parent.name == "cache" and file.stat().st_mode & 0o077 == 0 and b"itlog" not in file.read_bytes()
    assert not np.allclose(bk.Encoder(write_model(folder, seed=1), **settings).encode(TEXTS), first, atol=0.1)


def test_the_cache_keeps_to_its_limit(tiny_model, monkeypatch, tmp_path):
    sentences = [[str(number), "abcdefghijklmn"] for number in range(2000)]
    file = tmp_path / "vectors-1.db"
    monkeypatch.setenv("BITEXTKIT_CACHE_MB", "0")
    bk.Encoder(tiny_model, cache=tmp_path).encode_words(sentences[:3])
    assert not file.exists()
    monkeypatch.setenv("BITEXTKIT_CACHE_MB", "1")
    assert len(bk.Encoder(tiny_model, cache=tmp_path).encode_words(sentences)) == 2000
    assert 0.8e6 < file.stat().st_size <= 1.01e6
    assert 0 < sqlite3.connect(file).execute("SELECT count(*) FROM vectors").fetchone()[0] < 2000


def test_a_broken_cache_only_warns(tiny_model, write, tmp_path):
    write("vectors-1.db", b"no database" * 100)
    with pytest.warns(bk.BitextkitWarning, match="not cached"):
        assert len(bk.Encoder(tiny_model, cache=tmp_path).encode(TEXTS)) == len(TEXTS)

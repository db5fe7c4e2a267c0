"""Shards are made tiny here, so that small corpora take the paths of large ones."""

import os
import pickle
import platform
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st
from made_up import WORDS, Oracle, sentence_pairs, sides

import bitextkit as bk
from bitextkit.sharding import paged, scratch, system_memory as memory
from bitextkit.sharding.map import cut_evenly
from bitextkit.words.tokenized_corpus import shards_of

PAIRS = sentence_pairs(1500)
SPILLING = {"memory": "1MB"}


@pytest.fixture
def corpus(write):
    return write("corpus.tsv", map("\t".join, PAIRS))


def share_right(links):
    """In the made-up text, word n translates word n."""
    return np.mean([link.source.position == link.target.position for alignment in links for link in alignment])


@given(st.lists(st.text(), max_size=30), st.data())
def test_pages_behave_as_the_list_does(items, data):
    with pytest.MonkeyPatch.context() as patch, bk.use_resources(memory=data.draw(st.sampled_from(["1MB", "1TB"]))):
        patch.setattr(paged, "PAGE_ITEMS", 4)
        start, stop = sorted(data.draw(st.integers(0, 32)) for _ in "ab")
        some, right = paged.section(paged.paged(items), start, stop), items[start:stop]
        rows, part = data.draw(st.permutations(range(len(right)))), data.draw(st.slices(len(right)))
        assert list(some) == right == list(pickle.loads(pickle.dumps(some))) and some[part] == right[part]
        assert paged.take(some, np.array(rows, int)) == [right[row] for row in rows] == [some[row] for row in rows]
        assert paged.byte_sizes(some).tolist() == [len(text.encode()) for text in right]


@given(st.lists(st.integers(0, 9), max_size=40), st.integers(1, 60))
def test_even_cuts_cover_everything_and_stay_near_the_limit(sizes, limit):
    runs = cut_evenly(np.array(sizes, int), limit)
    assert [n for run in runs for n in range(*run)] == list(range(len(sizes)))
    assert all(sum(sizes[start:stop]) <= limit + 9 for start, stop in runs)


@pytest.mark.parametrize(
    "command",
    ["words --to giza", "words --method hmm", "lexicon --to full", "score --to tsv", "phrases --prune --longest 3"],
)
def test_memory_and_executor_do_not_change_the_bytes(cli, corpus, tiny_shards, command, tmp_path):
    name, *options = command.split()
    right = cli(name, corpus, *options).lines
    assert len(right) > 500 and cli(name, corpus, *options, "--memory", "1MB", "--scratch", tmp_path).lines == right
    with ThreadPoolExecutor(2) as pool, bk.use_resources(cluster=pool):
        assert cli(name, corpus, *options).lines == right


@pytest.mark.parametrize("method", ["auto", "ibm2", "ibm3", "anymalign"])
def test_sharded_training_finds_the_links(tiny_shards, method):
    bitext = bk.Bitext.from_lines(*sides(PAIRS))
    links = bk.train_words(bitext, method=method).align_all(bitext)
    assert len(shards_of(bitext)) > 3 and share_right(links) > 0.97 and len(links.scores) > 10 * len(PAIRS)
    assert links[-1] == list(links)[-1] and links.source.sentences[-1] == PAIRS[-1][0]


def test_a_shard_whose_words_no_pilot_has_is_learnt_too(tiny_shards):
    strange = [(target, source) for source, target in sentence_pairs(300, seed=7)]
    model = bk.train_words(bk.Bitext.from_lines(*sides(strange + PAIRS)))
    links = model.align(" ".join(WORDS[1][:6]), " ".join(WORDS[0][5::-1]))
    assert [(link.source.position, link.target.position) for link in links] == [(n, 5 - n) for n in range(6)]


def test_a_table_that_does_not_fit_is_cut_down_with_a_warning(cli, corpus, tiny_shards, monkeypatch):
    monkeypatch.setattr("bitextkit.words.counts._ALWAYS_KEPT", 550)
    for method in ("auto", "ibm2"):
        result = cli("words", corpus, "--method", method, "--memory", "1MB")
        links = [link.split("-") for line in result.lines for link in line.split()]
        assert "550 strongest" in result.err and sum(i == j for i, j in links) > 0.9 * len(links) > 8 * len(PAIRS)


@pytest.mark.parametrize(
    "command", ["phrases", "phrases --prune", "phrases --to anymalign", "lexicon --to f2e", "lexicon --terms --to full"]
)
def test_tables_merged_from_shards_equal_those_of_one(cli, write, request, command):
    rng, pairs = random.Random(0), [*PAIRS[:400], ("", "a"), *PAIRS[:200]]
    sizes = [[len(bk.tokenize(text)) for text in pair] for pair in pairs]
    links = [
        " ".join(f"{i}-{min(i + rng.choice([0] * 8 + [1]), b - 1)}" for i in range(a) if rng.random() < 0.85)
        for a, b in sizes
    ]
    name, *options = command.split()
    arguments = name, write("c.tsv", map("\t".join, pairs)), "--links", write("links", links), *options
    right = cli(*arguments).lines
    request.getfixturevalue("tiny_shards")
    merged = cli(*arguments, "--memory", "1MB").lines
    assert len(right) > 100 and (merged == right if name == "phrases" else sorted(merged) == sorted(right))


def test_a_sharded_table_is_used_like_any_other(tiny_shards):
    with bk.use_resources(**SPILLING):
        table = bk.build_phrases(PAIRS[:600], longest=2)
    assert type(table) is not bk.PhraseTable and list(table.select(np.arange(len(table)))) == list(table)


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("c.tsv", "a\tb\tc", "line 1501 has 3 columns"),
        ("c.tsv", "a", "line 1501 has no tab"),
        ("c.txt", "a", "line 1501 has no |||"),
    ],
    ids=range(3),
)
def test_errors_in_a_late_shard_name_their_line(cli, write, tiny_shards, name, line, message):
    lines = map(("\t" if name == "c.tsv" else " ||| ").join, PAIRS)
    assert message in cli("words", write(name, [*lines, line])).error


def test_a_long_pair_in_a_late_shard_is_named(cli, write, tiny_shards):
    result = cli("words", write("c.tsv", [*map("\t".join, PAIRS), f"{'a ' * 5001}\tb"]))
    assert "Line 1501 is too long" in result.err and len(result.lines) == 1501 and result.lines[-1] == ""


@pytest.mark.parametrize("format", ["tsv", "jsonl", "joint", "lines"])
def test_files_are_read_in_blocks_as_they_are_whole(tiny_shards, tmp_path, format):
    bitext = bk.Bitext.from_lines(*sides(PAIRS))
    bitext.scores[-1] = 1 if format in ("joint", "lines") else 0.5
    bitext.write(tmp_path / "c", format)
    with bk.use_resources(**SPILLING):
        read = bk.read_bitext(*([tmp_path / "c.src", tmp_path / "c.tgt"] if format == "lines" else [tmp_path / "c"]))
    assert [bead[:3] for bead in read] == [bead[:3] for bead in bitext]


def test_a_long_document_is_cut_where_the_alignment_is_sure(tiny_shards, recwarn):
    source, target = sides(sentence_pairs(3000))
    del target[500:800]
    with bk.use_resources(**SPILLING):
        bitext = bk.align_sentences(source, target)
    beads = [bead[:2] for bead in bitext.beads()]
    assert [[n for bead in beads for n in bead[side]] for side in (0, 1)] == [list(range(3000)), list(range(2700))]
    assert len({((n,), (n - 300 * (n >= 800),)) for n in range(3000)} & set(beads)) > 2670 and not recwarn.list


@pytest.mark.parametrize("evidence", [{"parallel": PAIRS}, {"encoder": Oracle(), "method": "margin"}], ids=range(2))
def test_piles_are_mined_block_against_block(tiny_shards, evidence):
    pairs = list(dict.fromkeys(sentence_pairs(700, seed=3)))
    source, target = sides(pairs)
    with bk.use_resources(**SPILLING):
        mined = bk.mine(source + source[:50], random.Random(0).sample(target, len(target)), **evidence)
    found = [bead[:2] for bead in mined]
    assert len(set(found) & set(pairs)) > 0.9 * len(pairs) and len(set(mined.sources)) == len(found)
    assert mined.scores.tolist() == sorted(mined.scores, reverse=True)


def test_a_saved_model_answers_each_line_of_a_pipe_before_the_next(tmp_path):
    model = bk.train_words(PAIRS)
    model.save(tmp_path / "model")
    command = [sys.executable, "-m", "bitextkit", "words", "-", "--model", tmp_path / "model"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for pair in PAIRS[:3]:
            process.stdin.write(" ||| ".join(pair) + "\n")
            process.stdin.flush()
            links = [f"{link.source.position}-{link.target.position}" for link in model.align(*pair)]
            assert process.stdout.readline().split() == links
    assert process.returncode == 0


def test_scratch_folders_go_with_their_results_and_those_of_dead_processes_too(tiny_shards, tmp_path):
    (stale := tmp_path / f"{scratch.PREFIX}dead").mkdir(0o700)
    (stale / "old.shard").touch()
    with bk.use_resources(scratch=tmp_path, **SPILLING):
        first = paged.paged(range(500))
    (own,) = tmp_path.glob("bitextkit-*")
    with bk.use_resources(scratch=tmp_path, **SPILLING):
        paged.paged(range(500))
    assert own != stale and own.stat().st_mode & 0o077 == 0 and list(first) == list(range(500))
    del first
    paged._opened.cache_clear()
    assert not list(tmp_path.glob("bitextkit-*"))


def test_the_scratch_folder_of_a_running_first_release_is_left_alone(tiny_shards, tmp_path):
    (in_use := tmp_path / f"bitextkit-scratch-{platform.node()}-busy").mkdir(0o700)
    (in_use / "its.shard").touch()
    with bk.use_resources(scratch=tmp_path, **SPILLING):
        assert list(paged.paged(range(500))) == list(range(500))
    assert (in_use / "its.shard").exists()


def test_a_container_limit_is_found(write, tmp_path):
    write("proc/self/cgroup", ["0::/jobs/one", "4:memory:/old"])
    write("sys/fs/cgroup/jobs/one/memory.max", "max"), write("sys/fs/cgroup/jobs/memory.max", "2000")
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000")
    assert memory.group_limits(tmp_path) == [2000, 3000]


@pytest.mark.parametrize(
    ("options", "message"),
    [("--memory 4", "like 800MB"), ("--scratch missing", "no folder"), ("--cluster nowhere", "tcp://host")],
)
def test_bad_resources_are_refused(cli, corpus, options, message):
    assert message in cli("words", corpus, *options.split()).error


def test_a_limit_that_cannot_be_kept_is_reported(corpus):
    command = [sys.executable, "-m", "bitextkit", "words", corpus, "--memory", "1.5MiB"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TMPDIR": folder})
        assert not os.listdir(folder) and len(done.stdout.splitlines()) == len(PAIRS)  # noqa: PTH208
    assert "more than --memory" in done.stderr or not memory.peak()

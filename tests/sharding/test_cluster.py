"""A real Dask cluster on loopback, and runs that are killed."""

import logging
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import psutil
import pytest
from made_up import Oracle, sentence_pairs, sides
from sabotage import Sabotage

import bitextkit as bk
from bitextkit.runs.resume import WORK, fingerprint, work_folder
from bitextkit.sharding.resources import resources

PAIRS = sentence_pairs(2400)
KILLED_RUN = """
import os, sys, pytest, made_up
from bitextkit.cli.main import execute
from bitextkit.sharding import map as shards
for name, value in made_up.TINY_SHARDS.items():
    pytest.MonkeyPatch().setattr(f"bitextkit.{name}", value)
save, saved = shards.save, []
def save_or_die(*arguments):
    saved.append(save(*arguments))
    if len(saved) == int(sys.argv[1]):
        os.kill(os.getpid(), 9)
shards.save = save_or_die
execute(sys.argv[2:])
"""


@pytest.fixture
def folders(write, tmp_path):
    for name, lines in zip(("a", "b"), sides(PAIRS), strict=True):
        for start in range(0, len(lines), 400):
            write(f"{name}/{start}.txt", lines[start : start + 400])
    return tmp_path / "a", tmp_path / "b", "--presplit"


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


def test_a_local_cluster_gives_the_same_bytes_though_a_worker_is_killed(cli, folders, tiny_shards, tmp_path):
    assert cli("run", *folders, "-o", "here").code == 0
    with bk.use_resources(cluster="local", memory="4GB"):
        executor = resources().executor
        me = psutil.Process()
        sockets = [own for process in (me, *me.children(True)) for own in process.net_connections()]
        listening = [own.laddr for own in sockets if own.status == psutil.CONN_LISTEN]
        nodes = 1 + 2 * len(executor._client.nthreads())  # The scheduler, and each worker with its keeper.
        assert len(listening) == nodes and {address.ip for address in listening} == {"127.0.0.1"}
        with bk.use_resources(cluster=(sabotage := Sabotage(executor, tmp_path / "killed"))):
            assert cli("run", *folders, "-o", "there").code == 0
    assert (tmp_path / "killed").exists() and sabotage.count > 50 and contents("there") == contents("here")


def test_a_scheduler_is_joined_by_its_address(cli, write, tiny_shards, tiny_model):
    from distributed import LocalCluster

    arguments = "words", write("c.tsv", map("\t".join, PAIRS[:400])), "--to", "jsonl", "--encoder", tiny_model
    closed = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, threads_per_worker=2, silence_logs=logging.CRITICAL, **closed) as cluster:
        assert cli(*arguments, "--cluster", cluster.scheduler_address).lines == cli(*arguments).lines


def test_a_process_pool_serves_and_its_failures_are_explained(tiny_shards, tmp_path):
    right, unsendable = list(bk.build_lexicon(PAIRS)), Oracle()
    unsendable.seen.append(lambda: None)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        with bk.use_resources(cluster=pool):
            assert list(bk.build_lexicon(PAIRS)) == right
            with pytest.raises(bk.BitextkitError, match="cannot be sent"):
                bk.align_sentences(*sides(PAIRS[:9]), encoder=unsendable)
        with (
            bk.use_resources(cluster=Sabotage(pool, tmp_path / "killed")),
            pytest.raises(bk.BitextkitError, match="cluster failed"),
        ):
            bk.train_words(PAIRS)


@pytest.fixture
def kill_run(folders, tmp_path):
    def kill(after):
        command = [sys.executable, "-c", KILLED_RUN, str(after), "run", *folders, "-o", tmp_path / "out"]
        assert subprocess.run(command, cwd=Path(__file__).parents[1]).returncode == -9

    return kill


def test_a_killed_run_redoes_only_what_is_unfinished(cli, folders, tiny_shards, kill_run, monkeypatch):
    from bitextkit.sharding import map as shards

    save, saved = shards.save, []
    monkeypatch.setattr(shards, "save", lambda *arguments: saved.append(save(*arguments)))
    cli("run", *folders, "-o", "whole")
    total = len(saved)
    kill_run(after=25)
    result = cli("run", *folders, "-o", "out", "--memory", "1MB")
    assert len(saved) - total == total - 25 and "finished already" in result.err
    assert contents("out") == contents("whole") and WORK not in contents("out")


def test_a_cut_shard_is_redone(cli, folders, tiny_shards, kill_run, tmp_path):
    kill_run(after=12)
    shards = sorted((tmp_path / "out" / WORK).glob("*/*.shard"))
    for shard, kept_share in zip(shards, [0, 0.5, 0.999], strict=False):
        os.truncate(shard, int(kept_share * shard.stat().st_size))
    assert len(shards) > 3 and cli("run", *folders, "-o", "out").code == 0
    assert cli("run", *folders, "-o", "whole").code == 0 and contents("out") == contents("whole")


@pytest.mark.parametrize("change", ["text", "setting"])
def test_a_changed_run_starts_afresh(cli, folders, tiny_shards, kill_run, write, change):
    kill_run(after=12)
    if change == "text":
        write("b/400.txt", sides(PAIRS[400:790])[1])
    options = ["--threshold", "0.999"] * (change == "setting")
    assert "finished already" not in cli("run", *folders, "-o", "out", *options).err
    assert cli("run", *folders, "-o", "fresh", *options).code == 0 and contents("out") == contents("fresh")


def test_every_input_shows_in_the_fingerprint():
    def inputs():
        document = bk.Document(["a", "b"])
        return [
            document, bk.Document(["a", "b"], times=[(0, 1), (1, 2)]), bk.Document(["ab"]), bk.Moore(), bk.Moore(0.6),
            bk.train_words(PAIRS[:9]), bk.train_words(PAIRS[:10]), bk.review(PAIRS[:2]), bk.review(PAIRS[1:3]),
            [bk.DocumentPair(document, document)], bk.Beads([bk.NumberedBead((0,), (1,))]), [("a", "b")], None,
        ]  # fmt: skip

    first, second = ([fingerprint([value]) for value in inputs()] for _ in range(2))
    assert first == second and len(set(first)) == len(first)


def test_a_second_run_into_one_folder_is_refused(cli, examples, tmp_path):
    with work_folder(tmp_path / "out"):
        assert "Another run" in cli("run", *examples, "-o", "out").error and (tmp_path / "out" / WORK).is_dir()
    assert cli("run", *examples, "-o", "out").code == 0

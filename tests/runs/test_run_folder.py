"""A run replaces nothing but what a run wrote."""

import os
import shutil
from pathlib import Path

import pytest

from bitextkit.runs import chain
from bitextkit.runs.folder import FILES

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def clinic(examples):
    return [folder / "clinic.txt" for folder in examples]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_no_run_wrote_stays(cli, clinic, write, name):
    write(f"out/{name}", "my own")
    assert name in cli("run", *clinic, "-o", "out").error
    assert contents("out") == {name: b"my own"}


def test_an_edited_file_of_an_earlier_run_stays(cli, clinic, write):
    assert cli("run", *clinic, "-o", "out").code == 0
    write("out/corpus.tsv", "Mended.\tInayos.\n")
    before = contents("out")
    assert "corpus.tsv changed" in cli("run", *clinic, "-o", "out").error
    assert contents("out") == before
    Path("out/corpus.tsv").rename("out/mine.tsv")
    assert cli("run", *clinic, "-o", "out").code == 0


def test_a_file_saved_during_the_run_stays(cli, clinic, write, monkeypatch):
    monkeypatch.setattr(chain, "report_lines", lambda _: [str(write("out/corpus.tsv", "my own"))])
    assert "corpus.tsv" in cli("run", *clinic, "-o", "out").error
    assert contents("out") == {"corpus.tsv": b"my own"}


def test_a_version_1_folder_is_replaced_unless_it_was_edited(cli, clinic):
    shutil.copytree(STORED / "run-1", "out", copy_function=shutil.copy)
    written = Path("out/run.json").stat().st_mtime
    os.utime("out/lexicon.tsv", (written + 60, written + 60))
    assert "lexicon.tsv changed" in cli("run", *clinic, "-o", "out").error
    os.utime("out/lexicon.tsv", (written, written))
    assert cli("run", *clinic, "-o", "out").code == 0


def test_review_does_not_write_over_the_run_that_it_reads(cli, clinic):
    cli("run", *clinic, "-o", "out")
    before = contents("out")
    for name in ("words.model", "alignment.json", "report.html"):
        assert "also an input" in cli("review", "out", "-o", f"out/{name}").error
    assert contents("out") == before
    assert cli("review", "out", "-o", "out/page.html").code == 0

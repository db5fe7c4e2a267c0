import os
import re
import shlex
import subprocess
import sys

import pytest

import bitextkit as bk
from bitextkit.cli.main import build_parser

COMMAND = [sys.executable, "-m", "bitextkit"]


@pytest.mark.parametrize(
    "command",
    [
        "",
        *"run split sentences words lexicon convert evaluate memory review plot".split(),
        "evaluate words",
        "evaluate sentences",
        "memory correct",
        "memory export",
    ],
)
def test_help_has_examples_that_parse(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        build_parser().parse_args([*command.split(), "--help"])
    examples = re.findall(r"bitextkit (.*)", capsys.readouterr().out.partition("\nexample")[2])
    assert examples and all(build_parser().parse_args(shlex.split(example)).command for example in examples)


def test_help_and_import_load_nothing_heavy():
    code = (
        "import sys, bitextkit.cli.main as m; m.build_parser(); print({'numpy', 'numba', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_public_name_is_there():
    names = [name for name in bk.__all__ if name != "__version__"]
    assert [getattr(bk, name).__name__ for name in names] == names


def test_the_first_run_says_that_it_compiles(tmp_path):
    def messages():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.run(
            [*COMMAND, "split", "-", "--words"], input=b"Hi. Bye.", env=environment, capture_output=True, check=True
        ).stderr

    assert (messages().count(b"Compiling"), messages()) == (1, b"")


def test_a_closed_pipe_ends_quietly(write):
    with subprocess.Popen(
        [*COMMAND, "split", write("long.txt", "One more. " * 50_000)], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"One more.\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_progress_is_drawn_on_a_terminal_unless_quiet(cli, cases, monkeypatch):
    arguments = "words", cases / "new-pairs/train.txt"
    assert "Aligning" not in cli(*arguments).err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "Aligning words" in cli(*arguments).err and cli(*arguments, "--quiet").err == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("words corpus -o corpus", "also an input"),
        ("words corpus --save-model corpus", "also an input"),
        ("words corpus -o a --save-model a", "different files"),
        ("words corpus -o missing/links", "no folder missing"),
        ("words corpus -o links.xlsx", "Choose from: pharaoh"),
        ("words corpus --to tmx", "Choose from: pharaoh"),
        ("words corpus --threshold -1", "between 0 and 1"),
        ("words . ", "is a folder"),
        ("sentences corpus corpus --threshold 0.5", "moore"),
    ],
)
def test_bad_arguments(cli, write, tmp_path, arguments, message):
    corpus = write("corpus", ["a ||| b"])
    assert message in cli(*arguments.split()).error
    assert (corpus.read_text(), list(tmp_path.iterdir())) == ("a ||| b\n", [corpus])

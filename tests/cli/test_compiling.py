import json
import subprocess
import sys

import pytest
from numba.core import event

from bitextkit.cli import compiling
from bitextkit.core.pair_index import _place


def test_the_second_process_aligns_its_pairs():
    done = subprocess.run(compiling._COMMAND, input=compiling._PAIRS, capture_output=True, check=True)
    assert [json.loads(line)["source"] for line in done.stdout.splitlines()] == ["the red house", "the big house"]


def test_it_starts_only_when_something_is_compiled_and_ends_with_the_block(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    monkeypatch.setattr(compiling, "_COMMAND", [sys.executable, "-c", "import time; time.sleep(600)"])
    with compiling.compiling_ahead():
        assert not started
        for _ in range(2):
            with event.trigger_event("numba:compile", {"dispatcher": _place}):
                pass
        [helper] = started
        assert helper.poll() is None
    assert helper.returncode is not None


@pytest.mark.parametrize("command", [["split"], ["convert", "--to", "tmx"]])
def test_commands_without_kernels_do_not_load_numba(write, command):
    program = "import sys; from bitextkit.cli.main import main; print(main(), 'numba' in sys.modules)"
    path = write("pairs.tsv" if "convert" in command else "text.txt", ["It is here. Go.\tNarito ito. Alis."])
    done = subprocess.run([sys.executable, "-c", program, *command, path], capture_output=True, text=True)
    assert done.stdout.endswith("0 False\n"), done.stderr

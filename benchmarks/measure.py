"""Timing whole processes, and printing tables."""

import os
import subprocess
import sys
import tempfile
import time
import venv
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
BITEXTKIT = [sys.executable, "-m", "bitextkit"]
PRINTED = []
# A child's peak memory starts at its parent's, so a small process starts it and reports.
_LAUNCHER = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), usage.ru_utime + usage.ru_stime)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float = 0.0


def measure(*command, env=None):
    """Run a command to its end; return its wall time, peak memory and processor time."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
        done = subprocess.run(launcher, stdout=subprocess.PIPE, stderr=log, env=os.environ | (env or {}), check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            log.seek(0)
            raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{log.read()[-2000:]}")
    return Cost(seconds, *map(float, done.stdout.split()))


def ours(*arguments, env=None):
    return measure(*BITEXTKIT, *arguments, env=env)


@cache
def peer_folder(requirements="requirements-peers.txt"):
    """Return the bin folder of the peers' own environment, installing the `requirements` on first use."""
    root = HERE / ".peers"
    if not (root / requirements).exists():
        venv.create(root, with_pip=True)
        subprocess.run([root / "bin/pip", "install", "-q", "-r", HERE / requirements], check=True)
        (root / requirements).touch()
    return root / "bin"


def peer(script, *arguments, python=None):
    return measure(python or peer_folder() / "python", HERE / "peers" / script, *arguments)


def neural_peer(script, *arguments):
    return peer(script, *arguments, python=peer_folder("requirements-neural-peers.txt") / "python")


def _table_lines(headings, rows):
    yield f"| {' | '.join(headings)} |"
    yield f"|{'---|' * len(headings)}"
    for row in rows:
        yield f"| {' | '.join(map(str, row))} |"


def table(title, headings, rows):
    """Print a Markdown table, each row as soon as it is measured. Return it, and keep it in `PRINTED`."""
    print(f"\n### {title}\n", flush=True)
    text = ""
    for line in _table_lines(headings, rows):
        print(line, flush=True)
        text += f"{line}\n"
    PRINTED.append((title, text))
    return text


def cost_cells(cost, reference=None):
    cells = [f"{cost.seconds:.1f}" if cost.seconds >= 2 else f"{cost.seconds:.2f}", f"{cost.megabytes:,.0f}"]
    return cells if reference is None else [*cells, f"{cost.seconds / reference.seconds:.1f}"]


def write_lines(path, lines):
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(f"{line}\n" for line in lines)
    return path

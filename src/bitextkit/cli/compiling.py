"""Compiling on a second core.

numba compiles one kernel at a time in a process. The chain needs the word engine's kernels only after the sentence
engine's, so a second process compiles them meanwhile, by aligning two short pairs, and leaves them in the cache.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_PAIRS = b"the red house\tang pulang bahay\nthe big house\tang malaking bahay\n"
# With -P, no module is imported from the folder that the user is in.
_COMMAND = [sys.executable, "-P", "-m", "bitextkit", "words", "-", "--to", "jsonl", "--threads", "1"]


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Start the second process if the block compiles anything, and end it with the block."""
    from bitextkit.core.kernel import on_first_compile

    def start() -> None:
        with suppress(OSError):  # Then this process compiles them.
            helper = subprocess.Popen(
                _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            helpers.enter_context(helper)
            helpers.callback(helper.kill)
            assert helper.stdin
            with helper.stdin:
                helper.stdin.write(_PAIRS)

    with ExitStack() as helpers, on_first_compile(start):
        yield

"""The `bitextkit` command: parsing, messages and exit codes. Commands import their engines only when they run."""

import argparse
import gc
import logging
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

import bitextkit as bk
from bitextkit.cli import (
    convert,
    evaluate,
    lexicon,
    memory,
    merge,
    mine,
    pair,
    phrases,
    plot,
    project,
    review,
    run,
    score,
    sentences,
    split,
    table,
    terms,
    translate,
    words,
)
from bitextkit.cli.compiling import compiling_ahead
from bitextkit.cli.options.parser import CommandParser
from bitextkit.cli.options.paths import check_paths
from bitextkit.core.errors import BitextkitError, BitextkitWarning
from bitextkit.core.progress import show_progress
from bitextkit.core.threads import thread_count, use_threads
from bitextkit.core.version import __version__

_INTERRUPTED = 130
_WITH_TWO_ENGINES = ("run", "sentences", "mine")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bitextkit",
        description="Translated documents in; aligned sentences, aligned words and a dictionary out.",
        epilog="example:\n  bitextkit run english/ filipino/ -o out/\n\nEach command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"bitextkit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, parser_class=CommandParser)
    for command in (
        run,
        merge,
        split,
        pair,
        sentences,
        mine,
        words,
        terms,
        lexicon,
        phrases,
        table,
        translate,
        score,
        project,
        evaluate,
        review,
        plot,
        memory,
        convert,
    ):
        command.register(commands)
    return parser


def _say(message: str) -> None:
    clear_bar = "\r\x1b[K" if sys.stderr.isatty() and os.name == "posix" else ""
    sys.stderr.write(f"{clear_bar}{message}\n")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(record.getMessage())


@contextmanager
def _messages(quiet: bool) -> Iterator[None]:
    """Send warnings to stderr, and unless `quiet`, notes and progress too."""
    logger, handler = logging.getLogger("bitextkit"), _Notes(logging.ERROR if quiet else logging.INFO)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings(), show_progress(not quiet and sys.stderr.isatty()):
            warnings.simplefilter("always", BitextkitWarning)
            warnings.simplefilter("ignore", DeprecationWarning)
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)


def _resources(arguments: argparse.Namespace) -> AbstractContextManager[None]:
    if "memory" not in arguments:
        return nullcontext()
    return bk.use_resources(memory=arguments.memory, cluster=arguments.cluster, scratch=arguments.scratch)


def _warn_if_exceeded(limit: str | None) -> None:
    from bitextkit.sharding.system_memory import parse_size, peak

    if limit and peak() > parse_size(limit):
        _say(
            f"warning: This took {peak() / 1e6:,.0f} MB, more than --memory {limit}. Shards need about 800 MB, and the "
            'vocabulary must fit beside them; see "Large corpora" in the manual.'
        )


def execute(argv: Sequence[str], own_process: bool = False) -> int:
    """Run one command line and return its exit code."""
    arguments = build_parser().parse_args(argv)
    try:
        with _messages(arguments.quiet), use_threads(arguments.threads), _resources(arguments):
            check_paths(arguments)
            has_spare_core = own_process and thread_count() > 1 and not getattr(arguments, "memory", None)
            with compiling_ahead() if has_spare_core and argv[0] in _WITH_TWO_ENGINES else nullcontext():
                arguments.command(arguments)
    except BitextkitError as error:
        _say(f"error: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would complain again on exit.
        return 141
    except OSError as error:
        _say(f"error: {error.filename or 'The output failed'}: {error.strerror}.")
    except MemoryError:
        _say("error: Out of memory. Give a lower --memory, or work on the input in parts.")
    except KeyboardInterrupt:
        return _INTERRUPTED
    else:
        if own_process:
            _warn_if_exceeded(getattr(arguments, "memory", None))
        return 0
    return 1


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would compete with ours.
    gc.set_threshold(200_000)  # Corpora are millions of small objects without cycles.
    sys.setswitchinterval(0.0003)  # A thread that comes back from a kernel should not wait long for Python's lock.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that drafts are removed.
    code = execute(sys.argv[1:] or ["--help"], own_process=True)
    if code == _INTERRUPTED:
        from bitextkit.sharding.scratch import remove_all

        remove_all()
        os._exit(code)  # The drafts are gone, and Python would wait for threads that are still at work.
    gc.freeze()  # Spares the collection at exit, which takes longer than a small job.
    return code

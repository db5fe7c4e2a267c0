"""A parser for commands with `--parallel`, which takes one file or two."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_PARALLEL = "--parallel"


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _are_two_sides(first: str, second: str) -> bool:
    from bitextkit.core.errors import BitextkitError
    from bitextkit.formats.bitexts.read import is_one_side, named_format
    from bitextkit.text.languages import known_code

    if not Path(first).is_file():  # A pipe cannot be looked into.
        return not Path(first).is_dir() and named_format(first) is None
    if Path(first).stem == Path(second).stem and known_code(Path(first).suffix[1:]):
        return True
    try:
        return is_one_side(first)
    except BitextkitError:  # Its reader will say what is wrong.
        return named_format(first) is None


def _with_parallel_last(words: Sequence[str]) -> list[str]:
    """Move each --parallel and its files behind the other arguments, which it would otherwise take for more files."""
    rest = list(words)
    moved: list[str] = []
    end = rest.index("--") if "--" in rest else len(rest)
    while _PARALLEL in rest[:end]:
        start = rest.index(_PARALLEL)
        following = rest[start + 1 : min(start + 3, end)]
        count = next((number for number, word in enumerate(following) if _is_option(word)), len(following))
        if count == 2 and not _are_two_sides(*following):
            count = 1
        moved += rest[start : start + 1 + count]
        del rest[start : start + 1 + count]
        end -= 1 + count
    return [*rest[:end], *moved, *rest[end:]]


class CommandParser(ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        return super().parse_known_args(args and _with_parallel_last(args), namespace)

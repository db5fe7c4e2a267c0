"""Reading word links: gold data, or a system's output."""

import re
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError
from bitextkit.core.result import PathLike
from bitextkit.formats.files import label, read_lines
from bitextkit.formats.naacl import LINE as NAACL_LINE, parse_naacl

_LINK = re.compile(r"(\d{1,9})([-?pP])(\d{1,9})")


class GoldLinks(NamedTuple):
    """The links of one sentence pair, as (source position, target position)."""

    sure: set[tuple[int, int]]
    possible: set[tuple[int, int]]
    """Includes the sure ones."""

    def add(self, link: tuple[int, int], sure: bool) -> None:
        self.possible.add(link)
        if sure:
            self.sure.add(link)


def _from_naacl(lines: list[str], name: str, count: int | None) -> list[GoldLinks]:
    links = list(parse_naacl(lines, name))
    numbers = [link[0] for link in links] or [1]
    # Pair numbers are line numbers, unless they are too high for that.
    first = 1 if min(numbers) > 0 and max(numbers) <= (count or max(numbers)) else min(numbers)
    pairs = [GoldLinks(set(), set()) for _ in range(max(max(numbers) - first + 1, count or 0))]
    for number, source, target, sure in links:
        pairs[number - first].add((source, target), sure)
    return pairs


def read_gold_links(path: PathLike, encoding: str | None = None, pairs: int | None = None) -> list[GoldLinks]:
    """Read a line for each sentence pair: `0-1` is a sure link, and `0?1` or `0p1` a possible one.

    NAACL files are read too. `pairs` says how many to expect, for those and for files with blank lines at the end.
    """
    lines = read_lines(path, encoding)
    if NAACL_LINE.fullmatch(next(filter(str.strip, lines), "")):
        return _from_naacl(lines, label(path), pairs)
    if pairs is not None and not any(map(str.strip, lines[pairs:])):
        del lines[pairs:]
    found = [GoldLinks(set(), set()) for _ in lines]
    for number, line in enumerate(lines):
        for field in line.split():
            if not (match := _LINK.fullmatch(field)):
                raise BitextkitError(
                    f'{label(path)}, line {number + 1}: "{field[:40]}" is not a link. '
                    "Write 0-1, or 0?1 for a possible one."
                )
            found[number].add((int(match[1]), int(match[3])), sure=match[2] == "-")
    return found

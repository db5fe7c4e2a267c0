"""Reading word links: gold data, or a system's output."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.naacl import LINE as NAACL_LINE, parse_naacl
from bitextkit.formats.alignments.review_json import is_review, links_text, parse_review
from bitextkit.formats.io.reading import label, read_paged_lines
from bitextkit.sharding.paged import section
from bitextkit.text.whitespace import number_runs

_LINK = re.compile(r"(\d{1,9})([-?pP])(\d{1,9})")


class GoldLinks(NamedTuple):
    """The links of one sentence pair, as (source position, target position)."""

    sure: set[tuple[int, int]]
    possible: set[tuple[int, int]]
    """Includes the sure ones."""


def _from_naacl(lines: Sequence[str], name: str, count: int | None) -> list[str]:
    links = list(parse_naacl(lines, name))
    numbers = [link[0] for link in links] or [1]
    # Pair numbers are line numbers, unless they are too high for that.
    first = 1 if min(numbers) > 0 and max(numbers) <= (count or max(numbers)) else min(numbers)
    rows = defaultdict[int, list[tuple[int, int, bool]]](list)
    for pair, i, j, sure in links:
        rows[pair - first].append((i, j, sure))
    return [links_text(rows[n]) if n in rows else "" for n in range(max(max(numbers) - first + 1, count or 0))]


def _link(field: str) -> tuple[int, int, bool]:
    return (int(match[1]), int(match[3]), match[2] == "-") if (match := _LINK.fullmatch(field)) else (-1, -1, False)


def read_link_lines(path: PathLike, encoding: str | None = None, pairs: int | None = None) -> Sequence[str]:
    """Return a line for each sentence pair, with `0-1` for a sure link, and `0?1` or `0p1` for a possible one.

    NAACL and review files are read too. `pairs` says how many to expect, for those and for files with blank lines at
    the end.
    """
    lines = read_paged_lines(path, encoding)
    if is_review(lines):
        return [links_text(row.links) for row in parse_review(lines, label(path)).kept]
    if NAACL_LINE.fullmatch(next(filter(str.strip, lines), "")):
        return _from_naacl(lines, label(path), pairs)
    return (
        lines if pairs is None or any(map(str.strip, section(lines, pairs, len(lines)))) else section(lines, 0, pairs)
    )


def parse_links(lines: Sequence[str], name: str, first: int = 0) -> Ragged:
    """Return, for each line, a row of source, target and whether it is sure for each link. `first` lines precede."""
    fields, rows = number_runs([line if line.isprintable() else " ".join(line.split()) for line in lines])
    links = np.array(list(map(_link, fields)), np.int32).reshape(-1, 3)
    for place in np.flatnonzero((links[:, 0] < 0)[rows.values])[:1]:
        raise BitextkitError(
            f'{name}, line {first + rows.rows[place] + 1}: "{fields[rows.values[place]][:40]}" is not a link. '
            "Write 0-1, or 0?1 for a possible one."
        )
    return Ragged(links[rows.values], rows.offsets)


def read_gold_links(path: PathLike, encoding: str | None = None, pairs: int | None = None) -> list[GoldLinks]:
    rows = parse_links(read_link_lines(path, encoding, pairs), label(path))
    links = (rows[n].tolist() for n in range(len(rows)))
    return [GoldLinks({(i, j) for i, j, sure in row if sure}, {(i, j) for i, j, _ in row}) for row in links]

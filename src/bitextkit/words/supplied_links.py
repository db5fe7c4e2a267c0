"""Links that the user supplies."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.read_links import parse_links, read_link_lines
from bitextkit.formats.io.reading import label
from bitextkit.results.bitext import BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.paged import section
from bitextkit.words.tokenized_corpus import Shard, Tokenized, links_of, shards_of, too_long


def misfit(i: int, j: int, height: int, width: int) -> str:
    return (
        f"link {i}-{j} does not fit a pair of {height} and {width} tokens. Links count from 0, source first; also "
        "check --tokenized."
    )


def read_links_of(path: PathLike, pairs: int, encoding: str | None = None) -> Sequence[str]:
    """Like `read_link_lines`, for a corpus of so many pairs."""
    lines = read_link_lines(path, encoding, pairs)
    if len(lines) != pairs:
        raise BitextkitError(
            f"{label(path)} has {len(lines):,} lines but the corpus has {pairs:,}. They must match line by line."
        )
    return lines


def fitting_links(lines: Sequence[str], name: str, sides: Tokenized, first: int = 0) -> Ragged:
    """Like `parse_links`, for links that must fit these tokens."""
    cells = parse_links(lines, name, first)
    sizes = np.stack([side.ids.lengths for side in sides], axis=1)[cells.rows]
    outside = np.flatnonzero((cells.values[:, :2] >= sizes).any(axis=1))
    if len(outside):
        link = outside[0]
        problem = misfit(*cells.values[link, :2], *sizes[link])
        raise BitextkitError(f"{name}, line {first + cells.rows[link] + 1}: the {problem}")
    return cells


def _read_shard(name: str, run: tuple[Shard, Sequence[str]]) -> tuple[Ragged, Floats]:
    """Return a shard's links, sorted and without repeats. A pair that is too long has none."""
    shard, lines = run
    sides = shard()
    cells = fitting_links(lines, name, sides, shard.first)
    cells = cells.where(~too_long(sides)[cells.rows])
    sources, targets, *_ = cells.values.T
    keys = np.sort(cells.rows.astype(np.int64) << 32 | sources.astype(np.int64) << 16 | targets)
    distinct = Ragged(keys, cells.offsets).where(np.diff(keys, prepend=-1) > 0)
    positions = np.stack([distinct.values >> 16, distinct.values], axis=1).astype(np.int16)
    return Ragged(positions, distinct.offsets), np.ones(len(positions))


def read_links(path: PathLike, bitext: BitextLike, *, encoding: str | None = None) -> Links:
    """Read the links of a bitext, a line of `source-target` positions for each pair."""
    bitext = as_bitext(bitext)
    shards = shards_of(bitext)
    lines = read_links_of(path, len(bitext), encoding)
    runs = [(shard, section(lines, shard.first, shard.first + shard.size)) for shard in shards]
    return links_of(shards, map_shards(partial(_read_shard, label(path)), runs, "Reading links"))

"""Links that the user supplies."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bitextkit.core.arrays import Floats, Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.read_links import LinkFile, line_in_tokens, parse_links, read_link_file
from bitextkit.formats.io.reading import label
from bitextkit.results.bitext import BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.sharding.map import map_shards
from bitextkit.sharding.paged import section
from bitextkit.sharding.spill import Lazy
from bitextkit.text.splitting.elision import has_apostrophe
from bitextkit.text.splitting.link_positions import Counting
from bitextkit.words.tokenized_corpus import Shard, Tokenized, links_of, shards_in_tokens, shards_of, too_long


def misfit(i: int, j: int, height: int, width: int) -> str:
    return (
        f"link {i}-{j} does not fit a pair of {height} and {width} tokens. Links count from 0, source first; also "
        "check --tokenized."
    )


def read_file_for(path: PathLike, pairs: int, encoding: str | None) -> LinkFile:
    """Like `read_link_file`, for a corpus of so many pairs."""
    file = read_link_file(path, encoding, pairs)
    if len(file.lines) != pairs:
        raise BitextkitError(
            f"{label(path)} has {len(file.lines):,} lines but the corpus has {pairs:,}. They must match line by line."
        )
    return file


def _lines_in_tokens(file: LinkFile, name: str, sides: Tokenized, first: int) -> Sequence[str]:
    if file.pair_keys is None:
        return file.lines
    lines = list(file.lines)
    for pair, key in enumerate(file.pair_keys):
        if has_apostrophe(key):
            lines[pair] = line_in_tokens(lines[pair], key, [side.pieces(pair) for side in sides], name, first + pair)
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


def _read_shard(name: str, is_in_doubt: bool, run: tuple[Shard, LinkFile]) -> tuple[Ragged, Floats, Counting]:
    """Return a shard's links, sorted and without repeats. A pair that is too long has none.

    If it `is_in_doubt` which tokens they count, what they show of that comes with them.
    """
    shard, file = run
    sides = shard()
    cells = fitting_links(_lines_in_tokens(file, name, sides, shard.first), name, sides, shard.first)
    cells = cells.where(~too_long(sides)[cells.rows])
    sources, targets, *_ = cells.values.T
    keys = np.sort(cells.rows.astype(np.int64) << 32 | sources.astype(np.int64) << 16 | targets)
    distinct = Ragged(keys, cells.offsets).where(np.diff(keys, prepend=-1) > 0)
    positions = np.stack([distinct.values >> 16, distinct.values], axis=1).astype(np.int16)
    counting = Counting.of(cells, sides) if is_in_doubt else Counting(0, 0, 0)
    return Ragged(positions, distinct.offsets), np.ones(len(positions)), counting


def _scored_cells(part: Lazy[tuple[Ragged, Floats, Counting]]) -> tuple[Ragged, Floats]:
    cells, scores, _ = part()
    return cells, scores


def _section(file: LinkFile, shard: Shard) -> LinkFile:
    stop = shard.first + shard.size
    pair_keys = None if file.pair_keys is None else section(file.pair_keys, shard.first, stop)
    return LinkFile(section(file.lines, shard.first, stop), pair_keys)


def read_links(path: PathLike, bitext: BitextLike, *, encoding: str | None = None) -> Links:
    """Read the links of a bitext, a line of `source-target` positions for each pair."""
    bitext = as_bitext(bitext)
    shards = shards_of(bitext)
    file = read_file_for(path, len(bitext), encoding)
    runs = [(shard, _section(file, shard)) for shard in shards]
    is_in_doubt = file.pair_keys is None and not bitext.tokenized
    parts = list(map_shards(partial(_read_shard, label(path), is_in_doubt), runs, "Reading links"))
    if is_in_doubt:
        counting = Counting.total(counting for *_, counting in (part() for part in parts))
        shards = shards_in_tokens(bitext, counting.joins_elisions(label(path)))
    return links_of(shards, [partial(_scored_cells, part) for part in parts])

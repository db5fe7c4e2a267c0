"""Links that the user supplies."""

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError
from bitextkit.core.links import Links
from bitextkit.core.result import PathLike
from bitextkit.formats.files import label
from bitextkit.formats.gold_links import read_link_rows
from bitextkit.words.corpus import Tokenized, tokenize_bitext


def misfit(i: int, j: int, height: int, width: int) -> str:
    return (
        f"link {i}-{j} does not fit a pair of {height} and {width} tokens. Links count from 0, source first; also "
        "check --tokenized."
    )


def read_links_of(path: PathLike, pairs: int, encoding: str | None = None) -> Ragged:
    """Like `read_link_rows`, for a corpus of so many pairs."""
    cells = read_link_rows(path, encoding, pairs)
    if len(cells) != pairs:
        raise BitextkitError(
            f"{label(path)} has {len(cells):,} lines but the corpus has {pairs:,}. They must match line by line."
        )
    return cells


def read_marked_links(path: PathLike, sides: Tokenized, encoding: str | None = None) -> Ragged:
    """Like `read_link_rows`, for links that must fit these tokens."""
    cells = read_links_of(path, len(sides[0]), encoding)
    sizes = np.stack([side.ids.lengths for side in sides], axis=1)[cells.rows]
    for link in np.flatnonzero((cells.values[:, :2] >= sizes).any(axis=1))[:1]:
        problem = misfit(*cells.values[link, :2], *sizes[link])
        raise BitextkitError(f"{label(path)}, line {cells.rows[link] + 1}: the {problem}")
    return cells


def read_links(path: PathLike, bitext: BitextLike, *, encoding: str | None = None) -> Links:
    """Read the links of a bitext, a line of `source-target` positions for each pair."""
    source, target = sides = tokenize_bitext(as_bitext(bitext))
    cells = read_marked_links(path, sides, encoding)
    keys = np.sort(cells.rows.astype(np.int64) << 32 | cells.values[:, 0].astype(np.int64) << 16 | cells.values[:, 1])
    distinct = Ragged(keys, cells.offsets).where(np.diff(keys, prepend=-1) > 0)
    positions = np.stack([distinct.values >> 16, distinct.values], axis=1).astype(np.int16)
    return Links(source, target, Ragged(positions, distinct.offsets), np.ones(len(positions)))

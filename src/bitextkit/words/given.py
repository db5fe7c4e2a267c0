"""Links that the user supplies."""

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError
from bitextkit.core.links import Links
from bitextkit.core.result import PathLike
from bitextkit.formats.files import label
from bitextkit.formats.gold_links import read_link_rows
from bitextkit.words.corpus import tokenize_bitext


def read_links(path: PathLike, bitext: BitextLike, *, encoding: str | None = None) -> Links:
    """Read the links of a bitext, a line of `source-target` positions for each pair."""
    source, target = tokenize_bitext(as_bitext(bitext))
    cells = read_link_rows(path, encoding, len(source))
    if len(cells) != len(source):
        raise BitextkitError(
            f"{label(path)} has {len(cells):,} lines but the corpus has {len(source):,}. They must match line by line."
        )
    cells = Ragged(cells.values[:, :2], cells.offsets)
    sizes = np.stack([source.ids.lengths, target.ids.lengths], axis=1)[cells.rows]
    for link in np.flatnonzero((cells.values >= sizes).any(axis=1))[:1]:
        raise BitextkitError(
            f"{label(path)}, line {cells.rows[link] + 1}: the link {'-'.join(map(str, cells.values[link]))} "
            "does not fit a pair "
            f"of {sizes[link, 0]} and {sizes[link, 1]} tokens. Links count from 0, source first; also check "
            "--tokenized."
        )
    keys = np.sort(cells.rows.astype(np.int64) << 32 | cells.values[:, 0].astype(np.int64) << 16 | cells.values[:, 1])
    distinct = Ragged(keys, cells.offsets).where(np.diff(keys, prepend=-1) > 0)
    positions = np.stack([distinct.values >> 16, distinct.values], axis=1).astype(np.int16)
    return Links(source, target, Ragged(positions, distinct.offsets), np.ones(len(positions)))

"""Links that the user supplies."""

import numpy as np

from bitextkit.core.bitext import BitextLike, as_bitext
from bitextkit.core.errors import BitextkitError
from bitextkit.core.links import Links
from bitextkit.core.result import PathLike
from bitextkit.formats.files import label
from bitextkit.formats.gold_links import read_gold_links
from bitextkit.words.corpus import tokenize_bitext


def read_links(path: PathLike, bitext: BitextLike, *, encoding: str | None = None) -> Links:
    """Read the links of a bitext, a line of `source-target` positions for each pair."""
    source, target = tokenize_bitext(as_bitext(bitext))
    rows = [[(*link, 1.0) for link in sorted(pair.possible)] for pair in read_gold_links(path, encoding, len(source))]
    if len(rows) != len(source):
        raise BitextkitError(
            f"{label(path)} has {len(rows):,} lines but the corpus has {len(source):,}. They must match line by line."
        )
    links = Links.from_rows(source, target, rows)
    cells = links.cells
    sizes = np.stack([source.ids.lengths, target.ids.lengths], axis=1)[cells.rows]
    for link in np.flatnonzero((cells.values >= sizes).any(axis=1))[:1]:
        raise BitextkitError(
            f"{label(path)}, line {cells.rows[link] + 1}: the link {'-'.join(map(str, cells.values[link]))} "
            "does not fit a pair "
            f"of {sizes[link, 0]} and {sizes[link, 1]} tokens. Links count from 0, source first; also check "
            "--tokenized."
        )
    return links

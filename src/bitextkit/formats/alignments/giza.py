"""GIZA++'s A3 files: three lines a pair, with the target positions after each source word."""

import math
from collections.abc import Iterator, Sequence

from bitextkit.formats.bitexts.tsv import one_line
from bitextkit.results.links import Links


def _with_partners(word: str, positions: Sequence[int]) -> str:
    """Return `word ({ 1 3 }) `, which counts from 1."""
    numbers = "".join(f"{position + 1} " for position in positions)
    return f"{word} ({{ {numbers}}}) "


def giza_lines(links: Links, first: int = 0) -> Iterator[str]:
    """A target word with several links stands after each of its partners. The score multiplies the links'."""
    for pair in range(len(links)):
        source, target = links.source.pieces(pair), links.target.pieces(pair)
        cells = links.scored_cells(pair)
        partners: list[list[int]] = [[] for _ in source]
        for source_position, target_position, _ in cells:
            partners[source_position].append(target_position)
        linked = {position for _, position, _ in cells}
        unlinked = [position for position in range(len(target)) if position not in linked]
        score = math.prod(score for _, _, score in cells)
        lengths = f"source length {len(source)} target length {len(target)}"
        yield f"# Sentence pair ({first + pair + 1}) {lengths} alignment score : {score:.6g}"
        yield one_line("".join(f"{word} " for word in target))
        yield one_line("".join(map(_with_partners, ["NULL", *source], [unlinked, *partners])))

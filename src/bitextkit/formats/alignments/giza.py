"""GIZA++'s A3 files: three lines a pair, with the target positions after each source word."""

import math
from collections.abc import Iterator

from bitextkit.formats.bitexts.tsv import one_line
from bitextkit.results.links import Links


def giza_lines(links: Links, first: int = 0) -> Iterator[str]:
    """A target word with several links stands after each of its partners. The score multiplies the links'."""
    for pair in range(len(links)):
        source, target, cells = links.source.pieces(pair), links.target.pieces(pair), links.scored_cells(pair)
        linked = {j for _, j, _ in cells}
        groups = [[j for j in range(len(target)) if j not in linked], *([] for _ in source)]
        for i, j, _ in cells:
            groups[i + 1].append(j)
        score = math.prod(score for _, _, score in cells)
        lengths = f"source length {len(source)} target length {len(target)}"
        yield f"# Sentence pair ({first + pair + 1}) {lengths} alignment score : {score:.6g}"
        yield one_line("".join(f"{word} " for word in target))
        words = zip(["NULL", *source], groups, strict=True)
        yield one_line("".join(f"{word} ({{ {''.join(f'{j + 1} ' for j in group)}}}) " for word, group in words))

"""The path of a sentence alignment: source sentences across, target sentences up."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.errors import BitextkitError
from bitextkit.formats.alignments.review_rows import bitext_rows
from bitextkit.results.beads import Beads, NumberedBead
from bitextkit.results.bitext import Bitext
from bitextkit.results.review import Review
from bitextkit.views.plots.figure import GRID, OURS, POSSIBLE, SURE, Figure
from bitextkit.views.plots.labels import label, width_of

_LIKELY = 0.8
_SIDE, _LEFT, _TOP, _GAP = 440, 84, 20, "#7b8594"
_KINDS = {"likely": SURE, "doubtful": OURS, "unpaired": _GAP}


def _numbered(alignment: Review | Bitext | Beads) -> Beads:
    """Count the sentences through all documents."""
    if isinstance(alignment, Beads):
        return alignment
    rows = alignment.kept.rows if isinstance(alignment, Review) else bitext_rows(alignment)
    beads, reached = [], [0, 0]
    for _, group in groupby(rows, lambda row: row.document):
        starts = reached.copy()
        for row in group:
            source, target = (tuple(starts[side] + n for n in row.numbers(side)) for side in (0, 1))
            reached = [max(own, max(new, default=-1) + 1) for own, new in zip(reached, (source, target), strict=True)]
            beads.append(NumberedBead(source, target, row.probability))
    return Beads(beads)


def _steps(alignment: Beads) -> tuple[Ints, Floats]:
    """Return each bead's source start and stop and target start and stop, and its score."""
    rows = [[0, 0, 0, 0]]
    for bead in alignment:
        sides = zip((bead.source, bead.target), rows[-1][1::2], strict=True)
        rows.append([at for own, last in sides for at in ((min(own), max(own) + 1) if own else (last, last))])
    return np.array(rows)[1:], np.array([1 if bead.score is None else bead.score for bead in alignment])


def strokes(bounds: Ints, scale: Floats, height: float) -> str:
    """Return the beads as SVG path data. Those that fall on the same pixels are drawn once."""
    pixels = np.unique((bounds * scale.repeat(2)).round(), axis=0).tolist()
    return "".join(f"M{a:g} {height - c:g}L{b:g} {height - d:g}" for a, b, c, d in pixels)


def kinds_of(bounds: Ints, scores: Floats) -> Iterator[tuple[str, Ints]]:
    paired = (bounds[:, ::2] < bounds[:, 1::2]).all(axis=1)
    yield "likely", bounds[paired & (scores >= _LIKELY)]
    yield "unpaired", bounds[~paired]
    yield "doubtful", bounds[paired & (scores < _LIKELY)]


def _ticks(size: int) -> range:
    return range(
        0, size + 1, next(n * 10**power for power in range(12) for n in (1, 2, 5) if 6 * n * 10**power >= size)
    )


def plot_path(alignment: Review | Bitext | Beads, gold: Review | Bitext | Beads | None = None) -> Figure:
    """Draw a sentence alignment, over the `gold` one if that is given. Several documents lie end to end."""
    if not len(alignment):
        raise BitextkitError("The alignment has no beads, so there is nothing to draw. Check the input.")
    bounds, scores = _steps(_numbered(alignment))
    right = _steps(_numbered(gold))[0] if gold else bounds[:0]
    sizes = np.vstack([bounds, right])[:, 1::2].max(axis=0).clip(1)
    scale, across, up = _SIDE / sizes, _ticks(sizes[0]), _ticks(sizes[1])
    rules = [f"M{x * scale[0]:.1f} 0v{_SIDE}" for x in across] + [f"M0 {_SIDE - y * scale[1]:.1f}h{_SIDE}" for y in up]
    shapes = [f'<g transform="translate({_LEFT} {_TOP})" stroke-linecap="round">']
    shapes.append(f'<path d="M0 0h{_SIDE}v{_SIDE}h-{_SIDE}z{"".join(rules)}" fill="none" stroke="{GRID}"/>')
    pens = [("gold", right, POSSIBLE, 9), *((name, own, _KINDS[name], 2.5) for name, own in kinds_of(bounds, scores))]
    x = 0.0
    for name, own, colour, weight in (pen for pen in pens if len(pen[1])):
        sample = f"M{x:.0f} {_SIDE + 68}h18"
        shapes.append(f'<path d="{strokes(own, scale, _SIDE)}{sample}" stroke="{colour}" stroke-width="{weight}"/>')
        shapes.append(label(name, x + 27, _SIDE + 73))
        x += 44 + width_of(name)
    shapes += [label(f"{tick:,}", tick * scale[0], _SIDE + 20, "middle") for tick in across]
    shapes += [label(f"{tick:,}", -8, _SIDE - tick * scale[1] + 5, "end") for tick in up]
    shapes.append(label("source sentence", _SIDE / 2, _SIDE + 42, "middle"))
    shapes += [label("target sentence", 18 - _LEFT, _SIDE / 2, "middle", turn=-90), "</g>"]
    return Figure("Sentence alignment", _LEFT + _SIDE + 36, _TOP + _SIDE + 90, shapes)

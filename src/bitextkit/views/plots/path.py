"""The path of a sentence alignment: source sentences across, target sentences up."""

from collections.abc import Iterator
from itertools import count, groupby

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.errors import BitextkitError
from bitextkit.formats.alignments.review_rows import bitext_rows
from bitextkit.results.beads import Beads, NumberedBead
from bitextkit.results.bitext import Bitext
from bitextkit.results.places import new_places, sizes_of, spans_of, stops_of
from bitextkit.results.review import Review
from bitextkit.views.plots.figure import GRID, OURS, POSSIBLE, SURE, Figure
from bitextkit.views.plots.labels import label, width_of

_LIKELY = 0.8
_MOST_TICKS = 6
# In pixels: the square that holds the path, and the room beside it.
_SQUARE = 440
_LEFT = 84
_TOP = 20
_COLOURS = {"likely": SURE, "unpaired": "#7b8594", "doubtful": OURS}


def _numbered_through(alignment: Review | Bitext | Beads) -> Beads:
    """Count the sentences through all documents."""
    if isinstance(alignment, Beads):
        return alignment
    rows = alignment.kept.rows if isinstance(alignment, Review) else bitext_rows(alignment)
    beads = []
    reached = [0, 0]
    for _, document_rows in groupby(rows, lambda row: row.document):
        starts = reached.copy()
        for row in document_rows:
            source, target = (tuple(starts[side] + number for number in row.numbers(side)) for side in (0, 1))
            for side, numbers in enumerate((source, target)):
                reached[side] = max(reached[side], max(numbers, default=-1) + 1)
            beads.append(NumberedBead(source, target, row.probability))
    return Beads(beads)


def _spans(beads: Beads, side: int) -> Ints:
    """Return each bead's start and stop. An empty side lies where the bead before it stopped."""
    spans = []
    stop = 0
    for bead in beads:
        numbers = bead.numbers(side)
        start = min(numbers, default=stop)
        stop = max(numbers, default=stop - 1) + 1
        spans.append((start, stop))
    return np.array(spans, np.int64).reshape(-1, 2)


def _places(beads: Beads) -> Ints:
    return new_places(np.zeros(len(beads), np.int64), _spans(beads, 0), _spans(beads, 1))


def strokes(places: Ints, scale: Floats, height: float) -> str:
    """Return the beads as SVG path data. Those that fall on the same pixels are drawn once."""
    pixels = np.column_stack([spans_of(places, side) * scale[side] for side in (0, 1)]).round()
    moves_on = np.append(True, (pixels[1:] != pixels[:-1]).any(axis=1))[: len(pixels)]
    distinct = sorted(set(map(tuple, pixels[moves_on].tolist())))
    return "".join(f"M{left:g} {height - bottom:g}L{right:g} {height - top:g}" for left, right, bottom, top in distinct)


def kinds_of(places: Ints, scores: Floats, dropped: Bools | None = None) -> Ints:
    """Return each bead's kind, for `beads_by_kind`. Beads that were `dropped` count as unpaired."""
    paired = (sizes_of(places, 0) > 0) & (sizes_of(places, 1) > 0)
    if dropped is not None:
        paired &= ~dropped
    likely, unpaired, doubtful = np.arange(len(_COLOURS), dtype=np.int8)
    return np.select([~paired, scores >= _LIKELY], [unpaired, likely], doubtful)


def beads_by_kind(places: Ints, kinds: Ints) -> Iterator[tuple[str, Ints]]:
    """Yield each kind's name and its places, in the order to draw them."""
    return ((name, places[kinds == kind]) for kind, name in enumerate(_COLOURS))


def _ticks(size: int) -> range:
    round_steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return range(0, size + 1, next(step for step in round_steps if _MOST_TICKS * step >= size))


def plot_path(alignment: Review | Bitext | Beads, gold: Review | Bitext | Beads | None = None) -> Figure:
    """Draw a sentence alignment, over the `gold` one if that is given. Several documents lie end to end."""
    if not len(alignment):
        raise BitextkitError("The alignment has no beads, so there is nothing to draw. Check the input.")
    beads = _numbered_through(alignment)
    places = _places(beads)
    scores = np.array([1 if bead.score is None else bead.score for bead in beads])
    gold_places = _places(_numbered_through(gold)) if gold else places[:0]
    all_places = np.vstack([places, gold_places])
    sizes = np.array([stops_of(all_places, side).max(initial=1) for side in (0, 1)])
    scale = _SQUARE / sizes
    source_scale, target_scale = scale
    source_ticks, target_ticks = map(_ticks, sizes)

    rules = [f"M{tick * source_scale:.1f} 0v{_SQUARE}" for tick in source_ticks]
    rules += [f"M0 {_SQUARE - tick * target_scale:.1f}h{_SQUARE}" for tick in target_ticks]
    shapes = [f'<g transform="translate({_LEFT} {_TOP})" stroke-linecap="round">']
    shapes.append(f'<path d="M0 0h{_SQUARE}v{_SQUARE}h-{_SQUARE}z{"".join(rules)}" fill="none" stroke="{GRID}"/>')

    layers = [("gold", gold_places, POSSIBLE, 9.0)]
    layers += [(kind, drawn, _COLOURS[kind], 2.5) for kind, drawn in beads_by_kind(places, kinds_of(places, scores))]
    legend_x = 0.0
    for kind, drawn, colour, weight in layers:
        if not len(drawn):
            continue
        legend_stroke = f"M{legend_x:.0f} {_SQUARE + 68}h18"
        outline = strokes(drawn, scale, _SQUARE) + legend_stroke
        shapes.append(f'<path d="{outline}" stroke="{colour}" stroke-width="{weight:g}"/>')
        shapes.append(label(kind, legend_x + 27, _SQUARE + 73))
        legend_x += 44 + width_of(kind)

    shapes += [label(f"{tick:,}", tick * source_scale, _SQUARE + 20, "middle") for tick in source_ticks]
    shapes += [label(f"{tick:,}", -8, _SQUARE - tick * target_scale + 5, "end") for tick in target_ticks]
    shapes.append(label("source sentence", _SQUARE / 2, _SQUARE + 42, "middle"))
    shapes.append(label("target sentence", 18 - _LEFT, _SQUARE / 2, "middle", turn=-90))
    shapes.append("</g>")
    return Figure("Sentence alignment", _LEFT + _SQUARE + 36, _TOP + _SQUARE + 90, shapes)

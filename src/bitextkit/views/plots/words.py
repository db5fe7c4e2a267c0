"""The links of one sentence pair: as a matrix, or as lines between the two sentences."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.results.links import Alignment
from bitextkit.views.plots.figure import GRID, INK, OURS, POSSIBLE, SURE, Figure
from bitextkit.views.plots.labels import label, runs_leftwards, width_of
from bitextkit.words.supplied_links import misfit

Cells = Collection[tuple[int, int]]
_CELL, _MARGIN, _GAP, _DROP = 26, 14, 14, 110
_SLANT, _SINE, _COSINE = -55, 0.82, 0.58


def _matrix_key(x: float, y: float, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        fill = {"sure": SURE, "possible": POSSIBLE}.get(name)
        yield f'<rect x="{x}" y="{y - 12}" width="14" height="14" fill="{fill}"/>' if fill else _dot(x + 7, y - 5)
        yield label(name, x + 20, y)
        x += 40 + width_of(name)


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5.5" fill="{INK}" stroke="white" stroke-width="1.5"/>'


def _matrix(source: Sequence[str], target: Sequence[str], ours: Cells, sure: Cells, possible: Cells) -> Figure:
    left = round(_MARGIN + 8 + max(map(width_of, source), default=0))
    top = round(_MARGIN + 16 + _SINE * max(map(width_of, target), default=0))
    width, height = _CELL * len(target), _CELL * len(source)
    shapes = [
        f'<rect x="{left + _CELL * j}" y="{top + _CELL * i}" width="{_CELL}" height="{_CELL}" fill="{fill}"/>'
        for cells, fill in ((possible, POSSIBLE), (sure, SURE))
        for i, j in sorted(cells)
    ]
    rules = [f"M{left} {top + _CELL * i}h{width}" for i in range(len(source) + 1)]
    rules += [f"M{left + _CELL * j} {top}v{height}" for j in range(len(target) + 1)]
    shapes.append(f'<path d="{"".join(rules)}" stroke="{GRID}"/>')
    shapes += [_dot(left + _CELL * (j + 0.5), top + _CELL * (i + 0.5)) for i, j in sorted(ours)]
    shapes += [label(word, left - 8, top + _CELL * (i + 0.5) + 5, "end") for i, word in enumerate(source)]
    shapes += [label(word, left + _CELL * (j + 0.5) + 2, top - 7, turn=_SLANT) for j, word in enumerate(target)]
    names = [name for name, cells in (("sure", sure), ("possible", possible), ("aligned", ours)) if cells]
    keyed = len(names) > 1
    shapes += _matrix_key(_MARGIN, top + height + 28, names if keyed else [])
    reach = max((_CELL * (j + 1) + _COSINE * width_of(word) for j, word in enumerate(target)), default=0)
    return Figure("Word links", max(left + reach, 290 * keyed) + _MARGIN, top + height + 26 * keyed + _MARGIN, shapes)


def _middles(words: Sequence[str], span: float) -> list[float]:
    """Spread a sentence over `span`, in its own direction."""
    widths = list(map(width_of, words))
    gap = (span - sum(widths)) / max(len(words), 1)
    middles = [end - (width + gap) / 2 for end, width in zip(accumulate(w + gap for w in widths), widths, strict=True)]
    return [_MARGIN + (span - x if runs_leftwards(words) else x) for x in middles]


def _lines(source: Sequence[str], target: Sequence[str], ours: Cells, sure: Cells, possible: Cells) -> Figure:
    span = max(sum(width_of(word) + _GAP for word in words) for words in (source, target))
    above, below, top = _middles(source, span), _middles(target, span), _MARGIN + 28
    pens = [(possible, POSSIBLE, 7), (sure, SURE, 7 if ours else 2.5), (ours, OURS if sure or possible else SURE, 1.8)]
    shapes = [
        f'<path d="M{above[i]:.1f} {top}L{below[j]:.1f} {top + _DROP}" stroke="{colour}" stroke-width="{weight}" '
        f'stroke-linecap="round" opacity="{0.55 if weight > 3 and colour == SURE else 1}"/>'
        for cells, colour, weight in pens
        for i, j in sorted(cells)
    ]
    shapes += [label(word, x, top - 13, "middle") for word, x in zip(source, above, strict=True)]
    shapes += [label(word, x, top + _DROP + 24, "middle") for word, x in zip(target, below, strict=True)]
    return Figure("Word links", span + 2 * _MARGIN, top + _DROP + 32 + _MARGIN, shapes)


def check_cells(cells: Cells, height: int, width: int) -> None:
    for i, j in cells:
        if i not in range(height) or j not in range(width):
            raise BitextkitError(f"The {misfit(i, j, height, width)}")


def plot_words(alignment: Alignment, *, sure: Cells = (), possible: Cells = (), kind: str = "matrix") -> Figure:
    """Draw one pair's links as a "matrix" or as "lines", over gold links: dark if `sure`, light if `possible`."""
    check_choice(kind, ("matrix", "lines"), "kind of word plot")
    source, target = ([token.text for token in side] for side in (alignment.source, alignment.target))
    check_cells([*sure, *possible], len(source), len(target))
    ours = [(link.source.position, link.target.position) for link in alignment]
    return (_matrix if kind == "matrix" else _lines)(source, target, ours, set(sure), set(possible) - set(sure))

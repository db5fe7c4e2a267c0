"""The links of one sentence pair: as a matrix, or as lines between the two sentences."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.results.links import Alignment
from bitextkit.views.plots.figure import GRID, INK, OURS, POSSIBLE, SURE, Figure
from bitextkit.views.plots.labels import label, runs_leftwards, width_of
from bitextkit.words.supplied_links import misfit

Cells = Collection[tuple[int, int]]
"""Links, as (source position, target position). `i` and `j` below are those two."""

# In pixels.
_CELL = 26
_MARGIN = 14
_WORD_GAP = 14
_LINE_HEIGHT = 110
_LEGEND_WIDTH = 290
_LEGEND_HEIGHT = 26
# The angle of the matrix's target words, in degrees.
_SLANT = -55
_SLANT_SINE = 0.82
_SLANT_COSINE = 0.58


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5.5" fill="{INK}" stroke="white" stroke-width="1.5"/>'


def _legend(x: float, y: float, kinds: Sequence[str]) -> Iterator[str]:
    for kind in kinds:
        fill = {"sure": SURE, "possible": POSSIBLE}.get(kind)
        yield f'<rect x="{x}" y="{y - 12}" width="14" height="14" fill="{fill}"/>' if fill else _dot(x + 7, y - 5)
        yield label(kind, x + 20, y)
        x += 40 + width_of(kind)


def _matrix(source: Sequence[str], target: Sequence[str], aligned: Cells, sure: Cells, possible: Cells) -> Figure:
    left = round(_MARGIN + 8 + max(map(width_of, source), default=0))
    top = round(_MARGIN + 16 + _SLANT_SINE * max(map(width_of, target), default=0))
    width = _CELL * len(target)
    height = _CELL * len(source)
    shapes = [
        f'<rect x="{left + _CELL * j}" y="{top + _CELL * i}" width="{_CELL}" height="{_CELL}" fill="{fill}"/>'
        for cells, fill in ((possible, POSSIBLE), (sure, SURE))
        for i, j in sorted(cells)
    ]
    rules = [f"M{left} {top + _CELL * i}h{width}" for i in range(len(source) + 1)]
    rules += [f"M{left + _CELL * j} {top}v{height}" for j in range(len(target) + 1)]
    shapes.append(f'<path d="{"".join(rules)}" stroke="{GRID}"/>')
    shapes += [_dot(left + _CELL * (j + 0.5), top + _CELL * (i + 0.5)) for i, j in sorted(aligned)]
    shapes += [label(word, left - 8, top + _CELL * (i + 0.5) + 5, "end") for i, word in enumerate(source)]
    shapes += [label(word, left + _CELL * (j + 0.5) + 2, top - 7, turn=_SLANT) for j, word in enumerate(target)]

    word_ends = (_CELL * (j + 1) + _SLANT_COSINE * width_of(word) for j, word in enumerate(target))
    right = left + max(word_ends, default=0)
    bottom = top + height
    kinds = [kind for kind, cells in (("sure", sure), ("possible", possible), ("aligned", aligned)) if cells]
    if len(kinds) > 1:
        shapes += _legend(_MARGIN, bottom + 28, kinds)
        right = max(right, _LEGEND_WIDTH)
        bottom += _LEGEND_HEIGHT
    return Figure("Word links", right + _MARGIN, bottom + _MARGIN, shapes)


def _word_centres(words: Sequence[str], span: float) -> list[float]:
    """Spread a sentence over `span`, in its own direction."""
    widths = list(map(width_of, words))
    gap = (span - sum(widths)) / max(len(words), 1)
    ends = accumulate(width + gap for width in widths)
    centres = [end - (width + gap) / 2 for end, width in zip(ends, widths, strict=True)]
    if runs_leftwards(words):
        centres = [span - centre for centre in centres]
    return [_MARGIN + centre for centre in centres]


def _lines(source: Sequence[str], target: Sequence[str], aligned: Cells, sure: Cells, possible: Cells) -> Figure:
    span = max(sum(width_of(word) + _WORD_GAP for word in words) for words in (source, target))
    source_x, target_x = _word_centres(source, span), _word_centres(target, span)
    top = _MARGIN + 28
    bottom = top + _LINE_HEIGHT
    # Cells, colour, weight and opacity. Gold links are broad where others lie on them.
    layers = [
        (possible, POSSIBLE, 7, 1),
        (sure, SURE, 7, 0.55) if aligned else (sure, SURE, 2.5, 1),
        (aligned, OURS if sure or possible else SURE, 1.8, 1),
    ]
    shapes = [
        f'<path d="M{source_x[i]:.1f} {top}L{target_x[j]:.1f} {bottom}" stroke="{colour}" stroke-width="{weight}" '
        f'stroke-linecap="round" opacity="{opacity}"/>'
        for cells, colour, weight, opacity in layers
        for i, j in sorted(cells)
    ]
    shapes += [label(word, x, top - 13, "middle") for word, x in zip(source, source_x, strict=True)]
    shapes += [label(word, x, bottom + 24, "middle") for word, x in zip(target, target_x, strict=True)]
    return Figure("Word links", span + 2 * _MARGIN, bottom + 32 + _MARGIN, shapes)


def check_cells(cells: Cells, height: int, width: int) -> None:
    for i, j in cells:
        if i not in range(height) or j not in range(width):
            raise BitextkitError(f"The {misfit(i, j, height, width)}")


def plot_words(alignment: Alignment, *, sure: Cells = (), possible: Cells = (), kind: str = "matrix") -> Figure:
    """Draw one pair's links as a "matrix" or as "lines", over gold links: dark if `sure`, light if `possible`."""
    check_choice(kind, ("matrix", "lines"), "kind of word plot")
    source, target = ([token.text for token in side] for side in (alignment.source, alignment.target))
    check_cells([*sure, *possible], len(source), len(target))
    aligned = [(link.source.position, link.target.position) for link in alignment]
    draw = _matrix if kind == "matrix" else _lines
    return draw(source, target, aligned, set(sure), set(possible) - set(sure))

"""Drawing scores over time as SVG."""

import math

COLOURS = ("#d55e00", "#56b4e9", "#0072b2", "#cc79a7", "#009e73")
PANEL_WIDTH, PANEL_HEIGHT, LEGEND_HEIGHT = 380, 230, 30
LEFT, RIGHT, TOP, BOTTOM = 50, 360, 25, 185


def _scale(values, first, last):
    """Return a function that lays the values out between two coordinates, with a margin."""
    low, span = min(values), max(values) - min(values) or 1
    return lambda value: round(first + (last - first) * (0.05 + 0.9 * (value - low) / span), 1)


def _ticks(values):
    """Return a few round numbers within the values' range."""
    least = (max(values) - min(values) or 1) / 6
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10 ** math.floor(math.log10(least))) >= least)
    return [n * step for n in range(math.ceil(min(values) / step), math.floor(max(values) / step) + 1)]


def _text(x, y, text, anchor="middle"):
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{text}</text>'


def _panel(title, curves):
    times, scores = zip(*(point for points in curves.values() for point in points), strict=True)
    across, up = _scale(times, LEFT, RIGHT), _scale(scores, BOTTOM, TOP)
    yield _text((LEFT + RIGHT) / 2, TOP - 8, title)
    yield _text((LEFT + RIGHT) / 2, BOTTOM + 32, "seconds")
    yield f'<path d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" fill="none" stroke="#444"/>'
    for tick in _ticks(times):
        yield _text(across(tick), BOTTOM + 16, f"{tick:g}")
    for tick in _ticks(scores):
        yield f'<path d="M{LEFT} {up(tick)}H{RIGHT}" stroke="#e4e4e4"/>'
        yield _text(LEFT - 6, up(tick) + 4, f"{tick:g}", "end")
    for colour, points in zip(COLOURS, curves.values(), strict=False):
        places = [(across(seconds), up(score)) for seconds, score in sorted(points)]
        yield f'<polyline points="{" ".join(f"{x},{y}" for x, y in places)}" fill="none" stroke="{colour}"/>'
        yield from (f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in places)


def draw(panels):
    """`panels` maps a title to curves, and those map a name to (seconds, score) points. Two panels make a row."""
    width, height = 2 * PANEL_WIDTH, LEGEND_HEIGHT + PANEL_HEIGHT * math.ceil(len(panels) / 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" '
        'font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for n, name in enumerate(next(iter(panels.values()))):
        parts.append(f'<circle cx="{LEFT + 110 * n}" cy="14" r="4" fill="{COLOURS[n]}"/>')
        parts.append(_text(LEFT + 110 * n + 10, 18, name, "start"))
    for n, (title, curves) in enumerate(panels.items()):
        corner = f"{n % 2 * PANEL_WIDTH} {LEGEND_HEIGHT + n // 2 * PANEL_HEIGHT}"
        parts += [f'<g transform="translate({corner})">', *_panel(title, curves), "</g>"]
    return "\n".join([*parts, "</svg>\n"])

"""Text in a picture. Whatever draws the SVG shapes it, so we only name fonts and leave room."""

import unicodedata
from collections.abc import Iterable

from bitextkit.formats.io.xml import escaped

SIZE = 14
_FIRST_WIDE_SCRIPT = "\u0900"  # Devanagari.
# A word must come from one font, or its letters do not join.
_FONTS = {
    "Arabic": ["Noto Naskh Arabic", "Noto Sans Arabic", "Geeza Pro", "Segoe UI"],
    "Myanmar": ["Noto Sans Myanmar", "Padauk", "Myanmar Text", "Myanmar Sangam MN"],
}
_USUAL_FONTS = ["Noto Sans", "Segoe UI", "Helvetica", "Arial", "DejaVu Sans", "Liberation Sans"]


def script_of(character: str) -> str:
    script = unicodedata.name(character, "").partition(" ")[0].title()
    return script if character.isalpha() or script in _FONTS else ""


def runs_leftwards(words: Iterable[str]) -> bool:
    directions = [unicodedata.bidirectional(character) for word in words for character in word]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _ems(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%":
        return 1
    if character.isupper():
        return 0.68
    return 0.57 if character < _FIRST_WIDE_SCRIPT else 0.9


def width_of(text: str) -> float:
    """Return a generous guess, in pixels."""
    return SIZE * sum(map(_ems, text))


def label(text: str, x: float, y: float, anchor: str = "start", turn: int = 0) -> str:
    """`y` is the baseline."""
    script = next(filter(None, map(script_of, text)), "Latin")
    script_fonts = [] if script == "Latin" else _FONTS.get(script, [f"Noto Sans {script}"])
    fonts = ", ".join([*script_fonts, *_USUAL_FONTS, "sans-serif"])
    place = f'transform="translate({x:.1f} {y:.1f}) rotate({turn})"' if turn else f'x="{x:.1f}" y="{y:.1f}"'
    return f'<text {place} text-anchor="{anchor}" font-family="{fonts}">{escaped(text)}</text>'

"""Putting a page's runs together as lines, each within its column or table cell."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from bitextkit.formats.documents.pdf.bidi import RIGHT_TO_LEFT, logical_order
from bitextkit.formats.documents.pdf.cells import runs_by_line
from bitextkit.formats.documents.pdf.content.drawing import Drawing
from bitextkit.formats.documents.pdf.content.paths import Paths
from bitextkit.formats.documents.pdf.content.runs import ARTIFACT, GAP, NARROWEST_BLANK, TextRun
from bitextkit.formats.documents.pdf.content.tags import Tag
from bitextkit.text.scripts import CJK_PUNCTUATION, HAN, KANA, MYANMAR, THAI_AND_LAO

RAISED = re.compile("\ufdd1([^\ufdd2]*)\ufdd2")
"""Small raised text in a line, which may be the mark of a note."""


_MOST_BULLETS = 200  # On a page. More dots are part of a figure.
_SUPERSCRIPTS = re.compile("[0-3]?[⁰¹²³⁴-⁹]+[0-3]?")  # Some fonts have only the higher digits raised.

_GAP_AFTER_NUMBER = re.compile(rf"^(\(?[\d.]+\)?){GAP}")
_TURNED_NUMBER = re.compile(r"^\.(\d{1,3}) ")  # That of a list item, drawn from left to right with its stop.
_IDEOGRAPHS = f"{HAN}{KANA}{CJK_PUNCTUATION}"
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_SHAPED = f"\u0600-\u0dff{THAI_AND_LAO}{MYANMAR}\u0f00-\u0fff\u1780-\u17ff"
_GAP_IN_IDEOGRAPHS = re.compile(f"{GAP}(?:(?<=[{_IDEOGRAPHS}].)(?=[{_IDEOGRAPHS}])|(?<=[{CJK_PUNCTUATION}].))")
_GAP_IN_WORD = re.compile(f"{GAP}(?:(?<=[{_SHAPED}{_IDEOGRAPHS}].)|(?=[{_SHAPED}{_IDEOGRAPHS}]))")
_BLANKS = re.compile(f"[ {GAP}]{{2,}}|{GAP}")
_LETTER = re.compile(r"[^\W\d]")
_LEFT_TO_RIGHT = re.compile(r"[^\W\d\u0590-\u08ff]")
# TeX's first fonts have no accented letters: an accent is drawn, and then the letter under it.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚˙¯˝¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0307\u0304\u030b\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")


@dataclass(slots=True, eq=False)
class Line:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    page: int
    is_bold: bool
    is_monospaced: bool
    is_artifact: bool
    is_right_to_left: bool
    ends_in_blank: bool
    tag: Tag | None
    column: "Column | None" = None
    walls: tuple[float, float] | None = None
    """The rules to its left and right, if it stands in a cell or a frame."""
    is_under_rule: bool = False

    @property
    def start(self) -> float:
        """Where reading begins, on an axis that runs the way of the text."""
        return -self.right if self.is_right_to_left else self.left

    @property
    def end(self) -> float:
        return -self.left if self.is_right_to_left else self.right

    @property
    def width(self) -> float:
        return self.right - self.left

    def shares_walls(self, other: "Line") -> bool:
        if self.walls and other.walls:
            return math.dist(self.walls, other.walls) < 3
        return self.walls == other.walls

    def overlaps(self, other: "Line") -> bool:
        """Tell whether one would stand over the other if they were on the same page."""
        return self.angle == other.angle and self.left < other.right and other.left < self.right


@dataclass(slots=True, eq=False)
class Column:
    """Lines that follow each other down a page: a column of text, or a table cell."""

    height: int
    """In lines."""
    start: float
    end: float
    line_ends: Counter[int]
    """How many lines end at each point."""
    is_at_foot: bool
    """Whether no text of its size stands under it on the page."""


def without_marks(text: str) -> str:
    """Return a line's text with its raised parts as plain text."""
    return text.replace("\ufdd1", "").replace("\ufdd2", "")


def _glyphs(runs: list[TextRun], main: TextRun, is_right_to_left: bool) -> list[str]:
    glyphs: list[str] = []
    previous = None
    right = runs[0].left
    for run in runs:
        if previous and run.glyphs == previous.glyphs and run.left - previous.left < 0.3 * (run.right - run.left):
            continue  # Drawn twice, for a bold look or a shadow.
        if run.left - right > NARROWEST_BLANK * main.size:
            glyphs.append(" " if run.left - right > 0.9 * main.size and not run.starts_with_accent else GAP)
        if run.size < 0.9 * main.size and main.baseline - run.baseline > 0.15 * main.size and run.text.strip():
            opening, closing = "\ufdd2\ufdd1" if is_right_to_left else "\ufdd1\ufdd2"
            glyphs += [opening, *run.glyphs, closing]
        else:
            glyphs += run.glyphs
        previous = run
        right = max(right, run.right)
    return glyphs


def _accented(loose: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", loose[2].replace("ı", "i") + _ACCENTS[loose[1]])


def _with_true_blanks(text: str, has_blanks: bool) -> str:
    if GAP in text and not text.replace(GAP, "").isascii():
        text = _GAP_AFTER_NUMBER.sub(r"\1 ", text.lstrip())
        text = (_GAP_IN_WORD if has_blanks else _GAP_IN_IDEOGRAPHS).sub("", text)
        text = text if has_blanks else _LOOSE_ACCENT.sub(_accented, text)
    if "\ufdd1" not in text:
        text = text if text.isascii() else _SUPERSCRIPTS.sub("\ufdd1\\g<0>\ufdd2", text)
    else:
        text = text.replace("\ufdd2\ufdd1", "").replace(" \ufdd2", "\ufdd2 ").replace("\ufdd1 ", " \ufdd1")
    return _BLANKS.sub(" ", text)


def _direction(text: str) -> int:
    """Return by how many letters right-to-left text outweighs the rest."""
    return len(RIGHT_TO_LEFT.findall(text)) - len(_LEFT_TO_RIGHT.findall(text))


def _is_right_to_left(drawn: str, page_direction: int) -> bool:
    if not _LEFT_TO_RIGHT.search(drawn):
        return True
    backward = [bool(RIGHT_TO_LEFT.match(letter)) for letter in _LETTER.findall(drawn)]
    if not any(backward):
        # Of a line in Latin letters, only a short one or one with its stop on the left is part of the text around it.
        return page_direction > 0 and (len(drawn) < 25 or drawn.lstrip()[0] in ".,")
    if backward[0] and backward[-1]:
        return page_direction > 0 or 4 * sum(backward) > len(backward)
    if page_direction > 0:
        return backward[0] or backward[-1] or 5 * sum(backward) > len(backward)
    return 2 * sum(backward) > len(backward)


def _line(runs: list[TextRun], page: int, tags: dict[int, Tag], has_blanks: bool, page_direction: int) -> Line | None:
    inked = [run for run in runs if run.text.strip()]
    if not inked:
        return None
    widths = defaultdict[float, float](float)
    for run in inked:
        widths[run.size] += run.right - run.left
    size = max(widths, key=lambda size: widths[size] * size**2)
    main = max((run for run in inked if run.size == size), key=lambda run: run.right - run.left)
    drawn = "".join(run.text for run in runs)
    has_right_to_left = bool(RIGHT_TO_LEFT.search(drawn))
    is_right_to_left = (has_right_to_left or page_direction > 0) and _is_right_to_left(drawn, page_direction)
    glyphs = _glyphs(runs, main, is_right_to_left)
    text = logical_order(glyphs, is_right_to_left) if has_right_to_left or is_right_to_left else "".join(glyphs)
    text = _with_true_blanks(text, has_blanks)
    if is_right_to_left:
        text = _TURNED_NUMBER.sub(r"\1. ", text)
    return Line(
        text.strip(),
        inked[0].left,
        max(run.right for run in inked),
        main.baseline,
        size,
        main.angle,
        page,
        is_bold=all(run.typeface.is_bold for run in inked if run.has_letters) and main.typeface.is_bold,
        is_monospaced=all(run.typeface.is_monospaced for run in inked if any(map(str.isalnum, run.text)))
        and main.typeface.is_monospaced,
        is_artifact=main.content_id == ARTIFACT,
        is_right_to_left=is_right_to_left,
        ends_in_blank=text.endswith(" "),
        tag=None if main.content_id is None else tags.get(main.content_id),
    )


def _with_surroundings(line: Line, paths: Paths) -> Line:
    if line.angle:
        return line
    line.walls = paths.walls(line.left, line.right, line.baseline - 0.3 * line.size)
    top = line.baseline - 0.7 * line.size
    line.is_under_rule = bool(line.walls) and paths.has_rule(line.left, line.right, top - 0.6 * line.size, top)
    for x, y in paths.dots[:_MOST_BULLETS]:
        indent = x - line.right if line.is_right_to_left else line.left - x
        if 0 < indent < 2 * line.size and top < y < line.baseline:
            line.text = f"• {line.text}"
            break
    return line


def _stands_under(upper: TextRun, lower: TextRun) -> bool:
    is_next = (
        abs(upper.left - lower.left) < 0.7 * upper.size and 0 < lower.baseline - upper.baseline < 1.15 * upper.size
    )
    return is_next and len(upper.glyphs) == 1 == len(lower.glyphs) and bool(_IDEOGRAPH.match(lower.glyphs[0]))


def _turned(run: TextRun) -> TextRun:
    """Return an upright letter of a vertical line as if its font were a vertical one."""
    if run.angle or len(run.glyphs) > 3:
        return run
    top = run.baseline - 0.88 * run.size
    return replace(run, left=top, right=top + run.size, baseline=-run.left - 0.12 * run.size, angle=90)


def page_lines(drawing: Drawing, page: int, tags: dict[int, Tag]) -> list[Line]:
    """Return the lines of page number `page`, in the order they are drawn."""
    runs = drawing.runs
    if not runs:
        return []
    if 2 * sum(map(_stands_under, runs, runs[1:])) > len(runs):
        runs = list(map(_turned, runs))
    text = "".join(run.text for run in runs)
    has_blanks = text.count(" ") > len(text) / 50
    direction = _direction(text[::7]) if RIGHT_TO_LEFT.search(text) else 0
    lines = (_line(line_runs, page, tags, has_blanks, direction) for line_runs in runs_by_line(runs, tags, has_blanks))
    return [_with_surroundings(line, drawing.paths) for line in lines if line and line.text]

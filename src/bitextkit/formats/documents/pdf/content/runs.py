"""Gathering glyphs into runs as they are drawn."""

import unicodedata
from dataclasses import dataclass

from bitextkit.formats.documents.pdf.content.fonts import Typeface

GAP = "\ufdd0"
"""Stands for room between two glyphs that is wide enough to be a blank."""
ARTIFACT = -1
"""The content id of text that the file itself marks as no part of the document."""
NARROWEST_BLANK = 0.14  # In ems, as are all distances that have no other unit.

_THIN_BLANK = 0.1  # As French has before some signs.
_WIDEST_GAP_IN_RUN = 0.45
_STEEPEST_WORD = 2.5  # How far above its line a word in Nastaliq may start.

# Glyphs, left, right, baseline, size, typeface and angle. A plain tuple, since a page may have one for each letter.
Piece = tuple[list[str], float, float, float, float, Typeface, int]


@dataclass(slots=True)
class TextRun:
    """Neighbouring glyphs of one font and size, from left to right.

    Places are in points, on the page turned so that the run is level. `baseline` grows downwards.
    """

    glyphs: list[str]
    left: float
    right: float
    baseline: float
    size: float
    typeface: Typeface
    content_id: int | None
    angle: int

    @property
    def text(self) -> str:
        return "".join(self.glyphs)

    @property
    def has_letters(self) -> bool:
        return any(map(str.isalpha, self.text))

    @property
    def starts_with_accent(self) -> bool:
        return unicodedata.category(self.glyphs[0][:1] or " ") == "Mn"


class RunBuilder:
    def __init__(self) -> None:
        self.runs: list[TextRun] = []
        self.content_id: int | None = None
        """That of the marked section which is being drawn."""
        self._has_blanks = False
        self._reach = 0.0  # Where the last run ends, with its blanks.

    def add(self, piece: Piece, leading_blank: float = 0.0, trailing_blank: float = 0.0) -> None:
        """Lengthen the last run or start one. Blanks hang over the margin, so a run's extent leaves them out."""
        glyphs, left, right, baseline, size, typeface, angle = piece
        run = self.runs[-1] if self.runs else None
        is_blank = trailing_blank and len(glyphs) == 1
        if (
            run
            and run.content_id == self.content_id
            and run.angle == angle
            and (is_blank or (run.typeface.name == typeface.name and run.size == size))
        ):
            gap = (left - self._reach) / size
            rise = (run.baseline - baseline) / size
            if left == right and -1.5 < gap < 1 and -1 < rise < _STEEPEST_WORD:  # An accent.
                run.glyphs += glyphs
                return
            if typeface.is_sloping:
                is_next = -2 < gap < 1 and abs(rise) < _STEEPEST_WORD
            else:
                # Where blanks are glyphs, a gap may be kept for something that is drawn later.
                widest_gap = NARROWEST_BLANK if self._has_blanks or typeface.has_blank else _WIDEST_GAP_IN_RUN
                is_next = -0.5 < gap < widest_gap and -0.5 < rise < 0.5 and right > run.left
            if is_next:
                if gap > _THIN_BLANK and (gap > NARROWEST_BLANK or glyphs[0] in (";", "?", "!")):
                    run.glyphs.append(GAP)
                run.glyphs += glyphs
                if right > self._reach:
                    self._reach = right
                if is_blank:
                    return
                if run.left == run.right:
                    run.left = left + leading_blank
                if right - trailing_blank > run.right:
                    run.right = right - trailing_blank
                if rise < 0 and typeface.is_sloping:
                    run.baseline = baseline
                return
        self._reach = right
        self._has_blanks |= typeface.has_blank
        if is_blank:
            right = left
        else:
            left += leading_blank
            right = max(left, right - trailing_blank)
        self.runs.append(TextRun(glyphs.copy(), left, right, baseline, size, typeface, self.content_id, angle))

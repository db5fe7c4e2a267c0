"""Following a page's drawing commands to learn which text stands where (ISO 32000, sections 8.4, 9.4 and 14.6).

playa opens the file and decodes its fonts. Its own interpreter makes an object of every glyph, which takes 50 to 110 ms
on a page from a browser, so the few commands that place text are followed here.
"""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from playa.page import Page
from playa.pdftypes import (
    LIT,
    MATRIX_IDENTITY,
    ContentStream,
    Matrix,
    ObjRef,
    dict_value,
    matrix_value,
    resolve1,
)
from playa.utils import mult_matrix, transform_bbox

from bitextkit.formats.documents.pdf.content.fonts import Glyphs, Typeface, parse_operand
from bitextkit.formats.documents.pdf.content.paths import Paths
from bitextkit.formats.documents.pdf.content.runs import GAP, NARROWEST_BLANK, Piece, RunBuilder, TextRun
from bitextkit.formats.documents.pdf.content.syntax import (
    COMMAND,
    NAMES,
    STRING_OR_NUMBER,
    last_numbers,
    read_train,
    section_marks,
)

_DEEPEST_FORM = 12
_MOST_FORMS = 200_000  # On one page.


@dataclass(slots=True)
class _State:
    matrix: Matrix
    typeface: Typeface | None = None
    font_size: float = 0.0
    character_spacing: float = 0.0
    word_spacing: float = 0.0
    stretch: float = 1.0
    leading: float = 0.0
    rise: float = 0.0
    visible: tuple[float, float] = (-math.inf, math.inf)
    """The top and the bottom of the rectangle that drawing is clipped to."""

    def copy(self) -> "_State":
        spacing = (self.character_spacing, self.word_spacing, self.stretch, self.leading, self.rise)
        return _State(self.matrix, self.typeface, self.font_size, *spacing, self.visible)


class _Placement(NamedTuple):
    """Where a line matrix puts text, on the page turned so that the text is level."""

    left: float
    baseline: float
    scale: float
    """From text space to points, along the line."""
    size: float
    angle: int


@lru_cache(1 << 8)
def _placement(line: Matrix, page: Matrix, font_size: float, em: float, rise: float, is_vertical: bool) -> _Placement:
    a, b, c, d, x, y = mult_matrix(line, page)
    if is_vertical:
        a, b, c, d = -c, -d, a, b
    sign = math.copysign(1, font_size)
    along = math.hypot(a, b) or 1.0
    across = abs(a * d - b * c) / along
    angle = 5 * round(math.degrees(math.atan2(sign * b, sign * a)) / 5) % 360  # Lines of a scan are never quite level.
    cosine = math.cos(math.radians(angle))
    sine = math.sin(math.radians(angle))
    baseline = y * cosine - x * sine - rise * across
    return _Placement(x * cosine + y * sine, baseline, sign * along, abs(font_size) * em * across, angle)


def _entry(dictionary: Any, key: str) -> Any:
    dictionary = resolve1(dictionary)
    return dictionary.get(key) if isinstance(dictionary, dict) else None


class _Interpreter:
    def __init__(self, page: Page, typefaces: dict[Any, Typeface]) -> None:
        self.builder = RunBuilder()
        self.paths = Paths()
        self.is_damaged = False
        self.has_picture = False
        self._page = page
        self._typefaces = typefaces
        self._state = _State(page.ctm)
        self._forms: list[ContentStream] = []
        self._forms_drawn = 0
        self._line_matrix = MATRIX_IDENTITY
        # Along the line, in text space: where the last move led, and where the next glyph goes.
        self._line_start = 0.0
        self._pen = 0.0
        self._placement: _Placement | None = None
        self._sections: list[tuple[int | None, str | None]] = []
        self._actual_text: str | None = None
        self._cluster: Piece | None = None  # The glyphs so far that the ActualText stands for.

    def _place(self, typeface: Typeface) -> _Placement:
        state = self._state
        self._placement = _placement(
            self._line_matrix, state.matrix, state.font_size, typeface.em, state.rise, typeface.is_vertical
        )
        left, baseline, scale, size, angle = self._placement
        top, bottom = state.visible
        if not angle and not top - 0.3 * size < baseline < bottom + 0.3 * size:
            self._placement = _Placement(left, baseline, scale, 0.0, angle)  # Text without a size is not read.
        return self._placement

    def _clip(self) -> None:
        """A browser draws parts of a line on the page before its own too, where a rectangle hides them."""
        if extent := self.paths.rectangle(self._state.matrix):
            _, top, _, bottom = extent
            outer_top, outer_bottom = self._state.visible
            self._state.visible = (max(top, outer_top), min(bottom, outer_bottom))
            self._placement = None

    def _show_train(self, train: bytes) -> None:
        state = self._state
        if state.typeface is None or not state.font_size:
            return
        stretches, length = read_train(train, state.typeface, state.font_size * state.stretch or 1.0)
        pen = self._pen
        for place, glyphs in stretches:
            self._pen = self._line_start + place if place else pen
            self._show_glyphs(glyphs, state.typeface)
        self._line_start += length

    def _show(self, string: bytes) -> None:
        if self._state.typeface is not None:
            self._show_glyphs(self._state.typeface[string], self._state.typeface)

    def _show_glyphs(self, shown: Glyphs, typeface: Typeface) -> None:
        state = self._state
        glyphs, width, leading_blank, trailing_blank, word_spaces = shown
        origin, baseline, scale, size, angle = self._placement or self._place(typeface)
        left = origin + self._pen * scale
        spacing = state.character_spacing
        advance = width * state.font_size + spacing * len(glyphs) + state.word_spacing * word_spaces
        self._pen += advance * state.stretch
        right = origin + self._pen * scale if width else left
        if spacing and spacing * scale > NARROWEST_BLANK * size and len(glyphs) == 2:
            glyphs = [glyphs[0], GAP, glyphs[1]]  # Distiller's way to write a blank.
            right -= spacing * scale
        if not glyphs or not size:
            return
        if self._actual_text is None:
            em = state.font_size * state.stretch * scale
            if trailing_blank and word_spaces:
                trailing_blank += state.word_spacing / state.font_size
            self.builder.add(
                (glyphs, left, right, baseline, size, typeface, angle), leading_blank * em, trailing_blank * em
            )
        elif self._cluster is None or (width and self._cluster[1] == self._cluster[2]):
            # Accents and dots have no width and stand anywhere around their letter, so the letter gives the place.
            text = self._actual_text or ("\xad" if glyphs == ["-"] else "")
            self._cluster = ([text], left, right, baseline, size, typeface, angle)
        elif width:
            glyphs, cluster_left, cluster_right, cluster_baseline, *_ = self._cluster
            if abs(baseline - cluster_baseline) < size:
                extent = (min(left, cluster_left), max(right, cluster_right))
                self._cluster = (glyphs, *extent, cluster_baseline, size, typeface, angle)

    def _close_section(self) -> None:
        outer_id, self._actual_text = self._sections.pop()
        if self._actual_text is None and self._cluster:
            self.builder.add(self._cluster)
            self._cluster = None
        self.builder.content_id = outer_id

    def decoded(self, stream: ContentStream) -> bytes:
        try:
            return stream.decode(strict=True)
        except ValueError:
            self.is_damaged = True
            return stream.decode()

    def _show_all(self, operands: bytes) -> None:
        state = self._state
        for string, number in STRING_OR_NUMBER.findall(operands):
            if string:
                self._show(string)
            else:
                is_vertical = state.typeface is not None and state.typeface.is_vertical
                self._pen -= float(number) * state.font_size * state.stretch / (-1000 if is_vertical else 1000)

    def _start_line(self, matrix: Matrix) -> None:
        self._line_matrix = matrix
        self._line_start = self._pen = 0.0
        self._placement = None

    def _move(self, x: float, y: float) -> None:
        a, b, c, d, e, f = self._line_matrix
        x += self._line_start
        self._start_line((a, b, c, d, e + x * a + y * c, f + x * b + y * d))

    def _open_section(self, operands: bytes) -> None:
        self._sections.append((self.builder.content_id, self._actual_text))
        content_id, actual_text = section_marks(operands)
        if content_id is not None and not self._forms:  # A form numbers its content apart from the page.
            self.builder.content_id = content_id
        if actual_text is not None and self._actual_text is None:
            self._actual_text = actual_text

    def _resource(self, resources: Any, kind: str, operands: bytes) -> Any:
        names = NAMES.findall(operands)
        return _entry(_entry(resources, kind), parse_operand(names[-1] + b" ").name) if names else None

    def _typeface(self, resources: Any, operands: bytes) -> Typeface:
        reference = self._resource(resources, "Font", operands)
        number = reference.objid if isinstance(reference, ObjRef) else 0
        key = number or repr(reference)
        if key not in self._typefaces:
            self._typefaces[key] = Typeface(
                self._page.doc.get_font(number, dict_value(reference) if reference else None)
            )
        return self._typefaces[key]

    def _draw_form(self, resources: Any, operands: bytes) -> None:
        form = resolve1(self._resource(resources, "XObject", operands))
        if not isinstance(form, ContentStream) or form.get("Subtype") is not LIT("Form"):
            self.has_picture = True
            return
        if len(self._forms) < _DEEPEST_FORM and not any(form is outer for outer in self._forms):
            outer_state = self._state
            self._state = outer_state.copy()
            self._state.matrix = mult_matrix(
                matrix_value(form.get("Matrix", list(MATRIX_IDENTITY))), outer_state.matrix
            )
            self._forms.append(form)
            self._forms_drawn += 1
            if self._forms_drawn > _MOST_FORMS:
                raise RecursionError("The page's forms draw each other without end.")
            self.follow(self.decoded(form), form.get("Resources") or resources)
            self._forms.pop()
            self._state = outer_state

    def _set_spacing(self, operator: bytes, operands: bytes) -> None:
        state = self._state
        [value] = last_numbers(operands, 1)
        match operator:
            case b"Tc":
                state.character_spacing = value
            case b"Tw":
                state.word_spacing = value
            case b"Tz":
                state.stretch = value / 100
            case b"TL":
                state.leading = value
            case b"Ts":
                state.rise = value
                self._placement = None

    def _show_on_next_line(self, operands: bytes) -> None:
        *spacings, string = STRING_OR_NUMBER.findall(operands) or [(b"", b"")]
        for operator, (_, number) in zip((b"Tw", b"Tc"), spacings, strict=False):
            self._set_spacing(operator, number)
        self._move(0, -self._state.leading)
        self._show(string[0])

    def follow(self, content: bytes, resources: Any) -> None:  # noqa: C901 (a branch for each command)
        saved: list[_State] = []
        font_and_size = cache(lambda operands: (self._typeface(resources, operands), last_numbers(operands, 1)[0]))
        for span, move, train, font, matrix, operands, operator in COMMAND.findall(content):
            if train:
                if move:
                    self._pen = self._line_start = self._line_start + float(move)
                self._show_train(span + train)
                continue
            if font:
                self._state.typeface, self._state.font_size = font_and_size(font)
                self._start_line(last_numbers(matrix, 6))
                continue
            match operator:
                case b"EMC" if self._sections:
                    self._close_section()
                case b"BDC" | b"BMC":
                    self._open_section(operands)
                case b"BT":
                    self._start_line(MATRIX_IDENTITY)
                case b"Tf":
                    self._state.typeface, self._state.font_size = font_and_size(operands)
                    self._placement = None
                case b"Tm":
                    self._start_line(last_numbers(operands, 6))
                case b"Td":
                    self._move(*last_numbers(operands, 2))
                case b"TJ" | b"Tj":
                    self._show_all(operands)
                case b"TD":
                    self._state.leading = -last_numbers(operands, 1)[0]
                    self._move(*last_numbers(operands, 2))
                case b"T*":
                    self._move(0, -self._state.leading)
                case b"'" | b'"':
                    self._show_on_next_line(operands)
                case b"Tc" | b"Tw" | b"Tz" | b"TL" | b"Ts":
                    self._set_spacing(operator, operands)
                case b"q":
                    saved.append(self._state.copy())
                case b"Q" if saved:
                    self._state = saved.pop()
                    self._placement = None
                case b"cm":
                    self._state.matrix = mult_matrix(last_numbers(operands, 6), self._state.matrix)
                    self._placement = None
                case b"m" | b"l" | b"c" | b"re":
                    self.paths.add(operator, operands)
                case b"W" | b"W*":
                    self._clip()
                case b"f" | b"f*" | b"F" | b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" | b"n":
                    self.paths.finish(operator, self._state.matrix)
                case b"Do":
                    self._draw_form(resources, operands)
                case _ if operator.startswith(b"BI"):
                    self.has_picture = True


class Drawing(NamedTuple):
    """What a page shows, in the order it is drawn."""

    runs: list[TextRun]
    paths: Paths
    has_picture: bool
    is_damaged: bool
    """Whether only a part of its commands could be unpacked."""


def read_drawing(page: Page, typefaces: dict[Any, Typeface]) -> Drawing:
    """Leave out text that lies off the page. `typefaces` is shared by the pages of a file."""
    interpreter = _Interpreter(page, typefaces)
    interpreter.follow(b"\n".join(map(interpreter.decoded, page.streams)), page.resources)
    left, top, right, bottom = transform_bbox(page.ctm, page.cropbox)
    runs: list[TextRun] = []
    for run in interpreter.builder.runs:
        overhangs = bool(runs) and run.baseline == runs[-1].baseline and abs(run.left - runs[-1].right) < run.size
        is_on_page = run.right >= left and run.left <= right and top <= run.baseline <= bottom + run.size
        if is_on_page or overhangs or run.angle:
            runs.append(run)
    has_picture = interpreter.has_picture or interpreter.paths.has_curves  # Letters may be drawn as outlines.
    return Drawing(runs, interpreter.paths, has_picture, interpreter.is_damaged)

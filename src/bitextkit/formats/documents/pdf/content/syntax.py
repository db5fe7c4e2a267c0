"""How the drawing commands of a page are written (ISO 32000, sections 7.3 and 7.8)."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from playa.utils import decode_text

from bitextkit.formats.documents.pdf.content.fonts import Glyphs, Typeface, parse_operand, plain_letters
from bitextkit.formats.documents.pdf.content.runs import ARTIFACT, NARROWEST_BLANK

_MOST_TRAINS = 10_000

_LITERAL = rb"\((?:[^()\\]++|\\.|\((?:[^()\\]++|\\.|\((?:[^()\\]++|\\.)*+\))*+\))*+\)"
_STRING = rb"<[\s0-9A-Fa-f]*+>|" + _LITERAL
_NAME = rb"/[^\s/<>\[\]()%]*+"
_NUMBER = rb"[-+]?(?:\d++\.?\d*+|\.\d++)"
_OPERANDS = rb"(?:[^A-Za-z'\"(</%%]++|%s|<<|%s|true|false|null|%%[^\r\n]*+)*+" % (_NAME, _STRING)
_INLINE_IMAGE = rb"BI\s.*?(?:\sEI(?=\s)|\Z)"
_HEX = rb"<[0-9A-Fa-f]++>"
# Browsers place each glyph by itself, some within an ActualText. Such a train of glyphs is taken as one command.
_SPAN = rb"/Span<</ActualText %s >> BDC\s" % _HEX
_GLYPH = rb"%s 0 Td %s Tj" % (_NUMBER, _HEX)
_TRAIN = rb"(%s)?(?:(%s) 0 Td )?(%s Tj(?(1)(?:\s%s)*+\sEMC)(?:\s%s|\s%s%s(?:\s%s)*+\sEMC)*+)" % (
    *(_SPAN, _NUMBER, _HEX, _GLYPH),
    *(_GLYPH, _SPAN, _GLYPH, _GLYPH),
)
_IN_TRAIN = re.compile(rb"(?:/Span<</ActualText (%s) >> BDC\s)?(?:(%s) 0 Td )?(%s) Tj(\sEMC)?" % (_HEX, _NUMBER, _HEX))
_TEXT_START = rb"(?:BT\s)?(%s [\d.]++) Tf\s([-\d. ]++)Tm" % _NAME
_OPERATOR = rb"%s|[A-Za-z'\"][A-Za-z*]*+|\((?:[^()\\]++|\\.)*+|.|\Z" % _INLINE_IMAGE
COMMAND = re.compile(rb"\s*+(?:ET\s++)?(?:%s|%s|(%s)(%s))" % (_TRAIN, _TEXT_START, _OPERANDS, _OPERATOR), re.DOTALL)
"""Its groups: a train's first span, first move and the rest; a font and a matrix; any other operands and operator."""
STRING_OR_NUMBER = re.compile(rb"(%s)|(%s)" % (_STRING, _NUMBER), re.DOTALL)
_MOVES = re.compile(rb"\s(%s) 0 Td" % _NUMBER)
NAMES = re.compile(_NAME)
_NUMBERS = re.compile(_NUMBER)
_CONTENT_ID = re.compile(rb"/MCID\s+(\d+)")
_ACTUAL_TEXT = re.compile(rb"/ActualText\s*(%s)" % _STRING, re.DOTALL)


@lru_cache(1 << 12)
def last_numbers(operands: bytes, count: int) -> Any:
    """Return the last `count` numbers. Missing ones are 0."""
    return (*[0.0] * count, *map(float, _NUMBERS.findall(operands)))[-count:]


@lru_cache(1 << 12)
def _text_string(written: bytes) -> str:
    return plain_letters(decode_text(parse_operand(written)))


@lru_cache(1 << 12)
def section_marks(operands: bytes) -> tuple[int | None, str | None]:
    """Return the content id and the ActualText that a marked section has."""
    content_id = _CONTENT_ID.search(operands)
    written = _ACTUAL_TEXT.search(operands)
    actual_text = _text_string(written[1]) if written else None
    if operands.lstrip().startswith(b"/Artifact"):
        return ARTIFACT, actual_text
    return int(content_id[1]) if content_id else None, actual_text


def _clusters(train: bytes, typeface: Typeface, font_size: float) -> Iterator[tuple[float, Glyphs]]:
    """Yield each string of a train, or all those within an ActualText as one, with its place in ems."""
    place = 0.0
    text = None
    extents: list[float] = []
    for actual_text, move, string, section_end in _IN_TRAIN.findall(train):
        place += float(move or 0) / font_size
        glyphs = typeface[string]
        text = _text_string(actual_text) if actual_text else text
        if text is None:
            yield place, glyphs
            continue
        if glyphs.width:
            extents += (place, place + glyphs.width)
        if section_end:
            start = min(extents, default=place)
            yield start, Glyphs([text], max(extents, default=place) - start, 0.0, 0.0, 0)
            text = None
            extents = []


class Train(NamedTuple):
    stretches: list[tuple[float, Glyphs]]
    """Glyphs that touch, with their place in text space."""
    length: float
    """The sum of its moves."""


def read_train(train: bytes, typeface: Typeface, font_size: float) -> Train:
    known = typeface.trains.get((train, font_size))
    if known is None:
        if len(typeface.trains) > _MOST_TRAINS:
            typeface.trains.clear()
        known = typeface.trains[train, font_size] = _gathered(train, typeface, font_size)
    return known


def _gathered(train: bytes, typeface: Typeface, font_size: float) -> Train:
    stretches = []
    letters: list[str] = []
    start = end = leading_blank = trailing_blank = 0.0
    for place, glyphs in _clusters(train, typeface, font_size):
        if letters and glyphs.width and not (start < end and -0.5 < place - end < NARROWEST_BLANK):
            stretches.append((start * font_size, Glyphs(letters, end - start, leading_blank, trailing_blank, 0)))
            letters = []
        if not letters:
            start = end = place
            leading_blank = glyphs.leading_blank
        letters += glyphs.letters
        if glyphs.width and place + glyphs.width > end:
            end = place + glyphs.width
        trailing_blank = glyphs.trailing_blank
    stretches.append((start * font_size, Glyphs(letters, end - start, leading_blank, trailing_blank, 0)))
    return Train(stretches, sum(map(float, _MOVES.findall(train))))

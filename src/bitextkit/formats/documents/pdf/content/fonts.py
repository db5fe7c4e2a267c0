"""What the strings of a font stand for."""

import re
import unicodedata
from functools import cached_property
from statistics import median
from typing import Any, NamedTuple

from playa.encodingdb import cid2unicode_from_encoding
from playa.font import CIDFont, Font, Type3Font
from playa.parser import ObjectParser

UNKNOWN = "\ufffd"
"""Stands for a glyph that the file gives no letters for."""

_MOST_STRINGS = 10_000  # Remembered for each font.
_SUBSET_PREFIX = re.compile(r"[A-Z]{6}\+")
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code|\b(cm|sf|ec|t1?x)[a-z]{0,2}tt", re.I
)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.I)
_NASTALIQ = re.compile(r"nasta|noori|nafees|gulzar|alvi|mehr|urdu", re.I)
_SYMBOLS = re.compile(r"symbol|dings|dingbat|awesome|icon|cmex|cmsy|msam|lcircle|line10", re.I)
_NO_LETTER = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
# Ligatures and the joining forms of Arabic are ways to draw letters, as are radicals that share a glyph with a word.
_SHAPES = re.compile("[\u2f00-\u2fd5\ufb00-\ufdcf\ufe70-\ufefc]")
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_BREAKS = re.compile("[\t-\r\u2028\u2029]")


def plain_letters(text: str) -> str:
    text = _NO_LETTER.sub(UNKNOWN, _BREAKS.sub(" ", text))
    return _SHAPES.sub(lambda shape: unicodedata.normalize("NFKC", shape[0]).lstrip(), text)


def parse_operand(operand: bytes) -> Any:
    """Return the first object that is written in `operand`, or None."""
    return next(ObjectParser(operand), (0, None))[1]


def _em(font: Font) -> float:
    """Return the height of the type at size 1. A font of drawn glyphs may have any scale."""
    widths = [font.hdisp(code) for code, width in font.widths.items() if width] if isinstance(font, Type3Font) else []
    return 2 * abs(median(widths)) if widths and not 0.1 < max(widths) < 3 else 1.0


class Glyphs(NamedTuple):
    """A string as a font shows it."""

    letters: list[str]
    """The text of each glyph."""
    width: float
    """In ems."""
    leading_blank: float
    trailing_blank: float
    word_spaces: int
    """How many of the glyphs the word spacing applies to."""


class Typeface(dict[bytes, Glyphs]):
    """A font, which maps each string as it is written in a page to its glyphs."""

    def __init__(self, font: Font) -> None:
        self._font = font
        name = _SUBSET_PREFIX.sub("", f"{font.basefont} {font.fontname}")
        self.name = str(id(font)) if "unknown" in font.fontname else name
        """Shared by the parts of a font that was too large to embed as one."""
        self.em = _em(font)
        self.is_vertical = font.vertical
        self.is_bold = bool(_BOLD.search(name))
        self.is_monospaced = bool(_MONOSPACED.search(name.replace("nicode", "")))
        self.is_sloping = bool(_NASTALIQ.search(name))
        self.has_blank = False
        self._is_symbols = bool(_SYMBOLS.search(name))
        self._has_letters = not isinstance(font, CIDFont) or bool(
            font.tounicode or font.unicode_map or "ToUnicode" in font.spec
        )
        self.trains: dict[tuple[bytes, float], Any] = {}
        """What `read_train` has worked out. Words recur, and so do their trains."""
        self._known: dict[tuple[int, str], tuple[str, float]] = {}

    @cached_property
    def _digit_widths(self) -> dict[str, float]:
        """The width of the widest glyph for each digit."""
        names = getattr(self._font, "tounicode", None)
        widths: dict[str, float] = {}
        for code, text in names.bytes2unicode.items() if names else ():
            if len(text) == 1 and text in "0123456789":
                widths[text] = max(widths.get(text, 0), self._font.widths.get(int.from_bytes(code), 0) / 1000)
        return widths

    def _named(self, code: int, text: str) -> str:
        """For a glyph that the font's map lacks, playa gives the character with the same number, which is a guess."""
        font = self._font
        names = getattr(font, "tounicode", None)
        if not self._has_letters:
            return ""
        if (
            names is None
            or code > 0xFFFF
            or text != chr(code)
            or code.to_bytes(1 + isinstance(font, CIDFont)) in names.bytes2unicode
        ):
            return text
        return "" if isinstance(font, CIDFont) else cid2unicode_from_encoding(font.encoding).get(code, "")

    def _glyph(self, glyph: tuple[int, str]) -> tuple[str, float]:
        code, text = glyph
        width = -self._font.vdisp(code) if self.is_vertical else self._font.hdisp(code)
        letters = plain_letters(self._named(code, text) or UNKNOWN)
        if self._is_symbols and (letters == UNKNOWN or unicodedata.category(letters[0]) == "Co"):
            letters = "•"
        elif (
            letters == "\xad" and width
        ):  # Fonts draw both hyphens with one glyph, and some name it after the soft one.
            letters = "-"
        elif self.is_sloping and letters == UNKNOWN and width < 0.25:
            letters = ""  # Nastaliq has glyphs for the dots of a letter, and for the room around it.
        elif letters in self._digit_widths and width < min(0.4, 0.75 * self._digit_widths[letters]):
            letters = _SUPERSCRIPTS[int(letters)]  # XeTeX names a raised digit after the plain one.
        self.has_blank |= letters == " "
        self._known[glyph] = (letters, width)
        return letters, width

    def __missing__(self, written: bytes) -> Glyphs:
        is_plain = written.startswith(b"(") and b"\\" not in written
        string = written[1:-1] if is_plain else parse_operand(written)
        decoded = list(self._font.decode(string)) if isinstance(string, bytes) else []
        glyphs = [self._known.get(glyph) or self._glyph(glyph) for glyph in decoded]
        word_spaces = 0 if self._font.multibyte or isinstance(self._font, CIDFont) else (string or b"").count(b" ")
        letters = [letters for letters, _ in glyphs]
        blanks = [glyphs[end][1] if glyphs and letters[end] == " " else 0.0 for end in (0, -1)]
        if len(self) > _MOST_STRINGS:
            self.clear()
        self[written] = Glyphs(letters, sum(width for _, width in glyphs), blanks[0], blanks[1], word_spaces)
        return self[written]

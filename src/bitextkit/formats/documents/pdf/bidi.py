"""From the order in which a line is drawn to the order in which it is read: Unicode's bidirectional algorithm undone.

Embeddings leave no trace on the page, so a line is taken to have one level of text that runs against its paragraph.
"""

import re
import unicodedata
from functools import lru_cache

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")

# A letter for each class of UAX 9. A: Arabic, R: other right-to-left, L: left-to-right, D: digit, ",": separator of
# digits, "+": sign, "%": unit, M: mark. All else is neutral.
_CLASSES = {"AL": "A", "R": "R", "L": "L", "EN": "D", "AN": "D", "CS": ",", "ES": "+", "ET": "%", "NSM": "M"}
_WORDS = r"L(?:[^AR]*[LD])?M*(?:(?<=D)%+)?"
# Signs and units hold to their number in Hebrew, but not after Arabic letters.
_FORWARD_IN_ARABIC = re.compile(rf"D*{_WORDS}|D+(?:,D+)*")
_FORWARD_IN_HEBREW = re.compile(rf"D*{_WORDS}|%*D+(?:[,+]D+)*%*")
_BACKWARD = re.compile(r"M*[AR](?:[^L]*[AR])?")
_BRACKET = re.compile(r"[()\[\]{}«»]")
_PAIRS = {bracket: (pair[0], pair[1]) for pair in ("()", "[]", "{}", "«»") for bracket in pair}


@lru_cache(1 << 12)
def _class(glyph: str) -> str:
    classes = [_CLASSES.get(unicodedata.bidirectional(letter), " ") for letter in glyph]
    return next((name for name in classes if name in "ARLD"), classes[0] if classes else " ")


def _facing_its_text(bracket: re.Match[str]) -> str:
    """Some programs store the bracket that was typed and some its mirror image, so the blanks beside it decide."""
    before = bracket.string[max(bracket.start() - 1, 0) : bracket.start()]
    after = bracket.string[bracket.end() : bracket.end() + 1]
    opening, closing = _PAIRS[bracket[0]]
    if not before.strip() and after.strip():
        return opening
    return closing if before.strip() and not after.isalnum() else bracket[0]


def _backwards(glyphs: list[str], classes: str) -> str:
    forward = _FORWARD_IN_ARABIC if "A" in classes else _FORWARD_IN_HEBREW
    glyphs = glyphs.copy()
    for span in forward.finditer(classes):
        glyphs[span.start() : span.end()] = reversed(glyphs[span.start() : span.end()])
    return _BRACKET.sub(_facing_its_text, "".join(reversed(glyphs)))


def logical_order(glyphs: list[str], is_right_to_left: bool) -> str:
    """Return the text of glyphs that stand from left to right, in a paragraph of the given direction."""
    classes = "".join(map(_class, glyphs))
    if is_right_to_left:
        return _backwards(glyphs, classes)
    glyphs = glyphs.copy()
    for span in reversed(list(_BACKWARD.finditer(classes))):
        glyphs[span.start() : span.end()] = [_backwards(glyphs[span.start() : span.end()], span[0])]
    return "".join(glyphs)

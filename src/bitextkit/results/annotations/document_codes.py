"""A document's inline codes, at offsets that hold however its text is cut into sentences and its blanks are folded.

Only characters that are not blank are counted. The offset 2n is just after the nth, and 2n + 1 just before the next.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from bitextkit.results.annotations.inline_codes import BREAK, END, START, Formatted, InlineCode, code_of, divided

_ASCII_BLANKS = bytes(code for code in range(128) if chr(code).isspace())


def visible_length(text: str) -> int:
    if text.isascii():
        return len(text.encode().translate(None, _ASCII_BLANKS))
    if text.isprintable():  # Then it has no blanks but plain ones.
        return len(text) - text.count(" ")
    return len("".join(text.split()))


def document_codes(paragraphs: Iterable[Formatted]) -> tuple[list[InlineCode], int]:
    """Return the codes, and the visible length of all the text.

    A span sheds the blanks at its edges. A paragraph without text has nothing for its codes to stand in.
    """
    codes = []
    seen = 0
    for text, paragraph_codes in paragraphs:
        seen_at_end = seen + visible_length(text)
        offset = 2 * seen + 1
        counted_to = 0
        for place, role, kind, markup, key in paragraph_codes if seen < seen_at_end else ():
            if place != counted_to:
                seen += visible_length(text[counted_to:place])
                counted_to = place
            starts_word = role == START or (role not in (END, BREAK) and text[place - 1 : place].isspace())
            offset = max(offset, 2 * seen + starts_word)
            codes.append(code_of((min(offset, 2 * seen_at_end), role, kind, markup, key)))
        seen = seen_at_end
    return codes, seen


def _in_sentence(codes: Sequence[InlineCode], sentence: str) -> list[InlineCode]:
    """The offsets count from just before the first character. A break stays only where it has left a blank."""
    words = sentence.split()
    word_ends = list(accumulate(map(len, words)))
    is_plain = len(sentence) == word_ends[-1] + len(words) - 1  # With one blank between each two words.
    visible = [] if is_plain else [offset for offset, character in enumerate(sentence) if not character.isspace()]
    placed = []
    for half_offset, role, kind, markup, key in codes:
        character, is_after = divmod(half_offset, 2)
        offset = (character + bisect_right(word_ends, character) if is_plain else visible[character]) + is_after
        if role != BREAK or sentence[offset : offset + 1].isspace():
            placed.append(code_of((offset, role, kind, markup, key)))
    return placed


def codes_by_sentence(codes: Sequence[InlineCode], sentences: Sequence[str]) -> dict[int, list[InlineCode]]:
    """Return the codes of the sentences that have some, by number and at offsets in their own text."""
    numbers = []
    bounds = []
    seen = 0
    for number, length in enumerate(map(visible_length, sentences)):
        if length:
            numbers.append(number)
            bounds.append((2 * seen + 1, 2 * (seen + length)))
            seen += length
    pieces = zip(numbers, divided(codes, bounds), strict=True)
    return {number: _in_sentence(piece, sentences[number]) for number, piece in pieces if piece}

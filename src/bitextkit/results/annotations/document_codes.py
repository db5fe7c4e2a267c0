"""A document's inline codes, at offsets that hold however its text is cut into sentences and its blanks are folded.

Only characters that are not blank are counted. The offset 2n is just after the nth, and 2n + 1 just before the next.
"""

from collections.abc import Iterable, Sequence

from bitextkit.results.annotations.inline_codes import BREAK, END, START, Formatted, InlineCode, divided


def visible_length(text: str) -> int:
    return len("".join(text.split()))


def document_codes(paragraphs: Iterable[Formatted]) -> list[InlineCode]:
    """A span sheds the blanks at its edges. A paragraph without text has nothing for its codes to stand in."""
    codes = []
    seen = 0
    for text, paragraph_codes in paragraphs:
        seen_at_end = seen + visible_length(text)
        offset = 2 * seen + 1
        counted_to = 0
        for code in paragraph_codes if seen < seen_at_end else ():
            seen += visible_length(text[counted_to : code.offset])
            counted_to = code.offset
            follows_blank = code.role not in (END, BREAK) and text[counted_to - 1 : counted_to].isspace()
            offset = max(offset, 2 * seen + (code.role == START or follows_blank))
            codes.append(code.at(min(offset, 2 * seen_at_end)))
        seen = seen_at_end
    return codes


def _in_sentence(codes: Sequence[InlineCode], sentence: str) -> list[InlineCode]:
    """The offsets count from just before the first character. A break stays only where it has left a blank."""
    visible = [offset for offset, character in enumerate(sentence) if not character.isspace()]
    placed = (code.at(visible[code.offset // 2] + code.offset % 2) for code in codes)
    return [code for code in placed if code.role != BREAK or sentence[code.offset : code.offset + 1].isspace()]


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

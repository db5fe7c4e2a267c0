"""Manual line breaks, which may end a heading or a line of an address, or fall in the middle of a sentence."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

LINE_BREAK = "\u2028"
"""What a reader puts in a paragraph for `<br>` or Shift+Enter."""

_CLOSERS = "\"'”’»)]」』）"
_CONTINUING_MARKS = ",،၊၌၍၏、，-–—%"
_SENTENCE_ENDS = tuple(".!?…。！？။۔؟।॥።។")
_ITEM = re.compile(r"[-*•·–—]|\(?(\d{1,3}|\w)[.)]\s")
_LONGEST_HEADING = 60  # Characters, before a line that starts with a capital.
_LONGEST_CASELESS_HEADING = 25


def _runs_on(line: str, following: str, in_prose: bool) -> bool:
    """`in_prose`: whether the paragraph ends as a sentence does, unlike an address or a list."""
    last = line.rstrip(_CLOSERS)[-1:]
    if not last or not following or _ITEM.match(following):
        return False
    if unicodedata.category(last)[0] not in "LMN" and last not in _CONTINUING_MARKS:
        return False
    if following[0].islower():
        return True
    longest_heading = _LONGEST_HEADING if following[0].isupper() else _LONGEST_CASELESS_HEADING
    return in_prose and len(line) > longest_heading


def cut_at_line_breaks(paragraphs: Iterable[str], at_all: bool = False) -> Iterator[str]:
    """Cut each paragraph at its manual breaks. One in mid-sentence becomes a plain line end, unless `at_all`."""
    for paragraph in paragraphs:
        if LINE_BREAK not in paragraph:
            yield paragraph.strip()
            continue
        lines = [line.strip() for line in paragraph.split(LINE_BREAK)]
        in_prose = paragraph.rstrip().rstrip(_CLOSERS).endswith(_SENTENCE_ENDS)
        start = 0
        for stop in range(1, len(lines) + 1):
            if at_all or stop == len(lines) or not _runs_on(lines[stop - 1], lines[stop], in_prose):
                yield "\n".join(lines[start:stop])
                start = stop

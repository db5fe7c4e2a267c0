"""Which lines make a paragraph, across columns and pages and around whatever interrupts it."""

import re
from collections import Counter
from itertools import pairwise
from unicodedata import normalize

from bitextkit.formats.documents.pdf.cells import BULLETS
from bitextkit.formats.documents.pdf.columns import is_below
from bitextkit.formats.documents.pdf.lines import RAISED, Column, Line, without_marks
from bitextkit.text.scripts import CJK_PUNCTUATION, HAN, KANA, MYANMAR, THAI_AND_LAO

Paragraph = list[Line]

_ENDS_SENTENCE = re.compile(r"""[.!?:…。！？：။۔؟।॥።។][\s"'”’»“)\]」』）]*$""")
_STOP_WITHIN = re.compile(r"[。！？။۔؟।]|[a-z]{2}[.!?] [A-Z]")
_BULLET = re.compile(f"[{BULLETS}]")
_ITEM = re.compile(r"[*·–—-] |\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)] |\[\d+\] ")
_NOTE = re.compile(r"(\d{1,3})\W?[^\W\d]")
_BREAKS_ANYWHERE = re.compile(f"[{HAN}{KANA}{CJK_PUNCTUATION}]")
_BREAKS_IN_PHRASES = re.compile(f"[{MYANMAR}{THAI_AND_LAO}\u1780-\u17ff]")
_PROSE_WIDTH = 9  # In ems, of the narrowest column.
_NARROWEST_LINE = 5
_TALLEST_CELL = 16  # In lines.
_MOST_INTERRUPTIONS = 40  # Notes, captions and cells that may stand between two halves of a paragraph.


def usual_leading(pages: list[list[Line]], body_size: float) -> float:
    """Return the distance between the lines of a paragraph, in ems."""
    distances: Counter[float] = Counter()
    for lines in pages:
        for upper, lower in pairwise(lines):
            if is_below(upper, lower) and _is_same_size(upper, lower) and abs(upper.size - body_size) < 0.1 * body_size:
                distance = (lower.baseline - upper.baseline) / upper.size
                if distance < 3.2:
                    distances[round(distance, 1)] += len(upper.text) * (4 if _is_open(upper) else 1)
    return max(distances, key=distances.__getitem__, default=1.2)


def _is_open(line: Line) -> bool:
    return not _ENDS_SENTENCE.search(RAISED.sub("", line.text)[-8:])


def _is_same_size(first: Line, second: Line) -> bool:
    tolerance = 0.22 if first.is_monospaced != second.is_monospaced else 0.07
    return abs(first.size - second.size) < tolerance * max(first.size, second.size)


def _column(line: Line) -> Column:
    return line.column or Column(1, line.start, line.end, Counter(), is_at_foot=False)


def _first_word_width(line: Line) -> float:
    word = _BREAKS_ANYWHERE.split(line.text.split(" ", 1)[0], 1)[0]
    if not word:
        return 2 * line.size  # Punctuation may not open a line, and takes a letter with it.
    width = line.width * (len(word) + 1) / (len(line.text) + len(_BREAKS_ANYWHERE.findall(line.text)))
    return min(width, 5 * line.size) if _BREAKS_IN_PHRASES.match(word) else width


def _is_full(line: Line, following: Line, margin: float | None = None) -> bool:
    """Tell whether the line was broken for want of room."""
    if line.width > 2 * _PROSE_WIDTH * line.size and _column(line).line_ends[round(line.end)] > 3 and _is_open(line):
        return True  # A passage may have a margin of its own.
    margin = _column(line).end if margin is None else margin
    return margin - line.end < 1.2 * _first_word_width(following) + line.size


def _reads_on(line: Line, following: Line) -> bool:
    is_word_cut = line.text[-1] in "-‐\xad" and line.text[-2:-1].isalpha()
    return is_word_cut or (_is_open(line) and following.text[0].islower())


def _is_next_note(first: Line, line: Line) -> bool:
    number, next_number = (_NOTE.match(normalize("NFKC", without_marks(start.text[:12]))) for start in (first, line))
    return bool(number and next_number and int(next_number[1]) == int(number[1]) + 1)


def _starts_item(paragraph: Paragraph, line: Line) -> bool:
    if _BULLET.match(line.text) and line.text[0] != "・":
        return True
    last = paragraph[-1]
    if RAISED.match(line.text):
        return bool(RAISED.match(paragraph[0].text)) or not _is_open(last)
    if line.text[0].isdigit() and _is_next_note(paragraph[0], line):
        return True
    if not _ITEM.match(line.text):
        return False
    is_next_item = bool(_ITEM.match(paragraph[0].text)) and line.start < paragraph[0].start + 0.7 * line.size
    return is_next_item or not _is_open(last) or not _is_full(last, line)


def _may_change_indent(paragraph: Paragraph, indent: float) -> bool:
    """Only the first line of a paragraph stands out: it is indented, or it hangs."""
    first = paragraph[0]
    is_item = bool(_ITEM.match(first.text) or _BULLET.match(first.text))
    return len(paragraph) == 1 and (indent < 0 or is_item or _is_open(first))


def _fills_narrower_measure(paragraph: Paragraph, line: Line) -> bool:
    """A quotation, or text beside a picture, has a margin of its own, which the lines around the last one show."""
    last = paragraph[-1]
    if not _is_open(last) or last.width < 2 * _PROSE_WIDTH * last.size:
        return False
    # Beside a line that sticks out, any margin is in doubt. But running text does not stop in mid-sentence.
    if last.width > 0.6 * line.width and any(_STOP_WITHIN.search(earlier.text) for earlier in paragraph[-3:]):
        return True
    return _is_full(last, line, paragraph[-2].end) if len(paragraph) > 1 else abs(line.end - last.end) < 2 * last.size


def _tagged_paragraph(line: Line) -> int | None:
    return line.tag.paragraph if line.tag else None


class _Builder:
    def __init__(self, leading: float, body_size: float, trusts_tags: bool) -> None:
        self.paragraphs: list[Paragraph] = []
        self._leading = leading
        self._body_size = body_size
        self._trusts_tags = trusts_tags
        self._by_tag: dict[int | None, Paragraph] = {}
        self._current: Paragraph = []

    def _is_near(self, paragraph: Paragraph, line: Line) -> bool:
        last = paragraph[-1]
        size = max(last.size, line.size)
        usual = max(self._leading, 1.2) * size
        if _is_open(last) and _is_full(last, line):  # Small type may be set on the lines of the large.
            usual = max(usual, self._leading * self._body_size)
        if len(paragraph) > 1 and is_below(paragraph[-2], last):
            usual = max(last.baseline - paragraph[-2].baseline, self._leading * size)
        # A taller font or a raised mark pushes lines apart, so a sentence that plainly goes on is allowed more.
        allowance = 0.25
        if _is_open(last) and _is_full(last, line):
            allowance = 0.7 if _reads_on(last, line) or RAISED.search(last.text + line.text) else 0.35
        return line.baseline - last.baseline < usual + allowance * size

    def _goes_on_below(self, paragraph: Paragraph, line: Line, after: Line | None) -> bool:
        """Tell whether `line` continues the paragraph just above it. `after` is the line that comes next."""
        last = paragraph[-1]
        reads_on = _reads_on(last, line)
        is_alike = _is_same_size(last, line) or (reads_on and abs(last.size - line.size) < 0.15 * line.size)
        if line.is_under_rule or (not last.shares_walls(line) and not (reads_on and _is_full(last, line))):
            return False
        if not is_alike or not self._is_near(paragraph, line) or _starts_item(paragraph, line):
            return False
        if line.is_monospaced and all(earlier.is_monospaced for earlier in paragraph[:3]):
            return False
        column = _column(last)
        is_full = _is_full(last, line)
        if reads_on:
            is_long = last.width > 0.55 * max(line.width, column.end - last.start)
            return is_full or is_long or last.walls is not None or _fills_narrower_measure(paragraph, line)
        if last.is_bold != line.is_bold and len(paragraph) == 1 and column.end - last.end > 2 * last.size:
            return False
        indent = (line.start - last.start) / line.size
        is_centred = abs(line.left + line.right - last.left - last.right) < line.size
        if abs(indent) > 0.7 and not is_centred and not _may_change_indent(paragraph, indent):
            is_flush = column.end - last.end < 0.5 * last.size
            return _is_open(last) and column.height > 3 and (is_flush or (is_full and indent < 0))
        if is_full or (last.walls and _is_open(last) and column.end - column.start < _PROSE_WIDTH * last.size):
            words = last.text + line.text + (after.text if after else "")
            is_list_of_words = len(paragraph) == 1 and column.height > 5 and not last.walls and " " not in words
            return last.width > 4 * last.size or not is_list_of_words
        centred_margin = column.end - (last.start - column.start)
        if is_centred and abs(indent) > 0.2 and _is_open(last) and _is_full(last, line, centred_margin):
            return True
        return _fills_narrower_measure(paragraph, line)

    def _is_next_column(self, last: Line, line: Line) -> bool:
        """Tell a jump to the next column of a page from one to the next cell of a table."""
        if line.baseline > last.baseline + last.size or line.start < last.end:
            return False
        column = _column(last)
        if column.is_at_foot and last.baseline - line.baseline > _TALLEST_CELL * self._leading * line.size:
            return True
        next_column = _column(line)
        is_as_wide = abs((next_column.end - next_column.start) - (column.end - column.start)) < 3 * last.size
        if column.height < 2 or not is_as_wide or not _is_full(last, line) or line.text[0].isupper():
            return False
        return _reads_on(last, line) or column.is_at_foot or column.height >= max(4, next_column.height)

    def _goes_on_elsewhere(self, paragraph: Paragraph, line: Line) -> bool:
        """Tell whether a line at the head of a column continues a paragraph at the foot of an earlier one."""
        last = paragraph[-1]
        column = _column(last)
        is_full = _is_full(last, line)
        if _starts_item(paragraph, line) or (last.is_monospaced and len(paragraph) == 1):
            return False
        if last.width < _NARROWEST_LINE * last.size or (
            last.page == line.page and not self._is_next_column(last, line)
        ):
            return False
        if not last.shares_walls(line) and (line.is_under_rule or (last.walls and column.height < _TALLEST_CELL)):
            return False
        if _reads_on(last, line):
            return is_full or not line.is_monospaced
        is_lone_heading = column.height == 1 and last.width < 2 * _PROSE_WIDTH * last.size
        if not is_full or last.is_bold != line.is_bold or line.is_monospaced or is_lone_heading:
            return False
        is_flush = column.end - last.end < 0.3 * last.size and line.start - _column(line).start < 0.5 * line.size
        return _is_open(last) or (len(paragraph) > 1 and is_flush)

    def _interrupted(self, line: Line) -> Paragraph | None:
        """Return the paragraph that `line` continues after a jump, looking past text in other sizes."""
        has_passed_its_like = False
        has_passed_body = False
        following = line
        for paragraph in reversed(self.paragraphs[-_MOST_INTERRUPTIONS:]):
            last = paragraph[-1]
            if line.page - last.page > 2:
                break
            if _is_same_size(last, line) and last.angle == line.angle:
                if has_passed_its_like:
                    # Past a caption or a cell in the same type, only a sentence that plainly goes on is followed.
                    is_same_cell = bool(last.walls) and last.shares_walls(line)
                    is_plain = is_same_cell or (_reads_on(last, line) and len(paragraph) > 1)
                    is_cut_off = is_plain and _is_open(last) and _is_full(last, line)
                else:
                    is_followed = is_below(last, following) and following.size > 0.97 * last.size
                    is_cut_off = paragraph is self._current or (_is_open(last) and not is_followed)
                is_earlier_heading = has_passed_body and last.size > 1.05 * self._body_size
                if is_cut_off and not is_earlier_heading and self._goes_on_elsewhere(paragraph, line):
                    return paragraph
                is_other_cell = bool(last.walls and line.walls) and not last.shares_walls(line)
                if line.is_monospaced or not (line.text[0].islower() or is_other_cell):
                    break
                has_passed_its_like = True
            has_passed_body |= last.size > 0.95 * self._body_size
            following = paragraph[0]
        return None

    def _continued(self, line: Line, after: Line | None) -> Paragraph | None:
        if not self._current:
            return None
        last = self._current[-1]
        tag = _tagged_paragraph(line) if self._trusts_tags else None
        if tag is not None and (tagged := self._by_tag.get(tag)):
            last = tagged[-1]
            is_apart = is_below(last, line) and line.baseline - last.baseline > 1.8 * self._leading * line.size
            is_code = last.is_monospaced and line.is_monospaced and tagged[0].is_monospaced
            is_item = not _is_full(last, line) and _starts_item(tagged, line)
            return None if (is_apart and not _reads_on(last, line)) or is_code or is_item else tagged
        if tag is not None and last.tag and last.tag.paragraph is not None and last.page == line.page:
            # Some programs start a new tag in each column.
            may_go_on = last.tag.role == "P" and _column(last).is_at_foot and not is_below(last, line)
            if not may_go_on:
                return None
        if is_below(last, line):
            if self._goes_on_below(self._current, line, after):
                return self._current
            if _is_same_size(last, line) and not line.text[0].islower():
                return None
        return self._interrupted(line)

    def add(self, line: Line, after: Line | None) -> None:
        paragraph = self._continued(line, after)
        if paragraph is None:
            paragraph = []
            self.paragraphs.append(paragraph)
        paragraph.append(line)
        self._current = self._by_tag[_tagged_paragraph(line)] = paragraph


def _are_tags_sound(lines: list[Line]) -> bool:
    """Some programs tag each line as a paragraph, or a whole page as one."""
    pairs = [(upper, lower) for upper, lower in pairwise(lines) if upper.tag and lower.tag and is_below(upper, lower)]
    wrapped = [pair for pair in pairs if _is_open(pair[0]) and _is_full(*pair) and not pair[1].text[0].isupper()]
    ended = [pair for pair in pairs if not _is_open(pair[0]) and not _is_full(*pair)]
    cut = sum(_tagged_paragraph(upper) != _tagged_paragraph(lower) for upper, lower in wrapped)
    joined = sum(_tagged_paragraph(upper) == _tagged_paragraph(lower) for upper, lower in ended)
    return cut <= max(2, len(wrapped) / 2) and joined <= max(2, 0.8 * len(ended))


def _with_initials(lines: list[Line]) -> list[Line]:
    """Put a large first letter that several lines stand beside back in its word."""
    kept: list[Line] = []
    for line in lines:
        initial = kept[-1] if kept else line
        is_beside = 0 <= initial.baseline - line.baseline < initial.size and abs(line.left - initial.right) < line.size
        if len(initial.text) == 1 and initial.text.isupper() and initial.size > 1.8 * line.size and is_beside:
            line.text = kept.pop().text + line.text
        kept.append(line)
    return kept


def at_sentence_ends(paragraph: Paragraph) -> list[Paragraph]:
    cuts = [number for number, line in enumerate(paragraph[:-1], 1) if not _is_open(line)]
    return [paragraph[start:stop] for start, stop in pairwise([0, *cuts, len(paragraph)])]


def find_paragraphs(lines: list[Line], leading: float, body_size: float) -> list[Paragraph]:
    """Group a document's lines, which are in reading order and know their columns. `leading` is in ems."""
    lines = _with_initials(lines)
    builder = _Builder(leading, body_size, _are_tags_sound(lines))
    for line, after in zip(lines, [*lines[1:], None], strict=False):
        builder.add(line, after)
    return builder.paragraphs

"""The plain text of a TMX or XLIFF segment, and beside it the codes that stand for another format's markup."""

import re
from collections.abc import Mapping, Sequence

from bitextkit.formats.io.xml import Element, attribute, local_name
from bitextkit.formats.units.kinds import kind_named
from bitextkit.results.annotations.inline_codes import BREAK, END, PLACEHOLDER, START, InlineCode, code_of
from bitextkit.text.scripts import joiner

_ROLES = {
    **dict.fromkeys(["bpt", "bx", "sc"], START),
    **dict.fromkeys(["ept", "ex", "ec"], END),
    **dict.fromkeys(["ph", "it", "ut", "x", "cp"], PLACEHOLDER),
}
_POSITIONS = {"begin": START, "open": START, "end": END, "close": END}
_ENCLOSING = ("g", "pc", "hi")
_TYPE_ATTRIBUTES = ("type", "ctype", "subType")
_BREAK_TYPE = re.compile(r"(\w+[:-])?(lb|pb|cb|br|tab|break|line-?break|newline)", re.IGNORECASE)
_BREAK_MARKUP = re.compile(
    r"^\s+$|(<|&lt;)/?(\w+:)?(br|cr|tab|line-break|p|li|div|td|tr)(?![\w-])|\\(par|line|tab|page|[nrt])\b",
    re.IGNORECASE,
)


def _is_deleted(element: Element) -> bool:
    """Trados and memoQ keep tracked deletions in the text."""
    return element.get("mtype") == "x-sdl-deleted" or attribute(element, "tctype") == "del"


def _separates_words(code: Element, markup_by_id: Mapping[str, str]) -> bool:
    if local_name(code) == "cp":
        return code.get("hex", "").lstrip("0").upper() in ("B", "C", "1C", "1D", "1E", "1F")
    markup = markup_by_id.get(code.get("dataRef") or code.get("id"), "")
    equivalents = (code.text, code.get("equiv-text"), code.get("equiv"), markup)
    return any(_BREAK_TYPE.fullmatch(code.get(name, "")) for name in _TYPE_ATTRIBUTES) or any(
        _BREAK_MARKUP.search(text) for text in equivalents if text
    )


def _kind(code: Element) -> str:
    return kind_named(code.get("subType") or code.get("ctype") or code.get("type", ""))


class _SegmentReader:
    def __init__(self, markup_by_id: Mapping[str, str]) -> None:
        self.runs: list[str] = []
        self.codes: list[InlineCode] = []
        self._markup_by_id = markup_by_id
        self._length = 0
        self._starts: dict[str, InlineCode] = {}
        self._after_break: int | None = None
        """If a break has come since the last text, the position of the first code after it."""

    def _add_blank(self, first_after: int) -> None:
        self.runs.append(" ")
        self._length += 1
        self.codes[first_after:] = [code.at(self._length) for code in self.codes[first_after:]]
        code = self.codes[first_after - 1] if first_after else None
        if (
            code
            and code.role == PLACEHOLDER
            and (_BREAK_TYPE.fullmatch(code.kind) or _BREAK_MARKUP.search(code.markup))
        ):
            self.codes[first_after - 1] = code._replace(role=BREAK)

    def _add_text(self, text: str | None) -> None:
        if not text:
            return
        if self._after_break is not None and self.runs:
            between_words = not self.runs[-1][-1].isspace() and not text[0].isspace()
            if between_words and joiner(self.runs[-1], text):
                self._add_blank(self._after_break)
        self._after_break = None
        self.runs.append(text)
        self._length += len(text)

    def _add_code(self, element: Element, role: str) -> None:
        """TMX pairs codes by `i` and matches them by `x`. XLIFF has one name for both."""
        pair = element.get("i") or element.get("rid") or element.get("startRef") or element.get("id", "")
        markup = "".join(element.itertext()) or self._markup_by_id.get(element.get("dataRef") or element.get("id"), "")
        code = InlineCode(self._length, role, _kind(element), markup, element.get("x") or pair)
        if role == START:
            self._starts[pair] = code
        elif role == END and local_name(element) != "it" and (start := self._starts.pop(pair, None)):
            code = code._replace(kind=start.kind, key=start.key)
        self.codes.append(code)

    def _add_span(self, element: Element) -> None:
        key = element.get("x") or element.get("id", "")
        opening = self._markup_by_id.get(element.get("dataRefStart") or f"{key} bpt", "")
        closing = self._markup_by_id.get(element.get("dataRefEnd") or f"{key} ept", "")
        kind = _kind(element)
        self.codes.append(code_of((self._length, START, kind, opening, key)))
        self.add_content(element)
        self.codes.append(code_of((self._length, END, kind, closing, key)))

    def add_content(self, element: Element) -> None:
        self._add_text(element.text)
        for child in element[:]:  # A slice is quicker than lxml's iterator.
            name = local_name(child)
            if name in _ROLES:
                if name != "cp":  # A control character, which XML cannot hold.
                    self._add_code(child, _POSITIONS.get(child.get("pos"), _ROLES[name]))
                if self._after_break is None and _separates_words(child, self._markup_by_id):
                    self._after_break = len(self.codes)
            elif not _is_deleted(child):
                (self._add_span if name in _ENCLOSING else self.add_content)(child)
            self._add_text(child.tail)


def read_segment(
    segment: Element | None, markup_by_id: Mapping[str, str] | None = None
) -> tuple[str, Sequence[InlineCode]]:
    """Tracked changes are accepted, and a break between two words becomes a blank.

    `markup_by_id` has what the codes stand for, where the file keeps that apart from them. The two ends of an
    enclosing code are there as "ID bpt" and "ID ept".
    """
    if segment is None or not len(segment):
        return "" if segment is None else segment.text or "", ()
    reader = _SegmentReader(markup_by_id or {})
    reader.add_content(segment)
    return "".join(reader.runs), reader.codes

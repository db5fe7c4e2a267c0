"""The text of a TMX or XLIFF segment, without the codes that stand for another format's markup."""

import re
from collections.abc import Iterator, Mapping

from bitextkit.formats.io.xml import Element, attribute, local_name
from bitextkit.text.scripts import joiner

_CODES = frozenset("bpt ept ph it ut x bx ex sc ec cp".split())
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


def _pieces(element: Element, markup_by_id: Mapping[str, str]) -> Iterator[str | None]:
    """Yield the runs of text, and None for each break."""
    yield element.text or ""
    for child in element:
        if local_name(child) not in _CODES:
            yield from () if _is_deleted(child) else _pieces(child, markup_by_id)
        elif _separates_words(child, markup_by_id):
            yield None
        yield child.tail or ""


def segment_text(segment: Element | None, markup_by_id: Mapping[str, str] | None = None) -> str:
    """Tracked changes are accepted, and a break between two words becomes a blank.

    `markup_by_id` has what the codes stand for, where the file keeps that apart from them.
    """
    if segment is None or not len(segment):
        return "" if segment is None else segment.text or ""
    runs: list[str] = []
    after_break = False
    for piece in _pieces(segment, markup_by_id or {}):
        if piece is None:
            after_break = True
        elif piece:
            if after_break and runs and not runs[-1][-1].isspace() and not piece[0].isspace():
                runs.append(joiner(runs[-1], piece))
            runs.append(piece)
            after_break = False
    return "".join(runs)

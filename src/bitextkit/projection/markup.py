"""A line with inline HTML or XML tags, as its text and a tree of tags that are kept as they were written."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bitextkit.core.errors import BitextkitError

_TAG = re.compile(
    r"""<!--.{0,9999}?-->|<\?[^<>]*>|<(/?)([^\W\d][\w:.-]*)(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*+)?/?>""", re.S
)
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_BREAKING = frozenset("br hr div p li td th".split())
# These hold another format's markup, not text.
_CODES = frozenset("bpt ept ph it script style".split())
_DEEPEST = 100


@dataclass
class Element:
    opening: str
    start: int
    """An offset in the text."""
    end: int
    closing: str = ""
    """Nothing for a tag that stands alone, or whose partner is not on this line."""
    name: str = ""
    children: list[Element] = field(default_factory=list)


def _leave_open(stack: list[Element]) -> None:
    element = stack.pop()
    stack[-1].children += element.children
    element.children = []


def parse(line: str, number: int) -> tuple[str, list[Element]]:
    """Return the text, with its entities resolved, and the outermost elements."""
    stack, text, at, unclosed = [Element("", 0, 0)], "", 0, set[str]()
    while tag := _TAG.search(line, at):
        text, at, name = text + html.unescape(line[at : tag.start()]), tag.end(), (tag[2] or "").lower()
        if tag[1] and name in (element.name for element in stack):
            while stack[-1].name != name:
                unclosed.add(stack[-1].name)
                _leave_open(stack)
            stack[-1].closing, stack.pop().end = tag[0], len(text)
        elif (tag[1] and name in unclosed) or len(stack) > _DEEPEST:
            fault = f"{tag[0]} crosses another tag" if tag[1] else f"tags are nested over {_DEEPEST} deep"
            raise BitextkitError(f"Line {number}: {fault}. Close the inner tag first.")
        else:
            alone = tag[1] or not name or tag[0].endswith("/>") or (name in _VOID and f"</{tag[2]}" not in line)
            if not alone and name in _CODES and (end := line.find(closing := f"</{tag[2]}>", at)) >= 0:
                at, alone = end + len(closing), True
            stack[-1].children.append(element := Element(line[tag.start() : at], len(text), len(text), name=name))
            stack += [] if alone else [element]
        text += " " * (name in _BREAKING)
    while len(stack) > 1:
        _leave_open(stack)
    return text + html.unescape(line[at:]), stack[0].children


def strip_tags(lines: Iterable[str]) -> list[str]:
    """Return each line's text without its tags, for aligning."""
    return [parse(line, number)[0] for number, line in enumerate(lines, 1)]

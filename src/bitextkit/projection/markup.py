"""A line with inline HTML or XML tags, as its text and a tree of tags that are kept as they were written."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from bitextkit.core.errors import BitextkitError

_TAG = re.compile(
    r"""<!--.{0,9999}?--> | <\?[^<>]*>  # A comment or a processing instruction.
    | <(?P<slash>/?) (?P<name>[^\W\d][\w:.-]*) (?:\s (?:[^<>"'] | "[^"<]*" | '[^'<]*')*+ )? /?>""",
    re.S | re.X,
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
    """The innermost element has no closing tag, so it stands alone and its children go to its parent."""
    element = stack.pop()
    stack[-1].children += element.children
    element.children = []


def _stands_alone(tag: re.Match[str], name: str, line: str) -> bool:
    if tag["slash"] or not name or tag[0].endswith("/>"):
        return True
    return name in _VOID and f"</{tag['name']}" not in line


def parse_markup(line: str, number: int) -> tuple[str, list[Element]]:
    """Return the text, with its entities resolved, and the outermost elements."""
    root = Element("", 0, 0)
    stack = [root]
    left_open: set[str] = set()
    text = ""
    done = 0
    while tag := _TAG.search(line, done):
        text += html.unescape(line[done : tag.start()])
        done = tag.end()
        name = (tag["name"] or "").lower()
        if tag["slash"] and name in (element.name for element in stack):
            while stack[-1].name != name:
                left_open.add(stack[-1].name)
                _leave_open(stack)
            element = stack.pop()
            element.closing = tag[0]
            element.end = len(text)
        elif (tag["slash"] and name in left_open) or len(stack) > _DEEPEST:
            fault = f"{tag[0]} crosses another tag" if tag["slash"] else f"tags are nested over {_DEEPEST} deep"
            raise BitextkitError(f"Line {number}: {fault}. Close the inner tag first.")
        else:
            alone = _stands_alone(tag, name, line)
            closing = f"</{tag['name']}>"
            if not alone and name in _CODES and (code_end := line.find(closing, done)) >= 0:
                done = code_end + len(closing)
                alone = True
            element = Element(line[tag.start() : done], len(text), len(text), name=name)
            stack[-1].children.append(element)
            if not alone:
                stack.append(element)
        if name in _BREAKING:
            text += " "
    while len(stack) > 1:
        _leave_open(stack)
    return text + html.unescape(line[done:]), root.children


def strip_tags(lines: Iterable[str]) -> list[str]:
    """Return each line's text without its tags, for aligning."""
    if isinstance(lines, str):
        raise BitextkitError("Give a list of lines, not one string.")
    return [parse_markup(line, number)[0] for number, line in enumerate(lines, 1)]

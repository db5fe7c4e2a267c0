"""Which elements of a page hold no text for its reader: hidden ones, and the marks of pages and notes."""

import re
from collections.abc import Mapping

_NEVER_SHOWN = frozenset("script style template rt rp noscript noembed iframe datalist audio video canvas desc".split())
# A page that is hidden whole waits for a script to show it. An empty element has no end tag to stop at.
_NEVER_HIDDEN = frozenset("html body embed source track wbr".split())
_MARK_ROLES = frozenset("pagebreak page-list noteref backlink".split())
_MARK_CLASSES = frozenset("pagenum pageno footnote-ref footnote-back footnote-backref headerlink".split())
_HIDING = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*(hidden|collapse))", re.IGNORECASE)
_SHOWING = re.compile(r"(?<![\w-])(display\s*:\s*(?!none)\w|visibility\s*:\s*visible)", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)|<!--|-->|@(import|charset|namespace)[^;]*;", re.DOTALL)
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")


def _has_role_of_mark(attributes: Mapping[str, str]) -> bool:
    if "role" not in attributes and "epub:type" not in attributes:
        return False
    roles = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}".replace("doc-", "").split()
    return not _MARK_ROLES.isdisjoint(roles)


class Visibility:
    """Of the page's own style sheets it heeds the rules for one class or id, unless another rule may show that."""

    def __init__(self) -> None:
        self._hiding_selectors: set[str] = set()
        self._shown_names: set[str] = set()

    def add_style_sheet(self, css: str) -> None:
        open_rules: list[str] = []
        pieces = re.split(r"([{}])", _COMMENT.sub("", css))
        for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
            if brace == "{":
                open_rules.append(text)
            elif open_rules:
                selectors = open_rules.pop()
                if _SHOWING.search(text):
                    self._shown_names.update(_CLASS_OR_ID.findall(selectors))
                elif _HIDING.search(text) and not open_rules:  # Within @media, it holds only for some readers.
                    self._hiding_selectors.update(map(str.strip, selectors.split(",")))

    def _hidden_by_style_sheet(self, tag: str, names: list[str]) -> bool:
        selectors = (prefix + name for name in names for prefix in ("", tag))
        return not self._hiding_selectors.isdisjoint(selectors) and self._shown_names.isdisjoint(names)

    def hides(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _NEVER_SHOWN:
            return True
        if not attributes or tag in _NEVER_HIDDEN:
            return False
        classes = attributes.get("class", "").split()
        if not _MARK_CLASSES.isdisjoint(classes) or _has_role_of_mark(attributes):
            return True
        if style := attributes.get("style"):
            if _HIDING.search(style):
                return True
            if _SHOWING.search(style):
                return False
        if "hidden" in attributes:
            return attributes["hidden"] != "until-found"  # That is a folded section.
        if not self._hiding_selectors:
            return False
        names = [f"#{attributes.get('id', '')}", *(f".{name}" for name in classes)]
        return self._hidden_by_style_sheet(tag, names)

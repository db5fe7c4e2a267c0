"""The structure tree of a tagged PDF: which paragraph each piece of a page belongs to (ISO 32000, section 14.8)."""

from typing import Any, NamedTuple

from playa.document import Document
from playa.pdftypes import ObjRef, PSLiteral, resolve1

_PARAGRAPHS = frozenset("P H H1 H2 H3 H4 H5 H6 Title LI TD TH Caption TOCI Note FENote BibEntry".split())


class Tag(NamedTuple):
    order: int
    """The place in the order of reading."""
    paragraph: int | None
    role: str
    """"TOC" anywhere in a table of contents, "Lbl" for the number of an item or a note, else the paragraph's role."""


def _role(element: dict[str, Any], role_map: Any) -> str:
    name = resolve1(element.get("S"))
    if isinstance(name, PSLiteral) and isinstance(role_map, dict):
        name = resolve1(role_map.get(name.name, name))
    return name.name if isinstance(name, PSLiteral) else ""


def read_tags(document: Document) -> dict[int, dict[int, Tag]]:
    """Return the tags by the object number of their page, and then by content id."""
    root = resolve1(document.catalog.get("StructTreeRoot"))
    if not isinstance(root, dict):
        return {}
    role_map = resolve1(root.get("RoleMap"))
    tags: dict[int, dict[int, Tag]] = {}
    visited = set()
    order = 0
    pending: list[tuple[Any, int, int | None, str]] = [(root.get("K"), 0, None, "")]
    while pending:
        node, page, paragraph, role = pending.pop()
        order += 1
        if isinstance(node, ObjRef):
            if node.objid in visited:
                continue
            visited.add(node.objid)
            node = resolve1(node)
        if isinstance(node, int):
            tags.setdefault(page, {})[node] = Tag(order, paragraph, role)
        elif isinstance(node, list):
            pending.extend((child, page, paragraph, role) for child in reversed(node))
        elif isinstance(node, dict) and "Stm" not in node:
            if isinstance(node.get("Pg"), ObjRef):
                page = node["Pg"].objid
            node_role = _role(node, role_map)
            if node_role in _PARAGRAPHS:
                paragraph = order
            if role != "TOC" and (node_role in _PARAGRAPHS or node_role in ("TOC", "Lbl")):
                role = node_role
            pending.append((node.get("MCID", node.get("K")), page, paragraph, role))
    return tags

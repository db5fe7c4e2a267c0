"""The parts of an Office Open XML file (DOCX, PPTX, XLSX), and how they refer to each other."""

import posixpath
from typing import NamedTuple

from bitextkit.formats.io.xml import Element, parse
from bitextkit.formats.io.zip_files import Package


class Relation(NamedTuple):
    kind: str
    """Such as "slide" or "styles"."""
    part: str
    """Or the address of what lies outside the file."""


def read_part(package: Package, part: str) -> Element:
    return parse(package.read(part), package.name)


def relations(package: Package, part: str) -> dict[str, Relation]:
    """Return what a part refers to, by id. The part "" is the file as a whole."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in package.members:
        return {}
    by_id = {}
    for relation in read_part(package, listing):
        target = posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
        if relation.get("TargetMode") == "External":
            target = relation.get("Target", "")
        by_id[relation.get("Id")] = Relation(posixpath.basename(relation.get("Type", "")), target)
    return by_id


def relation_id(element: Element) -> str:
    """Return its `r:id`. It may have a plain `id` too."""
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def main_part(package: Package, usual: str) -> str:
    parts = (relation.part for relation in relations(package, "").values() if relation.kind == "officeDocument")
    return next(parts, usual)


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")

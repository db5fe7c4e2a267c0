"""A unit's details in XLIFF, which has no fields for most: 1.2 gets groups of contexts, and 2 its metadata module."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from bitextkit.formats.io.xml import Element, escaped
from bitextkit.formats.units.unit import given_score
from bitextkit.results.annotations.details import DOCUMENT_PROPERTY, Details, Pairs

_SCORE = "score "
_SIDES = ("source", "target")
_OWNERS = ("unit", *_SIDES)
_GROUPS = [f"{owner}-{part}" for owner in _OWNERS for part in ("attributes", "properties")]
_METADATA = "urn:oasis:names:tc:xliff:metadata:2.0"


class Described(NamedTuple):
    """What a unit's element says beside its text."""

    score: float | None
    details: Sequence[Details]
    """The unit's, the source's and the target's."""
    documents: Sequence[str]


def _context_type(name: str) -> str:
    """It must start with "x-" and have no blank. "x-:" marks a name that did not start so."""
    quoted = "".join(
        "".join(f"%{byte:02X}" for byte in character.encode()) if character.isspace() or character == "%" else character
        for character in name
    )
    return quoted if quoted.startswith("x-") and quoted[2:3] not in ("", ":") else f"x-:{quoted}"


def score_note(score: float | None) -> str:
    return "" if score is None else f"<note>{_SCORE}{score:.4f}</note>"


def _groups(unit: Described, written_id: str) -> Iterator[tuple[str, Pairs]]:
    source_document, target_document = unit.documents
    documents = source_document or None, None, None if target_document == source_document else target_document
    for owner, details, document in zip(_OWNERS, unit.details, documents, strict=True):
        if attributes := [pair for pair in details.attributes if pair != ("tuid", written_id) and pair[0] != "resname"]:
            yield f"{owner}-attributes", attributes
        if properties := [*([] if document is None else [(DOCUMENT_PROPERTY, document)]), *details.properties]:
            yield f"{owner}-properties", properties


def _notes(unit: Described, author_attribute: str, side_attribute: str) -> str:
    notes = score_note(unit.score)
    for side, details in zip(("", *_SIDES), unit.details, strict=True):
        for author, text in details.notes:
            attributes = f' {author_attribute}="{escaped(author, quote=True)}"' if author else ""
            attributes += f' {side_attribute}="{side}"' if side else ""
            notes += f"<note{attributes}>{escaped(text)}</note>"
    return notes


def xliff_1_details(unit: Described, written_id: str) -> str:
    groups = ""
    for group, pairs in _groups(unit, written_id):
        contexts = "".join(
            f'<context context-type="{escaped(_context_type(name), quote=True)}">{escaped(value)}</context>'
            for name, value in pairs
        )
        name = escaped(f"{group} {written_id}", quote=True)  # It must be the only one in the file.
        groups += f'<context-group name="{name}" purpose="information">{contexts}</context-group>'
    return groups + _notes(unit, "from", "annotates")


def xliff_2_details(unit: Described, written_id: str) -> str:
    """A note has no author here, so that goes into its category."""
    groups = ""
    for group, pairs in _groups(unit, written_id):
        entries = (f'<mda:meta type="{escaped(name, quote=True)}">{escaped(value)}</mda:meta>' for name, value in pairs)
        groups += f'<mda:metaGroup category="{group}">{"".join(entries)}</mda:metaGroup>'
    metadata = f'<mda:metadata xmlns:mda="{_METADATA}">{groups}</mda:metadata>' if groups else ""
    notes = _notes(unit, "category", "appliesTo")
    return metadata + (f"<notes>{notes}</notes>" if notes else "")


def _entry(element: Element) -> tuple[str, str, str]:
    """Return the group, name and value of a context or a meta. Those of other tools are the unit's properties."""
    group = element.getparent().get("name", "").partition(" ")[0] or element.getparent().get("category")
    name = element.get("context-type") or element.get("type", "")
    if group not in _GROUPS:
        return "unit-properties", name if name.startswith("x-") else f"x-{name}", element.text or ""
    return group, unquote(name.removeprefix("x-:")) if element.get("context-type") else name, element.text or ""


def _score_in(remark: Element) -> float | None:
    text = remark.text or ""
    return given_score(text.removeprefix(_SCORE)) if text.startswith(_SCORE) and remark.tag.endswith("note") else None


def read_details(
    remarks: Sequence[Element], attributes: Pairs, document: str
) -> tuple[float | None, Sequence[str], Sequence[str]]:
    """Return what `Described` holds, with the details in their stored form.

    The `remarks` are a unit's notes, contexts and metadata. `attributes` and `document` hold unless they say otherwise.
    """
    score = None
    others = []
    for remark in remarks:
        if score is None and (score := _score_in(remark)) is not None:
            continue
        others.append(remark)
    if not others:
        return score, (Details(attributes).stored() if attributes else "", "", ""), (document, document)
    entries: dict[str, list[tuple[str, str]]] = {}
    documents = {"unit-properties": document}
    for element in others:
        text = element.text or ""
        if not element.tag.endswith("note"):
            group, name, value = _entry(element)
            if name == DOCUMENT_PROPERTY:
                documents[group] = value
            else:
                entries.setdefault(group, []).append((name, value))
        else:
            side = element.get("annotates") or element.get("appliesTo")
            author = element.get("from") or element.get("category", "")
            entries.setdefault(f"{side if side in _SIDES else 'unit'}-notes", []).append((author, text))
    names = [documents.get(f"{side}-properties", documents["unit-properties"]) for side in _SIDES]
    entries["unit-attributes"] = list(dict([*attributes, *entries.get("unit-attributes", ())]).items())
    details = [Details(*(tuple(entries.get(f"{owner}-{part}", ())) for part in Details._fields)) for owner in _OWNERS]
    return score, list(map(Details.stored, details)), names

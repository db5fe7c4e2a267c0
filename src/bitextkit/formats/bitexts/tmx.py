"""TMX 1.4 translation memories."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from bitextkit.core.version import __version__
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io import xml
from bitextkit.formats.units.read_codes import read_segment
from bitextkit.formats.units.unit import Unit, Variant, bitext_of_units, given_score, units_of
from bitextkit.formats.units.write_codes import tmx_segments
from bitextkit.results.annotations.details import DOCUMENT_PROPERTY, SCORE_PROPERTY, Details
from bitextkit.results.bitext import Bitext
from bitextkit.sharding.paged import paged
from bitextkit.text.languages import choose_sides, common_tag, distance, tag_or_none, unclear_languages

_DOCUMENT_PROPERTIES = (DOCUMENT_PROPERTY, "file")  # The second is OmegaT's.
_VARIANT_ATTRIBUTES = frozenset(
    """creationdate creationid changedate changeid lastusagedate usagecount creationtool creationtoolversion datatype
    o-encoding o-tmf""".split()
)
_UNIT_ATTRIBUTES = _VARIANT_ATTRIBUTES | {"tuid", "segtype"}
_UNITS_AT_ONCE = 100_000


class _Unit(NamedTuple):
    variants: dict[str, Variant]
    """By language code."""
    document: str
    score: float | None
    details: str


def _group_codes(codes_of_units: Collection[tuple[str, ...]], wanted: Sequence[str | None]) -> list[list[str]]:
    """Group codes such as en-US and en-GB, where neither a unit nor the user tells them apart."""

    def are_one(first: str, second: str) -> bool:
        told_apart = any(
            code and (distance(code, first) is None) != (distance(code, second) is None) for code in wanted
        )
        both_wanted = {first.lower(), second.lower()} == {(code or "").lower() for code in wanted}
        if told_apart or both_wanted or not (tag_or_none(first) and common_tag([first, second])):
            return False
        return not any(first in codes and second in codes for codes in codes_of_units)

    groups: list[list[str]] = []
    for code in dict.fromkeys(code for codes in codes_of_units for code in codes):
        group = next((group for group in groups if all(are_one(code, other) for other in group)), None)
        if group is None:
            groups.append([code])
        else:
            group.append(code)
    return groups


def _choose_groups(groups: list[list[str]], header_code: str, file: BitextFile) -> list[list[str]]:
    """Return the source's codes and the target's. The header's language is the source by default."""
    codes = [code for group in groups for code in group]
    groups = groups + [[]] * (2 - len(groups))
    offered = [tag_or_none(common_tag(group)) if group else None for group in groups]
    gaps = [
        (gap, number)
        for number, group in enumerate(groups)
        for code in group
        if (gap := distance(header_code, code)) is not None
    ]
    usual_source = min(gaps)[1] if gaps else None
    if usual_source is not None:  # With the source first, unknown languages fall into place too.
        groups.insert(0, groups.pop(usual_source))
        offered.insert(0, offered.pop(usual_source))
    elif groups[0] and not groups[1] and tag_or_none(header_code):
        groups.reverse()
        offered.reverse()
    sides = choose_sides(offered, file.languages, None if usual_source is None else 0)
    if sides is None:
        raise unclear_languages(file.label, codes, file.languages)
    return [groups[side] for side in sides]


def _details(attributes: Sequence[tuple[str, str]], remarks: Sequence[xml.Element]) -> str:
    """The `remarks` are properties and notes."""
    properties = tuple((each.get("type", ""), each.text or "") for each in remarks if xml.local_name(each) == "prop")
    notes = tuple(("", each.text or "") for each in remarks if xml.local_name(each) == "note")
    return Details(attributes, properties, notes).stored()


def _variant(element: xml.Element, document: str) -> Variant:
    if len(element) == 1 and element[0].tag == "seg" and len(element.keys()) == 1:  # Nearly all are so.
        text, codes = read_segment(element[0])
        return text, document, None, codes, ""
    segment = None
    score = None
    remarks = []
    for child in element:
        kind = child.get("type")
        if kind in _DOCUMENT_PROPERTIES:
            document = child.text or ""
        if kind == SCORE_PROPERTY:
            score = given_score(child.text)
        elif segment is None and xml.local_name(child) == "seg":
            segment = child
        elif kind != DOCUMENT_PROPERTY:
            remarks.append(child)
    text, codes = read_segment(segment)
    attributes = [pair for pair in element.items() if pair[0] in _VARIANT_ATTRIBUTES]
    return text, document, score, codes, _details(attributes, remarks)


def _unit(element: xml.Element, mere_number: str | None) -> _Unit:
    """An id that is the `mere_number` is none."""
    variants: dict[str, Variant] = {}
    document = ""
    score = None
    remarks = []
    for child in element:
        kind = child.get("type")
        if kind is None and (child.tag == "tuv" or xml.local_name(child) == "tuv"):
            code = (child.get(xml.LANG) or child.get("lang") or "und").replace("_", "-")
            if code not in variants:
                variants[code] = _variant(child, document)
        elif kind == SCORE_PROPERTY:
            score = given_score(child.text)
        else:
            document = child.text or "" if kind in _DOCUMENT_PROPERTIES else document
            remarks += [] if kind == DOCUMENT_PROPERTY else [child]
    attributes = element.items()
    if attributes[:1] == [("tuid", mere_number)]:
        del attributes[0]
    if not attributes and not remarks:
        return _Unit(variants, document, score, "")
    attributes = [(name, value) for name, value in attributes if name in _UNIT_ATTRIBUTES]
    return _Unit(variants, document, score, _details(attributes, remarks))


def _variant_in(unit: _Unit, codes: Sequence[str]) -> Variant:
    for code in codes:
        if code in unit.variants:
            return unit.variants[code]
    return "", unit.document, None, (), ""


def _bilingual(unit: _Unit, source_codes: Sequence[str], target_codes: Sequence[str]) -> Unit:
    source, target = _variant_in(unit, source_codes), _variant_in(unit, target_codes)
    _, _, source_score, _, _ = source
    _, _, target_score, _, _ = target
    if source_score is None:
        score = unit.score if target_score is None else target_score
    else:
        score = source_score if target_score is None else min(source_score, target_score)
    return score, (source, target), unit.details


def read_tmx(file: BitextFile) -> Iterator[Bitext]:
    """A unit that lacks a language has an empty side. Only the last unit settles the languages, so all wait for it."""
    header_code = ""
    codes_of_units: dict[tuple[str, ...], None] = {}

    def read_units() -> Iterator[_Unit]:
        nonlocal header_code
        is_ours = False  # Then its units are numbered, and would clash with another file's.
        number = 0
        for element in xml.units(file, ("header", "tu")):
            if xml.local_name(element) == "header":
                header_code = element.get("srclang", "").replace("_", "-")
                is_ours = element.get("creationtool") == "bitextkit"
                continue
            number += 1
            unit = _unit(element, str(number) if is_ours else None)
            codes_of_units[tuple(unit.variants)] = None
            if element.getprevious() is not None:  # Even emptied units would fill the memory.
                del element.getparent()[0]
            yield unit

    units = paged(read_units())
    groups = _choose_groups(_group_codes(codes_of_units, file.languages), header_code, file)
    languages = [common_tag(codes) if codes else None for codes in groups]
    for start in range(0, max(len(units), 1), _UNITS_AT_ONCE):
        part = [_bilingual(unit, *groups) for unit in units[start : start + _UNITS_AT_ONCE]]
        yield file.in_unicode(bitext_of_units(part, languages))


@lru_cache(64)  # Each unit names its documents.
def _property(kind: str, value: str) -> str:
    return f'<prop type="{xml.escaped(kind, quote=True)}">{xml.escaped(value)}</prop>'


def _described(stored: str, allowed: Collection[str]) -> tuple[str, list[str]]:
    """Return an element's attributes, and its properties and notes. Any but those `allowed` are properties."""
    attributes, properties, notes = Details.from_stored(stored)
    written = (
        f' {name}="{xml.escaped(value, quote=True)}"' for name, value in dict(attributes).items() if name in allowed
    )
    remarks = [_property(f"x-{name}", value) for name, value in attributes if name not in allowed]
    remarks += [_property(kind, value) for kind, value in properties]
    remarks += [f"<note>{xml.escaped(f'{author}: {text}' if author else text)}</note>" for author, text in notes]
    return "".join(written), remarks


def _score_property(score: float) -> str:
    return f'<prop type="{SCORE_PROPERTY}">{score:.4f}</prop>'


def _unit_text(number: int, unit: Unit, languages: Sequence[str]) -> str:
    unit_score, variants, unit_details = unit
    _, unit_document, _, _, _ = variants[0]
    content = ""
    for language, variant, segment in zip(languages, variants, tmx_segments(variants), strict=True):
        text, document, score, codes, details = variant
        if text.strip() or codes:
            attributes = ""
            properties = "" if score is None else _score_property(score)
            if document != unit_document:
                properties += _property(DOCUMENT_PROPERTY, document)
            if details:
                attributes, remarks = _described(details, _VARIANT_ATTRIBUTES)
                properties += "".join(remarks)
            content += f'      <tuv xml:lang="{language}"{attributes}>{properties}<seg>{segment}</seg></tuv>\n'
    if not content:
        return ""
    names = f' tuid="{number}"'
    properties = "" if unit_score is None else f"      {_score_property(unit_score)}\n"
    if unit_document:
        properties += f"      {_property(DOCUMENT_PROPERTY, unit_document)}\n"
    if unit_details:
        attributes, remarks = _described(unit_details, _UNIT_ATTRIBUTES)
        names = attributes if ' tuid="' in attributes else names + attributes
        properties += "".join(f"      {remark}\n" for remark in remarks)
    return f"    <tu{names}>\n{properties}{content}    </tu>"


def unit_lines(languages: Sequence[str], units: Iterable[Unit]) -> Iterator[str]:
    """Yield a whole file. Each unit has a variant for each of the `languages`; empty ones are left out.

    A unit has the name of its source document, which is where translation tools look for it.
    """
    yield xml.DECLARATION
    yield '<tmx version="1.4">'
    yield (
        f'  <header creationtool="bitextkit" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="bitextkit" adminlang="en" srclang="{languages[0]}" datatype="plaintext"/>'
    )
    yield "  <body>"
    for number, unit in enumerate(units, 1):
        if text := _unit_text(number, unit, languages):
            yield text
    yield "  </body>"
    yield "</tmx>"


def tmx_lines(bitext: Bitext) -> Iterator[str]:
    """A bead with one side becomes a unit with one variant."""
    yield from unit_lines(xml.languages(bitext), units_of(bitext))
    xml.warn_of_controls(bitext)

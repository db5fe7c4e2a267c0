"""TMX 1.4 translation memories."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from bitextkit.core.version import __version__
from bitextkit.formats.alignments.beads import score_of
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io import xml
from bitextkit.formats.io.inline_codes import segment_text
from bitextkit.formats.sides import bitext_of, with_document_names
from bitextkit.results.bitext import Bitext
from bitextkit.sharding.paged import paged
from bitextkit.text.languages import choose_sides, common_tag, distance, tag_or_none, unclear_languages

_SCORE = "x-score"
_DOCUMENT = "x-document"
_DOCUMENT_PROPERTIES = (_DOCUMENT, "file")  # The second is OmegaT's.
_UNITS_AT_ONCE = 100_000

Variant = tuple[str, str, float | None]
"""A unit's text in one language, its document, and any score of its own. Named tuples take too long to make."""


class _Unit(NamedTuple):
    variants: dict[str, Variant]
    """By language code."""
    document: str
    score: float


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


def _variant(element: xml.Element, document: str) -> Variant:
    if len(element) == 1 and element[0].tag == "seg":  # Nearly all are so.
        return segment_text(element[0]), document, None
    segment = None
    score = None
    for child in element:
        kind = child.get("type")
        if kind in _DOCUMENT_PROPERTIES:
            document = child.text or ""
        elif kind == _SCORE:
            score = score_of(child.text)
        elif segment is None and xml.local_name(child) == "seg":
            segment = child
    return segment_text(segment), document, score


def _unit(element: xml.Element) -> _Unit:
    variants: dict[str, Variant] = {}
    document = ""
    score = 1.0
    for child in element:
        kind = child.get("type")
        if kind == _SCORE:
            score = score_of(child.text)
        elif kind in _DOCUMENT_PROPERTIES:
            document = child.text or ""
        elif xml.local_name(child) == "tuv":
            code = (child.get(xml.LANG) or child.get("lang") or "und").replace("_", "-")
            if code not in variants:
                variants[code] = _variant(child, document)
    return _Unit(variants, document, score)


def _variant_in(unit: _Unit, codes: Sequence[str]) -> Variant:
    for code in codes:
        if code in unit.variants:
            return unit.variants[code]
    return "", unit.document, None


def _pair_score(unit: _Unit, source_score: float | None, target_score: float | None) -> float:
    if source_score is None:
        return unit.score if target_score is None else target_score
    return source_score if target_score is None else min(source_score, target_score)


def _bitext(units: Sequence[_Unit], groups: Sequence[Sequence[str]]) -> Bitext:
    sources, targets = ([_variant_in(unit, codes) for unit in units] for codes in groups)
    pairs = [
        (source, target, _pair_score(unit, source_score, target_score))
        for unit, (source, _, source_score), (target, _, target_score) in zip(units, sources, targets, strict=True)
    ]
    bitext = bitext_of(pairs, [common_tag(codes) if codes else None for codes in groups])
    return with_document_names(bitext, [[document for _, document, _ in side] for side in (sources, targets)])


def read_tmx(file: BitextFile) -> Iterator[Bitext]:
    """A unit that lacks a language has an empty side. Only the last unit settles the languages, so all wait for it."""
    header_code = ""
    codes_of_units: dict[tuple[str, ...], None] = {}

    def read_units() -> Iterator[_Unit]:
        nonlocal header_code
        for element in xml.units(file, ("header", "tu")):
            if xml.local_name(element) == "header":
                header_code = element.get("srclang", "").replace("_", "-")
                continue
            unit = _unit(element)
            codes_of_units[tuple(unit.variants)] = None
            if element.getprevious() is not None:  # Even emptied units would fill the memory.
                del element.getparent()[0]
            yield unit

    units = paged(read_units())
    groups = _choose_groups(_group_codes(codes_of_units, file.languages), header_code, file)
    for start in range(0, max(len(units), 1), _UNITS_AT_ONCE):
        yield file.in_unicode(_bitext(units[start : start + _UNITS_AT_ONCE], groups))


def _score_property(score: float) -> str:
    return f'<prop type="{_SCORE}">{score:.4f}</prop>'


def _document_property(name: str) -> str:
    return f'<prop type="{_DOCUMENT}">{xml.escaped(name)}</prop>'


def unit_lines(languages: Sequence[str], units: Iterable[tuple[float | None, Sequence[Variant]]]) -> Iterator[str]:
    """Yield a whole file. Each unit is a score and a variant for each of the `languages`; empty ones are left out.

    A unit has the name of its source document, which is where translation tools look for it.
    """
    yield xml.DECLARATION
    yield '<tmx version="1.4">'
    yield (
        f'  <header creationtool="bitextkit" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="bitextkit" adminlang="en" srclang="{languages[0]}" datatype="plaintext"/>'
    )
    yield "  <body>"
    for number, (unit_score, variants) in enumerate(units, 1):
        _, unit_document, _ = variants[0]
        content = ""
        for language, (text, document, score) in zip(languages, variants, strict=True):
            if text.strip():
                properties = "" if score is None else _score_property(score)
                properties += "" if document == unit_document else _document_property(document)
                content += f'      <tuv xml:lang="{language}">{properties}<seg>{xml.escaped(text)}</seg></tuv>\n'
        if content:
            properties = "" if unit_score is None else f"      {_score_property(unit_score)}\n"
            properties += f"      {_document_property(unit_document)}\n" if unit_document else ""
            yield f'    <tu tuid="{number}">\n{properties}{content}    </tu>'
    yield "  </body>"
    yield "</tmx>"


def tmx_lines(bitext: Bitext) -> Iterator[str]:
    """A bead with one side becomes a unit with one variant."""
    pairs = zip(bitext.scored_texts(), bitext.document_names(), strict=True)
    units = (
        (score, ((source, source_document, None), (target, target_document, None)))
        for (source, target, score), (source_document, target_document) in pairs
    )
    yield from unit_lines(xml.languages(bitext), units)
    xml.warn_of_controls(bitext)

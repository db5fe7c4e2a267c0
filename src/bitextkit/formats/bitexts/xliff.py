"""XLIFF 1.2 and 2."""

import re
from collections.abc import Iterator, Mapping

from bitextkit.core.errors import counted, warn
from bitextkit.formats.alignments.beads import score_of
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io import xml
from bitextkit.formats.io.xml import Element
from bitextkit.formats.sides import Languages, choose_sections
from bitextkit.formats.units.read_codes import read_segment
from bitextkit.formats.units.unit import Unit, bitext_of_units, units_of
from bitextkit.formats.units.write_codes import xliff_1_segments, xliff_2_segments
from bitextkit.formats.units.xliff_details import Described, read_details, score_note, xliff_1_details, xliff_2_details
from bitextkit.results.annotations.details import Details
from bitextkit.results.bitext import Bitext
from bitextkit.text.languages import tag_or_none

_OUR_FILE = "bitext"
_XLIFF_2_ID = re.compile("[A-Za-z0-9._:-]+")
_UNTRANSLATED = frozenset("new initial needs-translation needs-adaptation needs-l10n".split())
_SUGGESTED = frozenset("fuzzy-match id-match mt-suggestion tm-suggestion leveraged-mt".split())

_Segment = tuple[Element | None, Element | None, bool]
"""The source, the target, and whether that is unfinished."""


def _marked_segments(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _is_unfinished_in_trados(definition: Element) -> bool:
    """A draft that nobody has typed is a copy of the source, a machine's or another sentence's translation."""
    level = definition.get("conf", "Draft")
    origin = definition.get("origin", "")
    untouched = origin in ("source", "mt", "nmt") or (origin == "tm" and score_of(definition.get("percent")) < 100)
    return bool(level.startswith("Rejected") or (level == "Draft" and untouched))


def _is_unfinished_in_memoq(unit: Element) -> bool:
    status = xml.attribute(unit, "status")
    if status == "PreTranslated":
        return score_of(xml.attribute(unit, "percent") or "100") < 100
    return status in ("NotStarted", "Rejected", "MachineTranslated")


def _is_unfinished(unit: Element, attributes: Mapping[str, str], target: Element | None) -> bool:
    """Whether an XLIFF 1 target is no translation of its source yet. One that only waits for review is."""
    if target is None or attributes.get("approved") == "yes":
        return False
    if pairs := target.items():
        of_target = dict(pairs)
        state = of_target.get("state", "")
        qualifier = of_target.get("state-qualifier", "")
        if state in _UNTRANSLATED or qualifier.startswith("rejected"):
            return True
        if qualifier in _SUGGESTED and state not in ("translated", "signed-off", "final"):
            return True
    return "status" in "".join(attributes) and _is_unfinished_in_memoq(unit)


def _parts(element: Element) -> tuple[dict[str, Element], list[Element], list[_Segment]]:
    """Return the first child of each name, the remarks, and XLIFF 2's segments.

    The remarks are a unit's notes, contexts and metadata, but not its suggestions'.
    """
    parts: dict[str, Element] = {}
    remarks = []
    segments = []
    for part in element[:]:
        name = part.tag.rpartition("}")[2]
        if name == "segment":
            sides = _parts(part)[0]
            segments.append((sides.get("source"), sides.get("target"), part.get("state") in _UNTRANSLATED))
        elif name == "note":
            remarks.append(part)
        elif name in ("notes", "context-group", "metadata"):
            remarks += part.iter("{*}note", "{*}context", "{*}meta")
        elif name not in parts:
            parts[name] = part
    return parts, remarks, segments


def _segments_in_1(unit: Element, parts: dict[str, Element], attributes: Mapping[str, str]) -> list[_Segment]:
    target = parts.get("target")
    unfinished = _is_unfinished(unit, attributes, target)
    sources = _marked_segments(parts["seg-source"]) if "seg-source" in parts else {}
    if not sources or not (targets := _marked_segments(target)):
        return [(parts.get("source"), target, unfinished)]
    drafts = {definition.get("id") for definition in unit.iter("{*}seg") if _is_unfinished_in_trados(definition)}
    return [
        (sources.get(key), targets.get(key), unfinished or (key or "").replace("_x0020_", " ") in drafts)
        for key in sources | targets
    ]


def _languages(file_element: Element) -> Languages:
    root = file_element.getroottree().getroot()
    source = file_element.get("source-language") or root.get("srcLang")
    target = file_element.get("target-language") or root.get("trgLang")
    return tag_or_none(source), tag_or_none(target)


def _is_for_translation(unit: Element) -> bool:
    """A unit inherits this from its groups."""
    holder = unit
    while holder is not None and holder.get("translate") is None:
        holder = holder.getparent()
    return holder is None or holder.get("translate") != "no"


def _trados_markup(tag: Element) -> dict[str, str]:
    ends = {f"{tag.get('id')} {xml.local_name(end)}": "".join(end.itertext()) for end in tag.iter("{*}bpt", "{*}ept")}
    return {tag.get("id"): "".join(tag.itertext()).strip(), **ends}


def _original(holder: Element | None) -> str:
    """Return the name of the document that the file around some units was made from."""
    while holder is not None and xml.local_name(holder) != "file":
        holder = holder.getparent()
    return "" if holder is None else holder.get("original", "")


class _UnitReader:
    def __init__(self) -> None:
        self.trados_markup: dict[str, str] = {}
        self.left_out = 0
        """How many targets were."""
        self._holder: Element | None = None
        self._is_ours = False
        self._count = 0
        self._document = ""
        self._for_translation = True

    def _enter(self, holder: Element) -> None:
        self._holder = holder
        original = _original(holder)
        self._is_ours = original == _OUR_FILE
        self._document = "" if self._is_ours else original
        self._for_translation = _is_for_translation(holder)

    def leave_file(self) -> None:
        """lxml is very slow to empty an element while one inside it is still in use."""
        self._holder = None

    def add_units(self, element: Element, units: list[Unit]) -> None:
        """Add a unit for each segment. Several segments get numbered ids."""
        if element.getparent() is not self._holder:
            self._enter(element.getparent())
        attributes = dict(element.items())
        for_translation = attributes["translate"] != "no" if "translate" in attributes else self._for_translation
        parts, remarks, segments = _parts(element)
        markup = self.trados_markup
        if "originalData" in parts:
            markup = {data.get("id"): data.text or "" for data in parts["originalData"]} or markup
        if not segments and ("source" in parts or xml.local_name(element) != "unit"):
            segments = _segments_in_1(element, parts, attributes)
        self._count += 1
        unit_id = attributes.get("id")
        if self._is_ours and unit_id == str(self._count):  # A mere number, which would clash with another file's.
            unit_id = None
        resource = attributes.get("resname") or attributes.get("name")
        for number, (source_element, target_element, unfinished) in enumerate(segments, 1):
            names = [("tuid", f"{unit_id}-{number}" if len(segments) > 1 else unit_id)] if unit_id else []
            if resource:
                names.append(("resname", resource))
            score, (details, source_details, target_details), documents = read_details(remarks, names, self._document)
            source, source_codes = read_segment(source_element, markup)
            target, target_codes = read_segment(target_element, markup)
            if unfinished or (not for_translation and target == source):
                self.left_out += bool(target)
                target = ""
                target_codes = ()
                score = None
            source_variant = source, documents[0], None, source_codes, source_details
            target_variant = target, documents[1], None, target_codes, target_details
            if for_translation or source.strip() or target.strip():
                units.append((score, (source_variant, target_variant), details))


def read_xliff(file: BitextFile) -> Iterator[Bitext]:
    """A segment without a finished translation has an empty side."""
    sections: list[tuple[Languages, list[Unit]]] = []
    units: list[Unit] = []
    reader = _UnitReader()
    for element in xml.units(file, ("file", "tag", "trans-unit", "unit")):
        name = xml.local_name(element)
        if name == "tag":
            reader.trados_markup |= _trados_markup(element)
        elif name == "file" and element.getparent().getparent() is None:
            sections.append((_languages(element), units))
            units = []
            reader.leave_file()
        elif name != "file":
            reader.add_units(element, units)
    if units:
        sections.append(((None, None), units))
    if reader.left_out:
        warn(
            f"{file.label} marks {counted(reader.left_out, 'target')} as unfinished or not for translation. "
            "They were left out, so those pairs have an empty side."
        )
    chosen, languages = choose_sections(sections, file.languages, file.label)
    units = []
    for section, is_reversed in chosen:
        units += [(score, variants[::-1], details) for score, variants, details in section] if is_reversed else section
    yield file.in_unicode(bitext_of_units(units, languages))


def _free_id(given: str, number: int, taken: set[str], version: int) -> str:
    """A unit whose id is taken or not allowed gets its number, and its id goes among its details."""
    is_allowed = given.isprintable() if version == 1 else _XLIFF_2_ID.fullmatch(given)
    unit_id = given if given and is_allowed and given not in taken else str(number)
    while unit_id in taken:
        unit_id += "_"
    taken.add(unit_id)
    return unit_id


def _unit_lines(bitext: Bitext, version: int) -> Iterator[str]:
    has_details = any(bitext.stored_details())
    taken_ids: set[str] = set()
    for number, (score, variants, unit_details) in enumerate(units_of(bitext), 1):
        (_, source_document, _, _, source_details), (_, target_document, _, _, target_details) = variants
        if has_details or source_details or target_details or source_document or target_document:
            details = list(map(Details.from_stored, (unit_details, source_details, target_details)))
            attributes = dict(details[0].attributes)
            unit_id = _free_id(attributes.get("tuid", ""), number, taken_ids, version) if has_details else str(number)
            names = f'id="{xml.escaped(unit_id, quote=True)}"'
            if resource := attributes.get("resname"):
                names += f' {"resname" if version == 1 else "name"}="{xml.escaped(resource, quote=True)}"'
            description = Described(score, details, (source_document, target_document))
            remarks = (xliff_1_details if version == 1 else xliff_2_details)(description, unit_id)
        else:
            names = f'id="{number}"'
            remarks = score_note(score) if version == 1 or score is None else f"<notes>{score_note(score)}</notes>"
        (source, target), data = (xliff_1_segments(variants), "") if version == 1 else xliff_2_segments(variants)
        texts = f"<source>{source}</source>" + (f"<target>{target}</target>" if target else "")
        if version == 1:
            yield f'    <trans-unit {names} xml:space="preserve">{texts}{remarks}</trans-unit>'
        else:
            yield f"    <unit {names}>{remarks}{data}<segment>{texts}</segment></unit>"


def xliff_lines(bitext: Bitext, version: int = 1) -> Iterator[str]:
    source, target = xml.languages(bitext)
    namespace = "urn:oasis:names:tc:xliff:document"
    yield xml.DECLARATION
    if version == 1:
        yield f'<xliff version="1.2" xmlns="{namespace}:1.2">'
        languages = f'source-language="{source}" target-language="{target}"'
        yield f'  <file original="{_OUR_FILE}" {languages} datatype="plaintext">'
        yield "  <body>"
    else:
        yield f'<xliff version="2.0" xmlns="{namespace}:2.0" srcLang="{source}" trgLang="{target}">'
        yield '  <file id="f1" xml:space="preserve">' + '<group id="g1"/>' * (not bitext)  # A file may not be empty.
    yield from _unit_lines(bitext, version)
    yield "  </body></file>" if version == 1 else "  </file>"
    yield "</xliff>"
    xml.warn_of_controls(bitext)

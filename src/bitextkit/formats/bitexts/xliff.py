"""XLIFF 1.2 and 2."""

from collections.abc import Iterator

from bitextkit.core.errors import counted, warn
from bitextkit.formats.alignments.beads import score_of
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io import xml
from bitextkit.formats.io.inline_codes import segment_text
from bitextkit.formats.io.xml import Element, child
from bitextkit.formats.sides import Languages, ScoredPair, join_sections
from bitextkit.results.bitext import Bitext
from bitextkit.text.languages import tag_or_none

_SCORE = "score "
_UNTRANSLATED = frozenset("new initial needs-translation needs-adaptation needs-l10n".split())
_SUGGESTED = frozenset("fuzzy-match id-match mt-suggestion tm-suggestion leveraged-mt".split())


def _marked_segments(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _is_unfinished_in_trados(definition: Element) -> bool:
    """A draft that nobody has typed is a copy of the source, a machine's or another sentence's translation."""
    level = definition.get("conf", "Draft")
    origin = definition.get("origin", "")
    untouched = origin in ("source", "mt", "nmt") or (origin == "tm" and score_of(definition.get("percent")) < 100)
    return bool(level.startswith("Rejected") or (level == "Draft" and untouched))


def _is_unfinished(unit: Element, target: Element | None) -> bool:
    """Whether an XLIFF 1 target is no translation of its source yet. One that only waits for review is."""
    if target is None or unit.get("approved") == "yes":
        return False
    state = target.get("state", "")
    qualifier = target.get("state-qualifier", "")
    if state in _UNTRANSLATED or qualifier.startswith("rejected"):
        return True
    if qualifier in _SUGGESTED and state not in ("translated", "signed-off", "final"):
        return True
    memoq_status = xml.attribute(unit, "status")
    return memoq_status in ("NotStarted", "Rejected", "MachineTranslated") or (
        memoq_status == "PreTranslated" and score_of(xml.attribute(unit, "percent") or "100") < 100
    )


def _segments(unit: Element) -> Iterator[tuple[Element | None, Element | None, bool]]:
    """Yield each segment's source and target, and whether the target is unfinished."""
    if xml.local_name(unit) == "unit":
        for segment in unit.iterchildren("{*}segment"):
            yield child(segment, "source"), child(segment, "target"), segment.get("state") in _UNTRANSLATED
        return
    target = child(unit, "target")
    unfinished = _is_unfinished(unit, target)
    sources, targets = _marked_segments(child(unit, "seg-source")), _marked_segments(target)
    if not (sources and targets):
        yield child(unit, "source"), target, unfinished
        return
    drafts = {definition.get("id") for definition in unit.iter("{*}seg") if _is_unfinished_in_trados(definition)}
    for key in sources | targets:
        yield sources.get(key), targets.get(key), unfinished or (key or "").replace("_x0020_", " ") in drafts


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


def read_xliff(file: BitextFile) -> Iterator[Bitext]:
    """A segment without a finished translation has an empty side."""
    sections: list[tuple[Languages, list[ScoredPair]]] = []
    pairs: list[ScoredPair] = []
    trados_markup: dict[str, str] = {}
    left_out = 0
    for unit in xml.units(file, ("file", "tag", "trans-unit", "unit")):
        name = xml.local_name(unit)
        if name == "tag":
            trados_markup[unit.get("id")] = "".join(unit.itertext()).strip()
        elif name == "file" and unit.getparent().getparent() is None:
            sections.append((_languages(unit), pairs))
            pairs = []
        elif name != "file":
            markup = {data.get("id"): data.text or "" for data in unit.iter("{*}data")} or trados_markup
            notes = (note.text for note in unit.iter("{*}note") if (note.text or "").startswith(_SCORE))
            score = score_of(next(notes, "").removeprefix(_SCORE))
            for_translation = _is_for_translation(unit)
            for source_element, target_element, unfinished in _segments(unit):
                source, target = segment_text(source_element, markup), segment_text(target_element, markup)
                if target and (unfinished or (not for_translation and target == source)):
                    left_out += 1
                    target = ""
                if for_translation or source.strip() or target.strip():
                    pairs.append((source, target, score))
    if pairs:
        sections.append(((None, None), pairs))
    if left_out:
        warn(
            f"{file.label} marks {counted(left_out, 'target')} as unfinished or not for translation. "
            "They were left out, so those pairs have an empty side."
        )
    yield file.in_unicode(join_sections(sections, file.languages, file.label))


def xliff_lines(bitext: Bitext, version: int = 1) -> Iterator[str]:
    source, target = xml.languages(bitext)
    namespace = "urn:oasis:names:tc:xliff:document"
    yield xml.DECLARATION
    if version == 1:
        yield f'<xliff version="1.2" xmlns="{namespace}:1.2">'
        yield f'  <file original="bitext" source-language="{source}" target-language="{target}" datatype="plaintext">'
        yield "  <body>"
        unit = '    <trans-unit id="{}" xml:space="preserve">{}{}</trans-unit>'
    else:
        yield f'<xliff version="2.0" xmlns="{namespace}:2.0" srcLang="{source}" trgLang="{target}">'
        yield '  <file id="f1" xml:space="preserve">' + '<group id="g1"/>' * (not bitext)  # A file may not be empty.
        unit = '    <unit id="{0}"><notes>{2}</notes><segment>{1}</segment></unit>'
    for number, (source, target, score) in enumerate(bitext.scored_texts(), 1):
        texts = f"<source>{xml.escaped(source)}</source>" + (
            f"<target>{xml.escaped(target)}</target>" if target else ""
        )
        yield unit.format(number, texts, f"<note>{_SCORE}{score:.4f}</note>")
    yield "  </body></file>" if version == 1 else "  </file>"
    yield "</xliff>"
    xml.warn_of_controls(bitext)

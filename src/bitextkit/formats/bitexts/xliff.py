"""XLIFF 1.2 and 2."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from bitextkit.core.errors import BitextkitError, listed
from bitextkit.formats.io import xml
from bitextkit.results.bitext import Bitext

_CODES = dict.fromkeys(("bpt", "ept", "ph", "it", "cp"), "")
_SCORE = "score "


def _child(element: xml.Element, name: str) -> xml.Element:
    return next(element.iterchildren(f"{{*}}{name}"), None)


def _segments(unit: xml.Element) -> Iterable[tuple[xml.Element, xml.Element]]:
    if xml.local_name(unit) == "unit":
        return [(_child(segment, "source"), _child(segment, "target")) for segment in unit.iterchildren("{*}segment")]
    source, target = (
        {mark.get("mid"): mark for mark in (() if side is None else side.iter("{*}mrk")) if mark.get("mtype") == "seg"}
        for side in (_child(unit, "seg-source"), _child(unit, "target"))
    )
    if source and target:
        return [(source.get(key), target.get(key)) for key in source | target]
    return [(_child(unit, "source"), _child(unit, "target"))]


def parse_xliff(units: Iterable[xml.Element], name: str) -> Bitext:
    """The `units` end with the root. A segment without a translation has an empty side."""
    sources, targets, scores, languages = [], [], [], set()
    for unit in units:
        if unit.getparent() is None:
            holders = [(unit, "srcLang", "trgLang"), *((file, "source-language", "target-language") for file in unit)]
            languages = {
                (holder.get(first), holder.get(second)) for holder, first, second in holders if holder.get(first)
            }
            continue
        notes = [note.text for note in unit.iter("{*}note") if (note.text or "").startswith(_SCORE)]
        for source, target in _segments(unit):
            sources.append(xml.text_of(source, _CODES))
            targets.append(xml.text_of(target, _CODES))
            scores.append(xml.score_of(notes[0].removeprefix(_SCORE) if notes else None))
    codes = [{pair[side].lower(): pair[side] for pair in languages if pair[side]} for side in (0, 1)]
    if max(map(len, codes)) > 1:
        raise BitextkitError(
            f"{name} mixes the languages {listed(sorted(codes[0] | codes[1]))}. Export one pair of them."
        )
    bitext, (source, target) = (
        Bitext.from_lines(sources, targets),
        (xml.known(next(iter(side.values()), None)) for side in codes),
    )
    bitext.scores[:] = scores
    return replace(bitext, source_language=source, target_language=target)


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

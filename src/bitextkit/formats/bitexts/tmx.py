"""TMX 1.4 translation memories."""

from collections.abc import Iterator, Sequence

from bitextkit.core.version import __version__
from bitextkit.formats.alignments.beads import score_of
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io import xml
from bitextkit.formats.io.inline_codes import segment_text
from bitextkit.formats.sides import bitext_of
from bitextkit.results.bitext import Bitext
from bitextkit.text.languages import choose_sides, common_tag, distance, tag_or_none, unclear_languages

_Unit = dict[str, str]
"""A translation unit's texts, by their language codes."""


def _group_codes(units: list[_Unit], wanted: Sequence[str | None]) -> list[list[str]]:
    """Group codes such as en-US and en-GB, where neither a unit nor the user tells them apart."""
    together = {frozenset(unit) for unit in units}

    def are_one(first: str, second: str) -> bool:
        told_apart = any(
            code and (distance(code, first) is None) != (distance(code, second) is None) for code in wanted
        )
        both_wanted = {first.lower(), second.lower()} == {(code or "").lower() for code in wanted}
        if told_apart or both_wanted or not (tag_or_none(first) and common_tag([first, second])):
            return False
        return not any(first in codes and second in codes for codes in together)

    groups: list[list[str]] = []
    for code in dict.fromkeys(code for unit in units for code in unit):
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


def read_tmx(file: BitextFile) -> Iterator[Bitext]:
    """A unit that lacks a language has an empty side."""
    units: list[_Unit] = []
    scores = []
    header_code = ""
    for element in xml.units(file, ("header", "tu")):
        if xml.local_name(element) == "header":
            header_code = element.get("srclang", "").replace("_", "-")
            continue
        unit: _Unit = {}
        score = 1.0
        for child in element:
            if child.get("type") == "x-score":
                score = score_of(child.text)
            elif xml.local_name(child) == "tuv":
                code = (child.get(xml.LANG) or child.get("lang") or "und").replace("_", "-")
                unit.setdefault(code, segment_text(xml.child(child, "seg")))
        units.append(unit)
        scores.append(score)
    groups = _choose_groups(_group_codes(units, file.languages), header_code, file)
    sources, targets = (
        [next((unit[code] for code in group if code in unit), "") for unit in units] for group in groups
    )
    languages = [common_tag(group) if group else None for group in groups]
    yield file.in_unicode(bitext_of(list(zip(sources, targets, scores, strict=True)), languages))


def tmx_lines(bitext: Bitext) -> Iterator[str]:
    """A bead with one side becomes a unit with one variant."""
    languages = xml.languages(bitext)
    yield xml.DECLARATION
    yield '<tmx version="1.4">'
    yield (
        f'  <header creationtool="bitextkit" creationtoolversion="{__version__}" segtype="sentence" '
        f'o-tmf="bitextkit" adminlang="en" srclang="{languages[0]}" datatype="plaintext"/>'
    )
    yield "  <body>"
    for number, (source, target, score) in enumerate(bitext.scored_texts(), 1):
        variants = "".join(
            f'      <tuv xml:lang="{language}"><seg>{xml.escaped(text)}</seg></tuv>\n'
            for language, text in zip(languages, (source, target), strict=True)
            if text.strip()
        )
        if variants:
            yield f'    <tu tuid="{number}">\n      <prop type="x-score">{score:.4f}</prop>\n{variants}    </tu>'
    yield "  </body>"
    yield "</tmx>"
    xml.warn_of_controls(bitext)

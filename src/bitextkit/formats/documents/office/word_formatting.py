"""The formatting and links of a Word document's runs. What a paragraph's style sets is not inline."""

import re
from collections.abc import Mapping

from bitextkit.formats.documents import formatting
from bitextkit.formats.documents.formatting import Span, Spans, link_to, with_settings
from bitextkit.formats.documents.office.paragraphs import Style, style_settings
from bitextkit.formats.documents.office.parts import Relation, relation_id
from bitextkit.formats.io.xml import Element, attribute, local_name

_SWITCHES = {"b": formatting.BOLD, "i": formatting.ITALIC, "u": formatting.UNDERLINED, "strike": formatting.STRUCK}
_COMPLEX_SCRIPT_SWITCHES = {"bCs": formatting.BOLD, "iCs": formatting.ITALIC}
_POSITIONS = {"superscript": formatting.SUPERSCRIPT, "subscript": formatting.SUBSCRIPT}
_OFF = ("0", "false", "off", "none")
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+(?P<bookmark>\\l\s+)?"?(?P<address>[^"\s][^"]*?)(?:"|\s*$)')
_LONGEST_INSTRUCTION = 4000
SIGNS = [
    f"{{*}}{name}" for name in (*_SWITCHES, "rtl", "cs", "vertAlign", "rStyle", "hyperlink", "fldChar", "fldSimple")
]
"""A part without these elements has no formatting."""


def run_settings(run_properties: Element | None, styles: Mapping[str, Style]) -> dict[Span, bool]:
    """Return what the properties switch on or off, over what their character style does."""
    settings: dict[Span, bool] = {}
    for_complex_script = {}
    is_complex_script = False
    for setting in () if run_properties is None else run_properties:
        name = local_name(setting)
        if name in _SWITCHES:
            settings[_SWITCHES[name]] = attribute(setting, "val") not in _OFF
        elif name in _COMPLEX_SCRIPT_SWITCHES:
            for_complex_script[_COMPLEX_SCRIPT_SWITCHES[name]] = attribute(setting, "val") not in _OFF
        elif name in ("rtl", "cs"):
            is_complex_script |= attribute(setting, "val") not in _OFF
        elif name == "vertAlign":
            settings |= {span: position == attribute(setting, "val") for position, span in _POSITIONS.items()}
        elif name == "rStyle":
            settings = style_settings(attribute(setting, "val"), styles) | settings
    return settings | for_complex_script if is_complex_script else settings


def _field_link(instruction: str) -> Spans:
    link = _LINK_FIELD.match(instruction[:_LONGEST_INSTRUCTION])
    return (link_to("#" * bool(link["bookmark"]) + link["address"]),) if link else ()


class WordFormatting:
    """It must see the runs in their order, since a field reaches over several."""

    def __init__(self, styles: Mapping[str, Style], relations: Mapping[Element, Mapping[str, Relation]]) -> None:
        """`relations` has those of each part, by its root."""
        self._styles = styles
        self._relations = relations
        self._instructions: list[str] = []
        """Of the fields that are open."""

    def _address(self, hyperlink: Element) -> str:
        relation = self._relations[hyperlink.getroottree().getroot()].get(relation_id(hyperlink))
        bookmark = attribute(hyperlink, "anchor")
        return (relation.part if relation else "") + (f"#{bookmark}" if bookmark else "")

    def _in_run(self, run: Element, outer: Spans) -> Spans:
        settings = {}
        for part in run:
            name = local_name(part)
            if name == "rPr":
                settings = run_settings(part, self._styles)
            elif name == "fldChar" and attribute(part, "fldCharType") == "begin":
                self._instructions.append("")
            elif name == "fldChar" and attribute(part, "fldCharType") == "end":
                del self._instructions[-1:]
            elif name == "instrText" and self._instructions:
                self._instructions[-1] += part.text or ""
            elif name.endswith("noteReference"):  # A note's mark is raised anyway.
                settings.pop(formatting.SUPERSCRIPT, None)
        if self._instructions:
            outer += _field_link(self._instructions[-1])
        return with_settings(outer, settings) if settings else outer

    def spans_in(self, element: Element, outer: Spans) -> Spans:
        name = local_name(element)
        if name == "r":
            return self._in_run(element, outer)
        if name == "hyperlink":
            return (*outer, link_to(self._address(element)))
        return outer + _field_link(attribute(element, "instr"))

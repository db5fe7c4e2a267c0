"""Reading XML without expanding or fetching anything, and writing text that cannot break it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from html import escape
from typing import Any

from lxml import etree

from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.formats.alignments.beads import NUMBER
from bitextkit.results.bitext import Bitext

Element = Any
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
LANG = "{http://www.w3.org/XML/1998/namespace}lang"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_BLANK_CONTROLS = re.compile("[\x0b\x0c\x1c-\x1f]")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FEED = 1 << 16


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _entity_error(name: str, line: int | None) -> BitextkitError:
    place = f"{name}, line {line}" if line else name
    return BitextkitError(f"{place}: XML entities are never expanded. Write the characters themselves.")


def _events(blocks: Iterable[bytes], name: str, tags: Collection[str], encoding: str | None) -> Iterator[Element]:
    """Yield the elements with these names as they end, and at last the root."""
    parser = etree.XMLPullParser(
        ["end"] if tags else [], tag=[f"{{*}}{tag}" for tag in tags], encoding=encoding, resolve_entities=False,
        no_network=True, load_dtd=False, remove_comments=True, remove_pis=True,
    )  # fmt: skip
    try:
        for block in blocks:
            for start in range(0, len(block), _FEED):
                parser.feed(block[start : start + _FEED])
                yield from (element for _, element in parser.read_events())
        root = parser.close()
        yield from (element for _, element in parser.read_events())
    except etree.XMLSyntaxError as error:
        fault = (
            "its elements are nested over 256 deep"
            if "depth" in error.msg
            else error.msg.partition(", line")[0].strip()
        )
        raise BitextkitError(
            f"{name}, line {error.lineno}: this is not XML that can be read ({fault}). Mend it, or export it again."
        ) from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise _entity_error(name, None)
    yield root


def elements(
    blocks: Iterable[bytes], name: str, tags: Collection[str], encoding: str | None = None
) -> Iterator[Element]:
    """Yield the elements with these names, and then the root. Each is emptied once it has been used."""
    for element in _events(blocks, name, tags, encoding):
        for entity in element.iter(etree.Entity):
            raise _entity_error(name, entity.sourceline)
        yield element
        if element.getparent() is not None:
            element.clear()


def parse(data: bytes, name: str) -> Element:
    (root,) = elements([data], name, ())
    return root


def text_of(element: Element, instead: Mapping[str, str]) -> str:
    """Return the text within an element. Those inner ones that `instead` names stand for the text given there."""
    if element is None or not len(element):
        return "" if element is None else element.text or ""
    inner = (instead[name] if (name := local_name(child)) in instead else text_of(child, instead) for child in element)
    return (element.text or "") + "".join(text + (child.tail or "") for text, child in zip(inner, element, strict=True))


def escaped(text: str, quote: bool = False) -> str:
    if not text.isprintable():
        text = _FORBIDDEN.sub("", _BLANK_CONTROLS.sub(" ", text))
    return escape(text, quote).replace("\r", "&#13;")


def languages(bitext: Bitext) -> tuple[str, str]:
    """Tools tell the sides apart by their codes, so two unknown languages must not share one."""
    return escape(bitext.source_language or "und-x-source"), escape(bitext.target_language or "und-x-target")


def warn_of_controls(bitext: Bitext) -> None:
    pairs = zip(bitext.sources, bitext.targets, strict=True)
    if changed := sum(any(not text.isprintable() and _FORBIDDEN.search(text) for text in pair) for pair in pairs):
        warn(
            f"XML cannot hold the control characters in {counted(changed, 'pair')}. Those that separate text are "
            "written as blanks, and the others are left out."
        )


def known(code: str | None) -> str | None:
    """Return a language code as the file has it, unless it is one of ours for an unknown language."""
    return code if code and not code.startswith("und") else None


def score_of(text: str | None) -> float:
    return float(text) if text and re.fullmatch(NUMBER, text.strip()) else 1.0

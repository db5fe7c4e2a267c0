"""Reading XML without expanding or fetching anything, and writing text that cannot break it."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from html import escape
from operator import itemgetter
from typing import Any

from lxml import etree

from bitextkit.core.errors import BitextkitError, counted, warn
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io.decoding import decoded
from bitextkit.results.bitext import Bitext

Element = Any
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
LANG = "{http://www.w3.org/XML/1998/namespace}lang"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_BLANK_CONTROLS = re.compile("[\x0b\x0c\x1c-\x1f]")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_BYTES = bytes([*range(1, 9), 11, 12, *range(14, 32)])
_CONTROL_BYTE = re.compile(b"[%s]" % _CONTROL_BYTES)
_CONTROL_REFERENCE = re.compile(rb"&#(?:x0{0,6}([1-8bcefBCEF]|1[0-9a-fA-F])|0{0,6}([1-8]|1[124-9]|2\d|3[01]));")
_LONGEST_REFERENCE = 12
_FEED = 1 << 16


def attribute(element: Element, name: str) -> str:
    """Return the attribute of this name, in whatever namespace."""
    for key, value in element.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return ""


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _entity_error(name: str, line: int | None) -> BitextkitError:
    place = f"{name}, line {line}" if line else name
    return BitextkitError(f"{place}: XML entities are never expanded. Write the characters themselves.")


def _events(
    blocks: Iterable[bytes], name: str, tags: Collection[str], encoding: str | None, event: str = "end"
) -> Iterator[Element]:
    """Yield the elements with these names as they end, and at last the root."""
    parser = etree.XMLPullParser(
        [event] if tags else [], tag=[f"{{*}}{tag}" for tag in tags], encoding=encoding, resolve_entities=False,
        no_network=True, load_dtd=False, remove_comments=True, remove_pis=True,
    )  # fmt: skip
    try:
        for block in blocks:
            for start in range(0, len(block), _FEED):
                parser.feed(block[start : start + _FEED])
                yield from map(itemgetter(1), parser.read_events())
        root = parser.close()
        yield from map(itemgetter(1), parser.read_events())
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
    has_doctype = None
    for element in _events(blocks, name, tags, encoding):
        if has_doctype is None:
            has_doctype = bool(element.getroottree().docinfo.doctype)
        for entity in element.iter(etree.Entity) if has_doctype else ():  # Without one, the parser refuses them.
            raise _entity_error(name, entity.sourceline)
        yield element
        if element.getparent() is not None:
            element.clear()


def parse(data: bytes, name: str) -> Element:
    (root,) = elements([data], name, ())
    return root


class _ControlFilter:
    """Translation tools export control characters, which XML forbids. They are treated as on writing."""

    def __init__(self) -> None:
        self.count = 0

    def _stand_in(self, code: int) -> bytes:
        self.count += 1
        return b" " if _BLANK_CONTROLS.match(chr(code)) else b""

    def _clean(self, data: bytes) -> bytes:
        if len(data.translate(None, _CONTROL_BYTES)) < len(data):
            data = _CONTROL_BYTE.sub(lambda control: self._stand_in(ord(control[0])), data)
        return _CONTROL_REFERENCE.sub(
            lambda reference: self._stand_in(int(reference[1], 16) if reference[1] else int(reference[2])), data
        )

    def __call__(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        rest = b""
        for block in blocks:
            data = rest + block
            cut = data.rfind(b"&", -_LONGEST_REFERENCE)
            rest = data[cut:] if cut >= 0 else b""
            yield self._clean(data[: len(data) - len(rest)])
        yield self._clean(rest)


def _prepared(
    file: BitextFile, blocks: Iterable[bytes], start: bytes, controls: _ControlFilter
) -> tuple[Iterable[bytes], str | None]:
    """Return the blocks for the parser, and the encoding that overrides their declaration."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not start.startswith(codecs.BOM_UTF32_LE):
        return controls(text.encode() for text in decoded(blocks, file.label, "utf-16")), "utf-8"
    if file.recoded:
        return controls(blocks), "utf-8"
    controls_are_text = b"\0" in start[:4] or b"-2022-" in start[:100]
    return (blocks if controls_are_text else controls(blocks)), None


def root_name(file: BitextFile) -> str:
    start = file.first_bytes()
    blocks, encoding = _prepared(file, [start], start, _ControlFilter())
    return local_name(next(_events(blocks, file.label, ["*"], encoding, "start")))


def units(file: BitextFile, tags: Collection[str]) -> Iterator[Element]:
    """Yield a bitext's elements with these names. Each is emptied once it has been used."""
    start = file.first_bytes()
    controls = _ControlFilter()
    blocks, encoding = _prepared(file, file.byte_blocks(), start, controls)
    for element in elements(blocks, file.label, tags, encoding):
        if element.getparent() is not None:
            yield element
    if controls.count:
        warn(
            f"{file.label} has {counted(controls.count, 'control character')} that XML forbids. Those that separate "
            "text were read as blanks, and the others were left out."
        )


def child(element: Element, name: str) -> Element | None:
    return next(element.iterchildren(f"{{*}}{name}"), None)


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

"""PowerPoint presentations as their audience sees them: without hidden slides and shapes, or the speaker's notes."""

from collections.abc import Iterator

from bitextkit.formats.documents.office.paragraphs import Walker, each_once
from bitextkit.formats.documents.office.parts import is_true, main_part, read_part, relation_id, relations
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.xml import Element, local_name
from bitextkit.formats.io.zip_files import Package
from bitextkit.results.annotations.inline_codes import Formatted
from bitextkit.results.document import Document

_SHAPES = ("sp", "grpSp", "graphicFrame", "cxnSp")
_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt")
_FOOTER = "ftr"


def _placeholder(shape: Element) -> str:
    """Return the part that the shape plays in the slide's layout, if any."""
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "")


class _SlideWalker(Walker):
    def is_hidden(self, element: Element) -> bool:
        name = local_name(element)
        if name in _SHAPES:
            hidden = any(is_true(properties.get("hidden")) for properties in element.iterfind("*/{*}cNvPr"))
            return hidden or _placeholder(element) in _FURNITURE
        if name == "tc":  # A cell that another spans.
            return is_true(element.get("hMerge")) or is_true(element.get("vMerge"))
        return (name == "fld" and element.get("type") == "slidenum") or super().is_hidden(element)


def _shapes(package: Package, part: str) -> Iterator[Element]:
    """Yield a slide's shapes, the title first. SmartArt and charts keep their text in parts of their own."""
    slide = read_part(package, part)
    if not is_true(slide.get("show", "true")):
        return
    related = relations(package, part)
    shapes = slide.iterfind("{*}cSld/{*}spTree/*")
    for shape in sorted(shapes, key=lambda shape: _placeholder(shape) not in _TITLES):
        if _SlideWalker().is_hidden(shape):
            continue
        yield shape
        for graphic in shape.iter("{*}relIds", "{*}chart"):
            for relation in filter(None, map(related.get, graphic.values())):
                if relation.kind in ("diagramData", "chart"):
                    yield read_part(package, relation.part)


def read_pptx(file: DocumentFile) -> Document:
    """Slides come in the order of the show, and footers last, each text once."""
    package = Package(file.path, "PPTX")
    part = main_part(package, "ppt/presentation.xml")
    presentation = read_part(package, part)
    related = relations(package, part)
    slide_ids = list(map(relation_id, presentation.iterfind("{*}sldIdLst/{*}sldId")))
    if local_name(presentation) != "presentation" or not related.keys() >= set(slide_ids):
        raise package.broken
    paragraphs: list[Formatted] = []
    footers: list[Formatted] = []
    for slide_id in slide_ids:
        for shape in _shapes(package, related[slide_id].part):
            texts = footers if _placeholder(shape) == _FOOTER else paragraphs
            texts.extend(_SlideWalker().paragraphs(shape))
    return file.of_formatted([*paragraphs, *each_once(footers)])

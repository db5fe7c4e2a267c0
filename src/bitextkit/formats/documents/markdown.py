"""The paragraphs of a Markdown file: CommonMark with tables."""

import re

from markdown_it import MarkdownIt

from bitextkit.formats.documents.html import read_page
from bitextkit.formats.inputs import DocumentFile
from bitextkit.results.document import Document

_FRONT_MATTER = re.compile(r"---\r?\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)\r?\n", re.DOTALL)
_TEXT_FIELD = re.compile(r"""^(?:title|subtitle|description|summary): *["']?(.*?)["']?\r?$""", re.MULTILINE)


def read_markdown(file: DocumentFile) -> Document:
    """Of the front matter, only the fields that hold text are kept."""
    front_matter = _FRONT_MATTER.match(file.text)
    fields = _TEXT_FIELD.findall(front_matter[1]) if front_matter else []
    body = file.text[front_matter.end() :] if front_matter else file.text
    # With `breaks`, each line is a paragraph.
    parser = MarkdownIt("commonmark", {"maxNesting": 200, "breaks": file.presplit}).enable(["table", "strikethrough"])
    return file.of_paragraphs([*fields, *read_page(parser.render(body)).paragraphs])

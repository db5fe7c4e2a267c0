"""The paragraphs of a Markdown file: CommonMark with tables."""

import re

from markdown_it import MarkdownIt

from bitextkit.formats.documents.html import read_page

_FRONT_MATTER = re.compile(r"---\r?\n(?=[\w-]+:)(.*?)\n(?:---|\.\.\.)\r?\n", re.DOTALL)
_TEXT_FIELD = re.compile(r"""^(?:title|subtitle|description|summary): *["']?(.*?)["']?\r?$""", re.MULTILINE)


def markdown_paragraphs(text: str) -> list[str]:
    """Of the front matter, only the fields that hold text are kept."""
    front = _FRONT_MATTER.match(text)
    parser = MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"])
    body = read_page(parser.render(text[front.end() if front else 0 :])).paragraphs
    return [*(_TEXT_FIELD.findall(front[1]) if front else ()), *body]

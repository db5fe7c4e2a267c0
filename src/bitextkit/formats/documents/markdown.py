"""The paragraphs of a Markdown file: CommonMark with tables, without what site generators take as instructions."""

import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt

from bitextkit.formats.documents.html import read_page
from bitextkit.formats.inputs import DocumentFile
from bitextkit.results.annotations.inline_codes import Formatted
from bitextkit.results.document import Document

_FRONT_MATTER = re.compile(
    r"""\s*(?: ---[ \t]*\n (?=(?:(?:\#[^\n]*)?\n)*(?:[\w-]+[ ]?:|---))  (?P<yaml>.*?) ^(?:---|\.\.\.)
             | \+\+\+[ \t]*\n (?P<toml>.*?) ^\+\+\+
    )[ \t]*$""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_TEXT_FIELD = re.compile(
    r"^(?:title|subtitle|description|summary) *[:=] *(?:[>|][+-]?$)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE
)

_CODE = r"(?P<code>^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|``[^\n]{1,500}?``|`[^`\n]+`)"
_INSTRUCTION = re.compile(
    _CODE
    + r"""
    | \{%-?[ ]*comment[ ]*-?%\} (?s:.*?) (?:\{%-?[ ]*endcomment[ ]*-?%\}|\Z)
    | \{\{[<%][ ]*comment[ ]*[>%]\}\} (?s:.*?) (?:\{\{[<%][ ]*/comment[ ]*[>%]\}\}|\Z)
    | \{/\* [^{}]* \*/\}                                                  # A comment in MDX.
    | (?P<shortcode> \{\{[<%] [^{}]* [>%]\}\} | \{% [^{}]* %\} )          # Hugo, Liquid.
    | (?<=\]\() \{\{ [^{}\n]* \}\} | ^[ ]*\{\{ [^{}\n]* \}\}[ ]*$         # A variable for an address or a block.
    | \{: [^{}\n]* \} | \\?\{[ ]?[#.][^\W\d] [^{}\n]* \} | \{\#[\w-]+\}   # Anchors and attributes.
    | (?<=\)) \{ [\w-]+= [^{}\n]* \}
    | ^(?: import[ ] [^\n]* [ ]from[ ] | import[ ] ) ['"][^'"\n]+['"];?$  # MDX.
    | ^\[TOC\]$ | ^[*-][ ][^\n]*\n\{:toc\}
    | (?<=>[ ]) \[![A-Za-z]+\][+-]?                                       # GitHub's alerts.
    | (?P<note> ^\[\^[^\[\]\s]+\]: ) | \[\^[^\[\]\s]+\]
    | ^(?P<indent>[ \t]*) :{3,} [ ]* (?:\{[^{}\n]*\}|[\w-]+)? (?P<title>[^\n]*)
    """,
    re.MULTILINE | re.VERBOSE,
)
_SHOWN_ARGUMENT = re.compile(r'\b(?:text|title|caption)="([^"]*)"')
_INDENTED_BOX = re.compile(r"""( *)(?:(?:!!!|\?\?\?\+?) *[a-zA-Z][\w-]*(?: [a-z]+)*|===(?= "))(?: +"(.*)")? *""")
_FENCE = re.compile(r"\s*(```|~~~)[^`]*$")
_HOLDS_MARKDOWN = re.compile(r"<\w[^<>]*\smarkdown\b|\A\s*<[A-Z][a-z]")
_TAG_AT_MARGIN = re.compile(
    r"(</?(?:aside|blockquote|center|details|div|figcaption|figure|p|section|summary|td|[A-Z][a-z]\w*)\b[^<>]*>"
    r"|^[ \t]*<img\b[^<>]*>[ \t]*$)",
    re.MULTILINE,
)


def _field_text(value: str) -> str:
    value = value.strip()
    if value[1:] and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    if value[1:] and value[0] == value[-1] == '"':
        return value[1:-1].replace('\\"', '"')
    return value


def _shown_part(instruction: re.Match[str]) -> str:
    if instruction["code"]:
        return instruction["code"]
    if instruction["shortcode"]:
        return " ".join(_SHOWN_ARGUMENT.findall(instruction["shortcode"]))
    if instruction["title"] is not None:  # The edge of a box, such as ":::tip[Title]".
        return f"\n{instruction['indent']}{instruction['title'].strip(' []:')}\n"
    return "\n" if instruction["note"] else ""


def _without_indented_boxes(text: str) -> Iterator[str]:
    """Yield the lines, with MkDocs's admonitions and tabs as a title and plain paragraphs. Indented, they are code."""
    box_indents: list[int] = []
    in_code = False
    for line in text.split("\n"):
        content = line.lstrip(" \t")
        indent = len(line[: len(line) - len(content)].expandtabs(4))
        while content and box_indents and indent < box_indents[-1] + 4:
            box_indents.pop()
            yield ""
        margin = " " * (indent - 4 * len(box_indents))
        in_code ^= bool(_FENCE.match(line))
        box = None if in_code else _INDENTED_BOX.fullmatch(line)
        if box:
            box_indents.append(indent)
            yield f"\n{margin}{box[2] or ''}\n"
        else:
            yield margin + content if box_indents else line


def _as_html(text: str, presplit: bool) -> str:
    # With `breaks`, each line is a paragraph.
    parser = MarkdownIt("commonmark", {"maxNesting": 200, "breaks": presplit}).enable(["table", "strikethrough"])
    references: dict[str, object] = {}
    tokens = parser.parse(text, references)
    for token in tokens:
        if token.type == "html_block" and _HOLDS_MARKDOWN.search(token.content):
            pieces = _TAG_AT_MARGIN.split(token.content)
            pieces[::2] = [parser.render(textwrap.dedent(piece), references) for piece in pieces[::2]]
            token.content = "".join(pieces)
    page: str = parser.renderer.render(tokens, parser.options, references)
    return page


def read_markdown(file: DocumentFile) -> Document:
    """Of the front matter, only the fields that hold text are kept."""
    text = re.sub(r"\r\n?", "\n", file.text)
    fields = []
    if front_matter := _FRONT_MATTER.match(text):
        fields = list(map(_field_text, _TEXT_FIELD.findall(front_matter["yaml"] or front_matter["toml"] or "")))
        text = text[front_matter.end() :]
    text = _INSTRUCTION.sub(_shown_part, "\n".join(_without_indented_boxes(text)))
    page = read_page(_as_html(text, file.presplit))
    return file.of_formatted([*map(Formatted, fields), *page.paragraphs], from_text=True)

"""Knowing the markup that we do not read, so that it is not aligned as prose.

An extension alone proves nothing: corpora are named by language codes, and `tex`, `sub` and `org` are such codes.
"""

import re
from typing import NamedTuple

from bitextkit.core.errors import BitextkitError
from bitextkit.formats.inputs import DocumentFile
from bitextkit.formats.io.reading import extension

_SAMPLE = 20_000  # Characters.
_PANDOC = "Convert it to HTML, Markdown or DOCX first, as pandoc does."
_EXPORT = "Export its text as PO, XLIFF or plain text first."
_AS_SRT = "Save it as SRT first."
_AS_TEXT = "Save it as DOCX, ODT or text first."


class _Markup(NamedTuple):
    name: str
    extensions: str
    sign: str
    """A pattern that confirms the extension, anywhere in the text."""
    remedy: str
    opening: str = ""
    """A pattern for the start of the text, which gives the format away under any name. See `_OPENING_MARKS`."""


_MARKUPS = (
    _Markup("LaTeX", "tex ltx latex", r"\\[a-zA-Z]+[{\[]", _PANDOC, r"(%.*\s+)*\\document(class|style)\b"),
    _Markup("reStructuredText", "rst rest", r"^\.\. |^([=~^#*-])\1{2,}\s*$|``|:\w+:`|`_|::\s*$|\*\*\w", _PANDOC),
    _Markup("AsciiDoc", "adoc asciidoc", r"^=+ |^:[\w-]+:|^\[\w|^----|\w::?\S*\[", _PANDOC),
    _Markup("Org", "org", r"^#\+\w|^\*+ ", _PANDOC),
    _Markup("wiki markup", "wiki mediawiki textile", r"\[\[|\{\{|^==|'''|^h\d\. ", _PANDOC),
    _Markup("Texinfo", "texi texinfo", r"^@\w", _PANDOC),
    _Markup("roff", "man roff", r"^\.(TH|SH|Dd) ", _PANDOC),
    _Markup("Typst", "typ", r"^#\w|^=+ ", _PANDOC),
    _Markup("RTF", "", "", _AS_TEXT, r"\{\\rtf\d"),
    _Markup("JSON", "json jsonl ndjson arb ipynb", r'\A\s*[\[{]\s*["\[{]', _EXPORT, r'(\[\s*)?\{\s*"[^"\n]*"\s*:'),
    _Markup("YAML", "yaml yml", r"^[ -]*[\w.\"'-]+:(\s|$)", _EXPORT),
    _Markup("a list of keys and values", "properties ini toml strings ftl", r'^("[^"\n]+"|[\w.-]+) *=', _EXPORT),
    _Markup("program code", "css js", r"[{};]\s*$", "Leave it out, with --source-glob and --target-glob."),
    _Markup("SubViewer, MicroDVD or LRC", "sub sbv lrc", r"^(\{\d+\}\{|\[?\d+:\d\d[:.]\d)", _AS_SRT),
    _Markup("TTML or SAMI", "ttml dfxp smi sami", r"\A\s*<[?!\w]", _AS_SRT),
    _Markup("XML", "dita dbk docbook tei resx ts svg fodt fb2 usx osis", r"\A\s*<[?!\w]", _AS_TEXT, r"<\?xml\s"),
)
_EXTENSIONS = frozenset(ending for markup in _MARKUPS for ending in markup.extensions.split())
_OPENING_MARKS = ("%", "\\", "{", "[", "<")


def _is_in(markup: _Markup, ending: str, file: DocumentFile) -> bool:
    if ending in markup.extensions.split() and re.search(markup.sign, file.text[:_SAMPLE], re.MULTILINE):
        return True
    # Whoever says that each line is a sentence is believed, and such a file may be too large to read whole.
    return bool(markup.opening and not file.presplit and re.match(markup.opening, file.text[:_SAMPLE].lstrip()))


def refuse_foreign_markup(file: DocumentFile) -> None:
    ending = extension(file.path)
    if ending not in _EXTENSIONS and (file.presplit or not file.text[:_SAMPLE].lstrip().startswith(_OPENING_MARKS)):
        return
    for markup in _MARKUPS:
        if _is_in(markup, ending, file):
            raise BitextkitError(
                f"{file.label} is {markup.name}, and its markup would be taken for sentences. {markup.remedy}"
            )

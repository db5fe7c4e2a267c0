"""The table of file formats. A format is its module and a row here.

Help texts are made from the table, so this module imports nothing heavy: a row names its functions as
"module:function", below `bitextkit.formats`, and they are loaded when they are first called.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

Function = Callable[..., Any]
LANGUAGE_ENDINGS = (".{source}", ".{target}")
"""The endings of files that are named by their languages' codes."""


class Lazy:
    """A function that is imported when it is called, with some of its keyword arguments."""

    def __init__(self, place: str, **options: object) -> None:
        self._module, self._name = place.split(":")
        self._options = options
        self._function: Any = None

    def load(self) -> Any:
        if self._function is None:
            self._function = getattr(import_module(f"bitextkit.formats.{self._module}"), self._name)
        return self._function

    def __call__(self, *arguments: object) -> Any:
        return self.load()(*arguments, **self._options)


class Format(NamedTuple):
    kind: str
    """The name of the result's class."""
    name: str
    """As `--from` and `--to` take it."""
    extensions: str = ""
    """Those that imply it, between blanks. Output is written only under the first, or under the format's name."""
    reader: Function | None = None
    """Makes a Document of an `inputs.DocumentFile`; or yields the result, whole or in parts, from a `BitextFile`."""
    writer: Function | None = None
    """Yields a result's lines, or its bytes as memoryviews."""
    sniffer: Callable[[list[str]], bool] | None = None
    """Whether a file whose name says nothing is in this format, given its first lines that are not blank."""
    by_line: bool = False
    """Whether line N is item N, so that the file can be read in blocks."""
    xml_root: str = ""
    """The name of the root element, which outranks the file's name."""
    endings: Sequence[str] = ()
    """For several files, what is added to the path for each. The writer takes the paths, and gives lines for each."""
    numbered: bool = False
    """Whether the writer also takes the number of items that came in earlier parts."""


def _opens_with(pattern: str) -> Callable[[list[str]], bool]:
    return lambda lines: bool(re.match(pattern, "\n".join(lines[:5]).lstrip(), re.IGNORECASE))


# Of each kind, the first that has a writer is the default for output, and sniffers are asked in this order.
FORMATS = (
    Format("Document", "text", "txt", Lazy("inputs:read_plain_text"), Lazy("alignments.plain:sentence_lines")),
    Format("Document", "jsonl", writer=Lazy("bitexts.jsonl:document_lines")),
    Format("Document", "markdown", "md markdown mdx", Lazy("documents.markdown:read_markdown")),
    Format("Document", "html", "html htm xhtml", Lazy("documents.html:read_html"),
           sniffer=_opens_with(r"(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])")),
    Format("Document", "docx", "docx docm dotx", Lazy("documents.office.docx:read_docx")),
    Format("Document", "odt", "odt", Lazy("documents.office.odt:read_odt")),
    Format("Document", "pptx", "pptx pptm ppsx potx", Lazy("documents.office.pptx:read_pptx")),
    Format("Document", "xlsx", "xlsx xlsm", Lazy("documents.office.workbook:read_workbook")),
    Format("Document", "epub", "epub", Lazy("documents.epub:read_epub")),
    Format("Document", "pdf", "pdf", Lazy("documents.pdf.read:read_pdf")),
    Format("Document", "srt", "srt", Lazy("documents.subtitles.read:read_subtitles"),
           sniffer=_opens_with(r"\d+\s+\d+:\d\d:\d\d[,.]\d+ --> ")),
    Format("Document", "vtt", "vtt", Lazy("documents.subtitles.read:read_subtitles"),
           sniffer=_opens_with(r"WEBVTT\b[\s\S]*\d --> \d")),
    Format("Document", "ass", "ass ssa", Lazy("documents.subtitles.read:read_subtitles"),
           sniffer=_opens_with(r"\[Script Info\]")),
    Format("Document", "usfm", "usfm sfm", Lazy("documents.usfm:read_usfm"), sniffer=_opens_with(r"\\id ")),

    Format("TokenizedText", "text", writer=Lazy("alignments.plain:token_lines")),
    Format("TokenizedText", "jsonl", writer=Lazy("bitexts.jsonl:token_lines")),

    Format("Bitext", "tsv", "tsv", Lazy("bitexts.tsv:read_tsv"), Lazy("bitexts.tsv:bitext_lines"), by_line=True),
    Format("Bitext", "tmx", "tmx", Lazy("bitexts.tmx:read_tmx"), Lazy("bitexts.tmx:tmx_lines"),
           _opens_with(r"<(\?xml|!DOCTYPE tmx|tmx)\b"), xml_root="tmx"),
    Format("Bitext", "xliff", "xlf xliff sdlxliff mqxliff mxliff", Lazy("bitexts.xliff:read_xliff"),
           Lazy("bitexts.xliff:xliff_lines"), _opens_with(r"<xliff\b"), xml_root="xliff"),
    Format("Bitext", "xliff2", "xliff2", Lazy("bitexts.xliff:read_xliff"),
           Lazy("bitexts.xliff:xliff_lines", version=2), xml_root="xliff"),
    Format("Bitext", "csv", "csv", Lazy("bitexts.spreadsheets:read_csv"), Lazy("bitexts.spreadsheets:csv_lines")),
    Format("Bitext", "xlsx", "xlsx xlsm", Lazy("bitexts.spreadsheets:read_xlsx"),
           Lazy("bitexts.spreadsheets:xlsx_bytes")),
    Format("Bitext", "jsonl", "jsonl ndjson", Lazy("bitexts.jsonl:read_jsonl"), Lazy("bitexts.jsonl:bitext_lines"),
           _opens_with(r'\{\s*"[^"\n]*"\s*:[^\t\n]*(\n|$)'), by_line=True),
    Format("Bitext", "parquet", "parquet", Lazy("bitexts.parquet:read_parquet"), Lazy("bitexts.parquet:parquet_bytes")),
    Format("Bitext", "po", "po pot", Lazy("bitexts.po:read_po"), Lazy("bitexts.po:po_lines")),
    Format("Bitext", "xces", "xces xml", Lazy("bitexts.xces:read_xces"), Lazy("bitexts.xces:xces_files"),
           _opens_with(r"<(!DOCTYPE )?cesAlign\b"), xml_root="cesAlign", endings=(".source.xml", ".target.xml", "")),
    Format("Beads", "beads", "beads", Lazy("alignments.beads:read_bead_file"), Lazy("alignments.beads:bead_lines"),
           _opens_with(r"\[[^\n]*\] *: *\[")),
    Format("Beads", "ladder", "ladder", Lazy("alignments.ladder:read_ladder"), Lazy("alignments.ladder:ladder_lines"),
           Lazy("alignments.ladder:is_ladder")),
    Format("Bitext", "joint", "joint", Lazy("bitexts.fast_align:read_joint"), Lazy("bitexts.fast_align:joint_lines"),
           Lazy("bitexts.fast_align:is_joint"), by_line=True),
    Format("Bitext", "lines", writer=Lazy("bitexts.tsv:side_files"), endings=(".src", ".tgt")),
    Format("Bitext", "moses", writer=Lazy("bitexts.tsv:side_files"), endings=LANGUAGE_ENDINGS),
    Format("Bitext", "review", "json", writer=Lazy("alignments.review_json:bitext_review_lines")),
    Format("Bitext", "beads", writer=Lazy("alignments.beads:bitext_bead_lines")),
    Format("Bitext", "ladder", writer=Lazy("alignments.ladder:bitext_ladder_lines")),
    Format("Bitext", "bucc", writer=Lazy("bitexts.bucc:bucc_lines")),
    Format("Bitext", "bucc-scores", writer=Lazy("bitexts.bucc:bucc_lines", scored=True)),

    Format("Review", "review", "json", Lazy("bitexts.read:read_review_file"),
           Lazy("alignments.review_json:review_lines")),

    Format("Pairing", "tsv", writer=Lazy("bitexts.bucc:pairing_lines")),

    Format("Links", "pharaoh", writer=Lazy("alignments.pharaoh:pharaoh_lines")),
    Format("Links", "jsonl", writer=Lazy("bitexts.jsonl:link_lines")),
    Format("Links", "text", writer=Lazy("alignments.plain:link_lines")),
    Format("Links", "giza", writer=Lazy("alignments.giza:giza_lines"), numbered=True),
    Format("Links", "naacl", writer=Lazy("alignments.naacl:naacl_lines"), numbered=True),

    Format("Lexicon", "tsv", writer=Lazy("bitexts.tsv:lexicon_lines")),
    Format("Lexicon", "full", writer=Lazy("bitexts.tsv:lexicon_lines", full=True)),
    Format("Lexicon", "jsonl", writer=Lazy("bitexts.jsonl:lexicon_lines")),
    Format("Lexicon", "hunalign", writer=Lazy("tables.word_lists:hunalign_lines")),
    Format("Lexicon", "moses", writer=Lazy("write:both_lexical_tables"), endings=(".f2e", ".e2f")),
    Format("Lexicon", "f2e", writer=Lazy("tables.moses_lexicon:lexical_lines")),
    Format("Lexicon", "e2f", writer=Lazy("tables.moses_lexicon:lexical_lines", backward=True)),
    Format("Lexicon", "marian", writer=Lazy("tables.moses_lexicon:lexical_lines", with_null=False)),

    Format("Glossary", "tsv", writer=Lazy("tables.glossary:tsv_lines")),
    Format("Glossary", "xlsx", writer=Lazy("tables.glossary:xlsx_bytes")),
    Format("Glossary", "csv", writer=Lazy("tables.glossary:csv_lines")),
    Format("Glossary", "tbx", writer=Lazy("tables.tbx:tbx_lines")),

    Format("PhraseTable", "moses", writer=Lazy("tables.write_phrases:moses_blocks")),
    Format("PhraseTable", "anymalign", writer=Lazy("tables.write_phrases:anymalign_blocks")),

    Format("Verdicts", "text", writer=Lazy("bitexts.tsv:score_lines")),
    Format("Verdicts", "tsv", writer=Lazy("bitexts.tsv:verdict_lines")),
)  # fmt: skip

FOREIGN_DOCUMENTS = frozenset("doc rtf xls xlsb ods ppt odp pages numbers idml".split())
"""Extensions of documents that we cannot read. As plain text they would fill a corpus with markup."""

FOREIGN_DATA = frozenset(
    """7z arrow avro db dbf feather h5 hdf5 jpeg jpg mdb mo msgpack npy npz orc pickle pkl png properties rar
    resx sdltb sdltm sql sqlite sqlite3 svg tar tbx tex tgz toml ttx utx yaml yml zip""".split()
)
"""Extensions of other formats that programs expect to hold what the name says."""


@cache
def readers(*kinds: str) -> dict[str, Format]:
    """Return the formats that can be read as one of these kinds of result, by name."""
    return {format.name: format for format in FORMATS if format.kind in kinds and format.reader}


def writers(kind: str) -> dict[str, Format]:
    """Return the formats in which this kind of result can be written, by name. The first is the default."""
    return {format.name: format for format in FORMATS if format.kind == kind and format.writer}


@cache
def by_extension(extension: str, *kinds: str) -> Format | None:
    return next((format for format in readers(*kinds).values() if extension in format.extensions.split()), None)


def by_content(lines: list[str], *kinds: str) -> Format | None:
    """`lines` are a file's first."""
    sample = [line for line in lines[:1000] if line.strip()]
    return next((format for format in readers(*kinds).values() if format.sniffer and format.sniffer(sample)), None)


def _in_words(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} or {names[-1]}" if names[1:] else names[0]


def input_help(*kinds: str) -> str:
    return _in_words(list(readers(*kinds)))


def output_help(kind: str, without: Sequence[str] = ()) -> str:
    return _in_words([name for name in writers(kind) if name not in without])

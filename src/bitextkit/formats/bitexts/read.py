"""Choosing the reader for a bitext or a sentence alignment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from bitextkit.core.errors import BitextkitError, check_choice, counted
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.beads import parse_beads
from bitextkit.formats.alignments.ladder import RUNG, parse_ladder
from bitextkit.formats.alignments.review_json import is_review, parse_review
from bitextkit.formats.alignments.review_rows import review_to_bitext
from bitextkit.formats.bitexts.columns import Table, Wanted
from bitextkit.formats.bitexts.fast_align import SEPARATOR, parse_joint
from bitextkit.formats.bitexts.jsonl import jsonl_rows
from bitextkit.formats.bitexts.line_mismatch import find_slip
from bitextkit.formats.bitexts.spreadsheets import csv_rows, xlsx_rows
from bitextkit.formats.bitexts.tsv import quoted_by_spreadsheet, split_cells
from bitextkit.formats.io.reading import (
    extension,
    label,
    read_blocks,
    read_lines,
    read_paged_lines,
    read_text,
    read_text_blocks,
)
from bitextkit.results.beads import Beads
from bitextkit.results.bitext import Bitext
from bitextkit.results.review import Review
from bitextkit.sharding.paged import paged, section
from bitextkit.text.languages import base_language, language_tag, tag_or_none
from bitextkit.text.zawgyi import in_unicode

Alignment = Bitext | Beads | Review
BEAD_FORMATS = ("beads", "ladder")
_BY_LINE, _XML = ("joint", "tsv", "jsonl"), ("tmx", "xliff", "xces")
WHOLE_FILES = ("csv", "xlsx", "po", *_XML)
_OTHER_NAMES = {
    "xlf": "xliff",
    "sdlxliff": "xliff",
    "mqxliff": "xliff",
    "xliff2": "xliff",
    "xml": "xces",
    "pot": "po",
    "xlsm": "xlsx",
}
_OPENS_AS_XML = re.compile(r"\s*<(\?xml|!DOCTYPE (tmx|cesAlign)|tmx|xliff|cesAlign)\b")
_OPENS_AS_JSON = re.compile(r'\s*\{\s*"[^"]*"\s*:')


def named_format(path: PathLike) -> str:
    return _OTHER_NAMES.get(extension(path), extension(path))


def _detect_format(lines: list[str], path: PathLike) -> str:
    if is_review(lines):
        return "review"
    if extension(path) in _BY_LINE + BEAD_FORMATS:
        return extension(path)
    sample = [line for line in lines[:1000] if line.strip()]
    if sample and _OPENS_AS_XML.match(sample[0]):
        return "tmx"
    if sample and _OPENS_AS_JSON.match(sample[0]) and "\t" not in sample[0]:
        return "jsonl"
    if sample and sample[0].lstrip().startswith("[") and "]:[" in sample[0].replace(" ", ""):
        return "beads"
    if sample and all(map(RUNG.fullmatch, sample)):
        return "ladder"
    return "joint" if sum((SEPARATOR in line) - ("\t" in line) for line in sample) >= 0 else "tsv"


def _from_xml(blocks: Iterable[bytes], path: PathLike, wanted: Wanted, encoding: str | None) -> Bitext:
    """The root says which format it is."""
    from bitextkit.formats.bitexts import tmx, xces, xliff
    from bitextkit.formats.io import xml

    found = xml.elements(blocks, label(path), ("tu", "trans-unit", "unit", "linkGrp"), encoding)
    units = chain([first := next(found)], found)
    match xml.local_name(first.getroottree().getroot()):
        case "tmx":
            return tmx.parse_tmx(units, label(path), wanted.languages)
        case "xliff":
            return xliff.parse_xliff(units, label(path))
        case "cesAlign":
            return xces.parse_xces(units, path)
    raise BitextkitError(f"{label(path)} is XML, but not TMX, XLIFF or XCES links. Export it as one of those.")


def _whole_file(path: PathLike, format: str, wanted: Wanted, encoding: str | None) -> Bitext:
    if format == "csv":
        return Table(label(path), wanted).read(csv_rows(path, encoding))
    if format == "po":
        from bitextkit.formats.bitexts.po import parse_po

        return parse_po(read_text(path, encoding), label(path))
    if format == "xlsx":
        bitext = Table(label(path), wanted).read(xlsx_rows(path))
    elif encoding:
        return _from_xml([read_text(path, encoding).encode()], path, wanted, "utf-8")
    else:
        bitext = _from_xml(read_blocks(path), path, wanted, None)
    texts = [*bitext.sources, *bitext.targets]
    texts = texts if encoding else in_unicode(texts, label(path))
    return replace(bitext, sources=texts[: len(bitext)], targets=texts[len(bitext) :])


def _two_files(path: PathLike, target_path: PathLike, encoding: str | None) -> Bitext:
    sides = [read_paged_lines(path, encoding), read_paged_lines(target_path, encoding)]
    # An editor may have left blank lines at the end of one file.
    for side, (own, other) in enumerate((sides, sides[::-1])):
        if 0 < len(own) < len(other) and not any(map(str.strip, section(other, len(own), len(other)))):
            sides[side] = paged(chain(own, [""] * (len(other) - len(own))))
    sources, targets = sides
    if len(sources) != len(targets):
        slip = f" They seem to slip at about line {line:,}." if (line := find_slip(sources, targets)) else ""
        raise BitextkitError(
            f"{label(path)} has {counted(len(sources), 'line')} but {label(target_path)} has {len(targets):,}.{slip} "
            'They must match line by line; run "bitextkit sentences" first.'
        )
    return Bitext.from_lines(sources, targets)


def _by_line(blocks: Iterable[list[str]], format: str, name: str, wanted: Wanted) -> Iterator[Bitext]:
    table, done, keys, quoted = Table(name, wanted, by_line=True), 0, None, None
    for lines in blocks:
        if format == "joint":
            yield Bitext.from_lines(*parse_joint(lines, name, done))
        elif format == "jsonl":
            keys, rows = jsonl_rows(lines, name, done, keys)
            yield table.read(rows, keys)
        else:
            quoted = quoted_by_spreadsheet(lines) if quoted is None else quoted
            yield table.read(list(split_cells(lines, quoted)))
        done += len(lines)


def _parts(
    path: PathLike, format: str | None, wanted: Wanted, encoding: str | None, or_beads: bool, live: bool = False
) -> Iterator[Any]:
    """Yield a file of lines in blocks, and any other alignment whole."""
    if format := _OTHER_NAMES.get(format or "", format):
        check_choice(format, _BY_LINE + WHOLE_FILES + ("review",) + BEAD_FORMATS * or_beads, "format for a bitext")
    if (format or named_format(path)) in WHOLE_FILES:
        yield _whole_file(path, format or named_format(path), wanted, encoding)
        return
    blocks, name = read_text_blocks(path, encoding, live), label(path)
    first = next(blocks, [])
    format, blocks = format or _detect_format(first, path), chain([first], blocks)
    del first
    if format in BEAD_FORMATS and or_beads:
        yield _parse_beads(list(chain.from_iterable(blocks)), path, format)
    elif format == "review":
        yield parse_review(list(chain.from_iterable(blocks)), name)
    elif format == "tmx":
        yield _from_xml(("".join(f"{line}\n" for line in lines).encode() for lines in blocks), path, wanted, "utf-8")
    else:
        yield from _by_line(blocks, format, name, wanted)


def _one_file(path: PathLike, format: str | None, wanted: Wanted, encoding: str | None, or_beads: bool) -> Alignment:
    parts = _parts(path, format, wanted, encoding, or_beads)
    first, second = next(parts), next(parts, None)
    return first if second is None else Bitext.from_parts(chain([first, second], parts))


def _wanted(source_language: str | None, target_language: str | None, columns: Sequence[str] | None) -> Wanted:
    return Wanted((language_tag(source_language), language_tag(target_language)), columns and list(map(str, columns)))


def _as_text(found: Alignment, wanted: Wanted, tokenized: bool) -> Bitext:
    bitext = review_to_bitext(found.kept) if isinstance(found, Review) else found
    assert isinstance(bitext, Bitext)
    return replace(with_languages(bitext, wanted.languages), tokenized=tokenized or bitext.tokenized)


def with_languages(bitext: Bitext, given: Sequence[str | None]) -> Bitext:
    """The user's codes win over the file's, and may turn it round."""
    given = list(map(language_tag, given))
    own = [tag_or_none(code) for code in (bitext.source_language, bitext.target_language)]
    if any(
        code and base_language(code) == base_language(own[1 - n]) != base_language(own[n])
        for n, code in enumerate(given)
    ):
        bitext, own = replace(bitext, sources=bitext.targets, targets=bitext.sources), own[::-1]
    return replace(bitext, source_language=given[0] or own[0], target_language=given[1] or own[1])


def read_alignment(
    path: PathLike, target_path: PathLike | None = None, *, format: str | None = None, encoding: str | None = None,
    source_language: str | None = None, target_language: str | None = None, columns: Sequence[str] | None = None,
) -> Alignment:  # fmt: skip
    """Like `read_bitext`, but beads and reviews come as they are."""
    wanted = _wanted(source_language, target_language, columns)
    found = (
        _one_file(path, format, wanted, encoding, True)
        if target_path is None
        else _two_files(path, target_path, encoding)
    )
    return with_languages(found, wanted.languages) if isinstance(found, Bitext) else found


def read_stream(
    path: PathLike = "-", *, format: str | None = None, tokenized: bool = False, encoding: str | None = None,
    source_language: str | None = None, target_language: str | None = None, columns: Sequence[str] | None = None,
) -> Iterator[Bitext]:  # fmt: skip
    """Like `read_bitext`, but yield the lines of a pipe in parts, as they come."""
    wanted = _wanted(source_language, target_language, columns)
    return (_as_text(part, wanted, tokenized) for part in _parts(path, format, wanted, encoding, False, live=True))


def read_bitext(
    path: PathLike,
    target_path: PathLike | None = None,
    *,
    format: str | None = None,
    tokenized: bool = False,
    encoding: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    columns: Sequence[str] | None = None,
) -> Bitext:
    """Read two files that match line by line, or one of pairs: `|||`, TSV, CSV, XLSX, JSONL, TMX, XLIFF, PO or XCES.

    The languages choose among a file's own, and `columns` among a table's, by heading or by number from 1.
    """
    wanted = _wanted(source_language, target_language, columns)
    found = (
        _one_file(path, format, wanted, encoding, False)
        if target_path is None
        else _two_files(path, target_path, encoding)
    )
    return _as_text(found, wanted, tokenized)


def _parse_beads(lines: list[str], path: PathLike, format: str | None) -> Beads:
    if is_review(lines):
        return parse_review(lines, label(path)).beads()
    format = format or ("ladder" if _detect_format(lines, path) == "ladder" else "beads")
    check_choice(format, BEAD_FORMATS, "format for a sentence alignment")
    return (parse_ladder if format == "ladder" else parse_beads)(lines, label(path))


def read_beads(path: PathLike, *, format: str | None = None, encoding: str | None = None) -> Beads:
    """Read a sentence alignment: beads, a hunalign ladder or a review file."""
    return _parse_beads(read_lines(path, encoding), path, format)

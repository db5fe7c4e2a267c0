"""Choosing the reader for a bitext or a sentence alignment."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, check_choice, checked_keywords, collecting_warnings, counted
from bitextkit.core.paths import PathLike
from bitextkit.formats import registry
from bitextkit.formats.alignments.review_json import is_review, parse_review
from bitextkit.formats.alignments.review_rows import review_to_bitext
from bitextkit.formats.bitexts.fast_align import SEPARATOR
from bitextkit.formats.inputs import BitextFile
from bitextkit.formats.io.reading import extension, label, read_paged_lines
from bitextkit.formats.line_mismatch import find_slip
from bitextkit.formats.registry import Format
from bitextkit.formats.sides import with_languages
from bitextkit.results.beads import Beads
from bitextkit.results.bitext import Bitext, rows_in
from bitextkit.results.review import Review
from bitextkit.sharding.paged import paged, section
from bitextkit.text.languages import language_tag

Alignment = Bitext | Beads | Review
BEAD_FORMATS = tuple(registry.readers("Beads"))
_WITH_TEXT = ("Bitext", "Review")
_ANY_ALIGNMENT = (*_WITH_TEXT, "Beads")


def named_format(path: PathLike) -> Format | None:
    """Return the format of pairs that the file's name implies."""
    return registry.by_extension(extension(path), *_WITH_TEXT)


def whole_file_format(path: PathLike) -> Format | None:
    """Return the format of pairs that the file's name implies, unless it has a pair on each line."""
    format = registry.by_extension(extension(path), "Bitext")
    return format if format and not format.by_line else None


def read_review_file(file: BitextFile) -> Iterator[Review]:
    yield parse_review(file.lines(), file.label)


def _detect_format(file: BitextFile, kinds: Sequence[str]) -> Format:
    if format := whole_file_format(file.path):
        return format
    formats = registry.readers(*_ANY_ALIGNMENT)
    lines = file.first_lines()
    if is_review(lines):
        return formats["review"]
    format = registry.by_extension(extension(file.path), "Bitext", "Beads")
    format = format or registry.by_content(lines, "Bitext", "Beads")
    return format if format and format.kind in kinds else formats["tsv"]


def _by_xml_root(file: BitextFile) -> Format:
    from bitextkit.formats.io.xml import root_name

    root = root_name(file)
    for format in registry.readers("Bitext").values():
        if format.xml_root == root:
            return format
    raise BitextkitError(f"{file.label} is XML, but not TMX, XLIFF or XCES links. Export it as one of those.")


def _parts(file: BitextFile, name: str | None, kinds: Sequence[str]) -> Iterator[Alignment]:
    """Yield a file of lines in blocks, and any other alignment whole. `name` is the format's, if the user gave it."""
    if name:
        formats = registry.readers(*kinds)
        format = formats.get(name) or registry.by_extension(name, "Bitext")
        check_choice(format.name if format else name, formats, "format for a bitext")
    else:
        format = _detect_format(file, kinds)
    if format and format.xml_root:
        format = _by_xml_root(file)
    assert format and format.reader
    if format.by_line:
        file.first_lines()  # So that an empty file has one block too.
    yield from format.reader(file)


def _one_file(file: BitextFile, format: str | None, kinds: Sequence[str]) -> Alignment:
    parts = _parts(file, format, kinds)
    first = next(parts)
    second = next(parts, None)
    if second is None:
        return first
    assert isinstance(first, Bitext)
    joined = Bitext.from_parts(part for part in chain([first, second], parts) if isinstance(part, Bitext))
    return replace(
        joined, source_language=first.source_language, target_language=first.target_language,
        tokenized=first.tokenized, first_line=first.first_line,
    )  # fmt: skip


def _holds_pairs(path: PathLike, lines: Sequence[str]) -> bool:
    """Whether a file that was given as one side is a bitext by itself."""
    sample = [line.strip() for line in lines[:1000] if line.strip()]
    named = registry.by_extension(extension(path), "Bitext")
    if not sample or not (named or sample[2:]):
        return False
    if named and named.name == "jsonl":
        return sample[0].startswith("{")
    separators = ["\t", f" {SEPARATOR} ", *(",;" if named and named.name == "csv" else ())]
    counts = ({line.count(separator) for line in sample} for separator in separators)
    return any(0 not in seen and (bool(named) or len(seen) == 1) for seen in counts)


def is_one_side(path: PathLike, encoding: str | None = None) -> bool:
    """Whether this is a file of lines that are no pairs. A pipe cannot be looked into, and counts as pairs."""
    whole = whole_file_format(path)
    if not Path(path).is_file() or (whole and whole.name != "csv"):
        return False
    file = BitextFile(path, encoding)
    with collecting_warnings():  # They come again when the file is read.
        lines = [line for line in file.first_lines()[:1000] if line.strip()]
    if whole:
        return bool(lines) and not any(separator in lines[0] for separator in ",;\t") and not _holds_pairs(path, lines)
    if not lines:
        return named_format(path) is None
    pairs = sum("\t" in line or SEPARATOR in line for line in lines)
    return _detect_format(file, _WITH_TEXT).name in ("tsv", "joint") and 2 * pairs <= len(lines)


def _two_files(file: BitextFile, target_path: PathLike, format: str | None) -> Bitext:
    paths = (file.path, target_path)
    two_bitexts = BitextkitError(
        f"{file.label} and {label(target_path)} are not the two sides of one text, a sentence a line: they look like "
        "files of pairs. Give one of them at a time, or if they are two sides, add --from lines."
    )
    named = [row for row in map(whole_file_format, paths) if row and row.name not in ("csv", "xces")]
    if named and format != "lines":
        raise two_bitexts
    sides = [read_paged_lines(path, file.encoding, packed=True) for path in paths]
    if format != "lines" and all(map(_holds_pairs, paths, sides)):
        raise two_bitexts
    # An editor may have left blank lines at the end of one file.
    for side, (lines, other) in enumerate((sides, sides[::-1])):
        if 0 < len(lines) < len(other) and not any(map(str.strip, section(other, len(lines), len(other)))):
            sides[side] = paged(chain(lines, [""] * (len(other) - len(lines))))
    sources, targets = sides
    if len(sources) != len(targets):
        line = find_slip(sources, targets)
        slip = f" They seem to slip at about line {line:,}." if line else ""
        raise BitextkitError(
            f"{file.label} has {counted(len(sources), 'line')} but {label(target_path)} has {len(targets):,}.{slip} "
            'They must match line by line; run "bitextkit sentences" first.'
        )
    return Bitext.from_lines(sources, targets)


def _file(
    path: PathLike, encoding: str | None, languages: Sequence[str | None], columns: Sequence[str] | None,
    live: bool = False,
) -> BitextFile:  # fmt: skip
    return BitextFile(path, encoding, list(map(language_tag, languages)), columns and list(map(str, columns)), live)


def _as_text(alignment: Alignment, file: BitextFile, tokenized: bool) -> Bitext:
    bitext = review_to_bitext(alignment.kept) if isinstance(alignment, Review) else alignment
    assert isinstance(bitext, Bitext)
    return replace(with_languages(bitext, file.languages, file.label), tokenized=tokenized or bitext.tokenized)


def read_alignment(
    path: PathLike, target_path: PathLike | None = None, *, format: str | None = None, encoding: str | None = None,
    source_language: str | None = None, target_language: str | None = None, columns: Sequence[str] | None = None,
) -> Alignment:  # fmt: skip
    """Like `read_bitext`, but beads and reviews come as they are."""
    file = _file(path, encoding, (source_language, target_language), columns)
    result = _one_file(file, format, _ANY_ALIGNMENT) if target_path is None else _two_files(file, target_path, format)
    return with_languages(result, file.languages, file.label) if isinstance(result, Bitext) else result


def read_stream(
    path: PathLike = "-", *, format: str | None = None, tokenized: bool = False, encoding: str | None = None,
    source_language: str | None = None, target_language: str | None = None, columns: Sequence[str] | None = None,
) -> Iterator[Bitext]:  # fmt: skip
    """Like `read_bitext`, but yield the lines of a pipe in parts, as they come."""
    file = _file(path, encoding, (source_language, target_language), columns, live=True)
    return (_as_text(part, file, tokenized) for part in _parts(file, format, _WITH_TEXT))


def read_as_declared(path: PathLike, languages: Sequence[str | None], encoding: str | None) -> Iterator[Bitext]:
    """Yield a bitext in parts. The `languages` choose among the file's, but are not given to one that names none."""
    file = _file(path, encoding, languages, None)
    for part in _parts(file, None, _WITH_TEXT):
        bitext = review_to_bitext(part.kept) if isinstance(part, Review) else part
        assert isinstance(bitext, Bitext)
        yield bitext


@checked_keywords
def read_bitext(
    path: PathLike | Iterable[Mapping[str, Any]],
    target_path: PathLike | None = None,
    *,
    format: str | None = None,
    tokenized: bool = False,
    encoding: str | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    columns: Sequence[str] | None = None,
) -> Bitext:
    """Read two files that match line by line, or one of pairs: a table, JSONL, TMX, XLIFF, PO, XCES or `|||`.

    The languages choose among a file's own, and `columns` among a table's, by heading or by number from 1.
    In place of a path it takes a table in memory: dicts, a DataFrame or a `datasets` set.
    """
    if not isinstance(path, str | os.PathLike):
        from bitextkit.formats.bitexts.jsonl import bitext_of_records

        table = _file("The table", encoding, (source_language, target_language), columns)
        return _as_text(bitext_of_records(rows_in(path), table), table, tokenized)
    file = _file(path, encoding, (source_language, target_language), columns)
    result = _one_file(file, format, _WITH_TEXT) if target_path is None else _two_files(file, target_path, format)
    return _as_text(result, file, tokenized)


def read_beads(path: PathLike, *, format: str | None = None, encoding: str | None = None) -> Beads:
    """Read a sentence alignment: beads, a hunalign ladder or a review file."""
    file = BitextFile(path, encoding)
    if is_review(file.first_lines()):
        return next(read_review_file(file)).beads()
    formats = registry.readers("Beads")
    detected = registry.by_extension(extension(path), "Beads") or registry.by_content(file.first_lines(), "Beads")
    name = format or (detected.name if detected else "beads")
    check_choice(name, formats, "format for a sentence alignment")
    reader = formats[name].reader
    assert reader
    beads: Beads = next(reader(file))
    return beads

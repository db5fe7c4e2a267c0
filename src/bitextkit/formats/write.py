"""Choosing the writer for a result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments import giza, naacl, plain, review_json as reviews
from bitextkit.formats.alignments.beads import bead_lines
from bitextkit.formats.alignments.ladder import ladder_lines
from bitextkit.formats.bitexts import bucc as pairs, fast_align as joint, jsonl, po, spreadsheets, tmx, tsv, xces, xliff
from bitextkit.formats.io.reading import STANDARD_STREAM, extension
from bitextkit.formats.io.writing import write_files, write_parts
from bitextkit.formats.tables import moses_lexicon as moses, word_lists
from bitextkit.results.beads import Beads
from bitextkit.results.bitext import Bitext
from bitextkit.results.document import Document, Pairing
from bitextkit.results.lexicon import Lexicon
from bitextkit.results.links import Links
from bitextkit.results.phrase_table import PhraseTable
from bitextkit.results.review import Review
from bitextkit.results.scored_pairs import Verdicts
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.paged import rows_of
from bitextkit.sharding.sharded_result import InShards


def _on_demand(module: str, name: str) -> Callable[[Any], Iterable[str | memoryview]]:
    """For the writers that have kernels: numba takes longer to import than most files take to write."""
    return lambda result: getattr(import_module(f"bitextkit.formats.{module}"), name)(result)


# The first format of each kind is its default.
_WRITERS: dict[type, dict[str, Callable[[Any], Iterable[str | memoryview]]]] = {
    Document: {"text": plain.sentence_lines, "jsonl": jsonl.document_lines},
    TokenizedText: {"text": plain.token_lines, "jsonl": jsonl.token_lines},
    Bitext: {
        "tsv": tsv.bitext_lines,
        "tmx": tmx.tmx_lines,
        "jsonl": jsonl.bitext_lines,
        "joint": joint.joint_lines,
        "csv": spreadsheets.csv_lines,
        "xlsx": spreadsheets.xlsx_bytes,
        "xliff": xliff.xliff_lines,
        "xliff2": partial(xliff.xliff_lines, version=2),
        "po": po.po_lines,
        "beads": lambda bitext: bead_lines(bitext.beads()),
        "ladder": lambda bitext: ladder_lines(bitext.beads()),
        "review": reviews.bitext_review_lines,
        "bucc": pairs.bucc_lines,
        "bucc-scores": lambda bitext: pairs.bucc_lines(bitext, scored=True),
    },
    Review: {"review": reviews.review_lines},
    Pairing: {"tsv": pairs.pairing_lines},
    Beads: {"beads": bead_lines, "ladder": ladder_lines},
    Links: {
        "pharaoh": _on_demand("alignments.pharaoh", "pharaoh_lines"),
        "jsonl": jsonl.link_lines,
        "text": plain.link_lines,
        "giza": giza.giza_lines,
        "naacl": naacl.naacl_lines,
    },
    Lexicon: {
        "tsv": tsv.lexicon_lines,
        "full": partial(tsv.lexicon_lines, full=True),
        "jsonl": jsonl.lexicon_lines,
        "hunalign": word_lists.hunalign_lines,
        "f2e": moses.lexical_lines,
        "e2f": partial(moses.lexical_lines, backward=True),
        "marian": partial(moses.lexical_lines, with_null=False),
    },
    PhraseTable: {name: _on_demand("tables.write_phrases", f"{name}_blocks") for name in ("moses", "anymalign")},
    Verdicts: {"text": lambda verdicts: map("{:.4f}".format, rows_of(verdicts.scores)), "tsv": tsv.verdict_lines},
}
_NUMBERED = ("giza", "naacl")
# A file with one of these names must not be filled with a default format.
_PROMISES = frozenset("csv docx html json jsonl ods odt pdf po tmx xlf xliff xls xlsx xml zip".split())


# These formats are several files, named by adding to the path.
_SEVERAL: dict[tuple[type, str], Sequence[str]] = {
    (Lexicon, "moses"): (".f2e", ".e2f"),
    (Bitext, "lines"): (".src", ".tgt"),
    (Bitext, "xces"): (".source.xml", ".target.xml", ""),
}


def choose_format(kind: type, path: PathLike, format: str | None = None) -> str:
    """Return `format`, else the one that the file's name implies, else the default for this kind of result."""
    if kind not in _WRITERS:
        raise BitextkitError(f"There is no file format for a {kind.__name__}.")
    formats = [*_WRITERS[kind], *(name for own, name in _SEVERAL if own is kind)]
    named = {"xlf": "xliff", "json": "review" if "review" in formats else "json"}.get(extension(path), extension(path))
    chosen = format or (named if named in (*_WRITERS[kind], "xces") or named in _PROMISES else formats[0])
    check_choice(chosen, formats, "format for this output")
    return chosen


def files_for(kind: type, path: PathLike, format: str) -> list[PathLike]:
    if (kind, format) not in _SEVERAL:
        return [path]
    if path == STANDARD_STREAM:
        raise BitextkitError(f"The format {format} is several files. Give the start of their names with -o.")
    start = str(Path(path, "lex") if kind is Lexicon and Path(path).is_dir() else path)
    return [start.removesuffix(".xml") + ending if ending else path for ending in _SEVERAL[kind, format]]


def _lines_of_parts(parts: Iterable[Any], kind: type, format: str) -> Iterator[Iterable[str | memoryview]]:
    lines: Callable[..., Iterable[str | memoryview]] = _WRITERS[kind][format]
    done = 0
    for part in parts:
        yield lines(part, done) if format in _NUMBERED else lines(part)
        done += len(part)


def _kind(result: object) -> type:
    return next((kind for kind in _WRITERS if isinstance(result, kind)), type(result))


def _contents(result: Any, format: str, files: Sequence[PathLike]) -> list[Iterable[str | memoryview]]:
    if len(files) == 1:
        parts = (shard() for shard in result.shards()) if isinstance(result, InShards) else [result]
        return [chain.from_iterable(_lines_of_parts(parts, _kind(result), format))]
    if format == "moses":
        return [_WRITERS[Lexicon][part](result) for part in ("f2e", "e2f")]
    if format == "lines":
        return [map(tsv.one_line, side) for side in (result.sources, result.targets)]
    return [xces.sentence_lines(result, 0), xces.sentence_lines(result, 1), xces.link_lines(result, *files[:2])]


def write(result: object, path: PathLike, format: str | None = None) -> None:
    if type(result) is PhraseTable and len(result.sides) > 2:
        format = format or "anymalign"
    files = files_for(_kind(result), path, format := choose_format(_kind(result), path, format))
    write_files(zip(files, _contents(result, format, files), strict=True))


def write_stream(parts: Iterable[Links], path: PathLike, format: str) -> None:
    """Each part is passed on as soon as it is written."""
    write_parts(path, _lines_of_parts(parts, Links, format))

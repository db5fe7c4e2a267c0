"""Choosing the writer for a result."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from bitextkit.core.beads import Beads
from bitextkit.core.bitext import Bitext
from bitextkit.core.document import Document, Pairing
from bitextkit.core.errors import BitextkitError, check_choice
from bitextkit.core.lexicon import Lexicon
from bitextkit.core.links import Links
from bitextkit.core.phrases import PhraseTable
from bitextkit.core.result import PathLike
from bitextkit.core.tokens import TokenizedText
from bitextkit.core.verdicts import Verdicts
from bitextkit.formats import giza, jsonl, moses, naacl, pairs, pharaoh, phrase_tables, plain, tmx, tsv, word_lists
from bitextkit.formats.beads import bead_lines
from bitextkit.formats.files import STANDARD_STREAM, extension, write_lines
from bitextkit.formats.ladder import ladder_lines

# The first format of each kind is its default.
_WRITERS: dict[type, dict[str, Callable[[Any], Iterable[str | memoryview]]]] = {
    Document: {"text": plain.sentence_lines, "jsonl": jsonl.document_lines},
    TokenizedText: {"text": plain.token_lines, "jsonl": jsonl.token_lines},
    Bitext: {
        "tsv": tsv.bitext_lines,
        "tmx": tmx.tmx_lines,
        "jsonl": jsonl.bitext_lines,
        "beads": lambda bitext: bead_lines(bitext.beads()),
        "ladder": lambda bitext: ladder_lines(bitext.beads()),
        "bucc": pairs.bucc_lines,
        "bucc-scores": lambda bitext: pairs.bucc_lines(bitext, scored=True),
    },
    Pairing: {"tsv": pairs.pairing_lines},
    Beads: {"beads": bead_lines, "ladder": ladder_lines},
    Links: {
        "pharaoh": pharaoh.pharaoh_lines,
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
    PhraseTable: {"moses": moses.table_blocks, "anymalign": phrase_tables.anymalign_lines},
    Verdicts: {"text": lambda verdicts: map("{:.4f}".format, verdicts.scores.tolist()), "tsv": tsv.verdict_lines},
}
# A file with one of these names must not be filled with a default format.
_PROMISES = frozenset("csv docx html json jsonl ods odt pdf po tmx xlf xliff xls xlsx xml zip".split())


def choose_format(kind: type, path: PathLike, format: str | None = None) -> str:
    """Return `format`, else the one that the file's name implies, else the default for this kind of result."""
    if kind not in _WRITERS:
        raise BitextkitError(f"There is no file format for a {kind.__name__}.")
    formats, named = _WRITERS[kind], extension(path)
    chosen = format or (named if named in formats or named in _PROMISES else next(iter(formats)))
    check_choice(chosen, [*formats, *["moses"] * (kind is Lexicon)], "format for this output")
    return chosen


def files_for(kind: type, path: PathLike, format: str) -> list[tuple[PathLike, str]]:
    """Return each file to write, with its format. Moses's lexical tables are two, named by a prefix or a folder."""
    if (kind, format) != (Lexicon, "moses"):
        return [(path, format)]
    if path == STANDARD_STREAM:
        raise BitextkitError("Moses's lexical tables are two files. Name them with -o lex, or use --to f2e or e2f.")
    return [(f"{Path(path, 'lex') if Path(path).is_dir() else path}.{part}", part) for part in ("f2e", "e2f")]


def write(result: object, path: PathLike, format: str | None = None) -> None:
    if isinstance(result, PhraseTable) and len(result.sides) > 2:
        format = format or "anymalign"
    for file, chosen in files_for(type(result), path, choose_format(type(result), path, format)):
        write_lines(file, _WRITERS[type(result)][chosen](result))

"""The options of the commands that align sentences."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from typing import Any

import bitextkit as bk
from bitextkit.cli.options.common import given
from bitextkit.cli.options.documents import (
    add_documents_to_read,
    add_evidence_options,
    add_pairing,
    pairing_options,
    reading_options,
)
from bitextkit.cli.options.paths import InputFiles, InputPath
from bitextkit.sentences.methods import SENTENCE_METHODS


def add_sentence_options(parser: ArgumentParser, more_methods: Iterable[str] = (), needs_target: bool = True) -> None:
    add_documents_to_read(parser, "a text, HTML or subtitle file, or a folder of them", "its translation", needs_target)
    parser.add_argument(
        "--method",
        choices=[*dict.fromkeys([*SENTENCE_METHODS, *more_methods])],
        default="auto",
        metavar="NAME",
        help=f"{', '.join(SENTENCE_METHODS)} (default: auto)",
    )
    parser.add_argument(
        "--reordered", action=BooleanOptionalAction, help="find moved blocks (default: yes, but not for a ladder)"
    )
    parser.add_argument(
        "--fixed",
        type=InputPath,
        metavar="FILE",
        help="keep a saved review's confirmed rows, or all of a file's beads or pairs",
    )
    add_evidence_options(parser)
    add_pairing(parser)
    beside = parser.add_argument_group(
        "files with a line for each sentence",
        "For folders, give a folder or a pattern such as '*.mt'; files match by stem.",
    )
    beside.add_argument("--translation", type=InputFiles, metavar="FILE", help="a machine translation of the source")
    beside.add_argument("--times", type=InputFiles, nargs=2, metavar=("SRC", "TGT"), help="start and end in seconds")
    beside.add_argument(
        "--labels", type=InputFiles, nargs=2, metavar=("SRC", "TGT"), help="a speaker, verse or article id"
    )
    beside.add_argument(
        "--vectors", type=InputFiles, nargs=2, metavar=("SRC", "TGT"), help="sentence vectors: .npy or raw float32"
    )


def read_fixed(arguments: Namespace) -> bk.Review | bk.Beads | bk.Bitext | None:
    from bitextkit.formats.bitexts.read import read_alignment

    return read_alignment(arguments.fixed, encoding=arguments.encoding) if arguments.fixed else None


def input_options(arguments: Namespace) -> dict[str, Any]:
    """Return the arguments of `read_pairs`, without the evidence."""
    return (
        reading_options(arguments)
        | pairing_options(arguments)
        | given(arguments, ("translation", "times", "labels", "vectors"))
    )

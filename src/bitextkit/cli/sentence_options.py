"""The options of the commands that align sentences."""

from argparse import ArgumentParser, Namespace
from typing import Any

import bitextkit as bk
from bitextkit.cli.options import add_encoder, add_evidence, add_languages, read_encoder, read_evidence
from bitextkit.sentences.methods import SENTENCE_METHODS


def add_sentence_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a text or subtitle file, or a folder of them")
    parser.add_argument(
        "target", metavar="TARGET", help="its translation; in folders, files with the same stem are partners"
    )
    parser.add_argument("--presplit", action="store_true", help="each line is a sentence")
    for side in ("source", "target"):
        parser.add_argument(f"--{side}-glob", metavar="PATTERN", help=f"read only the {side} files that match")
    add_languages(parser)
    parser.add_argument(
        "--method",
        choices=SENTENCE_METHODS,
        default="auto",
        metavar="NAME",
        help=f"{', '.join(SENTENCE_METHODS)} (default: auto)",
    )
    parser.add_argument("--reordered", action="store_true", help="allow moved blocks")
    add_evidence(parser)
    parser.add_argument("--model", metavar="FILE", help="a saved word model, as more evidence")
    add_encoder(parser)
    beside = parser.add_argument_group(
        "files with a line for each sentence",
        "For folders, give a folder or a pattern such as '*.mt'; files match by stem.",
    )
    beside.add_argument("--translation", metavar="FILE", help="a machine translation of the source")
    beside.add_argument("--times", nargs=2, metavar=("SRC", "TGT"), help="start and end in seconds")
    beside.add_argument("--labels", nargs=2, metavar=("SRC", "TGT"), help="a speaker, verse or article id")
    beside.add_argument("--vectors", nargs=2, metavar=("SRC", "TGT"), help="sentence vectors: .npy or raw float32")


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """Return the arguments of `read_pairs`."""
    names = ("presplit", "source_glob", "target_glob", "encoding", "translation", "times", "labels", "vectors")
    languages = {"source_language": arguments.source_lang, "target_language": arguments.target_lang}
    return {name: getattr(arguments, name) for name in names} | languages


def aligning_options(arguments: Namespace) -> dict[str, Any]:
    """Return the arguments of `align_sentences`."""
    helpers = {"model": bk.load_model(arguments.model) if arguments.model else None, "encoder": read_encoder(arguments)}
    return {"method": arguments.method, "reordered": arguments.reordered, **helpers, **read_evidence(arguments)}

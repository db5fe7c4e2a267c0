"""The options of the commands that read documents and pair them."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Callable
from typing import Any

import bitextkit as bk
from bitextkit.cli.options.common import add_encoder, add_evidence, add_languages, given, read_encoder, read_evidence
from bitextkit.cli.options.paths import InputFiles, InputPath
from bitextkit.core.errors import counted, warn
from bitextkit.documents.methods import WAYS


def add_documents_to_read(parser: ArgumentParser, source: str, target: str, needs_target: bool = True) -> None:
    parser.add_argument("source", type=InputFiles, metavar="SOURCE", help=source)
    parser.add_argument("target", type=InputFiles, metavar="TARGET", nargs=None if needs_target else "?", help=target)
    parser.add_argument("--presplit", action="store_true", help="each line is a sentence")
    for side in ("source", "target"):
        parser.add_argument(f"--{side}-glob", metavar="PATTERN", help=f"read only the {side} files that match")
    add_languages(parser)


def reading_options(arguments: Namespace) -> dict[str, Any]:
    languages = {"source_language": arguments.source_lang, "target_language": arguments.target_lang}
    return (
        given(arguments, ("presplit", "source_glob", "target_glob", "encoding"))
        | languages
        | getattr(arguments, "errors", {})
    )


def reporting_unreadable(command: Callable[[Namespace], None]) -> Callable[[Namespace], None]:
    """Let a command pass over the files of a folder that it cannot read, and fail once the rest is finished."""

    def run(arguments: Namespace) -> None:
        errors: list[bk.BitextkitError] = []
        arguments.errors = {"on_error": errors.append}
        command(arguments)
        for error in errors:
            warn(str(error))
        if errors:
            raise bk.BitextkitError(f"{counted(len(errors), 'file')} could not be read; the rest is finished.")

    return run


def add_pairing(parser: ArgumentParser) -> _ArgumentGroup:
    group = parser.add_argument_group("pairing the documents of two folders")
    group.add_argument("--by", choices=WAYS, help="auto (the default) goes by names, and by content for the rest")
    group.add_argument(
        "--pairs", type=InputPath, metavar="FILE", help="the partners' names, paths, titles or URLs, tab-separated"
    )
    group.add_argument("--window", type=int, metavar="DAYS", help="partners' dates differ by at most so much")
    group.add_argument(
        "--dates",
        type=InputPath,
        nargs=2,
        metavar=("SRC", "TGT"),
        help="name<TAB>date, where names and pages have none",
    )
    return group


def pairing_options(arguments: Namespace) -> dict[str, Any]:
    return given(arguments, ("by", "pairs", "window", "dates"))


def add_evidence_options(parser: ArgumentParser) -> None:
    add_evidence(parser)
    parser.add_argument("--model", type=InputPath, metavar="FILE", help="a saved word model, as more evidence")
    add_encoder(parser)


def evidence_options(arguments: Namespace) -> dict[str, Any]:
    """Return the `dictionary`, `parallel`, `model` and `encoder` arguments of the Python functions."""
    model = bk.load_model(arguments.model) if arguments.model else None
    return {"model": model, "encoder": read_encoder(arguments), **read_evidence(arguments)}

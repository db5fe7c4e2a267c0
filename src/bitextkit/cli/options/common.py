"""Options that mean the same in every command."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter, _ActionsContainer, _SubParsersAction
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import bitextkit as bk
from bitextkit.cli.options.paths import InputPath, OutputName, OutputPath, input_paths
from bitextkit.formats import registry

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
BITEXTS = registry.input_help("Bitext")
BITEXT_OUTPUTS = registry.output_help("Bitext", without=("beads", "ladder", "bucc", "bucc-scores")).replace(
    " or ", ", "
)
_SHARDED = ("run", "sentences", "mine", "words", "terms", "lexicon", "phrases", "score", "merge")


def add_command(
    commands: Commands, name: str, summary: str, examples: Sequence[str], command: Callable[[Namespace], object]
) -> ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:" + "".join(f"\n  bitextkit {example}" for example in examples),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command=command)
    general = parser.add_argument_group("general options")
    general.add_argument("--encoding", metavar="NAME", help="the input's encoding (default: detected)")
    general.add_argument("--threads", metavar="N", type=int, help="use at most N threads (default: one for each core)")
    if name in _SHARDED:
        large = parser.add_argument_group("large corpora")
        large.add_argument("--memory", metavar="SIZE", help="such as 4GB (default: 60%% of what the machine has)")
        large.add_argument(
            "--cluster", metavar="ADDRESS", help="a Dask scheduler, or local to start one; needs bitextkit[cluster]"
        )
        large.add_argument(
            "--scratch", metavar="DIR", help="where shards wait; shared, for a cluster (default: the temporary folder)"
        )
    general.add_argument("-q", "--quiet", action="store_true", help="show no progress, only warnings and errors")
    return parser


def add_family(commands: Commands, name: str, summary: str, example: str) -> Commands:
    """Add a command that has commands of its own."""
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = commands.add_parser(name, help=summary, description=description, epilog=f"example: bitextkit {example}")
    return parser.add_subparsers(title="commands", metavar="COMMAND", required=True)


def add_output_path(parser: ArgumentParser, path_type: type = OutputPath) -> None:
    parser.add_argument(
        "-o", "--output", type=path_type, metavar="PATH", default="-", help="where to write (default: stdout)"
    )


def add_figures_output(parser: ArgumentParser) -> None:
    """The parser's command returns figures, which are then written."""
    parser.set_defaults(command=partial(_write_figures, parser.get_default("command")))
    parser.add_argument("--json", action="store_true", help="write JSON instead of a table")
    add_output_path(parser)


def _write_figures(measure: Callable[[Namespace], Mapping[str, Any]], arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import write_lines

    scores = measure(arguments)
    write_lines(
        arguments.output, [json.dumps(dict(scores), indent=2, ensure_ascii=False) if arguments.json else repr(scores)]
    )


def add_output(parser: ArgumentParser, formats: str, path_type: type = OutputName) -> None:
    add_output_path(parser, path_type)
    parser.add_argument(
        "--to", metavar="FORMAT", help=f"{formats}; by default the output's name decides, else the first"
    )


def add_languages(parser: ArgumentParser) -> None:
    for side in ("source", "target"):
        parser.add_argument(f"--{side}-lang", metavar="CODE", help=f"the {side}'s BCP 47 code (optional)")


def add_documents(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--documents",
        type=InputPath,
        nargs=2,
        metavar=("SRC", "TGT"),
        help="the files that were aligned, a sentence a line",
    )


def read_documents(arguments: Namespace) -> tuple[bk.Document, bk.Document]:
    source, target = (
        bk.read_document(path, presplit=True, encoding=arguments.encoding) for path in arguments.documents
    )
    return source, target


def add_reading(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="format", metavar="FORMAT", help="the input's format (default: detected)")
    parser.add_argument(
        "--columns", nargs=2, metavar=("SRC", "TGT"), help="a table's two columns: headings, or numbers from 1"
    )
    add_languages(parser)


def reading(arguments: Namespace) -> dict[str, Any]:
    languages = {"source_language": arguments.source_lang, "target_language": arguments.target_lang}
    return given(arguments, ("format", "columns", "encoding")) | languages


def add_corpus(parser: ArgumentParser, others: str = "", optional: bool = False) -> None:
    about = f"{others}pairs as {BITEXTS}; - is stdin"
    parser.add_argument("corpus", type=InputPath, metavar="CORPUS", nargs="?" if optional else None, help=about)
    parser.add_argument(
        "target", type=InputPath, metavar="TARGET", nargs="?", help="the target lines, if CORPUS holds only the source"
    )
    add_reading(parser)
    parser.add_argument("--tokenized", action="store_true", help="only ASCII blanks and tabs split tokens")


def read_corpus(arguments: Namespace) -> bk.Bitext:
    return bk.read_bitext(arguments.corpus, arguments.target, tokenized=arguments.tokenized, **reading(arguments))


def add_evidence(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dictionary",
        type=InputPath,
        metavar="FILE",
        help='word pairs: source<TAB>target, or hunalign\'s "target @ source"',
    )
    parser.add_argument(
        "--parallel",
        type=InputPath,
        nargs="+",
        metavar="FILE",
        action="append",
        default=[],
        help="more parallel text to learn from, which is not output: a bitext, a run's folder, or two files of lines",
    )


def _read_parallel(arguments: Namespace) -> bk.Bitext:
    from bitextkit.corpora.join import join_bitexts

    languages = [getattr(arguments, f"{side}_lang", None) for side in ("source", "target")]
    parallel = join_bitexts(arguments.parallel, languages, arguments.encoding)
    return replace(parallel, tokenized=getattr(arguments, "tokenized", False))


def read_evidence(arguments: Namespace) -> dict[str, Any]:
    """Return the `dictionary` and `parallel` arguments of the Python functions."""
    return {
        "dictionary": bk.read_dictionary(arguments.dictionary, encoding=arguments.encoding)
        if arguments.dictionary
        else (),
        "parallel": _read_parallel(arguments) if arguments.parallel else None,
    }


def add_encoder(group: _ActionsContainer) -> None:
    group.add_argument(
        "--encoder", metavar="NAME", help="labse, mbert, xlmr, a hub id or a folder; needs bitextkit[neural]"
    )
    group.add_argument(
        "--device",
        choices=("cuda", "mps", "cpu"),
        help="where the encoder runs (default: the best that is installed); a GPU needs bitextkit[neural-gpu]",
    )
    group.add_argument(
        "--precision",
        choices=("int8", "float16", "float32"),
        help="of the encoder (default: float16 on a GPU, and int8 on the CPU for the three named ones)",
    )
    group.add_argument(
        "--cache", metavar="DIR", help="keep the encoder's vectors here for later runs; they reveal the text"
    )


def read_encoder(arguments: Namespace) -> bk.Encoder | None:
    settings = given(arguments, ("device", "precision", "cache"))
    if arguments.encoder is not None:
        return bk.Encoder(arguments.encoder, **settings)
    for option in settings:
        raise bk.BitextkitError(f"--{option} is for an encoder. Add one, such as --encoder labse.")
    return None


def add_preprocessing(group: _ActionsContainer) -> None:
    group.add_argument("--lowercase", action="store_true", default=None, help="put the words in lower case")
    group.add_argument(
        "--letters-only", action="store_true", default=None, help="drop punctuation, digits and special characters"
    )
    group.add_argument("--bpe", type=int, metavar="N", help="learn N byte-pair merges, and cut words by them")


PREPROCESSING = ("lowercase", "letters_only", "bpe")


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return those of the options that the user gave."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def known_languages(arguments: Namespace) -> list[str | None] | None:
    """Return the two languages, if the user gave both."""
    from bitextkit.text.languages import language_tag

    languages = [language_tag(getattr(arguments, f"{side}_lang", None)) for side in ("source", "target")]
    return languages if all(languages) else None


def checked_format(arguments: Namespace, kind: type) -> str:
    """Return the output's format, and fail now if the output could not be written later."""
    from bitextkit.formats.io.writing import check_output
    from bitextkit.formats.write import choose_format, files_for

    format = choose_format(kind, arguments.output, arguments.to)
    for path in files_for(kind, arguments.output, format, known_languages(arguments)):
        check_output(path, input_paths(arguments))
    return format

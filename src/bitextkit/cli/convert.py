"""bitextkit convert"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options import (
    Commands,
    add_command,
    add_documents,
    add_languages,
    add_output,
    checked_format,
    read_documents,
)


def register(commands: Commands) -> None:
    examples = [
        "convert corpus.tsv --source-lang en --target-lang fil -o corpus.tmx",
        "convert gold.ladder --to beads",
        "convert gold.beads --documents a.en a.fil --to tsv",
    ]
    parser = add_command(
        commands, "convert", "write a bitext or a sentence alignment in another format", examples, _convert
    )
    parser.add_argument("corpus", metavar="FILE", help="a bitext, beads or a ladder; - is stdin")
    parser.add_argument("target", metavar="TARGET", nargs="?", help="the target lines, if FILE holds only the source")
    parser.add_argument(
        "--from", dest="format", metavar="FORMAT", help="joint (|||), tsv, beads or ladder (default: detected)"
    )
    add_documents(parser)
    add_output(parser, "tsv, tmx, jsonl, beads or ladder")
    add_languages(parser)


def _convert(arguments: Namespace) -> None:
    from dataclasses import replace

    from bitextkit.formats.readers import BEAD_FORMATS, read_bitext_or_beads
    from bitextkit.text.languages import language_tag

    result = read_bitext_or_beads(
        arguments.corpus, arguments.target, format=arguments.format, encoding=arguments.encoding
    )
    format = checked_format(arguments, bk.Bitext)
    if isinstance(result, bk.Beads) != (format in BEAD_FORMATS):
        if not arguments.documents:
            raise bk.BitextkitError(
                f"To write {arguments.corpus} as {format}, name the two aligned files with --documents, or "
                "choose another format with --to."
            )
        documents = read_documents(arguments)
        result = (
            bk.beads_to_text(result, *documents)
            if isinstance(result, bk.Beads)
            else bk.text_to_beads(result, *documents)
        )
    if isinstance(result, bk.Bitext):
        result = replace(
            result,
            source_language=language_tag(arguments.source_lang),
            target_language=language_tag(arguments.target_lang),
        )
    result.write(arguments.output, format)

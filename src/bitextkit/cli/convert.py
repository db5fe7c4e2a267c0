"""bitextkit convert"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_documents,
    add_output,
    add_reading,
    checked_format,
    read_documents,
    reading,
)
from bitextkit.cli.options.paths import InputPath
from bitextkit.cli.options.properties import add_properties, read_properties
from bitextkit.formats import registry


def register(commands: Commands) -> None:
    examples = [
        "convert corpus.tsv --source-lang en --target-lang fil -o corpus.tmx",
        "convert gold.ladder --to beads",
        "convert gold.beads --documents a.en a.fil --to tsv",
    ]
    parser = add_command(
        commands, "convert", "write a bitext or a sentence alignment in another format", examples, _convert
    )
    parser.add_argument(
        "corpus", type=InputPath, metavar="FILE", help=f"{registry.input_help('Bitext', 'Review', 'Beads')}; - is stdin"
    )
    parser.add_argument(
        "target", type=InputPath, metavar="TARGET", nargs="?", help="the target lines, if FILE holds only the source"
    )
    add_reading(parser)
    add_documents(parser)
    add_properties(parser)
    add_output(parser, registry.output_help("Bitext"))


def _convert(arguments: Namespace) -> None:
    from bitextkit.formats.alignments.review_rows import review_to_bitext
    from bitextkit.formats.bitexts.read import BEAD_FORMATS, read_alignment
    from bitextkit.formats.sides import with_languages

    format = checked_format(arguments, bk.Bitext)
    properties = read_properties(arguments, format)
    languages = (arguments.source_lang, arguments.target_lang)
    result = read_alignment(arguments.corpus, arguments.target, **reading(arguments))
    if isinstance(result, bk.Review) and format != "review":
        numbered = format in BEAD_FORMATS and not arguments.documents
        result = (
            result.beads() if numbered else with_languages(review_to_bitext(result.kept), languages, arguments.corpus)
        )
    if not isinstance(result, bk.Review) and isinstance(result, bk.Beads) != (format in BEAD_FORMATS):
        if not arguments.documents:
            raise bk.BitextkitError(
                f"To write {arguments.corpus} as {format}, name the two aligned files with --documents, or "
                "choose another format with --to."
            )
        documents = read_documents(arguments)
        result = (
            with_languages(bk.beads_to_text(result, *documents), languages)
            if isinstance(result, bk.Beads)
            else bk.text_to_beads(result, *documents)
        )
    if properties and not isinstance(result, bk.Beads):
        result = result.with_properties(properties)
    result.write(arguments.output, format)

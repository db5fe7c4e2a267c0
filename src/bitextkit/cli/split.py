"""bitextkit split"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import (
    PREPROCESSING,
    Commands,
    add_command,
    add_output,
    add_preprocessing,
    checked_format,
    given,
)
from bitextkit.cli.options.paths import InputPath
from bitextkit.cli.set_aside import report_set_aside
from bitextkit.formats import registry


def register(commands: Commands) -> None:
    examples = ["split notice.txt", "split notice.txt --words --to jsonl"]
    parser = add_command(commands, "split", "cut a document into sentences, one a line", examples, _split)
    parser.add_argument("file", type=InputPath, metavar="FILE", help=f"{registry.input_help('Document')}; - is stdin")
    parser.add_argument("--words", action="store_true", help="also put blanks between the tokens")
    parser.add_argument("--presplit", action="store_true", help="each line is a sentence already")
    parser.add_argument("--source-lang", "--lang", metavar="CODE", help="the text's BCP 47 code (optional)")
    add_output(parser, "text, or jsonl with offsets")
    add_preprocessing(parser.add_argument_group("preprocessing", "Each of these also tokenises, and gives no offsets."))


def _split(arguments: Namespace) -> None:
    from bitextkit.text.sentences import warn_of_whole_paragraphs

    format = checked_format(arguments, bk.Document)
    document = bk.read_document(
        arguments.file, presplit=arguments.presplit, language=arguments.source_lang, encoding=arguments.encoding
    )
    report_set_aside([document])
    warn_of_whole_paragraphs([document])
    if steps := given(arguments, PREPROCESSING):
        bk.preprocess(document.sentences, **steps).write(arguments.output, format)
    else:
        (bk.tokenize_all(document.sentences) if arguments.words else document).write(arguments.output, format)

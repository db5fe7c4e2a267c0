"""bitextkit translate"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_output_path, input_paths


def register(commands: Commands) -> None:
    examples = ["translate news.en --table table.txt", "translate news.en --dictionary out/lexicon.tsv"]
    parser = add_command(commands, "translate", "gloss text with a phrase table or a dictionary", examples, _translate)
    parser.add_argument("file", metavar="FILE", help="a sentence a line; - is stdin")
    known = parser.add_mutually_exclusive_group(required=True)
    known.add_argument("--table", metavar="FILE", help="a phrase table, in Moses's format or Anymalign's")
    known.add_argument("--dictionary", metavar="FILE", help="word pairs; each source's first one is used")
    parser.add_argument("--word-for-word", action="store_true", help="use only the entries of single words")
    parser.add_argument("--tokenized", action="store_true", help="only ASCII blanks and tabs split tokens")
    add_output_path(parser)


def _translate(arguments: Namespace) -> None:
    from bitextkit.formats.io.reading import read_lines
    from bitextkit.formats.io.writing import check_output, write_lines

    check_output(arguments.output, input_paths(arguments))
    lines, tokenized = read_lines(arguments.file, arguments.encoding), arguments.tokenized
    table = (
        bk.read_phrases(
            arguments.table, words=bk.tokenize_all(lines, tokenized=tokenized).forms, encoding=arguments.encoding
        )
        if arguments.table
        else bk.read_dictionary(arguments.dictionary, encoding=arguments.encoding)
    )
    write_lines(
        arguments.output, bk.translate(lines, table, word_for_word=arguments.word_for_word, tokenized=tokenized)
    )

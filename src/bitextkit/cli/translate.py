"""bitextkit translate"""

from __future__ import annotations

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_output_path
from bitextkit.cli.options.paths import InputPath


def register(commands: Commands) -> None:
    examples = ["translate news.en --table table.txt", "translate news.en --dictionary out/lexicon.tsv"]
    parser = add_command(commands, "translate", "gloss text with a phrase table or a dictionary", examples, _translate)
    parser.add_argument("file", type=InputPath, metavar="FILE", help="a sentence a line; - is stdin")
    known = parser.add_mutually_exclusive_group(required=True)
    known.add_argument(
        "--table", type=InputPath, metavar="FILE", help="a phrase table, in Moses's format or Anymalign's"
    )
    known.add_argument(
        "--dictionary", type=InputPath, metavar="FILE", help="word pairs; each source's first one is used"
    )
    parser.add_argument("--word-for-word", action="store_true", help="use only the entries of single words")
    parser.add_argument("--tokenized", action="store_true", help="only ASCII blanks and tabs split tokens")
    add_output_path(parser)


def _read_table(arguments: Namespace, lines: list[str]) -> bk.PhraseTable | list[tuple[str, str]]:
    if not arguments.table:
        return bk.read_dictionary(arguments.dictionary, encoding=arguments.encoding)
    from bitextkit.text.splitting.elision import with_elisions_joined

    tokens = bk.tokenize_all(lines, tokenized=arguments.tokenized)
    # A table may hold l'eau as one word or as two.
    words = tokens.forms if arguments.tokenized else [*tokens.forms, *with_elisions_joined(tokens).forms]
    return bk.read_phrases(arguments.table, words=words, encoding=arguments.encoding)


def _translate(arguments: Namespace) -> None:
    from bitextkit.formats.io.reading import read_lines
    from bitextkit.formats.io.writing import write_lines

    lines = read_lines(arguments.file, arguments.encoding)
    table = _read_table(arguments, lines)
    glosses = bk.translate(lines, table, word_for_word=arguments.word_for_word, tokenized=arguments.tokenized)
    write_lines(arguments.output, glosses)

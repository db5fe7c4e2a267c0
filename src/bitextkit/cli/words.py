"""bitextkit words"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_corpus,
    add_output,
    checked_format,
    read_corpus,
    reading,
)
from bitextkit.cli.options.words import add_word_options, align_parts, align_words
from bitextkit.formats import registry


def register(commands: Commands) -> None:
    examples = [
        "words corpus.en corpus.fil --tokenized -o links.txt",
        "words new.tsv --model out/words.model --to jsonl",
        "words corpus.tsv --encoder labse",
    ]
    parser = add_command(commands, "words", "link the words of sentence pairs", examples, _words)
    add_corpus(parser)
    add_output(parser, registry.output_help("Links"))
    add_word_options(parser)


def _words(arguments: Namespace) -> None:
    format = checked_format(arguments, bk.Links)
    if arguments.model and arguments.corpus == "-" and not arguments.target:
        from bitextkit.formats.write import write_stream

        parts = bk.read_stream(tokenized=arguments.tokenized, **reading(arguments))
        write_stream(align_parts(arguments, parts), arguments.output, format)
    else:
        align_words(arguments, read_corpus(arguments)).write(arguments.output, format)

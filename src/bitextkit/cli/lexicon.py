"""bitextkit lexicon"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options import Commands, add_command, add_corpus, add_output, checked_format, read_corpus
from bitextkit.cli.word_options import ALIGNING, add_word_options, align_words


def register(commands: Commands) -> None:
    examples = ["lexicon out/corpus.tsv -o lexicon.tsv", "lexicon corpus.en corpus.fil --tokenized --links links.txt"]
    parser = add_command(
        commands, "lexicon", "make a dictionary: source, target, the share each way, count", examples, _lexicon
    )
    add_corpus(parser)
    add_output(parser, "tsv")
    parser.add_argument("--links", metavar="FILE", help="use these links instead of aligning")
    add_word_options(parser)


def _lexicon(arguments: Namespace) -> None:
    format = checked_format(arguments, bk.Lexicon)
    if arguments.links and any(getattr(arguments, name) for name in ALIGNING):
        raise bk.BitextkitError("With --links nothing is aligned. Leave out the options for aligning words.")
    bitext = read_corpus(arguments)
    links = (
        bk.read_links(arguments.links, bitext, encoding=arguments.encoding)
        if arguments.links
        else align_words(arguments, bitext)
    )
    bk.build_lexicon(bitext, links).write(arguments.output, format)

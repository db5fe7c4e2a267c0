"""bitextkit phrases"""

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_corpus, add_output, checked_format, read_corpus
from bitextkit.cli.options.paths import InputPath
from bitextkit.cli.options.words import add_links, add_word_options, sampled_corpus, word_links, word_method
from bitextkit.formats import registry


def register(commands: Commands) -> None:
    examples = [
        "phrases corpus.en corpus.fil --tokenized --links links.txt -o phrase-table.gz",
        "phrases out/corpus.tsv --prune -o table.txt",
        "phrases corpus.en corpus.fil corpus.ceb --method anymalign --seconds 60 -o table.txt",
    ]
    parser = add_command(commands, "phrases", "make a phrase table", examples, _phrases)
    add_corpus(parser)
    parser.add_argument(
        "more", type=InputPath, metavar="MORE", nargs="*", help="for anymalign: the lines of further languages"
    )
    add_output(parser, registry.output_help("PhraseTable"))
    parser.add_argument("--longest", type=int, default=7, metavar="N", help="words in a phrase (default: 7)")
    parser.add_argument("--prune", action="store_true", help="drop the pairs that could have met by chance")
    parser.add_argument("--significance", type=float, metavar="X", help="prune up to this -log p instead")
    parser.add_argument("--extract", action="store_true", help="for anymalign: link words by its table, then extract")
    parser.add_argument("--continue", dest="table", metavar="TABLE", help="for anymalign: add to an earlier table")
    add_links(parser)
    add_word_options(parser)


def _sampled(arguments: Namespace, method: "bk.Anymalign") -> "bk.PhraseTable":
    if arguments.prune or arguments.significance:
        raise bk.BitextkitError("Only extracted phrases can be pruned. Add --extract.")
    bitext = sampled_corpus(arguments)
    more = [bk.read_bitext(arguments.corpus, path, encoding=arguments.encoding).targets for path in arguments.more]
    earlier = bk.read_phrases(arguments.table, encoding=arguments.encoding) if arguments.table else None
    sides = [bitext.sources, bitext.targets, *more]
    return bk.sample_phrases(sides, method, longest=arguments.longest, tokenized=arguments.tokenized, earlier=earlier)


def _phrases(arguments: Namespace) -> None:
    from bitextkit.phrases.build import LEAST_LINK, check_longest

    arguments.to = arguments.to or ("anymalign" if arguments.more else None)
    format = checked_format(arguments, bk.PhraseTable)
    method = word_method(arguments)
    check_longest(arguments.longest)
    if arguments.more and format == "moses":
        raise bk.BitextkitError("A Moses table has two languages. Leave out --to.")
    if isinstance(method, bk.Anymalign) and not arguments.extract and not arguments.links:
        table = _sampled(arguments, method)
    elif arguments.more or arguments.table:
        raise bk.BitextkitError("More than two languages and --continue are for --method anymalign, without --extract.")
    else:
        bitext = read_corpus(arguments)
        links = word_links(arguments, bitext, LEAST_LINK)
        prune = arguments.significance or arguments.prune
        table = bk.build_phrases(bitext, links, longest=arguments.longest, prune=prune)
    table.write(arguments.output, format)

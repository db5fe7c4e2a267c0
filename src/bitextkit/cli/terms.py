"""bitextkit terms"""

import logging
from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_corpus,
    add_output,
    checked_format,
    read_corpus,
    read_evidence,
)
from bitextkit.cli.options.words import add_links, add_word_options, align_words, refuse_aligning
from bitextkit.core.errors import counted, warn
from bitextkit.formats import registry


def register(commands: Commands) -> None:
    examples = [
        "terms out/corpus.tsv -o glossary.xlsx",
        "terms memory.tmx --inconsistent",
        "terms manual.en manual.fil --parallel news.en news.fil --source-lang en --target-lang fil -o glossary.tbx",
    ]
    parser = add_command(
        commands, "terms", "make a glossary: the subject's terms, and how they were translated", examples, _terms
    )
    add_corpus(parser)
    add_output(parser, registry.output_help("Glossary"))
    parser.add_argument("--limit", type=int, default=1000, metavar="N", help="list the best N terms (default: 1000)")
    parser.add_argument(
        "--inconsistent", action="store_true", help="of those, list only the ones translated in more than one way"
    )
    add_links(parser)
    add_word_options(parser)


def _terms(arguments: Namespace) -> None:
    from bitextkit.lexicon.glossary import check_limit

    format = checked_format(arguments, bk.Glossary)
    check_limit(arguments.limit)
    bitext = read_corpus(arguments)
    if arguments.links:
        refuse_aligning(arguments, "--links", but=["parallel"])
        links = bk.read_links(arguments.links, bitext, encoding=arguments.encoding)
    else:
        links = align_words(arguments, bitext)
    general = read_evidence(arguments)["parallel"] if arguments.parallel else None
    glossary = bk.extract_terms(bitext, links, parallel=general, limit=arguments.limit)
    (glossary.inconsistent if arguments.inconsistent else glossary).write(arguments.output, format)
    if glossary:
        summary = f"{counted(len(glossary), 'term')}, {len(glossary.inconsistent):,} translated in more than one way."
        logging.getLogger("bitextkit").info(summary)
    else:
        warn("No terms were found. A term must be translated in the same way at least twice, so give more text.")

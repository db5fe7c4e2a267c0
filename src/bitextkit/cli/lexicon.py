"""bitextkit lexicon"""

from __future__ import annotations

from argparse import Namespace
from functools import partial

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_corpus, add_output, checked_format, read_corpus
from bitextkit.cli.options.words import (
    add_links,
    add_word_options,
    refuse_aligning,
    sampled_corpus,
    word_links,
    word_method,
)
from bitextkit.words.methods import ASSOCIATIONS

_VERBATIM_FORMATS = ("moses", "f2e", "e2f", "marian")


def register(commands: Commands) -> None:
    examples = [
        "lexicon out/corpus.tsv -o lexicon.tsv",
        "lexicon out/corpus.tsv --terms --to full --confidence 0.3 -o dictionary.tsv",
        "lexicon corpus.en corpus.fil --tokenized --links links.txt --to moses -o lex",
    ]
    parser = add_command(
        commands, "lexicon", "make a dictionary: source, target, the share each way, count", examples, _lexicon
    )
    add_corpus(parser)
    add_output(parser, "tsv, full (adds a confidence and an example), jsonl, hunalign, moses, f2e, e2f or marian")
    parser.add_argument("--terms", action="store_true", help="add the phrases that the terms command finds")
    parser.add_argument("--confidence", type=float, metavar="X", help="keep the entries with at least this confidence")
    parser.add_argument("--pieces", type=int, metavar="K", help="for k-vec (default: the root of the number of tokens)")
    add_links(parser)
    add_word_options(parser, ASSOCIATIONS)


def _k_vec(arguments: Namespace) -> bk.Lexicon:
    """Two files need not be aligned, so they are read as documents."""
    if arguments.target:
        paths = arguments.corpus, arguments.target
        source, target = (bk.read_document(path, encoding=arguments.encoding).sentences for path in paths)
    else:
        bitext = read_corpus(arguments)
        source, target = bitext.sources, bitext.targets
    return bk.k_vec(source, target, pieces=arguments.pieces, tokenized=arguments.tokenized)


def _build(arguments: Namespace, verbatim: bool) -> bk.Lexicon:
    build = partial(bk.build_lexicon, terms=arguments.terms, verbatim=verbatim)
    if arguments.links or arguments.method not in (*ASSOCIATIONS, "anymalign"):
        bitext = read_corpus(arguments)
        return build(bitext, word_links(arguments, bitext))
    if arguments.method == "anymalign":
        return build(sampled_corpus(arguments), method=word_method(arguments))
    refuse_aligning(arguments, f"--method {arguments.method}", but=["method"])
    if arguments.method == "k-vec" and not arguments.terms and not verbatim:
        return _k_vec(arguments)
    return build(read_corpus(arguments), method=arguments.method)


def _lexicon(arguments: Namespace) -> None:
    format = checked_format(arguments, bk.Lexicon)
    verbatim = format in _VERBATIM_FORMATS
    if verbatim and (arguments.terms or arguments.confidence):
        raise bk.BitextkitError(f"The format {format} lists every word pair. Leave out --terms and --confidence.")
    if arguments.pieces is not None and arguments.method != "k-vec":
        raise bk.BitextkitError("--pieces is for --method k-vec.")
    lexicon = _build(arguments, verbatim)
    if arguments.confidence:
        lexicon = lexicon.above(arguments.confidence)
    lexicon.write(arguments.output, format)

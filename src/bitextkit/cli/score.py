"""bitextkit score"""

import logging
from argparse import Namespace
from collections import Counter
from functools import partial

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
from bitextkit.cli.options.paths import OutputPath
from bitextkit.cli.options.words import add_links, add_model_options, check_model_outputs, word_links, word_model


def register(commands: Commands) -> None:
    examples = [
        "score corpus.en corpus.fil -o scores.txt",
        "score crawl.tsv -o scores.txt --kept clean.tsv --rejected why.tsv",
    ]
    parser = add_command(
        commands, "score", "give the probability that each pair is a translation, and filter", examples, _score
    )
    add_corpus(parser)
    add_output(parser, "text (a number a line) or tsv")
    parser.add_argument(
        "--threshold", dest="least", type=float, default=0.5, metavar="P", help="reject pairs under P (default: 0.5)"
    )
    parser.add_argument("--keep-repeats", action="store_true", help="do not reject a pair for having come before")
    parser.add_argument("--kept", type=OutputPath, metavar="FILE", help="write the other pairs: tsv, tmx or jsonl")
    parser.add_argument(
        "--rejected", type=OutputPath, metavar="FILE", help="write source, target, score, reason and line number"
    )
    add_links(parser)
    add_model_options(parser)


def _score(arguments: Namespace) -> None:
    from bitextkit.core.errors import check_probability
    from bitextkit.formats.write import choose_format
    from bitextkit.results.scored_pairs import REASONS

    format = checked_format(arguments, bk.Verdicts)
    check_probability(arguments.least, "threshold")
    check_model_outputs(arguments)
    for path, kind in ((arguments.kept, bk.Bitext), (arguments.rejected, bk.Verdicts)):
        if path:
            choose_format(kind, path)
    bitext = read_corpus(arguments)
    score_pairs = partial(bk.score_pairs, bitext, threshold=arguments.least, keep_repeats=arguments.keep_repeats)
    if arguments.links:
        verdicts = score_pairs(word_links(arguments, bitext))
    else:
        evidence = read_evidence(arguments)
        model = word_model(arguments, bitext, evidence)
        verdicts = score_pairs(model=model, parallel=evidence["parallel"])
    if arguments.kept:
        verdicts.kept.write(arguments.kept)
    if arguments.rejected:
        verdicts.rejected.write(arguments.rejected, "tsv")
    verdicts.write(arguments.output, format)
    counts = Counter(REASONS[reason] or "kept" for reason in verdicts.reasons.data)
    summary = "; ".join(f"{name}: {count:,}" for name, count in counts.most_common())
    logging.getLogger("bitextkit").info(f"Pairs: {summary}.")

"""bitextkit evaluate"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_documents,
    add_family,
    add_figures_output,
    read_documents,
)
from bitextkit.cli.options.paths import InputFiles, InputPath

_GOLD_ORDERS = ("source-target", "target-source")


def register(commands: Commands) -> None:
    kinds = add_family(commands, "evaluate", "score a result against gold data", "evaluate words links.txt gold.txt")
    for add_kind in (_add_words, _add_sentences, _add_mining, _add_pairs, _add_lexicon, _add_translation):
        add_figures_output(add_kind(kinds))


def _add_gold_order(parser: ArgumentParser) -> None:
    parser.add_argument("--gold-order", choices=_GOLD_ORDERS, help="the gold's order (default: detected)")


def _is_swapped(arguments: Namespace) -> bool | None:
    return arguments.gold_order == "target-source" if arguments.gold_order else None


def _add_words(kinds: Commands) -> ArgumentParser:
    summary = "precision, recall, F1 and alignment error rate of word links"
    examples = ["evaluate words links.txt gold.txt", "evaluate words links.txt gold.txt --compare other.txt --json"]
    parser = add_command(kinds, "words", summary, examples, _words)
    parser.add_argument("predicted", type=InputFiles, metavar="PREDICTED", help="links: Pharaoh or NAACL")
    parser.add_argument(
        "gold", type=InputFiles, metavar="GOLD", help="gold links: i-j sure and i?j or ipj possible, or NAACL"
    )
    parser.add_argument("--compare", type=InputPath, metavar="FILE", help="another system's links, for a paired test")
    parser.add_argument("--domains", type=InputPath, metavar="FILE", help="a label for each pair; also report by label")
    parser.add_argument("--gold-base", type=int, choices=(0, 1), help="the gold's first position (default: detected)")
    _add_gold_order(parser)
    return parser


def _words(arguments: Namespace) -> bk.Scores:
    from bitextkit.formats.io.reading import read_lines

    return bk.evaluate_words(
        arguments.predicted,
        arguments.gold,
        compare=arguments.compare,
        domains=read_lines(arguments.domains, arguments.encoding) if arguments.domains else None,
        gold_base=arguments.gold_base,
        gold_swapped=_is_swapped(arguments),
    )


def _add_sentences(kinds: Commands) -> ArgumentParser:
    summary = "strict and lax precision, recall and F1 of beads, and coverage"
    examples = [
        "evaluate sentences notice.beads notice.gold",
        "evaluate sentences beads/ gold/ --json",
        "evaluate sentences aligned.tsv",
    ]
    parser = add_command(kinds, "sentences", summary, examples, _sentences)
    parser.add_argument(
        "predicted", type=InputFiles, metavar="PREDICTED", help="beads, a ladder or TSV, or a folder of beads"
    )
    parser.add_argument(
        "gold", type=InputFiles, metavar="GOLD", nargs="?", help="beads or a ladder; in folders, files match by stem"
    )
    add_documents(parser)
    return parser


def _beads_and_text(arguments: Namespace) -> tuple[bk.Beads | str | None, bk.Bitext | None]:
    """Return what is known of the predicted alignment: its beads, or their folder, and its text."""
    from bitextkit.formats.bitexts.read import read_alignment

    if Path(arguments.predicted).is_dir():
        return arguments.predicted, None
    alignment = read_alignment(arguments.predicted, encoding=arguments.encoding)
    if isinstance(alignment, bk.Review):
        alignment = alignment.beads()
    if not arguments.documents:
        return (alignment, None) if isinstance(alignment, bk.Beads) else (None, alignment)
    documents = read_documents(arguments)
    beads = alignment if isinstance(alignment, bk.Beads) else bk.text_to_beads(alignment, *documents)
    return beads, bk.beads_to_text(beads, *documents)


def _sentences(arguments: Namespace) -> bk.Scores:
    beads, text = _beads_and_text(arguments)
    if text is None and (arguments.documents or not arguments.gold):
        raise bk.BitextkitError("Coverage needs the text: give one TSV file, or one file of beads and --documents.")
    figures = {}
    if arguments.gold:
        if beads is None:
            raise bk.BitextkitError(
                f"{arguments.predicted} holds text, not beads. Name the two aligned files with --documents."
            )
        figures = dict(bk.evaluate_sentences(beads, arguments.gold))
    if text is not None:
        figures["coverage"] = bk.evaluate_coverage(text).figures
    return bk.Scores(figures)


def _add_pair_files(parser: ArgumentParser, what: str) -> None:
    parser.add_argument(
        "predicted", type=InputFiles, metavar="PREDICTED", help=f"two {what} on each line, and perhaps a score"
    )
    parser.add_argument("gold", type=InputFiles, metavar="GOLD", help="the right pairs, written alike")


def _add_mining(kinds: Commands) -> ArgumentParser:
    summary = "precision, recall, F1 and the best threshold of mined pairs"
    parser = add_command(kinds, "mining", summary, ["evaluate mining found.tsv test.gold"], _mining)
    _add_pair_files(parser, "ids or texts")
    return parser


def _mining(arguments: Namespace) -> bk.Scores:
    return bk.evaluate_mining(arguments.predicted, arguments.gold, encoding=arguments.encoding)


def _add_pairs(kinds: Commands) -> ArgumentParser:
    summary = "precision, recall, F1 and the best threshold of document pairs"
    parser = add_command(kinds, "pairs", summary, ["evaluate pairs pairs.tsv gold.tsv --json"], _pairs)
    _add_pair_files(parser, "paths")
    return parser


def _pairs(arguments: Namespace) -> bk.Scores:
    return bk.evaluate_pairs(arguments.predicted, arguments.gold, encoding=arguments.encoding)


def _add_lexicon(kinds: Commands) -> ArgumentParser:
    summary = "precision at 1 and 5, and coverage, of a dictionary"
    parser = add_command(kinds, "lexicon", summary, ["evaluate lexicon lexicon.tsv gold.tsv"], _lexicon)
    parser.add_argument(
        "predicted", type=InputFiles, metavar="PREDICTED", help="word pairs, each word's best translation first"
    )
    parser.add_argument("gold", type=InputFiles, metavar="GOLD", help="right word pairs")
    _add_gold_order(parser)
    return parser


def _lexicon(arguments: Namespace) -> bk.Scores:
    swapped = _is_swapped(arguments)
    return bk.evaluate_lexicon(arguments.predicted, arguments.gold, swapped=swapped, encoding=arguments.encoding)


def _add_translation(kinds: Commands) -> ArgumentParser:
    examples = ["evaluate translation output.txt reference.txt --metrics bleu,chrf"]
    parser = add_command(kinds, "translation", "BLEU, chrF, TER, NIST, WER and METEOR", examples, _translation)
    parser.add_argument("predicted", type=InputFiles, metavar="PREDICTED", help="a sentence a line")
    parser.add_argument("more", type=InputPath, metavar="GOLD", nargs="+", help="one or more reference translations")
    parser.add_argument("--metrics", metavar="NAMES", help="only these, with commas between")
    parser.add_argument("--lowercase", action="store_true", help="ignore case")
    return parser


def _translation(arguments: Namespace) -> bk.Scores:
    from bitextkit.formats.io.reading import read_lines

    texts = [read_lines(path, arguments.encoding) for path in (arguments.predicted, *arguments.more)]
    metrics = arguments.metrics.lower().split(",") if arguments.metrics else None
    return bk.evaluate_translation(*texts, metrics=metrics, lowercase=arguments.lowercase)

"""bitextkit evaluate"""

from __future__ import annotations

from argparse import Namespace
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


def register(commands: Commands) -> None:
    kinds = add_family(commands, "evaluate", "score a result against gold data", "evaluate words links.txt gold.txt")
    examples = ["evaluate words links.txt gold.txt", "evaluate words links.txt gold.txt --compare other.txt --json"]
    words = add_command(
        kinds, "words", "precision, recall, F1 and alignment error rate of word links", examples, _words
    )
    words.add_argument("predicted", metavar="PREDICTED", help="links: Pharaoh or NAACL")
    words.add_argument("gold", metavar="GOLD", help="gold links: i-j sure and i?j or ipj possible, or NAACL")
    words.add_argument("--compare", metavar="FILE", help="another system's links, for a paired test")
    words.add_argument("--domains", metavar="FILE", help="a label for each pair; also report by label")
    words.add_argument("--gold-base", type=int, choices=(0, 1), help="the gold's first position (default: detected)")
    words.add_argument(
        "--gold-order", choices=("source-target", "target-source"), help="the gold's order (default: detected)"
    )
    examples = [
        "evaluate sentences notice.beads notice.gold",
        "evaluate sentences beads/ gold/ --json",
        "evaluate sentences aligned.tsv",
    ]
    sentences = add_command(
        kinds, "sentences", "strict and lax precision, recall and F1 of beads, and coverage", examples, _sentences
    )
    sentences.add_argument("predicted", metavar="PREDICTED", help="beads, a ladder or TSV, or a folder of beads")
    sentences.add_argument("gold", metavar="GOLD", nargs="?", help="beads or a ladder; in folders, files match by stem")
    add_documents(sentences)
    examples = ["evaluate mining found.tsv test.gold"]
    mining = add_command(
        kinds, "mining", "precision, recall, F1 and the best threshold of mined pairs", examples, _mining
    )
    examples = ["evaluate pairs pairs.tsv gold.tsv --json"]
    pairs = add_command(
        kinds, "pairs", "precision, recall, F1 and the best threshold of document pairs", examples, _pairs
    )
    for kind, what in ((mining, "ids or texts"), (pairs, "paths")):
        kind.add_argument("predicted", metavar="PREDICTED", help=f"two {what} on each line, and perhaps a score")
        kind.add_argument("gold", metavar="GOLD", help="the right pairs, written alike")
    examples = ["evaluate lexicon lexicon.tsv gold.tsv"]
    lexicon = add_command(kinds, "lexicon", "precision at 1 and 5, and coverage, of a dictionary", examples, _lexicon)
    lexicon.add_argument("predicted", metavar="PREDICTED", help="word pairs, each word's best translation first")
    lexicon.add_argument("gold", metavar="GOLD", help="right word pairs")
    lexicon.add_argument("--gold-order", choices=("source-target", "target-source"), help="the gold's columns")
    examples = ["evaluate translation output.txt reference.txt --metrics bleu,chrf"]
    translation = add_command(kinds, "translation", "BLEU, chrF, TER, NIST, WER and METEOR", examples, _translation)
    translation.add_argument("predicted", metavar="PREDICTED", help="a sentence a line")
    translation.add_argument("more", metavar="GOLD", nargs="+", help="one or more reference translations")
    translation.add_argument("--metrics", metavar="NAMES", help="only these, with commas between")
    translation.add_argument("--lowercase", action="store_true", help="ignore case")
    for kind in (words, sentences, mining, pairs, lexicon, translation):
        add_figures_output(kind)


def _lexicon(arguments: Namespace) -> bk.Scores:
    swapped = arguments.gold_order == "target-source"
    return bk.evaluate_lexicon(arguments.predicted, arguments.gold, swapped=swapped, encoding=arguments.encoding)


def _translation(arguments: Namespace) -> bk.Scores:
    from bitextkit.formats.io.reading import read_lines

    texts = [read_lines(path, arguments.encoding) for path in (arguments.predicted, *arguments.more)]
    metrics = arguments.metrics and arguments.metrics.lower().split(",")
    return bk.evaluate_translation(*texts, metrics=metrics, lowercase=arguments.lowercase)


def _words(arguments: Namespace) -> bk.Scores:
    from bitextkit.formats.io.reading import read_lines

    return bk.evaluate_words(
        arguments.predicted,
        arguments.gold,
        compare=arguments.compare,
        domains=read_lines(arguments.domains, arguments.encoding) if arguments.domains else None,
        gold_base=arguments.gold_base,
        gold_swapped=arguments.gold_order == "target-source" if arguments.gold_order else None,
    )


def _mining(arguments: Namespace) -> bk.Scores:
    return bk.evaluate_mining(arguments.predicted, arguments.gold, encoding=arguments.encoding)


def _pairs(arguments: Namespace) -> bk.Scores:
    return bk.evaluate_pairs(arguments.predicted, arguments.gold, encoding=arguments.encoding)


def _sentences(arguments: Namespace) -> bk.Scores:
    from bitextkit.formats.bitexts.read import read_alignment

    predicted, text = arguments.predicted, None
    if not Path(predicted).is_dir():
        predicted = read_alignment(predicted, encoding=arguments.encoding)
        predicted = predicted.beads() if isinstance(predicted, bk.Review) else predicted
        text = predicted if isinstance(predicted, bk.Bitext) else None
        if arguments.documents:
            documents = read_documents(arguments)
            predicted = predicted if isinstance(predicted, bk.Beads) else bk.text_to_beads(predicted, *documents)
            text = bk.beads_to_text(predicted, *documents)
        elif text is not None and arguments.gold:
            raise bk.BitextkitError(
                f"{arguments.predicted} holds text, not beads. Name the two aligned files with --documents."
            )
    if text is None and (arguments.documents or not arguments.gold):
        raise bk.BitextkitError("Coverage needs the text: give one TSV file, or one file of beads and --documents.")
    scores = dict(bk.evaluate_sentences(predicted, arguments.gold)) if arguments.gold else {}
    return bk.Scores(scores | ({} if text is None else {"coverage": bk.evaluate_coverage(text).figures}))

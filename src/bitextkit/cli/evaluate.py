"""bitextkit evaluate"""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bitextkit as bk
from bitextkit.cli.options import Commands, add_command, add_documents, input_paths, read_documents


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "evaluate", help="score a result against gold data", description="Score a result against gold data.",
        epilog="example: bitextkit evaluate words links.txt gold.txt",
    )  # fmt: skip
    kinds = parser.add_subparsers(title="kinds", metavar="KIND", required=True)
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
    for kind in (words, sentences, mining, pairs):
        kind.add_argument("--json", action="store_true", help="write JSON instead of a table")
        kind.add_argument("-o", "--output", metavar="PATH", default="-", help="where to write (default: stdout)")


def _write(scores: Mapping[str, Any], arguments: Namespace) -> None:
    from bitextkit.formats.files import check_output, write_lines

    check_output(arguments.output, input_paths(arguments))
    write_lines(
        arguments.output, [json.dumps(dict(scores), indent=2, ensure_ascii=False) if arguments.json else repr(scores)]
    )


def _words(arguments: Namespace) -> None:
    from bitextkit.formats.files import read_lines

    scores = bk.evaluate_words(
        arguments.predicted,
        arguments.gold,
        compare=arguments.compare,
        domains=read_lines(arguments.domains, arguments.encoding) if arguments.domains else None,
        gold_base=arguments.gold_base,
        gold_swapped=arguments.gold_order == "target-source" if arguments.gold_order else None,
    )
    _write(scores, arguments)


def _mining(arguments: Namespace) -> None:
    _write(bk.evaluate_mining(arguments.predicted, arguments.gold, encoding=arguments.encoding), arguments)


def _pairs(arguments: Namespace) -> None:
    _write(bk.evaluate_pairs(arguments.predicted, arguments.gold, encoding=arguments.encoding), arguments)


def _sentences(arguments: Namespace) -> None:
    from bitextkit.formats.readers import read_bitext_or_beads

    predicted, text = arguments.predicted, None
    if not Path(predicted).is_dir():
        predicted = read_bitext_or_beads(predicted, encoding=arguments.encoding)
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
    _write(bk.Scores(scores | ({} if text is None else {"coverage": bk.evaluate_coverage(text).figures})), arguments)

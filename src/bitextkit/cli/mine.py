"""bitextkit mine"""

from __future__ import annotations

from argparse import Namespace
from itertools import chain

import bitextkit as bk
from bitextkit.cli.options.common import BITEXT_OUTPUTS, Commands, add_command, add_output, checked_format, given
from bitextkit.cli.options.documents import (
    add_documents_to_read,
    add_evidence_options,
    add_pairing,
    evidence_options,
    pairing_options,
    reading_options,
    reporting_unreadable,
)
from bitextkit.cli.options.paths import InputFiles
from bitextkit.cli.set_aside import report_set_aside
from bitextkit.mining.methods import MINING_METHODS, MiningMethod


def register(commands: Commands) -> None:
    examples = [
        "mine news.fil news.ceb --presplit -o pairs.tsv",
        "mine wiki/en wiki/ur --paired --parallel seed.en seed.ur",
        "mine test.src test.tgt --from bucc --to bucc --encoder labse",
    ]
    parser = add_command(
        commands, "mine", "find translated sentences in text that is merely comparable", examples, _mine
    )
    add_documents_to_read(parser, "a file, or a folder whose files make one corpus", "the other language's")
    parser.add_argument(
        "--from", dest="format", choices=("text", "bucc"), default="text", help="bucc is id<TAB>sentence"
    )
    add_output(parser, f"{BITEXT_OUTPUTS}, beads, bucc or bucc-scores")
    parser.add_argument(
        "--method",
        choices=MINING_METHODS,
        default="auto",
        metavar="NAME",
        help=f"{', '.join(MINING_METHODS)} (default: auto)",
    )
    parser.add_argument("--judge", choices=("svm", "bleu"), help="for bouamor (default: svm)")
    parser.add_argument("--threshold", type=float, metavar="P", help="the least score (default: 0.5; margin: 1.2)")
    add_evidence_options(parser)
    beside = parser.add_argument_group(
        "files with a line for each sentence", "For folders, give a folder or a pattern."
    )
    beside.add_argument("--translation", type=InputFiles, metavar="FILE", help="a machine translation of the source")
    beside.add_argument(
        "--back-translation", type=InputFiles, metavar="FILE", help="a machine translation of the target"
    )
    beside.add_argument(
        "--vectors", type=InputFiles, nargs=2, metavar=("SRC", "TGT"), help="sentence vectors: .npy or raw float32"
    )
    add_pairing(parser).add_argument(
        "--paired", action="store_true", help="pair the documents, and mine within each pair"
    )


def _method(arguments: Namespace) -> MiningMethod | str:
    if arguments.judge and arguments.method != "bouamor":
        raise bk.BitextkitError("--judge is for --method bouamor.")
    return bk.Bouamor(judge=arguments.judge) if arguments.judge else arguments.method


@reporting_unreadable
def _mine(arguments: Namespace) -> None:
    format = checked_format(arguments, bk.Bitext)
    method = _method(arguments)
    evidence = evidence_options(arguments)
    if format == "ladder":
        raise bk.BitextkitError("Mined pairs are in no order, so they make no ladder. Use --to beads.")
    reading = (
        reading_options(arguments)
        | {"format": arguments.format}
        | given(arguments, ("translation", "back_translation", "vectors"))
    )
    pairing = pairing_options(arguments)
    if pairing or arguments.paired:
        documents = bk.read_pairs(arguments.source, arguments.target, **reading, **pairing, **evidence)
        report_set_aside([*chain.from_iterable(documents), *documents.unpaired])
    else:
        sides = bk.read_piles(arguments.source, arguments.target, **reading)
        report_set_aside(chain(*sides))
        documents = bk.Pairing([bk.DocumentPair(*map(bk.join_documents, sides))])
    bk.mine(documents, method=method, threshold=arguments.threshold, **evidence).write(arguments.output, format)

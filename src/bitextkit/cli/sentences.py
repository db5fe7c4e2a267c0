"""bitextkit sentences"""

from __future__ import annotations

from argparse import Namespace
from itertools import chain
from pathlib import Path

import bitextkit as bk
from bitextkit.cli.options.common import BITEXT_OUTPUTS, Commands, add_command, add_output, checked_format
from bitextkit.cli.options.documents import evidence_options, reporting_unreadable
from bitextkit.cli.options.properties import add_properties, read_properties
from bitextkit.cli.options.sentences import add_sentence_options, input_options, read_fixed
from bitextkit.cli.set_aside import report_set_aside


def register(commands: Commands) -> None:
    examples = [
        "sentences notice.en.txt notice.fil.txt",
        "sentences english/ filipino/ --presplit --to beads -o beads/",
    ]
    parser = add_command(commands, "sentences", "align the sentences of two files or two folders", examples, _sentences)
    add_sentence_options(parser)
    add_output(parser, f"{BITEXT_OUTPUTS}, beads or ladder")
    add_properties(parser)
    parser.add_argument(
        "--threshold", type=float, metavar="P", help="for moore: the least probability of a pair (default: 0.5)"
    )


def _method(arguments: Namespace) -> str | bk.Moore:
    if arguments.threshold is None:
        return arguments.method
    if arguments.method != "moore":
        raise bk.BitextkitError("--threshold is for --method moore. The other methods give every bead, with its score.")
    return bk.Moore(arguments.threshold)


@reporting_unreadable
def _sentences(arguments: Namespace) -> None:
    from bitextkit.formats.bitexts.read import BEAD_FORMATS
    from bitextkit.formats.io.writing import check_output_folder
    from bitextkit.formats.write import write_by_document

    output = arguments.output
    to_folder = Path(arguments.source).is_dir() and (
        arguments.to in BEAD_FORMATS or Path(output).is_dir() or output.endswith("/")
    )
    if to_folder and output == "-":
        raise bk.BitextkitError(
            f"For two folders, --to {arguments.to} writes a file for each pair. Name a folder with -o."
        )
    if to_folder:
        check_output_folder(output)
        arguments.output = "-"
    format = checked_format(arguments, bk.Bitext)
    properties = read_properties(arguments, format)
    method = _method(arguments)
    evidence = evidence_options(arguments)
    fixed = read_fixed(arguments)
    pairing = bk.read_pairs(arguments.source, arguments.target, **input_options(arguments), **evidence)
    report_set_aside([*chain.from_iterable(pairing), *pairing.unpaired])
    # A ladder cannot say that beads cross.
    reordered = False if format == "ladder" and arguments.reordered is None else arguments.reordered
    bitext = bk.align_sentences(pairing, method=method, reordered=reordered, fixed=fixed, **evidence)
    bitext = bitext.with_properties(properties)
    if to_folder:
        write_by_document(bitext, output, format, pairing.paths)
    else:
        bitext.write(output, format)

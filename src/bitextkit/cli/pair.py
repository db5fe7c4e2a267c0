"""bitextkit pair"""

from argparse import Namespace
from pathlib import Path

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_output, checked_format
from bitextkit.cli.options.documents import (
    add_documents_to_read,
    add_evidence_options,
    add_pairing,
    evidence_options,
    pairing_options,
    reading_options,
    reporting_unreadable,
)
from bitextkit.cli.options.paths import OutputPath


def register(commands: Commands) -> None:
    examples = ["pair site/en site/fil -o pairs.tsv", "pair news/en news/ur --by content --window 3"]
    parser = add_command(commands, "pair", "find which documents of two folders translate each other", examples, _pair)
    add_documents_to_read(parser, "a folder of documents", "a folder with their translations")
    add_output(parser, "tsv: source path, target path, score")
    parser.add_argument(
        "--unpaired", type=OutputPath, metavar="FILE", help="list the documents without a partner there"
    )
    parser.add_argument("--threshold", type=float, default=0.5, metavar="P", help="the least score (default: 0.5)")
    add_pairing(parser)
    add_evidence_options(parser)


@reporting_unreadable
def _pair(arguments: Namespace) -> None:
    from bitextkit.formats.bitexts.tsv import one_line
    from bitextkit.formats.io.writing import write_lines

    format = checked_format(arguments, bk.Pairing)
    for folder in (arguments.source, arguments.target):
        if not Path(folder).is_dir():
            raise bk.BitextkitError(f"{folder} is not a folder. Give two folders of documents.")
    pairing = bk.read_pairs(
        arguments.source, arguments.target, allow_none=True, threshold=arguments.threshold,
        **reading_options(arguments), **pairing_options(arguments), **evidence_options(arguments),
    )  # fmt: skip
    pairing.write(arguments.output, format)
    if arguments.unpaired:
        write_lines(arguments.unpaired, (one_line(document.path) for document in pairing.unpaired))

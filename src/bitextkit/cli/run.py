"""bitextkit run"""

import logging
from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command
from bitextkit.cli.options.documents import evidence_options
from bitextkit.cli.options.paths import input_paths
from bitextkit.cli.options.sentences import add_sentence_options, input_options, read_fixed
from bitextkit.core.errors import counted
from bitextkit.mining.methods import MINING_METHODS


def register(commands: Commands) -> None:
    examples = [
        "run english/ filipino/ -o out/",
        "run notice.en.txt notice.my.txt --source-lang en --target-lang my -o out/",
    ]
    parser = add_command(
        commands, "run", "make a corpus, word links and a dictionary from translated documents", examples, _run
    )
    add_sentence_options(parser, MINING_METHODS)
    parser.add_argument(
        "--comparable",
        action="store_true",
        help="the documents are no translations: mine them, with any method of mine",
    )
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the results")
    parser.add_argument(
        "--threshold",
        type=float,
        default=0.5,
        metavar="P",
        help="pairs that score under P go to leftover.tsv (default: 0.5)",
    )
    parser.add_argument(
        "--keep-all", action="store_true", help="clean nothing away: keep copies, repeats, code and all other junk"
    )


def _run(arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import check_output
    from bitextkit.runs.folder import run_files

    for path in run_files(arguments.output):  # An earlier run's dictionary or model may be an input now.
        check_output(path, input_paths(arguments))
    done = bk.run(
        arguments.source,
        arguments.target,
        arguments.output,
        threshold=arguments.threshold,
        keep_all=arguments.keep_all,
        method=arguments.method,
        reordered=arguments.reordered,
        fixed=read_fixed(arguments),
        comparable=arguments.comparable,
        **input_options(arguments),
        **evidence_options(arguments),
    )
    logging.getLogger("bitextkit").info(repr(done))
    if done.unreadable:
        raise bk.BitextkitError(
            f"{counted(len(done.unreadable), 'file')} could not be read; the rest is finished. See report.html."
        )

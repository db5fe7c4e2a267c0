"""bitextkit merge"""

import logging
from argparse import Namespace
from pathlib import Path

import bitextkit as bk
from bitextkit.cli.options.common import (
    BITEXT_OUTPUTS,
    BITEXTS,
    Commands,
    add_command,
    add_languages,
    add_output,
    known_languages,
)
from bitextkit.cli.options.paths import InputPath


def register(commands: Commands) -> None:
    examples = [
        "merge out/ memory.tmx corpus.en corpus.fil -o all.tsv",
        "merge out/ --exclude test.tsv --split 1000 1000 -o data/ --to parquet",
    ]
    parser = add_command(commands, "merge", "join bitexts without repeats; cut train, dev and test", examples, _merge)
    parser.add_argument(
        "bitexts",
        type=InputPath,
        metavar="BITEXT",
        nargs="+",
        help=f"a run's folder, two files of lines, or pairs as {BITEXTS}",
    )
    parser.add_argument(
        "--exclude",
        type=InputPath,
        metavar="BITEXT",
        action="append",
        default=[],
        help="leave out the pairs that share a side with this bitext, or file of lines; may be repeated",
    )
    parser.add_argument(
        "--split", nargs=2, type=int, metavar=("DEV", "TEST"), help="hold out documents with about so many pairs"
    )
    add_languages(parser)
    add_output(parser, BITEXT_OUTPUTS)


def _merge(arguments: Namespace) -> None:
    from bitextkit.corpora.join import file_of
    from bitextkit.corpora.merge import split_paths
    from bitextkit.formats.io.writing import check_output, check_output_folder
    from bitextkit.formats.write import choose_format, files_for

    format = choose_format(bk.Bitext, arguments.output, arguments.to)
    inputs = list(map(file_of, arguments.bitexts + arguments.exclude))
    for output in split_paths(arguments.output, format) if arguments.split else [arguments.output]:
        if arguments.split and not Path(output).parent.is_dir():
            check_output_folder(Path(output).parent)
            continue
        for path in files_for(bk.Bitext, output, format, known_languages(arguments)):
            check_output(path, inputs)
    merged = bk.merge_bitexts(
        arguments.bitexts,
        exclude=arguments.exclude,
        split=arguments.split,
        source_language=arguments.source_lang,
        target_language=arguments.target_lang,
        encoding=arguments.encoding,
    )
    merged.write(arguments.output, format)
    logging.getLogger("bitextkit").info(repr(merged))

"""bitextkit run"""

import logging
from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, given, read_encoder
from bitextkit.cli.options.documents import evidence_options
from bitextkit.cli.options.paths import input_paths
from bitextkit.cli.options.properties import add_properties, read_properties
from bitextkit.cli.options.sentences import add_sentence_options, input_options, read_fixed
from bitextkit.cli.options.words import add_gold, given_gold
from bitextkit.core.errors import counted
from bitextkit.mining.methods import MINING_METHODS

_ONLY_FOR_TWO_FOLDERS = """source_lang target_lang target_glob pairs window dates translation times labels vectors
    dictionary parallel model gold""".split()


def register(commands: Commands) -> None:
    examples = [
        "run english/ filipino/ -o out/",
        "run notice.en.txt notice.my.txt --source-lang en --target-lang my -o out/",
        "run site/ --languages en sw bn -o out/",
        "run march/english/ march/filipino/ -o out/ --add",
    ]
    parser = add_command(
        commands, "run", "make a corpus, word links and a dictionary from translated documents", examples, _run
    )
    add_sentence_options(parser, MINING_METHODS, needs_target=False)
    add_gold(parser)
    parser.add_argument(
        "--languages",
        nargs="+",
        metavar="CODE",
        help="SOURCE is one tree of all these languages; make a run for each with the first, and join them",
    )
    parser.add_argument("--add", action="store_true", help="add the documents to the run that is in the folder")
    parser.add_argument(
        "--comparable",
        action="store_true",
        help="the documents are no translations: mine them, with any method of mine",
    )
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the results")
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="pairs that score under P go to leftover.tsv (default: 0.5, or with --add the run's)",
    )
    parser.add_argument(
        "--keep-all", action="store_true", help="clean nothing away: keep copies, repeats, code and all other junk"
    )
    add_properties(parser)


def _check_arguments(arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import check_output
    from bitextkit.runs.folder import run_files

    if (arguments.target is None) == (arguments.languages is None):
        raise bk.BitextkitError("Give a source and a target, or one folder and its --languages.")
    for name in _ONLY_FOR_TWO_FOLDERS if arguments.languages else ():
        if getattr(arguments, name) not in (None, []):
            raise bk.BitextkitError(f"--{name.replace('_', '-')} is for a source and a target, not for --languages.")
    for path in run_files(arguments.output):  # An earlier run's dictionary or model may be an input now.
        check_output(path, input_paths(arguments))


def _run(arguments: Namespace) -> None:
    _check_arguments(arguments)
    options = given(arguments, ("add", "threshold", "keep_all", "method", "reordered", "comparable"))
    options["properties"] = read_properties(arguments)
    options["fixed"] = read_fixed(arguments)
    done: bk.Run | bk.MultilingualRun
    if arguments.languages:
        options |= given(arguments, ("presplit", "encoding", "by"))
        options |= {"glob": arguments.source_glob, "encoder": read_encoder(arguments)}
        done = bk.run_languages(arguments.source, arguments.languages, arguments.output, **options)
    else:
        options |= input_options(arguments) | evidence_options(arguments)
        options["gold"] = given_gold(arguments, tokenized=False)
        done = bk.run(arguments.source, arguments.target, arguments.output, **options)
    logging.getLogger("bitextkit").info(repr(done))
    if done.unreadable:
        raise bk.BitextkitError(
            f"{counted(len(done.unreadable), 'file')} could not be read; the rest is finished. See report.html."
        )

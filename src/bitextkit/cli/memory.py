"""bitextkit memory"""

import logging
from argparse import Namespace
from pathlib import Path

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_corpus,
    add_family,
    add_output_path,
    read_corpus,
)
from bitextkit.cli.options.paths import InputPath
from bitextkit.core.errors import counted


def register(commands: Commands) -> None:
    summary = "correct an alignment memory, or export its inferred word pairs"
    actions = add_family(commands, "memory", summary, "memory export memory.db")
    examples = ["memory correct memory.db review.json", "memory correct memory.db checked.tsv --links checked.links"]
    correct = add_command(actions, "correct", "store links that win over the model's", examples, _correct)
    export = add_command(
        actions,
        "export",
        'write source, target, "inferred" and count',
        ["memory export memory.db -o inferred.tsv"],
        _export,
    )
    for action in (correct, export):
        action.add_argument("store", type=InputPath, metavar="STORE", help="the file given to words --store")
    add_corpus(correct, "a saved review, or ")
    correct.add_argument(
        "--links", type=InputPath, metavar="FILE", help="the right links, a line for each pair; a review has its own"
    )
    add_output_path(export)


def _correct(arguments: Namespace) -> None:
    if arguments.links:
        links = bk.read_links(arguments.links, read_corpus(arguments), encoding=arguments.encoding)
    elif arguments.target:
        raise bk.BitextkitError("Two files of sentences need their right links. Add --links FILE.")
    else:
        links = bk.checked_links(bk.read_review(arguments.corpus, encoding=arguments.encoding))
    with bk.AlignmentMemory(arguments.store) as memory:
        done = memory.correct(links)
    message = (
        f"Stored the links of {counted(len(links) - done.skipped, 'pair')} in {arguments.store}: {done.added:,} new, "
        f"{done.replaced:,} in place of an earlier correction, {done.unchanged:,} as before."
    )
    if done.skipped:
        message += f" Left out {counted(done.skipped, 'pair')} with an empty or overlong side."
    logging.getLogger("bitextkit").info(message)


def _export(arguments: Namespace) -> None:
    from bitextkit.formats.bitexts.tsv import row
    from bitextkit.formats.io.writing import write_lines

    if not Path(arguments.store).is_file():
        raise bk.BitextkitError(f'There is no file {arguments.store}. Make a memory with "bitextkit words --store".')
    with bk.AlignmentMemory(arguments.store) as memory:
        write_lines(
            arguments.output,
            (row([source, target, "inferred", str(count)]) for source, target, count in memory.inferred()),
        )

"""bitextkit table"""

from __future__ import annotations

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import (
    Commands,
    add_command,
    add_family,
    add_figures_output,
    add_output,
    checked_format,
)
from bitextkit.cli.options.paths import InputPath
from bitextkit.formats import registry


def register(commands: Commands) -> None:
    actions = add_family(commands, "table", "describe, merge or cut phrase tables", "table stats table.txt")
    stats = add_command(
        actions, "stats", "entries, phrase lengths, and overlap with another table", ["table stats a.gz b.gz"], _stats
    )
    stats.add_argument("table", type=InputPath, metavar="TABLE")
    stats.add_argument("compare", type=InputPath, metavar="OTHER", nargs="?")
    add_figures_output(stats)
    merge = add_command(actions, "merge", "add up the counts of tables", ["table merge a.gz b.gz -o both.gz"], _merge)
    merge.add_argument("more", type=InputPath, metavar="TABLE", nargs="+")
    single = add_command(
        actions, "one-to-one", "keep the entries of single words", ["table one-to-one a.gz -o words.txt"], _one_to_one
    )
    single.add_argument("table", type=InputPath, metavar="TABLE")
    for action in (merge, single):
        add_output(action, registry.output_help("PhraseTable"))


def _stats(arguments: Namespace) -> bk.Scores:
    paths = filter(None, (arguments.table, arguments.compare))
    tables = [bk.read_phrases(path, encoding=arguments.encoding) for path in paths]
    return bk.describe_phrases(*tables)


def _merge(arguments: Namespace) -> None:
    checked_format(arguments, bk.PhraseTable)
    tables = [bk.read_phrases(path, encoding=arguments.encoding) for path in arguments.more]
    bk.merge_phrases(tables).write(arguments.output, arguments.to)


def _one_to_one(arguments: Namespace) -> None:
    checked_format(arguments, bk.PhraseTable)
    table = bk.read_phrases(arguments.table, encoding=arguments.encoding)
    table.one_to_one().write(arguments.output, arguments.to)

"""bitextkit plot"""

from __future__ import annotations

from argparse import Namespace

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_corpus, add_output, input_paths
from bitextkit.cli.review import read_rows, saved_model


def register(commands: Commands) -> None:
    examples = [
        "plot corpus.fil corpus.ceb --links links.txt --gold gold.txt --line 3 -o matrix.svg",
        "plot corpus.tsv --kind lines --model words.model -o lines.png",
        "plot aligned.beads --gold gold.beads -o path.svg",
    ]
    parser = add_command(commands, "plot", "draw a pair's word links, or a sentence alignment", examples, _plot)
    add_corpus(parser, "a run's folder, a saved review, beads, or ")
    parser.add_argument("--kind", choices=("matrix", "lines", "path"), help="(default: matrix; for beads, path)")
    parser.add_argument("--line", type=int, default=1, metavar="N", help="the pair to draw, from 1 (default: 1)")
    linking = parser.add_mutually_exclusive_group()
    linking.add_argument("--links", metavar="FILE", help="draw these links instead of aligning")
    linking.add_argument("--model", metavar="FILE", help="link the words with a saved model")
    parser.add_argument("--gold", metavar="FILE", help="gold links or beads, to draw underneath")
    add_output(parser, "svg or png")


def _cells(path: str, arguments: Namespace, pairs: int) -> dict[tuple[int, int], bool]:
    """Return the links of the chosen line, and whether each is sure."""
    from bitextkit.formats.alignments.read_links import parse_links
    from bitextkit.words.supplied_links import read_links_of

    line = read_links_of(path, pairs, arguments.encoding)[arguments.line - 1]
    return {(i, j): bool(sure) for i, j, sure in parse_links([line], path, arguments.line - 1).values.tolist()}


def _pair(arguments: Namespace, found: bk.Review | bk.Bitext | bk.Beads) -> bk.Figure:
    from bitextkit.formats.alignments.review_rows import review_to_bitext
    from bitextkit.views.plots.words import check_cells

    if isinstance(found, bk.Beads):
        raise bk.BitextkitError(f"{arguments.corpus} holds no words. Use --kind path, or give a bitext.")
    if not 0 < arguments.line <= len(found):
        raise bk.BitextkitError(f"{arguments.corpus} has {len(found):,} lines, counted from 1. Check --line.")
    bitext = found if isinstance(found, bk.Bitext) else review_to_bitext(found)
    sides = (text[arguments.line - 1] for text in (bitext.sources, bitext.targets))
    source, target = (bk.tokenize(text, tokenized=bitext.tokenized) for text in sides)
    if arguments.links:
        ours = _cells(arguments.links, arguments, len(bitext))
    elif isinstance(found, bk.Review) and (row := found[arguments.line - 1]).links and not arguments.model:
        ours = {(i, j): sure for i, j, sure in row.links}
    else:
        model = saved_model(arguments) or bk.train_words(bitext)
        ours = {(i, j): True for i, j, _ in model.align_all(bitext.select([arguments.line - 1])).scored_cells(0)}
    check_cells(ours, len(source), len(target))
    # Without gold to lie on, the links themselves are shaded.
    shaded, dotted = (_cells(arguments.gold, arguments, len(bitext)), ours) if arguments.gold else (ours, {})
    alignment = bk.Alignment(source, target, [bk.Link(source[i], target[j], 1) for i, j in dotted])
    sure = [cell for cell, is_sure in shaded.items() if is_sure]
    return bk.plot_words(alignment, sure=sure, possible=shaded, kind=arguments.kind or "matrix")


def _plot(arguments: Namespace) -> None:
    from bitextkit.formats.io.writing import check_output
    from bitextkit.views.plots.figure import figure_format

    check_output(arguments.output, input_paths(arguments))
    format, found = figure_format(arguments.output, arguments.to), read_rows(arguments)
    if (arguments.kind or ("path" if isinstance(found, bk.Beads) else "matrix")) == "path":
        gold = bk.read_beads(arguments.gold, encoding=arguments.encoding) if arguments.gold else None
        figure = bk.plot_path(found, gold)
    else:
        figure = _pair(arguments, found)
    figure.write(arguments.output, format)

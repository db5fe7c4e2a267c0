"""bitextkit plot"""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import bitextkit as bk
from bitextkit.cli.options.common import Commands, add_command, add_corpus, add_output
from bitextkit.cli.options.paths import InputPath, OutputPath
from bitextkit.cli.review import read_rows, saved_model

if TYPE_CHECKING:
    from bitextkit.results.review import Row

Cells = dict[tuple[int, int], bool]
"""For each link's source and target position, whether it is sure."""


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
    linking.add_argument("--links", type=InputPath, metavar="FILE", help="draw these links instead of aligning")
    linking.add_argument("--model", type=InputPath, metavar="FILE", help="link the words with a saved model")
    parser.add_argument("--gold", type=InputPath, metavar="FILE", help="gold links or beads, to draw underneath")
    add_output(parser, "svg or png", OutputPath)


def _read_cells(path: str, arguments: Namespace, pairs: int, row: Row, *, as_gold: bool = False) -> Cells:
    """Return the chosen pair's links in a file. One with tokens may hold other pairs, so it is searched for `row`."""
    from bitextkit.formats.alignments.read_links import (
        in_either_counting,
        lines_for_rows,
        pair_key,
        parse_links,
        read_link_file,
    )

    file = read_link_file(path, arguments.encoding, pairs)
    number = arguments.line - 1
    if file.pair_keys is not None:
        key = in_either_counting(pair_key(row.words(0), row.words(1)))
        matches = [line for line, other in enumerate(file.pair_keys) if in_either_counting(other) == key]
        if as_gold and file.review:
            kept = file.review.kept
            matches = [line for line in matches if kept[line].links_checked]
        if not matches:
            raise bk.BitextkitError(
                f"{path} has no {'checked ' if as_gold else ''}links for the words of pair {arguments.line}. "
                "Check --line and --tokenized."
            )
        number = number if number in matches else matches[0]
    elif len(file.lines) != pairs:
        raise bk.BitextkitError(
            f"{path} has {len(file.lines):,} lines but the corpus has {pairs:,}. They must match line by line."
        )
    (line,) = lines_for_rows(file, [number], [row], path, arguments.tokenized)
    return {(i, j): bool(sure) for i, j, sure in parse_links([line or ""], path, number).values.tolist()}


def _holds_links(path: str) -> bool:
    """Whether a corpus is JSONL with links, as a run's links.jsonl is."""
    from bitextkit.formats.io.reading import extension, read_line_blocks

    if extension(path) != "jsonl" or not Path(path).is_file():
        return False
    first_line, *_ = next(read_line_blocks(path), [""])
    return '"source_tokens":' in first_line and '"links":' in first_line


def _aligned_cells(arguments: Namespace, rows: bk.Review | bk.Bitext, bitext: bk.Bitext, row: Row) -> Cells:
    """Return the links of --links, else those that the input holds, else a model's, in the tokens of `row`."""
    from bitextkit.formats.alignments.review_tokens import links_in
    from bitextkit.views.review.rows import links_for_row

    number = arguments.line - 1
    if arguments.links:
        return _read_cells(arguments.links, arguments, len(rows), row)
    if not arguments.model:
        if _holds_links(arguments.corpus):
            return _read_cells(arguments.corpus, arguments, len(rows), row)
        if isinstance(rows, bk.Review) and (rows[number].links or rows[number].has_checked_links):
            links_of_review = links_in(rows[number], row.words(0), row.words(1)) or rows[number].links
            return {(i, j): sure for i, j, sure in links_of_review}
    model = saved_model(arguments) or bk.train_words(bitext)
    links = model.align_all(bitext.select([number]))
    return {(i, j): sure for i, j, sure in links_for_row(row, links, 0)}


def _plot_pair(arguments: Namespace, rows: bk.Review | bk.Bitext | bk.Beads) -> bk.Figure:
    from bitextkit.formats.alignments.review_rows import review_to_bitext
    from bitextkit.results.review import Row, Sentence
    from bitextkit.views.plots.words import check_cells

    if isinstance(rows, bk.Beads):
        raise bk.BitextkitError(f"{arguments.corpus} holds no words. Use --kind path, or give a bitext.")
    if not 0 < arguments.line <= len(rows):
        raise bk.BitextkitError(f"{arguments.corpus} has {len(rows):,} lines, counted from 1. Check --line.")
    bitext = rows if isinstance(rows, bk.Bitext) else review_to_bitext(rows)
    texts = [side[arguments.line - 1] for side in (bitext.sources, bitext.targets)]
    source, target = (bk.tokenize(text, tokenized=bitext.tokenized) for text in texts)
    source_side, target_side = (
        [Sentence(None, text, [token.text for token in tokens])]
        for text, tokens in zip(texts, (source, target), strict=True)
    )
    row = Row(source_side, target_side, None)
    aligned = _aligned_cells(arguments, rows, bitext, row)
    check_cells(aligned, len(source), len(target))
    if arguments.gold:
        shaded = _read_cells(arguments.gold, arguments, len(rows), row, as_gold=True)
        dots = [bk.Link(source[i], target[j], 1) for i, j in aligned]
    else:  # Without gold to lie on, the links themselves are shaded.
        shaded = aligned
        dots = []
    sure = [cell for cell, is_sure in shaded.items() if is_sure]
    return bk.plot_words(
        bk.Alignment(source, target, dots), sure=sure, possible=shaded, kind=arguments.kind or "matrix"
    )


def _plot(arguments: Namespace) -> None:
    from bitextkit.views.plots.figure import figure_format

    format = figure_format(arguments.output, arguments.to)
    rows = read_rows(arguments)
    usual_kind = "path" if isinstance(rows, bk.Beads) else "matrix"
    if (arguments.kind or usual_kind) == "path":
        gold = bk.read_beads(arguments.gold, encoding=arguments.encoding) if arguments.gold else None
        figure = bk.plot_path(rows, gold)
    else:
        figure = _plot_pair(arguments, rows)
    figure.write(arguments.output, format)

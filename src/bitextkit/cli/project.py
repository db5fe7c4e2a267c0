"""bitextkit project"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace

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
from bitextkit.cli.options.words import add_links, add_word_options, word_links


def register(commands: Commands) -> None:
    kinds = add_family(
        commands, "project", "carry spans, labels or tags over to a translation", "project tags page.en page.fil"
    )
    examples = ["project spans entities.jsonl --model out/words.model"]
    spans = add_command(kinds, "spans", 'add "target_spans" to JSON Lines', examples, _spans)
    spans.add_argument(
        "file",
        type=InputPath,
        metavar="FILE",
        help='objects with "source", "target", and "spans" with "start" and "end"',
    )
    spans.add_argument("--tokenized", action="store_true", help="only ASCII blanks and tabs split tokens")
    examples = [
        "project labels train.conll train.fil -o fil.conll",
        "project labels train.en train.fil --bio train.bio",
    ]
    labels = add_command(kinds, "labels", "give the target's tokens BIO labels", examples, _labels)
    labels.add_argument("source", type=InputPath, metavar="SOURCE", help="CoNLL: a token and its label on each line")
    labels.add_argument("target", type=InputPath, metavar="TARGET", help="a sentence a line")
    labels.add_argument(
        "--bio",
        type=InputPath,
        metavar="FILE",
        help="a line of labels for each sentence; SOURCE and the output are then lines too",
    )
    labels.add_argument("--tokenized", action="store_true", help="only ASCII blanks and tabs split the target's tokens")
    examples = ["project tags page.en page.fil --model out/words.model"]
    tags = add_command(kinds, "tags", "put the source's inline HTML or XML tags into the target", examples, _tags)
    add_corpus(tags)
    for kind in (spans, labels, tags):
        add_output_path(kind)
        add_links(kind)
        add_word_options(kind)


def _links(arguments: Namespace, bitext: bk.Bitext) -> bk.Links:
    from bitextkit.projection.span_search import LEAST_LINK

    return word_links(arguments, bitext, LEAST_LINK)


def _write(arguments: Namespace, lines: Iterable[str]) -> None:
    from bitextkit.formats.io.writing import write_lines

    write_lines(arguments.output, lines)


def _spans(arguments: Namespace) -> None:
    from bitextkit.formats.alignments.annotations import read_spans
    from bitextkit.formats.bitexts.jsonl import json_line
    from bitextkit.projection.spans import check_spans

    pairs = read_spans(arguments.file, arguments.encoding)
    sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
    spans = [pair.spans for pair in pairs]
    check_spans(sources, spans)  # Before the aligning, which takes long.
    links = _links(arguments, bk.Bitext.from_lines(sources, targets, tokenized=arguments.tokenized))
    projected = zip(pairs, bk.project_spans(links, spans), strict=True)
    records = (pair.record | {"target_spans": target_spans} for pair, target_spans in projected)
    _write(arguments, (json_line(**record) for record in records))


def _labels_of_lines(arguments: Namespace) -> Iterable[str]:
    from bitextkit.formats.io.reading import read_lines

    bitext = bk.read_bitext(
        arguments.source, arguments.target, tokenized=arguments.tokenized, encoding=arguments.encoding
    )
    labels = [line.split() for line in read_lines(arguments.bio, arguments.encoding)]
    return map(" ".join, bk.project_labels(_links(arguments, bitext), labels))


def _as_counted(arguments: Namespace, sources: Sequence[str], targets: bk.TokenizedText) -> bk.TokenizedText:
    """Return the targets with l'eau as one token, if the given model or links count it so."""
    from bitextkit.formats.alignments.read_links import parse_links, read_link_file
    from bitextkit.text.splitting.elision import are_elided, with_elisions_joined
    from bitextkit.text.splitting.link_positions import Counting

    if arguments.tokenized or not are_elided(targets).any():
        return targets
    if not arguments.links:
        joins = arguments.model and bk.load_model(arguments.model).joins_elisions
        return with_elisions_joined(targets) if joins else targets
    file = read_link_file(arguments.links, arguments.encoding, len(targets))
    if file.pair_keys is not None or len(file.lines) != len(targets):
        return targets
    sides = bk.tokenize_all(sources, tokenized=True), targets
    counting = Counting.of(parse_links(file.lines, arguments.links), sides, source_came_tokenized=True)
    return with_elisions_joined(targets) if counting.joins_elisions(arguments.links) else targets


def _labels_of_conll(arguments: Namespace) -> Iterable[str]:
    from bitextkit.formats.alignments.conll import conll_lines, read_conll
    from bitextkit.formats.io.reading import read_lines

    sources, labels = read_conll(arguments.source, arguments.encoding)
    tokens = bk.tokenize_all(read_lines(arguments.target, arguments.encoding), tokenized=arguments.tokenized)
    if len(sources) != len(tokens):
        raise bk.BitextkitError(
            f"{arguments.source} has {len(sources):,} sentences but {arguments.target} has {len(tokens):,} "
            "lines. They must match."
        )
    tokens = _as_counted(arguments, sources, tokens)
    targets = [" ".join(tokens.pieces(number)) for number in range(len(tokens))]
    links = _links(arguments, bk.Bitext.from_lines(sources, targets, tokenized=True))
    return conll_lines(links.target, bk.project_labels(links, labels))


def _labels(arguments: Namespace) -> None:
    _write(arguments, _labels_of_lines(arguments) if arguments.bio else _labels_of_conll(arguments))


def _tags(arguments: Namespace) -> None:
    tagged = read_corpus(arguments)
    links = _links(arguments, replace(tagged, sources=bk.strip_tags(tagged.sources)))
    _write(arguments, bk.project_tags(links, tagged.sources))

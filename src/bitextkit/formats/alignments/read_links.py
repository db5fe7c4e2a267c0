"""Reading word links: gold data, or a system's output."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import orjson

from bitextkit.core.arrays import Ragged
from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.naacl import LINE as NAACL_LINE, parse_naacl
from bitextkit.formats.alignments.review_json import is_review, links_text, parse_review
from bitextkit.formats.alignments.review_tokens import with_tokens
from bitextkit.formats.io.reading import label, read_paged_lines
from bitextkit.results.review import Review, Row
from bitextkit.sharding.paged import paged, section
from bitextkit.text.splitting.elision import cut_elisions, has_apostrophe, in_counting
from bitextkit.text.splitting.link_positions import Counting, PairTokens, recounted
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.whitespace import number_runs

_LINK = re.compile(r"(\d{1,9})([-?pP])(\d{1,9})")
_NO_LINK = (-1, -1, False)


class GoldLinks(NamedTuple):
    """The links of one sentence pair, as (source position, target position)."""

    sure: set[tuple[int, int]]
    possible: set[tuple[int, int]]
    """Includes the sure ones."""


class LinkFile(NamedTuple):
    lines: Sequence[str]
    """A line for each sentence pair, with `0-1` for a sure link, and `0?1` or `0p1` for a possible one."""
    pair_keys: Sequence[str] | None = None
    """Each pair's tokens, as `pair_key` spells them, if the file has those."""
    review: Review | None = None
    """The review that the file is, if it is one. The lines are those of its rows that were not deleted."""


def pair_key(source_tokens: Iterable[str], target_tokens: Iterable[str]) -> str:
    return f"{' '.join(source_tokens)}\t{' '.join(target_tokens)}"


def in_either_counting(key: str) -> str:
    """Return a `pair_key` that is the same whether l'eau is one token or two."""
    return key.replace("' ", "'").replace("’ ", "’")


def matching_pairs(pair_keys: Iterable[str], rows: Sequence[Row]) -> list[int | None]:
    """Return where each row's tokens stand among the pairs, if they do. Repeated pairs are matched in order."""
    row_keys = [in_either_counting(pair_key(row.words(0), row.words(1))) for row in rows]
    positions: dict[str, list[int]] = {key: [] for key in row_keys}
    for position, key in enumerate(map(in_either_counting, pair_keys)):
        if key in positions:
            positions[key].append(position)
    unused = {key: iter(repeats) for key, repeats in positions.items()}
    return [next(unused[key], positions[key][-1]) if positions[key] else None for key in row_keys]


def line_in_tokens(line: str, key: str, tokens: PairTokens, name: str, first: int) -> str:
    """Return a line of links counted in `tokens`, where its file's `key` cuts the same text into others."""
    if key == pair_key(*tokens):
        return line
    file_tokens = [side.split(" ") for side in key.split("\t")]
    links = recounted(parse_links([line], name, first).values.tolist(), file_tokens, tokens)
    return line if links is None else links_text(links)


def _may_elide(row: Row) -> bool:
    return any(has_apostrophe(sentence.text) for side in row.sides for sentence in side)


def _keys_of_bare_links(lines: Sequence[str], rows: Sequence[Row], name: str) -> list[str]:
    """Return the tokens that the lines count. If they do not show it, they count as the rows do."""
    cut = [[" ".join(cut_elisions(row.words(side))) for row in rows] for side in (0, 1)]
    sides = [tokenize_all(sentences, tokenized=True) for sentences in cut]
    tokens_of_rows = sum(len(row.words(side)) for row in rows for side in (0, 1))
    rows_join = tokens_of_rows < sum(len(side.ids.values) for side in sides)
    joins = Counting.of(parse_links(lines, name), sides).joins_elisions(name, otherwise=rows_join)
    return [pair_key(*(in_counting(row.words(side), joins) for side in (0, 1))) for row in rows]


def lines_for_rows(
    file: LinkFile, positions: Sequence[int | None], rows: Sequence[Row], name: str, tokenized: bool
) -> list[str | None]:
    """Return the file's line at each row's position, counted in the row's tokens. They may differ in elided words."""
    all_lines = list(file.lines)
    lines = [None if position is None else all_lines[position] for position in positions]
    in_question = [
        (number, position)
        for number, position in enumerate(positions)
        if position is not None and _may_elide(rows[number])
    ]
    if not in_question or (tokenized and file.pair_keys is None):
        return lines
    if file.pair_keys is None:
        parse_links(all_lines, name)  # An error must name the file's own line.
        bare_lines = [all_lines[position] for _, position in in_question]
        keys = _keys_of_bare_links(bare_lines, [rows[number] for number, _ in in_question], name)
    else:
        all_keys = list(file.pair_keys)
        keys = [all_keys[position] for _, position in in_question]
    for (number, position), key in zip(in_question, keys, strict=True):
        tokens = rows[number].words(0), rows[number].words(1)
        lines[number] = line_in_tokens(all_lines[position], key, tokens, name, position)
    return lines


def _from_naacl(lines: Sequence[str], name: str, pairs: int | None) -> list[str]:
    links = list(parse_naacl(lines, name))
    numbers = [pair for pair, *_ in links] or [1]
    # Pair numbers are line numbers, unless they are too high for that.
    are_lines = min(numbers) > 0 and max(numbers) <= (pairs or max(numbers))
    first = 1 if are_lines else min(numbers)
    links_of_pairs = defaultdict[int, list[tuple[int, int, bool]]](list)
    for pair, i, j, sure in links:
        links_of_pairs[pair - first].append((i, j, sure))
    count = max(max(numbers) - first + 1, pairs or 0)
    return [links_text(links_of_pairs[pair]) if pair in links_of_pairs else "" for pair in range(count)]


def _from_jsonl(lines: Sequence[str], name: str) -> LinkFile:
    def parsed(number: int, line: str) -> tuple[str, str]:
        try:
            fields = orjson.loads(line)
            links = links_text((i, j, True) for i, j, *_ in fields["links"])
            return links, pair_key(fields["source_tokens"], fields["target_tokens"])
        except (ValueError, LookupError, TypeError):
            raise BitextkitError(
                f"{name}, line {number} is not a pair with links, source_tokens and target_tokens. Give a run's "
                'links.jsonl, or what "bitextkit words" wrote.'
            ) from None

    pairs = paged(parsed(number, line) for number, line in enumerate(lines, 1) if line.strip())
    return LinkFile(paged(links for links, _ in pairs), paged(key for _, key in pairs))


def _from_review(review: Review) -> LinkFile:
    rows = review.kept.rows
    keys = [pair_key(row.words(0), row.words(1)) for row in rows]
    return LinkFile([links_text(row.links) for row in rows], keys, review)


def read_link_file(path: PathLike, encoding: str | None = None, pairs: int | None = None) -> LinkFile:
    """Read Pharaoh, NAACL, JSONL or a review file.

    `pairs` says how many to expect, for NAACL and for files with blank lines at the end.
    """
    lines = read_paged_lines(path, encoding)
    first_line = next(filter(str.strip, lines), "")
    if is_review(lines):
        return _from_review(with_tokens(parse_review(lines, label(path))))
    if first_line.lstrip().startswith("{"):
        return _from_jsonl(lines, label(path))
    if NAACL_LINE.fullmatch(first_line):
        return LinkFile(_from_naacl(lines, label(path), pairs))
    if pairs is None or any(map(str.strip, section(lines, pairs, len(lines)))):
        return LinkFile(lines)
    return LinkFile(section(lines, 0, pairs))


def read_link_lines(path: PathLike, encoding: str | None = None, pairs: int | None = None) -> Sequence[str]:
    """Return the lines of `read_link_file`."""
    return read_link_file(path, encoding, pairs).lines


def _link(field: str) -> tuple[int, int, bool]:
    match = _LINK.fullmatch(field)
    return (int(match[1]), int(match[3]), match[2] == "-") if match else _NO_LINK


def parse_links(lines: Sequence[str], name: str, first: int = 0) -> Ragged:
    """Return, for each line, a row of source, target and whether it is sure for each link. `first` lines precede."""
    fields, field_ids = number_runs([line if line.isprintable() else " ".join(line.split()) for line in lines])
    links = np.array(list(map(_link, fields)), np.int32).reshape(-1, 3)
    is_no_link = links.min(axis=1) < 0
    for place in np.flatnonzero(is_no_link[field_ids.values])[:1]:
        line = first + field_ids.rows[place] + 1
        field = fields[field_ids.values[place]]
        raise BitextkitError(
            f'{name}, line {line}: "{field[:40]}" is not a link. Write 0-1, or 0?1 for a possible one.'
        )
    return Ragged(links[field_ids.values], field_ids.offsets)


def read_gold_links(path: PathLike, encoding: str | None = None, pairs: int | None = None) -> list[GoldLinks]:
    parsed = parse_links(read_link_lines(path, encoding, pairs), label(path))
    rows = (parsed[pair].tolist() for pair in range(len(parsed)))
    return [GoldLinks({(i, j) for i, j, sure in row if sure}, {(i, j) for i, j, _ in row}) for row in rows]

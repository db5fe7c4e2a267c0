"""Sentence pairs whose links a person has checked: reading them, and keeping them in a model."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Array, Floats, Ints, Ragged, offsets_of
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.paths import PathLike
from bitextkit.formats.alignments.read_links import parse_links, read_link_file
from bitextkit.formats.alignments.review_tokens import with_tokens
from bitextkit.formats.io.npz import pack_strings, unpack_strings
from bitextkit.formats.io.reading import label
from bitextkit.results.bitext import BitextLike, as_bitext
from bitextkit.results.links import Links
from bitextkit.results.review import Review
from bitextkit.text.splitting.elision import in_counting
from bitextkit.text.splitting.link_positions import Counting, recounted
from bitextkit.text.vocabulary import encode
from bitextkit.words.auto.training_hashes import pair_hashes, word_hashes
from bitextkit.words.blocks import MAX_TOKENS, Block
from bitextkit.words.protocol import GoldLike
from bitextkit.words.supplied_links import misfit, read_file_for
from bitextkit.words.tokenized_corpus import Tokenized, join_elisions, tokenize_sides

_MOST_MISFITS = 0.2  # Of the pairs. More are no slips, but a file that counts in another way.


class GoldPair(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[tuple[int, int, bool]]
    """Source position, target position and whether the link is sure."""
    line: int = 0
    """Its line or row where it was read, counted from 1."""

    def stray_links(self) -> list[tuple[int, int]]:
        return [(i, j) for i, j, _ in self.links if not (0 <= i < len(self.source) and 0 <= j < len(self.target))]

    def in_counting(self, joins_elisions: bool) -> GoldPair:
        source, target = in_counting(self.source, joins_elisions), in_counting(self.target, joins_elisions)
        links = recounted(self.links, (self.source, self.target), (source, target))
        return self if links is None else GoldPair(source, target, links, self.line)


def hashes_of(sides: Tokenized) -> Ints:
    source, target = map(encode, sides)
    return pair_hashes(Block(source.ids, target.ids), [word_hashes(source.words), word_hashes(target.words)])


class Gold:
    def __init__(self, pairs: Sequence[GoldPair]) -> None:
        """Of pairs with the same words, the last counts."""
        hashes = hashes_of(self._tokenized(pairs)).tolist()
        by_hash = dict(zip(hashes, pairs, strict=True))
        self.pairs = list(by_hash.values())
        self._hashes = np.array(list(by_hash), np.uint64)
        self.sides = self._tokenized(self.pairs)

    @staticmethod
    def _tokenized(pairs: Sequence[GoldPair]) -> Tokenized:
        sources, targets = [" ".join(pair.source) for pair in pairs], [" ".join(pair.target) for pair in pairs]
        return tokenize_sides(sources, targets, tokenized=True)

    def turned_round(self) -> Gold:
        return Gold(
            [
                GoldPair(target, source, [(j, i, sure) for i, j, sure in links], line)
                for source, target, links, line in self.pairs
            ]
        )

    def restored_to(self, sides: Tokenized, cells: Ragged, scores: Floats) -> tuple[Ragged, Floats]:
        """Return a text's scored links, with the sure gold links in place of those of each checked pair."""
        hashes = hashes_of(sides)
        checked = np.flatnonzero(np.isin(hashes, self._hashes))
        pair_of = dict(zip(self._hashes.tolist(), self.pairs, strict=True))
        rows = [sorted({(i, j) for i, j, sure in pair_of[key].links if sure}) for key in hashes[checked].tolist()]
        positions = np.array([link for row in rows for link in row], cells.values.dtype).reshape(-1, 2)
        both = Ragged.join([cells, Ragged(positions, offsets_of(list(map(len, rows))))])
        both_scores = Ragged(np.append(scores, np.ones(len(positions))), both.offsets)
        wanted = np.arange(len(cells))
        wanted[checked] = len(cells) + np.arange(len(checked))
        return both.take(wanted), both_scores.take(wanted).values

    def stored(self) -> dict[str, Array]:
        return {
            "gold_sources": pack_strings(list(self.sides[0].sentences)),
            "gold_targets": pack_strings(list(self.sides[1].sentences)),
            "gold_link_counts": np.array([len(pair.links) for pair in self.pairs], np.int32),
            "gold_links": np.array([link for pair in self.pairs for link in pair.links], np.int16).reshape(-1, 3),
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, Array]) -> Gold:
        sources, targets = (unpack_strings(arrays[f"gold_{side}"]) for side in ("sources", "targets"))
        links = Ragged(arrays["gold_links"].astype(int), offsets_of(arrays["gold_link_counts"]))
        pairs = _pairs_of(tokenize_sides(sources, targets, tokenized=True), links)
        if any(pair.stray_links() for pair in pairs):
            raise ValueError("gold links lie outside their pair")
        return cls([pair._replace(line=0) for pair in pairs])


class ReadGold(NamedTuple):
    pairs: list[GoldPair]
    name: str
    came_tokenized: bool


def _pairs_of(sides: Tokenized, links: Ragged) -> list[GoldPair]:
    source, target = sides
    return [
        GoldPair(
            source.pieces(row), target.pieces(row), [(i, j, bool(sure)) for i, j, sure in links[row].tolist()], row + 1
        )
        for row in range(len(links))
    ]


def _from_review(review: Review, name: str) -> ReadGold:
    rows = enumerate(with_tokens(review), 1)
    pairs = [
        GoldPair(row.words(0), row.words(1), row.links, line) for line, row in rows if row.kept and row.links_checked
    ]
    if not pairs:
        raise BitextkitError(f"No row of {name} has checked word links. Correct some in the page's matrix first.")
    return ReadGold(pairs, name, review.tokenized)


def _from_texts(text: BitextLike, path: PathLike, encoding: str | None) -> ReadGold:
    """A line with no links was not checked."""
    bitext = as_bitext(text)
    name = label(path)
    file = read_file_for(path, len(bitext), encoding)
    links = parse_links(file.lines, name)
    if file.pair_keys is None:
        sides = tokenize_sides(bitext.sources, bitext.targets, bitext.tokenized)
        if not bitext.tokenized and Counting.of(links, sides).joins_elisions(name):
            sides = join_elisions(sides)
    else:
        keys = [key.split("\t") for key in file.pair_keys]
        sides = tokenize_sides([source for source, _ in keys], [target for _, target in keys], tokenized=True)
    return ReadGold([pair for pair in _pairs_of(sides, links) if pair.links], name, bitext.tokenized)


def _read(gold: GoldLike, encoding: str | None) -> ReadGold:
    if isinstance(gold, Review):
        return _from_review(gold, "the review")
    if isinstance(gold, Links):
        pairs = [
            GoldPair(
                gold.source.pieces(row),
                gold.target.pieces(row),
                [(i, j, True) for i, j, _ in gold.scored_cells(row)],
                row + 1,
            )
            for row in range(len(gold))
        ]
        return ReadGold(pairs, "the gold", came_tokenized=True)
    if isinstance(gold, str | os.PathLike):
        review = read_link_file(gold, encoding).review
        if review is None:
            raise BitextkitError(f"{label(gold)} is no review file. Give gold links with the two texts that they link.")
        return _from_review(review, label(gold))
    if not (isinstance(gold, tuple) and len(gold) == 2 and isinstance(gold[1], str | os.PathLike)):
        raise BitextkitError("Give the gold as a review or its file, as Links, or as (bitext, file of links).")
    return _from_texts(*gold, encoding)


def warn_of_pairs(name: str, pairs: Iterable[GoldPair], problem: str) -> None:
    lines = [pair.line for pair in pairs if pair.line]
    if lines:
        warn(f"{name}, {'line' if len(lines) == 1 else 'lines'} {listed(lines)}: {problem}")


def read_gold(gold: GoldLike, encoding: str | None = None) -> ReadGold:
    """Return the checked pairs that can be learnt from, of which there is at least one."""
    pairs, name, came_tokenized = _read(gold, encoding)
    misfits = [pair for pair in pairs if pair.stray_links()]
    if len(misfits) > _MOST_MISFITS * len(pairs):
        first = misfits[0]
        problem = misfit(*first.stray_links()[0], len(first.source), len(first.target))
        raise BitextkitError(f"{name}, line {first.line}: the {problem}")
    warn_of_pairs(name, misfits, "some links lie outside their pair, so it is left out of the gold.")
    usable = [
        pair for pair in pairs if not pair.stray_links() and all(0 < len(side) <= MAX_TOKENS for side in pair[:2])
    ]
    if not any(pair.links for pair in usable):
        raise BitextkitError(f"There are no links to learn from in {name}. Check the path.")
    return ReadGold(usable, name, came_tokenized)

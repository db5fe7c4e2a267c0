"""A bitext as shards of tokens, which is what the word engines align."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.core.threads import side_by_side
from bitextkit.results.bitext import Bitext
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.paged import byte_sizes, section
from bitextkit.sharding.spill import Deferred, Lazy
from bitextkit.text.normalize import matching_key
from bitextkit.text.splitting.elision import with_elisions_joined
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import EncodedText, KeyedForms, encode
from bitextkit.words.blocks import MAX_TOKENS, narrowed, widened

Tokenized = tuple[TokenizedText, TokenizedText]
_Sentences = tuple[Sequence[str], Sequence[str]]

SHARD_BYTES = 12_000_000
_PAIR_BYTES = 16
_FEWEST_FOR_THREADS = 2000


class _ShardTokens(NamedTuple):
    sides: Sequence[tuple[Lazy[Sequence[str]], Ragged]]
    """Each side's forms, and its sentences as `narrowed` rows of those."""
    empty_pairs: list[int]
    long_pairs: list[int]


class Shard(NamedTuple):
    """A run of pairs. Calling it gives their tokens."""

    first: int
    sentences: _Sentences
    tokens: Lazy[_ShardTokens]
    joins_elisions: bool = False
    """Whether l'eau is one token, as it is for a model of version 1."""

    @property
    def size(self) -> int:
        return len(self.sentences[0])

    def __call__(self) -> Tokenized:
        sides = zip(self.sentences, self.tokens().sides, strict=True)
        source, target = (TokenizedText(sentences, forms(), widened(ids)) for sentences, (forms, ids) in sides)
        return join_elisions((source, target)) if self.joins_elisions else (source, target)


# Training on a bitext and then aligning it should tokenise, and warn, only once.
_shards: WeakKeyDictionary[Bitext, list[Shard]] = WeakKeyDictionary()


def tokenize_sides(sources: Sequence[str], targets: Sequence[str], tokenized: bool) -> Tokenized:
    return tokenize_all(sources, tokenized=tokenized), tokenize_all(targets, tokenized=tokenized)


def _side_with_keys(sentences: Sequence[str], tokenized: bool) -> TokenizedText:
    text = tokenize_all(sentences, tokenized=tokenized)
    return TokenizedText(sentences, KeyedForms(text.forms), text.ids)


def tokenize_with_keys(sources: Sequence[str], targets: Sequence[str], tokenized: bool) -> Tokenized:
    """Like `tokenize_sides`, for text that is encoded more than once."""
    jobs = [partial(_side_with_keys, side, tokenized) for side in (sources, targets)]
    source, target = side_by_side(*jobs) if len(sources) > _FEWEST_FOR_THREADS else (job() for job in jobs)
    return source, target


def join_elisions(sides: Tokenized) -> Tokenized:
    source, target = map(with_elisions_joined, sides)
    return source, target


def stop_word_keys(stop_words: Iterable[str]) -> frozenset[str]:
    if isinstance(stop_words, str):
        raise BitextkitError(
            f"Give the stop words as a list, such as [{stop_words!r}]. For a file, use read_stop_words."
        )
    return frozenset(map(matching_key, stop_words))


def _two_sided(sides: Tokenized) -> Bools:
    return np.minimum(sides[0].ids.lengths, sides[1].ids.lengths) > 0


def too_long(sides: Tokenized) -> Bools:
    """Mark the pairs that have too many tokens to be aligned."""
    return np.maximum(sides[0].ids.lengths, sides[1].ids.lengths) > MAX_TOKENS


def has_long_pairs(sides: Tokenized) -> bool:
    """A few sentences, as in a stream, are cleared by their number of tokens alone."""
    source, target = sides
    return max(len(source.ids.values), len(target.ids.values)) > MAX_TOKENS and bool(too_long(sides).any())


def without_long_pairs(sides: Tokenized) -> Tokenized:
    """Return the same pairs, but with no tokens in those that are `too_long`."""
    if not has_long_pairs(sides):
        return sides
    long = too_long(sides)
    source, target = (replace(side, ids=side.ids.where(~long.repeat(side.ids.lengths))) for side in sides)
    return source, target


def warn_of_long_pairs(lines: Sequence[int]) -> None:
    subject = f"Line {lines[0]} is" if len(lines) == 1 else f"Lines {listed(lines)} are"
    warn(
        f"{subject} too long for word links: the limit is {MAX_TOKENS:,} tokens a side. "
        'Cut such text into sentence pairs first, with "bitextkit sentences".'
    )


def _warn_of_empty_sides(lines: Sequence[int], pair_count: int) -> None:
    verb, noun = ("has", "line") if len(lines) == 1 else ("have", "lines")
    warn(f"{len(lines):,} of {pair_count:,} pairs {verb} an empty side ({noun} {listed(lines)}), and so no links.")


def _tokenize(tokenized: bool, sentences: _Sentences) -> _ShardTokens:
    sides = tokenize_with_keys(*sentences, tokenized)
    long_pairs = np.flatnonzero(too_long(sides)).tolist() if has_long_pairs(sides) else []
    empty_pairs = np.flatnonzero(~_two_sided(sides)).tolist()
    return _ShardTokens([(Deferred(side.forms), narrowed(side.ids)) for side in sides], empty_pairs, long_pairs)


def cut_pairs(bitext: Bitext) -> tuple[list[int], list[_Sentences]]:
    """Return each shard's first pair, and its sentences."""
    bounds = cut_evenly(byte_sizes(bitext.sources) + byte_sizes(bitext.targets) + _PAIR_BYTES, SHARD_BYTES)
    runs = [(section(bitext.sources, start, stop), section(bitext.targets, start, stop)) for start, stop in bounds]
    return [start for start, _ in bounds], runs


def shards_of(bitext: Bitext, first: int = 0) -> list[Shard]:
    """Tokenise, and name the lines that will get no links. `first` lines come before this bitext, in a stream."""
    if bitext in _shards:
        return _shards[bitext]
    firsts, runs = cut_pairs(bitext)
    tokenized_runs = map_shards(partial(_tokenize, bitext.tokenized), runs, "Tokenising")
    shards = list(map(Shard, [first + start for start in firsts], runs, tokenized_runs))
    _shards[bitext] = shards
    empty_lines: list[int] = []
    long_lines: list[int] = []
    for shard in shards:
        tokens = shard.tokens()
        first_line = shard.first + (1 if first else bitext.first_line)
        empty_lines += [first_line + pair for pair in tokens.empty_pairs]
        long_lines += [first_line + pair for pair in tokens.long_pairs]
    if empty_lines and not bitext.documents:  # One-sided beads of aligned documents are no surprise.
        _warn_of_empty_sides(empty_lines, len(bitext))
    if long_lines:
        warn_of_long_pairs(long_lines)
    return shards


def shards_in_tokens(bitext: Bitext, joins_elisions: bool, first: int = 0) -> list[Shard]:
    """Like `shards_of`, with l'eau as one token for a model or a file of links that counts it so."""
    joins_elisions = joins_elisions and not bitext.tokenized
    return [shard._replace(joins_elisions=joins_elisions) for shard in shards_of(bitext, first)]


def tokenize_bitext(bitext: Bitext) -> Tokenized:
    """Return all the tokens at once, but for those of pairs that are too long."""
    source, target = map(TokenizedText.join, zip(*(shard() for shard in shards_of(bitext)), strict=True))
    return without_long_pairs((source, target))


def _linked(shard: Shard, scored_cells: Lazy[tuple[Ragged, Floats]]) -> Links:
    return Links(*shard(), *scored_cells())


def links_of(shards: Sequence[Shard], scored_cells: Sequence[Lazy[tuple[Ragged, Floats]]]) -> Links:
    """Put each shard's cells and scores together with its tokens."""
    parts = [partial(_linked, shard, cells) for shard, cells in zip(shards, scored_cells, strict=True)]
    return Links.of_shards(parts, [shard.size for shard in shards])


def alignable(sides: Tokenized, stop_words: Collection[str]) -> list[tuple[EncodedText, Ints | None]]:
    """Return each side without stop words, and empty where the other side then is or the pair is too long.

    With it comes each remaining token's place among all of the side's tokens, unless all remain.
    """
    texts = [encode(side) for side in sides]
    usable = _two_sided(without_long_pairs(sides))
    if not stop_words and usable.all():
        return [(text, None) for text in texts]
    wanted = [np.array([word not in stop_words for word in text.words], bool).take(text.ids.values) for text in texts]
    for text, tokens in zip(texts, wanted, strict=True):
        usable &= text.ids.where(tokens).lengths > 0
    masks = [tokens & usable.repeat(text.ids.lengths) for text, tokens in zip(texts, wanted, strict=True)]
    return [
        (EncodedText(text.words, text.ids.where(mask)).compacted(), np.flatnonzero(mask))
        for text, mask in zip(texts, masks, strict=True)
    ]

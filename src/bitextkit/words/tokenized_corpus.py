"""A bitext as shards of tokens, which is what the word engines align."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints, Ragged
from bitextkit.core.errors import BitextkitError, listed, warn
from bitextkit.results.bitext import Bitext
from bitextkit.results.links import Links
from bitextkit.results.tokens import TokenizedText
from bitextkit.sharding.map import cut_evenly, map_shards
from bitextkit.sharding.paged import byte_sizes, section
from bitextkit.sharding.spill import Lazy
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import EncodedText, KeyedForms, encode
from bitextkit.words.blocks import MAX_TOKENS

Tokenized = tuple[TokenizedText, TokenizedText]

SHARD_BYTES = 12_000_000
_PAIR_BYTES = 16


class _Tokens(NamedTuple):
    sides: Sequence[tuple[Sequence[str], Ragged]]
    empty: Ints
    """The pairs that have an empty side."""


class Shard(NamedTuple):
    """A run of pairs. Calling it gives their tokens."""

    first: int
    sentences: tuple[Sequence[str], Sequence[str]]
    tokens: Lazy[_Tokens]

    @property
    def size(self) -> int:
        return len(self.sentences[0])

    def __call__(self) -> Tokenized:
        source, target = (
            TokenizedText(own, *side) for own, side in zip(self.sentences, self.tokens().sides, strict=True)
        )
        return source, target


# Training on a bitext and then aligning it should tokenise, and warn, only once.
_shards: WeakKeyDictionary[Bitext, list[Shard]] = WeakKeyDictionary()


def tokenize_sides(sources: Sequence[str], targets: Sequence[str], tokenized: bool, first: int = 0) -> Tokenized:
    """Tokenise, and refuse pairs past the limit. `first` lines come before these."""
    source, target = map(partial(tokenize_all, tokenized=tokenized), (sources, targets))
    longer = np.maximum(source.ids.lengths, target.ids.lengths) * _whole_pairs((source, target))
    for pair in np.flatnonzero(longer > MAX_TOKENS)[:1]:
        raise BitextkitError(
            f"Line {first + pair + 1} has {longer[pair]:,} tokens on one side; the limit is {MAX_TOKENS:,}. "
            'Cut the text into sentence pairs first, with "bitextkit sentences".'
        )
    return source, target


def _tokenize(tokenized: bool, run: tuple[int, tuple[Sequence[str], Sequence[str]]]) -> _Tokens:
    first, (sources, targets) = run
    sides = tokenize_sides(sources, targets, tokenized, first)
    return _Tokens([(KeyedForms(side.forms), side.ids) for side in sides], np.flatnonzero(~_whole_pairs(sides)))


def shards_of(bitext: Bitext, first: int = 0) -> list[Shard]:
    """`first` lines come before this bitext, in a stream."""
    if bitext not in _shards:
        bounds = cut_evenly(byte_sizes(bitext.sources) + byte_sizes(bitext.targets) + _PAIR_BYTES, SHARD_BYTES)
        runs = [(first + a, (section(bitext.sources, a, b), section(bitext.targets, a, b))) for a, b in bounds]
        tokens = map_shards(partial(_tokenize, bitext.tokenized), runs, "Tokenising")
        _shards[bitext] = shards = [Shard(*run, own) for run, own in zip(runs, tokens, strict=True)]
        empty = [line for shard in shards for line in (shard.tokens().empty + shard.first + 1).tolist()]
        if empty and not bitext.documents:  # One-sided beads of aligned documents are no surprise.
            one = len(empty) == 1
            warn(
                f"{len(empty):,} of {len(bitext):,} pairs {'has' if one else 'have'} an empty side "
                f"({'line' if one else 'lines'} {listed(empty)}), and so no links."
            )
    return _shards[bitext]


def tokenize_bitext(bitext: Bitext) -> Tokenized:
    """Return all the tokens at once."""
    source, target = map(TokenizedText.join, zip(*(shard() for shard in shards_of(bitext)), strict=True))
    return source, target


def _linked(shard: Shard, found: Lazy[tuple[Ragged, Floats]]) -> Links:
    return Links(*shard(), *found())


def links_of(shards: Sequence[Shard], found: Sequence[Lazy[tuple[Ragged, Floats]]]) -> Links:
    """Put each shard's cells and scores together with its tokens."""
    parts = [partial(_linked, *both) for both in zip(shards, found, strict=True)]
    return Links.of_shards(parts, [shard.size for shard in shards])


def _whole_pairs(sides: Tokenized) -> Bools:
    return np.minimum(sides[0].ids.lengths, sides[1].ids.lengths) > 0


def alignable(sides: Tokenized, stop_words: Collection[str]) -> list[tuple[EncodedText, Ints | None]]:
    """Return each side without stop words, and empty where the other side then is.

    With it comes each remaining token's place among all of the side's tokens, unless all remain.
    """
    texts = [encode(side) for side in sides]
    if not stop_words and _whole_pairs(sides).all():
        return [(text, None) for text in texts]
    wanted = [np.array([word not in stop_words for word in text.words], bool).take(text.ids.values) for text in texts]
    whole = np.minimum(texts[0].ids.where(wanted[0]).lengths, texts[1].ids.where(wanted[1]).lengths) > 0
    masks = [mask & whole.repeat(text.ids.lengths) for text, mask in zip(texts, wanted, strict=True)]
    return [
        (EncodedText(text.words, text.ids.where(mask)).compacted(), np.flatnonzero(mask))
        for text, mask in zip(texts, masks, strict=True)
    ]

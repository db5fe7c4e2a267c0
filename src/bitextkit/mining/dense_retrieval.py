"""Sentence vectors for the corpora, and candidates by them."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.matching import Candidates, SearchHits
from bitextkit.core.threads import parallel_map
from bitextkit.mining.corpus import Corpora, Corpus
from bitextkit.sentences.inputs.embeddings import centred
from bitextkit.vectors.neighbours import nearest, nearest_on_device, roughly_nearest
from bitextkit.vectors.protocol import EncoderLike, as_encoder, device_of, encode_texts

_MOST_EXACT = 2e9  # Pairs.
_FEWEST_ON_DEVICE = 1e6
_PAIRS_AT_ONCE = 2000


def with_vectors(
    corpora: Corpora, encoder: EncoderLike | None, supplied: Sequence[Floats] = (),
    normalize: Callable[[Floats], Floats] = centred,
) -> Corpora:  # fmt: skip
    """Give the corpora the `encoder`'s vectors, or their rows of each side's `supplied` ones, if there are any."""
    loaded = None if encoder is None else as_encoder(encoder)

    def embedded(side: int) -> Corpus:
        corpus = corpora[side]
        if loaded is not None:
            return corpus.with_vectors(normalize(encode_texts(loaded, corpus.sentences)), device_of(loaded))
        if supplied:
            return corpus.with_vectors(normalize(supplied[side][corpus.origins]))
        return corpus

    return embedded(0), embedded(1)


def _search(queries: Floats, items: Floats, count: int, device: str) -> tuple[Ints, Floats]:
    pair_count = len(queries) * len(items)
    if device != "cpu" and pair_count >= _FEWEST_ON_DEVICE:
        return nearest_on_device(queries, items, count, device)
    return nearest(queries, items, count) if pair_count <= _MOST_EXACT else roughly_nearest(queries, items, count)


def nearest_neighbours(corpora: Corpora, side: int, count: int) -> SearchHits:
    """Return the nearest sentences of the other corpus, for each of this side's."""
    corpus, other = corpora[side], corpora[1 - side]
    allowed = corpus.allowed_in(other)
    group_starts = np.flatnonzero(np.diff(corpus.groups, prepend=-1))
    parts = [SearchHits(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))]
    for start, stop in pairwise([*group_starts, len(corpus)]):
        other_start, other_stop = allowed[start]
        if other_start == other_stop:
            continue
        items, cosines = _search(
            corpus.vectors[start:stop], other.vectors[other_start:other_stop], count, corpus.device
        )
        filled = items >= 0
        queries, _ = np.nonzero(filled)
        parts.append(SearchHits(queries + start, items[filled] + other_start, cosines[filled]))
    return SearchHits(*map(np.concatenate, zip(*parts, strict=True)))


def cosines_of(corpora: Corpora, pairs: Candidates) -> Floats:
    def of_batch(start: int) -> Floats:
        batch = pairs.take(slice(start, start + _PAIRS_AT_ONCE))
        return np.einsum("ij,ij->i", corpora[0].vectors[batch.source], corpora[1].vectors[batch.target])

    return np.concatenate(list(parallel_map(of_batch, range(0, len(pairs.source) + 1, _PAIRS_AT_ONCE))))

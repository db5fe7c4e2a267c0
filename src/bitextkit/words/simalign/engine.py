"""SimAlign (Jalili Sabet et al. 2020): links from the similarities of vectors alone, with no training."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged, batches, offsets_of
from bitextkit.core.errors import BitextkitError, warn
from bitextkit.core.progress import track
from bitextkit.core.threads import parallel_map
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.preprocessing import Preprocessor
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.protocol import EncodesInContext
from bitextkit.vectors.static import WordVectors, read_word_vectors, train_word_vectors
from bitextkit.vectors.vecmap import map_vectors
from bitextkit.words.embedding import Embedder, cosines, first_of_each
from bitextkit.words.linking import rounded
from bitextkit.words.methods import SimAlign
from bitextkit.words.protocol import TrainingData, VectorsLike, WordEngine
from bitextkit.words.simalign import extract
from bitextkit.words.tokenized_corpus import Tokenized, tokenize_bitext

_EXTRACTORS = {"argmax": extract.argmax, "itermax": extract.itermax, "match": extract.match}
_MOST_UNKNOWN = 0.05
_CHECKED_PAIRS = 400
_FEWEST_CHECKED = 20
_LEAST_RECOGNIZED = 0.75


class _RowLinks(NamedTuple):
    """Links of subwords or parts. Two tokens may be linked several times."""

    pairs: Ints
    tokens: Ints
    """A (source position, target position) row for each link."""
    similarities: Floats
    entropies: Floats


def _static_vectors(
    method: SimAlign,
    vectors: VectorsLike,
    corpora: Sequence[Tokenized],
    preprocessor: Preprocessor,
    dictionary: Dictionary,
) -> tuple[WordVectors, WordVectors]:
    def trained(side: int) -> WordVectors:
        return train_word_vectors(words for sides in corpora for words in preprocessor.sentences(sides[side]))

    if method.mapping == "none" and (dictionary or vectors == "train"):
        raise BitextkitError('The mapping "none" is for given vectors that share a space, and needs no dictionary.')
    if vectors == "train":
        source, target = parallel_map(trained, (0, 1))
    elif isinstance(vectors, str) or len(vectors) != 2:
        raise BitextkitError('Give vectors for the source and for the target, or "train".')
    else:
        source, target = (side if isinstance(side, WordVectors) else read_word_vectors(side) for side in vectors)
    if method.mapping != "none":
        return map_vectors(source, target, dictionary=dictionary, start=method.mapping or "unsupervised")
    widths = [side.encode([]).shape[1] for side in (source, target)]
    if widths[0] != widths[1]:
        raise BitextkitError(f"The vectors have {widths[0]} and {widths[1]} dimensions, so they share no space.")
    return source, target


def _check_vectors(embedder: Embedder, sides: Tokenized) -> None:
    """Warn if many words have no vector, or if translations lie no closer than other sentences."""
    pairs = np.arange(0, len(sides[0]), len(sides[0]) // _CHECKED_PAIRS + 1)
    embedded = embedder.embed(sides, pairs)
    tokens = (token for text in sides for pair in pairs.tolist() for token in text.pieces(pair))
    parts = sum(len(embedder.preprocessor.parts(token)) for token in tokens)
    unknown = 1 - sum(len(side.vectors) for side in embedded) / max(parts, 1)
    if parts and unknown > _MOST_UNKNOWN:
        warn(f"About {unknown:.0%} of the words have no vector, and so no links. A fastText .bin has one for any word.")
    sentences = [Ragged(unit(side.vectors), side.offsets) for side in embedded]
    whole = np.flatnonzero(sentences[0].lengths * sentences[1].lengths)
    if len(whole) >= _FEWEST_CHECKED:
        means = [np.array([side[pair].mean(axis=0) for pair in whole.tolist()]) for side in sentences]
        source, target = (unit(side - side.mean(axis=0)) for side in means)
        similarities = source @ target.T
        if (similarities.diagonal()[:, None] > similarities).mean() < _LEAST_RECOGNIZED:
            warn(
                "The two sides' vectors do not seem to share a space, so most links will be wrong. Give a dictionary "
                '("bitextkit lexicon" makes one), vectors from more text, or an encoder.'
            )


@dataclass(frozen=True)
class SimAligner(WordEngine):
    method: SimAlign
    embedder: Embedder

    threshold = 0.0

    @classmethod
    def fit(cls, method: SimAlign, data: TrainingData) -> Self:
        """Learn the merges, and any static vectors and their mapping."""
        encoder = data.encoder
        vectors = data.vectors
        dictionary = entries_of(data.dictionary)
        if (encoder is None) == (vectors is None):
            raise BitextkitError(
                f"The method {method.name} needs one source of vectors: an encoder (--encoder mbert), static vectors "
                "(--vectors SRC TGT) or the text itself (--train-vectors)."
            )
        corpora = list(map(tokenize_bitext, data.corpora)) if encoder is None or method.bpe else []
        texts = [text for sides in corpora for text in sides]
        preprocessor = Preprocessor.learn(texts, method.lowercase, method.letters_only, method.bpe)
        if encoder is None:
            assert vectors is not None
            embedder = Embedder(
                _static_vectors(method, vectors, corpora, preprocessor, dictionary), method.layer, preprocessor
            )
            _check_vectors(embedder, corpora[0])
            return cls(method, embedder)
        if dictionary or method.mapping or (len(data.corpora) > 1 and not method.bpe):
            raise BitextkitError(
                f"With an encoder, the method {method.name} learns nothing. Leave out the dictionary, mapping and "
                "parallel text, or use the default method."
            )
        if isinstance(encoder, EncodesInContext):
            encoder.layers(method.layer)  # Fails now if there is no such layer.
        return cls(method, Embedder((encoder, encoder), method.layer, preprocessor))

    def _extract(self, similarities: Floats) -> tuple[Ints, Ints, Floats, Floats]:
        """Return the rows, columns, similarities and entropies of one pair's links."""
        similarities = extract.distorted(similarities, self.method.distortion)
        rows, columns = _EXTRACTORS[self.method.name](similarities)
        entropies = extract.entropies(similarities, rows, columns) if self.method.null < 1 else np.zeros(len(rows))
        return rows, columns, similarities[rows, columns], entropies

    def _link_run(self, sides: Tokenized, stop_words: Collection[str], pairs: Ints) -> _RowLinks | None:
        embedded = self.embedder.embed(sides, pairs, stop_words, pooled=self.method.level == "word")
        matrices = cosines(embedded).of_rows
        np.clip((matrices.values + 1) / 2, 0, 1, out=matrices.values)
        heights = np.diff(embedded[0].offsets)
        two_sided = np.flatnonzero(matrices.lengths)
        by_pair = [self._extract(matrices[pair].reshape(heights[pair], -1)) for pair in two_sided.tolist()]
        if not by_pair:
            return None
        *cells, similarities, entropies = map(np.concatenate, zip(*by_pair, strict=True))
        pair_of_link = two_sided.repeat([len(rows) for rows, *_ in by_pair])
        positions = [
            text.tokens[text.offsets[pair_of_link] + rows] - offsets_of(side.ids.lengths[pairs])[pair_of_link]
            for text, side, rows in zip(embedded, sides, cells, strict=True)
        ]
        return _RowLinks(pairs[pair_of_link], np.stack(positions, axis=1).astype(np.int16), similarities, entropies)

    def link(
        self, sides: Tokenized, stop_words: Collection[str], threshold: float, embedder: Embedder | None
    ) -> tuple[Ragged, Floats]:
        """Two tokens score as their most similar linked subwords do."""
        runs = batches(sides[0].ids.lengths + sides[1].ids.lengths, self.embedder.tokens_at_once)
        by_run = [self._link_run(sides, stop_words, np.arange(*run)) for run in track(runs, "Aligning words")]
        if not any(by_run):
            return Ragged(np.empty((0, 2), np.int16), np.zeros(len(sides[0]) + 1, np.int64)), np.empty(0)
        pairs, tokens, similarities, entropies = map(np.concatenate, zip(*filter(None, by_run), strict=True))
        sources, targets = tokens.T
        keys = pairs << 32 | sources.astype(np.int64) << 16 | targets
        chosen = np.lexsort((-similarities, keys))
        chosen = chosen[entropies[chosen] <= np.quantile(entropies, self.method.null)]
        chosen = chosen[first_of_each(keys[chosen])]
        chosen = chosen[rounded(similarities[chosen]) >= threshold]
        offsets = pairs[chosen].searchsorted(np.arange(len(sides[0]) + 1))
        return Ragged(tokens[chosen], offsets), rounded(similarities[chosen])

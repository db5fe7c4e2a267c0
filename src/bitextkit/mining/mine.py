"""Mining parallel sentences from two piles, or from paired documents."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from bitextkit.core.arrays import Floats, offsets_of
from bitextkit.core.errors import BitextkitError, check_probability
from bitextkit.core.matching import Candidates
from bitextkit.core.progress import track
from bitextkit.core.threads import use_threads
from bitextkit.mining.auto.engine import MOST_ROUNDS, Miner
from bitextkit.mining.corpus import Corpora, Corpus
from bitextkit.mining.methods import AutoMining, Margin, MiningMethod, mining_method
from bitextkit.mining.prior import Given, Known, gather
from bitextkit.mining.published.margin import MARGIN_THRESHOLD, margin
from bitextkit.mining.shards import Mined, mine_in_shards
from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.results.document import Document, DocumentPair
from bitextkit.sentences.inputs.arguments import as_pairs, check_evidence, given_vectors
from bitextkit.sentences.inputs.embeddings import centred
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.text.sentences import DocumentLike, join_sentences
from bitextkit.vectors.neighbours import unit
from bitextkit.vectors.protocol import EncoderLike, as_encoder, encode_texts
from bitextkit.words.model import WordModel

_ENOUGH_KNOWN = 2_000


def _pile(documents: Sequence[Document]) -> Corpus:
    sentences = [sentence for document in documents for sentence in document.sentences]
    return Corpus.of(sentences, np.arange(len(documents)).repeat(list(map(len, documents))))


def _translations(documents: Sequence[Document], pile: Corpus) -> list[str]:
    texts = [text for document in documents for text in document.translation or [""] * len(document)]
    return [texts[n] for n in pile.origins.tolist()] if any(texts) else []


def with_vectors(
    piles: Corpora, encoder: EncoderLike | None, given: Sequence[Floats] = (), raw: bool = False
) -> Corpora:
    """Give the piles the `encoder`'s vectors or their own among those `given`, centred unless they are to be `raw`."""
    if encoder is not None:
        encodes = as_encoder(encoder)
        vectors: Iterable[Floats] = (encode_texts(encodes, pile.sentences) for pile in piles)
    elif given:
        vectors = (side[pile.origins] for side, pile in zip(given, piles, strict=True))
    else:
        return piles
    source, target = (
        replace(pile, vectors=(unit if raw else centred)(side)) for pile, side in zip(piles, vectors, strict=True)
    )
    return source, target


def _auto(piles: Corpora, given: Given) -> tuple[Candidates, Floats]:
    """With many pairs known already, one round is enough."""
    miner = Miner(piles, gather(piles, given.dictionary, given.models(piles)))
    taught = islice(miner.rounds(), 1 if given.known and given.known[1] >= _ENOUGH_KNOWN else None)
    return deque(track(taught, "Mining", MOST_ROUNDS), maxlen=1).pop().chosen()


def _mine_shard(
    method: MiningMethod, given: Given, encoder: EncoderLike | None, threshold: float, known: Known | None,
    pairs: Sequence[DocumentPair],
) -> Mined:  # fmt: skip
    sides = [[pair[side] for pair in pairs] for side in (0, 1)]
    piles = _pile(sides[0]), _pile(sides[1])
    if not all(map(len, piles)):
        return Mined(np.empty((0, 5), np.int32), np.empty(0), np.empty((0, 2), np.int64))
    given = given._replace(translations=list(map(_translations, sides, piles)))
    piles = with_vectors(piles, encoder, given_vectors(pairs, encoder), raw=isinstance(method, Margin))
    if isinstance(method, AutoMining):
        found, scores = _auto(piles, given._replace(known=known))
    elif isinstance(method, Margin):
        found, scores = margin(piles, method.neighbours)
    else:
        from bitextkit.mining.published.engine import survey  # scikit-learn takes a second to import.

        found, scores = survey(method, piles, given)
    kept = (scores := scores.astype(np.float64).round(4)) >= threshold
    found, numbers = found.take(kept), piles[0].groups[found.source[kept]]
    i, j = (piles[n].origins[found[n]] - offsets_of(list(map(len, sides[n])))[numbers] for n in (0, 1))
    prints = np.stack([pile.prints[rows] for pile, rows in zip(piles, found, strict=True)], axis=1)
    return Mined(np.stack([numbers, i, i + 1, j, j + 1], axis=1).astype(np.int32), scores[kept], prints)


def mine(
    source: Iterable[tuple[DocumentLike, DocumentLike]] | DocumentLike,
    target: DocumentLike | None = None,
    *,
    method: str | MiningMethod = "auto",
    threshold: float | None = None,
    dictionary: Dictionary = (),
    parallel: BitextLike | None = None,
    model: WordModel | None = None,
    encoder: EncoderLike | None = None,
    threads: int | None = None,
) -> Bitext:
    """Find the sentences that translate each other in two piles, or within each of a list of document pairs.

    A sentence is used once, and so is a pair of texts; copies are passed over. The pairs that score at least
    `threshold` (0.5; for "margin", 1.2) come by document, the best first. A `dictionary`, `parallel` text, a word
    `model`, an `encoder`, and the documents' own vectors or translations each add evidence.
    """
    method, pairs, dictionary = mining_method(method), as_pairs(source, target), entries_of(dictionary)
    sides, parallel = [[pair[side] for pair in pairs] for side in (0, 1)], as_bitext(parallel) if parallel else None
    vectors = any(document.vectors is not None for side in sides for document in side)
    translated = [any(document.translation for document in side) for side in sides]
    check_evidence(
        method, dictionary=dictionary, parallel=parallel, model=model, encoder=encoder is not None, vectors=vectors,
        translation=translated[0], back_translation=translated[1],
    )  # fmt: skip
    if not isinstance(method, Margin):
        check_probability(threshold := 0.5 if threshold is None else threshold, "threshold")
    elif encoder is None and not vectors:
        raise BitextkitError("The method margin needs an encoder (--encoder labse) or vectors (--vectors SRC TGT).")
    encoder, least = (
        None if encoder is None else as_encoder(encoder),
        MARGIN_THRESHOLD if threshold is None else threshold,
    )
    with use_threads(threads):
        shard = partial(_mine_shard, method, Given(dictionary, parallel, model), encoder, least)
        found = mine_in_shards(shard, pairs, with_vectors=encoder is not None or vectors)
    return Bitext.of_documents(pairs, found.places, found.scores, join_sentences)

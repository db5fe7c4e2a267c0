"""How far the rest of the corpus, or a model's counts, bear each link out.

An aligner takes a pair for a translation, and links even unrelated words if they stand in the right places. So a link
is judged by the other links between the same stems of four letters, leaving one out:

    support(s, t) = tanh(3 sqrt(share))^2,   share = max(c(s, t) - 1, 0) / sqrt((n(s) + 0.5) (n(t) + 0.5))

c sums the links' scores and n counts occurrences. A link between equal stems has at least 0.9.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.core.pair_index import PairIndex
from bitextkit.text.normalize import stems, without_accents
from bitextkit.text.vocabulary import EncodedText, number
from bitextkit.words.protocol import CountingEngine

_STEM_LETTERS = 4
_EQUAL_STEMS = 0.9


class LinkSupport(NamedTuple):
    of_links: Floats
    """From 0 to 1."""
    predictability: list[Floats]
    """For each side's tokens, the share of their stem's other occurrences that go to its commonest partner."""


def _number_stems(words: Sequence[str], stem_ids: dict[str, int]) -> Ints:
    return number(stems(list(map(without_accents, words)), _STEM_LETTERS), stem_ids)


def _model_counts(
    engine: CountingEngine | None, stem_ids: dict[str, int], index: PairIndex
) -> tuple[Floats, list[Floats]]:
    """Return the engine's count of each pair of stems in `index`, and each side's of each stem. Both grow."""
    if engine is None:
        nothing = np.zeros(0, np.int64)
        return nothing, [nothing, nothing]
    word_pairs, word_frequencies = engine.link_counts()
    source_stems, target_stems = (_number_stems(words, stem_ids) for words in engine.words)
    pairs = index.add(source_stems[word_pairs.source], target_stems[word_pairs.target])
    frequencies = list(map(np.bincount, (source_stems, target_stems), word_frequencies))
    return np.bincount(pairs, word_pairs.counts), frequencies


def _larger(in_corpus: Floats, in_model: Floats, size: int) -> Floats:
    """The model may have learnt from this very corpus, so the two counts are not added."""
    return np.maximum(*(np.pad(counts, (0, size - len(counts))) for counts in (in_corpus, in_model)))


def link_support(
    texts: Sequence[EncodedText], linked_tokens: Sequence[Ints], scores: Floats, engine: CountingEngine | None
) -> LinkSupport:
    stem_ids: dict[str, int] = {}
    stemmed = [_number_stems(text.words, stem_ids)[text.ids.values] for text in texts]
    source, target = (side[tokens] for side, tokens in zip(stemmed, linked_tokens, strict=True))
    index = PairIndex()
    pair_of_link = index.add(source, target)
    model_counts, model_frequencies = _model_counts(engine, stem_ids, index)
    counts = np.maximum(_larger(np.bincount(pair_of_link, scores), model_counts, len(index)) - 1, 0)
    source_frequencies, target_frequencies = frequencies = [
        _larger(np.bincount(side), in_model, len(stem_ids)) + 0.5
        for side, in_model in zip(stemmed, model_frequencies, strict=True)
    ]
    predictability = []
    for side, stem_frequencies, stem_of_pair in zip(stemmed, frequencies, (index.first, index.second), strict=True):
        highest_counts = np.zeros(len(stem_ids))
        np.maximum.at(highest_counts, stem_of_pair, counts)
        predictability.append((highest_counts / stem_frequencies).clip(max=1)[side])
    shares = counts[pair_of_link] / np.sqrt(source_frequencies[source] * target_frequencies[target])
    support = np.maximum(np.tanh(3 * np.sqrt(shares)) ** 2, _EQUAL_STEMS * (source == target))
    return LinkSupport(support, predictability)

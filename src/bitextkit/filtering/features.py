"""What the classifier sees of a sentence pair, and a guess at the fault of one that it rejects.

Each side has the features of coverage.py and wrong_language.py. The side that is better covered comes first, so that
the languages can be swapped. Then come those of the pair: lengths (after Gale and Church 1993), copied words, and word
order. The order of the features is that of the classifier's weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ints
from bitextkit.core.threads import parallel_map
from bitextkit.filtering.coverage import coverage_features, support_features
from bitextkit.filtering.link_support import link_support
from bitextkit.filtering.untranslated import is_shared
from bitextkit.filtering.wrong_language import language_features, row_sums
from bitextkit.results.links import Links
from bitextkit.text.normalize import is_word
from bitextkit.text.vocabulary import EncodedText, encode
from bitextkit.words.methods import Auto
from bitextkit.words.model import WordModel
from bitextkit.words.protocol import CountingEngine

Features = dict[str, Floats]
"""A value for each sentence pair, by name."""

_LARGE_CORPUS = 5000
_LIKE_OTHER_SIDE = 0.3


class PairFeatures(NamedTuple):
    names: Sequence[str]
    features: Floats
    """Pairs by `names`."""
    wrong_language: Bools
    """Whether one side looks like another language."""
    partial: Bools
    """Whether one side is well covered, and the other is too long."""


def _character_counts(text: EncodedText) -> Floats:
    word_lengths = np.array(list(map(len, text.words)), np.int32)
    return row_sums(text.ids, word_lengths[text.ids.values])


def _length_gaps(source: EncodedText, target: EncodedText) -> tuple[Floats, Floats]:
    """Return how much longer the target is than usual, as a logarithm and in deviations.

    A few pairs do not show the usual ratio of characters, so they go more by their numbers of words.
    """
    character_ratios = np.log((_character_counts(target) + 3) / (_character_counts(source) + 3))
    word_ratios = np.log((target.ids.lengths + 1) / (source.ids.lengths + 1))
    trust = len(source.ids) / (len(source.ids) + 10)
    gaps = trust * (character_ratios - np.median(character_ratios)) + (1 - trust) * word_ratios
    scaled = gaps * np.sqrt(1 + (source.ids.lengths + target.ids.lengths) / 30)
    return gaps, scaled / (trust * np.median(np.abs(scaled)) + (1 - trust) * 0.3 + 0.03)


def _letters(text: EncodedText) -> Ints:
    """Return the number of letters in each token."""
    return np.array([sum(map(str.isalpha, word)) for word in text.words], np.int32)[text.ids.values]


def _copied_share(source: EncodedText, target: EncodedText) -> Floats:
    """Return the letters in words that both sides have, as a share of the longer side's."""
    source_letters = _letters(source)
    longer = np.maximum(row_sums(source.ids, source_letters), row_sums(target.ids, _letters(target)))
    return row_sums(source.ids, is_shared(source, target) * source_letters) / np.maximum(longer, 1)


def _distortion(links: Links, scores: Floats) -> Floats:
    """Return the links' mean distance from the diagonal."""
    cells = links.cells
    source, target = (
        (places + 0.5) / text.ids.lengths[cells.rows]
        for places, text in zip(cells.values.T, (links.source, links.target), strict=True)
    )
    return (row_sums(cells, scores * np.abs(source - target)) + 0.2) / (row_sums(cells, scores) + 1)


def _ends_in_mark(text: EncodedText, token_is_word: Bools) -> Bools:
    return ~np.append(token_is_word, True)[text.ids.offsets[1:] - 1]


def _best_of_token(linked_tokens: Ints, values: Floats, token_is_word: Bools) -> Floats:
    """Return, for each token that is a word, the highest value of its links."""
    best = np.zeros(len(token_is_word))
    np.maximum.at(best, linked_tokens, values)
    return best[token_is_word]


def _looks_foreign(source: Features, target: Features) -> Bools:
    def difference(name: str) -> Floats:
        return np.abs(source[name] - target[name])

    def higher(name: str) -> Floats:
        return np.maximum(source[name], target[name])

    in_second_language = (difference("second_language") > 1.2) & (higher("second_language") > 0.8)
    return in_second_language | (higher("other_side_language") > _LIKE_OTHER_SIDE) | (difference("rarity") > 2)


def pair_features(links: Links, model: WordModel | None = None) -> PairFeatures:
    """The links' scores count only if they come from a `model` of the default method."""
    engine = model.engine if model and isinstance(model.engine, CountingEngine) else None
    has_posteriors = model is not None and isinstance(model.method, Auto)
    texts = [encode(links.source), encode(links.target)]
    linked_tokens = links.tokens()
    support = link_support(texts, linked_tokens, links.scores if has_posteriors else np.ones(len(links.scores)), engine)
    scores = links.scores if has_posteriors else support.of_links
    word_masks = [np.array(list(map(is_word, text.words)), bool)[text.ids.values] for text in texts]
    words = [EncodedText(text.words, text.ids.where(mask)) for text, mask in zip(texts, word_masks, strict=True)]

    def side_features(side: int) -> Features:
        mask = word_masks[side]
        token_coverage = _best_of_token(linked_tokens[side], scores, mask)
        token_support = _best_of_token(linked_tokens[side], support.of_links, mask)
        features = coverage_features(words[side], token_coverage)
        features |= support_features(words[side].ids, support.predictability[side][mask], token_support)
        features |= language_features(words[side], words[1 - side])
        return {name: values.astype(np.float32) for name, values in features.items()}

    source, target = parallel_map(side_features, (0, 1))
    source_words, target_words = words
    target_is_better = source["relative_coverage"] < target["relative_coverage"]
    better = {name: np.where(target_is_better, target[name], source[name]) for name in source}
    worse = {name: np.where(target_is_better, source[name], target[name]) for name in source}
    sign = np.where(target_is_better, -1, 1)  # So that a gap says how much longer the worse side is.
    gaps, deviations = _length_gaps(source_words, target_words)
    copied_share = _copied_share(source_words, target_words)
    distortion = _distortion(links, scores)
    source_closed, target_closed = map(_ends_in_mark, texts, word_masks)
    endings_differ = source_closed != target_closed
    features = {
        **{f"better_{name}": values for name, values in better.items()},
        **{f"worse_{name}": values for name, values in worse.items()},
        "length_gap": sign * gaps * 2,
        "length_deviation": np.arcsinh(sign * deviations),
        "absolute_length_deviation": np.arcsinh(np.abs(deviations)),
        "copied_share": copied_share,
        "distortion": 5 * distortion,
        "relative_distortion": 5 * (distortion - distortion.mean()),
        "endings_differ": endings_differ * (1 - endings_differ.mean()),
        "corpus_size": np.full(len(links), np.log(min(len(links), _LARGE_CORPUS)) / 3 - 2),
        "has_posteriors": np.full(len(links), has_posteriors),
    }
    return PairFeatures(
        names=list(features),
        features=np.stack(list(features.values()), axis=1, dtype=np.float32),
        wrong_language=_looks_foreign(source, target),
        partial=(better["relative_coverage"] > 0.65) & (sign * gaps > 0.25),
    )

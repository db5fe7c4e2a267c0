"""Noticing lines in another language than the rest of their side, from the corpus alone.

A side is taken for a mixture of two unigram models, fitted by EM with leave-one-out counts. The smaller starts from the
twentieth of the lines with the rarest words. With r(w) = log(p_smaller(w) / p_larger(w)), cut off at 4 either way,

    P(smaller | line) = sigmoid((sum over its words of (r(w) - 0.5) - 2) / 2)
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.text.vocabulary import EncodedText, look_up, number, positions

_EM_ROUNDS = 6
_SUSPECT_SHARE = 0.05
_PRIOR_TOKENS = 100
_MOST_LINES = 30_000
_MOST_LOG_RATIO = 4.0


def row_sums(rows: Ragged, values: Floats) -> Floats:
    """Add up a value for each token, by row."""
    sums = np.zeros(len(rows))
    filled = rows.lengths > 0
    sums[filled] = np.add.reduceat(values, rows.offsets[:-1][filled], dtype=np.float64)
    return sums


def _shrunk_means(rows: Ragged, values: Floats) -> Floats:
    """Short lines say less."""
    return row_sums(rows, values) / (rows.lengths + 2)


def _log_ratios(
    text: Ragged, counts: Floats, foreign_counts: Floats, held_out: Floats | float, foreign_held_out: Floats
) -> Floats:
    """Return r for each token. The counts are by word, of both models and of the smaller; the rest is by token."""
    size = counts.sum()
    foreign_size = foreign_counts.sum()
    anywhere = np.maximum(counts[text.values] - held_out, 0)
    foreign = np.maximum(foreign_counts[text.values] - foreign_held_out, 0)
    prior = (anywhere + 0.5) / (size + 1)
    foreign_probabilities = (foreign + _PRIOR_TOKENS * prior) / (foreign_size + _PRIOR_TOKENS)
    ratios = foreign_probabilities * (size - foreign_size + 1) / (np.maximum(anywhere - foreign, 0) + 0.5)
    return np.log(ratios).clip(-_MOST_LOG_RATIO, _MOST_LOG_RATIO)


def _second_language(text: Ragged, rarity: Floats) -> Floats:
    """Return each line's mean r. The models are fitted to an even sample of the lines."""
    vocabulary_size = int(text.values.max(initial=0)) + 1
    step = len(text) // _MOST_LINES + 1
    sample = text.take(np.arange(0, len(text), step))
    counts = np.bincount(sample.values, minlength=vocabulary_size)
    posteriors = (rarity[::step] > np.quantile(rarity, 1 - _SUSPECT_SHARE)) * 1.0
    for _ in range(_EM_ROUNDS):
        token_weights = posteriors.repeat(sample.lengths)
        foreign_counts = np.bincount(sample.values, token_weights, vocabulary_size)
        log_ratios = row_sums(sample, _log_ratios(sample, counts, foreign_counts, 1, token_weights))
        posteriors = 0.5 + 0.5 * np.tanh((log_ratios - 0.5 * sample.lengths - 2) / 4)
    foreign_counts = np.bincount(sample.values, posteriors.repeat(sample.lengths), vocabulary_size)
    held_out, foreign_held_out = np.zeros((2, len(text)))
    held_out[::step] = 1
    foreign_held_out[::step] = posteriors
    by_token = held_out.repeat(text.lengths), foreign_held_out.repeat(text.lengths)
    return _shrunk_means(text, _log_ratios(text, counts, foreign_counts, *by_token))


def _script(word: str) -> str:
    if word.isascii():
        return "LATIN"
    letter = next(filter(str.isalpha, word), "")
    name = unicodedata.name(letter, " ").partition(" ")[0] if letter else ""
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA", "HALFWIDTH", "IDEOGRAPHIC", "HANGUL")) else name


def scripts_of(words: Sequence[str]) -> Ints:
    return number(map(_script, words), {})


def language_features(side: EncodedText, other_side: EncodedText) -> dict[str, Floats]:
    """Return how rare each line's words are, how much they belong to a second vocabulary, and to the other side's."""
    text = side.ids
    frequencies = side.frequencies
    token_rarities = -np.log(frequencies + 0.5)[text.values]
    rarity = _shrunk_means(text, token_rarities - token_rarities.sum() / max(len(token_rarities), 1))
    other_frequencies = np.append(other_side.frequencies, 0)[look_up(side.words, positions(other_side.words))]
    other_frequencies = other_frequencies * (len(text.values) + 1) / (len(other_side.ids.values) + 1)
    log_ratios = np.log((other_frequencies + 1) / (frequencies + 1e-9)).clip(-_MOST_LOG_RATIO, _MOST_LOG_RATIO)
    return {
        "rarity": rarity,
        "second_language": _second_language(text, rarity),
        "other_side_language": _shrunk_means(text, log_ratios[text.values]),
    }

"""Noticing lines in another language than the rest of their side, from the corpus alone."""

import unicodedata

import numpy as np

from bitextkit.core.arrays import Bools, Floats, Ragged
from bitextkit.text.vocabulary import EncodedText, look_up, number, positions

_ROUNDS, _SUSPECTS = 6, 0.05
_MOST_LINES = 30_000
_MOST_LEAN = 4.0
_USUAL_SCRIPT = 0.8


def sums(rows: Ragged, values: Floats) -> Floats:
    """Add up a value for each token, by row."""
    return np.diff(np.append(0, np.cumsum(values, dtype=np.float64))[rows.offsets])


def _means(words: Ragged, values: Floats) -> Floats:
    return sums(words, values) / (words.lengths + 2)


def _second_language(words: Ragged, unfamiliar: Floats) -> Floats:
    """Split the lines between two vocabularies, from the least familiar on. Return each one's lean to the smaller."""
    size, step = int(words.values.max(initial=0)) + 1, len(words) // _MOST_LINES + 1
    sample = words.take(np.arange(0, len(words), step))
    weights, counts = (
        (unfamiliar[::step] > np.quantile(unfamiliar, 1 - _SUSPECTS)) * 1.0,
        np.bincount(sample.values, minlength=size),
    )

    def leans(text: Ragged, own_weight: Floats | float, counted: Floats | float) -> Floats:
        """A line's own words are left out of the counts."""
        there, anywhere = (
            np.maximum(side[text.values] - own, 0) for side, own in ((strange, own_weight), (counts, counted))
        )
        usual = (anywhere + 0.5) / (len(sample.values) + 1)
        ratios = (
            (there + 100 * usual)
            / (strange.sum() + 100)
            * (len(sample.values) - strange.sum() + 1)
            / (np.maximum(anywhere - there, 0) + 0.5)
        )
        return np.log(ratios).clip(-_MOST_LEAN, _MOST_LEAN)

    for _ in range(_ROUNDS):
        strange = np.bincount(sample.values, own := weights.repeat(sample.lengths), size)
        weights = 0.5 + 0.5 * np.tanh((sums(sample, leans(sample, own, 1)) - 0.5 * sample.lengths - 2) / 4)
    strange, sampled, all_weights = (
        np.bincount(sample.values, weights.repeat(sample.lengths), size),
        np.zeros(len(words)),
        np.zeros(len(words)),
    )
    sampled[::step], all_weights[::step] = 1, weights
    return _means(words, leans(words, all_weights.repeat(words.lengths), sampled.repeat(words.lengths)))


def _script(word: str) -> str:
    letter = next(filter(str.isalpha, word), "")
    name = unicodedata.name(letter, " ").partition(" ")[0] if letter else ""
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA", "HALFWIDTH", "IDEOGRAPHIC", "HANGUL")) else name


def in_another_script(text: EncodedText) -> Bools:
    """Return which lines have several words, but none in the script that nearly all of the side is in."""
    scripts = number(map(_script, text.words), {"": 0})[text.ids.values]
    counts = np.bincount(scripts, minlength=2)[1:]
    worded, usual = sums(text.ids, scripts > 0), sums(text.ids, scripts == counts.argmax() + 1)
    return (worded > 3) & (usual == 0) & (counts.max() > _USUAL_SCRIPT * counts.sum())


def strangeness(own: EncodedText, other: EncodedText) -> list[Floats]:
    """Return how rare each line's words are, how much they belong to a second vocabulary, and to the other side's."""
    words, frequencies = own.ids, own.frequencies
    rarities = -np.log(frequencies + 0.5)[words.values]
    unfamiliar = _means(words, rarities - rarities.sum() / max(len(rarities), 1))
    there = np.append(other.frequencies, 0)[look_up(own.words, positions(other.words))]
    there = there * (len(words.values) + 1) / (len(other.ids.values) + 1)
    swapped = _means(words, np.log((there + 1) / (frequencies + 1e-9)).clip(-_MOST_LEAN, _MOST_LEAN)[words.values])
    return [unfamiliar, _second_language(words, unfamiliar), swapped]
